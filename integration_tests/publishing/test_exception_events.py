"""What each run does to exceptions, from the one that finds them to the one that ends them."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

from harness import Sandbox, column, dataset, money

ROLES = """domain,role,person,may_sign
fees,clerk,Cleo,false
fees,clerk:north,Nita,false
fees,lead,Lena,true
fees,engineer,Eli,false
"""


def gaps(box, rows, severity="warn", condition="", **meta):
    """A rule that finds these (id, campus, amount) rows."""
    box.write("found.csv", "id,campus,amount\nsound,south,0\n" + "".join(f"{row}\n" for row in rows))
    settings = {"domain": "fees", "owner": "clerk", "owner_by": "campus", "key": ["id"], "agreed_by": "lead", **meta}
    box.write(
        "tests/gaps.sql",
        f"{{{{ config(severity='{severity}', meta={ {'crossfoot': settings} }) }}}}\n"
        "select id, campus, 0 as source_value, amount as target_value, amount as delta_minor, 'INR' as currency "
        "from {{ ref('amounts') }} where amount <> 0" + condition,
    )


def project(root):
    box = Sandbox(root)
    box.write("seeds/crossfoot_roles.csv", ROLES)
    table = {"name": "found", "config": {"meta": {"external_location": "found.csv"}}}
    box.write("models/app.yml", {"sources": [{"name": "app", "tables": [table]}]})
    box.model("found", "select * from {{ source('app', 'found') }}")
    box.model("amounts", "select * from {{ ref('found') }}", publish=True)
    box.write("tests/upstream.sql", "select id from {{ ref('found') }} where id = 'broken'")
    return box


def by_id(box, *options):
    return {each["subject"]["id"]: each for each in box.ask("exceptions", "list", "--all", "--rule", "gaps", *options)}


def statuses(box):
    return {name: each["status"] for name, each in by_id(box).items()}


def test_the_life_of_an_exception(tmp_path):
    box = project(tmp_path)
    gaps(box, ["a,north,500", "b,south,-700", "c,south,100"])
    box.publish().ok()
    first = by_id(box)
    assert [(name, each["owner"], each["delta_minor"]) for name, each in first.items()] == [
        ("b", "clerk", -700), ("a", "clerk:north", 500), ("c", "clerk", 100),
    ]  # fmt: skip

    accept = ("exceptions", "accept", first["a"]["key"])
    assert "does not hold the role clerk:north" in box.run(*accept, "--by", "Cleo", "--reason", "fine").err
    assert box.run(*accept, "--by", "Nita", "--reason", " ").code == 2
    box.ask(*accept, "--by", "Nita", "--reason", "bank charge")
    box.ask("exceptions", "acknowledge", first["b"]["key"][:8], "--by", "Eli")
    assert box.run("exceptions", "assign", first["b"]["key"], "--to", "engineer", "--by", "Eli").code == 1

    gaps(box, ["a,north,500", "b,south,-700"])
    second_run = box.publish().ok().json["run_id"]
    second = by_id(box)
    assert statuses(box) == {"a": "accepted", "b": "acknowledged", "c": "resolved_at_source"}
    assert (second["b"]["key"], second["b"]["first_seen"]) == (first["b"]["key"], first["b"]["first_seen"])
    assert (second["b"]["run_id"], second["c"]["last_seen"]) == (second_run, first["c"]["last_seen"])
    assert second["b"]["last_seen"] > first["b"]["last_seen"]

    # The rule is skipped, so nothing is known of `b`, though it is gone.
    gaps(box, ["broken,south,0"])
    box.blocked(1)
    assert by_id(box) == second

    gaps(box, ["a,north,501", "b,south,-701", "c,south,100"], condition=" and true")
    assert "rule gaps has changed and is still version 1" in box.publish().ok().json["notices"][0]
    assert statuses(box) == {"a": "open", "b": "acknowledged", "c": "open"}
    events = {
        name: [(each.event, each.person) for each in box.books.exception(first[name]["key"]).events] for name in "ab"
    }
    assert events["a"] == [("opened", None), ("accepted", "Nita"), ("lapsed", None)]
    assert events["b"] == [("opened", None), ("acknowledged", "Eli"), ("changed", None)]

    gaps(box, ["a,north,501"], version=2)
    box.publish().ok()
    counts = "select rule_version, status, count(*) from exceptions where rule = 'gaps' group by all order by all"
    assert box.evidence(counts) == [(1, "superseded", 3), (2, "open", 1)]

    (box.root / "tests/gaps.sql").unlink()
    box.publish().ok()
    assert box.ask("exceptions", "list") == []
    history = [
        (rule["change"], rule["version"], rule["unversioned"])
        for rule in box.ask("rules", "--history")
        if rule["rule"] == "gaps"
    ]
    assert history == [("added", 1, False), ("changed", 1, True), ("changed", 2, False), ("removed", 2, False)]


def test_a_blocked_run_records_exceptions_and_accepting_waives_no_hard_gate(tmp_path):
    box = project(tmp_path)
    gaps(box, ["a,south,500"], severity="error")
    box.write("tests/keyless.sql", "select 'x' as id, v as target_value from (values (1), (1), (2)) as t (v)")
    box.blocked(1)
    assert box.evidence("select target_value, owner from exceptions where rule = 'keyless' order by 1") == [
        ("1", "pipeline_operator"), ("2", "pipeline_operator"),
    ]  # fmt: skip
    assert (
        "hard gate"
        in box.run("exceptions", "accept", by_id(box)["a"]["key"], "--by", "Cleo", "--reason", "known").ok().out
    )
    assert "rule gaps" in box.blocked(1).messages("GATE_FAILED")
    assert statuses(box) == {"a": "accepted"}


@pytest.mark.stories
def test_a_record_that_leaves_the_window_or_is_rejected_resolves_nothing(sandbox):
    columns = ["id", column("day", "date"), column("paid", "integer")]
    for feed in ("ours", "theirs"):
        sandbox.feed(feed, dataset("items", columns), owner=f"{feed}_operator")
        sandbox.current(feed, "items", f"{feed}_items")
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
    arguments = {
        "compare_to": "ref('theirs_items')",
        "key": ["id"],
        "columns": ["paid"],
        "event_time": "day",
        "window_days": 2,
    }
    test = {"crossfoot.records_match": {"name": "match", "arguments": arguments, "config": soft}}
    sandbox.write("models/tests.yml", {"models": [{"name": "ours_items", "data_tests": [test]}]})
    sandbox.write(
        "tests/paid.sql", "select id from {{ crossfoot.current_version(source('ours', 'items')) }} where paid < 0"
    )

    def day(number, ours, theirs):
        for feed, rows in (("ours", ours), ("theirs", theirs)):
            sandbox.deliver(
                feed,
                f"d{number}",
                {"items": f"id,day,paid\n{rows}\n"},
                created=f"2026-09-{number + 1:02}T01:00:00+05:30",
            )

    def state():
        return sandbox.evidence(
            "select subject ->> 'id', source_value, target_value, status from exceptions where rule = 'match' order "
            "by 1"
        )

    day(1, "a,2026-09-01,1\nb,2026-09-01,1", "a,2026-09-01,2\nb,2026-09-01,2")
    sandbox.publish().ok()
    day(20, "z,2026-09-20,1", "z,2026-09-20,1")
    sandbox.publish().ok()
    sandbox.publish().ok()
    assert state() == [("a", "2", "1", "open"), ("b", "2", "1", "open")]
    assert sandbox.evidence("select count(*) from exception_events where event = 'out_of_sight'") == [(2,)]

    day(21, "a,2026-09-01,2\ny,2026-09-21,-1\ny,2026-09-21,-1", "y,2026-09-21,1")
    assert sandbox.blocked(1).codes == ["DUPLICATE_KEY"]
    assert sandbox.evidence("select rule, owner from exceptions where rule <> 'match'") == [
        ("ours.deliveries", "ours_operator")
    ]

    day(21, "a,2026-09-01,2\ny,2026-09-21,1", "y,2026-09-21,1")
    sandbox.publish().ok()
    assert state() == [("a", "2", "1", "resolved_at_source"), ("b", "2", "1", "open")]


def test_a_record_that_moves_to_a_day_not_yet_due_leaves_its_old_day(sandbox):
    for feed in ("ours", "theirs"):
        sandbox.feed(feed, dataset("items", ["id", column("day", "date")]))
        sandbox.current(feed, "items", f"{feed}_items")
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
    arguments = {"compare_to": "ref('theirs_items')", "key": ["id"], "event_time": "day"}
    test = {"crossfoot.records_match": {"name": "match", "arguments": arguments, "config": soft}}
    in_all = {"compare_to": "ref('theirs_items')", "event_time": "day", "time_range": False}
    totals = {"crossfoot.totals_match": {"name": "totals", "arguments": in_all, "config": soft}}
    sandbox.write("models/tests.yml", {"models": [{"name": "ours_items", "data_tests": [test, totals]}]})

    def state_after(day, **rows):
        for feed, row in rows.items():
            sandbox.deliver(feed, f"d{day:02}", {"items": f"id,day\n{row}\n"}, created=f"2026-09-{day:02}T08:00:00Z")
        sandbox.publish().ok()
        return sandbox.evidence("select status, event_date::varchar, cause from exceptions where rule = 'match'")

    assert state_after(4, ours="a,2026-09-01", theirs="a,2026-09-01\nb,2026-08-25") == [("open", "2026-08-25", None)]
    assert state_after(5, theirs="b,2026-09-05") == [
        ("superseded", "2026-08-25", "its record has moved to a day that is not yet due")
    ]
    assert sandbox.evidence("select status from exceptions where rule = 'totals'") == [("superseded",)]
    assert state_after(20, ours="c,2026-09-19", theirs="c,2026-09-19") == [("open", "2026-09-05", None)]


def test_a_record_that_the_two_sides_date_differently_is_an_exception_of_both_days(sandbox):
    for feed, line in (("ours", "a,2026-08-31,190"), ("theirs", "a,2026-09-01,100")):
        sandbox.feed(feed, dataset("items", ["id", column("day", "date"), column("paid", "integer")]))
        sandbox.current(feed, "items", f"{feed}_items")
        items = f"id,day,paid\n{line}\nb,2026-07-01,1\nc,2026-09-02,1\n"
        sandbox.deliver(feed, "d1", {"items": items}, created="2026-09-10T08:00:00Z")
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
    arguments = {"compare_to": "ref('theirs_items')", "key": ["id"], "columns": ["paid"], "event_time": "day"}
    test = {"crossfoot.records_match": {"name": "match", "arguments": arguments, "config": soft}}
    position = {"meta": {"crossfoot": {"publish": True, "position": {"domain": "shop", "date": "day"}}}}
    sandbox.write("models/tests.yml", {"models": [{"name": "ours_items", "config": position, "data_tests": [test]}]})
    sandbox.write("models/ours_items.sql", "select * from {{ crossfoot.current_version(source('ours', 'items')) }}")
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,clerk,Cleo,true\n")
    run = sandbox.publish().ok().json["run_id"]
    for month, count in (("2026-07", 0), ("2026-08", 1), ("2026-09", 1)):
        signed = sandbox.ask("signoff", "shop", month, "--by", "Cleo", "--run", run, "--reason", "closing")
        assert len(signed["exceptions"]) == count


def test_an_accepted_record_stays_in_its_bridge_and_a_new_currency_resolves_nothing(sandbox):
    paid = column("paid_minor", "bigint", currency_column="currency", units="minor")
    for feed in ("ours", "theirs"):
        sandbox.feed(feed, dataset("items", ["id", "currency", paid]))
        sandbox.current(feed, "items", f"{feed}_items")
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
    arguments = {"compare_to": "ref('theirs_items')", "key": ["id"], "columns": ["paid_minor"]}
    test = {"crossfoot.records_match": {"name": "match", "arguments": arguments, "config": soft}}
    sandbox.write("models/tests.yml", {"models": [{"name": "ours_items", "data_tests": [test]}]})
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,clerk,Cleo,true\n")
    header = "id,currency,paid_minor\n"
    sandbox.deliver("ours", "d1", {"items": f"{header}one,GBP,100\ntwo,GBP,200\n"})
    sandbox.deliver("theirs", "d1", {"items": f"{header}one,GBP,101\ntwo,GBP,700\nlost,GBP,300\n"})
    sandbox.publish().ok()
    (key,) = [each["key"] for each in sandbox.ask("exceptions", "list") if each["subject"]["id"] == "two"]
    sandbox.ask("exceptions", "accept", key, "--by", "Cleo", "--reason", "known")

    sandbox.deliver("theirs", "d2", {"items": f"{header}lost,EUR,300\n"})
    report = Path(sandbox.publish().ok().json["report"]).with_suffix(".md").read_text()
    assert sandbox.evidence("select currency, status from exceptions where (subject ->> 'id') = 'lost' order by 1") == [
        ("EUR", "open"),
        ("GBP", "superseded"),
    ]
    (step,) = [line for line in report.splitlines() if line.startswith("| **Changed")]
    assert ("id: one" in step, "id: two" in step) == (True, True)


def test_a_record_that_is_put_right_as_its_rule_is_renamed_is_resolved(tmp_path):
    box = project(tmp_path)
    for earlier in (["c,north,1"], []):
        gaps(box, ["a,north,500", "b,south,700", *earlier])
        box.publish().ok()
    gaps(box, ["b,south,700"])
    (box.root / "tests/gaps.sql").rename(box.root / "tests/holes.sql")
    box.publish().ok()
    found = box.evidence("select subject ->> 'id', rule, status from exceptions order by 1")
    assert found[:2] == [("a", "holes", "resolved_at_source"), ("b", "holes", "open")]
    assert len(box.ask("exceptions", "list", "--all", "--rule", "holes")) == 3


@pytest.mark.stories
def test_a_renamed_rule_that_is_removed_and_put_back_finds_its_own_exceptions(tmp_path):
    box = project(tmp_path)
    gaps(box, ["a,north,500"])
    box.publish().ok()
    for old, new in pairwise(["gaps.sql", "holes.sql", "holes.txt", "holes.sql"]):
        (box.root / "tests" / old).rename(box.root / "tests" / new)
        box.publish().ok()
    assert box.evidence("select rule, status from exceptions") == [("holes", "open")]


def test_a_rule_that_is_rewritten_to_look_away_resolves_nothing(sandbox):
    for name, row in (("truth", "'EUR' as currency"), ("booked", "'GBP' as currency")):
        sandbox.model(name, f"select 'a' as id, 3000 as amount_minor, {row} union all select 'b', 1, 'EUR'")

    def run(**scope):
        arguments = {"compare_to": "ref('truth')", "key": ["id"], **scope}
        soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
        test = {"crossfoot.records_match": {"name": "match", "arguments": arguments, "config": soft}}
        sandbox.write("models/tests.yml", {"models": [{"name": "booked", "data_tests": [test]}]})
        sandbox.publish().ok()
        (exception,) = sandbox.ask("exceptions", "list", "--all")
        return exception

    assert json.loads(run()["target_value"]) == {"amount_minor": "3000", "currency": "GBP"}
    assert run(source_where="id = 'b'", target_where="id = 'b'")["status"] == "superseded"
    assert "did you mean" in sandbox.run("bridge", "--rule", "mach").err


@pytest.mark.stories
def test_rows_that_never_commit_end_no_exception(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nshop,clerk,Cleo,true\n")
    sandbox.feed("shop", dataset("sales", ["id", column("day", "date"), column("n", "integer")]))
    sandbox.current("shop", "sales", position={"domain": "shop", "date": "day"})
    odd = "select id, n as target_value from {{ ref('sales') }} where n"
    sandbox.write(
        "tests/odd.sql",
        f"{{{{ config(severity='warn', meta={{'crossfoot': {{'owner': 'clerk'}}}}) }}}} {odd} in (1, 3)",
    )
    sandbox.write("tests/huge.sql", f"{odd} > 99")

    def state():
        return dict(sandbox.evidence("select subject ->> 'id', status || ' ' || target_value from exceptions"))

    sandbox.deliver("shop", "d1", {"sales": "id,day,n\na,2026-09-14,1\nb,2026-09-14,1\n"})
    run = sandbox.publish().ok().json["run_id"]
    for exception in sandbox.ask("exceptions", "list"):
        sandbox.ask("exceptions", "accept", exception["key"], "--by", "Cleo", "--reason", "known")
    released = {"a": "accepted 1", "b": "accepted 1"}

    sandbox.deliver("shop", "d2", {"sales": "id,day,n\na,2026-09-14,2\nb,2026-09-14,3\nc,2026-09-14,100\n"})
    sandbox.blocked(1)
    assert state() == released | {"c": "open 100"}
    signed = sandbox.ask("signoff", "shop", "2026-09", "--by", "Cleo", "--run", run, "--reason", "d2 is wrong")
    assert sorted(exception["subject"]["id"] for exception in signed["exceptions"]) == ["a", "b"]

    sandbox.publish("--hold", "shop").ok()
    assert state() == released | {"c": "open 100"}
    sandbox.ask("skip", "shop", "d2", "--by", "Cleo", "--reason", "sent in error")
    sandbox.publish().ok()
    assert state() == released | {"c": "superseded 100", None: None}


def test_which_rows_are_one_exception(sandbox):
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
    sandbox.model("notes", "select null::int as id, 'Bob' as owner, 'soon' as event_date")
    sandbox.write(
        "models/notes.yml",
        {"models": [{"name": "notes", "columns": [{"name": "id", "data_tests": [{"not_null": {"config": soft}}]}]}]},
    )

    def rule(name, values, **meta):
        config = f"{{{{ config(severity='warn', meta={ {'crossfoot': {'owner': 'clerk', **meta}} }) }}}}"
        sandbox.write(f"tests/{name}.sql", f"{config} select 'x' as id, unnest({values}) as delta_minor")

    rule("keyed", [7, 7], key=["id"])
    rule("shrinking", [1, 2])
    rule("growing", [1])
    assert "nobody holds the role clerk" in sandbox.publish().ok().json["notices"][0]
    first = {
        (each["rule"], each["delta_minor"], each["owner"]): each["key"] for each in sandbox.ask("exceptions", "list")
    }
    assert {("keyed", 14, "clerk"), ("not_null_notes_id", None, "clerk")} < first.keys()

    rule("shrinking", [2])
    rule("growing", [1, 2])
    sandbox.publish().ok()
    second = {
        (each["rule"], each["delta_minor"], each["owner"]): each["key"] for each in sandbox.ask("exceptions", "list")
    }
    assert first.items() - second.items() == {(("shrinking", 1, "clerk"), first["shrinking", 1, "clerk"])}
    assert second.keys() - first.keys() == {("growing", 2, "clerk")}


def test_a_singular_total_counts_once_and_another_tables_record_counts_apart(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", ROLES)
    sandbox.write("seeds/refunds.csv", "id,sale\nb,a\n")
    for feed, rows in (("shop", "a,1.00\n"), ("bank", "a,1.00\nb,2.50\n")):
        sandbox.feed(feed, dataset("sales", ["id", money()]))
        sandbox.current(feed, "sales", feed)
        sandbox.deliver(feed, "d1", {"sales": "id,amount\n" + rows})
    shop, bank = "{{ ref('shop') }}", "{{ ref('bank') }}"
    for name, key, query in (
        ("missing", "id", f"select id, amount_minor as delta_minor from {bank} anti join {shop} using (id)"),
        (
            "missing_by_branch",
            "branch', 'id",
            f"select 'east' as branch, id, amount_minor as delta_minor from {bank} anti join {shop} using (id)",
        ),
        (
            "total",
            "n",
            f"select 1 as n, sum(amount_minor) - 100 as delta_minor from {bank}, (select id as x from {shop})",
        ),
        # It finds the same record at a higher value, from one side alone. The record still explains the total.
        ("large", "id", f"select id, 2 * amount_minor as delta_minor from {bank} where amount_minor > 200"),
        (
            "refund",
            "id",
            f"select r.id, 40 as delta_minor from {{{{ ref('refunds') }}}} as r join {shop} as s on s.id = r.sale",
        ),
    ):
        meta = f"{{{{ config(severity='warn', meta={{'crossfoot': {{'owner': 'clerk', 'key': ['{key}']}}}}) }}}}"
        day = "" if name in ("total", "refund") else ", date '2026-09-01' as event_date"
        sandbox.write(f"tests/{name}.sql", f"{meta} select *, 'INR' as currency{day} from ({query})")
    sandbox.publish().ok()
    assert sandbox.evidence("select sum(exceptions), sum(value_minor) from exception_totals") == [(5, 540)]


@pytest.mark.stories
def test_only_a_change_of_data_resolves_and_money_counts_once(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", ROLES)
    meta = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['id']}}) }}"
    sandbox.feed("shop", dataset("sales", ["id", column("n", "integer")]))
    sandbox.current("shop", "sales")
    sandbox.feed("till", dataset("lines", ["id", column("n", "integer")]))
    sandbox.model("newest", "select id from {{ ref('sales') }} where n = (select max(n) from {{ ref('sales') }})")
    sandbox.model("usual", "select avg(n) as n from {{ ref('sales') }}")
    sandbox.model(
        "limits",
        "{{ config(pre_hook=\"create temp table cut as from 'until.csv'\", materialized='table') }} from cut",
    )
    conditions = {
        "by_a_later_one": "id = 'b' and not exists (select 1 from {{ ref('sales') }} as later where later.n > 2)",
        "by_hook": "id = 'b' and (select until from {{ ref('limits') }}) > date '2500-01-01'",
        "by_average": "id = 'b' and n > (select n from {{ ref('usual') }})",
        "by_share": "id = 'b' and 2 * n > (select sum(n) from {{ ref('sales') }})",
        "by_share_of_a_group": "id = 'b' and 2 * n > (select sum(n) from {{ ref('sales') }} group by n > 0)",
        "by_rank": "true qualify rank() over (order by n desc) = 1 and id = 'b'",
        "by_data": "n = 1",
        "by_age": "id = 'b' and n >= (select max(n) from {{ ref('sales') }}) - 1",
        "by_age_in_a_model": "id in (select id from {{ ref('newest') }})",
        "by_file": "id = 'b' and (select max(until) from 'until.csv') > date '2500-01-01'",
        "by_seed": "n in (select n from {{ ref('odd') }})",
        "by_var": "n = {{ var('odd', 2) }}",
        "by_python": "id = 'b' and 1 in (select n from {{ ref('sales') }}) "
        "and {{ modules.datetime.date.today().day }} > 0",
        "by_macro": "n = {{ odd() }}",
        "by_clock": "{{ crossfoot.now() }} < (select max(until) from read_csv('until.csv'))",
    }
    for name, condition in conditions.items():
        rows = "(select 'b' as id, 2 as n)" if name == "by_clock" else "{{ ref('sales') }}"
        sandbox.write(
            f"tests/{name}.sql",
            f"{meta} select id, 700 as delta_minor, 'INR' as currency from {rows} where {condition}",
        )

    def publish(odd, until, *options):
        sandbox.write("seeds/odd.csv", f"n\n{odd}\n")
        sandbox.write("macros/odd.sql", f"{{% macro odd() %}}{odd}{{% endmacro %}}")
        sandbox.write("until.csv", f"until\n{until}-01-01\n")
        return sandbox.publish(*options)

    sandbox.deliver("shop", "d1", {"sales": "id,n\na,1\nb,2\n"})
    publish(2, 2999).ok()
    # Thirteen rules find `b` in one table, and one more in another.
    assert sandbox.evidence("select sum(exceptions), sum(value_minor) from exception_totals") == [(15, 2100)]
    sandbox.deliver("shop", "d2", {"sales": "id,n\na,5\n"})
    sandbox.write("models/sales.sql", (sandbox.root / "models/sales.sql").read_text() + "\n-- A remark.\n")
    publish(3, 2000, "--vars", "{odd: 3, id: 1, model: 1}").ok()
    code = "its rule, or a model, seed, var or declaration behind it, has changed"
    outside = "its rule reads something that is no source or seed, and that may have changed"
    left_behind = (
        "nothing that its rule goes by changed in its record, so it may have gone for its age or for other records"
    )
    assert sandbox.evidence("select rule, status, cause from exceptions order by 1, 2") == [
        ("by_a_later_one", "superseded", left_behind),
        ("by_age", "superseded", left_behind),
        ("by_age_in_a_model", "open", None),
        ("by_age_in_a_model", "superseded", left_behind),
        ("by_average", "superseded", left_behind),
        ("by_clock", "superseded", "it is no longer found, though no data has changed"),
        ("by_data", "resolved_at_source", None),
        *((name, "superseded", outside) for name in ("by_file", "by_hook")),
        ("by_macro", "superseded", code),
        ("by_python", "superseded", left_behind),
        ("by_rank", "superseded", left_behind),
        ("by_seed", "superseded", code),
        *((name, "superseded", left_behind) for name in ("by_share", "by_share_of_a_group")),
        ("by_var", "superseded", code),
    ]

    sandbox.deliver("till", "d1", {"lines": "id,n\n" + "".join(f"{number},x\n" for number in range(30))})
    assert len(publish(3, 2000, "--vars", "{odd: 3}").codes) > 1
    ((detail,),) = sandbox.evidence("select detail from exceptions where rule = 'till.deliveries'")
    assert "the first of" in detail
    assert {each["feed"]: each["rejected"] for each in sandbox.run("status", "--json").json["feeds"]} == {
        "shop": False,
        "till": True,
    }


def test_a_change_in_a_text_a_meta_or_a_starting_hook_is_a_change_of_code(sandbox):
    sandbox.feed("shop", dataset("sales", ["id", "branch"]))
    sandbox.current("shop", "sales")
    project = (sandbox.root / "dbt_project.yml").read_text()
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['id']}}) }}"
    for name in ("spaced", "by_meta", "by_hook"):
        sandbox.write(f"tests/{name}.sql", f"{config} select id from {{{{ ref('{name}') }}}}")
    rows = "select id from {{ ref('sales') }} where"
    sandbox.model("by_meta", rows + " id = '{{ (config.get('meta') or {}).get('odd') }}'")
    sandbox.model("by_hook", f"{rows} id = odd()")
    for day, (branch, by_meta, by_hook) in enumerate([("n e", "a", "a"), ("n  e", "z", "a"), ("n  e", "z", "z")]):
        sandbox.model("spaced", f"{rows} branch = '{branch}'")
        sandbox.write("models/odd.yml", {"models": [{"name": "by_meta", "config": {"meta": {"odd": by_meta}}}]})
        sandbox.write("dbt_project.yml", f"{project}on-run-start: create macro odd() as '{by_hook}'\n")
        sandbox.deliver("shop", f"d{day}", {"sales": f"id,branch\n{'abc'[day]},{'s' if day else 'n e'}\n"})
        sandbox.publish().ok()
    assert sandbox.evidence("select status, count(*) from exceptions group by 1") == [("superseded", 3)]


def test_a_record_in_the_wrong_group_explains_the_totals_that_it_puts_out(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", ROLES)
    for feed, rows in (("shop", "a,south,170.00\nb,north,40.00\n"), ("bank", "a,north,100.00\n")):
        sandbox.feed(feed, dataset("sales", ["id", "branch", money()]))
        sandbox.current(feed, "sales", feed)
        sandbox.deliver(feed, "d1", {"sales": "id,branch,amount\n" + rows})
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
    rules = {
        "records_match": {"key": ["id"], "columns": ["amount_minor", "branch"]},
        "totals_match": {"by": ["branch"], "sums": ["amount_minor"]},
    }
    tests = [
        {f"crossfoot.{name}": {"arguments": {"compare_to": "ref('bank')", **given}, "config": soft}}
        for name, given in rules.items()
    ]
    sandbox.write("models/rules.yml", {"models": [{"name": "shop", "data_tests": tests}]})
    sandbox.publish().ok()
    assert sandbox.evidence("select sum(value_minor) from exception_totals") == [(11000,)]

    # The north is short by a record, and the south over by an amount that no record explains.
    sandbox.deliver("shop", "d2", {"sales": "id,branch,amount\na,north,100.00\nc,south,800.00\n"})
    sandbox.deliver("bank", "d2", {"sales": "id,branch,amount\nb,north,40.00\nd,north,900.00\n"})
    tests[0]["crossfoot.records_match"]["arguments"]["target_where"] = "branch = 'north'"
    sandbox.write("models/rules.yml", {"models": [{"name": "shop", "data_tests": tests}]})
    run = sandbox.publish().ok().json["run_id"]
    assert sandbox.evidence(f"select sum(value_minor) from exception_totals where run_id = '{run}'") == [(170000,)]


def test_a_record_in_the_wrong_group_explains_no_total_of_another_day(sandbox):
    for feed, rows in (
        ("shop", "a,south,2026-09-01,4.00\nb,north,2026-09-02,60.00\nc,east,2026-09-02,1.00\nd,east,2026-09-03,1.00\n"),
        ("bank", "a,north,2026-09-01,4.00\nb,north,2026-09-03,60.00\nc,west,2026-09-02,1.00\nd,west,2026-09-03,1.00\n"),
    ):
        sandbox.feed(feed, dataset("sales", ["id", "branch", column("day", "date"), money()]))
        sandbox.current(feed, "sales", feed)
        sandbox.deliver(feed, "d1", {"sales": "id,branch,day,amount\n" + rows})
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
    rules = {
        "records_match": {"key": ["id"], "columns": ["branch"]},
        "totals_match": {"by": ["branch"], "sums": ["amount_minor"], "by_day": True, "time_range": False},
    }
    rules["records_match"] |= dict.fromkeys(("source_where", "target_where"), "id <> 'b'")
    both = {"compare_to": "ref('bank')", "event_time": "day"}
    tests = [{f"crossfoot.{name}": {"arguments": both | given, "config": soft}} for name, given in rules.items()]
    sandbox.write("models/rules.yml", {"models": [{"name": "shop", "data_tests": tests}]})
    sandbox.publish().ok()
    assert sandbox.evidence("select sum(value_minor) from exception_totals") == [(12000,)]


@pytest.mark.stories
def test_a_record_explains_no_total_of_another_month(sandbox):
    for feed, rows in (
        ("shop", "a,2026-09-14,5.00\nb,2026-10-02,70.00\nc,2026-11-20,300.00\n"),
        ("bank", "z,2026-08-01,1.00\n"),
    ):
        sandbox.feed(feed, dataset("sales", ["id", column("day", "date"), money()]))
        sandbox.current(feed, "sales", feed)
        sandbox.deliver(feed, "d1", {"sales": "id,day,amount\n" + rows})
    unbanked = "from {{ ref('shop') }} where id not in (select id from {{ ref('bank') }})"
    for name, key, query in (
        ("records", "id", f"id, day as event_date, amount_minor as delta_minor {unbanked} and id <> 'b'"),
        ("months", "month", f"left(day::text, 7) as month, sum(amount_minor) as delta_minor {unbanked} and id <> 'c'"),
    ):
        config = f"{{{{ config(severity='warn', meta={{'crossfoot': {{'owner': 'clerk', 'key': ['{key}']}} }}) }}}}"
        sandbox.write(f"tests/{name}.sql", f"{config} select 'INR' as currency, {query} group by all")
    sandbox.publish().ok()
    assert sandbox.evidence("select sum(exceptions), sum(value_minor) from exception_totals") == [(4, 37500)]


@pytest.mark.stories
def test_a_later_batch_resolves_nothing_and_the_missing_sale_does(sandbox):
    sandbox.feed("shop", dataset("paid", ["id", "batch"]), dataset("sales", ["id", "payment_id"]))
    for name in ("paid", "sales"):
        sandbox.current("shop", name)
    sandbox.write(
        "tests/unbooked.sql",
        "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['id']}}) }} "
        "select id from {{ ref('paid') }} where batch >= all (select batch from {{ ref('paid') }}) "
        "and id not in (select payment_id from {{ ref('sales') }})",
    )
    sandbox.write(
        "tests/latest_sale.sql",
        "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['payment_id']}}) }} "
        "select payment_id from {{ ref('sales') }} where payment_id = 'p0' "
        "qualify row_number() over (order by id desc) = 1 and id = 's0'",
    )
    for name, paid, sales in (("d1", "p0,1\np1,1\np2,1", "s0,p0"), ("d2", "p3,2", "s1,p1\ns3,p3\ns4,p0")):
        sandbox.deliver("shop", name, {"paid": f"id,batch\n{paid}\n", "sales": f"id,payment_id\n{sales}\n"})
        sandbox.publish().ok()
    found = sandbox.evidence("select subject ->> 'id', status from exceptions order by 1")
    assert found == [("p1", "resolved_at_source"), ("p2", "superseded"), (None, "superseded")]


@pytest.mark.stories
def test_a_row_that_changed_in_a_blocked_run_and_still_fails_is_not_resolved(sandbox):
    sandbox.feed("shop", dataset("sales", ["id", "status"]))
    sandbox.current("shop", "sales")
    rows = "select id, status from {{ ref('sales') }} where"
    soft = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk'}}) }}"
    sandbox.write("tests/misspelt.sql", f"{soft} {rows} status <> 'issued'")
    sandbox.write("tests/present.sql", f"{rows} status is null")
    for name, lines, code in (("d1", "a,isued", 0), ("d2", "a,isssued\nb,", 1), ("d2", "a,isssued", 0)):
        sandbox.deliver("shop", name, {"sales": f"id,status\n{lines}\n"})
        assert sandbox.publish().code == code
    found = sandbox.evidence("select status, cause from exceptions where rule = 'misspelt' order by 1")
    assert found == [("open", None), ("superseded", "the row has changed, and still fails")]
    assert sandbox.evidence("select status from exceptions where rule = 'present'") == [("resolved_at_source",)]


@pytest.mark.stories
def test_what_ends_or_stands_is_said_of_the_records_that_were_there(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", ROLES)
    pupils = dataset("pupils", ["pupil_id", column("name", personal=True)], key=["pupil_id"])
    sandbox.feed("shop", dataset("sales", ["id", "pupil_id", "method", column("n", "integer"), money()]), pupils)
    sandbox.current("shop", "pupils")
    sandbox.current("shop", "sales")
    owned = {"severity": "warn", "meta": {"crossfoot": {"domain": "fees", "owner": "clerk"}}}
    tests = {
        "method": {"accepted_values": {"name": "by_card", "arguments": {"values": ["card"]}, "config": owned}},
        "pupil_id": {
            "relationships": {
                "name": "known",
                "arguments": {"to": "ref('pupils')", "field": "pupil_id"},
                "config": owned,
            }
        },
    }
    columns = [{"name": name, "data_tests": [test]} for name, test in tests.items()]
    sandbox.write("models/rules.yml", {"models": [{"name": "listed", "columns": columns}]})
    sales = "{{ ref('sales') }}"
    sandbox.model("listed", f"select id, pupil_id, method, n, amount_minor from {sales}")
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['id']}}) }}"
    recent = f"n > (select max(n) - 5 from {sales})"
    large = f"{config} select id, pupil_id from {{{{ ref('listed') }}}} where amount_minor > 50000 and {recent}"
    sandbox.write("tests/large.sql", large)
    total = "select 'all' as id, sum(amount_minor) as delta_minor, 'INR' as currency from {{ ref('fees') }}"
    sandbox.write("tests/no_fees.sql", f"{config} {total} having sum(amount_minor) <> 0")

    def publish(name, rows, fees):
        sandbox.model("fees", f"select * from {sales} where id in ({fees})")
        files = {
            "sales": f"id,pupil_id,method,n,amount\n{rows}",
            "pupils": "pupil_id,name\nP1,Quillon Madeup\nP2,Ida\n",
        }
        sandbox.deliver("shop", name, files)
        sandbox.publish().ok()

    publish(
        "d1", "a,P1,cheque,1,900.00\nb,P1,card,1,800.00\nc,Quillon Madeup,card,1,7.50\nd,P1,card,1,6.40\n", "'c', 'd'"
    )
    assert "Quillon" not in sandbox.run("exceptions", "list").out
    (cheque,) = sandbox.ask("exceptions", "list", "--rule", "by_card")
    sandbox.ask("exceptions", "accept", cheque["key"], "--by", "Cleo", "--reason", "The one cheque")
    publish("d2", "a,P1,card,1,9.00\ne,P1,cheque,1,1.00\n", "'c'")
    publish("d3", "b,P2,card,1,800.00\nc,P1,card,1,0.00\nf,P1,card,9,1.00\n", "'c'")
    found = sandbox.evidence("select rule, subject ->> 'id', status from exceptions where rule <> 'known' order by all")
    assert found == [
        ("by_card", None, "open"),
        ("large", "a", "resolved_at_source"),
        ("large", "b", "superseded"),
        ("no_fees", "all", "superseded"),
    ]


@pytest.mark.stories
def test_a_record_that_goes_from_one_wrong_value_to_another_is_not_put_right(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", ROLES)
    sandbox.write("seeds/methods.csv", "method\ncard\n")
    sandbox.feed("shop", dataset("sales", ["id", "method", money()]))
    sandbox.current("shop", "sales")
    sandbox.model("keyed", "select id, method from {{ ref('sales') }}")
    sandbox.model("keyless", "select method from {{ ref('sales') }}")
    owned = {"severity": "warn", "meta": {"crossfoot": {"domain": "fees", "owner": "clerk"}}}
    arguments = {"accepted_values": {"values": ["card"]}, "relationships": {"to": "ref('methods')", "field": "method"}}

    def tested(model):
        tests = [
            {test: {"name": f"{model}_{test}", "arguments": own, "config": owned}} for test, own in arguments.items()
        ]
        return {"name": model, "columns": [{"name": "method", "data_tests": tests}]}

    sandbox.write("models/rules.yml", {"models": [tested("keyed"), tested("keyless")]})
    for number, rows in enumerate(
        ["a,cheque b,crad c,csh d,cash e,bank", "a,chq b,card c,cash f,upi", "e,card", "g,bank"], 1
    ):
        lines = "".join(f"{row},1.00\n" for row in rows.split())
        sandbox.deliver("shop", f"d{number}", {"sales": f"id,method,amount\n{lines}"})
        sandbox.publish().ok()
        if number == 1:
            details = (
                "select distinct rule ^@ 'keyed', detail from exceptions where subject like '%cheque%' order by all"
            )
            assert sandbox.evidence(details) == [(False, None), (True, "Found in id a")]
        if number == 3:
            ended = sandbox.evidence("select rule, subject ->> '$.*', status from exceptions")
    for test in arguments:
        (again,) = sandbox.evidence(
            f"select first_seen = last_seen from exceptions where rule = 'keyed_{test}' and subject like '%bank%'"
        )
        assert again == (True,)
        for model, put_right in (("keyed", {"crad", "bank"}), ("keyless", {"bank"})):
            found = [(values, status) for rule, values, status in ended if rule == f"{model}_{test}"]
            assert {values[0] for values, status in found if status == "resolved_at_source"} == put_right
            assert {"cheque", "csh"} <= {values[0] for values, status in found if status == "superseded"}


@pytest.mark.stories
def test_a_duplicate_that_becomes_another_values_duplicate_is_not_put_right(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", ROLES)
    sandbox.feed("shop", dataset("refunds", ["id", "sale", money()]))
    sandbox.current("shop", "refunds")
    sandbox.model("paid_back", "select id, sale from {{ ref('refunds') }}")
    owned = {"config": {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}}
    tests = [{"unique": owned}, {"crossfoot.unique_business_key": owned}]
    sandbox.write(
        "models/rules.yml", {"models": [{"name": "paid_back", "columns": [{"name": "sale", "data_tests": tests}]}]}
    )
    for name, rows in (("d1", "a,s1 b,s1 c,s2 d,s3 e,s3"), ("d2", "b,s2 e,s4")):
        lines = "".join(f"{row},1.00\n" for row in rows.split())
        sandbox.deliver("shop", name, {"refunds": f"id,sale,amount\n{lines}"})
        sandbox.publish().ok()
    found = sandbox.evidence("select (subject ->> '$.*')[1], status, count(*) from exceptions group by all order by 1")
    assert found == [("s1", "superseded", 2), ("s2", "open", 2), ("s3", "resolved_at_source", 2)]


@pytest.mark.stories
def test_a_change_of_code_that_is_undone_is_not_blamed_for_a_later_correction(sandbox):
    sandbox.feed("shop", dataset("gaps", ["id", money()]))
    sandbox.current("shop", "gaps")
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['part']}}) }}"
    total = "select 'all' as part, sum(amount_minor) as delta_minor, 'INR' as currency from {{ ref('counted') }}"
    sandbox.write("tests/no_gaps.sql", f"{config} {total} having sum(amount_minor) <> 0")
    for name, rows, where in (
        ("d1", "a,2.10\nb,3.33", "true"),
        ("", "", "id = 'a'"),
        ("", "", "true"),
        ("d2", "a,0\nb,0.00", "true"),
    ):
        sandbox.model("counted", f"select * from {{{{ ref('gaps') }}}} where {where}")
        if name:
            sandbox.deliver("shop", name, {"gaps": f"id,amount\n{rows}\n"})
        sandbox.publish().ok()
    assert sandbox.evidence("select status, cause from exceptions") == [("resolved_at_source", None)]
