"""SWIFT MT940, with or without its envelope. A statement runs from an opening balance to a closing one."""

import calendar
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from crossfoot.intake.reader import limits
from crossfoot.intake.reader.banks.statements import (
    Balances,
    Entry,
    TotalsError,
    amount_of,
    joined,
    references,
    short_day_of,
)
from crossfoot.intake.reader.files import UnreadableError

# Any other line carries on the field above it, even if it starts as a time of day would.
FIELD = re.compile(r"(?:\{.*\{4:)?:(20|21|25P?|28C?|6[02][FM]|6[145]|86|NS|13D?|34F|90[CD]):(.*)")
END_OF_A_MESSAGE = re.compile(r"-(?:\}.*|XXX)?|\{[1-5S]:.*")
BALANCE = re.compile(r"([CD])([0-9]{6})([A-Z]{3})?([0-9][0-9,.]*)")
ENTRY = re.compile(
    r"(?P<value_on>[0-9]{6})(?P<booked_on>[0-9]{4})? *(?P<side>R?[CD])[A-Z]?(?P<size>[0-9][0-9,.]*) *"
    r"[A-Z].{0,3}(?P<reference>.*?)(?://(?P<bank_reference>.*))?"
)
# The reversal of a debit brings money in.
MONEY_IN = ("C", "RD")
LINE_WIDTH = 65
NUMBERED_PARTS = re.compile(r"[0-9]{3}\s*([?>~<^])[0-9]{2}")
PART_WIDTH = 27
# A value may hold a slash, so it ends only at the next code word.
CODE_WORDS = "ADDR BENM BIC CDTRREF CDTRREFTP CHGS CNTP CSID EREF EXCH IBAN ID IREF ISDT MARF NAME OCMT ORDP PREF PURP"
CODE_WORDS += " REMI RTRN SVCL SWOC SWOD TRCD TRTP ULTB ULTC ULTD"
VALUE = rf"(.*?)(?=/+(?:{CODE_WORDS.replace(' ', '|')})/|//|/?\s*$)"
SEPA_REFERENCE = re.compile(rf"/REMI/STRD/\w+/{VALUE}|EREF\+(.*?)(?=[A-Z]{{4}}\+|\n|$)|/EREF/{VALUE}")
NAME = re.compile(rf"/NAME/{VALUE}|/CNTP/[^/]*/[^/]*/([^/]*)")


@dataclass
class Field:
    line: int
    tag: str
    lines: list[str]


def read(lines: Iterable[str]) -> Iterator[Entry | Balances]:
    account, number, opened, entry, begun_at = "", "", None, None, None
    for field in _fields(lines):
        if entry and field.tag in ("86", "NS"):
            entry = _described(entry, field.lines)
            continue
        if entry:
            yield entry
            entry = None
        if field.tag in ("34F", "90C", "90D"):
            raise UnreadableError("it is an MT942 report of a day so far; ask for the MT940 statement", field.line)
        if opened and field.tag[:2] in ("20", "25", "60"):
            raise UnreadableError(f"the statement from line {opened.line} has no closing balance", field.line)
        if field.tag.startswith("25"):
            account, number, begun_at = field.lines[0].strip(), "", begun_at or field.line
        elif field.tag == "20":
            begun_at = field.line
        elif field.tag.startswith("28"):
            number = field.lines[0].partition("/")[0].strip()
        elif field.tag.startswith("60"):
            day, currency, amount = _balance(field)
            if not account or not currency:
                raise UnreadableError("the statement names no account, or no currency", field.line)
            opened = Balances(field.line, account, currency, day, amount, None, number, field.tag == "60M")
        elif field.tag[:2] in ("61", "62") and not opened:
            raise UnreadableError(f"`:{field.tag}:` follows no opening balance", field.line)
        elif field.tag == "61" and opened:
            entry = _entry(field, opened)
        elif field.tag.startswith("62") and opened:
            day, currency, amount = _balance(field)
            if currency not in (None, opened.currency):
                raise TotalsError(f"the statement opens in {opened.currency} and closes in {currency}", field.line)
            yield replace(opened, line=field.line, day=day, closing=amount, is_unfinished=field.tag == "62M")
            opened = begun_at = None
    if line := opened.line if opened else begun_at:
        raise UnreadableError("the statement has no closing balance, so the file may be cut short", line)


def _fields(lines: Iterable[str]) -> Iterator[Field]:
    field = None
    for number, written in enumerate(lines, 1):
        line = written.strip("\x01\x03\x1a\n")
        starts = FIELD.fullmatch(line)
        if field and (starts or END_OF_A_MESSAGE.fullmatch(line.rstrip())):
            yield field
            field = None
        if starts:
            field = Field(number, starts[1], [starts[2]])
        elif field and sum(map(len, field.lines)) < limits.BANK_TEXT and line:
            field.lines.append(line)
    if field:
        yield field


def _balance(field: Field) -> tuple[date, str | None, Decimal]:
    if not (parts := BALANCE.fullmatch(field.lines[0].strip())):
        raise UnreadableError(f"`:{field.tag}:` is not a balance such as C260914EUR100,50", field.line)
    size = amount_of(parts[4], field.line)
    return _day(parts[2], field.line), parts[3], size if parts[1] == "C" else -size


def _entry(field: Field, statement: Balances) -> Entry:
    if not (parts := ENTRY.fullmatch(field.lines[0])):
        raise UnreadableError("`:61:` is not an entry such as 2609140914C100,50NTRFNONREF", field.line)
    value_on, size = _day(parts["value_on"], field.line), amount_of(parts["size"], field.line)
    return Entry(
        line=field.line,
        account=statement.account,
        currency=statement.currency,
        booked_on=_nearest(parts["booked_on"], value_on, field.line) if parts["booked_on"] else value_on,
        value_on=value_on,
        amount=size if parts["side"] in MONEY_IN else -size,
        reference=references([parts["reference"]]),
        counterparty="",
        narrative=joined(field.lines[1:]),
        bank_reference=(parts["bank_reference"] or "").strip(),
    )


def _day(digits: str, line: int) -> date:
    """Banks that count thirty days to every month write 30 February."""
    first = short_day_of(f"{digits[:4]}01", line)
    if first.month == 2 and digits[4:] in ("29", "30"):
        return first.replace(day=calendar.monthrange(first.year, 2)[1])
    return short_day_of(digits, line)


def _nearest(month_and_day: str, value_on: date, line: int) -> date:
    """The day of booking has no year, and may be in the one before or after."""
    days = []
    for year in (value_on.year - 1, value_on.year, value_on.year + 1):
        with suppress(UnreadableError):
            days.append(_day(f"{year % 100:02}{month_and_day}", line))
    if not days:
        raise UnreadableError(f"`{month_and_day}` is not a month and a day", line)
    return min(days, key=lambda day: abs(day - value_on))


def _described(entry: Entry, lines: list[str]) -> Entry:
    """A full line runs on into the next. Numbered parts, as in `166?20...?32...`, are the payment's text and name."""
    text = "".join(line if len(line) >= LINE_WIDTH else f"{line} " for line in lines)
    name = "".join(next(iter(NAME.findall(text)), ()))
    if numbered := NUMBERED_PARTS.match(whole := "".join(lines)):
        pieces = re.split(rf"{re.escape(numbered[1])}([0-9]{{2}})", whole)
        parts = list(zip(pieces[1::2], pieces[2::2], strict=True))
        name = "".join(part for number, part in parts if number in ("32", "33"))
        kind = "".join(part for number, part in parts if number == "00")
        texts = (part for number, part in parts if number[0] in "26")
        text = f"{kind} " + "".join(part if len(part) >= PART_WIDTH else f"{part}\n" for part in texts)
    stated = map("".join, SEPA_REFERENCE.findall(text))
    return replace(
        entry,
        reference=references(stated) or entry.reference,
        counterparty=joined([entry.counterparty, name]),
        narrative=joined([entry.narrative, text]),
    )
