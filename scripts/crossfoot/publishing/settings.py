"""What a run's report needs to know of the project, recorded so that the ledger alone can rebuild it."""

import json
import re
from dataclasses import asdict

from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.roles import Roles
from crossfoot.declarations.workbench import workbench_url
from crossfoot.evidence.exceptions.agreed_terms import overrides
from crossfoot.evidence.newly_personal import withhold_what_is_newly_personal
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.runs import Notice, RunSettings

PLACE = re.compile(r"crossfoot_(home|\w+_schema)")


def record_settings(ledger: Ledger, catalogue: Catalogue, roles: Roles) -> None:
    project = catalogue.project
    arguments = ["--target", project.target_name] if project.target_name else []
    if project.profiles_dir != Project(project.root).profiles_dir:
        arguments += ["--profiles-dir", str(project.profiles_dir)]
    # Only the vars that say where the state lies are recorded, since any other may hold a credential.
    places = {name: str(value) for name, value in project.cli_vars.items() if PLACE.fullmatch(str(name))}
    if places:
        arguments += ["--vars", json.dumps(places)]
    settings = RunSettings(
        project=project.name,
        timezone=catalogue.timezone,
        cutoff=catalogue.cutoff,
        locale=project.variables.get("crossfoot_locale"),
        roles=[asdict(holder) for holder in roles.holders],
        arguments=arguments,
        personal=catalogue.personal,
        workbench=workbench_url(project.variables),
    )
    withhold_what_is_newly_personal(ledger, catalogue)
    ledger.draft.add([settings, *(Notice(topic="overridden", message=message) for message in overrides(catalogue))])
