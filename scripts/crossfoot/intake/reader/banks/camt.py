"""ISO 20022 camt.053, read as a stream. A document type is refused, so no entity is expanded or fetched."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path
from xml.parsers import expat

from crossfoot.intake.reader import limits
from crossfoot.intake.reader.banks.statements import (
    Balances,
    Entry,
    Tally,
    TotalsError,
    amount_of,
    day_of,
    joined,
    references,
    require_total,
)
from crossfoot.intake.reader.files import UnreadableError

Texts = defaultdict[str, list[str]]
"""The texts within an element, by their paths from it."""
PAYMENT = "NtryDtls/TxDtls"
REFERENCES = (
    f"{PAYMENT}/RmtInf/Strd/CdtrRefInf/Ref",
    f"{PAYMENT}/Refs/ChqNb",
    f"{PAYMENT}/Refs/EndToEndId",
    "NtryDtls/Btch/PmtInfId",
)
NARRATIVES = (
    f"{PAYMENT}/RmtInf/Ustrd",
    f"{PAYMENT}/RmtInf/Strd/RfrdDocInf/Nb",
    f"{PAYMENT}/RmtInf/Strd/AddtlRmtInf",
    f"{PAYMENT}/AddtlTxInf",
    "AddtlNtryInf",
)
# A batch is one entry, however many payments it lists.
TEXTS_OF_A_PATH, PATHS, DEPTH = 50, 5_000, 50


def read(path: Path) -> Iterator[Entry | Balances]:
    reader = _Reader()
    with path.open("rb") as stream:
        try:
            for block in iter(partial(stream.read, limits.MEGABYTE), b""):
                reader.parser.Parse(block)
                yield from reader.found
                reader.found.clear()
                if stream.tell() - reader.parser.CurrentByteIndex > 4 * limits.MEGABYTE:
                    raise UnreadableError("a tag or a comment is over the limit of 4 MB", reader.line)
            reader.parser.Parse(b"", True)
        except expat.ExpatError as error:
            cause = f"it is not sound XML ({expat.ErrorString(error.code)}), so it may be cut short"
            raise UnreadableError(cause, error.lineno) from None
        except (LookupError, ValueError) as error:
            raise UnreadableError(f"its encoding cannot be read ({error}); have it sent as UTF-8") from None
    yield from reader.found


class _Reader:
    def __init__(self) -> None:
        self.found: list[Entry | Balances] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self._refuse_a_document_type
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler = self._add_text
        self._paths = [""]
        """Of each open element, from the statement, the entry or the balance that it is in."""
        self._text = ""
        self._statement: Texts | None = None
        self._texts: Texts = defaultdict(list)
        self._balances: list[Texts] = []
        self._tally = Tally()
        self._has_unbooked = False

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber

    def _refuse_a_document_type(self, *declared: object) -> None:
        raise UnreadableError("it has a DOCTYPE, which no statement needs and which could name other files", self.line)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name, parent = tag.rpartition(":")[2], self._paths[-1]
        path = f"{parent}/{name}" if parent else name
        if len(self._paths) > DEPTH or len(self._texts) > PATHS:
            raise UnreadableError("its elements are nested or varied beyond those of any statement", self.line)
        if name in ("BkToCstmrAcctRpt", "BkToCstmrDbtCdtNtfctn"):
            raise UnreadableError("it is a camt.052 report or a camt.054 notice; ask for the camt.053 statement")
        if self._statement is None:
            if path.endswith("BkToCstmrStmt/Stmt"):
                path, self._texts = "", defaultdict(list)
                self._statement, self._balances, self._tally, self._has_unbooked = self._texts, [], Tally(), False
        elif path in ("Ntry", "Bal") and self._texts is self._statement:
            path, self._texts = "", defaultdict(list)
        elif path == "Amt":
            self._texts["Ccy"].append(attributes.get("Ccy", ""))
        self._paths.append(path)
        self._text = ""

    def _add_text(self, text: str) -> None:
        if len(self._text) < limits.BANK_TEXT:
            self._text = (self._text + text).lstrip()

    def _end(self, tag: str) -> None:
        path, text, self._text = self._paths.pop(), self._text, ""
        if self._statement is None:
            return
        if path:
            if text and len(self._texts[path]) < TEXTS_OF_A_PATH:
                self._texts[path].append(text.rstrip())
        elif self._texts is self._statement:
            self._end_statement(self._statement)
            self._statement = None
        else:
            own, self._texts = self._texts, self._statement
            if tag.endswith("Ntry"):
                self._end_entry(own)
            elif _first(own, "Tp/CdOrPrtry/Cd") in ("OPBD", "PRCD", "CLBD", "ITBD"):
                self._balances.append(own)

    def _end_entry(self, entry: Texts) -> None:
        status = _first(entry, "Sts", "Sts/Cd")
        if status in ("PDNG", "INFO", "FUTR"):
            self._has_unbooked = True
            return
        if status != "BOOK":
            raise UnreadableError("an entry's `Sts` does not say whether it is booked", self.line)
        # A reversal's CdtDbtInd is already the way that the money goes back. It and a return keep the first parties.
        amount, is_credit = self._signed(entry), _first(entry, "CdtDbtInd") == "CRDT"
        is_returned = any(path.startswith(f"{PAYMENT}/RtrInf") for path in entry)
        party = "Dbtr" if is_credit != (is_returned or _first(entry, "RvslInd") in ("true", "1")) else "Cdtr"
        value_on = _first(entry, "ValDt/Dt", "ValDt/DtTm")
        self._tally.add(abs(amount), is_credit=is_credit)
        self.found.append(
            Entry(
                line=self.line,
                account=self._account,
                currency=_first(entry, "Ccy"),
                booked_on=day_of(_first(entry, "BookgDt/Dt", "BookgDt/DtTm") or value_on, self.line),
                value_on=day_of(value_on, self.line) if value_on else None,
                amount=amount,
                reference=references(text for path in REFERENCES for text in entry.get(path, ())),
                counterparty=joined(
                    name for path in ("Nm", "Pty/Nm") for name in entry.get(f"{PAYMENT}/RltdPties/{party}/{path}", ())
                ),
                narrative=joined(text for path in NARRATIVES for text in entry.get(path, ())),
                bank_reference=_first(entry, "AcctSvcrRef"),
            )
        )

    def _end_statement(self, statement: Texts) -> None:
        def of_type(code: str) -> list[Texts]:
            return [each for each in self._balances if _first(each, "Tp/CdOrPrtry/Cd") == code]

        # A page of a long statement opens or closes with an interim balance.
        interim, closings = of_type("ITBD"), of_type("CLBD")
        opening = next(iter(of_type("OPBD") or of_type("PRCD") or interim[: 1 if closings else -1]), None)
        closing = next(reversed(closings or interim), None)
        currencies = {_first(each, "Ccy") for each in (opening, closing) if each}
        if len(currencies) > 1:
            raise TotalsError(f"the statement's balances are in {' and '.join(sorted(currencies))}", self.line)
        if not self._has_unbooked:
            self._require_its_summary(statement)
        day = closing and _first(closing, "Dt/Dt", "Dt/DtTm")
        self.found.append(
            Balances(
                self.line,
                self._account,
                min(currencies, default=_first(statement, "Acct/Ccy")),
                day_of(day, self.line) if day else None,
                *self._tally.balances(*(self._signed(each) if each else None for each in (opening, closing))),
                number=_first(statement, "ElctrncSeqNb", "LglSeqNb"),
                is_continued=_is_interim(opening),
                is_unfinished=_is_interim(closing) or _first(statement, "StmtPgntn/LastPgInd") in ("false", "0"),
            )
        )

    def _require_its_summary(self, statement: Texts) -> None:
        tally = self._tally
        for what, path, found in (
            ("its number of entries", "TtlNtries/NbOfNtries", tally.credits + tally.debits),
            ("its number of credits", "TtlCdtNtries/NbOfNtries", tally.credits),
            ("its number of debits", "TtlDbtNtries/NbOfNtries", tally.debits),
            ("the sum of its credits", "TtlCdtNtries/Sum", tally.money_in),
            ("the sum of its debits", "TtlDbtNtries/Sum", tally.money_out),
        ):
            if claimed := _first(statement, f"TxsSummry/{path}"):
                require_total(what, abs(amount_of(claimed, self.line)), found, self.line)

    @property
    def _account(self) -> str:
        if not (account := _first(self._statement or self._texts, "Acct/Id/IBAN", "Acct/Id/Othr/Id")):
            raise UnreadableError("the statement names no account", self.line)
        return account

    def _signed(self, texts: Texts) -> Decimal:
        size, side = amount_of(_first(texts, "Amt"), self.line), _first(texts, "CdtDbtInd")
        if size < 0 or side not in ("CRDT", "DBIT"):
            raise UnreadableError("an amount needs a `CdtDbtInd` of CRDT or DBIT, and no sign of its own", self.line)
        return size if side == "CRDT" else -size


def _is_interim(balance: Texts | None) -> bool:
    return bool(balance and (_first(balance, "Tp/CdOrPrtry/Cd") == "ITBD" or _first(balance, "Tp/SubTp/Cd") == "INTM"))


def _first(texts: Texts, *paths: str) -> str:
    return next((texts[path][0] for path in paths if texts.get(path)), "")
