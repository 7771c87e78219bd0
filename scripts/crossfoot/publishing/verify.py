"""Four separate questions: do the deliveries, the release, the stored files and the ledger still say what they said?"""

from collections.abc import Iterator

from crossfoot.base.failures import EngineError, LockHeldError
from crossfoot.base.machine import now
from crossfoot.base.progress import Progress
from crossfoot.base.records import Record
from crossfoot.base.sql import render
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.parsing import parse
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.publishing import Tie
from crossfoot.evidence.status import is_under_way
from crossfoot.intake.history import History
from crossfoot.intake.landed import Landing
from crossfoot.intake.landed_rows import land_rows
from crossfoot.intake.landing import check_shapes, open_intake
from crossfoot.intake.places import places_to_read_with
from crossfoot.intake.rereading import read_all_again
from crossfoot.intake.selection import Selection
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.opening import for_reading, require_every_commit
from crossfoot.ledger.runs import Run
from crossfoot.ledger.stored_files import has_its_columns
from crossfoot.publishing.build.readback import read_back
from crossfoot.publishing.erasing.copies import UNFINISHED, is_unfinished
from crossfoot.publishing.stored_state import all_problems
from crossfoot.store import Store

PROBLEMS_SHOWN = 100


class Answer(Record):
    ok: bool | None
    """None where nothing is wrong, and yet a part of the question could not be asked."""
    problems: list[str]


class DeliveriesAnswer(Answer):
    not_reread: list[str]


class StoredAnswer(Answer):
    not_named: list[str]
    given_up: list[str]
    """What an erasure has recorded as lost for good."""


class LedgerAnswer(Answer):
    entries: int
    head: str


class Verification(Record):
    ok: bool
    deliveries: DeliveriesAnswer
    readback: Answer
    stored: StoredAnswer
    ledger: LedgerAnswer


def verify(project: Project, head: str | None, progress: Progress) -> Verification:
    with for_reading(project, may_have_gaps=True) as (ledger, store):
        if is_unfinished(ledger, store):
            raise EngineError(f"{UNFINISHED}, so nothing was checked")
        catalogue, history = parse(project, store.scratch / "dbt").catalogue, History(ledger)
        store.connection.use_timezone(catalogue.timezone)
        undeclared = sorted(set(history.feeds()) - {feed.name for feed in catalogue.feeds})
        archived = [f"{feed} {each.delivery}" for feed in undeclared for each in history.deliveries(feed)]
        unnamed: list[str] = []
        given_up: list[str] = []
        deliveries = _gathered(_deliveries(store, catalogue, history, archived, progress))
        release = _gathered(_release(ledger, store, catalogue, history))
        stored = _gathered(all_problems(ledger, store, catalogue, history, unnamed, given_up))
        chain = _gathered(_original_and_copy(ledger, store, head))
        live, (entries, last_hash) = ledger.runs.live(), ledger.chain.head()
        # The other questions are asked of what the ledger names.
        is_known = entries and not chain
        return Verification(
            ok=not (deliveries or release or stored or chain),
            deliveries=DeliveriesAnswer(
                ok=_ok(deliveries, is_known and not archived), problems=deliveries, not_reread=archived
            ),
            readback=Answer(ok=_ok(release, is_known and live and ledger.releases.ties(live)), problems=release),
            stored=StoredAnswer(
                ok=_ok(stored, is_known and not (unnamed or given_up)),
                problems=stored,
                not_named=unnamed,
                given_up=given_up,
            ),
            ledger=LedgerAnswer(ok=_ok(chain, entries), problems=chain, entries=entries, head=last_hash),
        )


def _ok(problems: list[str], was_asked_in_full: object) -> bool | None:
    if problems:
        return False
    return True if was_asked_in_full else None


def _gathered(problems: Iterator[str]) -> list[str]:
    found = []
    try:
        for problem in problems:
            found.append(problem)
    except (EngineError, OSError) as error:
        # The lines after the first quote a query.
        found.append("something stored cannot be read: " + str(error).partition("\n")[0])
    return found[:PROBLEMS_SHOWN]


def _deliveries(
    store: Store, catalogue: Catalogue, history: History, archived: list[str], progress: Progress
) -> Iterator[str]:
    shapes = check_shapes(catalogue, history, Selection(hold=[feed.name for feed in catalogue.feeds], only={}))
    places = places_to_read_with(store, catalogue, history)
    landing = Landing(store.workspace.place(*catalogue.project.target.place)[1], history, places, shapes=shapes)
    intake = open_intake(store, catalogue, landing, now(), progress)
    for feed in catalogue.feeds:
        receipt = read_all_again(intake, feed)
        archived += [f"{feed.name} {d.delivery}" for d in receipt.imported if d.delivery not in receipt.considered]
        yield from (failure.message for failure in receipt.failures)
        names = {delivery.number: delivery.delivery for delivery in receipt.imported}
        for dataset in filter(history.runs, feed.datasets):
            yield from _lost_versions(store, history, dataset)
            if not history.holds_versions(dataset):
                continue
            land_rows(store, landing, intake, receipt, dataset, controls=False)
            sql = render(
                "publishing/rereading.sql",
                dataset=dataset,
                replica=history.versions(store.replica, dataset),
                landed=landing.relation(dataset.table),
                since=landing.since(dataset),
            )
            for row in store.connection.query(sql):
                yield f"delivery {names[row['number']]} would write {row['unknown']:,} rows of {dataset.label} anew"


def _lost_versions(store: Store, history: History, dataset: Dataset) -> Iterator[str]:
    versions = store.replica.versions(dataset, history.runs(dataset))
    (stored,) = store.connection.query(f"select count(*) as versions from ({versions}) as stored")
    if stored["versions"] != (committed := history.version_count(dataset)):
        yield f"{dataset.label} had {committed:,} versions committed, and holds {stored['versions']:,}"


def _release(ledger: Ledger, store: Store, catalogue: Catalogue, history: History) -> Iterator[str]:
    connection, releases, live = store.connection, store.releases, ledger.runs.live()
    if live is None:
        if releases.exist() and not is_under_way(ledger, store.run_lock):
            yield f"there is a release in {releases.place} that the ledger does not record, so it has lost entries"
        return
    (label,) = connection.query(f"select min(run_id) as run_id from {releases.live('crossfoot_release')}")
    if label["run_id"] != live.run_id:
        if is_under_way(ledger, store.run_lock):
            raise LockHeldError("a run published while this was being checked; run `crossfoot verify` again")
        remedy = (
            "run `crossfoot publish`" if ledger.runs.published(label["run_id"]) else "restore the ledger from a backup"
        )
        yield f"readers have run {label['run_id']}, and the last commit is {live.run_id}; {remedy}"
        return
    if releases.has_a_readers_writes():
        yield f"a reader has written to {releases.place}, and the others see that; run `crossfoot publish`"
    yield from _labels_and_strangers(ledger, store, live)
    for model, declared in ledger.releases.ties(live):
        tie = Tie.model_validate(declared)
        if (dataset := catalogue.datasets.get(tie.dataset)) is None:
            yield f"{model} ties to {tie.dataset}, which is no longer declared"
        elif versions := history.versions(store.replica, dataset):
            result = read_back(connection, model, releases.live(model), tie, dataset, versions, rank_all=True)
            yield from (failure.message for failure in result.failures)
    for model, output in ledger.releases.outputs(live).items():
        if not has_its_columns(ledger, store, output):
            yield f"the columns of {model} are not those released"
        elif connection.fingerprint(releases.live(model)) != output.fingerprint:
            yield f"the rows of {model} are not those released: they have been altered, unless the engine was upgraded"


def _labels_and_strangers(ledger: Ledger, store: Store, live: Run) -> Iterator[str]:
    names, label = ("feed", "delivery", "delivery_time", "held", "stale_at"), store.releases.live("crossfoot_release")
    labels = store.connection.query(f"select {', '.join(names)} from {label} where feed is not null")
    recorded = {
        each.feed: {name: getattr(each, name) for name in names} for each in ledger.deliveries.feed_states(live)
    }
    if {row["feed"]: row for row in labels} != recorded:
        yield "crossfoot_release does not say of the feeds what was released"
    for name in sorted(store.releases.live_names() - {*ledger.releases.outputs(live), "crossfoot_release"}):
        yield f"{name} is in the release, and no run put it there"


def _original_and_copy(ledger: Ledger, store: Store, head: str | None) -> Iterator[str]:
    """On a server, commands work from this machine's copy of the ledger, so both must hold."""
    files = store.log.original_files()
    original = ledger if files == ledger.files else Ledger(store.log, store.scratch, files)
    problems = list(original.chain.problems(head))
    yield from problems
    if not problems and original is not ledger:
        for problem in ledger.chain.problems():
            yield f"in the copy under {store.log.folder}, {problem}; delete the copy and it is made again"
    if not problems:
        require_every_commit(ledger, store)
