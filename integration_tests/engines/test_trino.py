"""With no lock and no transaction to lean on, two hosts still cannot both commit."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

import mishaps
from crossfoot.base.failures import LockHeldError
from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.ledger import Ledger
from crossfoot.store import opened
from sites import Shop


@pytest.fixture
def shop(tmp_path, trino_env):
    return Shop(tmp_path, "trino", trino_env)


def lapse_the_locks(shop):
    listed = "select table_name from information_schema.views where table_schema = '{replica}'"
    for (lock,) in shop.sql(listed):
        shop.sql(f"create or replace view {{replica}}.{lock} as select 'stalled' as token, '' as home, 0 as expires")


@contextmanager
def hosts(shop, count, monkeypatch):
    for name, value in shop.env.items():
        monkeypatch.setenv(name, value)
    project = Project(shop.root, None, "trino", shop.variables)
    with opened(project) as store, store.log.appending():
        pass
    with ExitStack() as stack:
        yield [stack.enter_context(opened(project)) for _ in range(count)]


def test_of_several_entries_sent_at_once_exactly_one_goes_in(shop, monkeypatch):
    start = threading.Barrier(3, timeout=mishaps.PATIENCE_SECONDS)

    def race(store):
        ledger = Ledger(store.log, store.scratch)
        ledger.draft.note("race", str(id(store)))
        entry = ledger.seal()
        start.wait()
        try:
            store.log.append(entry)
        except LockHeldError:
            return None
        return entry.number, str(id(store))

    monkeypatch.setattr("crossfoot.store.trino.entry_log.COMPACT_EVERY", 2)
    with hosts(shop, 3, monkeypatch) as racers, ThreadPoolExecutor(3) as pool:
        winners = [winner for _ in range(3) for winner in pool.map(race, racers) if winner]
    assert [number for number, _ in winners] == [1, 2, 3]
    assert (
        shop.published("select entry, json_extract_scalar(body, '$.message') from {ledger}.lines where line = 1")
        == winners
    )
    assert shop.sql("select count(*) from {ledger}.lines") == [(6,)]
    assert ("replace",) in shop.sql('select operation from {ledger}."lines$snapshots"')


def test_a_stalled_host_is_fenced_out_and_old_releases_are_pruned(shop, tmp_path):
    shop.set(crossfoot_release_grace_seconds=0).opened()
    new = shop.sell()
    other = shop.on_another_host(tmp_path / "other")
    with mishaps.paused(shop, "before commit", tmp_path / "pause") as results:
        lapse_the_locks(shop)
        other.publish().ok()
    assert results[0].code == 75
    assert (shop.totals(), shop.outcomes()) == (new, ["published", "interrupted", "published"])

    new = shop.sell()
    last = shop.publish().ok().json["run_id"]
    # A run clears up as it starts, and one that is blocked adds no release of its own.
    shop.write("tests/fails.sql", "select 1 as found")
    assert shop.publish().code == 1
    ((store,),) = shop.evidence("select distinct stored_as from {ledger}.release_tables where name = 'takings'")
    kept = shop.published(f"select amount_minor, _crossfoot_run = '{last}' from {{replica}}.{store}")
    assert (kept, shop.totals()) == ([(300, False), (600, True)], new)
    assert shop.ask("verify")["ok"]


def test_a_staging_folder_that_the_cluster_cannot_see_blocks_the_run(shop, tmp_path):
    shop.sell()
    unset = shop.publish(env={"CROSSFOOT_STAGING_DIR": ""})
    assert (unset.code, "crossfoot_staging_dir" in unset.messages("ENGINE_ERROR")) == (4, True)
    elsewhere = shop.set(crossfoot_staging_url=tmp_path.as_uri()).publish()
    assert (elsewhere.code, set(elsewhere.codes)) == (4, {"ENGINE_ERROR"})
    assert shop.sql("select count(*) from {ledger}.lines") == [(0,)]
