"""The balances that the senders behind one side have stated."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from crossfoot.base import local
from crossfoot.base.record_wording import GROUP_PART
from crossfoot.base.sql import render
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.match_models import BuiltSide
from crossfoot.intake.landed import Landing
from crossfoot.intake.proofs import proofs_of
from crossfoot.ledger.deliveries import Balance
from crossfoot.ledger.ledger import Ledger


@dataclass(frozen=True)
class Stated:
    group: Mapping[str, str]
    currency: str
    closing: int
    moved: int
    """Since its first opening."""
    other_closing: int
    """The same as `closing`, unless the last file can be read in either order."""

    def may_be_of(self, group: Mapping[str, str | None], currency: str | None) -> bool:
        return currency == self.currency and all(group.get(name, value) == value for name, value in self.group.items())


def stated_balances(ledger: Ledger, catalogue: Catalogue, landing: Landing, side: BuiltSide) -> Iterator[Stated]:
    query = render("evidence/matches/stated_balances.sql", drafted=ledger.draft.as_query(Balance))
    for label, source in catalogue.sources.items():
        dataset = catalogue.datasets[label]
        proof = next((each for each in proofs_of(dataset) if not each.covers), None)
        if source.unique_id not in side.datasets or not proof or not dataset.column(proof.amount).is_money:
            continue
        checkpoint = len(landing.receipt(dataset.feed).imported)
        for row in local.rows(ledger.db, query, dataset.feed, dataset.name, proof.name, checkpoint):
            group = {name.lower(): value.replace("''", "'") for name, value in GROUP_PART.findall(row["balance_group"])}
            other = row["closing"] if row["other_closing"] is None else row["other_closing"]
            yield Stated(group, row["currency"], int(row["closing"]), int(row["moved"] or 0), int(other))


def together(stated: list[Stated]) -> Stated:
    figures = (sum(getattr(each, name) for each in stated) for name in ("closing", "moved", "other_closing"))
    return Stated({}, stated[0].currency, *figures)
