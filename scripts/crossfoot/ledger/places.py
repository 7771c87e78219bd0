"""The decimal places that the stored amounts have. A project records them once, and keeps them for good."""

from babel.numbers import get_currency_precision
from duckdb import DuckDBPyConnection

from crossfoot.ledger.schema import KINDS
from crossfoot.money import Places

# Format 1 took its places from Babel, and did not record them. Where they were not ISO 4217's, they were 0.
WITHOUT_PLACES = "AFN ALL IQD IRR KPW LAK LBP MGA MMK MRO SLL SOS STD SYP TMM YER ZMK ZWD"
# Babel 2.14 to 2.18 gave these 2, 2, 2 and 0 places, and 2.19 gave them 0, 0, 0 and 2.
CHANGED_IN_BABEL = ("COP", "HUF", "IDR", "RSD")


def format_1_places() -> dict[str, int]:
    """As format 1 would store amounts on this machine today."""
    installed = {code: get_currency_precision(code) for code in CHANGED_IN_BABEL}
    return dict.fromkeys(WITHOUT_PLACES.split(), 0) | installed


def recorded(db: DuckDBPyConnection) -> dict[str, int]:
    """Every currency that has a line, in an entry or in the draft of the run that is going on."""
    drafted = "select body ->> 'currency', (body ->> 'places')::integer from draft where kind = 'currencies'"
    return dict(db.execute(f"select currency, places from currencies union all {drafted}").fetchall())


def recorded_places(db: DuckDBPyConnection) -> Places:
    if found := recorded(db):
        return Places({code: places for code, places in found.items() if places != Places().of(code)})
    if db.execute("from seals where format = 1 limit 1").fetchall():
        # No later run has read an amount yet, so all that there is to show was stored by format 1.
        return Places(format_1_places(), is_provisional=True)
    return Places()


def currencies_of_format_1(db: DuckDBPyConnection) -> set[str]:
    """Those of its totals, positions, sign-offs and exceptions."""
    kinds = [kind for kind, fields in KINDS.items() if "currency" in fields]
    lines = " union all ".join(f"select entry, currency from {kind}" for kind in kinds)
    query = f"select distinct currency from ({lines}) where entry in (select entry from seals where format = 1)"
    return {currency for (currency,) in db.execute(query).fetchall() if currency}
