"""Decimal places are ISO 4217's, and stored amounts keep the ones that they were stored with."""

import shutil

import pytest
from babel.numbers import get_currency_precision

from crossfoot.base.money import Places
from crossfoot.dbt_bridge.project import Project
from crossfoot.intake.reported_places import reported_places
from crossfoot.ledger.opening import for_reading

HEADER = "id,currency,amount\n"
AMOUNTS = "select currency, amount_minor from sales order by id"
# Crossfoot 0.1.0 under Babel 2.18 stored these from IDR 150.50, RSD 1200, IQD 10 and USD 1.25.
STORED = [("IDR", 15050), ("RSD", 1200), ("IQD", 10), ("USD", 125)]


@pytest.fixture
def upgraded(sandbox):
    sandbox.restore("format-1-babel-2.18")
    return sandbox


def notices(sandbox):
    return "\n".join(message for (message,) in sandbox.evidence("select message from notices where topic = 'places'"))


def test_amounts_are_shown_with_the_places_that_they_are_stored_with():
    assert [Places().format(15050, code) for code in ("IDR", "IQD", "JPY")] == [
        "IDR 150.50",
        "IQD 15.050",
        "JPY 15,050",
    ]
    assert Places({"IDR": 0}).format(15050, "IDR") == "IDR 15,050"


def test_format_1_keeps_its_places_for_just_the_currencies_that_it_holds(upgraded):
    upgraded.deliver("shop", "d2", {"sales": HEADER + "5,IDR,150.50\n6,RSD,1200\n7,IQD,10\n8,AFN,1.50\n9,COP,2\n"})
    assert upgraded.publish().ok().json["rows_added"] == 5
    assert upgraded.published(AMOUNTS) == [*STORED, *STORED[:3], ("AFN", 150), ("COP", 200)]
    assert "IQD keeps the 0 decimal places" in notices(upgraded)
    assert "Babel" not in notices(upgraded)

    # From now on the ledger says so, and no delivery is needed.
    shutil.rmtree(upgraded.root / "deliveries/shop")
    upgraded.deliver("shop", "d3", {"sales": HEADER + "10,RSD,12.50\n11,IDR,1.50\n12,AFN,1.50\n"})
    (failure,) = upgraded.blocked(1).json["failures"]
    assert "ISO 4217 gives RSD 2 places, but this project first stored it with 0" in failure["message"]


@pytest.mark.parametrize(("shown", "places"), [("| IDR150.50 |", 2), ("IDR15,050.", 0), ("IDR15,050.00", None)])
def test_an_earlier_report_shows_the_places_that_no_delivery_can(upgraded, shown, places):
    with for_reading(Project(upgraded.root)) as (ledger, _):
        upgraded.write(f"warehouse/duckdb/reports/{ledger.runs.named(None).run_id}/report.md", shown)
        assert reported_places(ledger, upgraded.home, "IDR") == places


@pytest.mark.soak
def test_a_run_of_format_1_replays_before_and_after_the_upgrade(upgraded):
    (run,) = upgraded.ask("runs")
    for _ in ("before", "after"):
        differences = upgraded.run("replay", run["run_id"], "--json").json["differences"]
        assert not [one for one in differences if one["what"] in ("verdict", "table sales")]
        upgraded.publish().ok()
    assert upgraded.ask("verify")["ok"]


@pytest.mark.soak
def test_with_no_delivery_left_the_installed_babel_is_taken_and_that_is_said(upgraded):
    shutil.rmtree(upgraded.root / "deliveries/shop/d1")
    upgraded.publish().ok()
    assert upgraded.published(AMOUNTS) == STORED
    assert f"stored IDR amounts are taken to have {get_currency_precision('IDR')} decimal places" in notices(upgraded)


@pytest.mark.soak
def test_the_places_are_right_before_the_first_run_that_publishes(upgraded):
    assert upgraded.ask("verify")["ok"]
    upgraded.deliver("shop", "d2", {"sales": HEADER + "5,AFN,many\n"})
    assert upgraded.publish().code == 1
    recorded = "select currency, places from currencies where currency in ('AFN', 'IDR', 'RSD') order by 1"
    assert upgraded.evidence(recorded) == [("AFN", 2), ("IDR", 2), ("RSD", 0)]
