"""Reading made-up files straight through the reader, for its tests."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import xlsxwriter

from crossfoot.base.money import Places
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.reader import DeliveredFile, Reading, read

Content = str | bytes | Path
DB = duckdb.connect()
DB.execute("create schema landing")


def text(name: str, **settings: Any) -> dict[str, Any]:
    return {"name": name, "data_type": "varchar", **settings}


def money(name: str = "amount", currency: str | None = "USD", **settings: Any) -> dict[str, Any]:
    return {"name": name, "data_type": "bigint", "currency": currency, "units": "major", **settings}


def typed(name: str, data_type: str, **settings: Any) -> dict[str, Any]:
    return {"name": name, "data_type": data_type, **settings}


def declare(*columns: dict[str, Any], **settings: Any) -> Dataset:
    columns = columns or (text("id"), money())
    return Dataset(**{"feed": "f", "name": "d", "key": columns[0]["name"], "controls": [], **settings}, columns=columns)


@dataclass
class Result:
    reading: Reading
    tables: list[list[dict[str, Any]]]

    def values(self, *names: str, control: int | None = None) -> list[Any]:
        assert self.reading.failures == [], self.reading.failures
        rows = self.tables[0 if control is None else control + 1]
        return [row[names[0]] if len(names) == 1 else tuple(row[name] for name in names) for row in rows]

    def refusal(self, code: str) -> str:
        assert {failure.code for failure in self.reading.failures} == {code}, self
        return "\n".join(failure.message for failure in self.reading.failures)


def load(
    dataset: Dataset,
    files: Content | Mapping[str, Content],
    controls: Content | Mapping[str, Content] | None = None,
    zone: str = "UTC",
    **manifest: Any,
) -> Result:
    """Read `files`, a file's content or several by name. `controls` is the first control's file."""
    with TemporaryDirectory(suffix=" [x]=1") as folder:

        def deliver(given: Content | Mapping[str, Content], usual: str, **stated: Any) -> list[DeliveredFile]:
            delivered = []
            for name, content in (given if isinstance(given, Mapping) else {usual: given}).items():
                path = Path(folder) / f"{usual[0]}{len(delivered)}"
                data = content.read_bytes() if isinstance(content, Path) else content
                path.write_bytes(data.encode() if isinstance(data, str) else data)
                delivered.append(DeliveredFile(path, name, **stated))
            return delivered

        rows = deliver(files, "rows.csv", **manifest)
        totals = {} if controls is None else {0: deliver(controls, "controls.csv")}
        reading = read(DB, dataset, rows, totals, zone, Places(), "landing", "t")
    tables = []
    for name in ["t", *(f"t_c{index}" for index in range(len(dataset.controls)))]:
        found = DB.execute(f"from landing.{name} order by _file, _line")
        names = [column[0] for column in found.description]
        tables.append([dict(zip(names, row, strict=True)) for row in found.fetchall()])
        DB.execute(f"drop table landing.{name}")
    assert DB.execute("from duckdb_tables()").fetchall() == []
    return Result(reading, tables)


def one_column(column: dict[str, Any], cells: list[str], zone: str = "UTC", delimiter: str = ",") -> Result:
    lines = "".join(f'{number}{delimiter}"{cell}"\n' for number, cell in enumerate(cells))
    return load(declare(text("id"), column), f"id{delimiter}{column['name']}\n{lines}", zone=zone)


def workbook(corner="A1", **sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "dd/mm/yyyy hh:mm", "in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            top, left = xlsxwriter.utility.xl_cell_to_rowcol(corner)
            for number, row in enumerate(rows):
                for place, value in enumerate(row):
                    if value == "#REF!":
                        sheet.write_formula(top + number, left + place, "=#REF!", None, value)
                    else:
                        sheet.write(top + number, left + place, value)
    return {"rows.XLSX": stream.getvalue()}
