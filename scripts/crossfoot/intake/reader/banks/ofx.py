"""OFX and QFX. Version 1 closes only the elements that hold others, so one scan of tags serves both versions."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from crossfoot.intake.reader.banks.statements import Balances, Entry, amount_of, day_of, joined, references
from crossfoot.intake.reader.files import UnreadableError

TAG = re.compile(r"<(/?[A-Za-z0-9._]{1,40})\s*/?>\s*+(?:<!\[CDATA\[(.{0,5000}?)\]\]>|([^<]*))", re.DOTALL)
STATEMENTS = ("STMTRS", "CCSTMTRS")
# These hold elements with the same names as one another's.
PARTS = ("BANKACCTFROM", "CCACCTFROM", "BANKACCTTO", "CCACCTTO", "LEDGERBAL", "AVAILBAL", "CURRENCY", "ORIGCURRENCY")
Texts = dict[str, str]


@dataclass
class Statement:
    texts: Texts = field(default_factory=dict)
    has_a_minus: bool = False
    unsigned_debit: int | None = None
    """The line of the first."""

    @property
    def account(self) -> str:
        return self.texts.get("BANKACCTFROM ACCTID") or self.texts.get("CCACCTFROM ACCTID", "")


def read(text: str) -> Iterator[Entry | Balances]:
    statement: Statement | None = None
    entry: Texts | None = None
    part, line, counted_to, last = "", 1, 0, ""
    for match in TAG.finditer(text):
        line, counted_to = line + text.count("\n", counted_to, match.start()), match.start()
        tag = last = match[1].upper()
        if tag == "INVSTMTRS":
            raise UnreadableError("it is a statement of investments, which is not read", line)
        if statement and entry is not None and tag in ("STMTTRN", "/STMTTRN", "/BANKTRANLIST"):
            yield from _booked(entry, statement, line)
            entry = None
        if tag in STATEMENTS and not statement:
            statement = Statement()
        elif tag in STATEMENTS or (tag == "STMTTRN" and not statement) or (tag[1:] in STATEMENTS and entry):
            raise UnreadableError(f"<{tag}> is out of place, so a part of the file may be lost", line)
        elif statement and tag[1:] in STATEMENTS:
            yield _balances(statement, line)
            statement = None
        elif tag == "STMTTRN":
            entry = {}
        elif tag.lstrip("/") in PARTS:
            part = "" if tag.startswith("/") or match[0].partition(">")[0].endswith("/") else f"{tag} "
        elif statement and not tag.startswith("/"):
            texts, value = (
                statement.texts if entry is None else entry,
                (match[2] or html.unescape(match[3] or "")).strip(),
            )
            if tag == "TRNAMT" and entry and tag in entry:
                raise UnreadableError("an entry has two amounts, so a part of the file may be lost", line)
            texts.setdefault(part + tag, value)
    if statement or last != "/OFX":
        raise UnreadableError("it does not end with </OFX>, so it may be cut short", line)


def _booked(entry: Texts, statement: Statement, line: int) -> Iterator[Entry]:
    currency, kind = statement.texts.get("CURDEF", ""), entry.get("TRNTYPE", "").upper()
    if kind == "HOLD":
        return
    if entry.get("CORRECTFITID"):
        raise UnreadableError("an entry corrects or deletes an earlier one, which is not read", line)
    rate = entry.get("CURRENCY CURRATE")
    if entry.get("CURRENCY CURSYM", currency) != currency and not (rate and amount_of(rate, line) == 1):
        raise UnreadableError(f"an entry is in another currency, and does not give its amount in {currency}", line)
    amount = amount_of(entry.get("TRNAMT", ""), line)
    statement.has_a_minus |= amount < 0
    if kind == "DEBIT" and amount > 0:
        statement.unsigned_debit = statement.unsigned_debit or line
    yield Entry(
        line=line,
        account=statement.account,
        currency=currency,
        booked_on=day_of(entry.get("DTPOSTED", ""), line),
        value_on=day_of(entry["DTAVAIL"], line) if entry.get("DTAVAIL") else None,
        amount=amount,
        reference=references([entry.get("CHECKNUM", ""), entry.get("REFNUM", "")]),
        counterparty=joined([entry.get("EXTDNAME") or entry.get("NAME", "")]),
        narrative=joined([entry.get("MEMO") or entry.get("NAME", "")]),
        bank_reference=entry.get("FITID", ""),
        is_reference_lasting=bool(references([entry.get("FITID", "")])),
    )


def _balances(statement: Statement, line: int) -> Balances:
    texts = statement.texts
    if not statement.account or not texts.get("CURDEF"):
        raise UnreadableError("the statement has no <ACCTID> or no <CURDEF>", line)
    if statement.unsigned_debit and not statement.has_a_minus:
        problem = "a DEBIT has no minus, nor has any other entry, so which way the money goes is in doubt"
        raise UnreadableError(problem, statement.unsigned_debit)
    closing, day = texts.get("LEDGERBAL BALAMT"), texts.get("DTEND")
    return Balances(
        line=line,
        account=statement.account,
        currency=texts["CURDEF"],
        day=day_of(day, line) if day else None,
        opening=None,
        closing=amount_of(closing, line) if closing else None,
    )
