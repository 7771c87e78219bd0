"""Nothing reads a versioned dataset except through the macro."""

import json
import re

import pytest

from harness import Sandbox, dataset

RAW = "{{ source('crm', 'people') }}"
CURRENT = "{{ crossfoot.current_version(source('crm', 'people')) }}"
UNGUARDED = {
    "models/direct.sql": f"select * from {RAW}",
    "models/hard_coded.sql": "select * from crm.people",
    "models/hard_coded_oddly.sql": 'select * from {{ ref("honest") }} as h, dev . "CRM" . People',
    "models/by_function.sql": "select * from query_table('crm.people')",
    "models/mixed.sql": f"select * from {CURRENT} where id in (select id from {RAW})",
    "models/fleeting.sql": "{{ config(materialized='ephemeral') }}"
    f"select id from {CURRENT} union all select id from {RAW}",
    "models/by_variable.sql": "{% set people = source('crm', 'people') %}"
    "select * from {{ crossfoot.current_version(people) }} union all select * from {{ people }}",
    "models/macro_beside.sql": f"select * from {CURRENT} union all select * from {{{{ everyone() }}}}",
    "models/hard_coded_beside.sql": f"select * from {CURRENT} union all select id, name from crm.people",
    "models/hard_coded_under_a_comment.sql": f"-- depends_on: {RAW}\nselect * from crm.people",
    "models/through_a_macro.sql": "select * from {{ everyone() }}",
    "models/other_dataset.sql": f"select * from {CURRENT} cross join {{{{ source('crm', 'towns') }}}} as towns",
    "models/asks_first.sql": "{% set sql = 'select count(*) from ' ~ source('crm', 'people') %}"
    "{% set n = run_query(sql).rows[0][0] if execute %}"
    f"select *, {{{{ n }}}} as n from {CURRENT}",
    "models/hooked.sql": "{{ config(materialized='table', "
    "post_hook='insert into {{ this }} select id from crm.people') }}"
    f"select id from {CURRENT}",
    "tests/singular.sql": f"select * from {RAW} where id is null",
    "tests/singular_mixed.sql": f"select id from {CURRENT} except select id from {RAW}",
    "snapshots/kept.sql": "{% snapshot kept %}{{ config(unique_key='id', strategy='check', check_cols='all') }}"
    f"select * from {RAW}{{% endsnapshot %}}",
}
GUARDED = {
    "models/honest.sql": f"select * from {CURRENT} -- not crm.people",
    "models/alias_like_the_feed.sql": "select crm.people, 'crm.people' as origin "
    f"from (select count(*) as people from {CURRENT}) as crm",
    "models/asks_for_columns.sql": "{% do adapter.get_columns_in_relation(source('crm', 'people')) %}"
    f"{{% do run_query('select * from crm.people limit 0') %}} select * from {CURRENT}",
    "models/twice.sql": "{% set people = source('crm', 'people') %} -- {{ people }}\n"
    "{% call statement('one', fetch_result=true) %} select 1 {% endcall %}"
    "select *, '{{ people }}' as origin from {{ crossfoot.current_version(people) }} /* from {{ people }} */ "
    "where id in (select id from {{ crossfoot.current_version(people) }}) "
    "{% if execute %} limit {{ load_result('one').data[0][0] }} {% endif %}",
    "models/writes_once.sql": "{% do run_query('create temp table once as select 1') if execute %}"
    "{% set people = source('crm', 'people') %} select * from {{ crossfoot.current_version(people) }}",
    "models/columns_only.sql": f"-- depends_on: {RAW}\n"
    "{% set columns = adapter.get_columns_in_relation(source('crm', 'people')) %}"
    "select {{ columns | length }} as width from {{ ref('honest') }}",
    "models/auditor.sql": "select * from {{ crossfoot.history(source('crm', 'people'), reason='audit trail') }}",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("guard"))
    box.feed(
        "crm",
        dataset("people", ["id", {"name": "name", "data_type": "varchar", "data_tests": ["not_null"]}]),
        dataset("towns", ["id"]),
    )
    box.deliver("crm", "d1", {"people": "id,name\n1,Asha\n", "towns": "id\nPune\n"})
    box.write("macros/everyone.sql", f"{{% macro everyone() %}}{RAW}{{% endmacro %}}")
    for name, sql in GUARDED.items():
        box.write(name, sql)
    box.publish().ok()
    for name, sql in UNGUARDED.items():
        box.write(name, sql)
    box.model("reads_fleeting", "select * from {{ ref('fleeting') }}")
    return box


def test_each_unguarded_read_is_named_with_its_fix(project):
    result = project.blocked(4)
    assert set(result.codes) == {"UNGUARDED_READ"}
    assert sorted(message.split("(")[1].split(")")[0] for message in result.messages().splitlines()) == sorted(
        UNGUARDED
    )
    assert all("crossfoot.current_version(source('crm', " in line for line in result.messages().splitlines())


def test_a_bare_build_fails_on_a_direct_read(project):
    result = project.dbt("build", "--select", "crossfoot_reads_are_guarded", "singular_mixed")
    assert result.code == 1
    assert "UNGUARDED_READ (pipeline): direct (models/direct.sql)" in result.out
    assert "UNGUARDED_READ (pipeline): singular_mixed" in result.out


def test_a_bare_build_fails_a_raw_read_beside_a_guarded_one(project):
    # Its failure would have dbt skip every model that comes after the gate.
    result = project.dbt("build", "--exclude", "singular_mixed")
    named = set(re.findall(r"UNGUARDED_READ \(pipeline\): \w+ \((.+?)\)", result.out))
    only_the_wrapper_sees = ("hard_coded", "hard_coded_oddly", "by_function", "hooked")
    assert named | {"tests/singular_mixed.sql"} == UNGUARDED.keys() - {
        f"models/{name}.sql" for name in only_the_wrapper_sees
    }
    results = json.loads((project.root / "target/run_results.json").read_text())["results"]
    built = {f"models/{each['unique_id'].split('.')[2]}.sql" for each in results if each["status"] == "success"}
    assert GUARDED.keys() <= built


def test_a_test_that_compares_rows_may_not_see_every_version(sandbox):
    sandbox.feed("crm", dataset("people", [{"name": "id", "data_type": "varchar", "data_tests": ["unique"]}]))
    sandbox.deliver("crm", "d1", {"people": "id\n1\n"})
    assert "unique_business_key" in sandbox.blocked(4).messages("UNGUARDED_READ")


def test_history_needs_a_reason(sandbox):
    sandbox.feed("crm", dataset("people", ["id"]))
    sandbox.model("nosy", "select * from {{ crossfoot.history(source('crm', 'people')) }}")
    assert "say why" in sandbox.blocked(2).messages()
