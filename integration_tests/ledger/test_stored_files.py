"""The ledger names what is stored by digest, and nothing is built on, or said of, what has changed since."""

import shutil
from copy import copy
from pathlib import Path

import duckdb
import filelock
import pytest

from crossfoot.base.failures import EngineError, RefusedError
from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.opening import for_reading
from crossfoot.ledger.stored_files import segment_problems
from crossfoot.store import opened
from harness import Sandbox, column, dataset, money
from stored_projects import stored_shop

HEADER = "id,day,amount\n"


@pytest.fixture(scope="module")
def signed(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("stored"))
    box.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nfees,lead,Lena,true\n")
    box.feed("fees", dataset("receipts", ["id", column("day", "date"), money()]))
    box.current("fees", "receipts", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    box.model("log", "{{ config(materialized='incremental') }} select 1 as n")
    box.deliver("fees", "d1", {"receipts": HEADER + "a,2026-09-14,1.00\n"})
    run = box.publish().ok().json["run_id"]
    box.number = box.ask("signoff", "fees", "2026-09", "--by", "Lena", "--run", run)["signoff"]
    return box


@pytest.fixture
def box(signed, tmp_path):
    box = copy(signed)
    box.root = shutil.copytree(signed.root, tmp_path / "books", symlinks=True)
    box.home = box.root / "warehouse/duckdb"
    return box


def edit(file, sql):
    with duckdb.connect(file) as db:
        db.execute(sql)


def test_each_altered_file_is_found_and_stops_only_what_rests_on_it(box):
    (segment,), (rows,), (state,) = (
        list(box.home.glob(name)) for name in ("replica/*/*", "kept/signed*", "kept/carried*")
    )
    sound = segment.read_bytes()
    segment.write_bytes(sound[:-12] + bytes([sound[-12] ^ 1]) + sound[-11:])
    edit(rows, "update kept set amount_minor = 777")
    edit(state, "update kept set n = 2")
    edit(box.home / "published.duckdb", "alter table receipts rename id to receipt; create table extra as select 1")
    relabelled = "create table label as from crossfoot_release; update label set delivery = 'd9'"
    edit(
        box.home / "published.duckdb",
        f"{relabelled}; drop view crossfoot_release; alter table label rename to crossfoot_release",
    )
    answers = box.run("verify", "--json").json
    assert [problem.partition(";")[0][-16:] for problem in answers["stored"]["problems"]] == [
        "ave been altered",
        *["has been altered"] * 2,
    ]
    assert box.run("signed-rows", box.number, "rows.csv").code == 4
    assert box.publish().codes == ["STORE_ALTERED"] * 2

    segment.write_bytes(sound)
    assert box.run("verify", "--json").json["readback"]["problems"] == [
        "crossfoot_release does not say of the feeds what was released",
        "extra is in the release, and no run put it there",
        "the columns of receipts are not those released",
    ]
    box.deliver("fees", "d2", {"receipts": HEADER + "b,2026-09-15,1.00\n"})
    notices = "".join(box.publish("--full-refresh").ok().json["notices"])
    assert "has been altered, so what has changed cannot be shown" in notices
    assert "has moved" in notices


def test_a_run_hashes_only_what_has_been_touched(signed, box, monkeypatch):
    hashed = []
    monkeypatch.setattr("crossfoot.store.duckdb.replica.sha256", hashed.append)
    table = next(box.home.glob("replica/*")).name
    for each, expected in ((signed, 0), (box, 1)):
        with for_reading(Project(each.root)) as (ledger, store):
            list(
                segment_problems(ledger, store.replica, "receipts", table, [ledger.runs.live().run_id], thorough=False)
            )
        assert len(hashed) == expected


def test_a_ledger_with_a_gap_answers_nothing(box):
    min((box.home / "ledger").glob("*.parquet")).unlink()
    refused = box.run("signoffs")
    assert (refused.code, "entries are missing" in refused.err) == (4, True)
    assert box.run("verify", "--json").json["ledger"]["ok"] is False


def test_nothing_is_read_signed_or_built_on_an_altered_ledger(box):
    first = min((box.home / "ledger").glob("*.parquet"))
    with duckdb.connect() as db:
        db.execute(f"create table entry as select * replace (replace(body, 'login', 'LOGIN') as body) from '{first}'")
        db.execute(f"copy entry to '{first}'")
    assert "entry 1 has been altered" in box.run("signoffs").err
    assert "entry 1 has been altered" in box.publish().messages("ENGINE_ERROR")
    max((box.home / "ledger").glob("*.parquet")).touch()
    (box.home / "ledger").touch()
    with pytest.raises(EngineError, match="entry 1 has been altered"):
        box.books.export_evidence(box.number, box.root / "evidence.zip")
    with pytest.raises(EngineError, match="entry 1 has been altered"):
        box.books.signoff("fees", "2026-09-14", by="Lena", run=box.books.runs()[0].run_id, reason="Asked")


def test_a_threshold_that_moves_under_an_agreed_version_is_in_the_history_and_needs_a_reason(box):
    agreed = "{{ config(severity='warn', meta={'crossfoot': {'agreed_by': 'Lena', 'owner': 'lead', 'key': ['id']}}) }}"
    box.write(
        "tests/capped.sql",
        agreed + "select id, day as event_date from {{ ref('receipts') }}, {{ ref('caps') }} where amount_minor > cap",
    )
    for cap in (50, 900):
        box.write("seeds/caps.csv", f"cap\n{cap}\n")
        notices = box.publish().ok().json["notices"]
    assert "1 exception of capped went as the project changed, so the data may not be put right" in notices
    history = [(each.change, each.unversioned) for each in box.books.rule_history() if each.rule == "capped"]
    assert history == [("added", False), ("changed", True)]
    (box.root / "tests/capped.sql").rename(box.root / "tests/limited.sql")
    box.publish().ok()
    *_, changed, hidden = box.books.review("fees", "2026-09").missing
    assert "rule limited has changed, in caps, and is still version 1" in changed
    assert "ended these exceptions of capped" in hidden


def test_verify_says_yes_only_to_what_it_could_ask(box):
    (box.home / "ledger/._000000001.parquet").write_text("a Mac's note on the file")
    shutil.rmtree(box.root / "deliveries/fees/d1")
    answers = box.ask("verify")
    assert [answers[name]["ok"] for name in ("deliveries", "readback", "stored", "ledger")] == [None, True, True, True]
    shutil.rmtree(box.home / "ledger")
    answers = box.run("verify", "--json").json
    assert [answers[name]["ok"] for name in ("deliveries", "readback", "stored", "ledger")] == [
        None,
        False,
        False,
        False,
    ]


def test_a_monitor_sees_the_lock_without_opening_it_for_writing(box, monkeypatch):
    def read_only(path, flags, *rest, **named):
        raise PermissionError(path)

    with opened(Project(box.root)) as store:
        assert not store.run_lock.is_held()
        with filelock.FileLock(box.home / "lock"), monkeypatch.context() as patched:
            patched.setattr("os.open", read_only)
            assert store.run_lock.is_held()


def test_readers_files_are_in_the_format_of_duckdb_1_0_unless_a_column_cannot_be(tmp_path):
    def format_of(file):
        return int.from_bytes(file.read_bytes()[12:20], "little")

    shop = stored_shop(tmp_path)
    assert format_of(shop.home / "evidence.duckdb") == 64
    with opened(Project(shop.root)) as store:
        for number, value in enumerate(["1", "[1::variant]", "row(1, 2)"]):
            with store.connection.new_database(file := tmp_path / f"{number}.duckdb", {"t": f"select {value} as a"}):
                pass
            assert (format_of(file) == 64) == (value == "1")


def test_a_last_entry_that_is_replaced_is_found_by_every_command(box):
    last, edited = max((box.home / "ledger").glob("*.parquet")), box.home / "ledger/edited"
    duckdb.execute(
        f"copy (select * replace (replace(body, 'Lena', 'Omar') as body) from '{last}') to '{edited}' (format parquet)"
    )
    edited.replace(last)
    with pytest.raises(EngineError, match=f"entry {box.number} has been altered"):
        box.books.signoffs()


def test_with_a_damaged_ledger_no_other_answer_is_yes(box):
    box.books.comment_on_period("fees", "2026-09", by="Lena", text="Looks right")
    next(box.home.glob("kept/signed*")).unlink()
    (box.home / f"ledger/{box.number:09}.parquet").unlink()
    answers = box.run("verify", "--json").json
    assert [answers[name]["ok"] for name in ("deliveries", "readback", "stored", "ledger")] == [None, None, None, False]


def test_verify_finds_what_a_reader_has_written_and_not_yet_saved(box):
    with duckdb.connect(box.home / "published.duckdb") as db:
        db.execute("pragma disable_checkpoint_on_shutdown; delete from receipts")
    assert box.published("select count(*) from receipts") == [(0,)]
    (problem,) = box.run("verify", "--json").json["readback"]["problems"]
    assert problem.startswith("a reader has written to ")


def test_status_says_that_readers_lack_a_release_that_is_cut_short_or_gone_even_during_a_run(box):
    release = box.home / "published.duckdb"
    with duckdb.connect(release) as db:
        db.execute("create table filler as select md5(range::varchar) from range(100000)")
    assert not box.books.status().release_is_behind
    release.write_bytes(release.read_bytes()[:-1_000_000])
    assert box.books.status().release_is_behind
    release.unlink()
    with filelock.FileLock(box.home / "lock"):
        assert (box.books.status().release_is_behind, box.books.status().release) == (True, None)


def test_a_column_that_was_added_by_hand_is_not_signed(box):
    edit(box.home / "published.duckdb", "alter table receipts add column note varchar default 'by hand'")
    with pytest.raises(RefusedError, match="no longer hold what was released"):
        box.books.signoff("fees", "2026-09-14", by="Lena", run=box.books.runs()[0].run_id, reason="Asked")


@pytest.mark.parametrize("folder", ["ledger", "kept"])
def test_a_folder_that_may_not_be_listed_is_not_taken_for_lost(box, monkeypatch, folder):
    def listed(path, as_usual=Path.iterdir):
        if path == box.home / folder:
            raise PermissionError(13, "Permission denied", str(path))
        return as_usual(path)

    monkeypatch.setattr(Path, "iterdir", listed)
    with pytest.raises(EngineError, match="Permission denied"):
        box.books.export_signed_rows(box.number, box.root / "rows.csv")


@pytest.mark.stories
def test_a_replay_names_the_stored_file_that_it_lacks(box):
    run = box.publish().ok().json["run_id"]
    next(box.home.glob("replica/*/*")).unlink()
    refused = box.run("replay", run)
    assert (refused.code, "cannot be replayed: the versions of fees.receipts" in refused.err) == (4, True)
