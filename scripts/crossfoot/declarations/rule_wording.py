"""A rule as people speak of it: what it claims, and what they call the two things that it compares."""

import re
from collections.abc import Sequence

from crossfoot.base.record_wording import plain
from crossfoot.base.records import JsonObject
from crossfoot.declarations.rules import sides

CLAIMS_OF_DBT = {
    "not_null": "No {} is empty.",
    "unique": "No {} comes twice.",
    "accepted_values": "Each {} is one of those listed.",
    "relationships": "Each {} is known in the table that it refers to.",
}


def claim_of(written: str, definition: JsonObject) -> str:
    """With no description, what its kind of test claims, if that is known."""
    kind, column = CLAIMS_OF_DBT.get(definition.get("test", "")), definition.get("arguments", {}).get("column_name")
    if not written and kind and column:
        return kind.format(plain(str(column)))
    if not written and (both := spoken_sides(definition)):
        return f"Compares {both[1]} with {both[0]}."
    return written


def spoken_sides(definition: JsonObject) -> tuple[str, str] | None:
    return spoken(sides(definition))


def spoken(both: Sequence[str] | None) -> tuple[str, str] | None:
    return (_spoken(both[0]), _spoken(both[1])) if both else None


def _spoken(name: str) -> str:
    return plain(re.sub(r"^(?:stg|int|fct|dim)_+", "", name)).replace(".", " ")


def with_names(text: str, both: tuple[str, str] | None) -> str:
    """A rule's own sentence, with the two things that it compares in place of `the source` and `the target`."""
    if not both:
        return text
    return re.sub(r"\b[Tt]he (source|target)\b", lambda found: both[found[1] == "target"], text)
