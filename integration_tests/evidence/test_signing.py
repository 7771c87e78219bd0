"""Who may sign what, and what needs a reason."""

import json
import shutil
import subprocess
import sys
import zipfile
from datetime import UTC, datetime

import pytest

from crossfoot import RefusedError, UsageError
from harness import Sandbox, column, dataset, money
from stored_projects import RECEIPTS


def sign(box, domain, period, by="Lena", reason=None):
    return box.books.signoff(domain, period, by=by, run=box.first["run_id"], reason=reason)


def missing(box, domain, period):
    return sign(box, domain, period, reason="asked").missing


@pytest.mark.parametrize(
    ("domain", "period", "by", "error", "words"),
    [
        ("fees", "2026-09", "Eli", RefusedError, "Eli may not sign"),
        ("fees", "2026-09", "Omar", RefusedError, "Omar may not sign"),
        ("fees", "2026-08", "Lena", RefusedError, "no data"),
        ("fees", "September", "Lena", UsageError, "a period is a day"),
        ("feez", "2026-09", "Lena", UsageError, "did you mean `fees`"),
        ("daily", "2026-09", "Lena", RefusedError, "may be incomplete"),
    ],
)
def test_what_cannot_be_signed(school, domain, period, by, error, words):
    with pytest.raises(error, match=words):
        sign(school, domain, period, by)
    assert school.books.signoffs() == []


def test_a_signoff_keeps_its_totals_exceptions_and_rows_and_is_made_once(school):
    signed = sign(school, "fees", "2026-09")
    assert [(each.group["campus"], each.value) for each in signed.totals if each.is_money] == [
        ("north", 10300),
        ("south", 1100),
    ]
    assert sorted(each.delta_minor for each in signed.exceptions) == [200, 300, 400, 500]
    assert school.books.export_signed_rows(signed.signoff, school.root / "signed.csv") == 5
    assert ["row_count", "2"] in [line.split()[-2:] for line in school.run("signoffs").out.splitlines()]
    again = sign(school, "fees", "2026-09")
    assert (signed.already_signed, again.already_signed, again.signoff) == (False, True, signed.signoff)


def test_a_day_that_the_calendar_expected_needs_a_reason(school):
    assert "daily has nothing imported for 2026-09-17" in missing(school, "daily", "2026-09-17")
    assert "d3 was skipped" in missing(school, "daily", "2026-09-21")[0]
    days = [gap[-2:] for gap in missing(school, "daily", "2026-09") if "has nothing imported" in gap]
    assert days == ["17", "22", "23", "24", "25", "28", "29", "30", "01"]


def test_a_silence_or_a_waiting_delivery_leaves_a_period_incomplete(school):
    school.deliver("steady", "d4", {"receipts": "damaged"}, created="2026-09-20T18:00:00+05:30")
    assert missing(school, "steady", "2026-09-16") == missing(school, "steady", "2026-09-19") == []
    assert missing(school, "steady", "2026-09-17") == [
        "steady has nothing imported for over 26 hours after 2026-09-16 18:00"
    ]
    assert "steady delivery d4 has come and is not imported" in missing(school, "steady", "2026-09-20")


def test_a_delivery_that_is_skipped_while_the_books_are_closing_may_hold_the_period(school):
    school.deliver("fees", "d2", {"receipts": RECEIPTS + "z,north,2026-09-29,1.00\n"}, created="2026-10-02T08:00:00Z")
    with pytest.raises(RefusedError, match="Eli neither owns fees nor signs fees"):
        school.books.skip("fees", "d2", by="Eli", reason="bad extract")
    school.books.skip("fees", "d2", by="Lena", reason="bad extract")
    assert missing(school, "fees", "2026-09") == ["fees: delivery d2 was skipped, so its changes are missing"]


def test_a_month_has_not_ended_on_its_last_day(school, monkeypatch):
    monkeypatch.setattr("crossfoot.evidence.positions.review.now", lambda: datetime(2026, 9, 30, 12, tzinfo=UTC))
    assert missing(school, "fees", "2026-09") == ["2026-09 has not ended"]


PEOPLE = """
import sys, crossfoot
books = crossfoot.Books()
books.accept(books.exceptions(owner="clerk:north")[0].key, by="Nita", reason="agreed")
books.skip("steady", "d9", by="Lena", reason="lost")
books.signoff("fees", "2026-09", by="Lena", run=books.status().release.run_id)
books.report(), books.restatements(), books.rules(), books.bridges()
print(len(books.signoffs()), [name for name in sys.modules if name.startswith("dbt")])
"""


def test_reading_deciding_and_signing_need_no_dbt_and_no_project_that_parses(school):
    school.write("models/broken.sql", "{{ nothing(")
    done = subprocess.run([sys.executable, "-c", PEOPLE], cwd=school.root, capture_output=True, text=True, check=False)
    assert done.stdout == "1 []\n", done.stderr


@pytest.mark.stories
def test_a_feed_that_promises_nothing_and_stops_early_needs_a_reason(tmp_path):
    box = Sandbox(tmp_path)
    box.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    for feed, days in (("stops", range(25, 30)), ("goes_on", range(25, 31)), ("weekly", (13, 20, 27))):
        box.feed(feed, dataset("receipts", ["id", "campus", column("day", "date"), money()]))
        position = {"domain": feed, "date": "day", "sums": ["amount_minor"]}
        box.current(feed, "receipts", f"{feed}_receipts", position=position)
        for day in days:
            box.deliver(feed, f"2026-09-{day}", {"receipts": f"{RECEIPTS}e{day},north,2026-09-{day},{day}.10\n"})
    box.first = box.publish().ok().json
    assert missing(box, "stops", "2026-09") == ["stops has nothing imported since 2026-09-29"]
    assert missing(box, "weekly", "2026-09") == ["weekly has nothing imported since 2026-09-27"]
    assert missing(box, "stops", "2026-09-29") == missing(box, "goes_on", "2026-09") == []


@pytest.mark.stories
def test_a_comment_needs_no_reason_and_a_limit_that_is_raised_in_a_file_does(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    rows = "select 'a' as id, date '2026-09-14' as day, 900 as size"
    sandbox.model("paid", rows, publish=True, position={"domain": "fees", "date": "day"})
    meta = {"crossfoot": {"owner": "lead", "agreed_by": "Lena", "key": ["id"]}}
    rule = f"{{{{ config(severity='warn', meta={meta}) }}}} select id, day as event_date from {{{{ ref('paid') }}}} "
    rule += f"where size > (select cap from read_csv('{sandbox.root}/cap.csv'))"
    for cap, comment, gaps in ((600, "", 0), (600, " -- why", 0), (1000, " -- why", 1)):
        sandbox.write("cap.csv", f"cap\n{cap}\n")
        sandbox.write("tests/capped.sql", rule + comment)
        sandbox.publish().ok()
        assert len(sandbox.books.review("fees", "2026-09").missing) == gaps


@pytest.mark.stories
def test_a_gap_counts_against_the_month_before_it_and_a_dropped_guard_hides_no_correction(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    columns = ["id", "campus", column("day", "date"), money()]
    sandbox.feed("fees", dataset("receipts", columns, immutable=True, overlap={"when": "repeating"}))
    sandbox.current("fees", "receipts", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    sandbox.write("tests/small.sql", config + "select id from {{ ref('receipts') }} where amount_minor < 200")
    for name, created, amount, sequence in (("001", "09-01", "1.00", 1), ("002", "10-02", "9.00", 3)):
        rows = {"receipts": f"{RECEIPTS}a,north,2026-08-14,{amount}\n"}
        sandbox.deliver("fees", name, rows, created=f"2026-{created}T08:00:00Z", sequence=sequence)
        if name == "002":
            sandbox.books.allow("fees", name, "SEQUENCE_GAP", by="Lena", reason="asked for")
            sandbox.feed("fees", dataset("receipts", columns))
        sandbox.publish().ok()
    assert any("after a gap" in each for each in sandbox.books.review("fees", "2026-08").missing)
    assert len(sandbox.books.exceptions(rule="small", status="resolved_at_source")) == 1


@pytest.mark.stories
def test_a_receipt_that_moves_to_another_lease_is_one_corrected_record(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nrent,controller,Meera,true\n")
    receipts = dataset("receipts", ["id", "lease_id", column("day", "date"), money()])
    sandbox.feed("rent", receipts, dataset("leases", ["lease_id"], key=["lease_id"]))
    for name in ("receipts", "leases"):
        sandbox.current("rent", name)
    position = {"domain": "rent", "date": "day", "sums": ["amount_minor"]}
    joined = "select * from {{ ref('receipts') }} left join {{ ref('leases') }} using (lease_id)"
    sandbox.model("paid", joined, publish=True, position=position)
    for name, lease in (("d1", "L2"), ("d2", "L3")):
        lines = f"id,lease_id,day,amount\nR1,L1,2026-09-01,5.00\nR2,{lease},2026-09-02,7.00\n"
        sandbox.deliver("rent", name, {"receipts": lines, "leases": "lease_id\nL1\nL2\nL3\n"})
        result = sandbox.publish().ok()
        if name == "d1":
            sandbox.ask("signoff", "rent", "2026-09", "--by", "Meera", "--run", result.json["run_id"])
    assert "but 1 of its records there differ" in " ".join(result.json["notices"])


@pytest.mark.stories
def test_a_signed_month_says_what_has_been_found_in_it_since(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    position = {"domain": "fees", "date": "day"}
    sandbox.model("paid", "select 'a' as id, date '2026-09-14' as day", publish=True, position=position)
    meta = {"crossfoot": {"owner": "lead", "agreed_by": "Omar", "key": ["id"]}}
    rule = "select id, day as event_date from {{ ref('sent') }} where id not in (select id from {{ ref('paid') }})"
    sandbox.write("tests/booked.sql", f"{{{{ config(severity='warn', meta={meta}) }}}} {rule}")

    def send(*lines):
        sandbox.write("seeds/sent.csv", "\n".join(["id,day", "a,2026-09-14", *lines, ""]))
        return sandbox.publish().ok().json

    send("gone,2026-09-02", "undated,", "known,2026-09-03")
    send("known,2026-09-03")
    (sandbox.root / "tests/booked.sql").rename(sandbox.root / "tests/entered.sql")
    signed = sandbox.books.signoff("fees", "2026-09", by="Lena", run=send("known,2026-09-03")["run_id"], reason="So")
    assert (signed.exceptions_since, signed.rules[0]["agreed_by"]) == ([], "Omar")

    added = "select id, day as event_date from {{ ref('paid') }}"
    sandbox.write("tests/added.sql", f"{{{{ config(severity='warn', meta={meta}) }}}} {added}")
    send("known,2026-09-03", "late,2026-09-30", "new,", "next,2026-10-01")
    since = sorted(each.key for each in sandbox.books.exceptions() if each.subject["id"] in ("a", "late", "new"))
    (signoff,) = sandbox.books.signoffs()
    assert (signoff.status, signoff.exceptions_since) == ("signed", since)
    assert since[0] in sandbox.run("signoffs").out
    said = "3 exceptions raised or changed since"
    assert said in max(sandbox.root.rglob("report.md"), key=lambda path: path.stat().st_mtime).read_text()
    sandbox.books.export_evidence(signoff.signoff, sandbox.root / "evidence.zip")
    with zipfile.ZipFile(sandbox.root / "evidence.zip") as archive:
        assert said in archive.read("index.html").decode()
        subjects = json.loads(archive.read("history.json"))["subjects"].values()
    assert sorted(each["subject"]["id"] for each in subjects) == ["a", "gone", "known", "late", "new", "undated"]


@pytest.mark.stories
def test_a_rejected_delivery_that_is_deleted_is_still_missing(school):
    school.deliver("fees", "d2", {"receipts": RECEIPTS + "z,north,2026-09-29,lost\n"}, created="2026-10-02T08:00:00Z")
    school.blocked(1)
    shutil.rmtree(school.root / "deliveries/fees/d2")
    school.deliver("fees", "d3", {"receipts": RECEIPTS + "y,north,2026-10-03,1.00\n"}, created="2026-10-03T08:00:00Z")
    school.first = school.publish().ok().json
    gone = "fees delivery d2 was in a blocked run, and has gone without being imported or skipped"
    assert missing(school, "fees", "2026-09") == [gone]
    school.books.skip("fees", "d2", by="Lena", reason="bad extract")
    assert missing(school, "fees", "2026-09") == ["fees: delivery d2 was skipped, so its changes are missing"]


@pytest.mark.stories
def test_a_rule_that_is_renamed_and_altered_at_once_is_not_the_one_that_was_agreed(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    rows = "select 'a' as id, date '2026-09-14' as day, 500 as size"
    sandbox.model("paid", rows, publish=True, position={"domain": "fees", "date": "day"})
    for name, cap, version, gaps in (("old", 600, 1, 0), ("new", 900, 1, 1), ("new", 900, 1, 1), ("new", 900, 2, 0)):
        (sandbox.root / "tests/old.sql").unlink(missing_ok=True)
        meta = {"crossfoot": {"owner": "lead", "agreed_by": "Lena", "version": version}}
        rule = f"select id from {{{{ ref('paid') }}}} where size > {cap}"
        sandbox.write(f"tests/{name}.sql", f"{{{{ config(severity='warn', meta={meta}) }}}} {rule}")
        sandbox.publish().ok()
        assert len(sandbox.books.review("fees", "2026-09").missing) == gaps


@pytest.mark.stories
def test_the_largest_move_comes_first_and_an_erasure_uncovers_no_memo(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    columns = ["id", "campus", column("day", "date"), column("payer", personal=True), "memo", money()]
    sandbox.feed("shop", dataset("receipts", columns))
    sandbox.current("shop", "receipts")
    position = {"domain": "fees", "date": "day", "by": ["campus"], "sums": ["amount_minor"]}
    kept = "select id, campus, day, payer, memo as note, amount_minor from {{ ref('receipts') }}"
    sandbox.model("fees", kept, publish=True, position=position)

    def publish(name, *rows):
        lines = "".join(f"{row},2026-09-14\n" for row in rows)
        sandbox.deliver("shop", name, {"receipts": f"id,campus,payer,memo,amount,day\n{lines}"})
        return sandbox.publish().ok().json["run_id"]

    run = publish(
        "d1",
        "a,north,Quillon Madeup,Fee of Quillon Madeup,90.00",
        "b,north,Ida,Paid by Quillon Madeup,50.00",
        "c,north,Ida,,7.00",
    )
    receipt = sandbox.books.signoff("fees", "2026-09", by="Lena", run=run, reason="So").signoff
    sandbox.books.export_evidence(receipt, sandbox.root / "first.zip")
    with zipfile.ZipFile(sandbox.root / "first.zip") as archive:
        assert archive.read("rows/fees.csv").count(b"(personal)") == 5
    publish("d2", "b,north,Ida,,51.00", "c,south,Ida,,7.00")
    sizes = sandbox.evidence("select distinct record ->> 'id', size from restated_records order by size desc")
    assert sizes == [("c", 700), ("b", 100)]

    sandbox.run("erase", "shop.receipts", "--key", "id=a", "--by", "Lena", "--reason", "Asked").ok()
    sandbox.books.export_evidence(receipt, sandbox.root / "evidence.zip")
    with zipfile.ZipFile(sandbox.root / "evidence.zip") as archive:
        assert b"Quillon" not in archive.read("rows/fees.csv")
        moves = json.loads(archive.read("history.json"))["moves"]
    assert {each["position_group"]["campus"] for each in moves} == {"north", "south"}


@pytest.mark.stories
def test_records_that_change_while_the_signed_copy_is_lost_are_found_once_it_is_back(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")

    sandbox.write("tests/named.sql", "select id from {{ ref('paid') }} where id is null")

    def publish(name):
        rows = f"select '{name}' as id, date '2026-09-14' as day"
        sandbox.model("paid", rows, publish=True, position={"domain": "fees", "date": "day"})
        return sandbox.publish().ok().json

    sandbox.books.signoff("fees", "2026-09", by="Lena", run=publish("a")["run_id"])
    (copy,) = sandbox.home.glob("kept/signed_*")
    copy.rename(sandbox.root / "backup")
    for _ in range(2):
        assert any("is no longer stored" in notice for notice in publish("b")["notices"])
        assert [each.status for each in sandbox.books.signoffs()] == ["records_changed"]
    (sandbox.root / "backup").rename(copy)
    publish("b")
    (changed,) = sandbox.books.changed_records()
    assert changed.record_count == 2


@pytest.mark.stories
def test_a_delivery_that_failed_a_rule_and_was_deleted_resolves_nothing_and_is_missing(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    sandbox.write("seeds/roster.csv", "id,Payer\na,Quillon Madeup\n")
    sandbox.feed("shop", dataset("receipts", ["id", column("day", "date"), column("payer", personal=True), money()]))
    sandbox.current("shop", "receipts", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    sandbox.write("tests/no_negative.sql", "select id, amount_minor from {{ ref('receipts') }} where amount_minor < 0")

    def deliver(name, row):
        return sandbox.deliver("shop", name, {"receipts": f"id,amount,day,payer\n{row},2026-09-14,Ida\n"})

    deliver("d1", "a,1.00")
    sandbox.publish().ok()
    lost, renamed = deliver("d2", "b,-0.40"), deliver("d3", "c,2.00")
    sandbox.blocked(1)
    shutil.rmtree(lost)
    renamed.rename(renamed.with_name("d4"))
    sandbox.publish().ok()
    assert sandbox.evidence("select status from exceptions") == [("superseded",)]
    assert sandbox.books.review("fees", "2026-09").missing == [
        "shop delivery d2 was in a blocked run, and has gone without being imported or skipped"
    ]
    assert sandbox.evidence("select count(*) from reference_files") == [(1,)]
