"""What the generic tests learn from feeds: current versions, currencies, signs, what is due and what changed."""

import json
from pathlib import Path
from typing import Any

import pytest

from crossfoot.drafting.samples.deliveries import write_delivery
from rule_cases import Result, run_rules, write_project

OLD = "2026-08-01"
WITH_FEEDS = {"type": "duckdb", "path": "target/dev.duckdb", "plugins": [{"module": "crossfoot.plugin"}]}


def records(*rows: tuple[str, str, int], kind: str = "payment") -> list[dict[str, object]]:
    return [{"id": name, "kind": kind, "paid_on": day, "amount_minor": amount} for name, day, amount in rows]


def feed(name: str, currency: str = "INR", **settings: Any) -> dict[str, Any]:
    money = {"meta": {"crossfoot": {"currency": currency, "units": "minor"}}}
    dataset = {"key": ["id"], "controls": [], "event_time": "paid_on", **settings}
    columns = [
        {"name": "id", "data_type": "varchar"},
        {"name": "kind", "data_type": "varchar"},
        {"name": "paid_on", "data_type": "date"},
        {"name": "amount_minor", "data_type": "bigint", "config": money},
    ]
    return {
        "name": name,
        "config": {"meta": {"crossfoot_feed": {"deliveries": f"deliveries/{name}", "timezone": "Asia/Kolkata"}}},
        "tables": [{"name": "records", "config": {"meta": {"crossfoot": dataset}}, "columns": columns}],
    }


def rule(test: str, name: str, **arguments: Any) -> dict[str, Any]:
    return {f"crossfoot.{test}": {"name": name, "arguments": arguments}}


def deliver(project: Path, name: str, day: str, rows: list[dict[str, object]]) -> None:
    """At 01:00 in India it is still the day before in UTC."""
    folder = project / "deliveries" / name
    write_delivery(folder / day, {"records": rows}, f"{day}T01:00:00+05:30", len(list(folder.glob("*"))) + 1)


def current(name: str) -> str:
    return f"{{{{ crossfoot.current_version(source('{name}', 'records')) }}}}"


def write_feeds(project: Path) -> None:
    write_project(project, WITH_FEEDS)
    signs = {"kind": "kind", "amount": "amount_minor", "inflows": ["payment"], "outflows": ["refund"]}
    theirs = {"compare_to": "source('theirs', 'records')"}
    matching = {**theirs, "key": "id", "columns": "amount_minor", "event_time": "paid_on"}
    by_kind = matching | {"key": "kind", "source_names": {"kind": "id"}, "window_days": 2}
    tokyo = feed("tokyo", event_time=None)
    tokyo["config"]["meta"]["crossfoot_feed"]["timezone"] = "Asia/Tokyo"
    tokyo["tables"][0]["columns"][2]["data_type"] = "timestamp"
    rate = {"meta": {"crossfoot": {"constant": "16000"}}}
    tokyo["tables"][0]["columns"].append({"name": "fx_rate", "data_type": "integer", "config": rate})
    models = {
        "ours": (
            f"select * from {current('ours')}",
            [rule("records_match", "whole", **matching), rule("records_match", "windowed", window_days=2, **matching)],
        ),
        "by_kind": (f"select * from {current('entries')}", [rule("records_match", "moved", **by_kind)]),
        "kind_as_id": (
            f"select kind as id, paid_on, amount_minor from {current('entries')}",
            [rule("records_match", "renamed", window_days=2, **matching)],
        ),
        "joined_to_itself": (
            f"with e as (select * from {current('entries')}) select e.* from e left join e as o on e.kind = o.id",
            [rule("records_match", "twice", **by_kind)],
        ),
        "ranked": (
            "select * from {{ ref('by_kind') }} qualify row_number() over (partition by paid_on order by id) = 1",
            [rule("records_match", "first_of_day", **by_kind)],
        ),
        "in_steps": (
            "with a as (select * from {{ ref('by_kind') }}), b as (select a.* from a where id <> '') select * from b",
            [rule("records_match", "stepwise", **by_kind)],
        ),
        "by_whole_rate": (
            f"select id, amount_minor * fx_rate as home from {current('tokyo')}",
            [rule("parent_exists", "whole_rate", **theirs, by="id", key="id", amount="home")],
        ),
        "in_tokyo": (
            f"select *, paid_on as day, paid_on at time zone 'Asia/Tokyo' as instant from {current('tokyo')}",
            [
                rule("totals_match", name, compare_to="ref('in_tokyo')", event_time=name, by_day=True)
                for name in ("day", "instant")
            ],
        ),
        "mixed": (
            f"select * from {current('ours')} union all select * from {current('dollars')}",
            [rule("totals_match", "mixed_totals", sums="amount_minor", **theirs)],
        ),
        "as_written": (f"select * from {current('dollars')}", [rule("signs_hold", "raw_signs", key="id")]),
        "signed": (
            "select id, kind, {{ crossfoot.signed_amount(source('dollars', 'records')) }} as amount_minor "
            f"from {current('dollars')}",
            [rule("signs_hold", "mended_signs", key="id")],
        ),
    }
    for name, (sql, _) in models.items():
        (project / f"models/{name}.sql").write_text(sql)
    properties = {
        "sources": [
            feed("theirs"),
            feed("entries"),
            tokyo,
            feed("ours", mode="snapshot", row_count_band={"min": 2}),
            feed("dollars", "USD", signs={**signs, "written": "unsigned"}),
        ],
        "models": [{"name": name, "data_tests": tests} for name, (_, tests) in models.items()],
    }
    (project / "models/rules.yml").write_text(json.dumps(properties, indent=1))
    (project / "tests").mkdir()
    (project / "tests/lateness.sql").write_text("select * from {{ ref('crossfoot_lateness') }} where feed = 'theirs'")

    day = "{{ crossfoot.business_date('%s') }}"
    for name in ("day", "instant"):
        (project / f"tests/date_of_{name}.sql").write_text(f"select {day % name} as d from {{{{ ref('in_tokyo') }}}}")
    deliver(project, "tokyo", "2026-09-14", records(("a", "2026-09-14 01:00:00", 1)))
    deliver(project, "entries", "2026-09-14", records(("e1", OLD, 2), kind="corrected"))
    deliver(project, "entries", "2026-09-15", records(("e1", OLD, 2), kind="elsewhere"))

    past = records(("never sent", OLD, 1), ("corrected", OLD, 2), ("broken", OLD, 3), ("deleted", OLD, 4))
    deliver(project, "theirs", "2026-09-14", past)
    deliver(project, "ours", "2026-09-14", [*past[2:], *records(("corrected", OLD, 20), ("stray", OLD, 9))])
    recent = records(("due", "2026-09-14", 6), ("not due", "2026-09-15", 7))
    deliver(project, "theirs", "2026-09-16", [*records(("broken", OLD, 30), ("backdated", OLD, 5)), *recent])
    deliver(project, "ours", "2026-09-15", past[1:3])
    deliver(project, "dollars", "2026-09-14", records(("in", OLD, 5)) + records(("out", OLD, 2), kind="refund"))


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Result]:
    project = tmp_path_factory.mktemp("feeds")
    write_feeds(project)
    return run_rules(project, "--vars", "{crossfoot_business_day: {timezone: Asia/Kolkata}}")


def test_current_versions_are_compared_in_the_feeds_currency_as_far_as_both_have_delivered(results):
    assert results["whole"].failed("id", "_kind", "delta_minor", "currency") == [
        ("backdated", "missing", -5, "INR"),
        ("broken", "changed", -27, "INR"),
        ("deleted", "missing", -4, "INR"),
        ("due", "missing", -6, "INR"),
        ("never sent", "missing", -1, "INR"),
    ]
    assert results["whole"].of_kind("not_due", "id") == [("not due",)]
    assert results["whole"].unexplained() == {}


def test_a_window_sees_corrections_deletions_and_late_records_outside_it(results):
    assert results["windowed"].failed("id") == [("backdated",), ("broken",), ("deleted",), ("due",)]
    assert results["windowed"].of_kind("agrees", "id") == [("corrected",), ("stray",)]
    assert results["windowed"].unexplained() == {}


def test_a_window_sees_the_key_that_a_correction_leaves(results):
    assert {("corrected", "missing"), ("elsewhere", "extra")} <= set(results["moved"].failed("kind", "_kind"))
    assert ("never sent",) not in results["moved"].failed("kind")


def test_a_window_compares_all_where_the_key_is_not_the_datasets_own(results):
    assert {("corrected",), ("elsewhere",), ("never sent",)} <= set(results["renamed"].failed("id"))


def test_a_window_compares_all_where_one_record_may_change_anothers_row(results):
    compares_all = {
        name: ("never sent",) in results[name].failed("kind") for name in ("twice", "first_of_day", "stepwise")
    }
    assert compares_all == {"twice": True, "first_of_day": True, "stepwise": False}


def test_a_time_on_another_feeds_clock_is_not_read_on_the_business_days(results):
    assert results["day"].refused("`event_time`", "Asia/Tokyo", "timestamptz")
    assert "feed tokyo keeps its times in Asia/Tokyo" in results["date_of_day"].message
    assert results["instant"].failed() == []
    assert results["date_of_instant"].failed("d") == [("2026-09-13",)]


def test_a_window_starts_before_the_whole_backlog(results):
    assert results["windowed"].of_kind("window", "event_date") == [("2026-09-12",)]


def test_a_whole_rate_is_no_quantity(results):
    assert results["whole_rate"].refused("may be a rate of exchange")


def test_two_currencies_with_no_column_are_refused(results):
    assert results["mixed_totals"].refused("`currency`", "INR", "USD")


def test_signs_are_declared_once_on_the_dataset(results):
    assert results["raw_signs"].failed("id", "currency") == [("out", "USD")]
    assert results["mended_signs"].failed() == []


def test_lateness_counts_what_came_after_the_first_delivery(results):
    assert results["lateness"].failed("days_late", "new_records", "corrections", "later_still", "percent_by_then") == [
        (1, 1, 0, 3, 25),
        (2, 1, 0, 2, 50),
        (46, 1, 1, 0, 100),
    ]


@pytest.mark.stories
def test_an_exception_outlives_its_window_and_resolves_when_the_record_comes(sandbox):
    windowed = rule(
        "records_match",
        "windowed",
        compare_to="source('theirs', 'records')",
        key="id",
        event_time="paid_on",
        window_days=1,
    )
    windowed["crossfoot.records_match"]["config"] = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
    models = [{"name": "ours", "data_tests": [windowed]}]
    sandbox.write("models/rules.yml", json.dumps({"sources": [feed("theirs"), feed("ours")], "models": models}))
    sandbox.model("ours", f"select * from {current('ours')}")
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,clerk,ann,false\n")
    lost = records(("lost", "2026-09-01", 5))

    def publish(day: str, theirs: list[dict[str, object]], ours: list[dict[str, object]]) -> list[str]:
        deliver(sandbox.root, "theirs", day, theirs + records((day, day, 1)))
        deliver(sandbox.root, "ours", day, ours + records((day, day, 1)))
        sandbox.publish().ok()
        return [each["status"] for each in sandbox.ask("exceptions", "list", "--all")]

    assert publish("2026-09-02", lost, []) == ["open"]
    assert publish("2026-09-10", [], []) == ["open"]
    assert publish("2026-09-11", [], []) == ["open"]
    assert "2026-09-01" not in str(sandbox.ask("bridge"))
    assert publish("2026-09-12", [], lost) == ["resolved_at_source"]


def test_feeds_in_different_zones_need_a_business_day(sandbox):
    london = feed("london")
    london["config"]["meta"]["crossfoot_feed"]["timezone"] = "Europe/London"
    sandbox.write("models/feeds.yml", json.dumps({"sources": [feed("delhi"), london]}))
    for name in ("delhi", "london"):
        (sandbox.root / "deliveries" / name).mkdir(parents=True)
    compiled = sandbox.dbt("compile", "--inline", "select {{ crossfoot.business_date(crossfoot.now()) }}")
    assert "different zones (Asia/Kolkata, Europe/London)" in compiled.out
