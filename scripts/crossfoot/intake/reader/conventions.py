"""How a column writes its numbers or dates, settled once for the whole column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from crossfoot.base.money import is_currency
from crossfoot.declarations.columns import Column
from crossfoot.intake.reader import currencies


@dataclass(frozen=True)
class Convention:
    mark: str | None = None
    symbols: Sequence[str] = ()
    """The pairs of currency and symbol found that agree, such as `GBP £`."""
    marks_positive: bool = False
    """Whether positive amounts say CR or DR, so that one that says nothing is in doubt."""
    order: str | None = None
    half_converted: bool = False
    """Whether a spreadsheet seems to have converted just the dates that it could read the wrong way round."""


def settle(column: Column, evidence: Mapping[str, Any], elsewhere: Convention | None = None) -> Convention:
    """Where cells disagree the majority is taken, only so that the failures point at the odd ones."""
    elsewhere = elsewhere or Convention()
    if column.is_moment:
        order = _majority(day_first=evidence["day_first"], month_first=evidence["month_first"])
        half_converted = bool(order) and not evidence["either"] and not evidence["sure_late"]
        return Convention(order=order or elsewhere.order, half_converted=half_converted)
    found = _majority(**{".": evidence["point"], ",": evidence["comma"]})
    return Convention(
        mark=column.decimal_mark or found or elsewhere.mark,
        symbols=[pair for pair in evidence["symbols"] if column.units == "major" and _agrees(*pair.split(" "))],
        marks_positive=evidence["marks_positive"] > 0,
    )


def _majority(**votes: int) -> str | None:
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _agrees(currency: str, *symbols: str) -> bool:
    return is_currency(currency) and {symbol.rstrip(".") for symbol in symbols} <= currencies.symbols(currency)
