"""A bank's file as a table: a line for each booked entry, and one for each statement's balances.

So the declared columns, the controls and the gates treat it like any other file.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from decimal import Decimal
from pathlib import Path

from crossfoot.base.records import digest
from crossfoot.intake.reader import limits
from crossfoot.intake.reader.banks import bai2, camt, mt940, ofx
from crossfoot.intake.reader.banks.statements import Balances, Entry, Heading
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.reader.grids import CELLS, TEXT, TYPED, Grid, Request, Row, spool
from crossfoot.intake.reader.headers import Header
from crossfoot.intake.reader.text import decode

TEXTS = ("id", "record", "account", "currency", "booked_on", "value_on", "reference", "counterparty", "narrative")
FIGURES = ("amount", "opening", "closing")
KINDS = TEXT * len(TEXTS) + TYPED * len(FIGURES)


def split(request: Request) -> Grid:
    items = read(request.path, str(request.dialect.bank_format), request.dialect.encoding, request.scratch)
    statements: list[tuple[Balances, Heading]] = []
    width = spool(request, _rows(items, statements), len(KINDS))
    _tell_later_pages_apart(request, statements)
    # Two equal payments on one day are two entries, and the same two in the next download.
    numbered = "_c0 || coalesce('-' || nullif(row_number() over (partition by _c0 order by _line), 1), '')"
    request.db.execute(f"create or replace temp table {CELLS} as select * replace ({numbered} as _c0) from {CELLS}")
    headings = [asdict(heading) for _, heading in statements]
    return Grid(Header([*TEXTS, *FIGURES]), width, kinds=None, statements=headings)


def _tell_later_pages_apart(request: Request, statements: list[tuple[Balances, Heading]]) -> None:
    """A page that comes without the one before it may hold a payment equal to one on that page."""
    accounts, start = set(), 0
    for balances, heading in statements:
        if balances.is_continued and heading.account not in accounts:
            request.db.execute(
                f"update {CELLS} set _c0 = _c0 || ? where _c1 = 'entry' and _c2 = ? and _line > ?",
                [f"-p{str(heading.opening)[:6]}", balances.account, start],
            )
        accounts.add(heading.account)
        start = balances.line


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


def _rows(items: Iterator[Entry | Balances], statements: list[tuple[Balances, Heading]]) -> Iterator[Row]:
    line, entries, content = 0, 0, 0
    for item in items:
        # A line's number also keeps the order, so entries on one line are counted on from it.
        line = max(line + 1, item.line)
        if isinstance(item, Balances):
            statements.append((replace(item, line=line), _heading(item, entries, digest(content))))
            entries, content = 0, 0
            figures = ["", _written(item.opening), _written(item.closing)]
            yield line, ["", "statement", item.account, item.currency, *[""] * 5, *figures], KINDS
        else:
            days = [str(item.booked_on), str(item.value_on or "")]
            texts = [*days, item.reference, item.counterparty, item.narrative]
            entries, key = entries + 1, _id(item)
            # A sum, since a statement that is sent again may list its entries in another order.
            content += int.from_bytes(hashlib.sha256(key.encode()).digest())
            yield line, [key, "entry", item.account, item.currency, *texts, _written(item.amount), "", ""], KINDS


def _heading(statement: Balances, entries: int, content: str) -> Heading:
    opening, closing = (
        None if each is None else digest(_written(each))[:16] for each in (statement.opening, statement.closing)
    )
    return Heading(
        account=digest([statement.account, statement.currency])[:16],
        number=int(statement.number) if statement.number.isdecimal() and len(statement.number) < 16 else None,
        day=str(statement.day) if statement.day else None,
        opening=opening,
        closing=closing,
        entries=entries,
        content=content[:16],
        is_unfinished=statement.is_unfinished,
    )


def _id(entry: Entry) -> str:
    """The same in every download that has the entry."""
    texts = [] if entry.is_reference_lasting else [entry.reference, entry.counterparty, entry.narrative]
    parts = [entry.account, entry.currency, _written(entry.amount), entry.bank_reference, *texts]
    # Some banks count their identifiers from 1 in each download, and those say nothing of another day's entry.
    is_named = entry.is_reference_lasting and not re.fullmatch(r"\d{1,4}", entry.bank_reference)
    return f"{entry.booked_on:%Y%m%d}-{'r' if is_named else ''}{digest(parts)[:16]}"


def _written(amount: Decimal | None) -> str:
    return "" if amount is None else f"{amount.normalize() + 0:f}"
