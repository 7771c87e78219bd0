"""Conditions that pick out a kind of line in later files, and hold for no record of this one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from crossfoot.base.sql import literal
from crossfoot.drafting import vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.lines.asides import Aside

# A condition for notes in general must not take in a later file's heading.
HEADING = r"(?i)(\w+ )?(withdrawals|debits|deposits|credits|payments|checks|refunds|fees|pending)\D*"
MOST_SIDES = 4
NUMBER = "-?[0-9][0-9.,]*"


@dataclass(frozen=True)
class Test:
    index: int
    kind: Literal["is", "starts", "empty", "filled", "undated", "no heading", "number"]
    text: str = ""

    def holds(self, line: Line) -> bool:
        text = line[self.index].text
        if self.kind == "no heading":
            return not re.fullmatch(HEADING, text)
        if self.kind == "filled":
            return bool(text)
        if self.kind == "number":
            return bool(re.fullmatch(NUMBER, text))
        if self.kind == "undated":
            return not re.match(r"\d", text)
        return text.startswith(self.text) if self.kind == "starts" else text == self.text

    def sql(self, name: str) -> str:
        return {
            "is": f"{name} = {literal(self.text)}",
            "starts": f"starts_with({name}, {literal(self.text)})",
            "empty": f"{name} is null",
            "filled": f"{name} is not null",
            "number": f"regexp_full_match({name}, {literal(NUMBER)})",
            "undated": f"not regexp_matches(coalesce({name}, ''), '^[0-9]')",
            "no heading": f"not regexp_full_match(coalesce({name}, ''), {literal(HEADING)})",
        }[self.kind]


@dataclass(frozen=True)
class Conditions:
    records: Sequence[Line]
    names: Mapping[int, str]
    """The declared name of each cell that has one, since the next file may order its columns another way."""
    amounts: Sequence[int]
    date: int | None
    asides: Sequence[Aside]
    _spare_the_records: dict[tuple[Test, ...], bool] = field(default_factory=dict)

    def name(self, index: int) -> str:
        return self.names.get(index, f"column{index + 1}")

    def of(self, aside: Aside, others: Sequence[Line] = ()) -> str | None:
        """`others` are further lines for which it must not hold."""
        for tests in self._candidates(aside):
            if tests and _hold(tests, aside.line) and not any(_hold(tests, line) for line in others):
                if tests not in self._spare_the_records:
                    self._spare_the_records[tests] = not any(_hold(tests, record) for record in self.records)
                if self._spare_the_records[tests]:
                    return " and ".join(test.sql(self.name(test.index)) for test in tests)
        return None

    @cached_property
    def _always_filled(self) -> list[int]:
        return [index for index in self.records[0].filled if all(record[index].text for record in self.records)]

    def of_title(self, line: Line, others: Sequence[Line]) -> str | None:
        """A title's cells have nothing to do with the columns, so they go by place."""
        for test in _labels(line, None):
            if not any(test.holds(other) for other in (*others, *self.records) if other is not line):
                return test.sql(f"column{test.index + 1}")
        return None

    @cached_property
    def _is_signed(self) -> bool:
        return any((line[at].by_point or line[at].by_comma or 0) < 0 for line in self.records for at in self.amounts)

    def _may_give_meaning(self, line: Line) -> bool:
        """Whether it is a heading that may say which way the lines below it go, or whether they count."""
        if len(line.filled) != 1 or line.number > self.records[-1].number or not any(_labels(line, None)):
            return False
        text = line[line.filled[0]].text
        if re.fullmatch(HEADING, text) or vocabulary.BOOKED.begin(text) or vocabulary.UNBOOKED.begin(text):
            return True
        # Text that runs on from the line above is in neither place.
        is_placed_as_one = line.filled[0] in (0, self.date) or line.number < self.records[0].number
        return is_placed_as_one and not (self._is_signed or self._has_groups) and any(map(str.isalpha, text))

    @cached_property
    def _has_groups(self) -> bool:
        """Whether the headings are too many to be sides. They are then customers or accounts, of which more come."""
        lines = (one.line for one in self.asides if self.records[0].number < one.line.number < self.records[-1].number)
        return len({line[0].text for line in lines if line.filled == [0]}) > MOST_SIDES

    def _candidates(self, aside: Aside) -> Iterator[tuple[Test, ...]]:
        line, label = aside.line, aside.label
        if aside.role == "note" and self._may_give_meaning(line):
            yield from ((test,) for test in _labels(line, None) if test.kind == "is")
            yield from ((test, *(Test(at, "empty") for at in self.amounts)) for test in _labels(line, None))
            return
        if label is not None and not line[label].text:
            yield (Test(label, "empty"),)
        no_amount = [Test(index, "empty") for index in self.amounts]
        if aside.role == "note" and no_amount and self.date is not None:
            no_heading = [Test(index, "no heading") for index in line.filled[:1]]
            yield (Test(self.date, "empty"), *no_amount, *no_heading)
            yield (Test(self.date, "undated"), *no_amount, *no_heading)
        gaps = [Test(index, "empty") for index in self._always_filled if not line[index].text][:3]
        for test in _labels(line, label):
            # A payee may begin with the same word, so the start of a label is not left to decide alone.
            if test.kind == "is" and (label is not None or aside.role == "total"):
                yield (test,)
            yield (test, *gaps)
        yield tuple(gaps)
        # A summary's figures may have their labels on the line above.
        if aside.role == "total" and gaps:
            yield from ((Test(index, "number"), *gaps) for index in line.filled)
            yield from ((Test(index, "filled"), *gaps) for index in line.filled)


def _hold(tests: Sequence[Test], line: Line) -> bool:
    return all(test.holds(line) for test in tests)


def _labels(line: Line, label: int | None) -> Iterator[Test]:
    """Each label of the line, without the part that will differ in the next file."""
    for index in line.filled if label is None else [label]:
        text = line[index].text
        # dbt would take a brace for the start of Jinja.
        fixed = re.split(r"[\d{\n]", text)[0].rstrip(" -:(/") if re.search(r"[\d{\n]", text) else text
        if line[index].after_label and ":" in fixed:
            yield Test(index, "starts", fixed[: fixed.rindex(":") + 1])
        elif line[index].after_label and text.startswith(f"{fixed}:"):
            yield Test(index, "starts", f"{fixed}:")
        words = fixed.split(" ")
        for count in range(1, len(words)):
            start = " ".join(words[:count])
            if vocabulary.SUBTOTAL.are_all_of(start) or vocabulary.PENDING.are_all_of(start):
                yield Test(index, "starts", start)
        if fixed and not line[index].is_number and not line[index].day:
            yield Test(index, "is" if fixed == text else "starts", fixed)
