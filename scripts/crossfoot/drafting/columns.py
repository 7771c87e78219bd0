"""The file's columns and amounts become declared columns, with names, types and settings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from crossfoot.base.written_dates import latin
from crossfoot.drafting import amounts, dates, keys, names, vocabulary
from crossfoot.drafting.amounts import Amount
from crossfoot.drafting.balances import Running
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import DraftColumn
from crossfoot.drafting.money import Money
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.table import FileColumn
from crossfoot.intake.reader.headers import spelling


@dataclass
class Columns:
    found: Sequence[FileColumn]
    records: Sequence[Line]
    declared: dict[FileColumn, DraftColumn] = field(default_factory=dict)
    """Both sides of an amount have the one declared column."""
    money: list[Money] = field(default_factory=list)

    @property
    def drafted(self) -> list[DraftColumn]:
        return list(dict.fromkeys(self.declared.values()))

    @property
    def quantities(self) -> dict[FileColumn, str]:
        exact = {
            column: one for column, one in self.declared.items() if one.data_type.startswith(("decimal", "bigint"))
        }
        return {column: one.name for column, one in exact.items() if not one.is_money and "debit" not in one.settings}

    def declare(self, signed: Sequence[Amount], running: Running | None, order: dates.Order | None) -> None:
        amount_of = {column: amount for amount in signed for column in amount.columns}
        proved = [running.movement.amount, running.balance] if running else []
        for column in self.found:
            amount = amount_of.get(column)
            # With no header, an empty column among the others is one that these lines had no use for.
            is_kept = not any(one.label for one in self.found) and column.index < max(self.records[0].filled)
            is_blank = column.kind == "empty" and not (column.label or amount or is_kept)
            if column in self.declared or is_blank or keys.numbers_the_lines(column, self.records):
                continue
            one = DraftColumn()
            self.declared |= dict.fromkeys(amount.columns if amount else [column], one)
            is_money = bool(amount and (amount in proved or amounts.looks_like_money(amount, self.records)))
            if amount and is_money and amount not in proved and self._is_named_for_nothing(amount, signed):
                is_money = not amounts.is_a_factor(column, self.found, self.records)
                if is_money:
                    one.guesses["units"] = "taken for money by its two decimals; if it is a quantity, declare a decimal"
            if is_money or (column.kind == "empty" and column.is_named_money and not column.says(vocabulary.DATE)):
                self.money.append(Money(amount or Amount(column), one))
                one.data_type = "bigint"
                one.is_summed = not column.is_named_balance and not self._is_a_balance(amount, running)
                if is_money and one.is_summed and (document := self._document_of(column)):
                    one.is_summed = False
                    one.guesses["data_type"] = f"it repeats on each line of one {document}, so do not sum it over lines"
            elif column.kind == "date":
                dates.declare(one, column.filled(self.records), order)
            elif amount:
                self._declare_number(one, amount)
            elif column.kind == "empty":
                one.guesses["data_type"] = "the sample has no value for it"
            elif {cell.text.lower() for cell in column.filled(self.records)} <= {"true", "false"}:
                one.data_type = "boolean"

    def _is_named_for_nothing(self, amount: Amount, signed: Sequence[Amount]) -> bool:
        """Whether only its decimals say that it is money, where another column's header says so."""
        has_symbol = any(cell.symbol for cell in amount.column.filled(self.records))
        is_unnamed = amount.is_plain and not amount.column.is_named_money and not has_symbol
        return is_unnamed and any(other.column.is_named_money for other in signed)

    def _document_of(self, total: FileColumn) -> FileColumn | None:
        """The column that numbers documents, where each line of one repeats its total, or its shipping."""
        numbers = [one for one in self.found if one.kind == "text" and one.says(vocabulary.IDENTIFIER)]
        if any(keys.numbers_a_documents_lines(one, self.records) for one in self.found):
            # `Order Total` beside `Order Number`, even if no order of the sample has a second line.
            words = {*vocabulary.fold(total.label).split()} - {*vocabulary.DOCUMENT.removed_from(total.label).split()}
            named = (one for one in numbers if words & {*vocabulary.fold(one.label).split()})
            number = next(named, None)
            if number and not total.says(vocabulary.LINE_NUMBER) and _is_the_same_within(total, number, self.records):
                return number
        # Arithmetic proves it under any header.
        for number in dict.fromkeys([*numbers, *(one for one in self.found if one.kind == "text")]):
            lines: dict[str, list[Line]] = defaultdict(list)
            for line in self.records:
                lines[line[number.index].text].append(line)
            several = [group for text, group in lines.items() if text and len(group) > 1]
            if not several or any(len({total.number(line) for line in group}) > 1 for group in several):
                continue
            for part in (one for one in self.found if one.kind == "number" and one is not total):
                adds_up = all(total.number(group[0]) == sum(part.numbers(group)) != 0 for group in several)
                varies = any(len(set(part.numbers(group))) > 1 for group in several)
                if adds_up or (number in numbers and varies and part.is_named_money and total.says(vocabulary.TOTAL)):
                    return number
        return None

    def _is_a_balance(self, amount: Amount | None, running: Running | None) -> bool:
        """The balance after each line, or the one before it."""
        if not amount or not running or amount == running.movement.amount:
            return False
        return amount == running.balance or all(
            (amount.value(line) or 0) + running.movement.value(line) == running.balance.value(line)
            for line in self.records
        )

    def _declare_number(self, one: DraftColumn, amount: Amount) -> None:
        column = amount.column
        cells = column.filled(self.records)
        if all(cell.text.lstrip("-").isdigit() for cell in cells):
            # A rate or a quantity may be whole in the sample alone.
            is_count = column.says(vocabulary.WHOLE) or any(len(cell.text) > 12 for cell in cells)
            one.data_type = "varchar" if not column.label else "bigint" if is_count else "decimal(18,6)"
        elif all(cell.is_number for cell in cells) and (column.mark or all(cell.is_typed for cell in cells)):
            self._declare_decimal(one, amount)

    def _declare_decimal(self, one: DraftColumn, amount: Amount) -> None:
        places = amounts.places(amount, self.records)
        one.data_type = f"decimal({18 if places <= 6 else 38},{6 if places <= 6 else 18})"
        if amount.column.mark:
            one.settings["decimal_mark"] = amount.column.mark

    def declare_amounts(self, usual_mark: str | None) -> None:
        """Once currencies are known: how each amount is written, and whether its decimals let it be money at all."""
        for one in list(self.money):
            column, cells = one.column, one.cells(self.records)
            mark = next((side.mark for side in one.amount.columns if side.mark), None)
            is_typed = all(cell.is_typed for cell in cells)
            is_too_fine = (mark or is_typed) and amounts.places(one.amount, self.records) > one.places(self.records)
            has_symbols = any(cell.symbol for cell in cells)
            if is_too_fine and has_symbols and one.amount.column.says(vocabulary.PRICE) and one.amount.is_plain:
                self._unmake_money(one)
                column.data_type = "varchar"
                continue
            column.settings |= one.amount.settings()
            if is_too_fine and not has_symbols:
                self._unmake_money(one)
                self._declare_decimal(column, one.amount)
            elif (mark or usual_mark) and any(set(cell.digits) & {".", ","} for cell in cells):
                column.settings["decimal_mark"] = mark or usual_mark
            if one.amount.is_plain and {cell.marker for cell in cells if cell.by_point or cell.by_comma} == {"CR", ""}:
                column.guess(
                    "positive", "debit", "only credits are marked, as on a card statement, so they are negative"
                )

    def _unmake_money(self, one: Money) -> None:
        self.money.remove(one)
        one.column.is_summed = False
        one.column.guesses = {"data_type": "named like money, but its decimals fit no currency"}

    def name(self, currencies: Sequence[FileColumn]) -> None:
        """By its header where that has Latin letters, and otherwise by what it holds."""
        money = {one.column: one for one in self.money}
        for column, one in self.declared.items():
            if one.name:
                continue
            taken = [other.name for other in self.declared.values()]
            own = money.get(one)
            wording = column.label if any(map(str.isalpha, latin(column.label))) else ""
            if own and own.amount.debit:
                wording = vocabulary.OUT.removed_from(own.amount.debit.label)
                is_alike = wording == vocabulary.IN.removed_from(own.amount.column.label)
                has_amount = any(vocabulary.fold(other.label) == "amount" for other in self.found)
                if not is_alike or sum(bool(other.amount.debit) for other in self.money) == 1:
                    wording = "net" if has_amount else "amount"
            role = "date" if column.kind == "date" else "currency" if column in currencies else ""
            if own:
                role = "amount" if one.is_summed else "balance"
            name = names.plain(wording or role or column.label or column.place, "field", () if own else taken)
            one.name = names.plain(f"{name.removesuffix('_minor')[:34]}_minor", "", taken) if own else name
            if not (own and own.amount.debit) and (
                column.source == column.place or spelling(column.source) != spelling(one.name)
            ):
                one.settings = {"header": column.source} | one.settings

    def ask_about_text_amounts(self, interview: Interview) -> None:
        for column, one in self.declared.items():
            cells = [cell for cell in column.filled(self.records) if any(map(str.isdigit, cell.text))]
            is_only_amount = not self.money and column.says(vocabulary.AMOUNT)
            is_named = vocabulary.MONEY.are_all_of(column.label) or is_only_amount
            if column.kind == "text" and is_named and column.is_named_money and cells:
                odd = next((cell for cell in cells if not cell.is_number), cells[0])
                interview.leave(
                    f"Is {column} money? A cell such as `{odd.text[:40]}` is not read as a number, so `{one.name}` is "
                    "drafted as text. Ask the sender for plain numbers, or work the amount out in an `expression`."
                )


def _is_the_same_within(amount: FileColumn, number: FileColumn, records: Sequence[Line]) -> bool:
    pairs = {(line[number.index].text, amount.number(line)) for line in records}
    return len(pairs) == len(set(number.texts(records)))
