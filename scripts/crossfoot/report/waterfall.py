"""Where the bars of a bridge lie."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate

from crossfoot.report.document import Bar, Tone

NARROWEST = 0.8


def waterfall(figures: Sequence[Decimal], tones: Sequence[Tone]) -> list[Bar]:
    """The first and last figures are totals, and those between are the steps from one to the other.

    Totals dwarf their differences, so the axis spans only the levels that the walk passes through, and the totals'
    bars are then marked as cut.
    """
    levels = [*accumulate(figures[:-1]), figures[-1]]
    low, high = min(levels), max(levels)
    margin = (high - low) / 2
    if margin and low > margin:
        low, base = low - margin, low - margin
    elif margin and high < -margin:
        high, base = high + margin, high + margin
    else:
        low, high, base = min(low, Decimal(0)), max(high, Decimal(0)), Decimal(0)

    def place(value: Decimal) -> float:
        return round(float(100 * (value - low) / ((high - low) or 1)), 2)

    bars = []
    for index, (figure, level, tone) in enumerate(zip(figures, levels, tones, strict=True)):
        is_total = index in (0, len(figures) - 1)
        left, right = sorted((place(base if is_total else level - figure), place(level)))
        width = round(max(right - left, NARROWEST), 2) if figure else 0
        bars.append(Bar(min(left, 100 - width), width, tone, is_total and bool(base), place(level)))
    return bars
