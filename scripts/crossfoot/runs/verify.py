"""Four separate questions: do the deliveries, the release, the stored files and the ledger still say what they said?"""

from collections.abc import Iterator

from crossfoot.build.readback import read_back
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.publishing import Tie
from crossfoot.failures import EngineError, LockHeldError
from crossfoot.intake.history import History
from crossfoot.intake.landing import Landing, check_shapes, land_rows, open_desk
from crossfoot.intake.places import places_to_read_with
from crossfoot.intake.receipt import Desk
from crossfoot.intake.rereading import reread
from crossfoot.ledger.ledger import Ledger, chained, now
from crossfoot.local import Row
from crossfoot.progress import Progress
from crossfoot.runs.stored_state import all_problems
from crossfoot.sql import render


def verify(ledger: Ledger, catalogue: Catalogue, head: str | None, progress: Progress) -> Row:
    """An answer's `ok` is None where nothing is wrong, and yet a part of the question could not be asked."""
    engine, history = ledger.engine, History(ledger)
    engine.use_timezone(catalogue.timezone)
    shapes = check_shapes(catalogue, history, looks_back=True)
    places = places_to_read_with(engine, catalogue, history)
    landing = Landing(engine.place(*engine.project.target.place)[1], history, places, shapes=shapes)
    desk = open_desk(engine, landing, now(), progress)
    undeclared = sorted(set(history.feeds()) - {feed.name for feed in catalogue.feeds})
    archived = [f"{feed} {each.delivery}" for feed in undeclared for each in history.deliveries(feed)]
    unnamed: list[str] = []
    answers = {
        "deliveries": _answer(
            problem for feed in catalogue.feeds for problem in _deliveries(ledger, desk, landing, feed, archived)
        ),
        "readback": _answer(_release(ledger, catalogue, history)),
        "stored": _answer(all_problems(ledger, catalogue, history, unnamed)),
        "ledger": _answer(_original_and_copy(ledger, head)),
    }
    answers["deliveries"]["not_reread"] = archived
    answers["stored"]["not_named"] = unnamed
    live = ledger.live_run()
    has_ties = live and ledger.rows("from readbacks where run_id = ? limit 1", live["run_id"])
    has_run = bool(ledger.head()[0])
    unasked = {
        "deliveries": archived or not has_run,
        "readback": not has_ties,
        "stored": unnamed or not has_run,
    }
    for name, is_unasked in (unasked | {"ledger": not has_run}).items():
        if is_unasked and answers[name]["ok"]:
            answers[name]["ok"] = None
    answers["ledger"] |= dict(zip(("entries", "head"), ledger.head(), strict=True))
    return {"ok": all(answer["ok"] is not False for answer in answers.values()), **answers}


def _answer(problems: Iterator[str]) -> Row:
    found = []
    try:
        for problem in problems:
            found.append(problem)
    except (EngineError, OSError) as error:
        found.append(str(error))
    return {"ok": not found, "problems": found[:100]}


def _deliveries(ledger: Ledger, desk: Desk, landing: Landing, feed: Feed, archived: list[str]) -> Iterator[str]:
    engine, history = ledger.engine, landing.history
    receipt = reread(desk, feed)
    archived += [f"{feed.name} {d.delivery}" for d in receipt.imported if d.delivery not in receipt.considered]
    yield from (failure.message for failure in receipt.failures)
    names = {delivery.number: delivery.delivery for delivery in receipt.imported}
    for dataset in feed.datasets:
        if not (runs := history.runs(dataset)):
            continue
        yield from _lost_versions(ledger, dataset, engine.replica(dataset, runs))
        land_rows(engine, landing, desk, receipt, dataset, controls=False)
        sql = render(
            "runs/reread.sql",
            dataset=dataset,
            replica=history.versions(engine, dataset),
            landed=landing.relation(dataset.table),
            since=landing.since(dataset),
        )
        for row in engine.query(sql):
            yield f"delivery {names[row['number']]} would write {row['unknown']:,} rows of {dataset.label} anew"


def _lost_versions(ledger: Ledger, dataset: Dataset, replica: str) -> Iterator[str]:
    (stored,) = ledger.engine.query(f"select count(*) as versions from ({replica}) as stored")
    (committed,) = ledger.rows(
        "select sum(versions) as versions from version_counts inner join runs using (run_id) "
        "where outcome = 'published' and feed = ? and dataset = ?",
        dataset.feed, dataset.name,
    )  # fmt: skip
    if stored != committed:
        yield f"{dataset.label} had {committed['versions']:,} versions committed, and holds {stored['versions']:,}"


def _release(ledger: Ledger, catalogue: Catalogue, history: History) -> Iterator[str]:
    engine, live = ledger.engine, ledger.live_run()
    if live is None:
        if engine.has_a_release() and not engine.is_locked() and not ledger.is_overtaken():
            yield f"there is a release in {engine.published} that the ledger does not record, so it has lost entries"
        return
    (label,) = engine.query(f"select min(run_id) as run_id from {engine.live('crossfoot_release')}")
    if label["run_id"] != live["run_id"]:
        if engine.is_locked() or ledger.is_overtaken():
            raise LockHeldError("a run published while this was being checked; run `crossfoot verify` again")
        yield f"readers have run {label['run_id']}, and the last commit is {live['run_id']}; run `crossfoot publish`"
        return
    yield from _labels_and_strangers(ledger, live)
    for row in ledger.rows("select distinct model, tie from readbacks where run_id = ? order by model", live["run_id"]):
        tie = Tie.model_validate(row["tie"])
        if (dataset := catalogue.datasets.get(tie.dataset)) is None:
            yield f"{row['model']} ties to {tie.dataset}, which is no longer declared"
        elif versions := history.versions(engine, dataset):
            result = read_back(engine, row["model"], engine.live(row["model"]), tie, dataset, versions, rank_all=True)
            yield from (failure.message for failure in result.failures)
    for output in ledger.rows("from outputs where run_id = ?", live["run_id"]):
        columns = [[*each] for each in engine.column_types(engine.live(output["model"]), ledger.db).items()]
        if output["columns"] not in (None, columns):
            yield f"the columns of {output['model']} are not those released"
        elif engine.fingerprint(engine.live(output["model"])) != output["fingerprint"]:
            yield f"the rows of {output['model']} are not those released, unless the engine was upgraded since"


def _labels_and_strangers(ledger: Ledger, live: Row) -> Iterator[str]:
    engine, states = ledger.engine, "feed, delivery, delivery_time, held, stale_at"
    labels = engine.query(f"select {states} from {engine.live('crossfoot_release')} where feed is not null")
    recorded = ledger.rows(f"select {states} from feed_states where entry = ?", live["last_entry"])
    if {row["feed"]: row for row in labels} != {row["feed"]: row for row in recorded}:
        yield "crossfoot_release does not say of the feeds what was released"
    released = {row["model"] for row in ledger.rows("from outputs where run_id = ?", live["run_id"])}
    for name in sorted(engine.released_names() - {*released, "crossfoot_release"}):
        yield f"{name} is in the release, and no run put it there"


def _original_and_copy(ledger: Ledger, head: str | None) -> Iterator[str]:
    """On a server, commands work from this machine's copy of the ledger, so both must hold."""
    files = ledger.engine.original_ledger_files()
    problems = list(_chain(ledger if files == ledger.files else Ledger(ledger.engine, files), head))
    yield from problems
    if not problems and files != ledger.files:
        for problem in _chain(ledger, None):
            yield f"in the copy under {ledger.engine.ledger_folder}, {problem}; delete the copy and it is made again"


def _chain(ledger: Ledger, head: str | None) -> Iterator[str]:
    digests = {row["entry"]: row["digest"] for row in ledger.rows(render("ledger/digest.sql", lines="lines"))}
    seals = {row["entry"]: row for row in ledger.rows("from seals")}
    previous = ""
    for entry in range(1, max([0, *digests, *seals]) + 1):
        seal = seals.get(entry)
        if seal is None or entry not in digests:
            yield f"entry {entry} is missing"
        elif seal["hash"] != chained(seal["previous"], entry, digests[entry]):
            yield f"entry {entry} has been altered"
        elif seal["previous"] != previous and entry - 1 in seals:
            yield f"entry {entry} does not follow from the entry before it"
        previous = seal["hash"] if seal else ""
    if head and not any(seal["hash"] == head for seal in seals.values()):
        yield f"no entry has the hash {head}, so the ledger was cut short or rewritten since that was printed"
