"""BAI2. Each account, group and file ends with a trailer, which is held to the records above it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from crossfoot.base.money import Places, is_currency
from crossfoot.intake.reader import limits
from crossfoot.intake.reader.banks.statements import (
    Balances,
    Entry,
    Tally,
    joined,
    references,
    require_total,
    short_day_of,
)
from crossfoot.intake.reader.files import UnreadableError

CREDITS, DEBITS = {*range(100, 400), *range(920, 960)}, {*range(400, 700), *range(960, 1000)}
OPENING, CLOSING, ALL_CREDITS, ALL_DEBITS, NO_MONEY = 10, 15, 100, 400, 890
# The records that may follow each.
ORDER = {"": "01", "01": "02 99", "02": "03 98", "03": "16 49", "16": "16 49", "49": "03 98", "98": "02 99", "99": "01"}
ON_ONE_LINE = re.compile(r"(?<=/) +(?=(?:0[123]|16|49|88|9[89]),)")
INTERIM_SAME_DAY = "3"
TRAILERS = {"49": "account", "98": "group", "99": "file"}


@dataclass
class Record:
    line: int
    code: str
    rest: str
    """The fields that are still to be taken. A line break ends a field, as a comma does."""
    lines: int = 1

    def take(self) -> str:
        taken, *rest = re.split(r"[,\n]", self.rest, maxsplit=1)
        self.rest = "".join(rest)
        return taken.strip()

    def take_number(self) -> int | None:
        if (text := self.take()) and not re.fullmatch(r"[-+]?[0-9]{1,20}", text):
            raise UnreadableError(f"record {self.code} has text where a whole number belongs", self.line)
        return int(text) if text else None

    def take_availability(self) -> date | None:
        """Returns the value date, if it gives one."""
        kind, value_on = self.take().upper(), None
        if kind == "V":
            day, _ = self.take(), self.take()
            value_on = short_day_of(day, self.line) if day else None
        elif kind not in ("", "Z", "0", "1", "2", "S", "D"):
            raise UnreadableError(f"record {self.code} has an unknown funds type", self.line)
        for _ in range(3 if kind == "S" else 2 * min(self.take_number() or 0, 99) if kind == "D" else 0):
            self.take()
        return value_on


@dataclass
class Level:
    """A file, a group or an account, as far as it has been read."""

    total: int = 0
    lines: int = 0
    parts: int = 0


@dataclass
class Account:
    number: str
    currency: str
    day: date
    stated: dict[int, int] = field(default_factory=dict)
    """Its balances and totals, by type code."""
    tally: Tally = field(default_factory=Tally)

    def major(self, minor: int) -> Decimal:
        return Decimal(minor).scaleb(-Places().of(self.currency))

    def figure(self, code: int) -> Decimal | None:
        return self.major(self.stated[code]) if code in self.stated else None


def read(lines: Iterable[str]) -> Iterator[Entry | Balances]:
    levels: list[Level] = []
    before, day, currency, account = "", date.min, "", None
    for record in _records(lines):
        if record.code not in ORDER[before].split():
            raise UnreadableError(f"a record {ORDER[before].replace(' ', ' or ')} belongs here", record.line)
        before, total = record.code, 0
        if record.code in ("01", "02", "03"):
            if levels:
                levels[-1].parts += 1
            levels.append(Level())
        if record.code == "02":
            day, currency = _group(record)
        elif record.code == "03":
            account, total = _account(record, day, currency)
        elif record.code == "16" and account:
            kind, total = record.take_number(), record.take_number() or 0
            if kind != NO_MONEY or total:
                yield _entry(record, account, kind, total)
        for level in levels:
            level.total, level.lines = level.total + total, level.lines + record.lines
        if record.code in TRAILERS:
            _require_its_trailer(record, levels.pop())
        if record.code == "49" and account:
            yield _balances(account, record.line)
    if levels:
        raise UnreadableError("it has no file trailer, 99, so it may be cut short")


def _records(lines: Iterable[str]) -> Iterator[Record]:
    record = None
    for number, written in ((n, each) for n, line in enumerate(lines, 1) for each in ON_ONE_LINE.split(line)):
        if not (text := written.strip(" \t\n\x00\x1a")):
            continue
        code, _, rest = text.removesuffix("/").partition(",")
        if code == "88" and record:
            record.lines += 1
            record.rest += f"\n{rest}"
            if len(record.rest) > limits.BANK_RECORD:
                raise UnreadableError(f"the record is over the limit of {limits.BANK_RECORD:,} characters", number)
            continue
        if record:
            yield record
        record = Record(number, code, rest)
    if record:
        yield record


def _group(record: Record) -> tuple[date, str]:
    _, _, status, day, _, currency, moment = (record.take() for _ in range(7))
    if moment == INTERIM_SAME_DAY:
        raise UnreadableError("it is a report of a day so far; ask for the prior day's statement", record.line)
    if status not in ("", "1"):
        raise UnreadableError("the group is a deletion, a correction or a test, and no statement", record.line)
    return short_day_of(day, record.line), currency or "USD"


def _account(record: Record, day: date, currency: str) -> tuple[Account, int]:
    account, total = Account(record.take(), record.take() or currency, day), 0
    if not account.number or not is_currency(account.currency):
        raise UnreadableError("record 03 names no account, or no ISO 4217 currency", record.line)
    while record.rest:
        if (code := record.take_number()) is not None:
            amount, _, _ = record.take_number(), record.take(), record.take_availability()
            if amount is not None:
                account.stated[code], total = amount, total + amount
    return account, total


def _entry(record: Record, account: Account, kind: int | None, minor: int) -> Entry:
    if (kind not in CREDITS and kind not in DEBITS) or minor < 0:
        raise UnreadableError(f"type code {kind} and its amount do not say which way the money goes", record.line)
    size, value_on = account.major(minor), record.take_availability()
    bank_reference, reference = record.take(), record.take()
    account.tally.add(size, is_credit=kind in CREDITS)
    return Entry(
        line=record.line,
        account=account.number,
        currency=account.currency,
        booked_on=account.day,
        value_on=value_on,
        amount=size if kind in CREDITS else -size,
        reference=references([reference]),
        counterparty="",
        narrative=joined([record.rest]),
        bank_reference=bank_reference,
    )


def _require_its_trailer(record: Record, level: Level) -> None:
    whose = f"the {TRAILERS[record.code]}'s"
    figures = {"control total": level.total, "number of parts": level.parts, "number of records": level.lines}
    if record.code == "49":
        del figures["number of parts"]
    for what, found in figures.items():
        if (claimed := record.take_number()) is None:
            raise UnreadableError(f"the trailer lacks {whose} {what}, so the file may be cut short", record.line)
        require_total(f"{whose} {what}", claimed, found, record.line)


def _balances(account: Account, line: int) -> Balances:
    require_total("the account's total credits", account.figure(ALL_CREDITS), account.tally.money_in, line)
    require_total("the account's total debits", account.figure(ALL_DEBITS), account.tally.money_out, line)
    opening, closing = account.tally.balances(account.figure(OPENING), account.figure(CLOSING))
    return Balances(line, account.number, account.currency, account.day, opening, closing)
