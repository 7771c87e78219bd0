"""Lines among a sample's records that only sum them up, or rule them off."""

import re

from crossfoot.drafting.drafts import DraftColumn
from crossfoot.reader.headers import Header
from crossfoot.sql import literal

Label = tuple[int, str]
"""A cell's index and text."""

# A bare "Total" counts only at the start of a line with gaps, since it may be a payee.
SUMMARY = re.compile(
    r"(?:day|daily|page|batch|month|monthly|grand)[ -]?totals?:?|sub[ -]?totals?\b.*"
    r"|(?:opening|closing) balance:?|(?:balance )?(?:(?:brought|carried) forward|[bc]/f(?:wd)?)",
    re.IGNORECASE,
)
RULED = re.compile(r"[*=_-]{4,}")


def set_aside(rows: list[list[str]]) -> tuple[list[list[str]], list[Label]]:
    """The rows that are records, and what marks each kind of line that is not."""
    labels = [_label(row) for row in rows]
    records = [row for row, label in zip(rows, labels, strict=True) if not label]
    return (records, [*dict.fromkeys(filter(None, labels))]) if records else (rows, [])


def condition(label: Label, columns: list[DraftColumn], header: Header) -> str:
    """By the column's name where it has one, since the next file may order its columns another way."""
    index, text = label
    own = (column.name for column in columns if column.source and header.find([column.source]) == [index])
    return f"{next(own, f'column{index + 1}')} = {literal(text)}"


def _label(row: list[str]) -> Label | None:
    filled = [(index, cell) for index, cell in enumerate(row) if cell]
    # With no figure of its own it heads a block, whose figures must not then pass for records.
    has_figure = any(re.search(r"\d", cell) for cell in row)
    labels = [(place, cell) for place, cell in filled if has_figure and SUMMARY.fullmatch(cell) and "{" not in cell]
    is_total = re.fullmatch("(?i)totals?:?", row[0]) and not all(row)
    if is_total or all(RULED.fullmatch(cell) for _, cell in filled):
        labels = filled
    return labels[0] if labels else None
