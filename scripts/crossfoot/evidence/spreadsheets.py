"""What every workbook that Crossfoot writes has in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from crossfoot.base.failures import UsageError
from crossfoot.base.money import Places, is_currency

MAX_ROWS = 1_048_575
# Spreadsheets hold a number as a float, and show 15 digits of it.
MAX_EXACT = 10**15


@contextmanager
def new_workbook(path: Path) -> Iterator[Any]:
    import xlsxwriter

    if path.suffix.lower() != ".xlsx" or not path.parent.is_dir():
        raise UsageError(f"name an .xlsx file in a folder that exists, not {path}")
    if path.exists():
        raise UsageError(f"{path} exists, and may hold someone's decisions; name a new file")
    with path.open("xb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        yield book


def in_major_units(minor: int | None, currency: str | None, places: Places) -> Decimal | None:
    """A number to sort and add by, where a spreadsheet can hold it exactly."""
    if minor is None or abs(minor) >= MAX_EXACT or not currency or not is_currency(currency):
        return None
    return Decimal(minor).scaleb(-places.of(currency))
