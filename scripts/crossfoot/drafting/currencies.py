"""Each amount's currency: from a column of the file, from a symbol or a code, or from the user."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from babel.numbers import is_currency

from crossfoot.base.sql import literal
from crossfoot.drafting import amounts, symbols, vocabulary
from crossfoot.drafting.balances import Running
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import DraftColumn, Hints
from crossfoot.drafting.money import Money
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.table import FileColumn

NO_CURRENCY = "XXX"
US_ZONES = re.compile(r"UTC|US/.*|America/(New_York|Chicago|Denver|Los_Angeles|Phoenix|Detroit|Anchorage)")


def columns_of(columns: Sequence[FileColumn], records: Sequence[Line]) -> list[FileColumn]:
    found = []
    for column in columns:
        codes = set(column.texts(records)) - {""} if column.kind == "text" else set()
        if column.says(vocabulary.CURRENCY):
            # One bad code is for the reader to refuse. It must not leave several currencies summed as one.
            if any(is_currency(code.upper()) for code in codes):
                found.append(column)
        elif codes and {code.upper() for code in codes} <= symbols.TRADED_CODES:
            found.append(column)
    return found


@dataclass
class Currencies:
    money: Sequence[Money]
    columns: Sequence[FileColumn]
    records: Sequence[Line]
    totals: Sequence[Line]
    context: str
    """The file's name and titles, which may name its currency."""
    is_day_first: bool
    hints: Hints
    interview: Interview
    shown: Mapping[int, Collection[str]]
    """The symbols in each column's number formats."""
    assumed_equal: list[tuple[FileColumn, FileColumn]] = field(default_factory=list)
    """Currency columns that agree in the sample. A later line on which they differ must block."""
    _symbols: dict[str, str] = field(default_factory=dict)

    def settle(self, running: Running | None) -> None:
        moved = [running.movement.amount, running.balance, running.movement.fee] if running else []
        currency_columns = columns_of(self.columns, self.records)
        given = dict.fromkeys(self.money, currency_columns)
        for one in self.money:
            # One balance runs in one currency, so a column that varies gives something else's.
            if running and running.is_proved and not running.by and one.amount in moved:
                given[one] = [column for column in currency_columns if len(self._codes(column, one)) <= 1]
            self._from_its_own_words(one, given[one])
        groups = amounts.adding_up([one.amount for one in self.money], self.records)
        groups.append(set(filter(None, moved)))
        # With no column to say otherwise, an `Original amount` that adds up with the rest is in their currency.
        last = [one for one in self.money if not currency_columns and vocabulary.CONVERTED.occur_in(one.amount.label)]
        for one in sorted(self.money, key=lambda one: (one.amount not in moved[:1], one in last)):
            if one.currency:
                continue
            together = {amount for group in groups if one.amount in group for amount in group}
            partners = [other for other in self.money if other.amount in together or _tags(one) & _tags(other)]
            if partner := next((other for other in partners if other.currency), None):
                self._copy(partner, one)
            else:
                self._from_the_file(one, given[one])
        for earlier, later in combinations(self.money[: amounts.COLUMNS_COMPARED], 2):
            self._ask_which_is_converted(earlier, later)
        if running:
            self._copy(*(next(one for one in self.money if one.amount == amount) for amount in moved[:2]))

    def guards(self, declared: Mapping[FileColumn, DraftColumn]) -> list[str]:
        """Conditions for `records`, so that a later line in another currency blocks."""
        found = [f"{declared[left].name} = {declared[right].name}" for left, right in dict.fromkeys(self.assumed_equal)]
        if not self.money or any(isinstance(one.currency, FileColumn) for one in self.money):
            return found
        codes = columns_of(self.columns, self.records)
        for column, one in declared.items():
            if column in codes or not vocabulary.CURRENCY.are_all_of(column.label) or column.kind == "date":
                continue
            values = set(column.texts(self.records))
            if len(values) > 1 or "{" in min(values):
                self.interview.leave(
                    f"Are the amounts in several currencies? {column} varies, but holds no ISO 4217 codes, so they are "
                    "drafted as of one. If they are not, ask the sender for codes such as EUR."
                )
            else:
                found.append(f"{one.name} = {literal(min(values))}" if min(values) else f"{one.name} is null")
        return found

    def _ask_which_is_converted(self, earlier: Money, later: Money) -> None:
        """Two amounts that are equal on the lines of one currency, and on no other, are a price and its conversion."""
        column = earlier.currency
        if not isinstance(column, FileColumn) or later.currency is not column:
            return
        gapped = [one for one in (earlier, later) if not all(map(one.amount.value, self.records))]
        has_gaps = len(gapped) == 1 and not gapped[0].amount.column.says(vocabulary.FEE)
        codes: dict[bool, set[str]] = {True: set(), False: set()}
        for line in (each for each in self.records if each[column.index].text):
            values = [abs(one.amount.value(line) or 0) for one in (earlier, later)]
            # A price may be left empty where there is nothing to convert.
            if all(values) or (any(values) and has_gaps):
                codes[values[0] == values[1] or not all(values)].add(line[column.index].text.upper())
        if len(codes[True]) == 1 and codes[False] and not codes[True] & codes[False]:
            (home,) = codes[True]
            if gapped == [later]:
                earlier, later = later, earlier
            answer = self.interview.ask(
                f"{later.amount} and {earlier.amount} are two different figures only on lines that are not in {home}. "
                f"Which is in {home} on every line?",
                [str(later.amount), str(earlier.amount), "neither"],
                "correct their `currency` and `currency_column`",
            )
            if answer < 2:
                (later, earlier)[answer].currency = home

    def _copy(self, source: Money, target: Money) -> None:
        target.currency = source.currency
        target.column.guesses.pop("currency", None)

    def _codes(self, column: FileColumn, one: Money) -> set[str]:
        return {line[column.index].text.upper() for line in self.records if one.amount.value(line)}

    def _from_its_own_words(self, one: Money, given: Sequence[FileColumn]) -> None:
        written = {cell.symbol for cell in one.cells([*self.records, *self.totals])} - {""}
        if not written and not given:
            formats = (symbol for column in one.amount.columns for symbol in self.shown.get(column.index, ()))
            written = {symbol.strip() for symbol in formats if symbols.currencies_of(symbol.strip())}
        in_header = symbols.in_header(one.amount.label)
        if written:
            possible = {code for symbol in written for code in symbols.currencies_of(symbol)}
            agreeing = [column for column in given if self._codes(column, one) <= possible]
            # A currency column that contradicts the first amount's symbol is for the reader to refuse.
            given = agreeing or [column for column in given if not _qualifiers(column) and one is self.money[0]]
        words = set(vocabulary.fold(one.amount.label).split())
        shared = {column: len(words & {*_qualifiers(column), _initials(column)}) for column in given}
        named = [column for column in given if shared[column] == max(shared.values()) > 0]
        if len(in_header) == 1 and not written:
            one.currency = self._of_symbols(in_header, one)
        elif len(named) == 1:
            one.currency = named[0]
        elif written and not given:
            one.currency = self._of_symbols(written, one)

    def _of_symbols(self, written: set[str], one: Money) -> str:
        symbol = min(written, key=lambda symbol: (len(symbols.currencies_of(symbol)), symbol))
        possible = symbols.currencies_of(symbol)
        if self.hints.currency in possible:
            return str(self.hints.currency)
        if symbol not in self._symbols:
            if self.hints.currency and one is self.money[0]:
                self.interview.leave(
                    f"Is {one.amount} in {self.hints.currency}, as --currency says? The file has `{symbol}` for it, "
                    "and it is drafted by that. If the sender's symbol is wrong, have the file sent without it."
                )
            self._symbols[symbol] = self._of_symbol(symbol, possible, one)
        one.column.guesses["currency"] = "from the symbol or code in the file"
        return self._symbols[symbol]

    def _of_symbol(self, symbol: str, possible: Sequence[str], one: Money) -> str:
        named = symbols.codes_in(self.context) & set(possible)
        if len(possible) == 1 or len(named) == 1:
            return min(named or possible)
        if symbol == "¥":
            return "CNY" if amounts.has_decimals(one.amount.column, self.records) else "JPY"
        is_abroad = (
            self.is_day_first or one.amount.column.mark == "," or not US_ZONES.fullmatch(self.hints.timezone or "UTC")
        )
        is_abroad |= any(column.says(vocabulary.NOT_ENGLISH) for column in self.columns)
        if symbol in symbols.USUAL and not named and not (symbol == "$" and is_abroad):
            return possible[0]
        return possible[self.interview.ask(f"Which currency is `{symbol}`?", possible, "correct each `currency`")]

    def _from_the_file(self, one: Money, given: Sequence[FileColumn]) -> None:
        is_foreign = vocabulary.CONVERTED.occur_in(one.amount.label) and len(self.money) > 1
        possible = [column for column in given if is_foreign or not column.says(vocabulary.FOREIGN)]
        whole = [column for column in possible if "" not in self._codes(column, one)]
        beside = [column for column in whole if column.index == one.amount.column.index + 1 and not _qualifiers(column)]
        unqualified = [column for column in whole if not _qualifiers(column)]
        is_first = not any(other.currency in unqualified for other in self.money)
        # `Local currency` may well be the books' own, where no other amount is there for it to describe.
        filled = [column for column in given if "" not in self._codes(column, one)]
        has_foreign = any(vocabulary.CONVERTED.occur_in(other.amount.label) for other in self.money)
        if not possible and filled and not has_foreign:
            self._ask(one, filled)
        elif not possible:
            self._without_a_column(one, is_foreign)
        elif len(given) == 1 and not is_foreign and self._has_a_foreign_amount(given[0]):
            self._ask(one, given, is_at_home=True)
        elif beside and not (
            is_foreign and len(given) == 1 and any(other.currency is beside[0] for other in self.money)
        ):
            one.currency = beside[0]
        elif not is_foreign and len(unqualified) == 1 and (is_first or len(whole) == 1):
            one.currency = unqualified[0]
        elif not is_foreign and len(whole) == 1:
            one.currency = whole[0]
        elif len(whole) > 1 and len({tuple(column.texts(self.records)) for column in whole}) == 1:
            one.currency = (unqualified or whole)[0]
            self.assumed_equal += [(one.currency, other) for other in whole if other is not one.currency]
        else:
            self._ask(one, whole or possible)

    def _has_a_foreign_amount(self, column: FileColumn) -> bool:
        """Then the file's only currency column may be that amount's, and not that of the rest."""
        foreign = (one for one in self.money if vocabulary.FOREIGN.occur_in(one.amount.label))
        return any(one.currency in ("", column) and vocabulary.CURRENCY.occur_in(one.amount.label) for one in foreign)

    def _ask(self, one: Money, columns: Sequence[FileColumn], *, is_at_home: bool = False) -> None:
        is_at_home |= len(columns) == 1 and vocabulary.HOME.occur_in(one.amount.label)
        choices: list[FileColumn | None] = [None, *columns] if is_at_home else [*columns, None]
        answer = self.interview.ask(
            f"What gives the currency of {one.amount}?",
            [str(column or "no column does") for column in choices],
            "give it the right `currency_column` or `currency`",
        )
        if chosen := choices[answer]:
            one.currency = chosen
        else:
            self._without_a_column(one, is_foreign=False)

    def _without_a_column(self, one: Money, is_foreign: bool) -> None:
        beside = {other.currency for other in self.money if isinstance(other.currency, str)} - {"", NO_CURRENCY}
        stated = beside or {*symbols.named_in(self.context).values()}
        if self.hints.currency and not is_foreign:
            one.currency = self.hints.currency
        elif len(stated) == 1 and not is_foreign:
            one.currency = min(stated)
            one.column.guesses["currency"] = "the only one that the file names"
        else:
            one.currency = NO_CURRENCY
            one.column.guesses["currency"] = "the file names no currency, and XXX means none: write its code"


def _qualifiers(column: FileColumn) -> set[str]:
    """`gross`, of `Gross currency code`."""
    return set(vocabulary.CURRENCY.removed_from(column.label).split()) - {"code", "iso", "of", "the", "amount"}


def _initials(column: FileColumn) -> str:
    """`lc`, of `Local Currency`, as in `Amount in LC`."""
    words = vocabulary.fold(column.label).split()
    return "".join(word[0] for word in words) if len(words) > 1 else ""


def _tags(one: Money) -> set[str]:
    """`NC`, of `Scheme Fees (NC)`."""
    return set(re.findall(r"\(([A-Z]{2,3})\)", one.amount.label))
