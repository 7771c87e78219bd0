"""The balances that prove a dataset's lines, and the figures from earlier runs that the gate carries on from."""

from dataclasses import dataclass, field

from crossfoot.declarations.datasets import Dataset


@dataclass
class Proof:
    """One chain of balances for each group of `grain`."""

    name: str
    amount: str
    grain: list[str]
    column: str | None = None
    """A running balance."""
    control: int | None = None
    """Otherwise, the control that gives openings and closings."""
    covers: str | None = None
    tables: list[str] = field(default_factory=list)
    follows_checkpoint: bool = False
    """Whether the ledger has no closing to follow, so that the checkpoint's own must be read."""


def proofs_of(dataset: Dataset) -> list[Proof]:
    proofs = []
    if balance := dataset.balance:
        currency = dataset.column(balance.of).currency_column
        grain = list(dict.fromkeys([*balance.by, *filter(None, [currency])]))
        proofs.append(Proof(_name(balance.column, grain), balance.of, grain, column=balance.column))
    for index, control in enumerate(dataset.controls):
        if control.proves_continuity:
            # Balances by day are one account's, day after day.
            grain = [name for name in dataset.grain(control) if not dataset.column(name).is_moment]
            name = _name(f"balances of {control.sums[0]}", grain, control.covers)
            if all(proof.name != name for proof in proofs):
                table = f"{dataset.table}_c{index}"
                proofs.append(Proof(name, control.sums[0], grain, control=index, covers=control.covers, tables=[table]))
    return proofs


def _name(what: str, grain: list[str], covers: str | None = None) -> str:
    """The ledger keeps closings under it, so it changes with whatever would make them another chain's."""
    return " ".join(filter(None, [what, f"by {', '.join(grain)}" if grain else None, covers and f"where {covers}"]))
