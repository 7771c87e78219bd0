"""dbt's exit code is not the verdict."""

import os
from pathlib import Path

import pytest

from harness import Sandbox, dataset

SOFT = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk'}}, %s) }}"


@pytest.fixture
def plain(sandbox):
    """A project with no feed: test, then publish."""
    sandbox.model("a", "select 1 as id", publish=True)
    sandbox.model("b", "select 1 as id")
    sandbox.model("c", "select * from {{ ref('a') }}", publish=True)
    sandbox.write("tests/a_matches_b.sql", "select id from {{ ref('a') }} except select id from {{ ref('b') }}")
    return sandbox


def test_a_failing_test_holds_back_models_that_it_does_not_cover(plain):
    plain.publish().ok()
    plain.model("a", "select 2 as id", publish=True)
    result = plain.blocked(1)
    assert result.codes == ["GATE_FAILED"]
    assert "a_matches_b found 1 problem, such as id = '2'" in result.messages()
    assert plain.published("from c") == [(1,)]
    status = plain.run("status", "--json")
    assert (status.code, status.json["blocked"]) == (1, True)


def test_no_tests_at_all(plain):
    (plain.root / "tests/a_matches_b.sql").unlink()
    assert plain.blocked(4).codes == ["BUILD_INCOMPLETE"]


def test_a_selection_that_leaves_tests_out(plain):
    assert "a_matches_b" in plain.blocked(4, env={"DBT_EXCLUDE_RESOURCE_TYPES": "test"}).messages("BUILD_INCOMPLETE")
    plain.write("selectors.yml", {"selectors": [{"name": "some", "default": True, "definition": "fqn:c"}]})
    assert "did not run" in plain.blocked(4).messages("BUILD_INCOMPLETE")


def test_a_test_dropped_by_a_mistyped_name(plain):
    plain.write("tests/typo.sql", "select * from {{ ref('aa') }}")
    plain.write("models/c.yml", {"models": [{"name": "cc", "columns": [{"name": "id", "data_tests": ["unique"]}]}]})
    plain.model("retired", "{{ config(enabled=false) }} select 1 as id")
    plain.write(
        "models/retired.yml", {"models": [{"name": "retired", "columns": [{"name": "id", "data_tests": ["unique"]}]}]}
    )
    # The second run starts from dbt's parse cache, which no longer warns.
    for _ in range(2):
        result = plain.blocked(4)
        assert result.codes == ["BUILD_INCOMPLETE"] * 2
        assert "typo" in result.messages()
        assert "unique_cc_id" in result.messages()


def test_thresholds_and_limits_hide_no_exception(plain):
    plain.write("tests/few.sql", SOFT % "warn_if='>10'" + "select range as id from range(4)")
    plain.write("tests/many.sql", SOFT % "limit=100" + "select range as id from range(15000)")
    plain.write(
        "tests/calculated.sql", SOFT % "fail_calc='sum(gap)'" + "select range as id, range as gap from range(3)"
    )
    plain.write("tests/calculated_clean.sql", "{{ config(fail_calc='sum(gap)') }} select 0 as gap")
    plain.publish().ok()
    assert plain.evidence("select rule, count(*) from exceptions group by 1 order by 1") == [
        ("calculated", 2),
        ("few", 4),
        ("many", 15000),
    ]


def test_a_warning_that_nobody_owns_blocks(plain):
    plain.write("tests/orphan.sql", "{{ config(severity='warn') }} select 1 as id")
    assert "owner: <role>" in plain.blocked(1).messages("GATE_FAILED")


def die_in_the_build():
    from dbt.task.build import BuildTask

    def die(self):
        raise RuntimeError("dbt died")

    BuildTask.run = die


def test_results_left_by_an_earlier_build_are_not_believed(plain):
    assert plain.dbt("build").code == 0
    assert (plain.root / "target/run_results.json").exists()
    result = plain.publish(before=die_in_the_build)
    assert (result.code, result.codes) == (4, ["BUILD_INCOMPLETE"])
    assert not (plain.home / "published.duckdb").exists()


def test_a_broken_model_is_our_fault_and_skips_are_not_counted_again(plain):
    plain.model("a", "select no_such_column", publish=True)
    result = plain.blocked(4)
    assert result.codes == ["BUILD_INCOMPLETE"]
    assert "no_such_column" in result.messages()
    assert plain.evidence("select result from rule_results where rule = 'a_matches_b'") == [("not_evaluated",)]


def load_dot_env_at_each_invocation():
    """As dbt does from 1.12 on."""
    from dbt.cli.main import dbtRunner

    invoke = dbtRunner.invoke

    def load_then_invoke(self, arguments):
        os.environ.update(line.split("=") for line in Path(".env").read_text().splitlines())
        return invoke(self, arguments)

    dbtRunner.invoke = load_then_invoke


def test_variables_choose_the_target_and_reach_models_but_cannot_empty_a_release(plain):
    plain.write(".env", "DBT_EMPTY=true\nDBT_ENGINE_SAMPLE=1 day\nDBT_FULL_REFRESH=true\nDBT_DEFER_TO_STATE=true\n")
    outputs = {name: {"type": "duckdb", "path": f"{name}.duckdb"} for name in ("dev", "prod")}
    plain.write("profiles.yml", {"other": {"target": "dev", "outputs": outputs}})
    plain.model("seen", "select '{{ target.name }}' as target, '{{ env_var('DBT_STATE', '') }}' as state", publish=True)
    flags = {"DBT_ENGINE_EMPTY": "true", "DBT_DEFER": "true", "DBT_STATE": ".", "DBT_RECORDER_MODE": "record"}
    choices = {"DBT_ENGINE_PROFILE": "other", "DBT_PROFILE": "no", "DBT_ENGINE_TARGET": "prod", "DBT_TARGET": "dev"}
    plain.home = plain.root / "warehouse" / "prod"
    plain.publish(env=flags | choices, before=load_dot_env_at_each_invocation).ok()
    assert plain.published("from c, seen") == [(1, "prod", ".")]


def empty_the_build_by_another_route():
    from dbt.cli.flags import Flags

    read = Flags.__init__

    def read_then_empty(self, *arguments):
        read(self, *arguments)
        object.__setattr__(self, "EMPTY", True)

    Flags.__init__ = read_then_empty


def test_what_dbt_really_ran_with_is_checked(plain):
    result = plain.publish(before=empty_the_build_by_another_route)
    assert (result.code, result.codes) == (4, ["BUILD_INCOMPLETE"])
    assert "it ran with --empty" in result.messages()


def test_a_damaged_replica_is_an_engine_error(sandbox):
    sandbox.feed("crm", dataset("people", ["id"]))
    sandbox.deliver("crm", "d1", {"people": "id\n1\n"})
    sandbox.publish().ok()
    next(sandbox.home.glob("replica/*/*")).write_text("damaged")
    assert sandbox.blocked(4).codes == ["STORE_ALTERED"]


def test_snapshots_and_incremental_models_advance_only_with_a_commit(tmp_path):
    box = Sandbox(tmp_path)
    box.feed("crm", dataset("people", ["id"]))
    box.current("crm", "people")
    published = "meta={'crossfoot': {'publish': true}}"
    box.write(
        "snapshots/kept.sql",
        f"{{% snapshot kept %}}{{{{ config(unique_key='id', strategy='check', check_cols='all', {published}) }}}}"
        "select * from {{ ref('people') }}{% endsnapshot %}",
    )
    tally = "{{ config(materialized='incremental') }} select max(id) as id from {{ ref('people') }}"
    box.model("tally", tally, publish=True, remembers=True)
    box.write(
        "tests/last.sql",
        "select id from {{ ref('kept') }} where id = 'x' and id in (select id from {{ ref('tally') }})",
    )
    box.deliver("crm", "d1", {"people": "id\na\n"})
    box.publish().ok()

    box.deliver("crm", "d2", {"people": "id\nx\n"})
    box.blocked(1)
    assert box.dbt("build").code == 1
    box.deliver("crm", "d2", {"people": "id\nb\n"})
    box.publish().ok()
    assert box.published("select id from kept order by 1") == [("a",), ("b",)]
    assert box.published("select id from tally order by 1") == [("a",), ("b",)]

    box.publish("--full-refresh").ok()
    assert box.published("select id from tally") == [("b",)]
