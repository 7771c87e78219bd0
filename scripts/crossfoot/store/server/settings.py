"""The vars that say where and how Crossfoot keeps its state on a server."""

import re
from dataclasses import dataclass

from crossfoot.base.failures import UsageError
from crossfoot.dbt_bridge.project import Project

# PostgreSQL cuts a name at 63 bytes, and Trino folds it to lower case.
SCHEMA_NAME = re.compile(r"[a-z_][a-z0-9_]{0,62}")


@dataclass(frozen=True)
class Schemas:
    published: str
    ledger: str
    replica: str


def schemas_of(project: Project) -> Schemas:
    names = {}
    for part in ("published", "ledger", "replica"):
        names[part] = name = str(project.variables.get(f"crossfoot_{part}_schema") or part)
        if not SCHEMA_NAME.fullmatch(name):
            raise UsageError(
                f"var crossfoot_{part}_schema takes up to 63 lower-case letters, digits and underscores; found `{name}`"
            )
    if len(set(names.values())) < len(names):
        raise UsageError("the published, ledger and replica schemas need three different names")
    return Schemas(**names)


def seconds(project: Project, name: str, default: int, least: int = 1) -> int:
    given = str(project.variables.get(name, default))
    if not given.isdecimal() or int(given) < least:
        raise UsageError(f"var {name} takes a whole number of seconds, {least} or more; found `{given}`")
    return int(given)
