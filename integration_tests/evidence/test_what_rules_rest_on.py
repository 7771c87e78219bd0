"""What a rule's code shows of why a finding might go, without a build."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from crossfoot.dbt_bridge.parsing import parse
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.rules import logic_of
from crossfoot.evidence.exceptions.moving_windows import has_a_moving_window, reads_a_table_twice
from crossfoot.evidence.exceptions.unrecorded_inputs import has_an_unrecorded_input
from harness import dataset

KEYED = "{{ config(meta={'crossfoot': {'key': ['id']}}) }}"
BOTH = "from {{ ref('sales') }} as sales join {{ ref('paid') }} as paid using (id)"
PYTHON = "import os\n\ndef model(dbt, session):\n    return dbt.ref('sales').limit(int(%s))"
MODELS = {
    "plain.sql": (f"select id, extract(year from sales.day) as y {BOTH} where id is distinct from paid.day", ""),
    "stamped.sql": (f"select id, current_timestamp as at, '{{{{ run_started_at }}}}'::date as built {BOTH}", ""),
    "aged.sql": (f"select id, date_diff('day', sales.day, {{{{ crossfoot.now() }}}}) < 7 as is_new {BOTH}", "window"),
    "latest.sql": (f"select id {BOTH} where sales.day >= all (select day from {{{{ ref('sales') }}}})", "window"),
    "twice.sql": (f"with a as (select * {BOTH}) from a where not exists (from a as b where b.day > a.day)", "window"),
    "first.sql": (f"select id {BOTH} qualify row_number() over (order by sales.day desc) = 1", "window"),
    "attached.sql": (f"select id {BOTH}, policy.main.limits", "outside"),
    "hooked.sql": (f"select id {BOTH}, loaded_limits", "outside"),
    "by_macro.sql": (f"select id {BOTH}, {{{{ limits() }}}}", "outside"),
    "python.py": (PYTHON % "5", ""),
    "python_with_a_file.py": (PYTHON % "open('cap').read()", "outside"),
    "python_with_a_setting.py": (PYTHON % "os.environ['CAP']", "outside"),
}


def signs_of_each_rule(root, folder):
    os.chdir(root)
    catalogue = parse(Project.found(root, None, None, {}), folder).catalogue
    return {
        rule.name: "window" * (has_a_moving_window(catalogue, rule) or reads_a_table_twice(catalogue, rule))
        + "outside" * has_an_unrecorded_input(catalogue, rule)
        for rule in catalogue.rules
        if rule.name.startswith("of_")
    }


def test_a_clock_or_an_input_that_no_run_records_is_seen_wherever_it_is_read(sandbox, tmp_path):
    sandbox.feed("shop", dataset("sales", ["id", "day"]), dataset("paid", ["id", "day"]))
    for name in ("sales", "paid"):
        sandbox.current("shop", name)
    project = (sandbox.root / "dbt_project.yml").read_text()
    sandbox.write("dbt_project.yml", f"{project}on-run-start: create table loaded_limits as from 'limits.csv'\n")
    sandbox.write("macros/limits.sql", "{% macro limits() %}read_csv('limits.csv'){% endmacro %}")
    for file, (code, _) in MODELS.items():
        sandbox.write(f"models/{file}", code)
        sandbox.write(
            f"tests/of_{file.split('.')[0]}.sql", f"{KEYED} select id from {{{{ ref('{file.split('.')[0]}') }}}}"
        )
    with ProcessPoolExecutor(1, get_context("spawn")) as apart:
        found = apart.submit(signs_of_each_rule, sandbox.root, tmp_path / "dbt").result()
    assert found == {f"of_{file.split('.')[0]}": expected for file, (_, expected) in MODELS.items()}


@pytest.mark.parametrize(
    ("other", "is_the_same"),
    [("SELECT id FROM t WHERE SUM(n) IN ('in')", True), ("select id from t where sum(n) in ('IN')", False)],
)
def test_the_case_of_a_keyword_is_no_change(other, is_the_same):
    assert (logic_of(other) == logic_of("select id from t where sum(n) in ('in')")) == is_the_same
