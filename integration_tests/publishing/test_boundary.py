"""A build reads what it built, and what it writes elsewhere waits for the commit."""

from types import SimpleNamespace

import duckdb
import pytest
import yaml

from harness import Sandbox

PATTERN = (
    "{%% set found = run_query(\"select table_name from information_schema.tables where table_schema = '%s' "
    "and table_name ilike '%s'\").rows if execute else [] %%} select {{ found | length }} as n"
)
REFUSED = {
    "names_a_stranger": ("select * from main.total", "finds model.books.total by name"),
    "asks_for_a_stranger": (
        "select {{ adapter.get_relation(this.database, this.schema, 'total') is none }} as is_absent",
        "finds model.books.total by name",
    ),
    "searches_for_a_stranger": (PATTERN % ("main", "tot%"), "finds model.books.total by name"),
    "searches_the_undeclared": (PATTERN % ("raw", "orders%"), "raw.orders_2026, which the build cannot see"),
    "asks_for_the_undeclared": (
        "select {{ adapter.get_relation(this.database, 'raw', 'orders_2026') is none }} as is_absent",
        "raw.orders_2026, which the build cannot see",
    ),
    "changes_what_was_tested": (
        "{{ config(post_hook='update main.total set n = 0') }} select * from {{ ref('total') }}",
        "it changes model.books.total",
    ),
    "reads_a_held_write": (
        "{{ config(pre_hook='delete from side.rates') }} select * from side.rates",
        "it reads main.rates, which model.books.reads_a_held_write writes outside",
    ),
    "reads_a_held_file": (
        "-- depends_on: {{ ref('total') }}\nselect * from read_csv('./tot*.csv')",
        "it reads ./tot*.csv, which model.books.total writes",
    ),
    "reads_an_external_model": ("select * from 'outer.parquet'", "which model.books.outer writes"),
    "changes_a_held_read": (
        "{{ config(materialized='table', post_hook=[\"copy {{ this }} to 'x.csv'\", 'delete from {{ this }}']) }} "
        "select 1 as n",
        "make it the last hook",
    ),
}


def ask(file, sql):
    with duckdb.connect(file) as db:
        return db.execute(sql).fetchall()


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A check, a publish and a blocked publish of one project, and what lay outside after each."""
    box = Sandbox(tmp_path_factory.mktemp("boundary"))
    attach = [{"path": "side.duckdb"}, {"path": "absent.duckdb"}]
    target = {"type": "duckdb", "path": "dev.duckdb", "attach": attach}
    box.write("profiles.yml", {"books": {"target": "duckdb", "outputs": {"duckdb": target}}})
    ask(box.root / "dev.duckdb", "create schema raw; create table raw.orders_2026 (n int)")
    ask(
        box.root / "side.duckdb",
        "create table log (n int); create table rates (n int); create table part as select -1 as n",
    )
    hooks = {"on-run-end": ["insert into side.log select n from {{ ref('total') }}"]}
    box.write("dbt_project.yml", yaml.safe_load((box.root / "dbt_project.yml").read_text()) | hooks)
    box.model("part", "{{ config(database='side') }} select 2 as n")
    box.model(
        "total",
        "{{ config(post_hook=\"copy {{ this }} to 'total.csv' (header false)\", "
        "pre_hook='create or replace table side.factor as select 10 as factor') }}"
        "-- depends_on: {{ ref('part') }}\nselect n * factor as n from side.part, side.main.factor",
        publish=True,
    )
    exported = ["attach 'new.duckdb' as fresh", "create table fresh.exported as from {{ this }}"]
    box.model("exporter", f"{{{{ config(post_hook={exported}) }}}} select 1 as n")
    box.write("tests/positive.sql", "select * from {{ ref('total') }} where n < 0")

    def after(result):
        files = {path.name: path.read_bytes() for path in box.root.glob("*.*") if path.suffix in (".csv", ".duckdb")}
        return SimpleNamespace(result=result, files=files, log=ask(box.root / "side.duckdb", "from log"))

    before, checked, published = after(None), after(box.run("check")), after(box.publish())
    box.model("part", "{{ config(database='side') }} select 3 as n")
    box.model("outer", "{{ config(materialized='external') }} select 1 as n")
    for name, (sql, _) in REFUSED.items():
        box.model(name, sql)
    return SimpleNamespace(box=box, before=before, checked=checked, published=published, blocked=after(box.publish()))


def test_check_writes_no_file_and_no_attached_database(runs):
    runs.checked.result.ok()
    assert runs.checked.files == runs.before.files


def test_a_name_means_this_builds_table_and_hooks_write_once_it_is_published(runs):
    runs.published.result.ok()
    assert runs.box.published("from total") == [(20,)]
    assert (runs.published.files["total.csv"], runs.published.log) == (b"20\n", [(20,)])
    assert ask(runs.box.root / "side.duckdb", "from part, factor") == [(-1, 10)]
    assert ask(runs.box.root / "new.duckdb", "from exported") == [(1,)]


def test_a_blocked_run_lets_no_figure_out(runs):
    assert runs.blocked.result.code == 4
    assert (runs.blocked.files["total.csv"], runs.blocked.log) == (b"20\n", [(20,)])


@pytest.mark.parametrize("model", REFUSED)
def test_what_cannot_be_right_is_refused_by_name(runs, model):
    (message,) = [line for line in runs.blocked.result.messages().splitlines() if line.startswith(f"model {model} ")]
    assert REFUSED[model][1] in message


@pytest.mark.soak
def test_a_held_write_that_fails_is_told_and_the_release_stands(sandbox):
    sandbox.model("a", "{{ config(post_hook=\"copy {{ this }} to 'no/such/a.csv'\") }} select 1 as n", publish=True)
    sandbox.write("tests/positive.sql", "select * from {{ ref('a') }} where n < 0")
    result = sandbox.publish()
    assert (result.code, result.json["outcome"], sandbox.published("from a")) == (4, "published", [(1,)])
    assert "a write by model.books.a outside the build then failed" in result.json["notices"][0]


@pytest.mark.soak
def test_a_source_may_not_be_a_file_that_the_build_would_write(sandbox):
    external = {"name": "t", "config": {"meta": {"external_location": "t.csv"}}}
    sandbox.write("models/raw.yml", {"sources": [{"name": "raw", "tables": [external]}]})
    sandbox.write("t.csv", "n\n1\n")
    sandbox.write("tests/positive.sql", "select * from {{ source('raw', 't') }} where n < 0")
    for config in ("materialized='external', location='t.csv'", "post_hook=\"copy {{ this }} to 't.csv'\""):
        sandbox.model("a", f"{{{{ config({config}) }}}} select 2 as n")
        assert "source raw.t reads t.csv, which model.books.a writes" in sandbox.blocked(4).messages()
