"""Which of a sheet's formulas have a stored result that nothing computed. Calamine gives the results alone."""

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from crossfoot.intake.reader import limits, sheet_parts
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.reader.sheet_parts import Place

FORMULA = re.compile(rb"<(?:\w{1,20}:)?f[\s/>]")
# XlsxWriter's mark. It only makes new workbooks, so no result is stale, and it stores 0 where it is given none.
NEW_WORKBOOK = "124519"
TRUE, FALSE = ("1", "true"), ("0", "false")


def uncomputed(path: Path, sheet: str, *, trust_results: bool) -> set[Place]:
    with sheet_parts.opened(path, sheet) as parts:
        if not _has_formulas(parts.archive, parts.sheet):
            return set()
        found = _Formulas()
        with parts.archive.open(parts.sheet) as stream:
            found.parser().ParseFile(stream)
    if trust_results:
        return found.empty
    stated = parts.book.find("{*}calcPr")
    settings = {} if stated is None else stated.attrib
    is_pending = (
        found.asks_to_be_calculated
        or settings.get("fullCalcOnLoad") in TRUE
        or settings.get("calcCompleted") in FALSE
        or (settings.get("calcMode") == "manual" and settings.get("calcOnSave") in FALSE)
    )
    if stated is None or (is_pending and settings.get("calcId") == NEW_WORKBOOK):
        return found.empty | found.zero
    return found.empty | found.zero | found.other if is_pending else found.empty


def _has_formulas(archive: zipfile.ZipFile, part: str) -> bool:
    with archive.open(part) as stream:
        carried = b""
        while block := stream.read(limits.MEGABYTE):
            if FORMULA.search(carried + block):
                return True
            carried = block[-30:]
    return False


@dataclass
class _Formulas:
    """A sheet's formula cells, by what they store."""

    empty: set[Place] = field(default_factory=set)
    zero: set[Place] = field(default_factory=set)
    other: set[Place] = field(default_factory=set)
    asks_to_be_calculated: bool = False

    _row: int = 0
    _column: int = 0
    _cell: dict[str, str] = field(default_factory=dict)
    _formula: dict[str, str] | None = None
    _result: str | None = None
    _in_result: bool = False
    _spanned: int = 0

    def parser(self) -> expat.XMLParserType:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        return parser

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        match name.rpartition(":")[2]:
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "c":
                stated = sheet_parts.places(attributes.get("r", ""))
                self._row, self._column = stated[0] if stated else (self._row, self._column + 1)
                self._cell, self._formula, self._result = attributes, None, None
            case "f":
                self._formula = attributes
            case "v" | "is":
                self._result, self._in_result = "", True
            case "sheetCalcPr":
                self.asks_to_be_calculated = attributes.get("fullCalcOnLoad") in TRUE

    def _text(self, text: str) -> None:
        if self._in_result:
            self._result = f"{self._result}{text}"[:100]

    def _end(self, name: str) -> None:
        match name.rpartition(":")[2]:
            case "v" | "is":
                self._in_result = False
            case "c" if self._formula is not None:
                self._group().update(self._filled_by(self._formula))

    def _group(self) -> set[Place]:
        # Empty text is a result, as of =IF(A1, "", B1). An empty number is none.
        if self._result is None or (not self._result and self._cell.get("t") not in ("str", "inlineStr")):
            return self.empty
        return self.zero if self._result.strip() in ("", "0", "0.0") else self.other

    def _filled_by(self, formula: dict[str, str]) -> list[Place]:
        """An array formula is written in the first of its cells alone."""
        corners = sheet_parts.places(formula.get("ref", ""))
        if formula.get("t") != "array" or len(corners) != 2:
            return [(self._row, self._column)]
        rows, columns = (range(first, last + 1) for first, last in zip(*corners, strict=True))
        self._spanned += len(rows) * len(columns)
        if self._spanned > limits.SHEET_CELLS:
            raise UnreadableError(f"array formulas span more than the limit of {limits.SHEET_CELLS:,} cells")
        return [(row, column) for row in rows for column in columns]
