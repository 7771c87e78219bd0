"""Rebuild a past run in scratch space, and say whether it comes out the same."""

from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar

from crossfoot.base.failures import CLASSES, EngineError, RefusedError
from crossfoot.base.progress import Progress
from crossfoot.base.records import Record
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.parsing import parse
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.feeds import Feed
from crossfoot.evidence import inputs
from crossfoot.intake.history import History, checkpoint
from crossfoot.intake.order import manifest_digest
from crossfoot.intake.remedies import WITHDRAWN
from crossfoot.intake.rereading import as_declared_for
from crossfoot.intake.selection import Selection
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.opening import for_reading
from crossfoot.ledger.releases import Inputs
from crossfoot.publishing.attempt import Attempt

K = TypeVar("K")
FAILURES_READ = 100


class OtherResult(Record):
    what: str
    then: str | None
    now: str | None


class Replay(Record):
    run_id: str
    identical: bool
    differences: list[OtherResult]
    data_differs: list[str]
    code_differs: list[str]


def replay(project: Project, run_id: str, progress: Progress) -> Replay:
    with for_reading(project) as (ledger, store):
        run = ledger.runs.named(run_id)
        if run.outcome not in ("published", "blocked") or run.first_entry == run.last_entry:
            raise RefusedError(f"run {run_id} never finished a build, so there is nothing to compare with")
        dbt = parse(project, store.scratch / "dbt")
        then, again = ledger.through(run.last_entry), ledger.through(run.first_entry)
        _declare_as_before_a_reread(dbt.catalogue, ledger, then)
        for feed in dbt.catalogue.feeds:
            if folder := _with_the_withdrawn(feed, project.root, store.scratch, ledger, then, run_id):
                dbt.catalogue.declare(feed.model_copy(update={"deliveries": str(folder)}))
        inputs.restore_seeds(then, dbt.catalogue, store.scratch)
        options, erased = run.options, ledger.remedies.erasures(after=run.last_entry)
        selection = Selection(
            options["through"],
            options["hold"],
            run.considered,
            options.get("rejected", {}),
            "erases" in options,
            erased,
        )
        Attempt(project, store, again, run_id, run.clock, progress).rehearse(
            dbt, selection, run.options["full_refresh"]
        )
        _require_what_it_built_on(then, again, run_id)
        found = _compared(then, again, dbt.catalogue, run_id)
        since = [f"what {each.person} erased of {each.feed}.{each.subject}" for each in erased if not found.identical]
        return replace(found, data_differs=[*found.data_differs, *dict.fromkeys(since)])


def _require_what_it_built_on(then: Ledger, again: Ledger, run_id: str) -> None:
    def damage(ledger: Ledger) -> set[str]:
        failures = ledger.runs.failures(ledger.runs.named(run_id), FAILURES_READ)
        return {each.message for each in failures if each.code == "STORE_ALTERED"}

    if lost := sorted(damage(again) - damage(then)):
        raise EngineError(f"run {run_id} cannot be replayed: {'; '.join(lost)}")


def _declare_as_before_a_reread(catalogue: Catalogue, ledger: Ledger, then: Ledger) -> None:
    """The versions that a run built on can be read only by the key and the types that they were stored with."""
    head, history = then.chain.head()[0], History(then)
    reread = {each.feed for each in ledger.remedies.rewinds() if each.reread and each.entry > head}
    recorded = {each["name"]: Feed.model_validate(each) for each in then.deliveries.declared_feeds() or []}
    for feed in (each for each in catalogue.feeds if each.name in reread):
        last = checkpoint(history.deliveries(feed.name))
        if old := recorded.get(feed.name) or (last and as_declared_for(last, feed, history)):
            datasets = [each for each in old.datasets if each.label in catalogue.sources]
            catalogue.declare(old.model_copy(update={"datasets": datasets, "deliveries": feed.deliveries}))


def _with_the_withdrawn(
    feed: Feed, root: Path, scratch: Path, ledger: Ledger, then: Ledger, run_id: str
) -> Path | None:
    """A folder of links, in which what has been withdrawn since stands in place of any correction."""
    offers = (*then.deliveries.imported(), *then.deliveries.offered_to(run_id))
    had = {(each.delivery, each.digest) for each in offers if each.feed == feed.name}
    wanted, folder = dict(had & History(ledger).remedies(feed.name).withdrawn.keys()), root / feed.deliveries
    if not wanted or not folder.is_dir():
        return None
    links = Path(mkdtemp(dir=scratch))
    for path in (path for path in folder.iterdir() if path.name not in wanted):
        (links / path.name).symlink_to(path.resolve())
    for name, digest in wanted.items():
        candidates = (folder / name, *folder.glob(f"{WITHDRAWN}*"))
        if kept := next((path for path in candidates if manifest_digest(path) == digest), None):
            (links / name).symlink_to(kept.resolve())
    return links


def _compared(then: Ledger, again: Ledger, catalogue: Catalogue, run_id: str) -> Replay:
    before, after = _results(then, run_id), _results(again, run_id)
    differences = [
        OtherResult(what=name, then=before.get(name), now=after.get(name)) for name in _differing(before, after)
    ]
    was, now = (each.releases.inputs() | _deliveries(each, run_id) for each in (then, again))
    # Today's declaration may refuse a delivery that arrived as it did then.
    is_intact = again.runs.failure_counts(again.runs.named(run_id)).keys().isdisjoint(CLASSES["transfer"])
    if is_intact and _manifests_are_unchanged(then, catalogue, run_id):
        now = _deliveries(then, run_id) | now
    changed = _differing(was, now)
    return Replay(
        run_id=run_id,
        identical=not differences,
        differences=differences,
        data_differs=[name for role, name in changed if role != "code"],
        code_differs=[name for role, name in changed if role == "code"],
    )


def _differing(before: dict[K, str], after: dict[K, str]) -> list[K]:
    return sorted((name for name in before.keys() | after.keys() if before.get(name) != after.get(name)), key=str)


def _deliveries(ledger: Ledger, run_id: str) -> Inputs:
    digests = {f"{each.feed} delivery {each.delivery}": each.digest for each in ledger.deliveries.offered_to(run_id)}
    for each in ledger.runs.changed_deliveries(ledger.runs.named(run_id)):
        digests[f"{each.feed} delivery {each.delivery}"] = "changed"
    return {("data", name): digest for name, digest in digests.items()}


def _manifests_are_unchanged(ledger: Ledger, catalogue: Catalogue, run_id: str) -> bool:
    folders = {feed.name: catalogue.project.root / feed.deliveries for feed in catalogue.feeds}
    return all(
        each.feed in folders and manifest_digest(folders[each.feed] / each.delivery) == each.digest
        for each in ledger.deliveries.offered_to(run_id)
    )


def _results(ledger: Ledger, run_id: str) -> dict[str, str]:
    run = ledger.runs.named(run_id)
    found = {"verdict": f"{run.outcome}, {run.rows_added} versions added"}
    found |= {f"table {model}": output.fingerprint for model, output in ledger.releases.outputs(run).items()}
    for each in ledger.rules.results(run.last_entry):
        found[f"rule {each.rule}"] = f"{each.result}, {each.findings} found" + (
            f", digest {each.digest}" if each.digest else ""
        )
    return found | {f"failures {code}": str(count) for code, count in ledger.runs.failure_counts(run).items()}
