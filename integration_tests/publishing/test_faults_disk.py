"""A disk that fills or turns read-only ends a run with ENGINE_ERROR, and costs nothing that was committed."""

import functools
from pathlib import Path

import pytest

import fault_hooks as hooks
from crossfoot.publishing.endings import RESERVE_BYTES
from fault_hooks import BEGINNINGS, at, quick_and_soak, since
from fault_project import outcomes, release


@pytest.fixture(autouse=True)
def _mounts(tmp_path):
    hooks.require_mounts(tmp_path)


def ends_clearly(baseline, box, result, committed, cause):
    assert hooks.has_struck(box)
    said = result.json
    assert said["outcome"] == ("published" if committed else "blocked"), said
    if committed:
        assert result.code == (0 if release(box) == "d2" else 4)
        assert result.code == 0 or "readers keep the previous release" in said["notices"][0]
    else:
        assert (result.code, set(result.codes)) == (4, {"ENGINE_ERROR"}), result.messages()
        assert cause in result.messages()
        assert release(box) == "d1"
    assert Path(said["report"]).is_file() if said["report"] else "report" in " ".join(said["notices"])
    baseline.heals(box)
    assert outcomes(box).count("published") == 2 + committed


@pytest.mark.parametrize("moment", quick_and_soak(BEGINNINGS, "before replica segment"))
def test_the_disk_fills_at_each_step(baseline, pending, moment):
    result = pending.publish(before=at(moment, hooks.fill_disk, hooks.small_disk))
    # A link needs no new block.
    ends_clearly(baseline, pending, result, since(moment, "before ledger link"), "No space left")


@pytest.mark.soak
@pytest.mark.parametrize("spare", [2**20, *(RESERVE_BYTES + 2**power for power in (14, 18, 20, 21))])
def test_a_disk_with_little_room(baseline, pending, spare):
    result = pending.publish(before=at("before parse", functools.partial(hooks.fill_disk, spare), hooks.small_disk))
    ends_clearly(baseline, pending, result, result.json["outcome"] == "published", "No space left")


@pytest.mark.parametrize("moment", quick_and_soak(BEGINNINGS, "before swap"))
def test_the_home_turns_read_only_at_each_step(baseline, pending, moment):
    result = pending.publish(before=at(moment, hooks.read_only, hooks.own_mounts))
    ends_clearly(baseline, pending, result, since(moment, "after ledger link"), "Read-only")


def read_only_from_the_start(folder):
    hooks.own_mounts()
    hooks.read_only(folder)


def test_a_read_only_project_can_be_read_and_says_why_it_cannot_be_written(pending):
    hook = functools.partial(read_only_from_the_start, pending.root)
    result = pending.publish("--project-dir", pending.root, before=hook)
    assert (result.code, result.codes) == (4, ["ENGINE_ERROR"])
    assert "Read-only" in result.messages()
    skip = pending.run("skip", "shop", "d2", "--by", "asha", "--reason", "late", before=hook)
    assert (skip.code, "Read-only" in skip.err) == (4, True)
    assert pending.run("status", "--json", before=hook).json["checkpoints"] == {"shop": "d1"}
    assert (release(pending), outcomes(pending)) == ("d1", ["published"])


@pytest.mark.soak
def test_deliveries_need_only_be_readable(baseline, pending):
    pending.publish(before=functools.partial(read_only_from_the_start, pending.root / "deliveries")).ok()
    assert release(pending) == "d2"
