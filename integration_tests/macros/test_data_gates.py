"""It arrived intact and is wrong. Each case is a feed of one project, so that one build judges them all."""

from dataclasses import dataclass, field

import pytest

from harness import Sandbox, column, dataset, money

COLUMNS = ["id", "agent", column("version", "integer"), money()]
HEADER, TOTALS = "id,agent,version,amount\n", "agent,n,amount\n"
FIRST, FIRST_TOTALS = "1,x,2,10.00\n2,y,1,20.00\n", "x,1,10.00\ny,1,20.00\n"
BY_AGENT = {"resource": "totals", "by": ["agent"], "count": "n", "sums": ["amount_minor"]}
CONTROLLED = {"controls": [BY_AGENT]}
SNAPSHOT = {"mode": "snapshot"}
VERSIONED = {"version": "version"}


@dataclass
class Case:
    rows: str
    codes: list
    words: list = field(default_factory=list)
    settings: dict = field(default_factory=dict)
    totals: str = ""
    header: str = HEADER


CASES = {
    "absent_column": Case("3,x,1\n", ["SCHEMA_MISMATCH"], ["amount"], header="id,agent,version\n"),
    "too_precise": Case("3,x,1,1.00\n4,x,1,10.005\n", ["VALUE_INVALID"], ["sales.csv", "line 3", "amount", "10.005"]),
    "no_key": Case(",x,1,1.00\n,x,1,2.00\n", ["KEY_MISSING"] * 2, ["sales.csv line 2 has no id"]),
    "half_a_key": Case("b,,1,1.00\n", ["KEY_MISSING"], ["has no agent"], {"key": ["id", "agent"]}),
    "no_version": Case("3,x,,1.00\n", ["KEY_MISSING"], ["has no version"], VERSIONED),
    "twice": Case("3,x,1,1.00\n3,y,1,2.00\n", ["DUPLICATE_KEY"], ["id = '3'", "2 times", "lines 2 and 3"]),
    "twice_unchanged": Case("1,x,2,10.00\n1,x,2,10.00\n", ["DUPLICATE_KEY"]),
    "twice_in_two_versions": Case("1,x,1,9.00\n1,x,3,11.00\n", ["DUPLICATE_KEY"], settings=VERSIONED),
    "older_version": Case(
        "1,x,1,9.00\n", ["VERSION_REGRESSION"], ["version 1 of id = '1'", "already at version 2"], VERSIONED
    ),
    "same_version": Case(
        "1,x,2,10.01\n", ["VERSION_CONFLICT"], ["amount_minor was 1000, is now 1001 (INR minor units)"], VERSIONED
    ),
    "same_version_emptied": Case("1,,2,10.00\n", ["VERSION_CONFLICT"], ["agent was x, is now empty"], VERSIONED),
    "nothing": Case("", ["EMPTY_DATASET"], settings=CONTROLLED),
    "empty_snapshot": Case("", ["EMPTY_DATASET"], settings={"mode": "snapshot"}),
    "shrunk_snapshot": Case("1,x,2,10.00\n", ["ROW_COUNT_OUT_OF_BAND"], ["delete 1 of 2"], {"mode": "snapshot"}),
    "emptied_snapshot": Case(
        "",
        ["ROW_COUNT_OUT_OF_BAND"],
        ["0 rows", "at least 2"],
        {"mode": "snapshot", "allow_empty": True, "row_count_band": [2, 9]},
    ),
    "shrunk_under_a_ceiling": Case(
        "1,x,2,10.00\n",
        ["ROW_COUNT_OUT_OF_BAND"],
        ["delete 1 of 2"],
        {"mode": "snapshot", "row_count_band": {"max": 9}},
    ),
    "shrunk_where_no_control_looks": Case(
        "1,x,2,10.00\n",
        ["ROW_COUNT_OUT_OF_BAND"],
        ["delete 1 of 2"],
        {"mode": "snapshot", "controls": [BY_AGENT | {"covers": "agent = 'x'", "where": "agent = 'x'"}]},
        "x,1,10.00\n",
    ),
    "shrunk_in_a_wide_band": Case(
        "", ["ROW_COUNT_OUT_OF_BAND"], ["delete 2 of 2"], SNAPSHOT | {"allow_empty": True, "row_count_band": [0, 999]}
    ),
    "shrunk_by_any_share": Case(
        "1,x,2,10.00\n", ["ROW_COUNT_OUT_OF_BAND"], settings=SNAPSHOT | {"row_count_band": {"max_change_percent": 99}}
    ),
    "emptied_with_its_control": Case(
        "", ["ROW_COUNT_OUT_OF_BAND"], settings=SNAPSHOT | CONTROLLED | {"allow_empty": True}
    ),
    "group_sent_again_in_part": Case(
        "3,x,1,1.00\n", ["OVERLAP_MISMATCH"], ["id = '1'", "replaces_by: [agent]"], {"overlap": {"by": ["agent"]}}
    ),
    "below_band": Case("3,x,1,1.00\n", ["ROW_COUNT_OUT_OF_BAND"], ["1 rows", "at least 2"], {"row_count_band": [2, 9]}),
    "jump": Case(
        "3,x,1,1\n4,x,1,1\n5,x,1,1\n",
        ["ROW_COUNT_OUT_OF_BAND"],
        ["within 20% of the previous 2"],
        {"row_count_band": {"max_change_percent": 20}},
    ),
    "equal_and_opposite": Case(
        "3,x,1,5.00\n4,y,1,7.00\n",
        ["CONTROL_MISMATCH"] * 2,
        ["agent = 'x'", "claimed 600, found 500"],
        CONTROLLED,
        "x,1,6.00\ny,1,6.00\n",
    ),
    "one_failure_a_group": Case(
        "3,x,1,5.00\n", ["CONTROL_MISMATCH"], ["row count claimed 2, found 1", "claimed 900"], CONTROLLED, "x,2,9.00\n"
    ),
    "one_sided": Case(
        "3,z,1,5.00\n",
        ["CONTROL_WITHOUT_DATA", "CONTROL_WITHOUT_DATA", "DATA_WITHOUT_CONTROL"],
        ["no line for agent = 'z'"],
        CONTROLLED,
        "x,1,5.00\ny,1,1.00\n",
    ),
    "empty_figure": Case("3,x,1,0.00\n", ["CONTROL_MISMATCH"], ["an empty figure"], CONTROLLED, "x,1,\n"),
    "empty_amount": Case(
        "3,x,1,5.00\n4,x,1,\n", ["CONTROL_MISMATCH"], ["an empty value", "sales.csv line 3"], CONTROLLED, "x,2,5.00\n"
    ),
    "empty_group_differs": Case("3,,1,5.00\n", ["CONTROL_MISMATCH"], ["agent is empty"], CONTROLLED, ",1,6.00\n"),
    "repeated_line": Case(
        "3,x,1,5.00\n4,x,1,5.00\n", ["CONTROL_MISMATCH"], ["lines: summed"], CONTROLLED, "x,1,5.00\nx,1,5.00\n"
    ),
    "past_tolerance": Case(
        "3,x,1,5.00\n",
        ["CONTROL_MISMATCH"],
        totals="x,1,5.02\n",
        settings={"controls": [BY_AGENT | {"tolerance": {"amount_minor": 1}, "agreed_by": "lead"}]},
    ),
    "position_counts_a_record_twice": Case(
        "1,x,3,11.00\n",
        ["CONTROL_MISMATCH"],
        ["totals (position)", "claimed 2100, found 1100"],
        {"controls": [BY_AGENT | {"scope": "position"}]},
        "x,2,21.00\ny,1,20.00\n",
    ),
    "second_grain": Case(
        "3,x,1,5.00\n",
        ["CONTROL_MISMATCH"] * 2,
        ["totals #1", "totals #2 disagrees for all rows"],
        {"controls": [BY_AGENT, {"resource": "totals", "count": "n", "lines": "summed"}]},
        "x,2,5.00\n",
    ),
    "positive_refund": Case(
        "3,refund,1,5.00\n4,gift,1,5.00\n",
        ["VALUE_INVALID"] * 2,
        ["agent = 'refund'", "agent = 'gift'"],
        {"signs": {"kind": "agent", "amount": "amount_minor", "inflows": ["x", "y"], "outflows": ["refund"]}},
    ),
    # Sound, however they look.
    "quiet_day": Case("", [], settings={"allow_empty": True, **CONTROLLED}),
    "quiet_day_in_a_band": Case("", [], settings={"allow_empty": True, "row_count_band": [2, 9]}),
    "shrunk_under_a_control": Case("1,x,2,10.00\n", [], settings=SNAPSHOT | CONTROLLED, totals="x,1,10.00\n"),
    "shrunk_in_a_narrow_band": Case("1,x,2,10.00\n", [], settings=SNAPSHOT | {"row_count_band": [1, 3]}),
    "empty_groups_meet": Case("3,,1,5.00\n", [], settings=CONTROLLED, totals=",1,5.00\n"),
    "padded_group": Case("3,B,1,5.00\n", [], settings=CONTROLLED, totals="B ,1,5.00\n"),
    "idle_group": Case("3,x,1,5.00\n", [], settings=CONTROLLED, totals="x,1,5.00\ny,0,0.00\n"),
    "rounding": Case(
        "3,x,1,5.00\n",
        [],
        totals="x,1,5.01\n",
        settings={"controls": [BY_AGENT | {"tolerance": {"amount_minor": 1}, "agreed_by": "lead"}]},
    ),
    "roll_up": Case(
        "3,x,1,5.00\n",
        [],
        totals="x,1,5.00\nALL,1,5.00\n",
        settings={"controls": [BY_AGENT | {"where": "agent <> 'ALL'"}]},
    ),
    "partly_covered": Case(
        "3,x,1,5.00\n4,x,9,1.00\n",
        [],
        totals="x,1,5.00\n",
        settings={"controls": [BY_AGENT | {"covers": "version < 9"}]},
    ),
    "position_moves": Case(
        "1,y,3,11.00\n", [], totals="y,2,31.00\n", settings={"controls": [BY_AGENT | {"scope": "position"}]}
    ),
    "keys_that_look_alike": Case(
        "1-,2,1,1.00\n1,-2,1,1.00\n1:1|1,2,1,1\n1,1|1:2,1,1\n", [], settings={"key": ["id", "agent"]}
    ),
    "sql_in_the_data": Case(
        '"\'); drop table x; --{{ 1 }}","o\'x",1,5.00\n', [], settings=CONTROLLED, totals="o'x,1,5.00\n"
    ),
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("data"))
    for feed, case in CASES.items():
        box.feed(feed, dataset("sales", COLUMNS, **case.settings))
        box.deliver(feed, "d1", {"sales": HEADER + FIRST, "totals": TOTALS + FIRST_TOTALS})
    box.feed("never_any", dataset("sales", COLUMNS, **CONTROLLED))
    box.deliver("never_any", "d1", {"sales": HEADER, "totals": TOTALS})
    box.current("never_any", "sales")
    box.publish().ok()
    for feed, case in CASES.items():
        box.deliver(feed, "d2", {"sales": case.header + case.rows, "totals": TOTALS + case.totals})
    return box, box.blocked(1)


@pytest.mark.parametrize("feed", CASES)
def test_the_verdict(judged, feed):
    failures = [failure for failure in judged[1].json["failures"] if failure["feed"] == feed]
    assert sorted(failure["code"] for failure in failures) == CASES[feed].codes
    for failure in failures:
        assert (failure["class"], failure["dataset"]) == ("data", "sales")
        assert failure["message"].startswith(f"{feed} delivery d2, sales: ")
    text = "\n".join(failure["message"] for failure in failures)
    assert [word for word in CASES[feed].words if word not in text] == []


def test_both_sides_empty_is_sound_while_the_replica_is_too(judged):
    assert judged[0].published("select count(*) from sales") == [(0,)]


def test_totals_are_kept_whether_they_pass_or_fail(judged):
    kept = judged[0].evidence(
        "select rule, delivery, source_value, target_value, delta_minor, currency, verdict from totals "
        "where rule in ('rounding.deliveries', 'past_tolerance.deliveries') and total_group = 'agent = ''x''' "
        "and measure = 'amount_minor' order by all"
    )
    assert kept == [
        ("past_tolerance.deliveries", "d1", "1000", "1000", 0, "INR", "agrees"),
        ("past_tolerance.deliveries", "d2", "502", "500", -2, "INR", "changed"),
        ("rounding.deliveries", "d1", "1000", "1000", 0, "INR", "agrees"),
        ("rounding.deliveries", "d2", "501", "500", -1, "INR", "rounding"),
    ]


def test_currencies_are_never_added_and_a_long_list_keeps_its_count(sandbox):
    amount = column("amount_minor", "bigint", header="amount", currency_column="currency", units="major")
    control = {"resource": "totals", "by": ["id"], "sums": ["amount_minor"]}
    sandbox.feed("shop", dataset("sales", ["id", "currency", amount], key=["id", "currency"], controls=[control]))
    rows = [["id", "currency", "amount"], *([n, "USD", "1.00"] for n in range(60))]
    totals = [rows[0], *([n, "EUR", "1.00"] for n in range(60))]
    sandbox.deliver("shop", "d1", {"sales": rows, "totals": totals})
    sandbox.feed("counted", dataset("sales", ["id", "currency", amount], controls=[control | {"by": [], "count": "n"}]))
    sandbox.deliver("counted", "d1", {"sales": rows[:2], "totals": "currency,n,amount\nUSD,2,3.00\n"})
    result = sandbox.blocked(1).json
    assert (len(result["failures"]), result["failure_count"]) == (100, 121)
    said = "amount_minor (USD minor units) claimed 300, found 100; row count claimed 2, found 1"
    assert result["failures"][0]["message"].endswith(said)
    sandbox.deliver("counted", "d1", {"sales": rows[:2], "totals": "currency,n,amount\nUSD,1,1.00\n"})
    assert sandbox.evidence("select code, count(*) from failures where feed = 'shop' group by 1 order by 1") == [
        ("CONTROL_WITHOUT_DATA", 60),
        ("DATA_WITHOUT_CONTROL", 60),
    ]

    sandbox.deliver("shop", "d1", {"sales": rows, "totals": rows})
    sandbox.feed("zero", dataset("sales", ["id", "currency", amount], controls=[control | {"by": []}]))
    sandbox.deliver("zero", "d1", {"sales": [*rows[:2], ["z", "", "0"]], "totals": rows[:2]})
    assert sandbox.publish().ok().json["rows_added"] == 63
    assert sandbox.evidence("select distinct status from exceptions") == [("resolved_at_source",)]
