"""Which of a sample's lines are records, and what each of the others is: a total, a balance, a note."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Literal

from crossfoot.drafting import amounts, balances, dates, table, totals, vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.table import FileColumn
from crossfoot.reader.headers import Header

Role = Literal["total", "opening", "closing", "pending", "note"]
RULED = re.compile(r"[*=_-]{4,}")
FOOT_LINES = 20
STEM_LETTERS = 5
LINKING_WORDS = vocabulary.Words("as of at on per am vom zum au al em el a the in")


@dataclass(frozen=True)
class Aside:
    line: Line
    role: Role
    label: int | None = None
    """The place of the cell that says what it is, by its text or by being empty."""
    is_proved: bool = True
    """False for a total that only its label vouches for."""


@dataclass
class Sorter:
    header: Header
    lines: Sequence[Line]
    unbroken: int
    """How many of them, from the first, follow one another in the file."""
    interview: Interview
    asides: dict[Line, Aside] = field(default_factory=dict)
    _kept: set[Line] = field(default_factory=set)
    has_lookalike: bool = False
    """Whether the user said that a line which looks like a total is a record."""

    @property
    def is_whole(self) -> bool:
        return self.unbroken >= len(self.lines)

    def sort(self) -> tuple[list[Line], list[Aside]]:
        doubtful = self._unlike_the_rest()
        if len(doubtful) == len(self.lines):
            return list(self.lines), []
        self._set_aside_pending(doubtful)
        self._set_aside_balances(doubtful)
        if self.is_whole:
            self._set_aside_ends(doubtful)
        self._ask_about_ends(doubtful)
        has_subtotals = self._set_aside_subtotals(doubtful)
        if self.is_whole and not has_subtotals:
            doubtful += self._set_aside_foot(doubtful)
        self._set_aside_sums(doubtful, has_subtotals)
        self._explain([line for line in doubtful if line not in self.asides])
        self._ask_about_headings()
        return self._records(), sorted(self.asides.values(), key=lambda aside: aside.line.number)

    def _records(self, doubtful: Sequence[Line] = ()) -> list[Line]:
        apart = {*doubtful, *self.asides}
        return [line for line in self.lines if line not in apart]

    def _set_aside(self, line: Line, role: Role, label: int | None = None, is_proved: bool = True) -> None:
        if len(self.asides) + 1 < len(self.lines):
            self.asides[line] = Aside(line, role, label, is_proved)

    def _unlike_the_rest(self) -> list[Line]:
        """The lines that lack the records' date or width, or that call themselves totals."""
        width = table.usual_width(self.lines)
        full = [line for line in self.lines if len(line.cells) >= width]
        full = [line for line in full if any(cell.is_number for cell in line.cells)] or full
        columns = table.profile(self.header, full, most=0.5)
        dated = [column.index for column in columns if column.kind == "date"]
        dated = dated if any(sum(bool(line[at].text) for line in full) * 2 >= len(full) for at in dated) else []
        identifiers = [column.index for column in columns if column.says(vocabulary.KEY)]

        def is_unlike(line: Line) -> bool:
            texts = [line[index].text for index in line.filled]
            if all(map(RULED.fullmatch, texts)) or (self.header.names and texts == self.header.names):
                return True
            has_date = any(dates.is_any_date(line[index]) for index in dated)
            has_identifier = any(table.shape(line[index].text) == "coded" for index in identifiers)
            if totals.label(line, is_dated=has_date) is not None and not has_identifier:
                return True
            if len(line.cells) < width:
                # A record that lost a cell stays one, for the reader to refuse.
                is_first = line.number < full[0].number
                return not (has_date or has_identifier) or (is_first and len(texts) < width - 1)
            has_bad_date = any(re.match(r"\d+\W\w+\W\d", line[index].text) for index in dated)
            return bool(dated) and not (has_date or has_identifier or has_bad_date)

        return list(filter(is_unlike, self.lines))

    def _set_aside_pending(self, doubtful: Sequence[Line]) -> None:
        """Lines that say that they are not booked, and have no date or no balance to say otherwise."""
        records = self._records(doubtful)
        columns = table.profile(self.header, records)
        for line in doubtful:
            for column in columns:
                if column.kind == "date" and vocabulary.PENDING.begin(line[column.index].text):
                    self._set_aside(line, "pending", column.index)
        balance = next((column for column in columns if column.is_named_balance and column.kind == "number"), None)
        if balance is None:
            return
        bare = [line for line in records if balance.number(line) is None]
        for line in bare:
            for column in columns:
                text = line[column.index].text
                is_void = column.says(vocabulary.STATUS) and vocabulary.VOID.are_all_of(text)
                if is_void or vocabulary.PENDING.are_all_of(text):
                    self._set_aside(line, "pending", column.index)

    def _set_aside_balances(self, doubtful: Sequence[Line]) -> None:
        records = self._records(doubtful)
        columns = table.profile(self.header, records)
        identifiers = [column for column in columns if column.says(vocabulary.KEY)]
        for line in (*records, *doubtful):
            # A journal entry may be called "Opening balance", but it has a number.
            is_entry = line not in doubtful and any(re.search("[1-9]", line[one.index].text) for one in identifiers)
            # With no figure or date of its own it heads a block, whose figures must be accounted for.
            if not is_entry and any(re.search(r"\d", cell.text) for cell in line.cells):
                for index in line.filled:
                    if role := _balance_role(line[index].text):
                        self._set_aside(line, role, index)
        opening = [line for line, aside in self.asides.items() if aside.role == "opening"]
        moving = _moving(columns, records, None)
        opening = [line for line in opening if line not in doubtful and any(one.number(line) for one in moving)]
        # A statement opens once for each time that it closes. A ledger's opening entries are records.
        is_ledger = len(opening) > 1 and not any(aside.role == "closing" for aside in self.asides.values())
        if is_ledger and not self._is_no_record(opening[0], "a balance"):
            for line in opening:
                del self.asides[line]
            self._kept.update(opening)

    def _set_aside_ends(self, doubtful: Sequence[Line]) -> None:
        """A last line that equals the sum is a closing balance, and no total, where the first is named like it."""
        records = self._records(doubtful)
        columns = table.profile(self.header, records)
        moving = _moving(columns, records, None)
        with_amounts = [line for line in self.lines if any(column.number(line) for column in moving)]
        if len(with_amounts) < 3 or with_amounts[0] is not records[0]:
            return
        first, *between, last = with_amounts
        if not totals.adds_up(last, [first, *between], moving):
            return
        for at in (column.index for column in columns if column.kind == "text"):
            labels = first[at].text, last[at].text
            stem = _common_part(*labels)
            is_alike = len(stem) >= STEM_LETTERS and not any(stem in line[at].text.casefold() for line in between)
            is_doubtful = is_alike and last not in records and totals.label(last, is_dated=False) is None
            if all(map(_mentions_balance, labels)) or (is_doubtful and self._is_no_record(first, "an opening balance")):
                self._set_aside(first, "opening", at)
                self._set_aside(last, "closing", at)
                return

    def _ask_about_ends(self, doubtful: Sequence[Line]) -> None:
        """A first or last line that has only a balance is no record. One that speaks of a balance may be none."""
        records = self._records(doubtful)
        columns = table.profile(self.header, records)
        running = balances.find(columns, records)
        moving = _moving(columns, records, running)
        ends: dict[Role, Line] = {"opening": records[0], "closing": records[-1]} if len(records) > 1 else {}
        for role, line in ends.items():
            if line in self._kept:
                continue
            label = next((at for at in line.filled if _mentions_balance(line[at].text)), None)
            is_bare = not any(line[column.index].text for column in moving)
            if is_bare and (label is not None or (running and running.stands_still(line))):
                is_balance = True
            else:
                # A line with only a balance may be an opening one in any language, or may have lost its amount.
                has_only_balance = is_bare and running and running.is_proved and running.balance.value(line) is not None
                is_doubtful = has_only_balance or (label is not None and not (running and running.counts(line)))
                is_balance = bool(is_doubtful) and self._is_no_record(line, "a balance")
            if is_balance:
                self._set_aside(line, role, label)

    def _set_aside_subtotals(self, doubtful: Sequence[Line]) -> bool:
        records = self._records(doubtful)
        columns = table.profile(self.header, records, most=0.5)
        running = balances.find(columns, records)
        unbroken = len(records) if self.is_whole else self.unbroken - len(self.lines) + len(records)
        found = totals.subtotals(records, columns, _moving(columns, records, running), unbroken)
        for line in found:
            self._set_aside(line, "total", is_proved=self.is_whole)
        return bool(found)

    def _set_aside_sums(self, doubtful: Sequence[Line], has_subtotals: bool) -> None:
        """A first or last line that is a total and looks like a record, in whatever language."""
        records = self._records(doubtful)
        columns = table.profile(self.header, records, most=0.5)
        running = balances.find(columns, records)
        moving = _moving(columns, records, running)
        if running and running.is_proved and running.balance.value(records[-1]) is not None:
            return
        for end in (-1, 0):
            if len(records := self._records(doubtful)) < 2:
                return
            line, rest = records[end], records[:-1] if end else records[1:]
            verdict = totals.judge(line, rest, columns, moving, is_last=bool(end))
            is_grand = has_subtotals and bool(end) and totals.adds_up(line, rest, moving)
            # The sample of a long file cannot prove its total, so the gates are left to.
            is_grand = is_grand or (not self.is_whole and verdict == "doubtful")
            if verdict == "total" or is_grand or (verdict == "doubtful" and self._is_no_record(line, "a total")):
                self._set_aside(line, "total", is_proved=totals.adds_up(line, rest, moving))
            elif verdict == "doubtful":
                self.has_lookalike = True

    def _set_aside_foot(self, doubtful: Sequence[Line]) -> list[Line]:
        """A total with more lines below it, such as tax or a note. Returns those that are unlike the records."""
        records = self._records(doubtful)
        columns = table.profile(self.header, records, most=0.5)
        moving = _moving(columns, records, None)
        for place in range(max(len(records) - FOOT_LINES, 2), len(records) - 1):
            line, above = records[place], records[:place]
            if not totals.adds_up(line, above, moving):
                continue
            verdict = totals.judge(line, above, columns, moving, is_last=False)
            usual = [column.index for column in columns if all(column.texts(above))]
            unlike = [below for below in records[place + 1 :] if not all(below[at].text for at in usual)]
            is_sure = verdict == "total" and unlike == records[place + 1 :]
            if is_sure or (verdict != "record" and self._is_no_record(line, "a total")):
                self._set_aside(line, "total")
                return unlike
        return []

    def _ask_about_headings(self) -> None:
        """A heading such as Withdrawals or Pending changes the meaning of the lines below it, as no setting can."""
        records = self._records()
        is_signed = any((cell.by_point or cell.by_comma or 0) < 0 for line in records for cell in line.cells)
        for line in self.asides:
            if len(line.filled) == 1 and line.number < records[-1].number:
                text = line[line.filled[0]].text
                if vocabulary.UNBOOKED.begin(text) or (vocabulary.OUT.begin(text) and not is_signed):
                    self.interview.leave(
                        f"Do the lines under line {line} count as they are written? They are drafted like the rest. "
                        "If not, have each part sent in a file of its own."
                    )
                    return

    def _is_no_record(self, line: Line, what: str) -> bool:
        return not self.interview.ask(
            f"Is line {line} {what} or a record?",
            [what, "a record"],
            "delete its condition from `controls` or `pass_over`",
        )

    def _explain(self, doubtful: Sequence[Line]) -> None:
        """A line with an amount is left out only where arithmetic or its label accounts for it."""
        if not doubtful:
            return
        records = self._records(doubtful)
        columns = table.profile(self.header, records)
        running = balances.find(columns, records)
        moving = _moving(columns, records, running)
        with_them = balances.find(columns, self._records())
        sums = totals.Sums(records, columns, moving)
        width = table.usual_width(records)
        figures: dict[Line, list[Decimal]] = defaultdict(list)
        for line in doubtful:
            figures[line] = totals.figures(line, moving, is_narrow=len(line.cells) < width)
        unexplained = []
        for line in doubtful:
            is_before, is_after = line.number < records[0].number, line.number > records[-1].number
            label = totals.label(line, is_dated=False)
            balance = next((at for at in line.filled if vocabulary.END_BALANCE.occur_in(line[at].text)), None)
            has_balance = bool(running and running.balance.value(line) is not None)
            is_garbled = any(re.search(r"\d", line[one.index].text) and one.number(line) is None for one in moving)
            if is_garbled and not (is_before or is_after):
                unexplained.append(line)
            elif not figures[line]:
                self._set_aside(line, ("opening" if is_before else "closing") if has_balance else "note", balance)
            elif with_them and with_them.counts(line) and with_them.balance.value(line) is not None:
                continue
            elif balance is not None and (is_before or is_after):
                self._set_aside(line, "opening" if is_before else "closing", balance)
            elif not self.is_whole and is_after:
                self._set_aside(line, "total", label, is_proved=False)
            elif sums.explain(line, figures[line], is_labelled=label is not None):
                self._set_aside(line, "total", label)
            elif label is not None:
                self._set_aside(line, "total", label, is_proved=False)
            elif (is_before or is_after) and sums.bridge(line, figures):
                self._set_aside(line, "opening" if is_before else "closing")
            elif (is_before or is_after) and running and running.is_proved:
                self._set_aside(line, "note")
            else:
                unexplained.append(line)
        if unexplained:
            others = f", as do {len(unexplained) - 1} more" if len(unexplained) > 1 else ""
            question = f"Line {unexplained[0]} has an amount but is unlike the records{others}. Is it one?"
            if not self.interview.ask(question, ["no, pass over it", "yes"], "delete its condition from `pass_over`"):
                for line in unexplained:
                    self._set_aside(line, "note")
            else:
                self.has_lookalike = True


def _moving(
    columns: Sequence[FileColumn], records: Sequence[Line], running: balances.Running | None
) -> list[FileColumn]:
    """The columns whose sums mean something."""
    found = [amount for amount in amounts.as_named(columns, records) if not amount.column.is_named_balance]
    found = [amount for amount in found if not running or amount.column is not running.balance.column]
    money = [amount for amount in found if amounts.looks_like_money(amount, records)]
    return [column for amount in money or found for column in amount.columns]


def _balance_role(text: str) -> Role | None:
    if len(text) > 50:
        return None
    label = LINKING_WORDS.removed_from(text)
    if vocabulary.OPENING.are_all_of(text) or vocabulary.OPENING.are_all_of(label):
        return "opening"
    return "closing" if vocabulary.CLOSING.are_all_of(text) or vocabulary.CLOSING.are_all_of(label) else None


def _mentions_balance(text: str) -> bool:
    is_named = any(words.occur_in(text) for words in (vocabulary.BALANCE, vocabulary.OPENING))
    is_named = is_named or vocabulary.END_BALANCE.are_all_of(text)
    return is_named and len(vocabulary.fold(re.sub(r"\d", "", text)).split()) <= 4


def _common_part(one: str, other: str) -> str:
    one, other = one.casefold()[:60], other.casefold()[:60]
    match = SequenceMatcher(None, one, other).find_longest_match()
    return one[match.a : match.a + match.size].strip()
