"""A declaration in the making: its settings, why any of them is only a guess, and what is left to ask."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from crossfoot.base.failures import UsageError
from crossfoot.base.money import is_currency
from crossfoot.declarations.feeds import inbox_problem
from crossfoot.declarations.layouts import encoding_name
from crossfoot.declarations.settings import known_zone


@dataclass(frozen=True)
class Hints:
    """What the user has said of the file."""

    feed: str | None = None
    dataset: str | None = None
    inbox: str | None = None
    currency: str | None = None
    timezone: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    dates: Literal["day-first", "month-first", "year-first"] | None = None
    units: Literal["major", "minor"] | None = None

    def checked(self) -> "Hints":
        for option, name in (("--feed", self.feed), ("--dataset", self.dataset)):
            if name is not None and not re.fullmatch(r"[a-z][a-z0-9_]{0,45}", name):
                raise UsageError(
                    f"{option}: write up to 46 lower-case letters, digits and underscores, starting with a letter"
                )
        if self.currency is not None and not is_currency(self.currency.upper()):
            raise UsageError(f"--currency: `{self.currency}` is not an ISO 4217 code such as INR or USD")
        if self.inbox is not None and (problem := inbox_problem(self.inbox)):
            raise UsageError(f"--inbox: {problem}")
        if self.timezone is not None:
            known_zone(self.timezone, "--timezone")
        try:
            encoding = None if self.encoding is None else encoding_name(self.encoding)
        except ValueError as error:
            raise UsageError(f"--encoding: {error}") from None
        return replace(self, currency=self.currency and self.currency.upper(), encoding=encoding)


@dataclass(eq=False)
class Block:
    """Settings that stand together in the YAML."""

    settings: dict[str, Any] = field(default_factory=dict)
    guesses: dict[str, str] = field(default_factory=dict)

    def guess(self, name: str, value: object, why: str) -> None:
        self.settings[name] = value
        self.guesses[name] = why


@dataclass(eq=False)
class DraftColumn(Block):
    name: str = ""
    data_type: str = "varchar"
    is_summed: bool = False
    """Whether it is money whose total means something, as a balance's does not."""

    @property
    def is_money(self) -> bool:
        return "units" in self.settings


@dataclass
class Draft:
    feed: str
    name: str
    feed_block: Block
    dataset_block: Block
    columns: list[DraftColumn]
    proofs: list[str]
    """What the sample's own arithmetic showed."""
    questions: list[str]
    is_from_part: bool
    """Whether the file was too long for all its lines to be looked at."""

    def guesses(self) -> list[dict[str, Any]]:
        blocks = [("feed", self.feed_block), ("dataset", self.dataset_block), *((c.name, c) for c in self.columns)]
        return [
            {"of": of, "setting": name, "value": block.settings.get(name, getattr(block, name, None)), "why": why}
            for of, block in blocks
            for name, why in block.guesses.items()
        ]
