"""Models that remember, and dbt's own memory of the project, from one run to the next."""

import os
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from harness import Sandbox, column, dataset

SALES = "{{ crossfoot.current_version(source('shop', 'sales')) }}"
APPENDING = """
{% materialization appending, default %}
  {% call statement('main') %}
    {{ 'insert into ' ~ this if load_relation(this) else 'create table ' ~ this ~ ' as' }} {{ sql }}
  {% endcall %}
  {% do adapter.commit() %}
  {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}
"""


def days_ago(days):
    return str(datetime.now(UTC).date() - timedelta(days))


def microbatch(settings=""):
    return (
        "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='sold', "
        f"batch_size='day', begin='{days_ago(5)}'{settings}) }}}}"
    )


def contract(name, constraint):
    columns = [{"name": "id", "data_type": "varchar", "constraints": [constraint]}]
    return {"name": name, "config": {"contract": {"enforced": True}}, "columns": columns}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("remembering"))
    sales = dataset("sales", ["id", column("sold", "timestamp"), column("n", "integer")])
    sales["config"]["event_time"] = "sold"
    box.feed("shop", sales)
    box.model("batched", f"{microbatch(', full_refresh=false')} select * from {SALES}", publish=True)
    box.write("macros/appending.sql", APPENDING)
    box.model("appended", "{{ config(materialized='appending') }} select 1 as n", publish=True)
    box.model(
        "grown",
        "{{ config(materialized='table') }} select 1 as n "
        "{% if load_relation(this) %} union all select n from {{ this }} {% endif %}",
        publish=True,
    )
    box.model(
        "stamped",
        "{{ config(at=run_started_at.isoformat()) }} select '{{ config.get('at') }}' as parsed_at",
        publish=True,
    )
    box.model("labelled", "select '{{ model.description }}' as label", publish=True)
    box.model("parent", "{{ config(materialized='table') }} select 'a' as id")
    box.model("child", "{{ config(materialized='incremental', on_schema_change='fail') }} select 'a' as id")
    key = {"type": "foreign_key", "to": "ref('parent')", "to_columns": ["id"]}
    box.write("models/keys.yml", {"models": [contract("parent", {"type": "primary_key"}), contract("child", key)]})
    indexed = "{{ config(materialized='incremental', indexes=[{'columns': ['id'], 'unique': true}]) }}"
    box.model("indexed", f"{indexed} select max(id) as id from {SALES}", remembers=True)

    def publish(label, rows):
        file = box.write("models/label.yml", {"models": [{"name": "labelled", "description": label}]})
        os.utime(file, (1, 1))
        box.deliver("shop", label, {"sales": [["id", "sold", "n"], *rows]})
        box.publish().ok()
        return box.published("from stamped")

    stamps = [
        publish("d1", [["a", f"{days_ago(4)} 12:00", 100], ["b", f"{days_ago(1)} 12:00", 200]]),
        publish("d2", [["a", f"{days_ago(3)} 12:00", 150], ["c", f"{days_ago(4)} 12:00", 1000]]),
    ]
    box.model("child", "{{ config(materialized='incremental', on_schema_change='fail') }} select 'orphan' as id")
    box.model("unsound", f"{microbatch()} select no_such_column, sold from {SALES}")
    return SimpleNamespace(box=box, stamps=stamps, failures=box.blocked(4).messages().splitlines())


def failure_of(runs, model):
    (message,) = [line for line in runs.failures if line.startswith(f"model {model} ")]
    return message.lower()


def test_a_microbatch_model_has_late_rows_and_one_that_moved_to_another_batch_once(runs):
    assert runs.box.published("select id, n from batched order by id") == [("a", 150), ("b", 200), ("c", 1000)]


def test_a_batch_that_fails_says_why(runs):
    assert "no_such_column" in failure_of(runs, "unsound")


def test_any_model_that_reads_its_last_self_finds_it(runs):
    assert runs.box.published("select (select sum(n) from appended), (select sum(n) from grown)") == [(2, 2)]


def test_a_restored_table_has_its_unique_index(runs):
    assert "duplicate key" in failure_of(runs, "indexed")


def test_a_restored_table_is_held_to_its_foreign_keys(runs):
    assert "foreign key" in failure_of(runs, "child")


def test_the_parse_cache_hides_no_edit_and_stops_no_clock(runs):
    assert runs.box.published("from labelled") == [("d2",)]
    assert runs.stamps[0] < runs.stamps[1]


@pytest.mark.soak
def test_a_microbatch_model_that_may_not_be_rebuilt_is_refused(sandbox):
    external = {"name": "events", "config": {"meta": {"external_location": "events.csv"}}}
    sandbox.write("models/raw.yml", {"sources": [{"name": "raw", "tables": [external]}]})
    sandbox.write("events.csv", f"sold\n{days_ago(1)}\n")
    sandbox.model("batched", microbatch(", full_refresh=false") + " select * from {{ source('raw', 'events') }}")
    assert "Remove that if raw.events keeps all its history" in sandbox.blocked(4).messages()


@pytest.mark.stories
def test_a_renamed_column_is_remembered_though_no_row_has_changed(sandbox):
    sandbox.write("tests/sound.sql", "select 1 where false")
    for name, options in (("gross", []), ("net", ["--full-refresh"]), ("net", [])):
        rows = f"select 1 as id, 5 as {name}"
        sandbox.model("a", "{{ config(materialized='incremental', unique_key='id') }}" + rows, publish=True)
        sandbox.publish(*options).ok()
    assert sandbox.published("select net from a") == [(5,)]
