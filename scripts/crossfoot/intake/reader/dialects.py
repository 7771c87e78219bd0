"""How one file is to be split: the declaration and the manifest's `dialect`, which must agree."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.layouts import Layout, encoding_name
from crossfoot.declarations.settings import describe
from crossfoot.intake.reader.files import DeliveredFile, UnreadableError


class Stated(BaseModel):
    """A Frictionless table dialect. An unknown key could change what the rows mean, so it is refused."""

    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True)

    delimiter: str | None = Field(None, pattern=r'^[^"\r\n\x00]$')
    quote_char: str | None = Field(None, pattern=r"^[^\r\n\x00]?$")
    double_quote: bool = True
    escape_char: str | None = Field(None, pattern=r"^[^\r\n\x00]$")
    comment_char: str | None = Field(None, min_length=1)
    null_sequence: str | None = None
    header: bool | None = None
    header_rows: list[int] = Field([], max_length=1)
    sheet_name: str | None = None
    sheet_number: int | None = Field(None, ge=1)
    comment_rows: list[int] = []
    fill_merged_cells: Literal[False] = False
    preserve_formatting: Literal[False] = False


IMMATERIAL = (
    # Line ends, spacing, case and blank rows are taken as they come.
    *("lineTerminator", "skipInitialSpace", "caseSensitiveHeader", "headerCase", "headerJoin", "skipBlankRows"),
    # Each line shows whether it is an object, and columns are found by name.
    *("keyed", "itemType", "columns"),
    *("adjustFloatingPointError", "stringified", "csvddfVersion", "$schema", "name", "title", "description"),
)
# frictionless-py puts each format's own keys in a section.
SECTIONS = ("csv", "excel", "json", "parquet")


@dataclass(frozen=True)
class Dialect:
    encoding: str
    delimiter: str | None
    quote: str
    escape: str | None
    double_quote: bool
    comment: str | None
    has_header: bool
    skip_lines: int
    sheet: str | int | None
    empty_values: tuple[str, ...]
    trust_formulas: bool = False
    comment_rows: frozenset[int] = frozenset()
    bank_format: str | None = None
    refuses_like_sheets: bool = False
    """Where a new column is refused, so is a new sheet with most of the columns, unless a control may be on it."""

    def is_comment(self, row: int, start: str) -> bool:
        """`row` counts a file's rows from 1, and `start` is the row's line or its first cell."""
        return row in self.comment_rows or (self.comment is not None and start.startswith(self.comment))


def settle(file: DeliveredFile, layout: Layout, usual_encoding: str | None = None) -> Dialect:
    try:
        stated = Stated.model_validate(_flattened(file.dialect))
        encoding = encoding_name(file.encoding) if file.encoding else None
    except ValidationError as error:
        raise UnreadableError(f"the manifest's `dialect` cannot be honoured: {describe(error)}") from None
    except ValueError as error:
        raise UnreadableError(f"the manifest's `encoding`: {error}") from None
    quote = _agreed("quote", layout.quote, stated.quote_char)
    title_lines = max(stated.header_rows[0] - 1, 0) if stated.header_rows else None
    dialect = Dialect(
        encoding=_agreed("encoding", layout.encoding, encoding) or usual_encoding or "utf-8",
        delimiter=_agreed("delimiter", layout.delimiter, stated.delimiter),
        quote='"' if quote is None else quote,
        escape=stated.escape_char if stated.escape_char != (quote or '"') else None,
        double_quote=stated.double_quote,
        comment=stated.comment_char,
        has_header=_agreed("has_header", layout.has_header, stated.header) is not False,
        skip_lines=_agreed("skip_lines", layout.skip_lines or None, title_lines) or 0,
        sheet=_agreed("sheet", layout.sheet, stated.sheet_name) or stated.sheet_number,
        empty_values=tuple(filter(None, (*layout.empty_values, stated.null_sequence))),
        trust_formulas=layout.trust_formulas,
        comment_rows=frozenset(stated.comment_rows),
        bank_format=layout.bank_format if isinstance(layout, Dataset) else None,
        refuses_like_sheets=isinstance(layout, Dataset)
        and layout.unread_columns is not None
        and not any(control.sheet for control in layout.controls),
    )
    if dialect.delimiter and dialect.delimiter in (dialect.quote, dialect.escape):
        raise UnreadableError(f"`{dialect.delimiter}` cannot be the delimiter and also quote or escape")
    return dialect


def _flattened(dialect: Mapping[str, Any]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, value in dialect.items():
        given |= value if key in SECTIONS and isinstance(value, dict) else {key: value}
    if "sheet" in given:
        sheet = given.pop("sheet")
        given["sheetNumber" if isinstance(sheet, int) else "sheetName"] = sheet
    if given.get("keyed") is True or given.get("itemType") == "object":
        given = {key: value for key, value in given.items() if key not in ("keys", "itemKeys")}
    return {key: value for key, value in given.items() if key not in IMMATERIAL}


def _agreed(setting: str, declared: Any, stated: Any) -> Any:
    if declared is not None and stated is not None and declared != stated:
        raise UnreadableError(
            f"the manifest gives {stated!r} where the declaration's `{setting}` is {declared!r}; correct one of them"
        )
    return stated if declared is None else declared
