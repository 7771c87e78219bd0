"""Several people and machines on one server."""

import pytest

import mishaps
from sites import reader


def test_a_second_host_and_a_developer_cannot_disturb_a_publish(server_shop, tmp_path):
    shop = server_shop.opened()
    new = shop.sell()
    other = shop.on_another_host(tmp_path / "other")
    with mishaps.paused(shop, "before commit", tmp_path / "pause") as results:
        assert other.run("publish").code == 75
        assert other.run("status", "--json").json["last_run"]["outcome"] == "running"
        other.run("land").ok()
        other.dbt("build").ok()
        assert shop.totals() == [(100, 100)]
    results[0].ok()
    assert (shop.totals(), shop.outcomes()) == (new, ["published"] * 2)
    # What was landed has been committed since, and still counts once.
    assert shop.sql(f"select amount_minor from {shop.name}_dev.takings") == [(300,)]

    other.sell(copies=2)
    other.run("land").ok()
    bare = other.dbt("build")
    checked = other.run("check", "--json")
    assert (bare.code, checked.code, checked.codes) == (1, 1, ["DUPLICATE_KEY"])
    assert checked.messages() in bare.out
    assert (shop.totals(), shop.outcomes()) == (new, ["published"] * 2)


def test_models_that_come_go_or_change_columns_never_show_a_mixture(server_shop):
    shop = server_shop
    shop.model("leaving", "select count(*) as n from {{ ref('sales') }}", publish=True)
    shop.opened()
    new = shop.sell()
    (shop.root / "models/leaving.sql").unlink()
    shop.model("coming", "select count(*) as n from {{ ref('sales') }}", publish=True)
    shop.takings(before="count(*) as sales,")
    with reader(shop) as seen:
        shop.publish(before=mishaps.killed(shop.engine, "(before appended)"))
        if shop.engine == "trino":
            assert shop.sql("select count(*) from {published}.sales") == [(2,)]
            with pytest.raises(Exception, match="no takings with these columns"):
                shop.sql("select * from {published}.takings")
        with pytest.raises(Exception, match="no leaving with these columns"):
            shop.sql("select count(*) from {published}.leaving")
        shop.publish().ok()
    assert {each for each in seen if "no takings with these columns" not in each} == {(100, 100), *new}
    assert shop.sql("select * from {published}.takings cross join {published}.coming") == [(2, 300, 2)]
    tables = shop.published("select table_name from information_schema.tables where table_schema = '{published}'")
    assert tables == [("coming",), ("crossfoot_release",), ("sales",), ("takings",)]


def test_what_is_published_from_another_loaders_table_is_what_was_tested(server_shop, tmp_path):
    shop = server_shop
    shop.sql(f"create schema {shop.name}")
    shop.sql(f"create table {shop.name}.orders as select 1 as id")
    for model in shop.root.glob("models/*.*"):
        model.unlink()
    orders = {"name": "orders", "columns": [{"name": "id", "data_tests": ["unique"]}]}
    shop.write("models/loader.yml", {"sources": [{"name": shop.name, "tables": [orders]}]})
    shop.model("orders", f"select * from {{{{ source('{shop.name}', 'orders') }}}}", publish=True)
    with mishaps.paused(shop, "after freeze", tmp_path / "pause") as results:
        shop.sql(f"insert into {shop.name}.orders values (1)")
    results[0].ok()
    assert shop.sql("select * from {published}.orders") == [(1,)]


def test_bad_settings_are_refused_by_name_before_anything_is_stored(server_shop):
    shop = server_shop
    clash = shop.run("publish", env={"CROSSFOOT_SCHEMA": shop.schemas["published"]})
    assert (clash.code, "only a commit may write" in clash.err) == (2, True)
    assert shop.set(crossfoot_read_from="elsewhere").run("publish").code == 2
    assert shop.run("status", "--json").json["checkpoints"] == {shop.name: None}
    assert not (shop.root / "elsewhere").exists()
    misnamed = shop.set(crossfoot_read_from=None, crossfoot_ledger_schema="Ledger; --").run("publish")
    assert (misnamed.code, "crossfoot_ledger_schema" in misnamed.err) == (2, True)
    assert not [name for name in shop.schema_names() if name.startswith(shop.name)]


def test_another_adapter_is_refused_by_name(sandbox):
    sandbox.write("profiles.yml", {"books": {"target": "cloud", "outputs": {"cloud": {"type": "snowflake"}}}})
    refused = sandbox.run("publish")
    assert (refused.code, "`snowflake`" in refused.err, "duckdb, postgres, trino" in refused.err) == (2, True, True)
