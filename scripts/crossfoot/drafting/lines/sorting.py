"""Telling the records from the other lines, the surest signs first."""

from crossfoot.drafting.lines import balance_lines, odd_lines, total_lines
from crossfoot.drafting.lines.asides import Aside, Sorting


def sort(sorting: Sorting) -> list[Aside]:
    """The lines that are no records, in the file's order."""
    sorting.doubtful = odd_lines.find(sorting)
    if len(sorting.doubtful) == len(sorting.lines):
        return []
    odd_lines.set_aside_pending(sorting)
    balance_lines.by_their_labels(sorting)
    if sorting.is_whole:
        total_lines.in_a_column_of_its_own(sorting)
        balance_lines.by_their_difference(sorting)
    balance_lines.by_their_place(sorting)
    has_subtotals = total_lines.subtotals(sorting)
    if sorting.is_whole and not has_subtotals:
        sorting.doubtful += total_lines.above_a_footer(sorting)
    total_lines.at_the_ends(sorting, has_subtotals)
    odd_lines.explain(sorting)
    odd_lines.ask_about_headings(sorting)
    return sorted(sorting.asides.values(), key=lambda aside: aside.line.number)
