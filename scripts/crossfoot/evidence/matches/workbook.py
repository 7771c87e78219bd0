"""Statements as a workbook, one below another on one sheet."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from crossfoot.base.failures import UsageError
from crossfoot.base.money import Places
from crossfoot.evidence.matches.layout import steps_of, title_of
from crossfoot.evidence.matches.statements import Statement
from crossfoot.evidence.spreadsheets import MAX_ROWS, in_major_units, new_workbook

HEADINGS = ("", "Key", "Date", "Days old", "Item", "Amount")
ROWS_BESIDE_ITEMS = 14


def write_statements(path: Path, statements: Sequence[Statement], places: Places) -> None:
    if sum(sum(each.counts.values()) + ROWS_BESIDE_ITEMS for each in statements) > MAX_ROWS:
        raise UsageError(f"a sheet holds {MAX_ROWS:,} rows, and these statements have more; use --json")
    with new_workbook(path) as book:
        sheet, bold = book.add_worksheet("Statement"), book.add_format({"bold": True})
        day, indented = book.add_format({"num_format": "yyyy-mm-dd"}), book.add_format({"indent": 1})
        sheet.set_column(0, 0, 56)
        sheet.set_column(1, len(HEADINGS) - 1, 16)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        number_format = cache(lambda digits, is_bold: book.add_format({"num_format": digits, "bold": is_bold}))
        row = 0

        def write_amount(column: int, minor: int, currency: str | None, is_balance: bool = False) -> None:
            figure = in_major_units(minor, currency, places)
            digits = "#,##0" + ("." + "0" * places.of(currency or "")).rstrip(".")
            if figure is None:
                sheet.write_string(row, column, places.format(minor, currency))
            else:
                sheet.write_number(row, column, figure, number_format(digits, is_balance))

        # Never `write`, which takes text that starts with = for a formula.
        for statement in statements:
            sheet.write_string(row, 0, f"{title_of(statement)}, at the end of {statement.as_at}", bold)
            sheet.write_row(row, 1, HEADINGS[1:], bold)
            for step in steps_of(statement):
                row += 1
                sheet.write_string(row, 0, step.label, bold if step.is_balance else None)
                write_amount(5, step.amount_minor, statement.currency, step.is_balance)
                for item in step.items:
                    row += 1
                    sheet.write_string(row, 0, item.narrative, indented)
                    sheet.write_string(row, 1, item.key)
                    sheet.write_datetime(row, 2, item.day, day)
                    sheet.write_number(row, 3, item.age_days)
                    write_amount(4, item.amount_minor, statement.currency)
            for note in statement.notes:
                row += 1
                sheet.write_string(row, 0, note)
            row += 2
