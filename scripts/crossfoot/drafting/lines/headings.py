"""A report that groups its lines under headings names each one's customer or account nowhere else."""

from collections.abc import Sequence

from crossfoot.drafting import names
from crossfoot.drafting.columns import Columns
from crossfoot.drafting.drafts import DraftColumn
from crossfoot.drafting.lines.asides import Aside


def columns_of(asides: Sequence[Aside], columns: Columns) -> list[DraftColumn]:
    """One for each place in which a heading stands above the first record, and another among the rest."""
    first, last = columns.records[0].number, columns.records[-1].number
    alone = [one.line for one in asides if one.role == "note" and len(one.line.filled) == 1]
    found: list[DraftColumn] = []
    for column in columns.found:
        numbers = [line.number for line in alone if line.filled == [column.index] and line.number < last]
        is_free = column.kind == "date" or (column.kind == "empty" and column not in columns.declared)
        if is_free and numbers and min(numbers) < first and (column.kind == "empty" or max(numbers) > first):
            name = names.plain("heading", "", [one.name for one in (*columns.drafted, *found)])
            found.append(DraftColumn({"header": column.source}, name=name))
            found[-1].guess("from_heading", True, "each record is taken to belong to the heading above it")
    return found
