"""A batch and its credit are one exception, and either may go on to be part of another."""

import json
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from harness import column, dataset, money, part_of_the_evidence

pytestmark = pytest.mark.stories
HEADER = "id,reference,day,amount\n"


@pytest.fixture
def till(sandbox):
    for feed, model in (("cards", "batches"), ("bank", "credits")):
        sandbox.feed(feed, dataset("lines", ["id", "reference", column("day", "date"), money()]))
        sandbox.current(feed, "lines", model)
    arguments = {"compare_to": "ref('batches')", "key": ["id"], "batch": ["id"], "amount": "amount_minor"}
    arguments |= {"reference": "reference", "event_time": "day"}
    arguments |= dict.fromkeys(("source_complete_through", "target_complete_through"), "2026-09-30")
    config = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead"}}}
    rule = {"crossfoot.settlements_match": {"name": "settled", "arguments": arguments, "config": config}}
    sandbox.write("models/credits.yml", {"models": [{"name": "credits", "data_tests": [rule]}]})
    return sandbox


def deliver(box, feed, name, *lines):
    box.deliver(feed, name, {"lines": HEADER + "".join(f"{line}\n" for line in lines)})


def test_an_exception_is_resolved_only_when_its_batch_and_its_credit_are_in_order(till):
    deliver(till, "cards", "d1", *(f"{name},R{name},2026-09-01,{n}00.00" for n, name in enumerate("abc", 1)))
    deliver(till, "cards", "d2", "d,Rd,2026-09-29,400.00")
    deliver(till, "bank", "d1", "1,Ra,2026-09-02,85.00", "4,Rd,2026-09-30,40.00")
    till.publish().ok()
    deliver(till, "bank", "d2", "2,Ra,2026-09-02,85.00", "3,Rb,2026-09-02,10.00", "5,Rc,2026-09-02,300.00")
    deliver(till, "bank", "d3", "4,Rx,2026-10-01,40.00")
    till.publish().ok()
    ended = "select subject ->> 'batch_id', status from exceptions where status <> 'open' order by all"
    assert till.evidence(ended) == [
        ("a", "superseded"), ("b", "superseded"), ("c", "resolved_at_source"), ("d", "superseded"),
    ]  # fmt: skip


def test_rivals_for_one_pairing_are_at_stake_for_what_one_side_has_over_the_other(till):
    deliver(
        till, "cards", "d1", "a,Ra,2026-09-01,500.00", "b,,2026-09-01,7.00", "c,,2026-09-02,7.00", "d,,2026-09-20,7.00"
    )
    twice, once = ["1,Ra,2026-09-02,490.00", "2,Ra,2026-09-15,490.00"], "3,,2026-09-03,7.00"
    deliver(till, "bank", "d1", *twice, once, "4,,2026-09-20,7.00", "5,,2026-09-21,7.00")
    facts = json.loads(Path(till.publish().ok().json["report"]).with_suffix(".json").read_text())["exceptions"]
    assert (facts["count"], [each["value_minor"] for each in facts["values"]]) == (9, [48000 + 700 + 700])


def test_a_credit_on_the_next_day_is_no_fault_in_the_bridge(till):
    deliver(till, "cards", "d1", "a,Ra,2026-09-01,5.00")
    deliver(till, "bank", "d1", "1,Ra,2026-09-02,5.00")
    page = Path(till.publish().ok().json["report"]).read_text()
    assert ("On another day" in page, '<rect class="bad"' in page) == (True, False)
    assert "Each batch counts as one record, at its net amount" in page


def test_the_workbook_names_each_side_and_what_the_rule_claims(till):
    deliver(till, "cards", "d1", "a,Ra,2026-09-01,5.00")
    deliver(till, "bank", "d1", "1,Ra,2026-09-02,4.00")
    till.publish().ok()
    till.ask("exceptions", "export", "open.xlsx")
    sheet = CalamineWorkbook.from_path(till.root / "open.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    row = dict(zip(*sheet.to_python(), strict=True))
    assert (row["source"], row["target"], row["claim"]) == ("batches", "credits", "Compares credits with batches.")
    assert "source" not in row["detail"]
    shown = till.run("exceptions", "show", row["key"]).out
    assert (row["source_value"] in shown, "amount_minor" in shown) == (True, False)


def test_a_month_that_is_signed_while_the_bank_is_held_still_carries_the_batch_in_transit(till):
    till.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    till.feed("bank", dataset("lines", ["id", "reference", column("day", "date"), money()]), on_failure="hold")
    till.current("cards", "lines", "batches", position={"domain": "cards", "date": "day", "sums": ["amount_minor"]})
    deliver(till, "cards", "d1", "a,Ra,2026-09-01,5.00", "b,Rb,2026-09-30,300.00")
    deliver(till, "bank", "d1", "1,Ra,2026-09-02,5.00")
    compared = till.publish().ok().json["run_id"]
    carried = till.books.review("cards", "2026-09").carried
    assert [each["amount_minor"] for each in carried] == [30000]
    deliver(till, "bank", "d2", "2,Rb,2026-10-01,much")
    assert till.publish().code == 5
    review = till.books.review("cards", "2026-09")
    assert review.carried == carried
    assert any(gap.startswith("settled was not evaluated") and compared in gap for gap in review.missing)


def test_a_sign_off_lists_what_the_sides_put_in_different_months_and_is_not_made_again_for_a_new_name(till):
    till.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    till.current("cards", "lines", "batches", position={"domain": "cards", "date": "day", "sums": ["amount_minor"]})
    deliver(till, "cards", "d1", "a,Ra,2026-08-03,5.00", "b,Rb,2026-08-31,300.00", "c,Rc,2026-08-04,7.00")
    deliver(till, "bank", "d1", "1,Ra,2026-08-04,5.00", "2,Rb,2026-09-01,300.00")

    def sign():
        return till.books.signoff("cards", "2026-08", by="Lena", run=till.publish().ok().json["run_id"])

    signed = sign()
    found = [(each["source_day"], each["target_day"], each["amount_minor"]) for each in signed.crossings]
    assert found == [("2026-08-31", "2026-09-01", 30000)]
    page = part_of_the_evidence(till, signed.signoff, "index.html")
    assert "31 Aug 2026 in batches; 1 Sep 2026 in credits" in page.replace("\xa0", " ")

    till.books.acknowledge(signed.exceptions[0].key, by="Lena")
    rules = till.root / "models/credits.yml"
    rules.write_text(rules.read_text().replace("name: settled", "name: banked"))
    assert sign().already_signed
