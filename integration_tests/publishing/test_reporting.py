"""Whatever becomes of a run, it leaves a true report."""

import re
import shutil

import pytest

from crossfoot.base.failures import EngineError
from crossfoot.store.run_lock import RunLock
from harness import REPO, column, dataset, money
from stored_projects import HEADER, ROWS, RULE, stored_shop, twins

AMOUNT = "amount_minor"


@pytest.fixture
def shop(tmp_path):
    return stored_shop(tmp_path)


def test_a_blocked_run_says_what_readers_still_see_and_what_was_not_evaluated(shop):
    shop.write("tests/sale_is_small.sql", RULE.replace("1000", "2000"))
    folder = shop.deliver("till", "2", {"receipts": [HEADER, *ROWS]}, claims={"receipts": {"rows": 9}})
    _, markdown, facts = twins(shop.blocked(3).json["report"])
    shutil.rmtree(folder)
    assert facts["verdict"] == "Not published: a delivery did not arrive as it was sent"
    assert facts["readers"].startswith("Readers still see the release of")
    assert facts["release"]["run_id"] == shop.first["run_id"]
    assert "A file holds a different number of rows than its sender says" in markdown
    assert "| Not evaluated (changed without a new version) |" in markdown


def lose_the_database():
    def refuse(lock):
        raise EngineError("connection refused")

    RunLock.take = refuse


def test_with_no_database_the_report_claims_nothing_about_readers_and_can_be_found(shop):
    run = shop.publish(before=lose_the_database)
    _, markdown, facts = twins(run.json["report"])
    assert (run.code, facts["recorded"]) == (4, False)
    assert facts["readers"].startswith("What readers see could not be checked")
    assert "connection refused" in markdown
    assert facts["ledger_head"] == twins(shop.first["report"])[2]["ledger_head"]
    assert shop.ask("report", run.json["run_id"])["report"] == run.json["report"]


def test_every_generic_test_has_a_report_and_a_restatement_starts_with_its_largest_record(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    sandbox.feed("till", dataset("lines", ["id", "side", column("day", "date"), money()]))
    sandbox.current(
        "till", "lines", position={"domain": "sales", "date": "day", "by": ["side"], "sums": ["amount_minor"]}
    )
    sandbox.model(
        "other",
        "select 'z' as id, 'book' as side, date '2026-09-14' as day, 5 as n, 900 as amount_minor, 'INR' as currency",
    )
    other = {"compare_to": "ref('other')"}
    arguments = {
        "records_match": other | {"key": ["id"], "event_time": "day"},
        "totals_match": other | {"sums": ["amount_minor"], "event_time": "day"},
        "control_totals": other | {"count": "n"},
        "settlements_match": other | {"key": ["id"], "batch": ["id"], "amount": "amount_minor", "event_time": "day"},
        "balance_rolls_forward": other | {"by": ["day"], **dict.fromkeys(("opening", "plus", "closing"), AMOUNT)},
        "parent_exists": other | {"by": ["id"]},
        "reference_is_open": other | {"by": ["id"], "key": ["id"], "event_time": "day", "opened_on": "day"},
        "row_count_within": {"min": 50},
        "signs_hold": {"key": ["id"], "kind": "side", "amount": "amount_minor", "outflows": ["bank"]},
        "unique_business_key": {"key": ["day"]},
    }  # fmt: skip
    assert arguments.keys() == {path.stem for path in (REPO / "tests/generic").glob("*.sql")}
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead"}}}
    tests = [
        {f"crossfoot.{name}": {"name": name, "arguments": given, "config": soft}} for name, given in arguments.items()
    ]
    sandbox.write("models/rules.yml", {"models": [{"name": "lines", "data_tests": tests}]})

    def publish(name, amounts):
        lines = [[id, "bank" if id < "b" else "book", "2026-09-14", amount] for id, amount in amounts.items()]
        sandbox.deliver("till", name, {"lines": [["id", "side", "day", "amount"], *lines]})
        run = sandbox.publish().ok().json
        assert not [notice for notice in run["notices"] if "report" in notice]
        return run["run_id"], twins(run["report"])[1]

    first, text = publish("d1", {"a": "1.00", "b": "2.00"})
    assert {each["rule"] for each in sandbox.ask("exceptions", "list")} == arguments.keys()
    assert "| side: bank | 1 | ₹1.00 |" in text
    assert "| **Total** |" not in text
    sandbox.ask("signoff", "sales", "2026-09", "--by", "Lena", "--run", first)
    _, text = publish("d2", {"a": "40.00", **{f"c{number}": f"{number}.00" for number in range(11)}, "z9": "500000.00"})
    assert re.findall(r"(?m)^\| (Added|Corrected) \| id: (\w+)", text)[:2] == [("Added", "z9"), ("Corrected", "a")]
    assert "amount: ₹40.00 (Was amount: ₹1.00)" in text
    assert "Lena signed it on" in text
