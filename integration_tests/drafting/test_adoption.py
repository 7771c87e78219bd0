"""Crossfoot in a dbt project that was there first, and from a scheduler's Python."""

import shutil
from contextlib import closing

import duckdb
import pytest

import crossfoot as library
from harness import REPO, Sandbox, dataset

pytestmark = pytest.mark.stories

ORDERS = "{{ crossfoot.current_version(source('raw', 'orders'), key='id', version='v', deleted='gone') }}"


class Existing(Sandbox):
    """A project with its own loader, and a snapshot that already holds history."""

    def __init__(self, root):
        self.root, self.options, self.env = root / "shop", [], {}
        self.home = self.root / "warehouse" / "prod"
        self.write("dbt_project.yml", {"name": "shop", "profile": "shop"})
        self.write(
            "profiles.yml", {"shop": {"target": "prod", "outputs": {"prod": {"type": "duckdb", "path": "shop.duckdb"}}}}
        )
        external = {"name": "rates", "config": {"meta": {"external_location": "rates.csv"}}}
        self.write(
            "models/raw.yml",
            {"sources": [{"name": "raw", "tables": [{"name": "orders"}, {"name": "unloaded"}, external]}]},
        )
        self.write("rates.csv", "rate,name\n2,double\n")
        self.write("tests/positive.sql", "select * from {{ ref('orders') }} where total < 0")
        self.model(
            "orders",
            f"select id, total * rate as total from {ORDERS} cross join {{{{ source('raw', 'rates') }}}}",
            publish=True,
        )
        self.write(
            "snapshots/kept.sql",
            "{% snapshot kept %}{{ config(unique_key='id', strategy='check', check_cols='all', "
            "meta={'crossfoot': {'publish': true}}) }}"
            "select * from {{ ref('orders') }}{% endsnapshot %}",
        )
        self.load("create schema raw; create table raw.orders (id int, v int, gone boolean, total int)")
        self.load("insert into raw.orders values (1, 1, false, 10), (2, 1, false, 20), (2, 2, true, 20)")

    def load(self, sql):
        with duckdb.connect(self.root / "shop.duckdb") as db:
            return db.execute(sql).fetchall()


def load_during_the_build():
    from dbt.task.build import BuildTask

    run = BuildTask.run

    def run_then_load(self):
        result = run(self)
        with duckdb.connect("shop.duckdb") as db:
            db.execute("insert into raw.orders values (9, 1, false, -1)")
        return result

    BuildTask.run = run_then_load


def test_the_package_alone_needs_no_python_and_brings_no_samples(tmp_path):
    box = Existing(tmp_path)
    for part in ("macros", "models", "tests", "seeds", "snapshots"):
        shutil.copytree(REPO / part, box.root / "dbt_packages/crossfoot" / part)
    shutil.copy(REPO / "dbt_project.yml", box.root / "dbt_packages/crossfoot")
    result = box.dbt("--warn-error", "build")
    assert result.code == 0, result.out
    assert result.out.count("START hook") == 1
    tables = {
        name for (name,) in box.load("select table_name from information_schema.tables where table_schema = 'main'")
    }
    assert {name for name in tables if not name.startswith("crossfoot_")} == {"orders", "kept"}
    assert "crossfoot_roles" not in tables
    assert box.load("from kept select id, total") == [(1, 20)]

    box.load("insert into raw.orders values (1, 1, false, 11)")
    assert "2 rows share the highest version of id = '1'" in box.dbt("build").out


def test_init_adds_the_gate_and_what_is_published_is_what_was_tested(tmp_path):
    box = Existing(tmp_path)
    box.write("packages.yml", "# ours\npackages:\n  - local: other\n")
    box.write("other/dbt_project.yml", {"name": "other"})
    theirs = {path: path.read_bytes() for path in box.root.rglob("*") if path.is_file() and path.name != "packages.yml"}
    box.run("init", ".").ok()
    assert {path: path.read_bytes() for path in theirs} == theirs
    assert (
        box.root / "packages.yml"
    ).read_text() == "# ours\npackages:\n  - local: vendor/crossfoot\n  - local: other\n"
    assert box.run("init", ".", "--json").json["written"] == []
    assert box.dbt("deps").code == box.dbt("build").code == 0

    box.load("insert into raw.orders values (1, 2, false, 15)")
    box.publish(before=load_during_the_build).ok()
    assert box.published("from orders") == [(1, 30)]
    assert box.published("select total from kept order by 1") == [(20,), (30,)]
    assert box.load("select total from kept") == [(20,)]
    assert box.blocked(1).codes == ["GATE_FAILED"]

    box.write("vendor/crossfoot/macros/stale.sql", "{% macro stale() %}{% endmacro %}")
    assert "crossfoot init" in box.blocked(2).messages()
    assert box.run("init", ".", "--json").json["written"] == ["vendor/crossfoot/"]


def test_developing_against_production_cannot_write_to_it(sandbox):
    sandbox.feed("crm", dataset("items", ["id"]))
    sandbox.current("crm", "items")
    sandbox.deliver("crm", "d1", {"items": "id\na\n"})
    sandbox.publish("--vars", "{crossfoot_home: ../production}").ok()
    shutil.rmtree(sandbox.root / "deliveries/crm/d1")
    production = sandbox.root.parent / "production"
    before = {path: path.read_bytes() for path in production.rglob("*") if path.is_file()}

    sandbox.options = ["--vars", "{crossfoot_read_from: ../production}"]
    assert sandbox.dbt("build").code == 0
    with duckdb.connect(sandbox.root / "target/dev.duckdb") as db:
        assert db.execute("from items").fetchall() == [("a",)]
    assert sandbox.ask("status")["checkpoints"] == {"crm": "d1"}
    assert "only read" in sandbox.run("publish").err
    assert "only read" in sandbox.run("skip", "crm", "d2", "--by", "x", "--reason", "y").err
    assert {path: path.read_bytes() for path in production.rglob("*") if path.is_file()} == before


def test_publish_from_python_in_any_directory(sandbox, tmp_path, monkeypatch):
    sandbox.feed("crm", dataset("items", ["id"]))
    sandbox.deliver("crm", "d1", {"items": "id\na\n"})
    sandbox.deliver("crm", "d2", {"items": "id\nb\nb\n"})
    monkeypatch.chdir(tmp_path)

    outcome = library.publish("books", through="d1")
    assert (outcome.ok, outcome.rows_added, outcome.deliveries[0].id) == (True, 1, "d1")
    monkeypatch.setenv("DBT_ENGINE_PROJECT_DIR", str(sandbox.root))
    outcome = library.publish()
    assert (outcome.ok, outcome.exit_code, outcome.failures[0].failure_class) == (False, 1, "data")
    with pytest.raises(library.UsageError, match="no target `nope`"):
        library.publish("books", target="nope")


def a_week_later():
    from datetime import timedelta

    from crossfoot.evidence import status

    moment = status.now() + timedelta(7)
    status.now = lambda: moment


def test_status_notices_a_dead_scheduler(sandbox):
    sandbox.feed("crm", dataset("items", ["id"]))
    assert sandbox.run("status", "--json").json["checkpoints"] == {"crm": None}
    sandbox.publish().ok()
    assert sandbox.ask("status")["stale"] is False
    later = sandbox.run("status", before=a_week_later)
    assert later.code == 1
    assert "is the scheduler running?" in later.out


@pytest.mark.stories
def test_a_captured_table_keeps_what_is_personal_and_may_have_a_column_called_number(sandbox):
    (sandbox.root / "target").mkdir(exist_ok=True)
    with closing(duckdb.connect(sandbox.root / "target/dev.duckdb")) as db:
        db.execute(
            "create schema app; create table app.orders as select 1 as id, 'N-1' as number, 'a@example.test' as email"
        )
    email = {"name": "email", "config": {"meta": {"crossfoot": {"personal": True}}}}
    sandbox.write("models/app.yml", {"sources": [{"name": "app", "tables": [{"name": "orders", "columns": [email]}]}]})
    sandbox.ask("add", "app.orders")
    sandbox.publish().ok()
    sandbox.ask("erase", "app_tables.orders", "--key", "id=1", "--by", "Lena", "--reason", "asked")
    assert sandbox.published("select number, email from orders") == [("N-1", None)]
