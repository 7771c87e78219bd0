"""SIGTERM and Ctrl-C stop a run on the record, and leave no process behind."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import filelock
import pytest

import fault_hooks as hooks
from fault_hooks import BEGINNINGS, at, quick_and_soak, since
from fault_project import outcomes, release


def was_stopped(box, result, stop):
    assert (result.code, result.json["outcome"], result.codes) == (128 + stop, "blocked", ["ENGINE_ERROR"])
    assert stop.name in result.messages()
    assert Path(result.json["report"]).is_file()
    assert (release(box), outcomes(box)) == ("d1", ["published", "interrupted"])
    assert not [*box.home.glob("staged/*"), *box.home.glob("scratch")]


@pytest.mark.parametrize("moment", quick_and_soak(BEGINNINGS, "before ledger link"))
def test_sigterm_at_each_step(baseline, pending, moment):
    result = pending.publish(before=at(moment, hooks.terminate))
    assert hooks.has_struck(pending)
    if since(moment, "before ledger link"):
        # A commit that has begun is finished, and is told as one.
        assert (result.ok().json["outcome"], release(pending)) == ("published", "d2")
    else:
        was_stopped(pending, result, signal.SIGTERM)
    baseline.heals(pending)


@pytest.mark.parametrize("moment", quick_and_soak(["before parse", "after staged release"], "after staged release"))
def test_control_c(pending, moment):
    was_stopped(pending, pending.publish(before=at(moment, hooks.control_c, hooks.on_a_terminal)), signal.SIGINT)


def never_ends(box):
    """Give the project a model that runs for ever. Returns a function that says whether it has started."""
    log = box.home / "dbt" / "dbt.log"
    config = (
        """{{ config(materialized="table", pre_hook="{{ log('the query begins', true) if execute }} select 1") }}"""
    )
    box.model("endless", f"{config} select max(hash(range)) as n from range({10**16})")

    def has_started():
        with suppress(FileNotFoundError):
            return "the query begins" in log.read_text()

    return has_started


def own_session():
    os.setsid()


def test_sigterm_inside_a_query_leaves_no_process(pending):
    started = never_ends(pending)
    running = pending.start("publish", "--json", before=own_session)
    try:
        hooks.wait_for(started, running.process.is_alive)
        running.process.terminate()
        running.process.join(300)
    finally:
        running.process.kill()
    was_stopped(pending, running.result(), signal.SIGTERM)
    with pytest.raises(ProcessLookupError):
        os.killpg(running.process.pid, 0)


def is_free(lock):
    try:
        with filelock.FileLock(lock, timeout=0):
            return True
    except filelock.Timeout:
        return False


@pytest.mark.parametrize("stop", quick_and_soak([signal.SIGTERM, signal.SIGKILL, signal.SIGINT], signal.SIGTERM))
def test_the_run_does_not_outlive_a_caller_of_the_api(pending, stop):
    started = never_ends(pending)
    script = "import crossfoot, signal; signal.signal(signal.SIGINT, signal.default_int_handler); crossfoot.publish()"
    caller = subprocess.Popen([sys.executable, "-c", script], cwd=pending.root, start_new_session=True)
    try:
        hooks.wait_for(started, lambda: caller.poll() is None)
        caller.send_signal(stop)
        assert caller.wait(300) == -stop
        hooks.wait_for(lambda: is_free(pending.home / "lock"))
    except BaseException:
        os.killpg(caller.pid, signal.SIGKILL)
        raise
    assert (release(pending), outcomes(pending)) == ("d1", ["published", "interrupted"])


def stop_after_parsing():
    hooks.around(*hooks.STEPS["parse"], after=hooks.terminate)


def test_other_commands_stop_with_a_message(pending):
    result = pending.run("verify", before=stop_after_parsing)
    assert (result.code, result.err) == (143, "Error: stopped by SIGTERM\n")
    assert not (pending.home / "scratch").exists()
