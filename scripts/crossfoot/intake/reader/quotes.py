"""A line whose sender put quotes around its cells and did not double the quotes within them."""

import re
from collections.abc import Sequence

Span = tuple[int, int]


def split(line: str, delimiter: str, quote: str, width: int | None) -> list[str] | None:
    """The cells, or None where the line has no one reading. `width` is the header's, if there is one."""
    line = line.rstrip("\n")
    finest = _spans(line, delimiter, quote)
    if finest is None:
        return None
    readings = [finest]
    if (paired := _with_quotes_paired(line, finest, quote)) and paired != finest:
        readings.append(paired)
    found = [[_unquoted(line[start:end], quote) for start, end in spans] for spans in readings]
    if len(found) > 1:
        found = [cells for cells in found if width and len(cells) >= width and not "".join(cells[width:]).strip()]
    return found[0] if len(found) == 1 else None


def _spans(line: str, delimiter: str, quote: str) -> list[Span] | None:
    """Cut wherever a cell can end. A quote closes a cell only if the next quote, if any, opens one."""
    gap, mark = re.escape(delimiter), re.escape(quote)
    ends_a_cell = rf"$|{gap}(?:[^{mark}{gap}]*+{gap})*+(?: *{mark}|[^{mark}]*$)"
    cell = re.compile(rf" *{mark}.*?{mark} *(?={ends_a_cell})|[^{mark}{gap}]*(?={gap}|$)")
    spans, start = [], 0
    while start <= len(line):
        if not (match := cell.match(line, start)):
            return None
        spans.append(match.span())
        start = match.end() + 1
    return spans


def _with_quotes_paired(line: str, spans: Sequence[Span], quote: str) -> list[Span] | None:
    """`"Funds "A","B" sold"` is one cell if its inner quotes are pairs, and two if they are not."""
    joined: list[Span] = []
    is_open = False
    for start, end in spans:
        joined.append((joined.pop()[0] if is_open else start, end))
        if line.count(quote, start, end) % 2:
            is_open = not is_open
    return None if is_open else joined


def _unquoted(cell: str, quote: str) -> str:
    if quote not in cell:
        return cell
    text = cell.strip(" ")[1:-1]
    is_escaped = text.count(quote) == text.count("\\" + quote)
    return text.replace("\\" + quote, quote) if is_escaped else text
