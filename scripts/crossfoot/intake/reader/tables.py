"""One file into its tables: a dataset's rows with the controls among them, or a control file's lines."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cache

import duckdb
from duckdb import DuckDBPyConnection

from crossfoot.base.privacy import without_values
from crossfoot.base.records import JsonObject
from crossfoot.base.sql import literal, render
from crossfoot.declarations.controls import Control
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.reader import (
    dialects,
    fields,
    limits,
    objections,
    schemas,
    shown_currencies,
    swapped_dates,
    titles,
    totals,
)
from crossfoot.intake.reader.converting import Conventions, Conversion
from crossfoot.intake.reader.dialects import Dialect
from crossfoot.intake.reader.faults import blames_the_file, first_line
from crossfoot.intake.reader.fields import Field, UnplacedError, Wanted
from crossfoot.intake.reader.files import DeliveredFile, UnreadableError
from crossfoot.intake.reader.findings import Findings
from crossfoot.intake.reader.grids import Grid
from crossfoot.intake.reader.headers import spelling
from crossfoot.intake.reader.lines import MISFITS, Lines, Mark, Rules, cells_of
from crossfoot.intake.reader.splitting import split
from crossfoot.intake.reader.wording import quoted


@dataclass(frozen=True)
class Table:
    """A table to fill, by its quoted name."""

    name: str
    wanted: Sequence[Wanted]


@dataclass
class TableFiller:
    """Fills one delivery's tables for one dataset, file by file."""

    db: DuckDBPyConnection
    dataset: Dataset
    findings: Findings = field(init=False)
    rows: int = 0
    counts: dict[str, set[int]] = field(default_factory=dict)
    ignored_columns: dict[str, None] = field(default_factory=dict)
    titled: dict[str, Sequence[date]] = field(default_factory=dict)
    statements: list[JsonObject] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.findings = Findings(bool(self.dataset.personal), self.dataset.may_name_people)

    def add_rows(self, file: DeliveredFile, table: Table, controls: Mapping[int, Table], left_out: str) -> None:
        dataset = self.dataset
        marks = [mark for index in controls for mark in _marks(dataset.controls[index])]
        rules = Rules(dataset.records, dataset.pass_over, marks, dataset)
        with self._reporting(file):
            dialect = dialects.settle(file, dataset)
            positions = [p for other in controls.values() for one in other.wanted for p in one.positions]
            with self._split(file, dialect, table, [*rules.positions, *positions]) as grid:
                if (placed := self._place(file, grid, dialect, table)) is None:
                    return
                claims = {index: self._place(file, grid, dialect, other) for index, other in controls.items()}
                control_fields = [one for placed_ones in claims.values() for one in placed_ones or ()]
                in_order = sum(one.position is not None for one in table.wanted)
                missing = schemas.describe_columns(file, grid.header).missing_values
                lines = Lines(self.db, grid, dialect, rules, placed, control_fields, in_order, missing)
                self._count(file, lines)
                self.rows += lines.roles["record"]
                self.statements += grid.statements
                if not dataset.bank_format:
                    self._note_ignored(grid, cells_of([*placed, *control_fields]))
                self._refuse_new_columns(file, grid, cells_of(placed))
                self._check_its_frame(file, lines)
                if not lines.check(file.name, self.findings):
                    return
                Conversion(lines, lines.records, placed).load(table.name, file.name, self.findings)
                self._refuse_a_total(file, lines, table, placed)
                self._refuse_doubtful_values(file, lines, table, placed)
                if dataset.status_columns:
                    self._add_left_out(file, lines, placed, left_out)
                for index, placed_ones in claims.items():
                    if placed_ones is not None:
                        self._add_control_lines(
                            file, lines, placed, dataset.controls[index], controls[index], placed_ones
                        )

    def add_control_file(self, file: DeliveredFile, control: Control, table: Table) -> None:
        rules = Rules(pass_over=control.where and f"({control.where}\n) is false")
        inherited = {
            name: getattr(control, name) or getattr(self.dataset, name) for name in ("empty_values", "trust_formulas")
        }
        layout = control.model_copy(update=inherited)
        with self._reporting(file):
            dialect = dialects.settle(file, layout, self.dataset.encoding)
            with self._split(file, dialect, table, rules.positions) as grid:
                if (placed := self._place(file, grid, dialect, table)) is None:
                    return
                missing = schemas.describe_columns(file, grid.header).missing_values
                lines = Lines(self.db, grid, dialect, rules, placed, missing_values=missing)
                if control.resource:
                    self._count(file, lines)
                if lines.check(file.name, self.findings):
                    Conversion(lines, lines.records, placed).load(table.name, file.name, self.findings)

    def _add_left_out(self, file: DeliveredFile, lines: Lines, placed: Sequence[Field], table: str) -> None:
        cells = {one.name: one.cells[0].index for one in placed if one.cells and one.cells[0].index is not None}
        statuses = [
            f"(_t{cells[name]} is not null and {objections.is_none_of(cells[name], self.dataset.column(name).values)})"
            for name in self.dataset.status_columns
            if name in cells
        ]
        if statuses and self.dataset.key[0] in cells:
            self.db.execute(
                f"insert into {table} with {lines.body_sql} "
                f"select nfc_normalize(_t{cells[self.dataset.key[0]]}), {literal(file.name)}, _line from lines "
                f"where _role = 'passed' and ({' or '.join(statuses)})"
            )

    def _check_its_frame(self, file: DeliveredFile, lines: Lines) -> None:
        """What stands above the table, and how the file ends."""
        titled = titles.read(lines, self.dataset)
        for message in titles.problems(titled, self.dataset, file.name, self.findings):
            self.findings.add("SCHEMA_MISMATCH", file.name, message)
        if days := titles.days_given(titled, self.dataset):
            self.titled[file.name] = days
        if self.dataset.refuse_cut_lines and lines.roles["record"] and not lines.grid.ends_its_last_line:
            message = (
                "its last line has no line end, unlike this sender's other files, so it may be cut short. Get the "
                "whole file or, if it is whole, end that line or delete `refuse_cut_lines`"
            )
            self.findings.add("SCHEMA_MISMATCH", file.name, message, about="end")

    def _refuse_doubtful_values(self, file: DeliveredFile, lines: Lines, table: Table, placed: Sequence[Field]) -> None:
        doubts = [*shown_currencies.contradictions(lines.grid, placed), *swapped_dates.converted(lines, placed)]
        if dating := next((one for one in placed if one.name == self.dataset.dated_by), None):
            doubts += swapped_dates.against_the_name(lines, dating, table.name, file.name)
        for line, label, cause in doubts:
            self.findings.add("VALUE_INVALID", file.name, cause, line, label)

    def _refuse_a_total(self, file: DeliveredFile, lines: Lines, table: Table, placed: Sequence[Field]) -> None:
        # `records` says which lines are records, and a control among the rows is held to every one of them.
        if self.dataset.records or lines.marked.total():
            return
        if found := totals.find(lines, table.name, file.name, placed, self.dataset.key):
            line, text = found
            self.findings.add(
                "SCHEMA_MISMATCH", file.name, MISFITS["totals"].format(text=self.findings.quote(text)), line
            )

    def _add_control_lines(
        self,
        file: DeliveredFile,
        lines: Lines,
        row_fields: Sequence[Field],
        control: Control,
        table: Table,
        placed: Sequence[Field],
    ) -> None:
        numbers = [lines.rules.marks.index(mark) for mark in _marks(control)]
        marks = dict(zip(numbers, _marks(control), strict=True))
        problems = [
            f"no line matches the control's condition {quoted(mark.condition)}; the file may be cut short"
            for number, mark in marks.items()
            if not lines.marked[number]
        ]
        is_lone = lines.marked[numbers[0]] == 1
        if not problems and not is_lone and len({lines.marked[number] for number in marks}) > 1:
            found = [lines.marked[number] for number in numbers]
            problems = [f"{found[0]} lines match `opening_line`, but {found[1]} match `closing_line`"]
        if problems:
            self.findings.add("SCHEMA_MISMATCH", file.name, problems[0], about=f"control{numbers[0]}")
            return
        chosen = f"select * from lines where _m{numbers[0]}"
        if control.closing_line:
            chosen = render(
                "intake/reader/sql/balances.sql",
                opening=numbers[0],
                closing=numbers[1],
                is_lone=is_lone,
                cell=placed[-1].cells[1],
                has_kinds=lines.grid.kinds is None,
            )

        @cache
        def conventions_of_rows() -> Conventions:
            return Conversion(lines, f"{lines.records} limit 100000", row_fields).survey(row_fields, {})

        conversion = Conversion(lines, chosen, placed, has_titles=True, is_paired=bool(control.closing_line))
        conversion.load(table.name, file.name, self.findings, conventions_of_rows)

    @contextmanager
    def _split(self, file: DeliveredFile, dialect: Dialect, table: Table, positions: Sequence[int]) -> Iterator[Grid]:
        own = [p for one in table.wanted for p in one.positions]
        if not dialect.has_header:
            own += [one.position + 1 for one in table.wanted if one.position is not None]
        width = max([*own, *positions], default=0)
        if width > limits.COLUMNS:
            raise UnreadableError(f"`column{width}` is past the limit of {limits.COLUMNS:,} columns")
        with split(
            self.db, file, dialect, lambda header: fields.lacking(table.wanted, header, file.name), width
        ) as grid:
            yield grid

    def _place(self, file: DeliveredFile, grid: Grid, dialect: Dialect, table: Table) -> list[Field] | None:
        """Each wanted column's cells, or None where the file has no rows to give."""
        if grid.header.exists and not grid.header.names:
            self._no_header(file, grid, dialect, table)
            return None
        placed = []
        for one in table.wanted:
            try:
                placed.append(one.place(grid.header, file.name))
            except UnplacedError as error:
                advice = ""
                if error.is_missing and grid.header.exists:
                    advice = f"; give the file's spelling in `{'headers' if one.field.is_control else 'header'}`"
                    advice += ", or check `delimiter`, `encoding` and `has_header`" if grid.delimiter else ""
                line = grid.header_line if grid.header.exists else None
                # A file that has lost its header has a record in its place.
                is_doubtful = self.findings.withholds and fields.lacking(table.wanted, grid.header, file.name) > 1
                cause = str(error).partition("; its header has")[0] if is_doubtful else str(error)
                self.findings.add("SCHEMA_MISMATCH", file.name, f"{cause}{advice}", line, one.field.column.name)
        if len(placed) == len(table.wanted):
            return list(map(schemas.describe_columns(file, grid.header).apply, placed))
        # Without the columns a condition cannot be applied, and a wrong count would blame the transfer.
        has_conditions = self.dataset.records or self.dataset.pass_over or any(map(_is_filtered, self.dataset.controls))
        if not has_conditions and len(placed) * 2 >= len(table.wanted):
            self._count(file, Lines(self.db, grid, dialect, Rules(), []))
        return None

    def _no_header(self, file: DeliveredFile, grid: Grid, dialect: Dialect, table: Table) -> None:
        count = Lines(self.db, grid, dialect, Rules(), []).roles["record"]
        self.counts.setdefault(file.name, set()).add(count)
        # JSON Lines has no header to lose; a text file without one is what a failed export leaves.
        is_quiet_day = self.dataset.allow_empty or not (grid.delimiter or grid.is_sheet)
        if count or not is_quiet_day:
            message = (
                "has no column names" if count else "is empty, with no header; if that is usual, see `allow_empty`"
            )
            self.findings.add("SCHEMA_MISMATCH", file.name, f"the file {message}")
        elif not table.wanted[0].field.is_control and any(control.is_among_rows for control in self.dataset.controls):
            self.findings.add("SCHEMA_MISMATCH", file.name, "the file is empty, so it lacks its control's line")

    def _count(self, file: DeliveredFile, lines: Lines) -> None:
        self.counts.setdefault(file.name, set()).update(lines.counts())

    def _refuse_new_columns(self, file: DeliveredFile, grid: Grid, used: set[int]) -> None:
        if self.dataset.unread_columns is None:
            return
        known = {spelling(name) for name in ("", *self.dataset.unread_columns)}
        for index, name in enumerate(grid.header.names):
            if index not in used and spelling(name) not in known:
                message = (
                    f"the column {quoted(name)} is new, and may say whether a line counts or which way it goes; "
                    "declare it or, if it does not matter, list it in `unread_columns`"
                )
                self.findings.add("SCHEMA_MISMATCH", file.name, message, grid.header_line, name)

    def _note_ignored(self, grid: Grid, used: set[int]) -> None:
        width = grid.width if grid.is_sheet or not grid.header.exists else len(grid.header.names)
        self.ignored_columns |= {grid.header.label(index): None for index in range(width) if index not in used}

    @contextmanager
    def _reporting(self, file: DeliveredFile) -> Iterator[None]:
        try:
            yield
        except UnreadableError as error:
            self.findings.add(error.code, file.name, str(error), error.line)
        except duckdb.Error as error:
            if not blames_the_file(error):
                raise
            cause = without_values(first_line(error), self.findings.withholds)
            message = (
                f"a declared condition or expression cannot be applied ({cause}); "
                "a condition sees each cell as text, under its declared name, its header or `column1`, `column2`, ..."
            )
            self.findings.add("SCHEMA_MISMATCH", file.name, message)


def _marks(control: Control) -> list[Mark]:
    if control.opening_line and control.closing_line:
        return [Mark(control.opening_line, "all"), Mark(control.closing_line, "all")]
    return [Mark(control.trailer, "rows")] if control.trailer else [Mark(str(control.title), "titles")]


def _is_filtered(control: Control) -> bool:
    return control.is_among_rows or control.where is not None
