"""How one file is to be split: the declaration and the manifest's `dialect`, which must agree."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from crossfoot.declarations.layouts import Layout, encoding_name
from crossfoot.declarations.settings import describe
from crossfoot.reader.files import DeliveredFile, UnreadableError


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


# Line ends, spacing and case are taken as they come.
IMMATERIAL = ("lineTerminator", "skipInitialSpace", "caseSensitiveHeader", "csvddfVersion", "headerJoin", "$schema")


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


def settle(file: DeliveredFile, layout: Layout, usual_encoding: str | None = None) -> Dialect:
    given = {key: value for key, value in file.dialect.items() if key not in IMMATERIAL}
    if isinstance(nested := given.get("csv"), dict):
        given = {key: value for key, value in (given | nested).items() if key not in (*IMMATERIAL, "csv")}
    try:
        stated = Stated.model_validate(given)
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
    )
    if dialect.delimiter and dialect.delimiter in (dialect.quote, dialect.escape):
        raise UnreadableError(f"`{dialect.delimiter}` cannot be the delimiter and also quote or escape")
    return dialect


def _agreed(setting: str, declared: Any, stated: Any) -> Any:
    if declared is not None and stated is not None and declared != stated:
        raise UnreadableError(
            f"the manifest gives {stated!r} where the declaration's `{setting}` is {declared!r}; correct one of them"
        )
    return stated if declared is None else declared
