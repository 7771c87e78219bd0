"""Readers, grants and the local copy of the ledger, on PostgreSQL."""

import re
from contextlib import closing

import pytest

import mishaps
import servers
from harness import REPO, column, dataset, money
from sites import PARTS, Shop, ask, connect


@pytest.fixture
def shop(tmp_path, postgres_env):
    return Shop(tmp_path, "postgres", postgres_env)


def test_a_long_reader_keeps_its_snapshot_and_stalls_no_run(shop):
    totals = shop.opened().TOTALS.format(**shop.schemas)
    with shop.connect() as has_read, shop.connect() as has_not_read:
        for connection, first in ((has_read, totals), (has_not_read, "select 1")):
            ask(connection, f"begin isolation level repeatable read; {first}")
        for _ in range(2):
            new = shop.sell()
            shop.publish().ok()
        assert (ask(has_read, totals), ask(has_not_read, totals), shop.totals()) == ([(100, 100)], [(100, 100)], new)
    (store,) = shop.evidence("select distinct stored_as from {ledger}.release_tables where name = 'takings'")
    assert shop.sql(f"select count(*) from {{replica}}.{store[0]}") == [(1,)]


def test_a_change_of_columns_waits_only_so_long_and_an_old_snapshot_fails_loudly(shop):
    totals = shop.set(crossfoot_lock_wait_seconds=1).opened().TOTALS.format(**shop.schemas)
    new = shop.sell()
    shop.takings(before="count(*) as sales,")
    with shop.connect() as connection:
        ask(connection, f"begin; {totals}")
        blocked = shop.publish()
        assert (blocked.codes, "a reader has had it open" in blocked.messages()) == (["ENGINE_ERROR"], True)
        assert (shop.totals(), shop.checkpoint()) == ([(100, 100)], 1)
        ask(connection, "rollback")
        ask(connection, "begin isolation level repeatable read; select 1")
        shop.publish().ok()
        with pytest.raises(Exception, match="no takings with these columns"):
            ask(connection, f"select * from {shop.schemas['published']}.takings where sales = 1")
    assert shop.totals() == new


def test_the_documented_grants_and_readers_own_views(shop):
    import psycopg2

    admin = dict(shop.env)
    roles = {role: f"{shop.name}_{role}" for role in ("publisher", "reader", "auditor")}
    for role in roles.values():
        shop.sql(f"create role {role} login password '{admin['DBT_ENV_SECRET_CROSSFOOT_PASSWORD']}'")
    names = roles | shop.schemas | {"books": admin["CROSSFOOT_DATABASE"]}
    before, after = (
        re.sub(rf"\b({'|'.join(names)})\b", lambda match: names[match[0]], block)
        for block in re.findall(r"```sql\n(.*?)```", (REPO / "docs/engines.md").read_text(), re.DOTALL)[:2]
    )

    def by(role, sql):
        with closing(connect("postgres", admin | {"CROSSFOOT_USER": roles.get(role, "admin")})) as connection:
            return ask(connection, sql.format(**shop.schemas, own=f"{shop.name}_own"))

    by("admin", before + f"create schema {{own}} authorization {roles['reader']}")
    shop.env["CROSSFOOT_USER"] = roles["publisher"]
    shop.takings(before="1 as leaving,")
    shop.opened()
    by("admin", after + f"grant select (amount_minor) on {{published}}.takings to {roles['auditor']}")
    by("admin", f"grant usage on schema {{published}} to {roles['auditor']}")
    by("reader", "create view {own}.money as select amount_minor from {published}.takings")
    by("reader", "create view {own}.lost as select leaving from {published}.takings")
    for columns in ("2 as leaving,", "count(*) as sales,", "'again' as changed,"):
        shop.takings(before=columns)
        new = shop.sell()
        shop.publish().ok()
        assert by("reader", shop.TOTALS) == new
        assert by("reader", "select * from {own}.money") == [new[0][:1]]
        assert by("auditor", "select amount_minor from {published}.takings") == [new[0][:1]]
    with pytest.raises(psycopg2.Error, match="no longer has leaving"):
        by("reader", "select * from {own}.lost")

    ((store,),) = by("auditor", "select max(stored_as) from {ledger}.release_tables")
    forbidden = [("reader", f"select from {name}") for name in ("{ledger}.lines", f"{{replica}}.{store}")]
    changes = ["update {} set body = ''", "delete from {}", "truncate {}", "drop table {} cascade"]
    forbidden += [(role, change.format("{ledger}.lines")) for role in roles for change in changes]
    for role, sql in forbidden:
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            by(role, sql)
    by("admin", f"alter role {roles['auditor']} set default_transaction_read_only = on")
    auditor = shop.on_another_host(shop.root.parent / "auditor")
    auditor.env["CROSSFOOT_USER"] = roles["auditor"]
    assert auditor.ask("status")["checkpoints"] == {shop.name: "4"}
    assert auditor.ask("exceptions", "list") == []


def test_the_server_is_believed_over_the_local_copy(shop, tmp_path):
    shop.opened().sell()
    shop.publish().ok()
    stranger = Shop(tmp_path / "stranger", "postgres", shop.env, crossfoot_home=str(shop.home))
    assert stranger.run("runs", "--json").json == []

    shop.sql("update {ledger}.lines set body = replace(body, 'published', 'blocked') where entry = 2")
    assert shop.run("verify", "--json").json["ledger"]["problems"] == ["entry 2 has been altered"]
    shop.sql("delete from {ledger}.lines where entry > 1")
    assert shop.run("status", "--json").json["checkpoints"] == {shop.name: None}

    for part in PARTS:
        shop.sql(f"drop schema {{{part}}} cascade")
    assert shop.publish().ok().json["rows_added"] == 2
    assert len(list(shop.home.glob("ledger/copy/*.orphan"))) == 4
    assert shop.ask("verify")["ok"]


def test_a_run_that_loses_its_connection_and_its_lock_commits_nothing(shop, tmp_path):
    shop.opened()
    new = shop.sell()
    other = shop.on_another_host(tmp_path / "other")
    with mishaps.paused(shop, "before commit", tmp_path / "pause") as results:
        shop.sql("select pg_terminate_backend(pid, 60000) from pg_locks where locktype = 'advisory'")
        other.publish().ok()
    assert results[0].code == 75
    assert (shop.totals(), shop.outcomes()) == (new, ["published", "interrupted", "published"])
    assert shop.ask("verify")["ok"]


def test_a_column_that_never_committed_may_come_back_with_another_type(shop):
    shop.opened()
    for kind, value, before in (("integer", "7", mishaps.killed("postgres", "after stage")), ("varchar", "007", None)):
        shop.feed(shop.name, dataset("sales", ["id", money(), column("till", kind)]))
        shop.deliver(shop.name, "2", {"sales": [["id", "amount", "till"], [2, 2, value]]})
        shop.publish(before=before)
    assert shop.published("select id, till from {published}.sales") == [("1", None), ("2", "007")]
    assert shop.ask("verify")["ok"]


def test_somebody_elses_table_is_never_replaced(shop):
    shop.sql("create schema {published}; create view {published}.takings as select 'theirs'")
    shop.sell()
    assert "takings exists and was not published from this ledger" in shop.publish().messages("ENGINE_ERROR")
    assert shop.sql("select * from {published}.takings") == [("theirs",)]


def test_another_project_cannot_take_over_the_same_schemas(shop):
    shop.opened()
    settings = (shop.root / "dbt_project.yml").read_text()
    shop.write("dbt_project.yml", settings.replace("name: books", "name: payroll"))
    refused = shop.run("publish")
    assert (refused.code, "the ledger of another project than payroll" in refused.err) == (2, True)
    assert shop.outcomes() == ["published"]


def test_a_models_grants_hold_through_a_pooler_and_a_change_of_columns(shop):
    hr, analyst = (f"{shop.name}_{role}" for role in ("hr", "analyst"))
    shop.sql(f"create role {hr}; create role {analyst}; create schema {{published}}; create schema {{replica}}")
    shop.sql(f"alter default privileges in schema {{published}}, {{replica}} grant select on tables to {analyst}")

    def readers(columns, roles):
        grants = f"{{{{ config(grants={{'select': {roles}}}) }}}}" if roles is not None else ""
        shop.model("salaries", f"{grants} select {columns}", publish=True)
        shop.sell()
        shop.publish().ok()
        granted = (
            "select distinct grantee from information_schema.role_table_grants join information_schema.columns "
            f"using (table_schema, table_name) where grantee <> 'admin' and column_name = 'pay' "
            f"and table_schema like '{shop.name}%'"
        )
        return {role for (role,) in shop.sql(granted)}

    with servers.pgbouncer(shop.env) as shop.env:
        assert readers("1 as pay", None) == {analyst}
        assert readers("1 as grade, 1 as pay", [hr]) == {hr}
        assert readers("1 as grade, 1 as pay", []) == set()
