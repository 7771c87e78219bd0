"""Lines as typed records, and as the tables of an embedded database."""

from dataclasses import field, fields
from datetime import date, datetime
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, TypeVar, Union, get_args, get_origin

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.machine import now
from crossfoot.base.records import Record

R = TypeVar("R", bound=Record)
Count = Annotated[int, "integer"]
"""A small number. A plain `int` is a bigint, and a `Decimal` is exact at any size."""
TYPES = {str: "varchar", int: "bigint", bool: "boolean", date: "date", datetime: "timestamptz", Decimal: "figure"}


class Line(Record):
    """Its body is stored as the JSON text that was hashed, so a field can be added without touching what is stored."""

    kind: ClassVar[str]
    table: ClassVar[str] = ""
    """Its name in queries, where a view has its kind's."""
    is_bulky: ClassVar[bool] = False
    """Whether its lines are many and wanted for one run at a time, and so are read where they lie."""
    needs_a_commit: ClassVar[bool] = False
    """Whether it is true only of a run that published."""

    # These say where a line stands, once it is in an entry.
    entry: int = field(default=0, repr=False, compare=False)
    run_id: str = field(default="", repr=False, compare=False)
    recorded_at: datetime = field(default_factory=now, repr=False, compare=False)


def columns_of(record: type[Record]) -> dict[str, str]:
    """Each field by the name of its column, which may be a word that Python reserves."""
    return {name.rstrip("_"): name for name in _fields(record)}


def body_of(line: type[Line]) -> dict[str, str]:
    """The name and the SQL type of each field that is stored in a line's body."""
    return {name.rstrip("_"): _sql_type(kind) for name, kind in _fields(line).items() if name not in _fields(Line)}


def _fields(record: Any) -> dict[str, Any]:
    return {each.name: each.type for each in fields(record)}


def _sql_type(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return _sql_type(next(each for each in arguments if each is not NoneType))
    if origin is Annotated:
        return str(arguments[1])
    return "varchar" if origin is Literal else TYPES.get(annotation, "json")


class Queries:
    def __init__(self, db: DuckDBPyConnection) -> None:
        self._db = db

    def _all(self, record: type[R], sql: str, *parameters: object) -> list[R]:
        """A column that is not a field is left out."""
        names = columns_of(record)
        rows = local.rows(self._db, sql, *parameters)
        return [record(**{names[name]: value for name, value in row.items() if name in names}) for row in rows]

    def _first(self, record: type[R], sql: str, *parameters: object) -> R | None:
        return next(iter(self._all(record, f"{sql} limit 1", *parameters)), None)

    def _values(self, sql: str, *parameters: object) -> list[Any]:
        """Those of a query's only column."""
        return [value for row in local.rows(self._db, sql, *parameters) for value in row.values()]

    def _pairs(self, sql: str, *parameters: object) -> dict[Any, Any]:
        """A query's second column by its first."""
        return dict(tuple(row.values()) for row in local.rows(self._db, sql, *parameters))

    def _has(self, sql: str, *parameters: object) -> bool:
        return bool(local.rows(self._db, f"select 1 from ({sql}) limit 1", *parameters))
