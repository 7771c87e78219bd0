"""What a build was made from, recorded as it changes, so that `replay` can restore reference data and name a cause."""

import base64
import hashlib
import os
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from crossfoot.base.records import digest
from crossfoot.dbt_bridge.catalogue import Catalogue, seed_file
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.releases import InputChange, Inputs, ReferenceFile

PLACES = ("crossfoot_home", "crossfoot_read_from")


def code_inputs(catalogue: Catalogue) -> Inputs:
    """To be read before the project is isolated, which rewrites parts of it."""
    found = {("code", f"declaration of {label}"): digest(d.model_dump()) for label, d in catalogue.datasets.items()}
    for node in (*catalogue.of_type("model", "snapshot", "test", "operation"), *catalogue.manifest.functions.values()):
        arguments = getattr(getattr(node, "test_metadata", None), "kwargs", None)
        found["code", f"{node.resource_type} {node.name}"] = digest([node.raw_code, node.config.to_dict(), arguments])
    macros: dict[str, list[str]] = {}
    for _, macro in sorted(catalogue.manifest.macros.items()):
        macros.setdefault(macro.package_name, []).append(macro.macro_sql)
    found |= {("code", f"macros of {package}"): digest(texts) for package, texts in macros.items()}
    found |= {("code", f"version of {name}"): version(name) for name in ("crossfoot", "dbt-core", "duckdb")}
    read = (name for name in catalogue.manifest.env_vars if not name.startswith("CROSSFOOT_"))
    found |= {("code", f"environment variable {name}"): digest(os.environ.get(name)) for name in read}
    # Where the state lies has no bearing on a result.
    given = {name: value for name, value in catalogue.project.cli_vars.items() if name not in PLACES}
    found["code", "vars"] = digest([catalogue.project.settings.get("vars"), given])
    seeds = catalogue.of_type("seed")
    return found | {("seed", s.unique_id): hashlib.sha256(seed_file(s).read_bytes()).hexdigest() for s in seeds}


def record(ledger: Ledger, catalogue: Catalogue, code: Inputs, tables: Mapping[str, str]) -> Inputs:
    """`tables` has the fingerprint of each source that another loader fills."""
    now = code | {("data", f"source {label}"): fingerprint for label, fingerprint in tables.items()}
    stored = ledger.releases.seed_digests()
    for seed in catalogue.of_type("seed"):
        if now["seed", seed.unique_id] not in stored and not _may_be_personal(catalogue, seed):
            content = base64.b64encode(seed_file(seed).read_bytes()).decode()
            ledger.draft.add([ReferenceFile(digest=now["seed", seed.unique_id], content=content)])
    before = ledger.releases.inputs()
    changed = sorted(name for name in now.keys() | before.keys() if now.get(name) != before.get(name))
    ledger.draft.add(InputChange(role=role, name=name, digest=now.get((role, name))) for role, name in changed)
    return now


def _may_be_personal(catalogue: Catalogue, seed: Any) -> bool:
    """A list of addresses to compare a personal `email` with is as personal, whether or not anyone has said so."""
    with seed_file(seed).open(encoding="utf-8-sig", errors="replace") as file:
        header = {*re.findall(r"\w+", file.readline().lower())}
    return seed.unique_id in catalogue.personal or any(header & {*own} for own in catalogue.personal.values())


def restore_seeds(ledger: Ledger, catalogue: Catalogue, folder: Path) -> None:
    """Have dbt load each seed as this ledger last recorded it. One with a `personal` column is not recorded."""
    inputs = ledger.releases.inputs()
    for seed in catalogue.of_type("seed"):
        if stored := ledger.releases.seed(inputs.get(("seed", seed.unique_id))):
            seed.root_path, seed.original_file_path = str(folder), f"crossfoot_replay/{seed.package_name}/{seed.path}"
            seed_file(seed).parent.mkdir(parents=True, exist_ok=True)
            seed_file(seed).write_bytes(base64.b64decode(stored.content))
