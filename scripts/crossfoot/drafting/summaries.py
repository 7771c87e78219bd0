"""Lines among a sample's records that only sum them up, or rule them off."""

import re

from crossfoot.sql import literal

# A bare "Total" counts only at the start of a line, since it may be a payee.
SUMMARY = re.compile(
    r"(?:sub|day|daily|page|batch|month|monthly|grand)[ -]?totals?:?"
    r"|(?:opening|closing) balance:?|(?:balance )?(?:(?:brought|carried) forward|[bc]/f(?:wd)?)",
    re.IGNORECASE,
)
RULED = re.compile(r"[*=_-]{4,}")


def set_aside(rows: list[list[str]]) -> tuple[list[list[str]], list[str]]:
    """The rows that are records, and a condition for each kind of line that is not."""
    conditions = [_condition(row) for row in rows]
    records = [row for row, condition in zip(rows, conditions, strict=True) if not condition]
    return (records, [*dict.fromkeys(filter(None, conditions))]) if records else (rows, [])


def _condition(row: list[str]) -> str | None:
    filled = [(place, cell) for place, cell in enumerate(row, 1) if cell]
    # With no figure of its own it heads a block, whose figures must not then pass for records.
    has_figure = any(re.search(r"\d", cell) for cell in row)
    labels = [(place, cell) for place, cell in filled if has_figure and SUMMARY.fullmatch(cell)]
    if re.fullmatch("(?i)totals?:?", row[0]) or all(RULED.fullmatch(cell) for _, cell in filled):
        labels = filled
    return f"column{labels[0][0]} = {literal(labels[0][1])}" if labels else None
