"""Rebuild a past run in scratch space, and say whether it comes out the same."""

from typing import TypeVar

from crossfoot.build import inputs
from crossfoot.failures import RefusedError
from crossfoot.intake.order import manifest_digest
from crossfoot.intake.selection import Selection
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.progress import Progress
from crossfoot.project.dbt import Dbt
from crossfoot.runs.attempt import Attempt

K = TypeVar("K")


def replay(ledger: Ledger, dbt: Dbt, run_id: str, progress: Progress) -> Row:
    run = ledger.run(run_id)
    if run["outcome"] not in ("published", "blocked") or run["first_entry"] == run["last_entry"]:
        raise RefusedError(f"run {run_id} never finished a build, so there is nothing to compare with")
    then, again = ledger.through(run["last_entry"]), ledger.through(run["first_entry"])
    inputs.restore_seeds(then, dbt.catalogue, ledger.engine.scratch)
    options = run["options"]
    selection = Selection(options["through"], options["hold"], only=run["considered"])
    Attempt(again, run_id, run["clock"], progress).rehearse(dbt, selection, options["full_refresh"])

    before, after = _results(then, run_id), _results(again, run_id)
    differences = [
        {"what": name, "then": before.get(name), "now": after.get(name)} for name in _differing(before, after)
    ]
    was, now = inputs.recorded(then) | _deliveries(then, run_id), inputs.recorded(again) | _deliveries(again, run_id)
    # Today's declaration may refuse a delivery that arrived as it did then.
    is_intact = not again.rows("from failures where run_id = ? and class = 'transfer'", run_id)
    if is_intact and _manifests_are_unchanged(then, dbt, run_id):
        now = _deliveries(then, run_id) | now
    changed = _differing(was, now)
    return {
        "run_id": run_id,
        "identical": not differences,
        "differences": differences,
        "data_differs": [name for role, name in changed if role != "code"],
        "code_differs": [name for role, name in changed if role == "code"],
    }


def _differing(before: dict[K, str], after: dict[K, str]) -> list[K]:
    return sorted((name for name in before.keys() | after.keys() if before.get(name) != after.get(name)), key=str)


def _deliveries(ledger: Ledger, run_id: str) -> inputs.Inputs:
    offers = ledger.rows("from offers where run_id = ?", run_id)
    changed = ledger.rows("from failures where run_id = ? and code = 'DELIVERY_CHANGED'", run_id)
    return {
        ("data", f"{row['feed']} delivery {row['delivery']}"): row.get("digest", "changed") for row in offers + changed
    }


def _manifests_are_unchanged(ledger: Ledger, dbt: Dbt, run_id: str) -> bool:
    folders = {feed.name: ledger.engine.project.root / feed.deliveries for feed in dbt.catalogue.feeds}
    offers = ledger.rows("from offers where run_id = ?", run_id)
    return all(
        o["feed"] in folders and manifest_digest(folders[o["feed"]] / o["delivery"]) == o["digest"] for o in offers
    )


def _results(ledger: Ledger, run_id: str) -> dict[str, str]:
    rows = ledger.rows(
        "select 'verdict' as what, outcome || ', ' || rows_added || ' versions added' as result from runs where "
        "run_id = $1 "
        "union all select 'table ' || model, fingerprint from outputs where run_id = $1 "
        "union all select 'rule ' || rule, concat_ws(', ', result, findings || ' found', 'digest ' || digest) "
        "from rule_results where run_id = $1 "
        "union all select 'failures ' || code, count(*)::varchar from failures where run_id = $1 group by code",
        run_id,
    )
    return {row["what"]: row["result"] for row in rows}
