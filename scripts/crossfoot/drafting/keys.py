"""The key. It is always a guess, so its records are immutable: a wrong key then blocks, and replaces nothing."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from crossfoot.base.written_dates import periods_in
from crossfoot.drafting import periods, table, vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import Block, DraftColumn
from crossfoot.drafting.money import Money
from crossfoot.drafting.premises import TOO_MANY_FOR_CHANCE
from crossfoot.drafting.table import FileColumn


def numbers_the_lines(column: FileColumn, records: Sequence[Line]) -> bool:
    """A serial number starts again in the next file, where it is another line's."""
    texts = column.texts(records[:1000])
    counts_from_one = texts == [str(number) for number in range(1, len(texts) + 1)]
    is_named = vocabulary.SERIAL.are_all_of(column.label) if vocabulary.fold(column.label) else len(texts) > 1
    return counts_from_one and column.index == 0 and is_named


def numbers_a_documents_lines(column: FileColumn, records: Sequence[Line]) -> bool:
    is_named = vocabulary.LINE_NUMBER.are_all_of(vocabulary.KEY.removed_from(column.label))
    texts = column.texts(records)
    return is_named and all(re.fullmatch(r"\d{1,4}", text) for text in texts) and min(map(int, texts)) <= 10


@dataclass(frozen=True)
class Keys:
    declared: Mapping[FileColumn, DraftColumn]
    records: Sequence[Line]
    repeating: Collection[int]
    block: Block

    def declare_identifier(self) -> bool:
        """Whether some column, or a document's number and its line's, tells the records apart."""
        named = sorted(filter(self._could_identify, self.declared), key=self._unlikeliness)
        lines = [column for column in self.declared if numbers_a_documents_lines(column, self.records)]
        candidates = [[column, line] for column in named for line in lines if line is not column]
        candidates += [[column] for column in named if column.index not in self.repeating and column not in lines]
        for parts in candidates:
            if len({tuple(line[part.index].text for part in parts) for line in self.records}) == len(self.records):
                why = "it is filled and differs on every line of the sample"
                self.block.guess("key", [self.declared[part].name for part in parts], why)
                self._declare_changes()
                return True
        return False

    def declare_content(self, date: FileColumn | None, amount: Money | None, balance: Money | None) -> None:
        texts = [column for column, one in self.declared.items() if one.data_type == "varchar"]
        texts = [column for column in texts if column.filled(self.records)]
        undeclared_date = next(filter(self._is_like_a_date, texts), None)
        if not date and undeclared_date and amount:
            # No gate can compare the days of two statements, so a reworded line must meet its old self and conflict.
            date, texts = undeclared_date, []
        others = [column for column, one in self.declared.items() if not (date and amount) and not one.is_money]
        is_filled = {
            self.declared[column].name: all(column.texts(self.records)) for column in (date, *texts, *others) if column
        }
        for money in filter(None, (amount, balance)):
            is_filled[money.name] = all(money.amount.value(line) is not None for line in self.records)
        if balance and not is_filled[balance.name]:
            del is_filled[balance.name]
        parts = [one for one in dict.fromkeys(self.declared.values()) if one.name in is_filled]
        if date and date.kind == "date" and amount and not balance and any(map(self._numbers_a_document, texts)):
            # An invoice that is given another date must meet its old self and conflict.
            parts = [one for one in parts if one is not self.declared[date]]
        parts = parts or list(self.declared.values())
        for part in parts:
            # With no date to be missed, it is a missing label that stops a later total from passing for a record.
            is_label = part.data_type == "varchar" and date is not None and part is not self.declared[date]
            if is_label or not is_filled.get(part.name):
                part.settings["optional"] = True
        if all(part.settings.get("optional") for part in parts):
            del parts[0].settings["optional"]
        self.block.guess("key", [part.name for part in parts], "no column identifies a line, so these do together")
        self.block.settings |= {"occurrence": True, "immutable": True}

    def comes_again_each_period(self) -> bool:
        """Whether the declared key names no event: it is a party's number, or content with no date of its own."""
        if self.block.settings.get("occurrence"):
            dated = [column for column in self.declared if column.kind == "date"]
            dated += [column for column in self.declared if column.kind == "text" and self._is_like_a_date(column)]
            return all(column.says(vocabulary.LIFE_EVENT) for column in dated)
        first = self.first_of_key
        return (first.says(vocabulary.PARTY) or first.says(vocabulary.HOLDER)) and not first.says(vocabulary.EVENT)

    def may_come_again(self, file_name: str, money: Sequence[Money]) -> bool:
        """Whether the lines have no date of their own, and nothing says if each is an event or a thing."""
        dated = [column for column in self.declared if column.kind == "date"]
        # Money that goes both ways is a statement's, however few its lines.
        ways = {value > 0 for one in money[:1] for line in self.records if (value := one.amount.value(line))}
        if dated and len(ways) > 1 and not all(column.says(vocabulary.LIFE_EVENT) for column in dated):
            return False
        if not all(periods.is_of_a_life(column, self.records, file_name) for column in dated):
            return False
        if self.block.settings.get("occurrence"):
            return bool(dated)
        first = self.first_of_key
        names_an_event = first.says(vocabulary.EVENT) or first.says(vocabulary.DOCUMENT)
        return not names_an_event and (bool(dated) or not self._is_bare)

    def may_list_parties(self, file_name: str) -> bool:
        """A bare `ID` with no date is more often an event's, but it may be an employee's."""
        words = (vocabulary.OWNER, vocabulary.PARTY, vocabulary.HOLDER)
        is_likely = periods_in(file_name) or any(column.says(each) for column in self.declared for each in words)
        return bool(is_likely) and self._is_bare and not self._has_dates and not self.block.settings.get("occurrence")

    @property
    def _is_bare(self) -> bool:
        return not vocabulary.KEY.removed_from(self.first_of_key.label)

    @property
    def first_of_key(self) -> FileColumn:
        return next(column for column, one in self.declared.items() if one.name == self.block.settings["key"][0])

    def declare_batches(self) -> None:
        """The days of two batches may interleave, so each is compared only with itself."""
        for column, one in self.declared.items():
            values = set(column.texts(self.records))
            is_batch = vocabulary.BATCH.are_all_of(column.label) and one.name in self.block.settings["key"]
            if is_batch and len(values) == 1 and "" not in values:
                self.block.guess("overlap", {"by": [one.name]}, "a line is taken to be in one batch only")
                return

    def declare_downloads(self, date: FileColumn, *, may_be_a_list: bool) -> None:
        """A voided invoice or a lapsed hold shows only by its absence from a fresh download."""
        # A sender of versions repeats only the records that have changed.
        if not self.block.settings.get("immutable") or "overlap" in self.block.settings:
            return
        if self.declared[date].data_type != "varchar":
            overlap: dict[str, object] = {"date": self.declared[date].name, "when": "repeating"}
            why = "a file that repeats a stored record must hold all those of its days"
            if may_be_a_list:
                overlap["cumulative"] = True
                why = "a file that repeats a stored record must hold all that came with it"
            self.block.guess("overlap", overlap, why)

    def declare_consecutive(self) -> None:
        """A total proves one file. The numbers also show a file that never came."""
        first = self.first_of_key
        is_a_list = self.block.settings.get("mode") == "snapshot" or self.comes_again_each_period()
        if self._counts_up(first) and not is_a_list:
            self.block.guess("consecutive", True, "the sample's numbers have no gap, so one that is left out blocks")

    def drop_figures_from_a_snapshot(self) -> None:
        """An item whose quantity has moved is the same item. Keyed by its figures, it would be deleted each day."""
        settings = self.block.settings
        keyed = [one for one in dict.fromkeys(self.declared.values()) if one.name in settings["key"]]
        labels = [one for one in keyed if one.data_type in ("varchar", "date")]
        if settings.get("mode") != "snapshot" or not settings.get("occurrence"):
            return
        if any(not one.settings.get("optional") for one in labels):
            settings["key"] = [one.name for one in labels]
            for one in set(keyed) - set(labels):
                one.settings.pop("optional", None)

    def guards(self) -> list[str]:
        """A spreadsheet makes 413 of 000413, which would then be a second record."""
        found = []
        for column, one in self.declared.items():
            texts = column.texts(self.records)
            is_padded = all(re.fullmatch("[0-9]+", text) for text in texts) and any(text[0] == "0" for text in texts)
            widths = set(map(len, texts))
            if one.name in self.block.settings["key"] and is_padded and len(widths) == 1 and min(widths) > 1:
                found.append(f"not regexp_full_match(coalesce({one.name}, ''), '[0-9]{{1,{min(widths) - 1}}}')")
        return found

    def _declare_changes(self) -> None:
        for column, one in self.declared.items():
            if one.name == "version" and one.data_type == "bigint" and all(column.texts(self.records)):
                self.block.guess("version", "version", "from the column's name")
                return
        for column, one in self.declared.items():
            if column.kind == "date" and column.says(vocabulary.CHANGED) and one.data_type != "varchar":
                self.block.guess("changed_at", one.name, "from the column's name; a change that takes it back blocks")
        self.block.guess(
            "immutable", True, "a key that comes again with other content blocks; delete this if records change"
        )

    def _counts_up(self, column: FileColumn) -> bool:
        parts = [re.fullmatch(r"(.*?)([0-9]{1,18})", text) for text in set(column.texts(self.records))]
        numbers = sorted(int(part[2]) for part in parts if part)
        is_one_series = all(parts) and len({part[1] for part in parts if part}) == 1
        return is_one_series and numbers[-1] - numbers[0] + 1 == len(numbers) >= TOO_MANY_FOR_CHANCE

    def _could_identify(self, column: FileColumn) -> bool:
        texts = column.texts(self.records)
        if self.declared[column].data_type != "varchar" or not all(texts) or self._is_like_a_date(column):
            return False
        words = vocabulary.fold(column.label).split()
        if (
            column.says(vocabulary.PARTY)
            and len(self.declared) > 1
            and self._has_dates
            and not column.says(vocabulary.EVENT)
        ):
            return False
        if words[-1:] in (["id"], ["uuid"]) or (column.says(vocabulary.IDENTIFIER) and self._counts_up(column)):
            return True
        # A reference such as HOLD or RENT FLAT 2 is one that comes again.
        is_coded = all(table.shape(text) == "coded" and text.strip("0") for text in texts)
        is_first = column is next(iter(self.declared))
        return is_coded and (is_first or any(map(vocabulary.KEY.occur_in, words[-1:])))

    @property
    def _has_dates(self) -> bool:
        return any(column.kind == "date" for column in self.declared)

    def _unlikeliness(self, column: FileColumn) -> tuple[bool, bool, bool, int]:
        """In a small sample many columns are unique. The record's own is named for what the other columns describe."""
        words = set(vocabulary.KEY.removed_from(column.label).split())
        described = {
            word for other in self.declared if other.kind != "text" for word in vocabulary.fold(other.label).split()
        }
        is_own = not words or column.says(vocabulary.EVENT)
        return column.says(vocabulary.PARTY), not is_own, not words & described, column.index

    def _numbers_a_document(self, column: FileColumn) -> bool:
        is_named = column.says(vocabulary.DOCUMENT) and column.says(vocabulary.IDENTIFIER)
        return is_named and all(table.shape(text) == "coded" for text in column.texts(self.records))

    def _is_like_a_date(self, column: FileColumn) -> bool:
        # A sort code is written like one.
        if column.says(vocabulary.IDENTIFIER) and not column.says(vocabulary.DATE):
            return False
        texts = column.texts(self.records)
        if all(re.fullmatch(r"\d\d?\W+([^\W\d]{3,10}|\d\d?)(\W+\d{4}|\W+\d\d)?\W*", text) for text in texts):
            return True
        is_named = column.says(vocabulary.DATE) and not column.says(vocabulary.IDENTIFIER)
        # `Belegdatum` is a date, although a `Beleg` is an identifier.
        is_named = is_named or vocabulary.fold(column.label).endswith(("datum", "date"))
        return is_named and all(re.search(r"\d", text) for text in texts)
