"""dbt without the plugin, and errors that only look like an outage."""

import duckdb
import yaml

from harness import dataset


def test_land_does_on_duckdb_what_the_plugin_would(sandbox):
    profiles = yaml.safe_load((sandbox.root / "profiles.yml").read_text())
    target = profiles["books"]["outputs"]["duckdb"]
    del target["plugins"]
    sandbox.write("profiles.yml", profiles)
    sandbox.feed("crm", dataset("people", ["id", "name"]))
    sandbox.current("crm", "people")
    sandbox.deliver("crm", "d1", {"people": "id,name\n1,a\n2,b\n"})
    sandbox.publish().ok()
    sandbox.deliver("crm", "d2", {"people": "id,name\n2,c\n"})
    before = sandbox.committed()

    assert sandbox.ask("land")["deliveries"] == [{"feed": "crm", "id": "d2"}]
    sandbox.dbt("build").ok()
    with duckdb.connect(sandbox.root / target["path"], read_only=True) as db:
        assert db.execute("select id, name from people order by id").fetchall() == [("1", "a"), ("2", "c")]
    assert sandbox.committed() == before


def test_an_error_is_the_engines_by_its_type_and_not_by_its_words(sandbox):
    sandbox.model("wordy", "{{ config(materialized='table') }} select error('the connection fee: No space left') as n")
    sandbox.model("unreadable", "{{ config(materialized='table') }} select * from read_csv('/no/such/folder/*.csv')")
    sandbox.write("tests/passes.sql", "select 1 where false")
    found = {each["message"].split()[1]: each["code"] for each in sandbox.blocked(4).json["failures"]}
    assert found == {"wordy": "BUILD_INCOMPLETE", "unreadable": "ENGINE_ERROR"}
