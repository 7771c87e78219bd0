"""What ordinary dbt projects do must neither get past a gate nor be blocked by one."""

import msgpack
import pytest
import yaml

from harness import Sandbox, column, dataset

SALES = "{{ crossfoot.current_version(source('shop', 'sales')) }}"


def configure(box, **settings):
    box.write("dbt_project.yml", yaml.safe_load((box.root / "dbt_project.yml").read_text()) | settings)


@pytest.fixture
def shop(sandbox):
    control = {"resource": "totals", "count": "n"}
    sandbox.feed("shop", dataset("sales", ["id", column("n", "integer")], controls=[control]))
    sandbox.deliver("shop", "d1", {"sales": "id,n\na,1\n", "totals": "n\n1\n"})
    sandbox.current("shop", "sales")
    return sandbox


def test_quoting_and_a_source_override_do_not_show_a_test_every_version(sandbox):
    at_least_two = {"crossfoot.row_count_within": {"arguments": {"min": 2}}}
    sandbox.feed("shop", dataset("sales", ["id", "n"]) | {"data_tests": [at_least_two]})
    sandbox.current("shop", "sales")
    for number in (1, 2):
        sandbox.deliver("shop", f"d{number}", {"sales": f"id,n\na,{number}\n"})
    configure(sandbox, quoting={"identifier": False})
    sandbox.write(
        "macros/source.sql",
        "{% macro source(a, b) %}{{ return(builtins.source(a, b).include(database=false)) }}{% endmacro %}",
    )
    assert sandbox.blocked(1).codes == ["GATE_FAILED"]


def test_project_wide_settings_do_not_soften_the_gate(shop):
    configure(shop, data_tests={"+severity": "warn"}, models={"+materialized": "incremental"})
    shop.publish().ok()
    shop.deliver("shop", "d2", {"sales": "id,n\nb,1\n", "totals": "n\n2\n"})
    assert shop.blocked(1).codes == ["CONTROL_MISMATCH"]
    assert shop.evidence("select delivery from totals order by 1") == [("d1",), ("d2",)]
    assert "no `severity` or `error_if` can soften it" in shop.dbt("build").out

    shop.deliver("shop", "d2", {"sales": "id,n\nb,1\n", "totals": "n\n1\n"})
    assert shop.dbt("build").code == 0


def test_a_limit_cannot_crowd_out_a_failing_group(shop):
    test = {"crossfoot.totals_match": {"arguments": {"compare_to": "ref('sales')"}, "config": {"limit": 1}}}
    shop.write("models/tests.yml", {"models": [{"name": "sales", "data_tests": [test]}]})
    result = shop.dbt("build")
    assert result.code == 1
    assert "crowd out" in result.out


def test_unit_tests_seeds_as_sources_and_external_models(shop):
    shop.model("total", f"select sum(n) as n from {SALES} as sales", publish=True)
    given = [{"input": "source('shop', 'sales')", "rows": [{"n": 2}, {"n": 3}]}]
    shop.write(
        "models/unit.yml",
        {"unit_tests": [{"name": "adds", "model": "total", "given": given, "expect": {"rows": [{"n": 5}]}}]},
    )
    names = [f"z{number}" for number in range(4)]
    shop.write(
        "models/raw.yml", {"sources": [{"name": "raw", "schema": "main", "tables": [{"name": name} for name in names]}]}
    )
    for name in names:
        shop.write(f"seeds/{name}.csv", "id\n1\n")
        shop.model(f"a_{name}", f"select * from {{{{ source('raw', '{name}') }}}}")
    shop.model(
        "leaked", "{{ config(materialized='external', location='leaked.parquet') }} select * from {{ ref('sales') }}"
    )
    shop.publish().ok()
    assert shop.published("from total") == [(1,)]
    assert not (shop.root / "leaked.parquet").exists()


def test_history_and_constraints_outlast_a_run_and_a_renamed_project(shop):
    shop.model(
        "log",
        "{{ config(materialized='incremental', on_schema_change='fail') }} select max(id) as id from "
        "{{ ref('sales') }}",
        publish=True,
        remembers=True,
    )
    columns = [{"name": "id", "data_type": "varchar", "constraints": [{"type": "primary_key"}]}]
    shop.write(
        "models/log.yml", {"models": [{"name": "log", "config": {"contract": {"enforced": True}}, "columns": columns}]}
    )
    shop.publish().ok()
    assert "constraint" in shop.blocked(4).messages().lower()

    configure(shop, name="renamed")
    shop.deliver("shop", "d2", {"sales": "id,n\nb,1\n", "totals": "n\n1\n"})
    shop.publish().ok()
    assert shop.published("from log order by 1") == [("a",), ("b",)]


def test_a_window_sees_a_change_to_a_dataset_that_is_joined_in(sandbox):
    columns = ["id", column("day", "date"), column("n", "integer")]
    sandbox.feed(
        "shop",
        dataset("sales", columns),
        dataset("fees", ["kind", column("fee", "integer")], key=["kind"]),
        dataset("bank", columns),
    )
    sandbox.current("shop", "bank")
    sandbox.model("net", f"select id, day, n - fee as n from {SALES} cross join {SALES.replace('sales', 'fees')}")
    arguments = {"compare_to": "ref('bank')", "key": ["id"], "event_time": "day", "window_days": 2}
    sandbox.write(
        "models/tests.yml",
        {"models": [{"name": "net", "data_tests": [{"crossfoot.records_match": {"arguments": arguments}}]}]},
    )
    for name, day, fee in (("old", 1, 1), ("new", 20, 1), ("newer", 21, 2)):
        files = {
            "sales": f"id,day,n\n{name},2026-09-{day:02},9\n",
            "bank": f"id,day,n\n{name},2026-09-{day:02},{9 - fee}\n",
        }
        sandbox.deliver("shop", f"d{day}", files | {"fees": f"kind,fee\ncard,{fee}\n"}, created=f"2026-09-{day + 1:02}")
    sandbox.publish("--through", "d20").ok()
    sandbox.blocked(1)
    assert sandbox.evidence("select subject ->> 'id' from exceptions order by 1") == [("new",), ("old",)]


def test_a_profile_can_neither_leak_a_secret_nor_point_at_the_release(tmp_path):
    box = Sandbox(tmp_path)
    box.write("models/raw.yml", {"sources": [{"name": "raw", "database": "other", "tables": [{"name": "t"}]}]})
    box.write("tests/none.sql", "select * from {{ source('raw', 't') }}")

    def profile(**settings):
        box.write(
            "profiles.yml", {"books": {"target": "duckdb", "outputs": {"duckdb": {"type": "duckdb", **settings}}}}
        )

    profile(path="dev.duckdb", attach=[{"path": "{{ env_var('DBT_ENV_SECRET_AT') }}/x.duckdb", "alias": "other"}])
    result = box.blocked(4, env={"DBT_ENV_SECRET_AT": "hunter2"})
    assert "*****" in result.messages()
    assert "hunter2" not in result.out + result.err + str(box.evidence("from failures"))
    assert not [path for path in box.home.glob("reports/*/*") if "hunter2" in path.read_text()]

    profile(path="warehouse/duckdb/published.duckdb")
    assert "must not write" in box.run("publish").err


def test_any_edit_has_the_whole_project_parsed_afresh(sandbox):
    configure(sandbox, data_tests={"books": {"+severity": "warn"}})
    sandbox.write("tests/no_negatives.sql", "select -1 as n")
    own = {"data_tests": [{"name": "no_negatives", "config": {"severity": "error"}}]}
    for description in ("One", "Two"):
        sandbox.model("shops", "select 1 as id")
        sandbox.write("models/own.yml", own | {"models": [{"name": "shops", "description": description}]})
        assert sandbox.blocked(1).codes == ["GATE_FAILED"]
    cache = (sandbox.home / "dbt/partial_parse.msgpack").read_bytes()
    parsed_at = [node["created_at"] for node in msgpack.unpackb(cache, strict_map_key=False)["nodes"].values()]
    assert min(parsed_at) > (sandbox.root / "models/own.yml").stat().st_mtime
