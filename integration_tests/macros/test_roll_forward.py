"""Every delivered row has one fate, and each position rolls forward from what the ledger recorded."""

import json
from pathlib import Path

import duckdb
import pytest

from crossfoot.publishing import attempt
from harness import Sandbox, column, dataset, money

AMOUNT = column("amount_minor", "bigint", header="amount", currency_column="currency", units="major")
HEADER = "id,batch,currency,amount\n"
SIDED = column("amount_minor", "bigint", debit="out", credit="in", currency="GBP", units="major")
TRAILER = {"trailer": "id = 'Total'", "sums": ["amount_minor"]}
STEPS = "opening, delivered, new, revised, repeated, replaced, deleted, closing"


def lose_changed_versions():
    # Format 1 named no file, so only the roll-forward could see that one was altered.
    attempt.replica_problems = lambda *arguments: []
    from crossfoot.intake import landed_rows

    render = landed_rows.render

    def faulty(template, /, **context):
        sql = render(template, **context)
        return f"{sql} and _change <> 'changed'" if template == "intake/versions.sql" else sql

    landed_rows.render = faulty


@pytest.fixture(scope="module")
def rolled(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("rolled"))
    box.feed("shop", dataset("sales", ["id", "batch", "currency", AMOUNT], replaces_by=["batch"]))
    box.deliver("shop", "d1", {"sales": HEADER + "a,X,USD,80.25\nb,X,USD,5\nc,X,USD,7\nd,Y,JPY,300\ne,X,USD,1\n"})
    box.deliver("shop", "d2", {"sales": HEADER + "a,X,USD,40.50\nb,X,USD,5\ne,X,EUR,1\nf,X,USD,2\n"})
    return box, box.publish().ok().json


def test_each_fate_is_recorded_by_currency(rolled):
    found = rolled[0].evidence(f"select currency, {STEPS} from roll_forwards where delivery = 'd2' order by 1")
    assert found == [
        ("EUR", 0, 100, 0, 100, 0, 0, 0, 100),
        ("USD", 9325, 4750, 200, 4050, 500, 8125, 700, 4750),
        (None, 5, 4, 1, 2, 1, 2, 1, 5),
    ]


def test_the_report_shows_what_a_delivery_replaced(rolled):
    report = Path(rolled[1]["report"])
    text = report.with_suffix(".md").read_text(encoding="utf-8").replace("\\", "")
    assert "| $93.25 | $47.50 | $5.00 | $81.25 | $7.00 | $47.50 |" in text
    assert "1 new, 2 new versions, 1 repeat" in text
    assert json.loads(report.with_suffix(".json").read_text())["roll_forwards"]["count"] == 6


def test_a_lost_version_and_an_altered_replica_each_break_the_roll(rolled):
    box, _ = rolled
    (segment,) = box.home.glob("replica/*/*.parquet")
    altered = "select * replace (if(id = 'd', 299, amount_minor) as amount_minor) from stored"
    duckdb.execute(f"create or replace table stored as from '{segment}'; copy ({altered}) to '{segment}'")
    box.deliver("shop", "d3", {"sales": HEADER + "a,X,USD,41.50\nb,X,USD,5\ne,X,EUR,1\nf,X,USD,2\n"})
    result = box.publish(before=lose_changed_versions)
    assert (result.code, result.codes) == (4, ["ROLL_FORWARD_BREAK"] * 2)
    assert "(JPY minor units) does not roll forward: opening 300," in result.messages()
    assert "is 4850, and the replica would hold 4750" in result.messages()


SIDES = {
    "both_lost": ([TRAILER], "a,,10\nTotal,5,15\n", ["debits of amount_minor (GBP minor units) claimed -500, found 0"]),
    "all_lost": ([TRAILER], "Total,5,5\n", ["credits of amount_minor (GBP minor units) claimed 500"]),
    "each_agrees": ([TRAILER], "a,,10\nb,5,5\nc,2,\nTotal,7,15\n", []),
    "netted": ([TRAILER | {"sides": "net"}], "a,,10\nb,4,\nTotal,,6\n", []),
    "one_figure": ([TRAILER | {"headers": {"amount_minor": "in"}}], "a,,10\nb,4,\nTotal,,6\n", []),
    "position": ([TRAILER | {"scope": "position"}], "a,,10\nb,4,\nTotal,5,11\n", ["claimed 1100, found 1000"]),
}


def test_debits_and_credits_are_each_compared_and_a_part_does_not_vouch_for_a_snapshot(sandbox):
    for feed, (controls, lines, _) in SIDES.items():
        sandbox.feed(feed, dataset("lines", ["id", SIDED], controls=controls))
        sandbox.deliver(feed, "d1", {"lines": f"id,out,in\n{lines}"})
    for feed in ("in_parts", "whole"):
        sandbox.feed(feed, dataset("lines", ["id", SIDED], controls=[TRAILER], mode="snapshot", files="part*"))
        sandbox.deliver(feed, "d2", {"part1": "id,out,in\na,,1\nTotal,,1\n"})
    sandbox.deliver("in_parts", "d1", {"part1": "id,out,in\na,,1\nTotal,,1\n", "part2": "id,out,in\nb,,2\nTotal,,2\n"})
    sandbox.deliver("whole", "d1", {"part1": "id,out,in\na,,1\nb,,2\nTotal,,3\n"})
    said = {failure["feed"]: failure["message"] for failure in sandbox.blocked(1).json["failures"]}
    expected = {feed: words for feed, (_, _, words) in SIDES.items() if words} | {"in_parts": ["delete 1 of 2"]}
    assert said.keys() == expected.keys()
    assert [(feed, word) for feed, words in expected.items() for word in words if word not in said[feed]] == []


def test_the_terminal_gives_a_failures_figures_as_money(sandbox):
    sandbox.feed("bank", dataset("lines", ["id", money()], controls=[TRAILER]))
    sandbox.current("bank", "lines")
    sandbox.deliver("bank", "d1", {"lines": "id,amount\na,1200.50\nTotal,1210.50\n"})
    assert "amount claimed INR 1,210.50, found INR 1,200.50" in sandbox.run("publish").out
