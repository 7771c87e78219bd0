"""What every bank format comes to: booked entries, and the balances of each statement."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from crossfoot.intake.reader import limits
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.reader.wording import quoted

# What banks write where there is none.
NO_REFERENCE = re.compile(r"(?i)NOT ?PROVIDED|NON?REF|N/?A|0+")


@dataclass(frozen=True)
class Entry:
    line: int
    account: str
    currency: str
    booked_on: date
    value_on: date | None
    amount: Decimal
    """Money in is positive."""
    reference: str
    counterparty: str
    narrative: str
    bank_reference: str
    is_reference_lasting: bool = False
    """Whether the bank's reference alone names the entry, however its texts are reworded."""


@dataclass(frozen=True)
class Balances:
    line: int
    account: str
    currency: str
    day: date | None
    opening: Decimal | None
    closing: Decimal | None
    number: str = ""
    """The statement's, without its page."""
    is_continued: bool = False
    """Whether it opens with an interim balance, as a later page does."""
    is_unfinished: bool = False


@dataclass(frozen=True)
class Heading:
    """What the ledger keeps of a statement. It holds digests, since an account may be personal."""

    account: str
    number: int | None
    day: str | None
    opening: str | None
    closing: str | None
    entries: int
    content: str
    is_unfinished: bool


class TotalsError(UnreadableError):
    """The file's entries are not those that it says it has."""

    code = "CONTROL_MISMATCH"


@dataclass
class Tally:
    """A statement's entries so far."""

    credits: int = 0
    debits: int = 0
    money_in: Decimal = Decimal(0)
    money_out: Decimal = Decimal(0)

    def add(self, size: Decimal, *, is_credit: bool) -> None:
        if is_credit:
            self.credits, self.money_in = self.credits + 1, self.money_in + size
        else:
            self.debits, self.money_out = self.debits + 1, self.money_out + size

    @property
    def net(self) -> Decimal:
        return self.money_in - self.money_out

    def balances(self, opening: Decimal | None, closing: Decimal | None) -> tuple[Decimal | None, Decimal | None]:
        """Where a bank gives one of the two, the other follows, and only the statement beside it can prove them."""
        if opening is None and closing is not None:
            return closing - self.net, closing
        if closing is None and opening is not None:
            return opening, opening + self.net
        return opening, closing


def require_total(what: str, claimed: Decimal | int | None, found: Decimal | int, line: int) -> None:
    if claimed is not None and claimed != found:
        raise TotalsError(f"it gives {claimed} as {what}, and has {found}. Get the file again", line)


def amount_of(text: str, line: int) -> Decimal:
    """With either decimal mark, and no grouping. The limit on digits keeps every sum exact."""
    if not re.fullmatch(r"[-+]?(?:[0-9]{1,18}(?:[.,][0-9]{0,8})?|[.,][0-9]{1,8})", text):
        raise UnreadableError(f"{quoted(text)} is not an amount", line)
    return Decimal(text.replace(",", "."))


def day_of(text: str, line: int) -> date:
    """The day as the bank wrote it, year first, whatever time and zone follow."""
    try:
        return date.fromisoformat(text[:10] if "-" in text[:5] else text[:8])
    except ValueError:
        raise UnreadableError(f"{quoted(text)} is not a date", line) from None


def short_day_of(digits: str, line: int) -> date:
    return day_of(f"{'19' if digits >= '70' else '20'}{digits}", line)


def joined(texts: Iterable[str]) -> str:
    """Each text once, on one line."""
    return " ".join(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))[: limits.BANK_TEXT]


def references(texts: Iterable[str]) -> str:
    return joined(text for text in texts if not NO_REFERENCE.fullmatch(text.strip()))
