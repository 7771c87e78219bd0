"""A model that matches two sides. `crossfoot.match` checks its passes and columns, since a bare build runs that."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import Field, StrictInt, field_validator, model_validator

from crossfoot.declarations.settings import Names, Settings

Side = Literal["source", "target"]
SIDES: tuple[Side, Side] = ("source", "target")


class Opening(Settings):
    """Each side's balance at the end of the day before the first period."""

    day: date
    source_minor: StrictInt
    target_minor: StrictInt
    currency: str | None = None
    by: dict[str, str | int] = {}


class Matching(Settings):
    domain: str
    owner: str
    key: Names | dict[Side, Names]
    amount: str
    date: str | dict[Side, str]
    text: Names | dict[Side, Names] = []
    by: Names = []
    currency: str | dict[Side, str] | None = None
    source_names: dict[str, str] = {}
    passes: list[Any] | None = None
    carry_days: int = Field(14, ge=0)
    opening: list[Opening] = []
    ties_to_balances: bool = True
    version: int = Field(1, ge=1)
    agreed_by: str | None = None

    @field_validator("by")
    @classmethod
    def _as_the_model_has_them(cls, given: list[str]) -> list[str]:
        return [name for name in dict.fromkeys(map(str.lower, given)) if name != "currency"]

    @field_validator("opening", mode="before")
    @classmethod
    def _may_be_one(cls, given: object) -> object:
        return [given] if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _opens_each_account_once(self) -> Self:
        if any({name.lower() for name in each.by} != {*self.by} for each in self.opening):
            raise ValueError(f"the `by` of each `opening` gives a value for just these: {', '.join(self.by) or 'none'}")
        return self

    def columns(self, setting: Names | dict[Side, Names]) -> set[str]:
        """Under the names of either side."""
        names = [name for own in setting.values() for name in own] if isinstance(setting, dict) else setting
        return {each.lower() for name in names for each in (name, self.source_names.get(name, name))}


def rule_of(model: str) -> str:
    """The name of the rule that finds its overdue items."""
    return f"{model}_items_clear"
