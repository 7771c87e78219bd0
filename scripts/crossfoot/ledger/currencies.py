"""The decimal places that the stored amounts have. A project records them once, and keeps them for good."""

from decimal import Decimal

from babel.numbers import get_currency_precision

from crossfoot.base.money import Places
from crossfoot.base.records import Record
from crossfoot.base.sql import render
from crossfoot.ledger.tables import Count, Line, Queries

# Format 1 took its places from Babel, and did not record them. Where they were not ISO 4217's, they were 0.
WITHOUT_PLACES = "AFN ALL IQD IRR KPW LAK LBP MGA MMK MRO SLL SOS STD SYP TMM YER ZMK ZWD"
# Babel 2.14 to 2.18 gave these 2, 2, 2 and 0 places, and 2.19 gave them 0, 0, 0 and 2.
CHANGED_IN_BABEL = ("COP", "HUF", "IDR", "RSD")


def format_1_places() -> dict[str, int]:
    """As format 1 would store amounts on this machine today."""
    installed = {code: get_currency_precision(code) for code in CHANGED_IN_BABEL}
    return dict.fromkeys(WITHOUT_PLACES.split(), 0) | installed


class Currency(Line):
    kind = "currencies"
    currency: str
    places: Count


class ReportedFigure(Record):
    run_id: str
    figure: Decimal
    locale: str | None


class Currencies(Queries):
    def recorded(self) -> dict[str, int]:
        """Every currency that has a line, in an entry or in the draft of the run that is going on."""
        drafted = "select body ->> 'currency', (body ->> 'places')::integer from draft where kind = 'currencies'"
        return self._pairs(f"select currency, places from currencies union all {drafted}")

    def places(self) -> Places:
        if found := self.recorded():
            return Places({code: places for code, places in found.items() if places != Places().of(code)})
        if self._has("from seals where format = 1"):
            # No later run has read an amount yet, so all that there is to show was stored by format 1.
            return Places(format_1_places(), is_provisional=True)
        return Places()

    def of_format_1(self) -> set[str]:
        """Those of its totals, positions, sign-offs and exceptions."""
        entries = "select entry from seals where format = 1"
        found = self._values(f"select distinct body ->> 'currency' from lines where entry in ({entries})")
        return set(filter(None, found))

    def reported_by_format_1(self, currency: str, limit: int) -> list[ReportedFigure]:
        """Amounts that its reports may have shown, the latest first."""
        return self._all(ReportedFigure, render("ledger/sql/reported_figures.sql"), currency, limit)
