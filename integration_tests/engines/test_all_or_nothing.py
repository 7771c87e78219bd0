"""Whatever stops a run, readers have the old release or the new one, on every engine."""

import signal
import socket
from pathlib import Path

import mishaps
from servers import HOST
from sites import reader

# Each step of an engine's commit, and whether readers have the new release if the process dies there.
STEPS = {
    "duckdb": [("after stage", False), ("(after append)", False), ("after commit", True)],
    "postgres": [("after stage", False), ("(after _show)", False), ("(after insert)", False), ("after commit", True)],
    "trino": [("after store_rows", False), ("(before append)", False), ("(after append)", True)],
}


def test_a_kill_at_each_step_and_a_reader_who_never_sees_a_mixture(shop):
    shop.opened()
    releases, left_behind = shop.totals(), set()
    with reader(shop) as seen:
        for step, is_live in STEPS[shop.engine]:
            old, new = shop.totals(), shop.sell()
            releases += new
            assert shop.publish(before=mishaps.killed(shop.engine, step)).code == -signal.SIGKILL, step
            assert shop.totals() == (new if is_live else old), step
            if shop.engine != "duckdb":
                assert shop.checkpoint() == (shop.day if is_live else 1), step
                left_behind |= shop.private_schemas()
        last = shop.sell()
        assert shop.publish().ok().json["rows_added"] == 1
    assert shop.totals() == last
    assert {releases[0], *last} <= set(seen) <= {*releases, *last}
    assert seen == sorted(seen)
    assert "unfinished" not in shop.outcomes()
    assert shop.ask("verify")["ok"]
    if shop.engine != "duckdb":
        ((table,),) = shop.sql(
            "select table_name from information_schema.tables where table_schema = '{replica}' "
            f"and table_name like '{shop.name}%'"
        )
        assert shop.sql(f"select count(*) from {{replica}}.{table}") == [(shop.day,)]
        assert left_behind
        assert left_behind.isdisjoint(shop.private_schemas())


def test_a_server_that_is_down_or_drops_gives_a_report_and_nothing_half_published(server_shop):
    shop = server_shop.opened()
    old, new = shop.totals(), shop.sell()
    password = shop.env.setdefault("DBT_ENV_SECRET_CROSSFOOT_PASSWORD", "not-for-any-log")
    with socket.socket() as nobody_listens:
        nobody_listens.bind((HOST, 0))
        down = shop.publish(env={"CROSSFOOT_PORT": str(nobody_listens.getsockname()[1])})
    dropped = shop.publish(before=mishaps.cut_off(shop.engine, "after stage"))
    for result in (down, dropped):
        assert (result.code, set(result.codes)) == (4, {"ENGINE_ERROR"})
        assert "ENGINE_ERROR" in Path(result.json["report"]).read_text()
        assert password not in result.out + result.err
    assert (shop.totals(), shop.checkpoint()) == (old, 1)

    shop.publish().ok()
    assert (shop.totals(), shop.outcomes()) == (new, ["published", "interrupted", "published"])
    assert not [file for file in shop.root.rglob("*") if file.is_file() and password.encode() in file.read_bytes()]


def test_a_release_that_does_not_read_back_is_never_seen(shop):
    shop.opened()
    old = shop.totals()
    shop.sell()
    tie = {"dataset": f"{shop.name}.sales", "sums": ["amount_minor"]}
    shop.model("takings", "select cast(7 as bigint) as amount_minor from {{ ref('sales') }}", publish=True, ties=[tie])
    assert shop.publish().codes == ["READBACK_MISMATCH"]
    assert (shop.totals(), shop.checkpoint(), shop.outcomes()) == (old, 1, ["published", "blocked"])
