"""The macros, arguments and vars that a dbt node's code reaches."""

import re
from collections.abc import Mapping
from typing import Any

from crossfoot.dbt_bridge.catalogue import Catalogue

WORD = re.compile(r"\w+")
VAR = re.compile(r"""var\(\s*(?:\\?["'](\w+)\\?["']\s*[,)])?""")


def starting_hooks(catalogue: Catalogue) -> list[Any]:
    return [each for each in catalogue.of_type("operation") if "on-run-start" in each.tags]


def arguments_of(node: Any) -> object:
    return getattr(getattr(node, "test_metadata", None), "kwargs", "")


def macros_of(catalogue: Catalogue, node: Any) -> dict[str, str]:
    found: dict[str, str] = {}
    waiting = list(node.depends_on.macros)
    while waiting:
        if (macro := catalogue.manifest.macros.get(waiting.pop())) and macro.unique_id not in found:
            found[macro.unique_id] = macro.macro_sql
            waiting += macro.depends_on.macros
    return found


def variables_of(node: Any, macros: Mapping[str, str]) -> set[str]:
    return variables_in(" ".join([node.raw_code, str(arguments_of(node)), *macros.values()]))


def variables_in(code: str) -> set[str]:
    """The vars and environment variables that it reads. Where a name is worked out, any of its words may be one."""
    names = set(VAR.findall(code))
    return set(WORD.findall(code)) if "" in names else names
