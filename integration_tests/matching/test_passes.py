"""What the default passes match, suggest and leave open, and what a project's own do."""

import pytest

from harness import Sandbox
from match_cases import CASES, check, declare, write_cases


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("passes"))
    write_cases(box, CASES)
    declare(box)
    own = [
        {"kind": "columns", "name": "same_day", "equal": ["day"], "where": "narrative like 'T%'"},
        {"kind": "total", "batch": "account", "within_days": 1},
        {"kind": "amount", "within_days": 30, "suggest": True},
    ]
    declare(box, "own", passes=own)
    box.publish().ok()
    return box


@pytest.fixture(scope="module")
def listed(box):
    return box.ask("matches", "list", "cash")


@pytest.mark.parametrize("name", CASES)
def test_the_case(listed, name):
    check(name, CASES[name], listed)


def test_rivals_are_ranked_by_nearness(listed):
    own = [(each["rank"], each["target"][0]["key"]) for each in listed if each["group"]["account"] == "rivals"]
    assert own == [(1, "rivals:1"), (2, "rivals:2")]


def test_matches_on_amount_alone_can_be_listed(box):
    accounts = {each["group"]["account"] for each in box.ask("matches", "list", "cash", "--amount-alone")}
    assert {"before", "nameless_pair", "days_total"} <= accounts
    assert accounts.isdisjoint({"reference", "by_name", "parking", "rivals"})


def test_a_limit_gives_the_first_of_the_same_list(box, listed):
    most = len(listed) - 9
    assert box.ask("matches", "list", "cash", "--limit", most) == listed[:most]


def test_a_projects_own_passes_replace_the_default_ones(box):
    passes = {each["group"]["account"]: (each["status"], each["pass"]) for each in box.ask("matches", "list", "own")}
    assert passes["daily"] == ("matched", "same_day")
    assert passes["days_total"] == ("matched", "total")
    assert passes["reference"] == passes["year"] == ("suggested", "amount")
    assert passes["reversal"] == passes["invoices_disagree"] == ("open", None)
