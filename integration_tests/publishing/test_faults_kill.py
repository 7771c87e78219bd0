"""Whenever a run is killed, readers have a whole release, and the next run ends where an undisturbed one does."""

import random
import signal
import time

import pytest

from fault_hooks import MOMENTS, at, kill, quick_and_soak, since
from fault_project import copy_of, declare, deliver_second, outcomes, release


@pytest.mark.parametrize("moment", quick_and_soak(MOMENTS, "before ledger link"))
def test_killed_at_each_step(baseline, pending, moment):
    assert pending.publish(before=at(moment, kill)).code == -signal.SIGKILL
    assert release(pending) == ("d2" if since(moment, "after swap") else "d1")
    killed = ["published" if since(moment, "after ledger link") else "interrupted"] * since(moment, "after start entry")
    assert [run["outcome"] for run in pending.ask("runs")] == [*killed, "published"]
    baseline.heals(pending)
    assert outcomes(pending) == ["published", *killed, "published"]


def test_status_does_not_vouch_for_a_release_that_readers_lack(baseline, pending):
    pending.publish(before=at("after ledger link", kill))
    status = pending.run("status", "--json")
    assert (status.code, status.json["blocked"]) == (1, True)
    assert status.json["release"]["run_id"] == baseline.first_run

    # Any command that writes finishes the commit.
    pending.ask("skip", "shop", "d3", "--by", "asha", "--reason", "never sent")
    assert release(pending) == "d2"


@pytest.mark.soak
def test_killed_again_while_healing(baseline, pending):
    for moment in ("after kept snapshot", "after start entry", "after ledger link", "before swap", "after swap"):
        assert pending.publish(before=at(moment, kill)).code == -signal.SIGKILL
        (pending.root.parent / "struck").unlink()
        release(pending)
    baseline.heals(pending)


@pytest.mark.soak
@pytest.mark.parametrize("moment", ["after replica segment", "after ledger link"])
def test_the_first_run_killed(baseline, sandbox, moment):
    declare(sandbox)
    assert sandbox.publish(before=at(moment, kill)).code == -signal.SIGKILL
    assert not (sandbox.home / "published.duckdb").exists()
    sandbox.publish().ok()
    deliver_second(sandbox)
    baseline.heals(sandbox)


@pytest.fixture(scope="module")
def duration(baseline, tmp_path_factory):
    box = copy_of(baseline.pending, tmp_path_factory.mktemp("duration") / "books")
    start = time.monotonic()
    box.publish().ok()
    return time.monotonic() - start


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(100))
def test_killed_at_a_random_moment(baseline, pending, duration, seed):
    """The clock only chooses the moment, which may be inside a write. What is asserted holds for every moment."""
    running = pending.start("publish", "--json")
    # Durable writes crowd the end of a run, so the moments do too.
    running.process.join(duration * random.Random(seed).random() ** 0.5)
    running.process.kill()
    assert running.result().code in (0, -signal.SIGKILL)
    seen = release(pending)
    baseline.heals(pending)
    killed = outcomes(pending)[1:-1]
    assert killed in ([["published"]] if seen == "d2" else [[], ["interrupted"], ["published"]])
    print(f"readers had {seen}, and the ledger has {killed}")
