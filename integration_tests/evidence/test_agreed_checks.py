"""What a sign-off says of the checks that somebody agreed, and of the lists that they read."""

import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from crossfoot.report.period_sections import what_is_signed
from crossfoot.report.wording import Wording
from harness import column, dataset, money

pytestmark = pytest.mark.stories
HEADER = "id,day,pupil,amount\n"
COLUMNS = ["id", column("day", "date"), "pupil", money()]


@pytest.fixture
def school(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    sandbox.feed("book", dataset("paid", COLUMNS))
    sandbox.current("book", "paid", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    lines = "a,2026-09-30,P1,1.00\nb,2026-10-02,P1,900.00\n"
    sandbox.deliver("book", "d1", {"paid": HEADER + lines, "totals": "rows\n2\n"})
    return sandbox


def write_cap(box, severity, limit, version=1):
    meta = {"crossfoot": {"owner": "lead", "agreed_by": "Lena", "key": ["id"], "version": version}}
    large = f"select id, day as event_date from {{{{ ref('paid') }}}} where amount_minor > {limit}"
    box.write("tests/capped.sql", f"{{{{ config(severity='{severity}', meta={meta}) }}}} {large}")


def first_page_of_the_evidence(box, receipt):
    (box.root / "evidence.zip").unlink(missing_ok=True)
    box.books.export_evidence(receipt, box.root / "evidence.zip")
    with zipfile.ZipFile(box.root / "evidence.zip") as file:
        return file.read("index.html").decode()


def missing_after_a_run(box):
    box.publish().ok()
    return box.books.review("fees", "2026-09").missing


def test_a_gate_that_stops_blocking_or_loses_a_control_is_not_the_one_that_was_agreed(school):
    control = {"resource": "totals", "count": "rows", "agreed_by": "Lena"}
    school.feed("book", dataset("paid", COLUMNS, controls=[control]))
    write_cap(school, "error", 99000)
    assert missing_after_a_run(school) == []

    school.feed("book", dataset("paid", COLUMNS))
    write_cap(school, "warn", 99000)
    assert sorted(missing_after_a_run(school)) == [
        "rule book.deliveries has changed, in the checks of paid, and is still version 1; raise its `version`",
        "rule capped has changed, in its severity, and is still version 1; raise its `version`",
    ]

    school.feed("book", dataset("paid", COLUMNS), version=2, agreed_by="Lena")
    write_cap(school, "warn", 99000, version=2)
    assert missing_after_a_run(school) == []
    write_cap(school, "error", 99000, version=2)
    assert missing_after_a_run(school) == []


def test_a_slow_list_needs_no_reason_and_octobers_difference_is_not_septembers(school):
    school.feed("crm", dataset("pupils", ["id"]), stale_after_hours=1_000_000)
    school.deliver("crm", "2026-09-01", {"pupils": "id\nP1\n"})
    arguments = {"compare_to": "source('crm', 'pupils')", "by": ["pupil"], "source_names": {"pupil": "id"}}
    known = {"crossfoot.parent_exists": {"name": "known", "arguments": arguments}}
    school.write("models/paid.yml", {"models": [{"name": "paid", "data_tests": [known]}]})
    write_cap(school, "warn", 500)
    run = school.publish().ok().json["run_id"]
    signed = school.books.signoff("fees", "2026-09", by="Lena", run=run)
    assert (signed.missing, [each["source"] for each in signed.sources]) == ([], ["book", "crm"])

    page = first_page_of_the_evidence(school, signed.signoff)
    assert ("No exception in this period" in page, "Found differences" in page) == (True, False)


@pytest.fixture
def shop(sandbox):
    """Its books are compared with a gateway, and look their pupils up in a list."""
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    amount = column("amount_minor", "bigint", header="amount", units="major", currency_column="currency")
    for feed in ("book", "gateway"):
        sandbox.feed(feed, dataset("paid", ["id", column("day", "date"), "currency", amount]))
        sandbox.deliver(feed, "d1", {"paid": "id,day,currency,amount\na,2026-09-14,GBP,1.00\nb,2026-09-14,EUR,2.00\n"})
    sandbox.feed("crm", dataset("pupils", ["id"]))
    sandbox.deliver("crm", "d1", {"pupils": "id\na\n"})
    sandbox.current("gateway", "paid", "settled")
    write_booked(sandbox, sums=["amount_minor"])
    config = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead", "agreed_by": "Lena", "domain": "fees"}}}
    both = {"compare_to": "ref('settled')", "event_time": "day"}
    records = both | {"key": ["id"], "columns": ["amount_minor"]}
    totals = both | {"sums": ["amount_minor"], "count": False, "by_day": True, "time_range": False}
    tests = [
        {"crossfoot.records_match": {"name": "same_records", "arguments": records, "config": config}},
        {"crossfoot.totals_match": {"name": "same_totals", "arguments": totals, "config": config}},
    ]
    sandbox.write("models/booked.yml", {"models": [{"name": "booked", "data_tests": tests}]})
    sandbox.run_id = sandbox.publish().ok().json["run_id"]
    return sandbox


def write_booked(box, sums):
    rows = """
        with paid as (select * from {{ crossfoot.current_version(source('book', 'paid')) }}),
        pupils as (select id from {{ crossfoot.current_version(source('crm', 'pupils')) }})
        select paid.* from paid left join pupils using (id)
    """
    box.model("booked", rows, publish=True, position={"domain": "fees", "date": "day", "sums": sums})


def test_books_that_are_compared_with_themselves_fail_the_check_and_need_a_reason(shop):
    assert shop.books.review("fees", "2026-09").missing == []
    shop.current("book", "paid", "settled")
    write_booked(shop, sums=[])
    failures = shop.run("check", "--json").messages("GATE_FAILED")
    assert (
        "rule same_records may now let more through (no longer reads gateway.paid; both its sides now read book.paid)"
        in failures
    )
    assert "booked.position changes what is signed" in failures
    assert sorted(missing_after_a_run(shop)) == [
        f"rule {name} has changed, in the sources that both its sides read and the sources that it reads, and is "
        "still version 1; raise its `version`"
        for name in ("same_records", "same_totals")
    ]


def test_a_side_that_fills_its_gaps_from_the_other_fails_the_check_and_needs_a_reason(shop):
    own, theirs = (
        f"select * from {{{{ crossfoot.current_version(source('{feed}', 'paid')) }}}}" for feed in ("gateway", "book")
    )
    shop.model("settled", f"{own} union all {theirs} where id not in (select id from ({own}) as known)", publish=True)
    failures = shop.run("check", "--json").messages("GATE_FAILED")
    assert "rule same_records may now let more through (both its sides now read book.paid)" in failures
    assert sorted(missing_after_a_run(shop)) == [
        f"rule {name} has changed, in the sources that both its sides read, and is still version 1; raise its `version`"
        for name in ("same_records", "same_totals")
    ]


def test_an_acceptance_is_of_both_sides_days_and_code_that_ends_a_signed_exception_shows(shop):
    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\na,2026-09-14,GBP,5.00\n"})
    shop.publish().ok()
    (differs,) = shop.books.exceptions(rule="same_records")
    shop.books.accept(differs.key, by="Lena", reason="A charge")
    shop.deliver("book", "d3", {"paid": "id,day,currency,amount\na,2026-09-13,GBP,5.00\n"})
    run = shop.publish().ok().json["run_id"]
    assert [(each.key, each.status) for each in shop.books.exceptions(rule="same_records")] == [(differs.key, "open")]
    assert shop.evidence(f"select value_minor from exception_totals where run_id = '{run}'") == [(400,)]

    receipt = shop.books.signoff("fees", "2026-09", by="Lena", run=run).signoff
    rules = shop.root / "models/booked.yml"
    declared = yaml.safe_load(rules.read_text())
    arguments = declared["models"][0]["data_tests"][0]["crossfoot.records_match"]["arguments"]
    arguments |= {"source_where": "currency = 'EUR'", "target_where": "currency = 'EUR'"}
    shop.write("models/booked.yml", declared)
    run = shop.publish().ok().json["run_id"]
    assert shop.books.signoffs()[0].exceptions_since == [differs.key]
    assert "1 ended" in first_page_of_the_evidence(shop, receipt)
    again = shop.books.signoff("fees", "2026-09", by="Lena", run=run, reason="Pounds are apart").signoff
    assert "Same records looks only at records where currency" in first_page_of_the_evidence(shop, again)
    assert "1 ended" in first_page_of_the_evidence(shop, receipt)


def test_a_model_that_takes_a_part_of_an_agreed_rules_difference_needs_a_reason(shop):
    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\na,2026-09-14,GBP,16.00\nc,2026-09-14,GBP,75.00\n"})
    assert missing_after_a_run(shop) == []
    (total,) = shop.books.exceptions(rule="same_totals")
    model, capped = shop.root / "models/booked.sql", "paid.* replace (least(amount_minor, 1600) as amount_minor)"
    model.write_text(model.read_text().replace("paid.*", capped))
    assert any(each.startswith(f"exception {total.key} of same_totals may be") for each in missing_after_a_run(shop))


def test_a_record_that_two_rules_find_on_the_days_of_its_two_sides_is_at_stake_once(shop):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'domain': 'fees', 'key': ['id']}}) }}"
    found = "select id, day as event_date, amount_minor as delta_minor, currency from {{ ref('booked') }}"
    shop.write("tests/large.sql", f"{config} {found} where amount_minor > 300")
    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\na,2026-09-13,GBP,5.00\n"})
    run = shop.publish().ok().json["run_id"]
    assert shop.evidence(f"select value_minor from exception_totals where run_id = '{run}'") == [(500,)]


def test_a_payment_in_the_wrong_currency_is_at_stake_once_and_the_signed_month_says_what_it_is(shop):
    receipt = shop.books.signoff("fees", "2026-09", by="Lena", run=shop.run_id).signoff
    shop.deliver("gateway", "d2", {"paid": "id,day,currency,amount\nlate7,2026-09-14,EUR,90.00\n"})
    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\nlate7,2026-09-14,GBP,77.00\n"})
    shop.publish().ok()
    assert len(shop.books.exceptions()) == 3
    assert dict(shop.evidence("select currency, value_minor from exception_totals")) == {"EUR": 9000, "GBP": 0}
    page = first_page_of_the_evidence(shop, receipt)
    assert ("rows in GBP" in page, "3 left open" in page) == (True, True)

    shop.books.signoff("fees", "2026-09", by="Lena", run=shop.books.runs()[0].run_id)
    shop.books.accept(shop.books.exceptions()[0].key, by="Lena", reason="After both")
    assert [len(each.exceptions_since) for each in shop.books.signoffs()] == [3, 0]
    assert "3 left open" in first_page_of_the_evidence(shop, receipt)


def test_a_feed_that_is_not_late_still_needs_a_reason_for_the_days_that_it_lacks(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    sandbox.feed("book", dataset("paid", COLUMNS), stale_after_hours=480_000)
    sandbox.current("book", "paid", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    for day in ("2026-09-13", "2026-09-20", "2026-09-27"):
        sandbox.deliver("book", day, {"paid": f"{HEADER}{day},{day},P1,1.00\n"}, created=f"{day}T12:00:00Z")
    assert missing_after_a_run(sandbox) == ["book has nothing imported since 2026-09-27"]
    sandbox.deliver("book", "2026-10-04", {"paid": f"{HEADER}z,2026-10-04,P1,1.00\n"}, created="2026-10-04T12:00:00Z")
    assert missing_after_a_run(sandbox) == []


def test_a_later_due_time_needs_agreeing_for_a_feed_and_for_another_loaders_table(school):
    def declare(hours, **settings):
        school.feed("book", dataset("paid", COLUMNS), stale_after_hours=hours, agreed_by="Lena", **settings)
        freshness = {"loaded_at_field": "at_time", "freshness": {"error_after": {"count": hours, "period": "hour"}}}
        table = {"name": "tills", "config": {"meta": {"external_location": "tills.csv"}, **freshness}}
        school.write("models/others.yml", {"sources": [{"name": "others", "tables": [table]}]})

    school.write("tills.csv", "at_time\n2026-10-02 10:00:00\n")
    both = "{{ ref('paid') }} cross join {{ source('others', 'tills') }}"
    school.write("tests/is_loaded.sql", f"select id from {both} where at_time is null")
    declare(480_000)
    assert missing_after_a_run(school) == []
    declare(470_000)
    school.run("check").ok()

    declare(490_000, on_failure="hold")
    said = school.run("check", "--json").messages()
    assert "on_failure: not set → hold; stale_after_hours: 480000 → 490000" in said
    assert "others.tills.freshness may now let an older table be signed" in said
    assert missing_after_a_run(school) == [
        "rule book.deliveries has changed, in its due times, and is still version 1; raise its `version`"
    ]


def test_a_file_that_is_out_in_two_currencies_is_one_exception_with_both_at_stake(sandbox):
    amount = column("amount_minor", "bigint", header="amount", currency_column="currency", units="major")
    columns = ["id", "site", "currency", amount]
    control = {"resource": "totals", "by": ["site", "currency"], "count": "rows", "sums": ["amount_minor"]}
    sandbox.feed("book", dataset("paid", columns, controls=[control]))
    sandbox.current("book", "paid")
    files = {
        "paid": "id,site,currency,amount\na,cork,EUR,10.00\nb,leeds,GBP,500.00\nc,york,GBP,500.00\n",
        "totals": "site,currency,rows,amount\ncork,EUR,1,5010.00\nleeds,GBP,1,100.00\nyork,GBP,1,900.00\n",
    }
    sandbox.deliver("book", "d1", files)
    run = sandbox.publish().json["run_id"]
    (broken,) = sandbox.books.exceptions()
    assert (broken.currency, broken.delta_minor) == ("EUR", -500_000)
    assert "without their signs, the differences make 80000 (GBP minor units)" in broken.detail
    facts = sandbox.ask("report", run)["exceptions"]
    both = [{"currency": "EUR", "value_minor": 500_000}, {"currency": "GBP", "value_minor": 80_000}]
    for figures in (facts, facts["blocking"], facts["trend"][-1], *facts["by_owner"]["shown"]):
        assert (figures["count"], figures["values"]) == (1, both)
    assert len(facts["shown"]) == 1


def test_a_check_lists_an_open_exception_whose_value_it_would_change(shop):
    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\na,2026-09-14,GBP,7.00\n"})
    shop.publish().ok()
    model = shop.root / "models/booked.sql"
    model.write_text(model.read_text().replace("paid.*", "paid.* replace (if(id = 'a', 9000, 200) as amount_minor)"))
    moves = shop.run("check", "--json").json["exceptions"]
    assert {(each["effect"], abs(each["former_delta_minor"]), abs(each["delta_minor"])) for each in moves} == {
        ("changed", 600, 8900)
    }


def test_the_evidence_does_not_say_that_nothing_waits_above_a_record_that_does(shop):
    signed = shop.books.signoff("fees", "2026-09-14", by="Lena", run=shop.run_id)
    assert "Nothing was waiting to be compared" in first_page_of_the_evidence(shop, signed.signoff)
    batch = {"rule": "paid_out", "event_date": "2026-09-14", "records": 1, "examples": ["B1"], "currency": None}
    facts = json.loads(next(shop.root.rglob(f"{shop.run_id}/report.json")).read_text())
    _, unchecked, *_ = what_is_signed(replace(signed, carried=[batch]), [], Wording(facts["settings"]), str)
    said, table = unchecked.blocks
    assert ("waiting" in said.text, table.headings[0]) == (False, "Still waiting to be compared")


def test_a_blocked_run_does_not_add_its_totals_to_those_of_the_release(shop):
    def worth(result):
        report = Path(result.json["report"])
        values = json.loads(report.with_suffix(".json").read_text())["exceptions"]["values"]
        return {each["currency"]: each["value_minor"] for each in values}["GBP"], report.read_text()

    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\na,2026-09-14,GBP,11.00\n"})
    assert worth(shop.publish().ok())[0] == 1000
    (record,) = shop.books.exceptions(rule="same_records")
    shop.books.accept(record.key, by="Lena", reason="A tip")
    unexplained, page = worth(shop.publish().ok())
    assert (unexplained, "£11.00 (accepted)" in re.sub("<[^>]*>", "", page)) == (0, True)

    shop.deliver("book", "d3", {"paid": "id,day,currency,amount\na,2026-09-15,GBP,11.00\n"})
    shop.write("tests/refuses.sql", "select id from {{ ref('booked') }} where day > '2026-09-14'")
    assert worth(shop.publish())[0] == 0
    (shop.root / "tests/refuses.sql").unlink()
    shop.publish().ok()
    assert len(shop.books.exceptions(rule="same_totals")) == 2


def test_accepting_a_record_in_the_wrong_group_raises_no_stake_and_leaves_it_with_whom_it_was_assigned(sandbox):
    roles = ["*,lead,Lena,true", "*,lead:P2,Dara,false", "*,clerk,Cy,false"]
    sandbox.write("seeds/crossfoot_roles.csv", "\n".join(["domain,role,person,may_sign", *roles, ""]))
    for feed, pupil in (("gateway", "P1"), ("book", "P2")):
        sandbox.feed(feed, dataset("paid", COLUMNS))
        sandbox.deliver(feed, "d1", {"paid": f"{HEADER}a,2026-09-14,{pupil},101.00\n"})
    sandbox.current("gateway", "paid", "settled")
    sandbox.current("book", "paid", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    config = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead", "owner_by": "pupil", "domain": "fees"}}}
    both = {"compare_to": "ref('settled')", "event_time": "day"}
    records = both | {"key": ["id"], "columns": ["amount_minor", "pupil"]}
    totals = both | {"by": ["pupil"], "sums": ["amount_minor"], "count": False, "by_day": True, "time_range": False}
    tests = [
        {"crossfoot.records_match": {"name": "same_records", "arguments": records, "config": config}},
        {"crossfoot.totals_match": {"name": "same_totals", "arguments": totals, "config": config}},
    ]
    sandbox.write("models/rules.yml", {"models": [{"name": "paid", "data_tests": tests}]})
    sandbox.publish().ok()
    (record,) = sandbox.books.exceptions(rule="same_records")
    assert record.owner == "lead:P2"
    sandbox.books.assign(record.key, to="clerk", by="Dara")
    sandbox.books.accept(record.key, by="Cy", reason="Siblings")
    facts = json.loads(Path(sandbox.publish().ok().json["report"]).with_suffix(".json").read_text())["exceptions"]
    assert (facts["count"], [each["value_minor"] for each in facts["values"]]) == (2, [0])
    assert sandbox.books.review("fees", "2026-09").at_stake == {"accepted": {}, "open": {}, "together": {}}

    sandbox.deliver("book", "d2", {"paid": f"{HEADER}a,2026-09-14,P3,101.00\n"})
    sandbox.publish().ok()
    assert [(each.status, each.owner) for each in sandbox.books.exceptions(rule="same_records")] == [("open", "clerk")]


def test_another_cut_off_needs_agreeing_and_the_evidence_says_which_was_signed(school):
    def declare(cutoff, **retired):
        project = yaml.safe_load((school.root / "dbt_project.yml").read_text())
        day = {"timezone": "Europe/London", "cutoff": cutoff}
        project["vars"] = project.get("vars", {}) | {"crossfoot_business_day": day, "crossfoot_retired": retired}
        school.write("dbt_project.yml", project)

    declare("22:00")
    signed = school.books.signoff("fees", "2026-09", by="Lena", run=school.publish().ok().json["run_id"])
    declare("23:00")
    (failure,) = school.run("check", "--json").json["failures"]
    assert "crossfoot_retired: {business day Europe/London 22:00: PERSON}" in failure["message"]
    declare("23:00", **{"business day Europe/London 22:00": "Lena"})
    school.run("check").ok()
    school.publish().ok()
    assert "ended at 22:00 in Europe/London" in first_page_of_the_evidence(school, signed.signoff)


def test_a_record_that_two_versions_of_a_rule_have_is_at_stake_once_and_blocks_once(shop):
    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\na,2026-09-14,GBP,101.00\n"})
    shop.publish().ok()
    harder = yaml.safe_load((shop.root / "models/booked.yml").read_text())
    for (rule,) in (each.values() for each in harder["models"][0]["data_tests"]):
        rule["config"] = {"severity": "error", "meta": {"crossfoot": {"owner": "lead", "version": 2}}}
    shop.write("models/booked.yml", harder)
    facts = json.loads(Path(shop.publish().json["report"]).with_suffix(".json").read_text())["exceptions"]
    once = [{"currency": "GBP", "value_minor": 10000}]
    assert (facts["count"], facts["values"], facts["blocking"]) == (4, once, {"count": 2, "values": once})
    assert facts["trend"][-1]["values"] == once


def test_an_exception_that_is_raised_after_signing_and_then_hidden_stays_listed(shop):
    receipt = shop.books.signoff("fees", "2026-09", by="Lena", run=shop.run_id).signoff
    shop.deliver("gateway", "d2", {"paid": "id,day,currency,amount\nlate,2026-09-14,GBP,77.00\n"})
    shop.publish().ok()
    raised = sorted(each.key for each in shop.books.exceptions())
    model = shop.root / "models/settled.sql"
    model.write_text(f"{model.read_text()} where id <> 'late'")
    run = shop.publish().ok().json["run_id"]
    assert (len(raised), shop.books.signoffs()[0].exceptions_since) == (2, raised)
    assert "2 ended" in first_page_of_the_evidence(shop, receipt)
    shop.books.signoff("fees", "2026-09", by="Lena", run=run, reason="It was a test")
    assert [each.exceptions_since for each in shop.books.signoffs()] == [raised, []]


def test_check_says_that_an_acceptance_would_lapse(school):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    large = "select id, amount_minor as delta_minor from {{ ref('paid') }} where amount_minor > 500"
    school.write("tests/large.sql", config + large)
    school.publish().ok()
    school.books.accept(school.books.exceptions()[0].key, by="Lena", reason="A gift")
    school.deliver("book", "d2", {"paid": HEADER + "b,2026-10-02,P1,950.00\n"})
    (moved,) = school.ask("check")["exceptions"]
    assert (moved["effect"], "acceptance would lapse" in moved["cause"]) == ("raised", True)


def test_check_lists_a_hidden_exception_whose_record_would_fail_in_another_way(shop):
    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\nb,2026-09-14,GBP,2.00\n"})
    shop.publish().ok()
    shop.model("settled", "select * from {{ crossfoot.current_version(source('gateway', 'paid')) }} where id <> 'b'")
    moves = shop.run("check", "--json").json["exceptions"]
    found = {(each["effect"], each["currency"]) for each in moves if each["rule"] == "same_records"}
    assert found == {("hidden", "EUR"), ("raised", "GBP")}


def test_an_accepted_value_is_of_its_records_amounts_too(school):
    config = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead"}}}
    test = {"accepted_values": {"arguments": {"values": ["P2"]}, "config": config}}
    school.write(
        "models/paid.yml", {"models": [{"name": "paid", "columns": [{"name": "pupil", "data_tests": [test]}]}]}
    )
    school.publish().ok()
    key = school.books.accept(school.books.exceptions()[0].key, by="Lena", reason="Known").key
    for name, line, status in (("d2", "a,2026-09-29,P1,1.00", "accepted"), ("d3", "a,2026-09-29,P1,9000.00", "open")):
        school.deliver("book", name, {"paid": f"{HEADER}{line}\n"})
        school.publish().ok()
        assert school.books.exception(key).status == status


def test_a_restated_total_has_the_records_of_its_own_currency(shop):
    shop.books.signoff("fees", "2026-09", by="Lena", run=shop.run_id)
    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\ng,2026-09-14,GBP,5.00\ne,2026-09-14,EUR,7.00\n"})
    shop.publish().ok()
    found = {(each.currency, *(line.record["id"] for line in each.records)) for each in shop.books.restatements()}
    assert found == {("GBP", "g"), ("EUR", "e")}


def test_only_a_source_that_a_rule_reads_is_blamed_for_what_it_has_not_compared(shop):
    shop.feed("fleet", dataset("vans", ["id"]), stale_after_hours=1_000_000)
    shop.deliver("fleet", "2026-09-01", {"vans": "id\na\nb\nc\n"})
    shop.current("fleet", "vans")
    shop.write("tests/known.sql", "select id from {{ ref('booked') }} anti join {{ ref('vans') }} using (id)")
    declared = yaml.safe_load((shop.root / "models/booked.yml").read_text())
    arguments = declared["models"][0]["data_tests"][0]["crossfoot.records_match"]["arguments"]
    arguments |= {"source_complete_through": "2026-09-14", "target_complete_through": "2026-09-15"}
    shop.write("models/booked.yml", declared)
    shop.deliver("book", "d2", {"paid": "id,day,currency,amount\nc,2026-09-15,GBP,5.00\n"})
    waiting = [each for each in missing_after_a_run(shop) if "has not yet compared" in each]
    assert (bool(waiting), "fleet" in str(waiting)) == (True, False)
