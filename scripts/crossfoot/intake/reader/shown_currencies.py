"""The currencies that a sheet's cells show by their number formats, which Calamine leaves out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from crossfoot.intake.reader import currencies, sheet_parts
from crossfoot.intake.reader.fields import Field
from crossfoot.intake.reader.grids import Grid
from crossfoot.intake.reader.wording import quoted

CHOSEN = re.compile(r"\[\$([^\]-]+)[\]-]")
# A spreadsheet's currency button writes its own country's symbol this way, whatever the amounts are in.
USUAL = re.compile(r"(?<!\[)([$£€¥₹])")


def read(path: Path, sheet: str, header_line: int) -> dict[int, dict[str, int]]:
    """For each column, from 0, its symbols and the first line with each. A usual one counts only beside another."""
    found: dict[int, dict[str, int]] = defaultdict(dict)
    chosen = set()
    with sheet_parts.opened(path, sheet) as parts:
        styles = _symbols(ElementTree.fromstring(parts.archive.read(parts.styles))) if parts.styles else {}
        if not styles:
            return {}
        with parts.archive.open(parts.sheet) as stream:
            for _, cell in ElementTree.iterparse(stream):
                is_number = cell.tag.endswith("}c") and cell.get("t", "n") == "n" and cell.findtext("{*}v")
                if is_number and (style := styles.get(cell.get("s", ""))):
                    for line, column in sheet_parts.places(cell.get("r", "")):
                        if line > header_line:
                            found[column - 1].setdefault(style[1], line)
                            chosen.add((column - 1, style.re is CHOSEN))
                if cell.tag.endswith("}row"):
                    cell.clear()
    return {index: shown for index, shown in found.items() if (index, True) in chosen or len(shown) > 1}


def contradictions(grid: Grid, fields: Sequence[Field]) -> Iterator[tuple[int, str, str]]:
    """The line, the header and the cause, for each symbol that is not of its amount's one currency."""
    for field in (field for field in fields if field.column.currency):
        for cell in (cell for cell in field.cells if cell.index in grid.shown_currencies):
            for symbol, line in grid.shown_currencies[cell.index or 0].items():
                if symbol.strip().upper().rstrip(".") not in currencies.symbols(str(field.column.currency)):
                    cause = f"the cell's format shows {quoted(symbol)}, and the column is in {field.column.currency}"
                    yield line, cell.label, f"{cause}; correct the format, or have each line's currency put in a column"


def _symbols(styles: ElementTree.Element) -> dict[str, re.Match[str]]:
    """By the number that a cell gives as its style."""
    formats = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = (formats.get(one.get("numFmtId"), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    matches = (CHOSEN.search(code) or USUAL.search(code) for code in codes)
    return {str(number): match for number, match in enumerate(matches) if match}
