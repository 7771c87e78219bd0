"""A published model, the position that people sign, and the figures that tie back to a dataset."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from crossfoot.declarations.matching import Matching
from crossfoot.declarations.settings import Names, Settings


def _pairs(given: object) -> object:
    """A list names columns that are called the same on both sides."""
    names = [given] if isinstance(given, str) else given
    return {name: name for name in names} if isinstance(names, list) else names


Pairs = Annotated[dict[str, str], BeforeValidator(_pairs)]


class Position(Settings):
    domain: str
    date: str
    by: Names = []
    sums: Names = []
    quantities: Names = []
    """Those of `sums` that are not money."""
    currency: str | None = None
    currency_column: str | None = None


class Money(Settings):
    """What the macro `money_of` says of a column. One that is not money may still be grouped by currency."""

    is_money: bool = False
    currency: str | None = None
    currency_column: str | None = None
    problem: str | None = None
    """Why the currency of an amount is not known."""


class Tie(Settings):
    NOT_FOR_USERS = ("money",)

    dataset: str
    sums: Pairs = {}
    """The model's column, and the dataset's column or SQL that it must total."""
    by: Pairs = {}
    count: bool | str = False
    """True when the model has a row for each record, or the model's column that counts them."""
    where: str | None = None
    model_where: str | None = None
    version: int = Field(1, ge=1)
    agreed_by: str | None = None
    money: dict[str, Money] = {}
    """For each sum. A run works it out, and the ledger keeps it for `verify`."""

    @model_validator(mode="after")
    def _ties_something(self) -> Self:
        if not self.sums and not self.count:
            raise ValueError("a tie needs `sums` or `count`")
        return self


class Publication(Settings):
    NOT_FOR_USERS = ("node", "name")

    node: str
    name: str
    publish: bool = False
    position: Position | None = None
    matching: Matching | None = None
    ties: list[Tie] = []
    remembers: bool = False
    """Whether an incremental model is meant to keep rows that its query no longer gives."""

    @model_validator(mode="after")
    def _is_published(self) -> Self:
        if (self.position or self.ties) and not self.publish:
            raise ValueError("`position` and `ties` need `publish: true`")
        if self.matching and not self.publish:
            raise ValueError("`matching` needs `publish: true`, since only a published match lasts")
        if self.matching and self.position:
            raise ValueError("a model with `matching` takes no `position`: its statement is what is signed")
        if any(tie.money for tie in self.ties):
            raise ValueError("a tie takes no `money`; declare a currency on the model's column")
        return self
