"""A dataset's column: its type, its money, and how a file writes it."""

import re
from typing import Literal, Self

from babel.numbers import is_currency
from pydantic import field_validator, model_validator

from crossfoot.declarations.settings import Names, Settings

TYPES = {
    "varchar": ("varchar", "text", "string"),
    "integer": ("integer", "int", "int4", "smallint"),
    "bigint": ("bigint", "int8"),
    "double": ("double", "double precision", "float"),
    "boolean": ("boolean", "bool"),
    "date": ("date",),
    "timestamp": ("timestamp", "datetime", "timestamp without time zone"),
    "timestamptz": ("timestamptz", "timestamp with time zone"),
}
DECIMAL = re.compile(r"(?:decimal|numeric)\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)")
NAME = re.compile(r"[a-z][a-z0-9_]{0,54}")


class Column(Settings):
    name: str
    data_type: str
    header: Names = []
    currency: str | None = None
    currency_column: str | None = None
    units: Literal["major", "minor"] | None = None
    format: str | None = None
    decimal_mark: Literal[".", ","] | None = None
    optional: bool = False
    """A key part that may be empty."""

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        # Engines differ in how they fold and cut names; these mean the same on all of them.
        if not NAME.fullmatch(name.lower()):
            raise ValueError(
                "a column name is a letter followed by up to 54 letters, digits or underscores; "
                "put the file's own spelling in `header`"
            )
        return name.lower()

    @field_validator("data_type", mode="before")
    @classmethod
    def _known_type(cls, given: object) -> str:
        spelling = str(given).strip().lower()
        if (match := DECIMAL.fullmatch(spelling)) and int(match[2]) <= int(match[1]) and 0 < int(match[1]) <= 38:
            return f"decimal({int(match[1])},{int(match[2])})"
        for name, spellings in TYPES.items():
            if spelling in spellings:
                return name
        raise ValueError(f"write one of {', '.join(TYPES)} or decimal(precision,scale); found `{given}`")

    @model_validator(mode="after")
    def _money_is_exact(self) -> Self:
        if self.currency and self.currency_column:
            raise ValueError("give `currency` or `currency_column`, not both")
        if self.currency and not is_currency(self.currency):
            raise ValueError(f"`currency`: `{self.currency}` is not an ISO 4217 code such as INR or USD")
        if self.is_money and self.units is None:
            raise ValueError("a money column must say `units: major` (12.50) or `units: minor` (1250)")
        if self.units and not self.is_money:
            raise ValueError("`units` needs `currency` or `currency_column`")
        if self.is_money and self.data_type != "bigint":
            raise ValueError("money is kept in whole minor units, so its `data_type` is bigint")
        return self

    @property
    def is_money(self) -> bool:
        return bool(self.currency or self.currency_column)

    @property
    def is_exact_number(self) -> bool:
        return self.data_type in ("integer", "bigint") or self.data_type.startswith("decimal")
