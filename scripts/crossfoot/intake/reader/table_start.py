"""Where the table begins among a file's first lines, when no declaration gives its columns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crossfoot.intake.reader.headers import filled_width

LIKE_A_DATE = re.compile(
    r"(?:\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?|(?:19|20)\d{6}|\d\d?\W{0,2}[^\W\d]{3,9}\W{0,2}\d{2,4}"
    r"|[^\W\d]{3,9} \d\d?,? \d{4})(?:[T, ]+\d\d?:\d\d.*)?"
)
LIKE_A_NUMBER = re.compile(r"[-+($£€₹¥.' ]{0,4}\d[-\d+/:.,)' €]*(?:[A-Z]{2,3})?")
# An aging report heads its columns with several of these.
BAND_OF_DAYS = re.compile(r"\d{1,3} ?(?:- ?\d{1,3}|\+)")
# A line with a date and an amount is far more like a record than one with a number alone.
DATED_WEIGHT = 4


@dataclass(frozen=True)
class Start:
    line: int
    has_header: bool
    weight: int
    """How much of a table follows. The delimiter that gives most is the file's."""


@dataclass(frozen=True)
class Outline:
    """What a line is like, without its text."""

    number: int
    width: int
    reach: int
    """The place of its last filled cell."""
    filled: int
    dates: int
    numbers: int

    @property
    def is_names(self) -> bool:
        return not self.dates and not self.numbers

    @property
    def weight(self) -> int:
        """Width counts for more than length, so that a long block of titles does not outweigh a short table."""
        if self.is_names:
            return 0
        return self.filled**2 * (DATED_WEIGHT if self.dates and self.numbers else 1)

    def heads(self, line: "Outline") -> bool:
        return line.width >= self.reach - 2 and line.filled <= self.filled + 1 and line.reach <= self.width + 1


def find(rows: Mapping[int, Sequence[str]]) -> Start:
    """`rows` are the cells of the lines that are not blank, by line number."""
    lines = [_outline(number, cells) for number, cells in rows.items()]
    # A line of dashes or stars under the header is not a second one.
    lines = [line for line in lines if re.search(r"[^\W_]", "".join(rows[line.number]))] or lines
    weights: Counter[int] = Counter()
    for line in lines:
        weights[line.width] += line.weight
    width, weight = weights.most_common(1)[0]
    if not weight:
        return _of_text(lines)
    headed = [_under(line, lines[place + 1 :]) for place, line in enumerate(lines) if line.is_names]
    best = max(headed, key=lambda start: start.weight, default=None)
    if best and best.weight * 3 > weight:
        return best
    return Start(next(line.number for line in lines if line.width == width and line.weight), False, weight)


def _outline(number: int, cells: Sequence[str]) -> Outline:
    filled = [cell.strip() for cell in cells if cell.strip()]
    others = [cell for cell in filled if not LIKE_A_DATE.fullmatch(cell)]
    numbers = sum(bool(LIKE_A_NUMBER.fullmatch(cell)) for cell in others)
    if sum(bool(BAND_OF_DAYS.fullmatch(cell)) for cell in others) >= max(numbers, 2):
        numbers = 0
    return Outline(number, len(cells), filled_width(cells), len(filled), len(filled) - len(others), numbers)


def _under(header: Outline, below: Sequence[Outline]) -> Start:
    weight = 0
    for line in below:
        # Names as full as these, before any record, are the nearer header. Fuller ones begin another table.
        if line.is_names and line.filled >= header.filled + bool(weight):
            break
        if header.heads(line) and (header.filled > 1 or line.filled == 1):
            weight += line.weight
    return Start(header.number, True, weight + header.filled**2 if weight else 0)


def _of_text(lines: Sequence[Outline]) -> Start:
    """With no date or number to go by, the header is the first full line of the usual width."""
    widths = Counter(line.width for line in lines)
    usual = max(widths, key=lambda width: (widths[width], width))
    header = max((line for line in lines if line.width == usual), key=lambda line: line.filled)
    return Start(header.number, True, widths[usual] * usual if usual > 1 else 0)
