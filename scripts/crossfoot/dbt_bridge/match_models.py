"""What dbt does not know of a model that `crossfoot.match` builds: its rule, and which parent is which side."""

import copy
import json
import re
from typing import Any

from crossfoot.base.failures import UsageError
from crossfoot.base.records import Record
from crossfoot.dbt_bridge.catalogue import POSITION_GATE, Catalogue
from crossfoot.declarations.matching import Matching, Side, rule_of

TERMS_COMMENT = re.compile(r"-- crossfoot match (.*)")


class BuiltSide(Record):
    name: str
    datasets: list[str]
    """The ids of the sources behind it."""


class BuiltTerms(Record):
    sides: dict[Side, BuiltSide]
    passes: str
    """A digest of them."""


def add_rules(catalogue: Catalogue) -> None:
    """A package cannot declare a test of a project's model, so each gets its own here."""
    for unique_id, matching in catalogue.matchings.items():
        if POSITION_GATE not in catalogue.nodes:
            raise UsageError(f"{POSITION_GATE} is disabled, and a model with `matching` needs it")
        test = _rule(catalogue.nodes[POSITION_GATE], catalogue.nodes[unique_id], matching)
        if test.unique_id in catalogue.nodes:
            raise UsageError(f"{test.name} is the name of a match model's own rule; rename the test of that name")
        catalogue.nodes[test.unique_id] = catalogue.manifest.nodes[test.unique_id] = test


def _rule(pattern: Any, model: Any, matching: Matching) -> Any:
    test = copy.deepcopy(pattern)
    test.name = test.alias = rule_of(model.alias)
    test.unique_id, test.fqn = f"test.{model.package_name}.{test.name}", [model.package_name, test.name]
    test.package_name, test.path = model.package_name, f"{test.name}.sql"
    test.original_file_path = f"tests/{test.path}"
    version = f", v={model.version!r}" if model.version else ""
    test.raw_code = f"{{{{ crossfoot.overdue_items(ref({model.name!r}{version}), {matching.carry_days}) }}}}"
    test.depends_on.nodes, test.depends_on.macros = [model.unique_id], []
    test.description = f"Each item of {model.alias} is matched within {matching.carry_days} days."
    settings = matching.model_dump(include={"domain", "owner", "version", "agreed_by"})
    test.meta, test.config.meta = {}, {"crossfoot": settings | {"key": ["side", "key"]}}
    test.config.severity, test.config.fail_calc = "warn", "count(case when _failed then 1 end)"
    test.config.warn_if = test.config.error_if = "!= 0"
    return test


def terms_of(node: Any) -> BuiltTerms | None:
    """None unless the macro built it."""
    if not (found := TERMS_COMMENT.search(node.compiled_code or "")):
        return None
    given = json.loads(found[1])
    return BuiltTerms(sides={role: BuiltSide(**side) for role, side in given["sides"].items()}, passes=given["passes"])
