"""Chosen lines become typed rows: in one pass where every value is plain, otherwise after a survey of the columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from crossfoot.base.privacy import without_values
from crossfoot.base.sql import literal, render
from crossfoot.intake.reader import conventions, currencies, limits
from crossfoot.intake.reader.causes import explain
from crossfoot.intake.reader.conventions import Convention
from crossfoot.intake.reader.faults import blames_the_file, first_line
from crossfoot.intake.reader.fields import Cell, Field
from crossfoot.intake.reader.findings import Findings
from crossfoot.intake.reader.grids import ROUNDED, TEXT
from crossfoot.intake.reader.lines import Lines

Conventions = Mapping[str, Convention]
FIGURE_LABEL = "^[^0-9].*(?::|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4} )[ \u00a0]*"


@dataclass(frozen=True)
class Conversion:
    lines: Lines
    chosen: str
    """A query on `lines`."""
    fields: Sequence[Field]
    has_titles: bool = False
    is_paired: bool = False
    """Whether opening balances come from lines of their own."""

    def load(self, target: str, file: str, findings: Findings, elsewhere: Callable[[], Conventions] = dict) -> None:
        """`elsewhere` gives the conventions of the file's records, for a trailer too short to settle its own."""
        never_plain = [field.name for field in self.fields if self._is_never_plain(field)]
        if not never_plain and not self._insert(target, file, {}):
            return
        faults = self._run("triage", {})[0][0]
        doubtful = [
            field for field, count in zip(self.fields, faults, strict=True) if count or field.name in never_plain
        ]
        settled = self.survey(doubtful, elsewhere())
        if not (error := self._insert(target, file, settled)):
            return
        found = self._run("faults", settled, limit=limits.FAILURES_PER_FILE)
        if not found:
            cause = without_values(first_line(error), findings.withholds)
            findings.add("VALUE_INVALID", file, f"the values cannot be converted ({cause})")
            return
        for line, index, cell, fault, written, beside, _ in found:
            field = self.fields[index]
            label = field.cells[cell].label if field.cells else field.name
            message = explain(fault, field, settled.get(field.name, Convention()), written, beside, findings.quote)
            findings.add("VALUE_INVALID", file, message, line, label)
        findings.add_unlisted(file, found[0][-1] - len(found))

    def survey(self, fields: Sequence[Field], elsewhere: Conventions) -> Conventions:
        open_ones = [
            f for f in fields if f.cells and (f.column.is_number or (f.column.is_moment and not f.column.format))
        ]
        if not open_ones:
            return {}
        evidence = self._run("survey", {field.name: Convention() for field in open_ones})[0]
        return {
            field.name: conventions.settle(field.column, found, elsewhere.get(field.name))
            for field, found in zip(open_ones, evidence, strict=True)
        }

    def _is_never_plain(self, field: Field) -> bool:
        is_rounded = any(self._kind(cell) == literal(ROUNDED) for cell in field.cells)
        return field.column.is_number and (len(field.cells) > 1 or field.direction is not None or is_rounded)

    def _insert(self, target: str, file: str, careful: Conventions) -> duckdb.Error | None:
        try:
            self.lines.db.execute(f"insert into {target} {self._sql('load', careful, file=file)}")
        except duckdb.Error as error:
            if not blames_the_file(error):
                raise
            return error
        return None

    def _run(self, task: str, careful: Conventions, **context: object) -> list[tuple[Any, ...]]:
        return self.lines.db.execute(self._sql(task, careful, **context)).fetchall()

    def _sql(self, task: str, careful: Conventions, **context: object) -> str:
        return render(
            "intake/reader/sql/convert.sql",
            task=task,
            lines=self.lines.sql if self.has_titles else self.lines.body_sql,
            chosen=self.chosen,
            parts=[self._part(index, field, careful.get(field.name)) for index, field in enumerate(self.fields)],
            is_bare=self.lines.grid.is_bare,
            grouped=currencies.grouped,
            # Semicolons separate cells where the comma marks decimals, so `1.234` is in doubt there.
            point_is_usual=self.lines.grid.delimiter != ";",
            **context,
        )

    def _part(self, index: int, field: Field, convention: Convention | None) -> dict[str, object]:
        """A field as the templates see it: the SQL for each of its cells and what stands beside them."""
        currency, scale = f"{literal(field.column.currency)}::varchar", str(field.scale)
        for place, other in enumerate(self.fields):
            if other.name == field.column.currency_column:
                currency = f"upper({self._text(other.cells[0])})"
                scale = f"_exponent{place}" if field.scale is None else scale
        shift = None
        if field.column.decimals is not None and field.cells:
            shift = f"({field.shift(field.column.currency)})" if field.column.currency else f"_shift{index}"
        cells = [
            {
                "key": f"_f{index}_{number}",
                "text": self._text_of(field, cell),
                "kind": literal(TEXT) if field.column.from_heading else self._kind(cell),
                "line": "_opening_line" if self._is_opening(cell) else "_line",
                "is_read": cell.index is not None,
                "side": cell.side,
                "direction": field.direction and self._text(field.direction),
                "currency": currency,
                "scale": scale,
                "shift": shift,
                "convention": convention,
            }
            for number, cell in enumerate(field.cells)
        ]
        return {"index": index, "field": field, "cells": cells, "is_careful": convention is not None}

    def _text_of(self, field: Field, cell: Cell) -> str:
        if field.column.from_heading and cell.index is not None:
            return f"_h{cell.index}"
        may_have_label = field.name == "_count" or (self.has_titles and field.column.is_number)
        return _without_label(self._text(cell)) if may_have_label else self._text(cell)

    def _is_opening(self, cell: Cell) -> bool:
        return self.is_paired and cell.side == "opening"

    def _text(self, cell: Cell) -> str:
        if cell.index is None:
            return f"{literal((cell.text or '').strip() or None)}::varchar"
        return "_opening_text" if self._is_opening(cell) else f"_t{cell.index}"

    def _kind(self, cell: Cell) -> str:
        kinds = self.lines.grid.kinds
        if cell.index is None or kinds == "":
            return literal(TEXT)
        if kinds is not None:
            return literal(kinds[cell.index])
        return f"{'_opening_kinds' if self._is_opening(cell) else '_kinds'}[{cell.index + 1}]"


def _without_label(text: str) -> str:
    """A control's figure may share its cell with a label, as in `Transactions: 4` or `Total: 18.75`."""
    return f"regexp_replace({text}, {literal(FIGURE_LABEL)}, '')"
