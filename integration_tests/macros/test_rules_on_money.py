"""Each column's currency comes from its declaration and its lineage, in a project with the package and no Python."""

import json
import os
import re

import pytest

from rule_cases import run_rules, table, write_project

SALE = "id varchar, day date, currency varchar, gross_minor bigint, paid_currency varchar, paid_minor bigint, units int"
FLAT = "id varchar, day date, amount_minor bigint, units int"
BY_ROW = {
    "gross_minor": {"currency_column": "currency"},
    "paid_minor": {"currency_column": "paid_currency"},
    "units": {"quantity": True},
}
DAY = "2026-09-01"
# Each table's rows, and what its columns declare.
TABLES = {
    "sales": (table(SALE, ("a", DAY, "USD", 100, "USD", 100, 1), ("b", DAY, "USD", 108, "EUR", 100, 2)), BY_ROW),
    "booked": (table(SALE, ("a", DAY, "USD", 100, "EUR", 100, 5), ("b", DAY, "USD", 110, "EUR", 100, 2)), BY_ROW),
    "dollars": (table(FLAT, ("a", DAY, 5, 1)), {"amount_minor": {"currency": "USD"}, "units": {"quantity": True}}),
    "rupees": (table(FLAT, ("a", DAY, 7, 3)), {"amount_minor": {"currency": "INR"}, "units": {"quantity": True}}),
    "rates": (table("id varchar, currency varchar, rate int, seats int", ("a", "GBP", 83, 4)), {}),
    "plain": (table("id varchar, currency varchar, amount_minor bigint, seats int", ("a", "INR", 1, 4)), {}),
    "fx": (table("currency varchar, to_ccy varchar, rate decimal", ("USD", "GBP", "0.8")), {}),
    "loaded": (table(SALE, ("a", DAY, "USD", 500, "EUR", 100, 1)), {}),
    "budgets": (table("currency varchar, budget_usd_minor bigint", ("JPY", 5)), {}),
    "taxes": (table("currency varchar, tax decimal", ("USD", "0.2")), {}),
    "major": (table("x decimal", ("12.50",)), {"x": {"currency": "INR"}}),
    "plainer": (table("id varchar, currency varchar, amount_minor bigint, seats int", ("a", "INR", 2, 9)), {}),
}
REFUSED, QUANTITY, NUMBER = "refused", "quantity", "number"
CONVERTED = "cast(round(gross_minor * rate) as bigint)"
WITH_FX = "from @sales join @fx as f using (currency)"

# A model, and what its column `x` is: money in a code, money in the currency that a column gives, or something else.
LINEAGE = {
    "select cast(sum(gross_minor) / count(*) as bigint) as x, 'USD' as currency from @sales": REFUSED,
    "select cast(sum(gross_minor * (1 - 0.1)) as bigint) as x, 'USD' as currency from @sales": REFUSED,
    f"select cast(sum(gross_minor) * max(rate) as bigint) as x, 'GBP' as currency {WITH_FX}": REFUSED,
    f"select cast(paid_minor * rate as bigint) as x, 'GBP' as currency {WITH_FX}": REFUSED,
    "select cast(gross_minor / (case when currency = 'JPY' then 1 else 100 end) * rate as bigint) as x, "
    f"'GBP' as x_currency {WITH_FX}": REFUSED,
    "select gross_minor as x, currency from @sales union all select gross_minor / 100.0, currency from @sales": REFUSED,
    "select paid_minor as x, paid_currency as currency from @sales": "currency",
    "select paid_minor x, currency as paid_currency, paid_currency as currency from @sales": "currency",
    "select gross_minor as x, currency as paid_currency, paid_currency as currency from @sales": "paid_currency",
    "select paid_minor as x, currency from @sales": REFUSED,
    "select sum(paid_minor) as x from @sales": REFUSED,
    "select sum(paid_minor) as x, max(paid_currency) as currency from @sales": REFUSED,
    "select sum(paid_minor) as x, 'USD' as currency from @sales": REFUSED,
    "select upper(paid_currency) as c, cast(sum(paid_minor) as bigint) as x from @sales group by 1": "c",
    "select sum(paid_minor) filter (where true) as x from @sales where (id <> '' and paid_currency = 'EUR')": "EUR",
    "select paid_minor as x from @sales where paid_currency = 'EUR' or units = 1": REFUSED,
    "select paid_minor as x from @sales where paid_currency in ('EUR', 'USD')": REFUSED,
    "select gross_minor - paid_minor as x, currency from @sales": REFUSED,
    "select gross_minor - paid_minor as x, currency from @sales where currency = paid_currency": "currency",
    "select sum(paid_minor) over (order by id) as x, paid_currency from @sales": REFUSED,
    "select sum(paid_minor) over (partition by paid_currency order by id) as x, paid_currency as c from @sales": "c",
    "select a.paid_minor as x, b.paid_currency from @sales as a join @sales as b on a.id <> b.id": REFUSED,
    "select b.gross_minor - a.gross_minor as x, currency from @sales a left join @sales b using (currency)": "currency",
    "select coalesce(a.paid_minor, b.paid_minor) as x, coalesce(a.paid_currency, b.paid_currency) as c "
    "from @sales as a full join @sales as b on a.id = b.id": "c",
    "select r.amount_minor as x, d.amount_minor from @dollars as d, @rupees as r": "INR",
    "select amount_minor as x, currency from @dollars join @rates using (id)": "USD",
    "select seats as x, amount_minor from @dollars join @rates using (id)": NUMBER,
    "select d.amount_minor + r.amount_minor as x from @dollars as d cross join @rupees as r": REFUSED,
    "select amount_minor as x from @dollars union all select amount_minor from @rupees": REFUSED,
    "select amount_minor as x from @dollars union all select units from @dollars": REFUSED,
    "select amount_minor as x from @dollars union all (select 0) union all select -amount_minor from @dollars": "USD",
    "select amount_minor as x, 'USD' as c from @dollars union all select amount_minor, 'INR' from @rupees "
    "union all select paid_minor, paid_currency from @sales": "c",
    "select amount_minor as x, 'INR' as c from @dollars union all select amount_minor, 'USD' from @rupees": REFUSED,
    "select amount_minor as x, 'USD' as c from @dollars union all select amount_minor, currency from @plain": "c",
    "select x from (select amount_minor * rate as x from @dollars join @rates using (id)) as converted": REFUSED,
    "select amount_minor as x from @dollars union all select amount_minor from @plain": REFUSED,
    "select amount_minor * 83 as x from @dollars": REFUSED,
    "select amount_minor * 83 as x, 'INR' as currency from @dollars": "INR",
    "select amount_minor * 7 as x, 'CNY' as currency from @dollars": "CNY",
    "select amount_minor * units as x from @dollars": "USD",
    "select idr_minor as x, currency from (select gross_minor * units as idr_minor, currency from @sales) d": REFUSED,
    "select amount_minor as x from (select amount_minor * units as amount_minor from @dollars) as d": REFUSED,
    "select tax_minor as x from (select (amount_minor * 18) / 100 as tax_minor from @dollars) as d": REFUSED,
    "select case when id = 'a' then -1 else case when true then 1 end end * amount_minor as x from @dollars": "USD",
    "select sum(case when amount_minor > 0 then 1 else 0 end) as x from @dollars": QUANTITY,
    "select count(amount_minor) as x from @dollars": QUANTITY,
    "select units as x, currency from @sales": QUANTITY,
    "select (select sum(amount_minor) from @rupees) as x from @dollars": "INR",
    'with a (k, "From") as (select id, amount_minor from @dollars), -- a (comment\n'
    "b as (select a.*, ')' as y from a) select \"From\" as x /* from @rupees */ from b": "USD",
    "select {% for name in ['amount_minor'] %}{{ name }} as x{% endfor %} from @third": "INR",
    "select amount_minor as x from @declared": "EUR",
    # Major units.
    "select tax as x from (select cast(amount_minor / 100 as decimal(16, 2)) as tax from @dollars) as d": NUMBER,
    "select x_minor as x from (select amount_minor * 0.01 as x_minor from @dollars) as d": NUMBER,
    "select cast(amount_minor * 83 / 100 as bigint) as x, 'INR' as currency from @dollars": REFUSED,
    # Conversions.
    "select amount_minor * 11 as x from @dollars": REFUSED,
    f"select fee_minor as x, currency from (select {CONVERTED} as fee_minor, currency {WITH_FX}) as d": REFUSED,
    f"select fee_minor as x from (select {CONVERTED} as fee_minor, 'GBP' as currency {WITH_FX}) as d": "GBP",
    f"select {CONVERTED} as x, f.to_ccy as currency {WITH_FX}": "currency",
    f"select {CONVERTED} as x, paid_currency as currency {WITH_FX}": REFUSED,
    f"select {CONVERTED} + paid_minor as x, 'GBP' as currency {WITH_FX}": REFUSED,
    f"select coalesce({CONVERTED}, gross_minor) as x, 'GBP' as currency {WITH_FX}": REFUSED,
    f"select cast(gross_minor * coalesce(rate, 1) as bigint) as x, 'GBP' as currency {WITH_FX}": REFUSED,
    f"select cast((gross_minor + paid_minor) * rate as bigint) as x, 'GBP' as currency {WITH_FX}": REFUSED,
    f"select case when currency = 'GBP' then gross_minor else {CONVERTED} end as x, 'GBP' currency {WITH_FX}": "GBP",
    "select cast(gross_minor * 0.02 as bigint) as x, 'GBP' as currency from @sales": REFUSED,
    "select x, currency from "
    "(select amount_minor * 83 as y, amount_minor * 7 as x, 'INR' as currency from @dollars) as d": REFUSED,
    "select amount_minor * 83 as y, amount_minor * 7 as x, 'INR' as currency, 'CNY' as x_ccy from @dollars": "CNY",
    # Amounts that only their names declare.
    "select paid_minor as x, currency, paid_currency as c from @loaded": "c",
    "select paid_minor as x, currency from @loaded": REFUSED,
    "select budget_usd_minor as x, currency from @budgets": REFUSED,
    "select sum(amount_minor) over () as x, currency from @plain": REFUSED,
    "select sum(amount_minor) as x from @plain": REFUSED,
    "select cast(amount_minor * rate as bigint) as x, currency from @plain join @fx using (currency)": REFUSED,
    # Rows of several currencies.
    "select currency, sum(gross_minor) as x from @sales group by rollup (currency)": REFUSED,
    "select currency, sum(gross_minor) as x from @sales group by grouping sets ((currency), ())": REFUSED,
    "select currency, sum(gross_minor) as x from @sales group by currency, cube (id)": "currency",
    "select coalesce(currency, 'ALL') as currency, gross_minor as x from @sales": REFUSED,
    "select nullif(currency, 'EUR') as currency, gross_minor as x from @sales": REFUSED,
    "select a.gross_minor + b.gross_minor as x, coalesce(a.currency, b.currency) c from @sales a, @sales b": REFUSED,
    "select sum(paid_minor) filter (where paid_currency = 'EUR') as x from @sales": "EUR",
    "select sum(case when lower(paid_currency) = 'eur' then paid_minor else 0 end) as x from @sales": "EUR",
    "select sum(case paid_currency when 'EUR' then paid_minor else gross_minor end) as x from @sales": REFUSED,
    # Rows that an earlier run may have stored under another filter.
    "select paid_minor as x from @stored": REFUSED,
    "select paid_minor as x, paid_currency from @stored": "paid_currency",
    "select amount_minor as x from @stored": "USD",
}
if "CROSSFOOT_RULES_OUTPUT" not in os.environ:
    LINEAGE |= {
        "select x from @major": NUMBER,
        "select sum(if(paid_currency = 'EUR', paid_minor, 0)) as x from @sales": "EUR",
        "select date_diff('day', day, day) as x, currency from @sales": QUANTITY,
        "select currency, unnest([gross_minor, paid_minor]) as x from @sales": REFUSED,
        "select currency, x from @sales, unnest([gross_minor, paid_minor]) as t (x)": REFUSED,
        "with recursive t as (select id, paid_currency, paid_minor as x from @sales union all "
        "select s.id, s.paid_currency, t.x + s.paid_minor from t join @sales s on s.id > t.id) from t": REFUSED,
        "select * exclude (currency) rename (paid_minor as x, paid_currency as currency) from @sales": "currency",
        "select * replace (x * 83 as x) from (select amount_minor as x from @dollars)": REFUSED,
        "from @sales select x: paid_minor::bigint, c: paid_currency qualify row_number() over () = 1": "c",
        "select paid_minor as x, paid_currency as c from @sales "
        "union all by name select 'INR' as c, amount_minor as x from @rupees": "c",
        "select amount_minor as y, -y as x from @dollars semi join @rupees using (id)": "USD",
        "select x from (select amount_minor as x from (pivot @dollars on id using sum(units)))": NUMBER,
        "select x from (select paid_minor as x from (pivot @sales on id using sum(units)))": REFUSED,
    }
MODELS = {
    "first": "select * from @rupees",
    "second": "with rows_now as (select * from @first) select * from rows_now",
    "abroad": "select 'z' as id, currency, 1 as paid_minor, cast('JPY' as varchar) as paid_currency from @plain",
    "third": "select * from @first",
    "declared": "select id, amount_minor * 92 as amount_minor from @dollars",
    "converted": "select id, day, amount_minor * 83 as amount_minor from @dollars",
    "renamed": "select id, paid_minor as amount, paid_currency as currency from @sales",
    "mixed": "select * from @dollars union all select * from @rupees",
    "stock": "select id, amount_minor, units as opening, units as moved, units as closing from @rupees",
    "both": "select id, day, d.amount_minor, r.amount_minor fee_minor from @dollars d join @rupees r using (id, day)",
    "in_major": "select id, cast(amount_minor / 100.0 as decimal(18, 2)) as amount_minor from @dollars",
    "in_pounds": f"select currency, {CONVERTED} as gross_minor {WITH_FX}",
    "dropping": "select id, paid_minor from @sales",
    "credits": "select id, day, currency, gross_minor - 100 as gross_minor from @sales",
}
SETTLES = {"key": "id", "batch": "id", "event_time": "day"}
ROLLS = {"by": "id", "opening": "opening", "closing": "closing"}
# A rule's name, its test, its target, its source and its arguments.
RULES = {
    "each_sum": ("totals_match", "booked", "sales", {"sums": ["gross_minor", "paid_minor", "units"]}),
    "by_other": ("totals_match", "booked", "sales", {"sums": ["paid_minor"], "by": ["currency"], "count": False}),
    "control": ("control_totals", "booked", "sales", {"sums": ["paid_minor", "units"], "lines": "summed"}),
    "undeclared": ("totals_match", "plainer", "plain", {"sums": ["amount_minor", "seats"]}),
    "own_column": ("parent_exists", "abroad", "rates", {"by": "id", "key": "id", "amount": "paid_minor"}),
    "listed": ("totals_match", "plainer", "plain", {"sums": ["amount_minor", "seats"], "quantities": "amount_minor"}),
    "contradicted": ("totals_match", "mixed", "rupees", {"sums": "amount_minor", "currency": "INR"}),
    "to_rupees": ("totals_match", "converted", "rupees", {"sums": "amount_minor"}),
    "records": ("records_match", "booked", "sales", {"key": "id", "columns": "paid_minor", "amount": "gross_minor"}),
    "bridged_quantity": ("records_match", "booked", "sales", {"key": "id", "amount": "units"}),
    "orphans": ("parent_exists", "renamed", "rates", {"by": "id", "key": "id", "amount": "amount"}),
    "unknown_orphans": ("parent_exists", "converted", "rates", {"by": "id", "key": "id", "amount": "amount_minor"}),
    "stock_rolls": ("balance_rolls_forward", "stock", None, {**ROLLS, "plus": "moved"}),
    "stock_and_money": ("balance_rolls_forward", "stock", None, {**ROLLS, "plus": ["moved", "amount_minor"]}),
    "fee_abroad": ("settlements_match", "both", "both", {**SETTLES, "amount": "amount_minor", "less": "fee_minor"}),
    "fee_by_row": ("settlements_match", "credits", "sales", {**SETTLES, "amount": "gross_minor", "less": "paid_minor"}),
    "dropped": ("totals_match", "dropping", "dropping", {"sums": "paid_minor", "currency": "USD"}),
    "two_scales": ("totals_match", "in_major", "dollars", {"sums": "amount_minor"}),
    "relabelled": ("totals_match", "in_pounds", "sales", {"sums": "gross_minor", "currency": "currency"}),
    "ephemeral": ("records_match", "second", "first", {"key": "id", "event_time": "day"}),
    "ephemeral_signs": ("signs_hold", "second", None, {"key": "id", "kind": "id", "amount": "units", "outflows": "a"}),
    "filtered": ("records_match", "second", "first", {"key": "id"}),
}
TAXED, WITH_TAX = "cast(gross_minor * tax", f"{WITH_FX} join @taxes as t using (currency)"
BOTH = ["a_minor", "b_minor"]
POSITIONS = {
    "whole": ("select * from @sales", ["gross_minor", "paid_minor"]),
    "no_currency": ("select day, paid_minor, nullif(paid_currency, 'EUR') as c from @sales", ["paid_minor"]),
    "no_date": ("select cast(null as date) as day, amount_minor from @declared", ["amount_minor"]),
    "in_one": (f"select day, {CONVERTED} as a_minor, {TAXED} * rate as bigint) as b_minor {WITH_TAX}", BOTH),
    "whole_rate": ("select day, currency, gross_minor * units as a_minor, 0 as b_minor from @sales", BOTH),
    "in_two": (f"select day, {CONVERTED} as a_minor, {TAXED} as bigint) as b_minor {WITH_TAX}", BOTH),
    "unresolved": (MODELS["mixed"], ["amount_minor"]),
}
PROBE = """
{% set relations = [RELATIONS] %}
{% for relation in relations if execute %}
    {% set found = crossfoot.money_of(crossfoot.side('target', relation), 'x') %}
    {% set known = found.kind if found.kind != 'money' else found.code or (found.column and found.column.name) %}
    {% set meaning = 'refused' if found.problem else known %}
    select {{ loop.index0 }} as number, '{{ meaning }}' as meaning {{ 'union all' if not loop.last }}
{% endfor %}
"""


def with_refs(sql):
    return re.sub(r"@(\w+)", r"{{ ref('\1') }}", sql)


def declaring(name, columns):
    declared = [{"name": column, "config": {"meta": {"crossfoot": given}}} for column, given in columns.items()]
    return {"name": name, "columns": declared}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("money")
    write_project(root)
    ephemeral = MODELS | {f"traced_{number}": sql for number, sql in enumerate(LINEAGE)}
    models = {name: "{{ config(materialized='ephemeral') }}" + sql for name, sql in ephemeral.items()}
    models |= {name: sql for name, (sql, _) in TABLES.items()}
    models["stored"] = (
        "{{ config(materialized='incremental') }} "
        "select paid_minor, paid_currency, amount_minor from @sales, @dollars where paid_currency = 'EUR'"
    )
    for name, (sql, sums) in POSITIONS.items():
        position = {"domain": "sales", "date": "day", "sums": sums} | ({"currency": "GBP"} if sums == BOTH else {})
        meta = {"crossfoot": {"publish": True, "position": position}}
        models[name] = f"{{{{ config(meta={meta}) }}}} {sql}"
    for name, sql in models.items():
        (root / f"models/{name}.sql").write_text(with_refs(sql))

    properties = {name: declaring(name, columns) for name, (_, columns) in TABLES.items()}
    properties["declared"] = declaring("declared", {"amount_minor": {"currency": "EUR"}})
    properties["no_currency"] = declaring("no_currency", {"paid_minor": {"currency_column": "c"}})
    for name, (test, target, source, arguments) in RULES.items():
        rule = {"name": name, "arguments": arguments | ({"compare_to": f"ref('{source}')"} if source else {})}
        rule["config"] = {"where": "id <> 'a'"} if name == "filtered" else {}
        properties.setdefault(target, {"name": target}).setdefault("data_tests", []).append({f"crossfoot.{test}": rule})
    (root / "models/rules.yml").write_text(json.dumps({"models": list(properties.values())}, indent=1))
    (root / "tests").mkdir()
    relations = ", ".join(f"ref('traced_{number}')" for number in range(len(LINEAGE)))
    (root / "tests/lineage.sql").write_text(PROBE.replace("RELATIONS", relations))
    return root


@pytest.fixture(scope="module")
def results(project):
    return run_rules(project)


def meanings(result):
    found = dict(result.failed("number", "meaning"))
    return {sql: found[number] for number, sql in enumerate(LINEAGE)}


def test_a_column_is_followed_to_its_declaration_or_refused(results):
    assert meanings(results["lineage"]) == LINEAGE


def test_each_sum_is_totalled_in_its_own_currency_and_a_quantity_in_none(results):
    assert results["each_sum"].failed("_measure", "currency", "delta_minor", "delta_count") == [
        ("gross_minor", "USD", 2, None),
        ("paid_minor", "EUR", 100, None),
        ("paid_minor", "USD", -100, None),
        ("units", "USD", None, 4),
    ]
    assert results["control"].failed("_measure", "currency", "delta_minor") == [
        ("paid_minor", "EUR", 100),
        ("paid_minor", "USD", -100),
        ("units", "EUR", None),
        ("units", "USD", None),
    ]


def test_a_group_called_currency_need_not_be_the_sums_currency(results):
    assert results["by_other"].failed("key_currency", "currency", "delta_minor") == [
        ("USD", "EUR", 100),
        ("USD", "USD", -100),
    ]


def test_a_number_that_nothing_declares_is_not_taken_for_money(results):
    assert results["undeclared"].failed("_measure", "delta_minor") == [("amount_minor", 1), ("seats", None)]
    assert results["listed"].failed("_measure", "delta_minor") == [("amount_minor", None), ("seats", 5)]


def test_a_rule_cannot_name_a_currency_that_its_amounts_are_not_in(results):
    assert results["contradicted"].refused("`currency`", "amounts in USD, INR")
    assert results["dropped"].refused("`currency`", "Keep the currency column")
    assert results["relabelled"].refused("`currency`", "rate of exchange")
    assert results["two_scales"].refused("`currency`", "compare the minor units")


def test_a_converted_amount_is_in_the_currency_that_it_is_compared_with_or_is_refused(results):
    assert results["to_rupees"].failed("delta_minor", "currency") == [(408, "INR")]
    assert results["unknown_orphans"].refused("`currency`", "rate of exchange")


def test_every_money_column_of_a_record_is_compared_with_its_currency(results):
    assert results["records"].failed("id", "_detail", "delta_minor", "currency") == [
        ("a", "Differs in currency_of_paid_minor", 0, "USD"),
        ("b", "Differs in gross_minor", 2, "USD"),
    ]


def test_an_exception_is_valued_in_its_amounts_currency_and_never_by_a_quantity(results):
    assert results["orphans"].failed("id", "delta_minor", "currency") == [("b", 100, "EUR")]
    assert results["own_column"].failed("currency") == [("JPY",)]
    assert results["bridged_quantity"].refused("`amount`", "`units` is a quantity")


def test_a_balance_of_quantities_is_not_money_and_takes_none(results):
    assert results["stock_rolls"].failed("delta_count", "delta_minor", "currency") == [(-3, None, None)]
    assert results["stock_and_money"].refused("`plus`", "money and a quantity")


def test_a_fee_in_another_currency_is_never_deducted(results):
    assert results["fee_abroad"].refused("`less`", "`fee_minor` is in INR")
    failed = results["fee_by_row"].failed("batch_id", "source_value", "_detail")
    assert [row[:2] for row in failed] == [("b", None), (None, None)]
    assert "a deduction in another currency" in failed[0][2]


def test_ephemeral_models_are_tested_in_chains_and_under_a_where(results):
    assert results["ephemeral"].failed() == []
    assert results["ephemeral"].of_kind("total", "_target_currency", "_target_amount") == [("INR", 7), (None, None)]
    assert results["filtered"].failed("id", "_kind", "delta_minor", "currency") == [("a", "missing", -7, "INR")]
    assert results["ephemeral_signs"].failed("id") == [("a",)]


def test_a_bare_build_fails_a_position_that_no_total_can_hold(project, results):
    hook = results["crossfoot-on-run-end-0"]
    assert hook.status == "error"
    said = re.findall(r"MainThread\]: ([A-Z_]+): the position of (\w+) (.*)", (project / "logs/dbt.log").read_text())
    found = {model: (code, problem) for code, model, problem in said}
    assert found.keys() == {"no_currency", "no_date", "unresolved", "in_two", "whole_rate"}
    assert "`a_minor` and `b_minor` are multiplied by different rates" in found["in_two"][1]
    assert found["no_currency"][0] == found["no_date"][0] == "GATE_FAILED"
    assert "has 1 of its rows with an empty date, amount or currency" in found["no_currency"][1]
    assert found["no_currency"][1].endswith(", c is empty")
    assert found["unresolved"][0] == "BUILD_INCOMPLETE"


@pytest.mark.soak
def test_the_answers_are_the_same_when_the_models_were_built_earlier(project, results):
    again = run_rules(project, "--select", "lineage", "ephemeral", "filtered")
    assert meanings(again["lineage"]) == LINEAGE
    assert again["filtered"] == results["filtered"]
