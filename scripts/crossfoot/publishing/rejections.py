"""`on_failure: hold`. The run that rejects a feed is blocked and recorded, and a second publishes without that feed."""

from collections.abc import Collection

from crossfoot.base import local
from crossfoot.dbt_bridge.catalogue import GATE_MODELS, Catalogue
from crossfoot.declarations.matching import rule_of
from crossfoot.declarations.rules import Rule
from crossfoot.intake.history import History
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.runs import FailureLine


def feeds_to_hold(ledger: Ledger, catalogue: Catalogue) -> set[str]:
    """Those that the drafted failures reject, if nothing else is wrong and each of them may be held."""
    blamed = f"select distinct if(class = 'pipeline', null, feed) as feed from ({ledger.draft.as_query(FailureLine)})"
    feeds = {row["feed"] for row in local.rows(ledger.db, blamed)}
    # A feed that is being read again is no longer declared as its stored records were read.
    may_be_held = (feed.name for feed in catalogue.feeds if feed.on_failure == "hold")
    return feeds if feeds <= {name for name in may_be_held if not History(ledger).remedies(name).reread} else set()


def suspend_comparisons(catalogue: Catalogue, rejected: Collection[str]) -> list[Rule]:
    """A rule that compares a held feed with anything newer would find only that the feed is behind."""
    of_matches = {rule_of(catalogue.nodes[node].alias) for node in catalogue.matchings}
    suspended = []
    for rule in (each for each in catalogue.rules if each.node):
        test = catalogue.nodes[rule.node]
        is_behind = any(feed.name in rejected for feed in catalogue.feeds_behind(test.unique_id))
        has_two_sides = len({*test.depends_on.nodes} - {*GATE_MODELS}) > 1 or rule.name in of_matches
        held = {source.unique_id for source in catalogue.sources.values() if source.source_name in rejected}
        if is_behind and has_two_sides and catalogue.roots(test.unique_id) - held:
            # It still runs, and what follows it in the DAG is built whatever it finds.
            test.config.severity = "warn"
            suspended.append(rule)
    return suspended
