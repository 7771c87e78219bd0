"""The way in to dbt. Importing it takes a second, which only a command that parses the project should pay."""

from pathlib import Path
from typing import TYPE_CHECKING

from crossfoot.dbt_bridge.project import Project

if TYPE_CHECKING:
    from crossfoot.dbt_bridge.invocation import Dbt


def parse(project: Project, folder: Path) -> "Dbt":
    """dbt's artifacts and log go to `folder`, which nobody else may be using. The process must be Crossfoot's own."""
    from crossfoot.dbt_bridge.invocation import Dbt

    return Dbt(project, folder)
