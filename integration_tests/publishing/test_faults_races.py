"""Other runs, signers, senders and readers, all at the worst moment."""

import functools
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import fault_hooks as hooks
from fault_hooks import Paused, at, pause, quick_and_soak
from fault_project import SECOND, label_of, ledger, outcomes, release, state

SALES = Path("deliveries/shop/d2/sales.csv")
# Of the same length and with the same control totals, so only the digest can tell.
SWAPPED = SECOND["sales"].replace("3,x", "4,x")


def signing(baseline):
    return "signoff", "shop", "2026-09-14", "--by", "asha", "--run", baseline.first_run


def test_a_second_run_is_turned_away_and_status_answers(baseline, pending):
    with Paused(pending, at("after staged release", pause)) as first:
        second = pending.publish()
        assert (second.code, "another run holds the lock" in second.json["error"]) == (75, True)
        status = pending.run("status", "--json").json
        assert (status["last_run"]["outcome"], status["blocked"]) == ("running", False)
        assert status["checkpoints"] == {"shop": "d1"}
    first.result.ok()
    assert state(pending) == baseline.undisturbed
    late = pending.run(*signing(baseline))
    assert (late.code, "has moved since" in late.err) == (1, True)


@pytest.mark.soak
@pytest.mark.parametrize("attempt", range(3))
def test_runs_started_together(baseline, pending, attempt):
    codes = [running.result().code for running in [pending.start("publish", "--json") for _ in range(3)]]
    assert set(codes) in ({0}, {0, 75})
    assert outcomes(pending) == ["published"] * (1 + codes.count(0))
    assert state(pending) == baseline.undisturbed


@pytest.mark.soak
def test_without_the_lock_the_ledger_still_lets_only_one_commit(baseline, pending):
    with Paused(pending, at("before ledger link", pause)) as first:
        for lock in ("lock", "ledger.lock"):
            (pending.home / lock).unlink()
        pending.publish().ok()
    assert first.result.code in (4, 75)
    assert state(pending) == baseline.undisturbed
    assert outcomes(pending) == ["published", "interrupted", "published"]


def test_a_run_waits_for_a_signoff_to_go_in_and_then_restates_it(baseline, pending):
    with Paused(pending, at("after kept snapshot", pause), *signing(baseline)) as signoff:
        run = pending.start("publish", "--json")
        hooks.wait_for((pending.home / "scratch").exists, run.process.is_alive)
    assert sorted(total["value"] for total in signoff.result.ok().json["totals"] if total["is_money"]) == [1000, 90000]
    run.result().ok()
    assert state(pending) == baseline.undisturbed
    assert [(each.signed, each.current) for each in pending.books.restatements()] == [(90000, 900)]


@pytest.mark.stories
def test_a_delivery_that_is_skipped_during_its_run_is_not_published(pending):
    with Paused(pending, at("after staged release", pause)) as run:
        hole = pending.books.skip("shop", "d2", by="asha", reason="Sent by mistake").hole
    assert run.result.ok().json["rows_added"] == 0
    assert (release(pending), outcomes(pending)) == ("d1", ["published", "interrupted", "published"])
    assert hole in [found.key for found in pending.books.exceptions()]
    assert state(pending)["left behind"] == []


def test_a_decision_during_a_run_outlasts_its_rules_new_name_and_a_blocked_verdict(pending):
    (pending.root / "tests/sales_are_modest.sql").rename(pending.root / "tests/sales_are_small.sql")
    pending.write("tests/never.sql", "select 1 as problem")
    (found,) = pending.books.exceptions()
    with Paused(pending, at("before dbt build", pause)) as run:
        pending.books.accept(found.key, by="asha", reason="A bulk order")
    assert run.result.codes == ["GATE_FAILED"]
    after = pending.books.exception(found.key)
    assert (after.rule, after.status, after.reason) == ("sales_are_small", "accepted", "A bulk order")


@pytest.mark.soak
def test_a_killed_signoff_signs_nothing(baseline, pending):
    pending.run(*signing(baseline), before=at("after kept snapshot", hooks.kill))
    assert hooks.has_struck(pending)
    assert pending.ask("signoffs") == []
    pending.ask(*signing(baseline))
    assert ledger(pending, "select person from signoffs") == [("asha",)]


def once_the_ledger_is_read(fault):
    hooks.around("crossfoot.ledger.ledger:Ledger.__init__", lambda *_: True, after=fault)


def let_the_run_end():
    Path("../resume").touch()
    hooks.wait_for(Path("../ended").exists)


def overtaken(box, command):
    """A command's result, when a run commits and ends just after the command has read the ledger."""
    with Paused(box, at("after staged release", pause)) as run:
        (box.root.parent / "struck").unlink()
        asked = box.start(command, "--json", before=functools.partial(once_the_ledger_is_read, let_the_run_end))
        run.running.process.join(600)
    (box.root.parent / "ended").touch()
    run.result.ok()
    return asked.result()


def test_status_overtaken_by_a_run_raises_no_false_alarm(pending):
    status = overtaken(pending, "status").json
    assert (status["blocked"], status["last_run"]["outcome"]) == (False, "running")


@pytest.mark.soak
def test_verify_overtaken_by_a_run_raises_no_false_alarm(pending):
    result = overtaken(pending, "verify")
    assert (result.code, "again" in result.json["error"]) == (75, True)


@pytest.mark.parametrize("moment", quick_and_soak(["before dbt build", "after staged release"], "before dbt build"))
def test_a_bare_build_during_a_run(baseline, pending, moment):
    with Paused(pending, at(moment, pause)) as run:
        pending.deliver("shop", "d3", SECOND | {"sales": SWAPPED})
        pending.dbt("build").ok()
        assert release(pending) == "d1"
    run.result.ok()
    assert state(pending) == baseline.undisturbed


def rewrite():
    SALES.write_text(SWAPPED)


def around_hashing(**faults):
    hooks.around("crossfoot.intake.transfer:digests", lambda path, *_: path.match(str(SALES)), **faults)


def test_what_is_published_is_what_was_hashed(baseline, pending):
    pending.publish(before=functools.partial(around_hashing, after=rewrite)).ok()
    assert (pending.root / SALES).read_text() == SWAPPED
    assert state(pending) == baseline.undisturbed
    assert pending.blocked(3).codes == ["DELIVERY_CHANGED"]


def remove_file():
    SALES.unlink()


def remove_folder():
    shutil.rmtree(SALES.parent)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("fault", "code"), [(rewrite, "DIGEST_MISMATCH"), (remove_file, "FILE_MISSING"), (remove_folder, "FILE_MISSING")]
)
def test_a_file_that_changes_as_it_is_opened(pending, fault, code):
    result = pending.publish(before=functools.partial(around_hashing, before=fault))
    assert (result.code, set(result.codes), release(pending)) == (3, {code}, "d1")


def rewrite_between_blocks():
    real_open = Path.open

    class Rewritten:
        def __init__(self, file):
            self.file = file

        def __enter__(self):
            return self

        def __exit__(self, *error):
            self.file.close()

        def read(self, size):
            block = self.file.read(8)
            rewrite()
            return block

    def opened(path, mode="r", *arguments, **options):
        if mode == "rb" and path.match(str(SALES)):
            return Rewritten(real_open(path, mode, buffering=0))
        return real_open(path, mode, *arguments, **options)

    Path.open = opened


@pytest.mark.soak
def test_a_file_rewritten_half_way_through_its_reading(pending):
    result = pending.publish(before=rewrite_between_blocks)
    assert (result.code, result.codes, release(pending)) == (3, ["DIGEST_MISMATCH"], "d1")


def in_another_process(box, sql):
    """DuckDB gives all of one process's connections to a path the database that it opened first."""
    script = "import duckdb, sys; print(duckdb.connect(sys.argv[1], read_only=True).execute(sys.argv[2]).fetchall())"
    done = subprocess.run(
        [sys.executable, "-c", script, box.home / "published.duckdb", sql], capture_output=True, text=True
    )
    return done.stdout.strip() or done.stderr


@pytest.mark.parametrize("read_only", quick_and_soak([True, False], False))
def test_readers_hold_the_release_and_the_evidence_open(baseline, pending, read_only):
    # A run makes this copy's own evidence.duckdb.
    pending.publish("--hold", "shop").ok()
    with (
        duckdb.connect(pending.home / "published.duckdb", read_only=read_only) as reader,
        duckdb.connect(pending.home / "evidence.duckdb", read_only=read_only) as analyst,
    ):
        if not read_only:
            reader.execute("create table my_notes as select 1 as note")
            analyst.execute("create table my_notes as select 1 as note")
        pending.publish().ok()
        assert label_of(reader) == "d1"
        assert analyst.execute("select max(delivery) from deliveries").fetchall() == [("d2",)]
        assert in_another_process(pending, "select count(*) from sales") == "[(3,)]"
    assert state(pending) == baseline.undisturbed
    assert pending.published("select table_name from duckdb_tables() order by 1") == [("sales",), ("sales_history",)]


@pytest.mark.soak
def test_what_a_reader_writes_to_the_old_release_never_reaches_the_new(baseline, pending):
    with duckdb.connect(pending.home / "published.duckdb") as reader:
        pending.publish().ok()
        reader.execute("insert into sales select * from sales")
        # Its log lies beside the new file until it closes, and DuckDB refuses the pair.
        answer = in_another_process(pending, "select count(*) from sales")
        assert answer == "[(3,)]" or "WAL does not match" in answer
    assert state(pending) == baseline.undisturbed


def test_a_reader_looping_through_a_run(pending):
    seen, running = [release(pending)], pending.start("publish", "--json")
    while running.process.is_alive():
        seen.append(release(pending))
        running.process.join(0.01)
    running.result().ok()
    seen.append(release(pending))
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == ("d1", "d2")
