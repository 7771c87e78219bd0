"""Whether a sample column holds numbers, whether they are money, and which columns make one signed amount."""

import re
from collections.abc import Sequence
from itertools import pairwise

from babel.numbers import get_currency_precision, is_currency

from crossfoot.declarations.columns import Column
from crossfoot.drafting import names
from crossfoot.drafting.dates import MOST
from crossfoot.drafting.drafts import DraftColumn, Hints

SYMBOLS = {"$": "USD", "£": "GBP", "€": "EUR", "₹": "INR", "RS": "INR", "¥": "JPY", "R$": "BRL", "₩": "KRW"}
SYMBOL = r"(?:R?\$|[£€₹¥₩]|Rs\.?|[A-Z]{3})"
NUMBER = re.compile(
    rf"[(+\-\u2212]?\s*(?P<before>{SYMBOL})?\s*[(\-]?"
    r"(?P<digits>\d+(?:[,.'\s]\d{2,3})*(?:[.,]\d+)?|[.,]\d+)(?:[Ee][+-]?\d+)?"
    rf"\s*(?P<after>{SYMBOL})?\)?\s*(?:-|(?i:\(?[CD]R\.?\)?))?"
)
MONEY_WORDS = re.compile(
    r"(^|_)(amount|amt|debits?|credits?|balance|fees?|tax|gross|net|total|price|cost|paid|withdrawals?|deposits?"
    r"|commission|premium|betrag|saldo|montant|valor|importe|money|soll|haben)(_|$)"
)
MEASURE_WORDS = re.compile(r"(^|_)(rate|percent|pct|qty|quantity|count|weight|ratio|score|hours|units|lat|lon)(_|$)")
IDENTIFIER_WORDS = re.compile(r"(^|_)(id|ref|reference|no|nr|number|numero|code|key|uuid|utr|account|phone|zip)(_|$)")
MINOR_WORDS = re.compile(r"(^|_)(minor|cents|paise|pence)$")
DEBIT_WORDS = re.compile(r"(^|_)(debits?|withdrawals?|out|soll|dr)(_|$)")
CREDIT_WORDS = re.compile(r"(^|_)(credits?|deposits?|in|haben|cr)(_|$)")
OTHER_SIDES = (("S", "H"), ("SOLL", "HABEN"), ("AF", "BIJ"), ("OUT", "IN"), ("WITHDRAWAL", "DEPOSIT"))
NO_CURRENCY = "XXX"


def propose(column: DraftColumn, hints: Hints, currency_column: str | None, has_header: bool) -> bool:
    matches = [match for value in column.filled if (match := NUMBER.fullmatch(value)) and _symbol(match) != "?"]
    if len(matches) < MOST * len(column.filled):
        return False
    digits = [match["digits"] for match in matches]
    symbols = {_symbol(match) for match in matches} - {""}
    is_named_money = bool(MONEY_WORDS.search(column.name) or MINOR_WORDS.search(column.name))
    is_named_money = is_named_money and not MEASURE_WORDS.search(column.name)
    if all(re.fullmatch(r"[A-Z]*[\d\s]+", match[0]) for match in matches):
        is_padded = any(re.fullmatch(r"0\d+|\d{13,}", one) for one in digits)
        if IDENTIFIER_WORDS.search(column.name) or (not is_named_money and (is_padded or symbols or not has_header)):
            return False
    mark = _decimal_mark(digits)
    places = max((len(one.rpartition(mark)[2]) for one in digits if mark and mark in one), default=0)
    if mark == "," or (mark and any("," in one for one in digits)):
        column.settings["decimal_mark"] = mark
    stated = hints.currency or _stated_currency(column, symbols)
    fits = places <= (3 if currency_column else get_currency_precision(stated or NO_CURRENCY))
    looks_like_money = 0 < places <= 2 and not MEASURE_WORDS.search(column.name)
    if symbols or (fits and (is_named_money or looks_like_money)):
        _make_money(column, hints, currency_column, stated, is_whole=not places and not symbols)
        if not symbols and not is_named_money:
            column.guesses["data_type"] = "taken for money by its decimals; otherwise use decimal(18,2) and no currency"
    elif any(re.search("[.,Ee]", match[0]) for match in matches) and (places or not mark):
        column.data_type = f"decimal({18 if places <= 6 else 38},{min(max(places, 6), 20)})"
        if is_named_money:
            column.guesses["data_type"] = "named like money, but its decimals fit no currency; money needs `units`"
    else:
        column.data_type = "bigint"
    return True


def _make_money(
    column: DraftColumn, hints: Hints, currency_column: str | None, stated: str | None, *, is_whole: bool
) -> None:
    column.data_type = "bigint"
    if currency_column:
        column.settings["currency_column"] = currency_column
    elif hints.currency:
        column.settings["currency"] = hints.currency
    elif stated:
        column.guess("currency", stated, "from the symbol or code in the file")
    else:
        column.guess("currency", NO_CURRENCY, "the file names no currency, and XXX means none: write its code")
    if not is_whole:
        column.settings["units"] = "major"
    elif MINOR_WORDS.search(column.name):
        column.guess("units", "minor", "from the column's name: 1250 means 12.50")
    else:
        column.guess("units", "major", "no amount has decimals; if 1250 means 12.50, write minor")


def join_sides(columns: list[DraftColumn], has_header: bool) -> None:
    """Replace a debit and a credit column, or an amount and its CR/DR column, with one signed amount."""
    amounts = [column for column in columns if column.is_money]
    if pair := _named_pair(columns) or (None if has_header else _alternating_pair(columns)):
        debit, credit = pair
        fuller = max(pair, key=lambda side: (side.is_money, "units" not in side.guesses, len(side.filled)))
        taken = [column.name for column in columns]
        joined = DraftColumn(name=names.plain("net" if "amount" in taken else "amount", "", taken), data_type="bigint")
        joined.values = [out or into for out, into in zip(debit.values, credit.values, strict=True)]
        why = "money out is negative" if has_header else "no header says which column is money out"
        joined.guess("debit", debit.source, why)
        joined.settings["credit"] = credit.source
        if debit.filled and all(re.search(r"[-(]", value) or not re.search("[1-9]", value) for value in debit.filled):
            joined.settings["debits"] = "signed"
        joined.settings |= {name: value for name, value in fuller.settings.items() if name != "header"}
        joined.guesses |= {name: why for name, why in fuller.guesses.items() if name != "data_type"}
        columns[columns.index(debit)] = joined
        columns.remove(credit)
        return
    if not amounts or any(re.search(r"[-(]|[CD][Rr]", value) for value in amounts[0].values):
        return
    usual = {*Column.model_fields["debit_values"].default, *Column.model_fields["credit_values"].default}
    for column in columns:
        said = {value.upper() for value in column.values}
        initials = {word[0] for word in column.name.upper().split("_") if word}
        # A letter, or one word alone, may mean anything unless the header names both sides.
        is_plain = len(said) == 2 and min(map(len, said)) > 1
        sides = next((s for s in OTHER_SIDES if said <= {*s} and (is_plain or {s[0][0], s[1][0]} <= initials)), None)
        if said and (said <= usual or sides):
            amounts[0].guess("direction", column.source, "its debits are taken as negative")
            if sides:
                amounts[0].settings |= {"debit_values": [sides[0]], "credit_values": [sides[1]]}
            return


def _named_pair(columns: Sequence[DraftColumn]) -> tuple[DraftColumn, DraftColumn] | None:
    # A short statement may have nothing on one side.
    possible = [column for column in columns if column.is_money or not column.filled]
    debits = [column for column in possible if DEBIT_WORDS.search(column.name)]
    credits = [column for column in possible if CREDIT_WORDS.search(column.name)]
    if len(debits) == len(credits) == 1 and debits[0] is not credits[0] and (debits[0].is_money or credits[0].is_money):
        return debits[0], credits[0]
    return None


def _alternating_pair(columns: Sequence[DraftColumn]) -> tuple[DraftColumn, DraftColumn] | None:
    for left, right in pairwise(columns):
        alternate = all(bool(one) != bool(other) for one, other in zip(left.values, right.values, strict=True))
        if left.is_money and right.is_money and alternate:
            return left, right
    return None


def _symbol(match: re.Match[str]) -> str:
    """The currency that a number's symbol suggests: '' with no symbol, and '?' for a word that is none."""
    written = (match["before"] or match["after"] or "").upper().rstrip(".")
    return written and SYMBOLS.get(written, written if is_currency(written) else "?")


def _stated_currency(column: DraftColumn, symbols: set[str]) -> str | None:
    in_header = {code for code in re.findall(r"(?<![A-Za-z])[A-Z]{3}(?=\)|$)", column.source) if is_currency(code)}
    in_header |= {code for symbol, code in SYMBOLS.items() if len(symbol) == 1 and symbol in column.source}
    return min(symbols or in_header, default=None)


def _decimal_mark(digits: Sequence[str]) -> str | None:
    for number in digits:
        marks = re.findall("[.,]", number)
        if len(set(marks)) == 2 or (len(marks) == 1 and not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number)):
            return str(marks[-1])
    for number in digits:
        if len(marks := re.findall("[.,]", number)) > 1:
            return "." if marks[0] == "," else ","
    return None
