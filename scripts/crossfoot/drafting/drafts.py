"""A declaration in the making: its settings, and why any of them is only a guess."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Hints:
    """What the user said on the command line."""

    feed: str | None = None
    dataset: str | None = None
    currency: str | None = None
    timezone: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    dates: Literal["day-first", "month-first"] | None = None


@dataclass
class Block:
    """Settings that stand together in the YAML."""

    settings: dict[str, Any] = field(default_factory=dict)
    guesses: dict[str, str] = field(default_factory=dict)

    def guess(self, name: str, value: object, why: str) -> None:
        self.settings[name] = value
        self.guesses[name] = why


@dataclass
class DraftColumn(Block):
    name: str = ""
    data_type: str = "varchar"
    values: list[str] = field(default_factory=list)
    """The sample's cells, empty ones included."""
    source: str = ""
    """How a setting names its column in the file."""

    @property
    def filled(self) -> list[str]:
        return [value for value in self.values if value]

    @property
    def is_money(self) -> bool:
        return "units" in self.settings

    @property
    def is_balance(self) -> bool:
        return "balance" in self.name or "saldo" in self.name


@dataclass
class Draft:
    feed: str
    name: str
    feed_block: Block
    dataset_block: Block
    columns: list[DraftColumn]

    def guesses(self) -> list[dict[str, Any]]:
        blocks = [("feed", self.feed_block), ("dataset", self.dataset_block), *((c.name, c) for c in self.columns)]
        return [
            {"of": of, "setting": name, "value": block.settings.get(name, getattr(block, name, None)), "why": why}
            for of, block in blocks
            for name, why in block.guesses.items()
        ]
