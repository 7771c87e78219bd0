"""How a dataset's or a control's files are laid out."""

import codecs
import re
from contextlib import suppress
from typing import Annotated, Literal

import duckdb
import webencodings
from pydantic import AfterValidator, Field

from crossfoot.declarations.settings import Names, Settings


def encoding_name(label: str) -> str:
    """The standard name of an encoding, from its web label or its Python one."""
    encoding = webencodings.lookup(label)
    if encoding is None:
        with suppress(LookupError, ValueError):
            encoding = webencodings.lookup(
                codecs.lookup(label).name.removesuffix("-sig").replace("16-", "16").replace("cp932", "ms932")
            )
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        raise ValueError(f"`{label}` is not a known encoding; write one such as utf-8, windows-1252 or shift_jis")
    return str(encoding.name)


def _delimiter(given: str) -> str:
    delimiter = "\t" if given in ("tab", "\\t") else given
    if len(delimiter) != 1 or delimiter in '"\r\n\0' or delimiter.isalnum():
        raise ValueError(f"a delimiter is one character, such as `;`, or the word `tab`; found `{given}`")
    return delimiter


def _one_expression(text: str) -> str:
    try:
        duckdb.SQLExpression(text)
        duckdb.SQLExpression(f"({text}\n)")
    except duckdb.Error as error:
        raise ValueError(f"`{text}` is not one SQL expression ({str(error).splitlines()[0]})") from None
    return text


def parts_of(condition: str) -> list[str]:
    """The conditions that its outermost `and`s join, or else the whole of it."""
    return [condition] if len(_split_at("or", condition)) > 1 else _split_at("and", condition)


def _split_at(word: str, condition: str) -> list[str]:
    """Within brackets, quotes or a `between`, what stands before the word is no whole expression."""
    parts, start = [], 0
    for found in re.finditer(rf"(?i)\b{word}\b", condition):
        with suppress(ValueError):
            before, _ = map(_one_expression, (condition[start : found.start()], condition[found.end() :]))
            parts.append(before.strip())
            start = found.end()
    return [*parts, condition[start:].strip()]


Expression = Annotated[str, AfterValidator(_one_expression)]
DecimalMark = Literal[".", ","]


class Layout(Settings):
    files: str | None = None
    """A pattern for the files' names, where they are not named after the resource."""
    encoding: Annotated[str, AfterValidator(encoding_name)] | None = None
    delimiter: Annotated[str, AfterValidator(_delimiter)] | None = None
    quote: Literal['"', "'", ""] | None = None
    has_header: bool | None = None
    skip_lines: int = Field(0, ge=0, lt=1000)
    """Title lines at the top, where they cannot be told from records."""
    sheet: str | None = None
    trust_formulas: bool = False
    """Take formulas' stored results from a workbook that asks to be recalculated."""
    empty_values: Names = []
    decimal_mark: DecimalMark | None = None
