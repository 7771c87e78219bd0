"""What a run has landed, and the relations in which it lies."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from crossfoot.base.failures import Failure
from crossfoot.base.money import Places
from crossfoot.base.sql import identifier
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.feed_receipt import Receipt
from crossfoot.intake.history import History
from crossfoot.intake.proofs import proofs_of


@dataclass
class Landing:
    schema: str
    history: History
    places: Places
    receipts: list[Receipt] = field(default_factory=list)
    shapes: dict[str, dict[str, Any]] = field(default_factory=dict)
    is_erasing: bool = False

    @property
    def failures(self) -> list[Failure]:
        return [failure for receipt in self.receipts for failure in receipt.failures]

    @property
    def notices(self) -> list[str]:
        return [message for receipt in self.receipts for _, message in receipt.notices]

    @property
    def has_balances(self) -> bool:
        return any(proofs_of(dataset) for each in self.receipts if each.landed for dataset in each.feed.datasets)

    def receipt(self, feed: str) -> Receipt:
        return next(receipt for receipt in self.receipts if receipt.feed.name == feed)

    def relation(self, table: str) -> str:
        return identifier(self.schema, table)

    def pending(self, dataset: Dataset) -> str:
        return self.relation(f"{dataset.table}_pending")

    def since(self, dataset: Dataset) -> dict[str, int]:
        return {name: column["since"] for name, column in self.shapes[dataset.label]["columns"].items()}

    def new_versions(self, dataset: Dataset) -> str:
        return f"select {identifier_list(dataset.stored_columns)} from {self.pending(dataset)}"


def identifier_list(names: Iterable[str]) -> str:
    return ", ".join(map(identifier, names))
