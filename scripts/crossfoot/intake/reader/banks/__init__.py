"""A bank's file as a table: a line for each booked entry, and one for each statement's balances.

So the declared columns, the controls and the gates treat it like any other file.
"""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from crossfoot.base.records import digest
from crossfoot.intake.reader import limits
from crossfoot.intake.reader.banks import bai2, camt, mt940, ofx
from crossfoot.intake.reader.banks.statements import Balances, Entry
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.reader.grids import CELLS, TEXT, TYPED, Grid, Request, Row, spool
from crossfoot.intake.reader.headers import Header
from crossfoot.intake.reader.text import decode

TEXTS = ("id", "record", "account", "currency", "booked_on", "value_on", "reference", "counterparty", "narrative")
FIGURES = ("amount", "opening", "closing")
KINDS = TEXT * len(TEXTS) + TYPED * len(FIGURES)


def split(request: Request) -> Grid:
    items = read(request.path, str(request.dialect.bank_format), request.dialect.encoding, request.scratch)
    width = spool(request, _rows(items), len(KINDS))
    # Two equal payments on one day are two entries, and the same two in the next download.
    numbered = "_c0 || coalesce('-' || nullif(row_number() over (partition by _c0 order by _line), 1), '')"
    request.db.execute(f"create or replace temp table {CELLS} as select * replace ({numbered} as _c0) from {CELLS}")
    return Grid(Header([*TEXTS, *FIGURES]), width, kinds=None)


def read(path: Path, bank_format: str, encoding: str, scratch: Path) -> Iterator[Entry | Balances]:
    if path.stat().st_size > (most := limits.BANK_FILE_BYTES[bank_format]):
        raise UnreadableError(
            f"it is over the limit of {most // limits.MEGABYTE:,} MB for {bank_format}; have it split"
        )
    has_a_statement = False
    for item in _items(path, bank_format, encoding, scratch):
        has_a_statement |= isinstance(item, Balances)
        yield item
    if not has_a_statement:
        raise UnreadableError(f"it holds no {bank_format} statement; if it is another kind of file, see `bank_format`")


def _items(path: Path, bank_format: str, encoding: str, scratch: Path) -> Iterator[Entry | Balances]:
    if bank_format == "camt.053":
        yield from camt.read(path)
        return
    # OFX may be written on one line.
    with decode(
        path, encoding, scratch, limits.BANK_FILE_BYTES["ofx"] if bank_format == "ofx" else None
    ).open() as text:
        yield from (
            ofx.read(text.read()) if bank_format == "ofx" else {"mt940": mt940, "bai2": bai2}[bank_format].read(text)
        )


def _rows(items: Iterator[Entry | Balances]) -> Iterator[Row]:
    line = 0
    for item in items:
        # A line's number also keeps the order, so entries on one line are counted on from it.
        line = max(line + 1, item.line)
        if isinstance(item, Balances):
            figures = ["", _written(item.opening), _written(item.closing)]
            yield line, ["", "statement", item.account, item.currency, *[""] * 5, *figures], KINDS
        else:
            days = [str(item.booked_on), str(item.value_on or "")]
            texts = [*days, item.reference, item.counterparty, item.narrative]
            yield line, [_id(item), "entry", item.account, item.currency, *texts, _written(item.amount), "", ""], KINDS


def _id(entry: Entry) -> str:
    """The same in every download that has the entry."""
    texts = [] if entry.is_reference_lasting else [entry.reference, entry.counterparty, entry.narrative]
    parts = [entry.account, entry.currency, _written(entry.amount), entry.bank_reference, *texts]
    return f"{entry.booked_on:%Y%m%d}-{digest(parts)[:16]}"


def _written(amount: Decimal | None) -> str:
    return "" if amount is None else f"{amount.normalize() + 0:f}"
