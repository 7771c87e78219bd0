"""The lines that are not records become controls where they can, and are passed over where they cannot."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product
from typing import Any

from crossfoot.base.sql import literal
from crossfoot.drafting import ties, vocabulary
from crossfoot.drafting.amounts import ZERO
from crossfoot.drafting.balances import Running
from crossfoot.drafting.cells import Line
from crossfoot.drafting.lines import totals
from crossfoot.drafting.lines.asides import Aside
from crossfoot.drafting.lines.conditions import Conditions
from crossfoot.drafting.lines.record_types import RecordTypes
from crossfoot.drafting.money import Money
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.table import FileColumn
from crossfoot.intake.reader.converting import FIGURE_LABEL

Control = dict[str, Any]


@dataclass
class Controls:
    records: Sequence[Line]
    count: int
    """The number of records in the whole file."""
    money: Sequence[Money]
    """The amounts that can be summed, the main one first."""
    quantities: Mapping[FileColumn, str]
    """The other columns of exact numbers, with their declared names."""
    conditions: Conditions
    interview: Interview
    controls: list[Control] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)

    def add_asides(self, asides: Sequence[Aside], titles: Sequence[Line], running: Running | None) -> None:
        used = self._add_balances(asides, titles, bool(running))
        if not used:
            used = self._add_closing_of(running, asides, titles) if running else self._add_closing_alone(asides, titles)
        if not used and not running:
            self._ask_about_balances(asides, titles)
        asides = [replace(one, role="total") if self._is_a_footer_that_ties(one) else one for one in asides]
        groups: dict[str, list[Aside]] = defaultdict(list)
        of_totals = self._conditions_of_totals(asides)
        for aside in asides:
            if aside.line in used:
                continue
            if condition := of_totals.get(aside.line):
                groups[condition].append(aside)
            elif condition := self.conditions.of(aside):
                groups[condition].append(replace(aside, role="note"))
            else:
                self.interview.leave(f"What tells line {aside.line} from the records? Say so in `pass_over`.")
        for condition, group in groups.items():
            lines = [aside.line for aside in group if aside.role == "total"]
            is_claim = not all(aside.is_proved for aside in group)
            if len(lines) == len(group) and self._add_totals({"trailer": condition}, lines, is_claim=is_claim):
                continue
            self.passed_over.append(condition)
            if is_claim:
                self.interview.leave(
                    f"What is line {group[0].line} a total of? No column sums to it, so the sample may lack a line. "
                    "It is drafted in `pass_over`."
                )
            elif len(group) == len(lines) == 1 and totals.label(lines[0], is_dated=False) is None:
                self.interview.leave(
                    f"Is line {lines[0]} a total or a record? No control can be drafted from it, and it is drafted in "
                    "`pass_over`."
                )
            else:
                for aside in group:
                    if aside.role == "note" and aside.line.number > self.records[-1].number:
                        self._ask_about_total(aside.line)
        for title in titles:
            if title not in used:
                self._add_title(title, titles)

    def _conditions_of_totals(self, asides: Sequence[Aside]) -> dict[Line, str | None]:
        not_totals = [aside.line for aside in asides if aside.role != "total"]
        found = {aside.line: self.conditions.of(aside, not_totals) for aside in asides if aside.role == "total"}
        # What picks out a subtotal must not pick out the grand total too.
        last = next((aside for aside in reversed(asides) if aside.role == "total"), None)
        for aside in asides:
            if last and aside.role == "total" and found[aside.line] != found[last.line]:
                found[aside.line] = self.conditions.of(aside, [*not_totals, last.line]) or found[aside.line]
        return found

    def _add_title(self, title: Line, titles: Sequence[Line]) -> None:
        is_total = _says(title, vocabulary.TOTAL) or _says(title, vocabulary.COUNT) or self._ties(title)
        condition = self.conditions.of_title(title, titles) if is_total else None
        if not (condition and self._add_totals({"title": condition}, [title])):
            self._ask_about_total(title)

    def _ask_about_total(self, line: Line) -> None:
        if self.money and ties.claims_a_total(line) and not self._ties(line):
            self.interview.leave(
                f"What is line {line} a total of? No column of the sample sums to it, so the file may lack a line. "
                "As drafted, nothing checks it. If it is a total, declare it as a control's `title` or `trailer`."
            )
        elif self.money and not ties.figures(line, self.money[0]) and ties.mentions_a_total(line):
            self.interview.leave(
                f"Can the total on line {line} go unchecked? Its figure is within a sentence, so no control can read "
                "it, and a file that has lost lines may publish. If not, ask for totals in cells of their own."
            )

    def _is_a_footer_that_ties(self, aside: Aside) -> bool:
        line = aside.line
        if aside.role != "note" or self.records[0].number < line.number < self.records[-1].number:
            return False
        return self._ties(line) or (_says(line, vocabulary.COUNT) and bool(self._counts(line)))

    def _ties(self, line: Line) -> bool:
        return any(ties.gives_the_sum(line, money, self.records) for money in self.money) or bool(self._parts(line))

    def _parts(self, line: Line) -> list[ties.Part]:
        codes = {money: {money.currency_of(record) for record in self.records} for money in self.money[:1]}
        summable = [money for money in codes if codes[money] == {money.currency_of(line)}]
        found = [part for money in summable for part in ties.sides(line, money, self.records)]
        for column, name in self.quantities.items():
            found += ties.quantity(line, column, name, self.records)
        return found

    def _counts(self, line: Line) -> list[int]:
        """The places of the cells that hold the number of records, after a label."""
        places = [at for at in line.filled if at != line.filled[0] or re.match(FIGURE_LABEL, line[at].text)]
        return [at for at in places if re.sub(FIGURE_LABEL, "", line[at].text).lstrip("0") == str(self.count)]

    def _add_closing_of(self, running: Running, asides: Sequence[Aside], titles: Sequence[Line]) -> set[Line]:
        """A running balance follows even in a file that has lost its last lines. The balance in its footer does not."""
        movement, first, last = running.movement, self.records[0].number, self.records[-1].number
        if running.by or movement.fee or movement.is_opposite or self.count > len(self.records):
            return set()
        stated = [value for line in self.records if (value := running.balance.value(line)) is not None]
        outer = [one for one in asides if not first < one.line.number < last and one.role != "opening"]
        for line in (*(one.line for one in reversed(outer)), *titles):
            found = ties.closing_alone([line], self.money[0])
            is_the_end = any(value in (*stated[:1], *stated[-1:]) for _, value in ties.figures(line, self.money[0]))
            is_booked = not _says(line, vocabulary.AVAILABLE)
            if found and is_the_end and is_booked and self._add_closing(*found, asides, titles):
                return {line}
        for one in outer:
            figures = {value for _, value in ties.figures(one.line, self.money[0])}
            if one.role == "closing" and figures and figures.isdisjoint(stated):
                self.interview.leave(
                    f"Why is the balance on line {one.line} not where {running.balance} ends? The sample may lack its "
                    "last lines. As drafted, nothing checks that line."
                )
        return set()

    def _add_closing_alone(self, asides: Sequence[Aside], titles: Sequence[Line]) -> set[Line]:
        below = {aside.line: aside for aside in asides if aside.role in ("opening", "closing", "note")}
        found = ties.closing_alone([*titles, *below], self.money[0]) if self.money else None
        if not found:
            return set()
        line, at = found
        if line in below and line.number < self.records[-1].number and below[line].role == "opening":
            return set()
        return {line} if self._add_closing(line, at, asides, titles) else set()

    def _add_closing(self, line: Line, at: int, asides: Sequence[Aside], titles: Sequence[Line]) -> bool:
        if own := next((one for one in asides if one.line is line), None):
            others = [one.line for one in asides if one is not own]
            place = {"trailer": self.conditions.of(replace(own, role="total"), others)}
        else:
            place = {"title": self.conditions.of_title(line, titles)}
        if is_found := all(place.values()) and bool(self.money[0].currency_of(line)):
            self.controls.append({**place, "sums": [self.money[0].name], "closing": f"column{at + 1}"})
        return is_found

    def _ask_about_balances(self, asides: Sequence[Aside], titles: Sequence[Line]) -> None:
        if not self.money:
            return
        stated = [aside.line for aside in asides if aside.role == "closing"]
        stated = [line for line in stated if ties.figures(line, self.money[0])]
        stated += [title for title in titles if ties.gives_a_balance(title) and not _says(title, vocabulary.OPENING)]
        if stated:
            self.interview.leave(
                f"Can the balance on line {stated[0]} go unchecked? No control could be drafted from it, so a lost "
                "line or statement would not show. If not, ask for an export with a running balance, or with one "
                "opening and one closing balance in cells of their own."
            )

    def proofs(self) -> list[str]:
        """What the controls claim, which holds once the gates have passed the sample."""
        said = []
        for control in self.controls:
            what = " and ".join(control.get("sums", [])) or "the number of rows"
            if "only" in control:
                what = f"the {control['only']} amounts of {what}"
            if "opening" in control:
                said.append(f"{what} leads from the opening balance to the closing one")
            elif "closing" in control:
                said.append(f"the next file's {what} must lead on from this one's closing balance")
            else:
                said.append(f"the line where {control.get('trailer') or control['title']} gives the total of {what}")
        return said

    def add_record_types(self, types: RecordTypes) -> None:
        passed = []
        for code, lines in types.others.items():
            is_trailer = lines[0].number > self.records[-1].number
            if is_trailer and self._add_totals({"trailer": f"column1 = {literal(code)}"}, lines, may_count=True):
                continue
            passed.append(literal(code))
            has_amounts = any(re.search(r"[.,]", cell.digits) and cell.is_number for cell in lines[0].cells)
            if has_amounts and (len(lines) > 1 or lines[0].number > self.records[0].number):
                self.interview.leave(
                    f"What are the amounts on line {lines[0]}? They are no sum of the {types.code} lines. Lines of "
                    f"type {code} are drafted in `pass_over`; if they are records, declare a second dataset for them."
                )
        if passed:
            self.passed_over.append(f"column1 in ({', '.join(passed)})")

    def _add_totals(
        self, place: Control, lines: Sequence[Line], *, is_claim: bool = False, may_count: bool = False
    ) -> bool:
        """A claim is drafted although it does not add up, so that the gates say by how much."""
        # A line for money in may equal the net only because the sample has no money out.
        parts = self._parts(lines[0]) if len(lines) == 1 else []
        summable = [money for money in self.money if all(money.currency_of(line) for line in lines)]
        summable = [money for money in summable if not self._is_in_parts(money, lines, parts)]
        in_place = [
            money for money in summable if "trailer" in place and any(money.amount.value(x) is not None for x in lines)
        ]
        agreeing = [money for money in in_place if self._agrees(money, lines)]
        if is_claim or agreeing:
            # A total without its sign is no claim against the rows.
            agreeing = [m for m in in_place if m in agreeing or m.amount.total(lines) != -m.amount.total(self.records)]
        found: dict[str | None, Control] = defaultdict(lambda: {**place, "sums": []})
        for money in summable:
            elsewhere = None if money in agreeing else self._place_of(money.amount.total(self.records), lines, money)
            if money in agreeing or (elsewhere and not agreeing and not found):
                # An empty amount fails a control, unless the control leaves its line out.
                has_gaps = any(money.amount.value(record) is None for record in self.records)
                control = found[f"{money.name} is not null" if has_gaps else None]
                control["sums"].append(money.name)
                if elsewhere:
                    control["headers"] = {money.name: elsewhere}
                elif self._gives_net(money, lines):
                    control["sides"] = "net"
                if len(lines) > len({money.currency_of(line) for line in lines}):
                    control["lines"] = "summed"
        self.controls += [control | ({"covers": covers} if covers else {}) for covers, control in found.items()]
        parts = [part for part in parts if not any(part.name in control["sums"] for control in found.values())]
        self.controls += [{**place, **part.settings()} for part in parts if part.only or not found]
        may_count = may_count or any(vocabulary.COUNT.occur_in(cell.text) for cell in lines[0].cells)
        counts = self._counts(lines[0])
        if may_count and len(lines) == 1 and counts and not any("count" in control for control in self.controls):
            self.controls.append({**place, "count": f"column{counts[0] + 1}"})
            return True
        return bool(found or parts)

    def _is_in_parts(self, money: Money, lines: Sequence[Line], parts: Sequence[ties.Part]) -> bool:
        """Whether a line totals the amount's sides, other than under their own debit and credit columns."""
        is_in_place = bool(money.amount.debit) and self._agrees(money, lines)
        is_net = any(value == money.amount.total(self.records) for _, value in ties.figures(lines[0], money))
        places = {part.place for part in parts if part.name == money.name}
        has_more = len(ties.figures(lines[0], money)) > len(places)
        return bool(places) and not is_in_place and not (is_net and has_more)

    def _agrees(self, money: Money, lines: Sequence[Line]) -> bool:
        differences: dict[str, Decimal] = defaultdict(Decimal)
        for sign, group in ((1, self.records), (-1, lines)):
            for line in group:
                differences[money.currency_of(line)] += sign * (money.amount.value(line) or ZERO)
        return not any(differences.values())

    def _gives_net(self, money: Money, lines: Sequence[Line]) -> bool:
        debit = money.amount.debit
        if not debit or not self._agrees(money, lines):
            return False
        is_one_sided = not all(any(side.numbers(lines)) for side in money.amount.columns)
        return is_one_sided and sum(debit.numbers(lines)) != sum(debit.numbers(self.records))

    def _place_of(self, total: Decimal, lines: Sequence[Line], money: Money) -> str | None:
        places = [at for at, value in ties.figures(lines[0], money) if value == total]
        return f"column{places[-1] + 1}" if total and places and len(lines) == 1 else None

    def _add_balances(self, asides: Sequence[Aside], titles: Sequence[Line], has_running_balance: bool) -> set[Line]:
        """An opening and a closing balance that the records lead between. Returns their lines."""
        if not self.money:
            return set()
        money = self.money[0]
        below = {aside.line: aside for aside in asides if aside.role in ("opening", "closing")}
        days = ties.earlier_closings(list(below.values()), titles)
        below = {line: aside for line, aside in below.items() if line not in days}
        if len(below) > 2:
            return set()
        ends = [*below, *(title for title in titles if ties.figures(title, money))]
        # Total debits and total credits also differ by the records' sum.
        ends = [line for line in ends if line in below or not ties.names_a_side(line)]
        total = money.amount.total(self.records)
        pairs = [
            (first, at, last, to, closing - opening)
            for first, last in product(ends, repeat=2)
            if first is not last
            and not _says(first, vocabulary.CLOSING, vocabulary.OPENING)
            and not _says(last, vocabulary.OPENING)
            for (at, opening), (to, closing) in product(ties.figures(first, money), ties.figures(last, money))
        ]
        named = [pair for pair in pairs if _says(pair[0], vocabulary.OPENING) and _says(pair[2], vocabulary.CLOSING)]
        agreeing = [pair for pair in (*named, *pairs) if pair[4] == total and (total or pair in named)]
        if not agreeing and any(pair[4] == -total for pair in named):
            return set()
        # Balances that call themselves so are drafted even where they do not agree, so that the gates say so.
        for first, at, last, to, _ in (agreeing or named[-1:])[:1]:
            opening, closing = (
                self.conditions.of_title(line, titles) if line in titles else self.conditions.of(below[line])
                for line in (first, last)
            )
            alike = {aside.line for aside in asides if aside.line in days and self.conditions.of(aside) == closing}
            if opening and closing and opening != closing and money.currency_of(last):
                control = {"sums": [money.name], "opening": f"column{at + 1}", "closing": f"column{to + 1}"}
                self.controls.append(control | {"opening_line": opening, "closing_line": closing})
                if has_running_balance:
                    # The running balance ties one statement to the next, and allows for downloads that overlap.
                    self.controls[-1]["continues"] = False
                return {first, last, *alike}
            if not agreeing and len(self.records) == self.count:
                self.interview.leave(f"Why do the records not lead from line {first} to line {last}? One may be lost.")
        return set()


def _says(line: Line, words: vocabulary.Words, unless: vocabulary.Words | None = None) -> bool:
    return any(words.occur_in(cell.text) and not (unless and unless.begin(cell.text)) for cell in line.cells)
