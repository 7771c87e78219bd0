"""What a run's report needs to know of the project, recorded so that the ledger alone can rebuild it."""

import json
from dataclasses import asdict

from crossfoot.declarations.roles import Roles
from crossfoot.ledger.ledger import Ledger
from crossfoot.project.project import Project


def record_settings(ledger: Ledger, timezone: str, roles: Roles) -> None:
    project = ledger.engine.project
    arguments = ["--target", project.target_name] if project.target_name else []
    if project.profiles_dir != Project(project.root).profiles_dir:
        arguments += ["--profiles-dir", str(project.profiles_dir)]
    # No other var is recorded, since it may hold a credential.
    if home := project.cli_vars.get("crossfoot_home"):
        arguments += ["--vars", json.dumps({"crossfoot_home": str(home)})]
    settings = {
        "project": project.name,
        "timezone": timezone,
        "locale": project.variables.get("crossfoot_locale"),
        "roles": [asdict(holder) for holder in roles.holders],
        "arguments": arguments,
    }
    ledger.add("run_settings", [settings])
