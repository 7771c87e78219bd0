"""A dataset's column: its type, its money, and how a file writes it."""

import re
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from crossfoot.base.money import is_currency
from crossfoot.declarations.layouts import DecimalMark, Expression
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
COUNTED_FORMATS = ("serial", "unix", "unix_ms")
OTHER_CURRENCIES = "default"

Decimals = Annotated[int, Field(ge=0, le=18, strict=True)]


def check_format(pattern: str, *, needs_day: bool = True) -> None:
    codes = set(re.findall(r"%-?(.?)", pattern))
    if unknown := sorted(codes - set("YymbBdjaAHIMSfgnpz%")):
        raise ValueError(f"`%{unknown[0]}` in `{pattern}` is not a supported strptime code")
    has_day = "d" in codes or not needs_day
    if not (codes & set("Yy") and ("j" in codes or (has_day and codes & set("mbB")))):
        raise ValueError(
            f"`{pattern}` lacks a year, month or day; write a strptime pattern such as %d/%m/%Y, "
            f"or one of {', '.join(COUNTED_FORMATS)}"
        )
    if "I" in codes and "p" not in codes:
        raise ValueError(f"`{pattern}` has the 12-hour `%I` without `%p` (AM or PM)")


class Column(Settings):
    NOT_FOR_USERS = ("name", "data_type")

    name: str
    data_type: str
    header: Names = []
    currency: str | None = None
    currency_column: str | None = None
    units: Literal["major", "minor"] | None = None
    decimals: Decimals | dict[str, Decimals] | None = None
    """The places that the sender's whole numbers imply, for every currency or for those named."""
    from_file_name: str | None = None
    from_heading: bool = False
    """Whether its value is that of the heading above the record, as in a report that groups its lines."""
    format: Names = []
    decimal_mark: DecimalMark | None = None
    debit: Names = []
    credit: Names = []
    direction: Names = []
    """The header of a column that says which side the amount is on."""
    debit_values: Names = ["DR", "D", "DB", "DEBIT", "DBIT"]
    credit_values: Names = ["CR", "C", "CREDIT", "CRDT"]
    debits: Literal["unsigned", "signed"] = "unsigned"
    reversals: bool = False
    """Whether a debit or a credit may have the sign opposite to its usual one, and two minus signs cancel."""
    positive: Literal["credit", "debit"] | None = None
    constant: str | None = None
    expression: Expression | None = None
    may_be_absent: bool = False
    optional: bool = False
    """A key part that may be empty."""
    values: Names = []
    """All that its cell may say on a record's line."""
    unsigned_values: Names = []
    """All that it may say where the amount has no minus."""
    personal: bool = False
    """Whether its values must stay out of the ledger, reports, messages and logs."""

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

    @field_validator("constant", mode="before")
    @classmethod
    def _as_written(cls, given: object) -> object:
        return str(given) if type(given) in (int, date) else given

    @field_validator("decimals")
    @classmethod
    def _names_currencies(cls, given: int | dict[str, int] | None) -> int | dict[str, int] | None:
        for code in given if isinstance(given, dict) else ():
            if code != OTHER_CURRENCIES and not is_currency(code):
                raise ValueError(f"`{code}` is neither an ISO 4217 code such as JPY nor `{OTHER_CURRENCIES}`")
        return given

    @field_validator("from_file_name")
    @classmethod
    def _one_group(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and re.compile(pattern).groups > 1:
                raise ValueError("put one pair of parentheses around the part of the name to take")
        except re.error as error:
            raise ValueError(f"`{pattern}` is not a regular expression: {error}") from None
        return pattern

    @field_validator("format")
    @classmethod
    def _names_a_day(cls, formats: list[str], info: ValidationInfo) -> list[str]:
        for pattern in set(formats) - set(COUNTED_FORMATS):
            # A file may be named for a month, which is then its first day.
            check_format(pattern, needs_day=not info.data.get("from_file_name"))
        return formats

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = ("header", "debit", "constant", "from_file_name", "expression")
        if len(given := [name for name in sources if getattr(self, name) not in (None, [])]) > 1:
            raise ValueError(f"give `{given[0]}` or `{given[1]}`, not both")
        if bool(self.debit) != bool(self.credit):
            raise ValueError("`debit` and `credit` go together")
        if self.direction and given not in ([], ["header"]):
            raise ValueError(f"give `direction` or `{given[0]}`, not both")
        if {value.upper() for value in self.debit_values} & {value.upper() for value in self.credit_values}:
            raise ValueError("`debit_values` and `credit_values` share a value")
        if self.expression and self.units == "major":
            raise ValueError("an `expression` sees money in minor units, so its result has `units: minor`")
        return self

    @model_validator(mode="after")
    def _settings_apply(self) -> Self:
        needs = {
            "a date or a timestamp read from the file": (("format",), self.is_moment and not self.expression),
            "a number read from the file": (
                ("decimal_mark", "debit", "direction", "positive", "reversals"),
                self.is_number and not self.expression,
            ),
            "a column read from one cell": (
                ("values", "unsigned_values"),
                not (self.is_given_by_file or self.expression or self.debit or self.from_heading),
            ),
            "text read from the file": (
                ("from_heading",),
                self.data_type == "varchar" and not (self.is_given_by_file or self.expression),
            ),
            "a column with `direction`": (("debit_values", "credit_values"), bool(self.direction)),
            "a column with `debit` or `direction`": (("debits",), bool(self.debit or self.direction)),
            "money read from the file with `units: minor`": (
                ("decimals",),
                self.units == "minor" and not self.expression,
            ),
        }
        for what, (settings, applies) in needs.items():
            for name in settings:
                if not applies and getattr(self, name) != type(self).model_fields[name].default:
                    raise ValueError(f"`{name}` is for {what}")
        return self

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

    def implied_places(self, currency: str) -> int | None:
        """What `decimals` says of a currency, if anything."""
        if isinstance(self.decimals, dict):
            return self.decimals.get(currency, self.decimals.get(OTHER_CURRENCIES))
        return self.decimals

    @property
    def is_money(self) -> bool:
        return bool(self.currency or self.currency_column)

    @property
    def is_given_by_file(self) -> bool:
        """Whether it is the same on every line of a file."""
        return self.constant is not None or self.from_file_name is not None

    @property
    def is_moment(self) -> bool:
        return self.data_type in ("date", "timestamp", "timestamptz")

    @property
    def is_number(self) -> bool:
        return self.is_exact_number or self.data_type == "double"

    @property
    def is_exact_number(self) -> bool:
        return self.data_type in ("integer", "bigint") or self.data_type.startswith("decimal")
