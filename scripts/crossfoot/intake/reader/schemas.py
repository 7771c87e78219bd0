"""What a manifest's Table Schema says of how a file writes its values. It must agree with the declaration.

Only what it spells out counts. Tools infer a field's `type` from one day's values, so that settles nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from crossfoot.declarations.columns import check_format
from crossfoot.declarations.settings import describe
from crossfoot.intake.reader.fields import Field, Notation
from crossfoot.intake.reader.files import DeliveredFile, UnreadableError
from crossfoot.intake.reader.headers import Header, spelling
from crossfoot.intake.reader.wording import listed, quoted

OTHER_MARK = {".": ",", ",": "."}
NEUTRAL_GROUP_CHARACTERS = ("", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019")
OLD_DATE_CODES = {"YYYY": "%Y", "YY": "%y", "MM": "%m", "DD": "%d"}


def _as_text(given: Any) -> Any:
    """Version 2 may give a missing value as an object, with a label."""
    value = given.get("value") if isinstance(given, dict) else given
    return str(value) if isinstance(value, int) else value


Values = list[Annotated[str, BeforeValidator(_as_text)]]


class SchemaField(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    name: str = ""
    type: str = "any"
    format: str | None = None
    missing_values: Values | None = None
    decimal_char: str | None = None
    group_char: str | None = None
    bare_number: bool = True
    true_values: Values | None = None
    false_values: Values | None = None

    @property
    def pattern(self) -> str | None:
        pattern = (self.format or "default").removeprefix("fmt:")
        if self.type not in ("date", "datetime") or pattern in ("default", "any"):
            return None
        if "%" not in pattern:
            return re.sub("|".join(OLD_DATE_CODES), lambda code: OLD_DATE_CODES[code[0]], pattern)
        return pattern

    @property
    def says_something(self) -> bool:
        return bool(self.pattern or self.model_fields_set - {"name", "type", "format"})


class TableSchema(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    fields: list[SchemaField] = []
    missing_values: Values = []
    fields_match: str = "exact"


@dataclass(frozen=True)
class Described:
    """A schema laid over one file's columns."""

    schema: TableSchema
    by_index: dict[int, SchemaField]
    has_header: bool

    def missing_values(self, index: int) -> list[str]:
        own = self.by_index[index].missing_values if index in self.by_index else None
        return [value.strip() for value in (self.schema.missing_values if own is None else own) if value.strip()]

    def apply(self, field: Field) -> Field:
        stated = [self.by_index[cell.index] for cell in field.cells if cell.index in self.by_index]
        if not stated:
            return field
        if not self.has_header and not field.is_control:
            self._check_place(field, stated)
        if field.column.is_number:
            return _as_number(field, stated)
        if field.column.is_moment:
            return _as_moment(field, stated[0])
        return replace(field, notation=Notation(true_values=stated[0].true_values, false_values=stated[0].false_values))

    def _check_place(self, field: Field, stated: Sequence[SchemaField]) -> None:
        names = {spelling(name) for name in (field.name, *field.column.header)}
        places = [index for index, one in self.by_index.items() if spelling(one.name) in names]
        if places and len(stated) == 1 and spelling(stated[0].name) not in names:
            raise UnreadableError(
                f"the manifest's `schema` has `{field.name}` in column {places[0] + 1}, and the declaration reads it "
                f"from {field.cells[0].label}; declare `header: column{places[0] + 1}`, or correct the manifest"
            )


def describe_columns(file: DeliveredFile, header: Header) -> Described:
    if isinstance(file.schema, str):
        raise _cannot_honour(f"{quoted(file.schema)} is no JSON file in the delivery's folder")
    try:
        schema = TableSchema.model_validate(file.schema or {})
    except ValidationError as error:
        raise _cannot_honour(describe(error)[:500]) from None
    return Described(schema, _by_index(schema, header), header.exists)


def _by_index(schema: TableSchema, header: Header) -> dict[int, SchemaField]:
    """Fields go by name. One that the header does not name goes by its place, if the schema lists every column."""
    if not header.exists:
        return dict(enumerate(schema.fields))
    named = {place: header.named([one.name]) for place, one in enumerate(schema.fields)}
    found = {indexes[0]: schema.fields[place] for place, indexes in named.items() if len(indexes) == 1}
    for place, one in enumerate(schema.fields):
        if len(named[place]) == 1 or (not named[place] and schema.fields_match in ("superset", "partial")):
            continue
        if len(schema.fields) == len(header.names) and place not in found:
            found[place] = one
        elif one.says_something and header.names:
            raise _cannot_honour(f"its field {quoted(one.name)} is not one of the columns {listed(header.names)}")
    return found


def _as_number(field: Field, stated: Sequence[SchemaField]) -> Field:
    marks = {mark for one in stated if (mark := _decimal_mark(one))}
    if len(marks) > 1:
        raise _cannot_honour(f"the two columns of `{field.name}` have different decimal marks")
    declared = field.column.decimal_mark
    mark = marks.pop() if marks else declared
    if declared not in (None, mark):
        raise _contradiction(field, "decimal_mark", [str(mark)], [str(declared)])
    notation = Notation(
        is_bare=all(one.bare_number for one in stated),
        implies_point=any(one.type == "number" and not _decimal_mark(one) for one in stated),
    )
    return replace(field, column=field.column.model_copy(update={"decimal_mark": mark}), notation=notation)


def _decimal_mark(stated: SchemaField) -> str | None:
    decimal, group = stated.decimal_char, stated.group_char or ""
    if decimal not in (None, *OTHER_MARK) or group not in (*OTHER_MARK, *NEUTRAL_GROUP_CHARACTERS) or group == decimal:
        raise _cannot_honour(f"{quoted(stated.name)} has the `decimalChar` {decimal!r} and the `groupChar` {group!r}")
    return decimal or OTHER_MARK.get(group)


def _as_moment(field: Field, stated: SchemaField) -> Field:
    if not (pattern := stated.pattern):
        return field
    declared = field.column.format
    if declared and pattern.replace("%-", "%") not in [one.replace("%-", "%") for one in declared]:
        raise _contradiction(field, "format", [pattern], declared)
    try:
        check_format(pattern)
    except ValueError as error:
        raise _cannot_honour(f"for {quoted(stated.name)}, {str(error).partition(';')[0]}") from None
    return replace(field, column=field.column.model_copy(update={"format": [pattern]}))


def _cannot_honour(cause: str) -> UnreadableError:
    return UnreadableError(f"the manifest's `schema` cannot be honoured: {cause}")


def _contradiction(field: Field, setting: str, stated: Sequence[str], declared: Sequence[str]) -> UnreadableError:
    return UnreadableError(
        f"for `{field.column.name}` the manifest's `schema` gives {listed(stated)} where the declaration's "
        f"`{setting}` is {listed(declared, ' or ')}; correct one of them"
    )
