"""What each line of a file is: a record, a title, a control, or something that must not be passed over in silence."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from duckdb import DuckDBPyConnection

from crossfoot.base.sql import render
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.layouts import parts_of
from crossfoot.intake.reader import limits, objections, summaries
from crossfoot.intake.reader.dialects import Dialect
from crossfoot.intake.reader.fields import Cell, Field
from crossfoot.intake.reader.findings import Findings
from crossfoot.intake.reader.grids import CELLS, Grid
from crossfoot.intake.reader.headers import POSITION

LIKE_A_NUMBER = r"\D{0,4}\d[\d.,' ]*\D{0,4}"
LIKE_A_DATE = r"([A-Za-z]{3,9} )?\d.*\d.*"
CELLS_COMPARED = 20
MISFITS = {
    "stray": "{text} is above the header but looks like a record; if it is a title, declare `skip_lines`",
    "unmatched": "{text} matches none of `records`, `pass_over` and the controls' conditions. It fails `{demand}`. "
    "Widen that if the line counts as written. If it goes the other way, it needs a minus or a `direction`; if it "
    "does not count, describe it in `pass_over`",
    "totals": "{text} looks like a totals row; declare it as a control's `trailer`, or name it in `pass_over` "
    '(if it is a record, declare `records: "true"`)',
    "header": "the header is repeated; if files were joined on purpose, name this line in `pass_over`",
    "uncomputed": "{text} has a formula whose result was never computed; recalculate the workbook in a spreadsheet "
    "and save it. If the program that wrote it does store true results, declare `trust_formulas: true`",
}


@dataclass(frozen=True)
class Mark:
    """A condition that picks a control's lines."""

    condition: str
    among: Literal["rows", "titles", "all"]


@dataclass(frozen=True)
class Rules:
    records: str | None = None
    pass_over: str | None = None
    marks: Sequence[Mark] = ()
    dataset: Dataset | None = None
    """Left out for a control's own file."""

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.records, self.pass_over, *(mark.condition for mark in self.marks)))).lower()

    @property
    def positions(self) -> list[int]:
        return [int(number) for number in POSITION.findall(self.text)]


def cells_of(fields: Iterable[Field]) -> set[int]:
    cells = (cell for field in fields for cell in (*field.cells, field.direction))
    return {cell.index for cell in cells if cell and cell.index is not None}


class Lines:
    def __init__(
        self,
        db: DuckDBPyConnection,
        grid: Grid,
        dialect: Dialect,
        rules: Rules,
        fields: Sequence[Field],
        control_fields: Sequence[Field] = (),
        exact_width: int = 0,
        missing_values: Callable[[int], Sequence[str]] = lambda index: (),
    ) -> None:
        """`exact_width` is for a file with no header whose columns are taken in their declared order."""
        self.db, self.grid, self.rules = db, grid, rules
        header, own = grid.header, cells_of(fields)
        self._width = len(header.names) if header.exists else exact_width
        self._least_width = max(own, default=-1) + 1
        self._has_width = bool(grid.delimiter) or (grid.is_sheet and not header.exists)
        names = self._names(fields)
        tested = {cell.index for cell in names.values() if cell.index is not None}
        declared = own | cells_of(control_fields) | tested
        found = objections.find(rules.dataset, grid, fields, declared) if rules.dataset else []
        self._objections = {f"objection{number}": one for number, one in enumerate(found)}
        is_titled = header.exists and bool(grid.delimiter or grid.is_sheet)
        context = {
            "table": CELLS,
            "grid": grid,
            "rules": rules,
            "names": names,
            "used": sorted(declared | {one.index for one in found}),
            "objections": self._objections,
            "tested": sorted(tested),
            "of_records": sorted(own),
            "of_controls": sorted(cells_of(control_fields)),
            "width": self._width,
            "has_width": self._has_width,
            "skip_lines": dialect.skip_lines,
            "empty_values": lambda index: [*dialect.empty_values, *missing_values(index)],
            "repeats": sorted(own) if is_titled else [],
            "headings": sorted(cells_of(field for field in fields if field.column.from_heading)),
            "subtotal": summaries.NAMES_A_TOTAL,
        }
        has_titles = is_titled and grid.header_line > 1
        self.sql = render(
            "intake/reader/sql/lines.sql",
            titles=grid.titles,
            likeness=_likeness(fields) if has_titles else {},
            **context,
        )
        self._census = db.execute(
            render("intake/reader/sql/census.sql", lines=self.sql, marks=len(rules.marks))
        ).fetchall()
        self.roles: Counter[str] = Counter()
        self.marked: Counter[int] = Counter()
        self.widths: Counter[int] = Counter()
        for role, width, _, _, marks, count in self._census:
            self.roles[role] += count
            if role == "record":
                self.widths[width] += count
            self.marked.update({index: count for index, holds in enumerate(marks) if holds})
        self.body_sql = (
            render("intake/reader/sql/lines.sql", titles=(), likeness={}, **context) if has_titles else self.sql
        )
        self.records = "select * from lines"
        if self.roles.keys() - {"record"}:
            self.records += " where _role = 'record'"

    @property
    def _objected(self) -> int:
        return sum(self.roles[role] for role in self._objections)

    def counts(self) -> set[int]:
        records = self.roles["record"] + self._objected
        every = self.roles.total() - self.roles["blank"] - self.roles["title"]
        return {records, records + self.roles["control"], every - self.roles["control"], every}

    def check(self, file: str, findings: Findings) -> bool:
        """Report the lines that fit nowhere, and say whether the records' cells are in their right columns."""
        records = [row[1:] for row in self._census if row[0] == "record"]
        widths = self.widths
        usual = min(widths, key=lambda width: (width < self._width, -widths[width], width), default=0)
        expected = self._width or max(usual, self._least_width)
        # A separator too many is harmless, unless it could have pushed a value into an empty last column.
        could_shift = not self._width or any(ends_empty for width, _, ends_empty, _, _ in records if width >= expected)
        wrong = [w for w in widths if self._has_width and (w < expected or (could_shift and w != usual))]
        ragged = sum(count for width, overflows, _, _, count in records if overflows or width in wrong)
        total = ragged + self._objected + sum(self.roles[role] for role in MISFITS)
        if not total:
            return True
        sql = render(
            "intake/reader/sql/misfits.sql",
            lines=self.sql,
            wrong_widths=wrong,
            demands=parts_of(self.rules.records) if self.rules.records else [],
            objections=self._objections,
            shown=min(self.grid.width, 12),
            limit=limits.FAILURES_PER_FILE,
        )
        misfits = self.db.execute(sql).fetchall()
        for line, role, width, overflows, text, value in misfits:
            if role == "record":
                wanted = expected if overflows or width < expected else usual
                message = (
                    f"{findings.quote(text)} has {width} {'cell' if width == 1 else 'cells'} "
                    f"where the table has {wanted}; "
                    + ("if it is the last line, the file may be cut short. Otherwise " if width < wanted else "")
                    + "quote any value that holds the `delimiter`, or name a line that is no record in `pass_over` or "
                    "a `trailer`"
                )
            elif objection := self._objections.get(role):
                message = (
                    f"{findings.quote(value or '')} under {self.grid.header.label(objection.index)} {objection.cause}"
                )
            else:
                message = MISFITS[role].format(text=findings.quote(text), demand=value)
            findings.add("SCHEMA_MISMATCH", file, message, line)
        findings.add_unlisted(file, total - len(misfits))
        return not ragged and not self.roles["uncomputed"]

    def cells_at(self, line: int) -> list[str]:
        cells = ", ".join(f"_c{index}" for index in range(self.grid.width))
        found = self.db.execute(f"with {self.body_sql} select {cells} from lines where _line = {line}").fetchall()
        return [cell for cell in found[0] if cell is not None]

    def _names(self, fields: Sequence[Field]) -> dict[str, Cell]:
        """What a condition may call each cell: a declared name first, then a header, then a position."""
        if not (text := self.rules.text):
            return {}
        header = self.grid.header
        names = {f"column{index + 1}": Cell("", index) for index in range(self.grid.width)}
        for index, name in enumerate(header.names):
            if header.named([name]) == [index] and not name.startswith("_") and "\0" not in name:
                names |= dict.fromkeys((name.lower(), re.sub(r"\s+", "_", name.lower())), Cell(name, index))
        names |= {field.column.name.lower(): field.cells[0] for field in fields if len(field.cells) == 1}
        return {name: cell for name, cell in names.items() if name and name.replace('"', '""') in text}


def _likeness(fields: Sequence[Field]) -> dict[int, str]:
    """For the first cells that a record fills, a loose pattern for what it holds."""
    return {
        cell.index: LIKE_A_NUMBER if field.column.is_number else LIKE_A_DATE if field.column.is_moment else "(?s).*"
        for field in fields[:CELLS_COMPARED]
        for cell in field.cells
        if cell.index is not None and not field.column.from_heading
    }
