"""Old entries and versions are bound into volumes, and old events are left in their files. All reads the same."""

import errno
import fcntl
import os
import shutil
import time
from contextlib import contextmanager

import duckdb
import pytest

import way_back_story as story
from crossfoot.base.failures import EngineError
from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.kept_open import KeptOpen
from crossfoot.ledger.opening import for_appending, for_reading
from crossfoot.store import volumes
from crossfoot.store.duckdb.disk import flush
from fault_hooks import at, compact_eagerly, kill
from harness import Sandbox, column, dataset, money
from stored_projects import stored_shop, twins

LINES = "from lines order by entry, line"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """Eleven entries, of which 1 to 8 and then 9 and 10 are due to be bound."""
    monkeypatch.setattr(volumes, "SIZES", (8, 2))
    box = stored_shop(tmp_path)
    add_entries(box, 11)
    return box


@contextmanager
def ledger_of(box, opening=for_reading, **options):
    with opening(Project(box.root), **options) as (ledger, _):
        yield ledger


def add_entries(box, last):
    with ledger_of(box, for_appending) as ledger:
        while ledger.last_entry < last:
            ledger.draft.note("test", f"entry {ledger.last_entry + 1}")
            ledger.append()


def bind(box, days_later=0):
    for file in (box.home / "ledger").glob("*-*.parquet"):
        os.utime(file, (time.time() - days_later * 86400,) * 2)
    with ledger_of(box, for_appending) as ledger:
        ledger.bind()
    return sorted("-".join(part.lstrip("0") for part in file.stem.split("-")) for file in files_of(box))


def files_of(box):
    return sorted((box.home / "ledger").glob("*.parquet"))


def what_is_read(box):
    with ledger_of(box) as ledger:
        assert list(ledger.chain.problems()) == []
        own = [each.db.execute(LINES).fetchall() for each in (ledger, ledger.through(5))]
    return own, box.books.exceptions(), box.evidence("from seals order by entry"), box.evidence("from runs")


@pytest.mark.parametrize("last", [0, 1, 50, 51, 499, 501, 5001, 23_651])
def test_each_entry_is_in_one_of_few_files(last):
    spans = list(volumes.spans(last))
    assert [entry for span in spans for entry in range(span.first, span.last + 1)] == list(range(1, last + 1))
    assert len(spans) <= 72 and all(span.first == span.last for span in spans[-1:])


def test_a_bound_ledger_reads_as_before_and_what_it_replaces_stays_for_a_day(shop):
    before = what_is_read(shop)
    assert before[0][1] == [line for line in before[0][0] if line[0] <= 5]
    assert len(bind(shop)) == len(bind(shop, days_later=0.9)) == 13
    assert what_is_read(shop) == before
    assert bind(shop, days_later=1.1) == ["1-8", "11", "9-10"]
    assert what_is_read(shop) == before


def test_a_rehearsal_on_a_part_of_a_volume_sees_none_of_its_later_entries(shop):
    bind(shop)
    with ledger_of(shop) as ledger:
        past = ledger.through(5)
        past.draft.note("test", "rehearsed")
        past.absorb(past.seal())
        assert past.db.execute("select entry, message from notices where entry > 5").fetchall() == [(6, "rehearsed")]
        assert past.db.execute("select max(entry) from lines").fetchall() == [(6,)]


def test_a_ledger_that_is_kept_open_follows_into_the_volumes(shop):
    kept = KeptOpen()
    with kept.for_reading(Project(shop.root)):
        add_entries(shop, 17)
    bind(shop)
    assert bind(shop, days_later=2) == ["1-8", "17", "9-16"]
    with kept.for_reading(Project(shop.root)) as (followed, _), ledger_of(shop) as fresh:
        for query in (LINES, "from notices order by entry, line"):
            assert followed.db.execute(query).fetchall() == fresh.db.execute(query).fetchall()


def test_damage_to_a_volume_is_found(shop):
    bind(shop)
    bind(shop, days_later=2)
    volume = files_of(shop)[0]
    with duckdb.connect() as db:
        db.execute(f"create table t as select * replace (replace(body, 'entry 5', 'other') as body) from '{volume}'")
        db.execute(f"copy t to '{volume}'")
    with pytest.raises(EngineError, match="entry 5 has been altered"):
        shop.books.exceptions()
    volume.unlink()
    with pytest.raises(EngineError, match="entries are missing"):
        shop.books.exceptions()


def test_entries_around_a_lost_one_are_not_bound(shop):
    files_of(shop)[4].unlink()
    with ledger_of(shop, may_have_gaps=True) as ledger:
        ledger.bind()
    assert len(files_of(shop)) == 10


def test_a_volume_that_does_not_read_back_is_not_added(shop, monkeypatch):
    write = volumes.write
    monkeypatch.setattr(volumes, "write", lambda db, lines, file: write(db, f"from ({lines}) where entry <> 3", file))
    with pytest.raises(EngineError, match="does not read back"):
        bind(shop)
    assert len(files_of(shop)) == 11


def test_a_file_system_without_hard_links_is_named(shop, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(EngineError, match="without hard links"):
        add_entries(shop, 12)


def test_macos_is_asked_to_empty_the_drives_cache(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, request: asked.append(request))
    flush(tmp_path)
    assert asked == [51]


@pytest.mark.stories
def test_bound_versions_survive_a_kill_a_backup_a_replay_and_an_erasure(sandbox, tmp_path):
    first, _ = story.open_shop(sandbox, "shop")
    sandbox.deliver("shop_crm", "3", story.customers("zelda.q@third.example"))
    sandbox.deliver("shop", "4", {"sales": story.SALES + "5,2,2026-09-15,1.00\n"})
    second = sandbox.publish().ok().json["run_id"]
    sold = sandbox.published("from sales order by id")

    def stored():
        return sorted(file.suffixes[0] for file in sandbox.home.glob("replica/shop_crm_*/*"))

    assert sandbox.publish(before=at("after staged release", kill, compact_eagerly)).code < 0
    assert stored() == [".parquet", ".parquet", ".volume"]
    # A backup takes the ledger, a run binds the versions, and the backup takes those.
    backup = Sandbox(tmp_path / "backup")
    shutil.copytree(sandbox.root, backup.root, ignore=shutil.ignore_patterns("replica"), dirs_exist_ok=True)
    sandbox.before = compact_eagerly
    sandbox.publish().ok()
    assert stored() == [".parquet", ".parquet", ".volume"]
    shutil.copytree(sandbox.home / "replica", backup.home / "replica")
    assert backup.ask("verify")["ok"]

    for run in (first, second):
        differing = [each["what"] for each in sandbox.run("replay", run, "--json").json["differences"]]
        assert differing == ["table customer_history"]
    assert sandbox.published("from sales order by id") == sold
    story.erase(sandbox, "shop").ok()
    assert stored() == [".volume"]
    assert not story.files_with(sandbox.home.rglob("*"), [*story.ZELDA, "third.example"])
    assert sandbox.ask("verify")["ok"]

    (volume,) = sandbox.home.glob("replica/shop_crm_*/*")
    volume.write_bytes(volume.read_bytes().replace(b"PAR1", b"PAR2"))
    assert sandbox.blocked(4).codes == ["STORE_ALTERED"]


@pytest.mark.stories
def test_a_bad_day_and_unchanged_totals_do_not_weigh_on_later_runs(sandbox):
    sandbox.feed("till", dataset("sales", [column("id", "integer"), money()]))
    sandbox.current("till", "sales")
    sandbox.model("copy", "select * from {{ ref('sales') }}")
    compared = {"arguments": {"compare_to": "ref('sales')", "by": ["id"], "sums": ["amount_minor"]}}
    sandbox.write(
        "models/copy.yml", {"models": [{"name": "copy", "data_tests": [{"crossfoot.totals_match": compared}]}]}
    )
    sandbox.write(
        "tests/small.sql",
        "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['id']}}) }}\n"
        "select id from {{ ref('sales') }} where amount_minor > 100",
    )

    def day(name, amounts):
        sandbox.deliver("till", name, {"sales": [["id", "amount"], *amounts.items()]})
        return sandbox.publish().ok().json

    assert day("1", dict.fromkeys(range(6000), 2))["open_exceptions"] == 6000
    first = {each.subject["id"]: each for each in sandbox.books.exceptions()}
    assert day("2", dict.fromkeys(range(1, 6000), 1))["open_exceptions"] == 1
    with ledger_of(sandbox) as ledger:
        assert ledger.db.execute("select key from recent_events").fetchall() == [(first["0"].key,)]
    assert len(sandbox.books.exceptions(status="resolved_at_source")) == 5999

    changed = day("3", {7: 2})
    back = sandbox.books.exception(first["7"].key)
    assert [each.event for each in back.events] == ["opened", "resolved_at_source", "reopened"]
    assert {each.key: each.first_seen for each in sandbox.books.exceptions()} == {
        first[id].key: first[id].first_seen for id in "07"
    }

    idle = sandbox.publish().ok().json
    assert files_of(sandbox)[-1].stat().st_size < 20_000
    totals = "select * exclude (entry, run_id, recorded_at) from totals where run_id = '{run_id}' order by line"
    assert sandbox.evidence(totals.format(**idle)) == sandbox.evidence(totals.format(**changed)) != []
    assert twins(idle["report"])[2]["totals"] == twins(changed["report"])[2]["totals"]
