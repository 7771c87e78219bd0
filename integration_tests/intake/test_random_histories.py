"""Random histories against the oracle. Each history is a feed of one project, so that one build judges them all."""

import shutil
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from crossfoot.base.failures import CLASSES, EXIT_CODES
from harness import as_csv, column, dataset, money
from history_oracle import place
from history_senders import runs

QUICK, LONG = (1, 12, 3), [(2, 27, 6), (3, 27, 6)]
NOT_OF_THESE_FEEDS = {"GATE_FAILED", "FILE_UNREAD", "BALANCE_BREAK", "OVERLAP_MISMATCH"}
FIELDS = "id, part, version, branch, amount_minor"


def declare(box, name, declared):
    columns = ["id", column("part", optional=True) if declared.key == "optional" else "part"]
    columns += [column("version", "integer"), "branch", money(), *["note"] * declared.has_note]
    settings = {
        "key": ["id"] if declared.key == "single" else ["id", "part"],
        "version": "version" if declared.versioned else None,
        "mode": "snapshot" if declared.mode == "snapshot" else None,
        "replaces_by": ["branch"] if declared.mode == "replaces_by" else None,
        "allow_empty": declared.allow_empty,
        "row_count_band": declared.band and list(declared.band),
        "controls": [
            {"resource": scope, "scope": scope, "by": ["branch"], "count": "n", "sums": ["amount_minor"]}
            for scope in declared.scopes
        ],
    }
    box.feed(name, dataset("sales", columns, **{name: value for name, value in settings.items() if value}))
    box.current(name, "sales", alias=name)


def major(minor):
    return str(Decimal(minor).scaleb(-2))


def deliver(box, feed, delivery):
    damage = delivery.damage
    header = ["id", "part", "version", "branch", "price" if damage == "lost column" else "amount", "note"]
    rows = [row._replace(amount=major(row.amount) + "5" * (damage == "fraction")) for row in delivery.rows]
    files = {"sales": as_csv([header, *rows])}
    for scope, claimed in delivery.claims.items():
        files[scope] = [["branch", "n", "amount"], *([branch, n, major(sum)] for branch, (n, sum) in claimed.items())]
    manifest = {"sequence": delivery.sequence}
    if delivery.created is not None:
        manifest["created"] = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=delivery.created)).isoformat()
    claims = {"sales": {"rows": len(rows) + (damage == "row count")}}
    folder = box.deliver(feed, delivery.name, files, claims, **manifest)
    if damage in ("digest", "cut manifest"):
        file = folder / ("sales.csv" if damage == "digest" else "datapackage.json")
        file.write_bytes(file.read_bytes()[:-2])
    if damage in ("lost file", "no manifest"):
        (folder / ("sales.csv" if damage == "lost file" else "datapackage.json")).unlink()


def lay_out(box, feeds, written):
    wanted = {(name, folder): each for name, feed in feeds.items() for folder, each in feed.folders.items()}
    for name, feed in feeds.items():
        declare(box, name, feed.declared)
    for name, folder in written.keys() - wanted.keys():
        shutil.rmtree(box.root / "deliveries" / name / folder)
    for (name, folder), delivery in wanted.items():
        if written.get((name, folder)) != delivery:
            deliver(box, name, delivery)
    return wanted


def compare_failures(box, result, verdicts):
    found = box.evidence(f"select feed, delivery, code from failures where run_id = '{result.json['run_id']}'")
    assert {feed for feed, _, _ in found} == {name for name, verdict in verdicts.items() if verdict.codes}, result.out
    for name, verdict in verdicts.items():
        own = [(delivery, code) for feed, delivery, code in found if feed == name]
        codes = {code for delivery, code in own if delivery == verdict.delivery}
        assert codes == verdict.codes if verdict.is_exact else codes >= verdict.codes, (name, verdict.delivery, own)
        if own and verdict.codes != {"DELIVERY_CHANGED"}:
            assert min((delivery for delivery, _ in own), key=place) == verdict.delivery, (name, own)
    assert result.code == next(EXIT_CODES[name] for name in CLASSES if {c for *_, c in found} & set(CLASSES[name]))


def compare_rows(box, name, declared, replica):
    note = "note" if declared.has_note else "null"
    current = box.published(f"select {FIELDS}, {note} from {name}")
    assert sorted(current, key=repr) == sorted(map(tuple, replica.current().values()), key=repr), name
    expected = [
        (*version.row, version.number, revision, version.deleted, version.delivery)
        for history in replica.versions.values()
        for revision, version in enumerate(history, 1)
    ]
    # Until a segment has the later column, it cannot be asked for.
    note = "note" if any(row[5] for row in expected) else "null"
    stored = []
    if any(box.home.glob(f"replica/{name}_sales_*/*")):
        stored = box.replica(name, "sales", f"{FIELDS}, {note}, _version, _revision, _deleted, _delivery")
    assert sorted(stored, key=repr) == sorted(expected, key=repr), name


@pytest.mark.parametrize(
    "size",
    [pytest.param(QUICK, marks=pytest.mark.stories), *(pytest.param(size, marks=pytest.mark.soak) for size in LONG)],
    ids=str,
)
def test_crossfoot_agrees_with_the_oracle(sandbox, size):
    written = {}
    for run in runs(*size):
        written = lay_out(sandbox, run.feeds, written)
        if run.waivers:
            sandbox.waive(run.waivers)
        options = [f"--hold={name}" for name in run.hold] + [f"--through={f}={d}" for f, d in run.through.items()]
        verdicts, before = run.verdicts(), sandbox.committed()
        result = sandbox.publish(*options)
        if any(verdict.codes for verdict in verdicts.values()):
            compare_failures(sandbox, result, verdicts)
            assert sandbox.committed() == before
            continue
        result.ok()
        replicas = {name: verdicts[name].replica if name in verdicts else f.replica for name, f in run.feeds.items()}
        for name, replica in replicas.items():
            compare_rows(sandbox, name, run.feeds[name].declared, replica)
        assert result.json["rows_added"] == sum(verdict.added for verdict in verdicts.values())
        imported = sorted((name, each.name) for name, replica in replicas.items() for each in replica.imported)
        assert sandbox.evidence("select feed, delivery from deliveries order by all") == imported


def test_the_long_histories_hold_every_failure_change_and_way_out():
    codes, changes, waived, limits, late = set(), set(), set(), set(), set()
    for size in LONG:
        for run in runs(*size):
            codes |= {code for verdict in run.verdicts().values() for code in verdict.codes}
            late |= {run.feeds[name].declared.mode for name, v in run.verdicts().items() if v.late and not v.codes}
            waived |= {code for _, _, code in run.waivers}
            limits |= {name for name in ("hold", "through") if getattr(run, name)}
        histories = [history for feed in run.feeds.values() for history in feed.replica.versions.values()]
        changes |= {version.change for history in histories for version in history}
    assert codes == {*CLASSES["transfer"], *CLASSES["data"]} - NOT_OF_THESE_FEEDS
    assert changes == {"new", "changed", "filled", "deleted", "returned"}
    assert waived == {None, "DELIVERY_OUT_OF_ORDER", "SEQUENCE_GAP", "ROW_COUNT_OUT_OF_BAND", "EMPTY_DATASET"}
    assert limits == {"hold", "through"}
    assert late == {"changes", "snapshot", "replaces_by"}
