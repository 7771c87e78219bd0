"""What a file's titles must say, such as the account or the currency that its lines do not repeat."""

import re
from collections.abc import Sequence

from crossfoot.reader import limits
from crossfoot.reader.lines import Lines


def missing(lines: Lines, wanted: Sequence[str]) -> list[str]:
    if not wanted:
        return []
    grid = lines.grid
    cells = ", ".join(f"_c{index}" for index in range(grid.width))
    # With no header to end them, the titles are the first lines that are no records.
    are_titles = f"_line < {grid.header_line}" if grid.header.exists else "_role in ('title', 'passed', 'control')"
    query = f"select concat_ws('|', {cells}) from lines where {are_titles} order by _line limit {limits.TITLE_LINES}"
    titles = "|".join(text for (text,) in lines.db.execute(f"with {lines.sql} {query}").fetchall())
    return [text for text in wanted if not _occurs(text, titles)]


def _occurs(text: str, titles: str) -> bool:
    """Whatever its spacing, but not as a part of a longer word or number."""
    spaced = r"\s*".join(map(re.escape, "".join(text.split())))
    before = "[0-9]" if text[:1].isdigit() else "[a-z]"
    after = "[0-9]" if text[-1:].isdigit() else "[a-z]"
    return bool(re.search(f"(?<!{before}){spaced}(?!{after})", titles, re.IGNORECASE))
