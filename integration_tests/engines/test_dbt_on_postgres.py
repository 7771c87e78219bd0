"""What a dbt project can do on PostgreSQL alone: functions, procedures, indexes and a search path."""

import pytest
import yaml

from sites import Site


@pytest.fixture
def site(tmp_path, postgres_env):
    site = Site(tmp_path, "postgres", postgres_env)
    site.dev = site.env["CROSSFOOT_SCHEMA"]
    site.write("tests/none.sql", "select 1 as n where false")
    return site


def configure(site, settings):
    site.write("dbt_project.yml", yaml.safe_load((site.root / "dbt_project.yml").read_text()) | settings)


def test_functions_and_bare_names_are_this_builds_own(site):
    profiles = yaml.safe_load((site.root / "profiles.yml").read_text())
    profiles["books"]["outputs"]["postgres"]["search_path"] = site.dev
    site.write("profiles.yml", profiles)
    tax = "create or replace function {{ target.schema }}.tax() returns int as $$ select {{ var('n') }} $$ language sql"
    configure(site, {"on-run-start": [tax], "on-run-end": ["grant usage on schema {{ target.schema }} to public"]})
    site.write("functions/fee.sql", "select x * {{ var('n') }}")
    arguments = [{"name": "x", "data_type": "integer"}]
    site.write(
        "functions/fee.yml",
        {"functions": [{"name": "fee", "arguments": arguments, "returns": {"data_type": "integer"}}]},
    )
    site.model("part", "{{ config(materialized='table', grants={'select': ['public']}) }} select {{ var('n') }} as n")
    site.model(
        "live",
        "-- depends_on: {{ ref('part') }}\nwith part as (select * from part) "
        "select {{ function('fee') }}(10) as fee, {{ target.schema }}.fee(1) as named, tax(), n from part",
        publish=True,
    )
    site.model("far", "{{ config(schema='far', materialized='table') }} select n from {{ ref('part') }}")
    site.model(
        "by_path",
        "{{ config(pre_hook='set local search_path to {{ target.schema }}_far') }}"
        "-- depends_on: {{ ref('far') }}\nselect n from far",
        publish=True,
    )
    site.model("plain", "select n from {{ ref('part') }}")
    given = [{"input": "ref('part')", "rows": [{"n": 7}]}]
    unit_test = {"name": "passes_on", "model": "plain", "given": given, "expect": {"rows": [{"n": 7}]}}
    site.write("models/unit.yml", {"unit_tests": [unit_test]})
    site.set(n=1).dbt("build").ok()

    assert site.set(n=2).ask("check")["outcome"] == "passed"
    assert site.sql(f"select * from {site.dev}.live") == [(10, 1, 1, 1)]
    site.publish().ok()
    assert site.published("select * from {published}.live") == [(20, 2, 2, 2)]
    assert site.published("select n from {published}.by_path") == [(2,)]
    assert site.sql(f"select * from {site.dev}.live") == [(10, 1, 2, 1)]


def test_check_runs_nothing_that_it_cannot_see_into(site):
    dev = site.dev
    site.sql(
        f"create schema {dev}; create table {dev}.log (n int); "
        f"create function {dev}.note() returns void as $$ insert into {dev}.log values (1) $$ language sql; "
        f"create procedure {dev}.jot() as $$ insert into {dev}.log values (10) $$ language sql"
    )
    hooks = {
        "by_function": f"select {dev}.note()",
        "by_procedure": f"call {dev}.jot()",
        "by_block": f"do $$ begin insert into {dev}.log values (100); end $$",
        "by_new_function": f"create function {dev}.mark() returns void as $$ insert into {dev}.log values (1000) $$ "
        f"language sql; select {dev}.mark()",
    }
    for name, hook in hooks.items():
        site.model(name, f"{{{{ config(post_hook={hook!r}) }}}} select 1 as n")
    configure(site, {"on-run-end": [f"call {dev}.jot()"]})
    refusals = site.run("check", "--json").messages("BUILD_INCOMPLETE").splitlines()
    assert sorted(line.split()[1] for line in refusals if "there is no telling what" in line) == sorted(hooks)
    assert site.sql(f"select * from {dev}.log") == []
    site.publish().ok()
    assert site.sql(f"select sum(n) from {dev}.log") == [(1121,)]


def test_restored_tables_keep_their_keys_and_sources_their_writes(site):
    dev = site.dev
    site.sql(f"create schema {dev}; create table {dev}.loads (n int)")
    site.write("models/raw.yml", {"sources": [{"name": "raw", "schema": dev, "tables": [{"name": "loads"}]}]})
    configure(
        site,
        {
            "on-run-start": [f"insert into {dev}.loads values (1)"],
            "models": {"+persist_docs": {"relation": True, "columns": True}},
        },
    )
    site.model(
        "loaded",
        "{{ config(materialized='materialized_view') }} select count(*) as n from {{ source('raw', 'loads') }}",
        publish=True,
    )
    index = "indexes=[{'columns': ['n'], 'unique': true, 'type': 'btree'}]"
    site.model("indexed", f"{{{{ config(materialized='incremental', {index}) }}}} select {{{{ var('n') }}}} as n")
    site.model("parent", "{{ config(materialized='table') }} select generate_series(1, {{ var('parents') }}) as n")
    site.model("child", "{{ config(materialized='incremental', on_schema_change='fail') }} select 1 as n")
    keys = {
        "parent": {"type": "primary_key"},
        "child": {"type": "foreign_key", "to": "ref('parent')", "to_columns": ["n"]},
    }
    models = [
        {
            "name": name,
            "config": {"contract": {"enforced": True}},
            "columns": [{"name": "n", "description": "It's; a number", "data_type": "integer", "constraints": [key]}],
        }
        for name, key in keys.items()
    ]
    site.write("models/keys.yml", {"models": models})
    site.write(
        "snapshots/kept.sql",
        "{% snapshot kept %}{{ config(unique_key='n', strategy='check', check_cols='all') }}"
        "select * from {{ ref('indexed') }}{% endsnapshot %}",
    )
    for n in (1, 2):
        site.set(n=n, parents=1).publish().ok()
        assert site.published("select n from {published}.loaded") == [(n,)]

    failures = site.set(parents=0).publish().messages("BUILD_INCOMPLETE")
    assert "violates unique constraint" in failures
    assert "violates foreign key constraint" in failures
    assert site.sql(f"select count(*) from {dev}.loads") == [(2,)]
    assert site.sql(f"select table_name from information_schema.tables where table_schema = '{dev}'") == [("loads",)]
