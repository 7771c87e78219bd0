"""What a sign-off says after an erasure or a revocation."""

import csv
import json
from pathlib import Path

import pytest

from harness import column, dataset, money, part_of_the_evidence

pytestmark = pytest.mark.stories
HEADER = "id,day,payer,memo,amount\n"
WHO = ("--by", "Lena", "--reason", "asked")


@pytest.fixture
def clinic(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n*,lead,Liam,true\n")
    sandbox.feed("crm", dataset("people", ["id", column("name", personal=True), column("email", personal=True)]))
    sandbox.feed(
        "book", dataset("paid", ["id", column("day", "date"), column("payer", personal=True), "memo", money()])
    )
    sandbox.current("crm", "people")
    sandbox.current("book", "paid", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    sandbox.deliver("crm", "d1", {"people": "id,name,email\nP1,Quillon Madeup,q.m@example.test\nP2,Ida Invented,\n"})
    lines = "a,2026-09-14,Quillon Madeup,Trip,1.00\nb,2026-09-15,Ida Invented,Mrs Invented's crown,2.00\n"
    sandbox.deliver("book", "d1", {"paid": f"{HEADER}{lines}c,2026-09-15,Bo,refund to q.m@example.test,3.00\n"})
    sandbox.run_id = sandbox.publish().ok().json["run_id"]
    sandbox.receipt = sandbox.books.signoff("fees", "2026-09", by="Lena", run=sandbox.run_id).signoff
    return sandbox


def test_another_datasets_person_is_withheld_from_signed_rows_and_erasing_them_corrects_none(clinic):
    rows = part_of_the_evidence(clinic, clinic.receipt, "rows/paid.csv")
    assert ("Trip" in rows, "example.test" in rows, "Invented" in rows) == (True, False, False)

    notices = clinic.ask("erase", "crm.people", "--key", "id=P1", *WHO)["notices"]
    assert any("declare memo `personal`, and erase id=a" in each for each in notices)
    clinic.books.export_signed_rows(clinic.receipt, clinic.root / "signed.csv")
    assert "Quillon Madeup" in (clinic.root / "signed.csv").read_text()
    clinic.deliver("book", "d2", {"paid": f"{HEADER}b,2026-09-15,Ida Invented,Crown,2.00\n"})
    clinic.publish().ok()
    (changed,) = clinic.books.changed_records()
    assert {each.record["id"] for each in changed.records} == {"b"}


def test_a_signoff_that_stands_again_names_the_run_that_moved_it_and_no_erased_record(clinic):
    second = clinic.books.signoff("fees", "2026-09", by="Liam", run=clinic.run_id).signoff
    clinic.deliver("book", "d2", {"paid": f"{HEADER}d,2026-09-16,Bo,Late,75.00\n"})
    moved_in = clinic.publish().ok().json["run_id"]
    clinic.ask("erase", "book.paid", "--key", "id=a", *WHO)
    clinic.books.revoke(second, by="Lena", reason="Signed twice")

    found = clinic.books.restatements()
    assert {(each.signoff, each.run_id) for each in found} == {(clinic.receipt, moved_in)}
    assert {record.record["id"] for each in found for record in each.records} == {"d"}
    moves = json.loads(part_of_the_evidence(clinic, clinic.receipt, "history.json"))["moves"]
    assert {each["run_id"] for each in moves} == {moved_in}
    page = part_of_the_evidence(clinic, second, "index.html")
    for said in ("Lena revoked it on", "and since revoked", "Lena erased the personal columns of id = a"):
        assert said in page


def test_a_memo_is_withheld_for_anybodys_value_and_for_one_that_is_erased_later(clinic):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    clinic.write("tests/noted.sql", config + "select id, memo as target_value from {{ ref('paid') }} where id > 'b'")
    clinic.deliver("crm", "d2", {"people": "id,name,email\nP3,Al,07700 900111\nP4,Cy,1971-03-14\n"})
    memos = ["call +44 7700-900-111", "born 14/03/1971", "Checkup", "for Zelda Newcomer"]
    lines = "".join(f"m{number},2026-09-16,Bo,{memo},1.00\n" for number, memo in enumerate(memos))
    clinic.deliver("book", "d2", {"paid": HEADER + lines})
    run = clinic.publish().ok().json["run_id"]
    assert sorted(each.target_value for each in clinic.books.exceptions()) == ["(personal)"] * 3 + memos[2:]
    receipt = clinic.books.signoff("fees", "2026-09", by="Lena", run=run).signoff

    clinic.deliver("crm", "d3", {"people": "id,name,email\nP5,Zelda Newcomer,\n"})
    clinic.publish().ok()
    clinic.ask("erase", "crm.people", "--key", "id=P5", *WHO)
    parts = ("signoff.json", "history.json", "report/report.html", "rows/paid.csv", "index.html")
    assert [part for part in parts if "Zelda" in part_of_the_evidence(clinic, receipt, part)] == []


def test_a_name_or_a_birthday_is_known_as_banks_and_people_write_it(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    personal = [column(name, personal=True) for name in ("given", "family", "guardian")]
    sandbox.feed("crm", dataset("people", ["id", *personal, column("born", "date", personal=True)]))
    sandbox.feed("book", dataset("paid", ["id", column("day", "date"), "memo", money()]))
    sandbox.current("book", "paid", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    sandbox.write("tests/noted.sql", config + "select id, memo as target_value from {{ ref('paid') }}")
    people = "id,given,family,guardian,born\nP1,Quillon,Madeup,Ida Mae Invented,2001-07-09\nP2,Li,Xu,,\n"
    sandbox.deliver("crm", "d1", {"people": people})
    private = ["MADEUP, QUILLON", "fees Quillon Madeup", "TRF INVENTED IDA", "INVENTED I", "Q.Madeup trip"]
    private += ["born 9 July 2001", "dob 9th Jul 2001", "July 9, 2001", "9/7/2001", "09.07.01", "id 09JUL2001"]
    private += ["ref IDAMAEINVENTED", "Collected by Mr Madeup", "for Ms Xu", "Xu, Li"]
    plain = ["Madeup campus", "Term fee 9 July 2026", "Plan B"]
    lines = "".join(f'm{number},2026-09-16,"{memo}",1.00\n' for number, memo in enumerate(private + plain))
    sandbox.deliver("book", "d1", {"paid": "id,day,memo,amount\n" + lines})
    run = sandbox.publish().ok().json["run_id"]
    receipt = sandbox.books.signoff("fees", "2026-09", by="Lena", run=run).signoff

    rows = csv.DictReader(part_of_the_evidence(sandbox, receipt, "rows/paid.csv").splitlines())
    assert {each["memo"] for each in rows} == {"(personal)", *plain}
    assert {each.target_value for each in sandbox.books.exceptions()} == {"(personal)", *plain}


def test_a_memo_that_names_somebody_in_part_stays_withheld_once_they_are_erased(clinic):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    clinic.write("tests/noted.sql", config + "select id, memo as target_value from {{ ref('paid') }} where id > 'c'")
    clinic.deliver("crm", "d2", {"people": "id,name,email\nP3,Siobhán O'Müller,\nP4,Bo Unnamed,\n"})
    memos = ["OMUELLER S", "gift of Siobhan O Muller", "Checkup"]
    lines = "".join(f"m{number},2026-09-16,Bo,{memo},1.00\n" for number, memo in enumerate(memos))
    clinic.deliver("book", "d2", {"paid": HEADER + lines})
    receipt = clinic.books.signoff("fees", "2026-09", by="Lena", run=clinic.publish().ok().json["run_id"]).signoff

    clinic.ask("erase", "crm.people", "--key", "id=P4", *WHO)
    assert sorted(each.target_value for each in clinic.books.exceptions()) == ["(personal)", "(personal)", "Checkup"]
    notices = clinic.ask("erase", "crm.people", "--key", "id=P3", *WHO)["notices"]
    assert any("another spelling" in each and "erase id=m0, id=m1" in each for each in notices)
    assert {each.target_value for each in clinic.books.exceptions()} == {"(personal)"}
    parts = ("signoff.json", "history.json", "rows/paid.csv")
    assert [part for part in parts if "ller" in part_of_the_evidence(clinic, receipt, part).lower()] == []


def test_a_name_in_another_datasets_file_is_not_quoted_when_that_file_is_refused(sandbox):
    sandbox.feed("crm", dataset("people", ["id", column("name", personal=True)]))
    sandbox.deliver("crm", "d1", {"people": "id,name\nP1,Quillon Madeup\n"})
    for feed in ("slipped", "changed"):
        sandbox.feed(feed, dataset("paid", ["id", "memo", "way", money()], immutable=True))
        sandbox.current(feed, "paid", feed)
        sandbox.deliver(feed, "d1", {"paid": "id,memo,way,amount\na,Trip,card,1.00\n"})
    sandbox.publish().ok()
    sandbox.deliver(
        "slipped", "d2", {"paid": "id,memo,way,amount\nb,2.00,card,Refund Quillon Madeup\nc,Trip,card,tbc\n"}
    )
    sandbox.deliver("changed", "d2", {"paid": "id,memo,way,amount\na,For Quillon Madeup,cash,1.00\n"})
    said = sandbox.publish().messages()
    assert ("Madeup" in said, "`tbc`" in said, "memo has changed; way was card" in said) == (False, True, True)


def test_a_check_says_that_signed_records_would_change_under_the_same_totals(clinic):
    clinic.deliver("book", "d2", {"paid": f"{HEADER}c,2026-09-16,Bo,Moved,3.00\n"})
    clinic.run("check", "--summary", "summary.md").ok()
    assert "would have its signed totals but other records" in (clinic.root / "summary.md").read_text()


def test_a_shared_name_leaves_the_signed_row_with_its_key_and_a_withdrawn_acceptance_stays_listed(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    receipts = ["payment_id", "patient_id", column("day", "date"), column("payer", personal=True), money()]
    sandbox.feed("crm", dataset("people", ["patient_id", "site", column("name", personal=True)], key=["patient_id"]))
    sandbox.feed("book", dataset("paid", receipts, key=["payment_id"]))
    sandbox.current("crm", "people")
    sandbox.current("book", "paid")
    rows = "select paid.*, site from {{ ref('paid') }} as paid left join {{ ref('people') }} using (patient_id)"
    sandbox.model("fees", rows, publish=True, position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    sandbox.deliver("crm", "d1", {"people": "patient_id,site,name\nP1,north,Zelda Madeup\nP2,north,Ida Invented\n"})
    lines = [f"{key},P1,2026-09-14,Zelda Madeup-Parr,{amount}.00\n" for key, amount in (("a", 1), ("b", 900))]
    sandbox.deliver("book", "d1", {"paid": "payment_id,patient_id,day,payer,amount\n" + "".join(lines)})

    def publish_with(limit):
        meta = {"crossfoot": {"owner": "lead", "key": ["payment_id"]}}
        large = f"select payment_id, day as event_date from {{{{ ref('fees') }}}} where amount_minor > {limit}"
        sandbox.write("tests/large.sql", f"{{{{ config(severity='warn', meta={meta}) }}}} {large}")
        return sandbox.publish().ok().json["run_id"]

    run = publish_with(500)
    (large,) = sandbox.books.exceptions()
    sandbox.books.accept(large.key, by="Lena", reason="A crown")
    receipt = sandbox.books.signoff("fees", "2026-09", by="Lena", run=run).signoff
    sandbox.books.reopen(large.key, by="Lena", reason="Show the invoice")
    publish_with(99000)
    assert sandbox.books.signoffs()[0].exceptions_since == [large.key]

    notices = sandbox.ask("erase", "crm.people", "--key", "patient_id=P1", *WHO)["notices"]
    assert any("same patient_id" in each and "payment_id=a, payment_id=b" in each for each in notices)
    sandbox.ask("erase", "book.paid", "--key", "payment_id=b", *WHO)
    sandbox.books.export_signed_rows(receipt, sandbox.root / "signed.csv")
    assert ["Zelda" in line for line in (sandbox.root / "signed.csv").read_text().splitlines()[1:]] == [True, False]


def test_a_memo_stays_withheld_once_the_delivery_that_brought_its_person_is_withdrawn(clinic):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    clinic.write("tests/noted.sql", config + "select id, memo as target_value from {{ ref('paid') }} where id > 'c'")
    clinic.deliver("crm", "d2", {"people": "id,name,email\nP3,Zelda Newcomer,\n"})
    lines = "m0,2026-09-16,Bo,for Zelda Newcomer,1.00\nm1,2026-09-16,Bo,Checkup,1.00\n"
    clinic.deliver("book", "d2", {"paid": HEADER + lines})
    clinic.publish().ok()
    clinic.books.withdraw("crm", "d2", by="Lena", reason="Another branch's file")
    for _ in ("the run that withdraws it", "a later one"):
        clinic.publish().ok()
        assert {each.target_value for each in clinic.books.exceptions(rule="noted")} == {"(personal)", "Checkup"}


def test_a_review_names_a_delivery_that_was_withdrawn(clinic):
    clinic.deliver("book", "d2", {"paid": f"{HEADER}d,2026-09-16,Bo,Late,75.00\n"})
    clinic.publish().ok()
    clinic.deliver("book", "d3", {"paid": f"{HEADER}e,2026-09-16,Bo,Later,5.00\n"})
    clinic.publish().ok()
    assert "now ₹86.00" in clinic.run("withdraw", "book", "d2", "--dry-run").out
    clinic.books.withdraw("book", "d2", by="Lena", reason="A test file")
    assert "deliveries of book were read again" in Path(clinic.publish().ok().json["report"]).read_text()
    (source,) = clinic.books.review("fees", "2026-09").sources
    assert source["waivers"] == ["Lena withdrew book delivery d2: A test file"]


def test_a_changed_record_stays_listed_once_its_period_is_signed_again(clinic):
    clinic.deliver("book", "d2", {"paid": f"{HEADER}c,2026-09-16,Bo,Moved,3.00\n"})
    clinic.books.signoff("fees", "2026-09", by="Lena", run=clinic.publish().ok().json["run_id"])
    (changed,) = clinic.books.changed_records()
    assert (changed.signoff, changed.signed_again) == (clinic.receipt, True)
    assert {each.record["id"] for each in changed.records} == {"c"}
    assert f"had, when it was signed again after receipt {clinic.receipt}," in clinic.run("restatements").out


def test_a_signoff_counts_once_the_money_that_two_rules_find(clinic):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    found = "select id, amount_minor as delta_minor, 'INR' as currency, day as event_date from {{ ref('paid') }}"
    clinic.write("tests/large.sql", f"{config} {found} where amount_minor > 100")
    clinic.write("tests/late.sql", f"{config} {found} where id = 'c'")
    run = clinic.publish().ok().json["run_id"]
    for each in clinic.books.exceptions(rule="large"):
        clinic.books.accept(each.key, by="Lena", reason="A crown")
    signed = clinic.books.signoff("fees", "2026-09", by="Lena", run=run)
    assert signed.at_stake == {"accepted": {"INR": 200}, "open": {"INR": 300}, "together": {"INR": 500}}
    assert "5.00</span> is at stake in all, counted once" in part_of_the_evidence(clinic, signed.signoff, "index.html")


def test_a_signoff_that_stands_again_has_every_move_since_it_last_stood(clinic):
    def signed_again(person):
        return clinic.books.signoff("fees", "2026-09", by=person, run=runs[-1], reason="Seen").signoff

    def publish(name, line):
        clinic.deliver("book", name, {"paid": f"{HEADER}{line}\n"})
        runs.append(clinic.publish().ok().json["run_id"])

    runs = []
    publish("d2", "a,2026-09-14,Quillon Madeup,Trip,11.00")
    second = signed_again("Liam")
    publish("d3", "a,2026-09-14,Quillon Madeup,Trip,51.00")
    third = signed_again("Lena")
    publish("d4", "a,2026-09-14,Quillon Madeup,Put back,11.00")
    clinic.books.revoke(second, by="Lena", reason="In error")
    clinic.books.revoke(third, by="Lena", reason="In error")

    moves = json.loads(part_of_the_evidence(clinic, clinic.receipt, "history.json"))["moves"]
    assert [(each["run_id"], float(each["current"])) for each in moves] == [*zip(runs, [1600, 5600, 1600], strict=True)]
    assert [(each.run_id, each.signed, each.current) for each in clinic.books.restatements()] == [(runs[-1], 600, 1600)]
    assert "amount: INR 11.00" in clinic.run("restatements").out


def test_a_corrected_name_is_still_a_change_once_it_is_erased(clinic):
    def changed():
        found = [each for each in clinic.books.changed_records() if each.signoff == clinic.receipt]
        return {(record.record["id"], *record.differs) for each in found for record in each.records}

    lines = "a,2026-09-14,Quillon Remade,Trip,1.00\nb,2026-09-15,Ida Reinvented,Mrs Invented's crown,2.00\n"
    clinic.deliver("book", "d2", {"paid": HEADER + lines})
    clinic.publish().ok()
    clinic.ask("erase", "book.paid", "--key", "id=a", *WHO)
    assert changed() == {("a", "payer"), ("b", "payer")}
    for name, memo in (("d3", "Visit"), ("d4", "Trip")):
        lines = f"a,2026-09-14,Quillon Remade,{memo},1.00\n{name},2026-10-01,Bo,Checkup,1.00\n"
        clinic.deliver("book", name, {"paid": HEADER + lines})
        clinic.publish().ok()
    assert changed() == {("a", "payer"), ("b", "payer")}

    second = clinic.books.signoff("fees", "2026-09", by="Liam", run=clinic.books.runs()[0].run_id).signoff
    clinic.ask("erase", "book.paid", "--key", "id=b", *WHO)
    clinic.books.revoke(second, by="Lena", reason="Signed twice")
    assert changed() == {("a", "payer"), ("b", "payer")}
    assert clinic.books.signoffs()[0].status == "records_changed"


def test_a_signoff_takes_over_all_that_moved_while_a_revoked_one_stood(clinic):
    def sign(person):
        return clinic.books.signoff("fees", "2026-09", by=person, run=clinic.books.runs()[0].run_id).signoff

    second = sign("Liam")
    clinic.deliver(
        "book", "d2", {"paid": f"{HEADER}a,2026-09-14,Quillon Remade,Trip,1.00\nd,2026-09-16,Bo,Late,75.00\n"}
    )
    moved_in = clinic.publish().ok().json["run_id"]
    clinic.ask("erase", "book.paid", "--key", "id=a", *WHO)
    third = sign("Lena")
    clinic.deliver("book", "d3", {"paid": f"{HEADER}e,2026-09-17,Bo,Later,5.00\n"})
    clinic.publish().ok()

    def amount():
        found = (each for each in clinic.books.restatements() if each.signoff == clinic.receipt and each.is_money)
        return [(each.delta, {record.record["id"] for record in each.records}) for each in found]

    clinic.books.revoke(second, by="Lena", reason="Signed twice")
    assert amount() == [(7500, {"a", "d"})]
    assert clinic.books.signoff_account(clinic.receipt).moved_in == [moved_in]
    clinic.books.revoke(third, by="Lena", reason="Too soon")
    assert amount() == [(8000, {"a", "d", "e"})]
    assert len(clinic.books.signoff_account(clinic.receipt).moved_in) == 2


def test_check_names_a_period_whose_other_records_would_change_again(clinic):
    for name, line in (("d2", "a,2026-09-13,Quillon Madeup,Trip,1.00"), ("d3", "c,2026-09-13,Bo,,3.00")):
        clinic.deliver("book", name, {"paid": f"{HEADER}{line}\n"})
        assert clinic.ask("check")["unsettled"] == ["fees 2026-09"]
        clinic.publish().ok()
    assert clinic.ask("check")["unsettled"] == []


def test_a_name_in_a_groups_cell_blocks_the_run_unless_it_is_listed(clinic):
    position = {"domain": "fees", "date": "day", "by": ["memo"], "sums": ["amount_minor"]}
    clinic.current("book", "paid", position=position)
    clinic.publish().ok()
    clinic.deliver("book", "d2", {"paid": f"{HEADER}d,2026-09-16,Bo,Quillon Madeup,1.00\n"})
    blocked = clinic.publish()
    assert "paid has a new memo that may be a `personal` value" in blocked.messages()
    assert "Madeup" not in blocked.out + clinic.books.report().markdown

    config = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead"}}}
    listed = {"accepted_values": {"arguments": {"values": ["Quillon Madeup"]}, "config": config}}
    columns = [{"name": "memo", "data_tests": [listed]}]
    clinic.write("models/rules.yml", {"models": [{"name": "paid", "columns": columns}]})
    clinic.publish().ok()


def test_an_erasure_waits_for_a_lost_signed_copy_until_its_sign_off_is_revoked(clinic):
    (copy,) = clinic.home.glob("kept/signed_*")
    backup = copy.rename(clinic.root / "backup.duckdb")
    erase = ("erase", "book.paid", "--key", "id=a", *WHO)
    assert f"run `crossfoot revoke {clinic.receipt}`" in clinic.run(*erase, "--json").messages("STORE_ALTERED")

    clinic.books.revoke(clinic.receipt, by="Lena", reason="Its rows are lost")
    assert any(each.startswith("not erased: a lost copy") for each in clinic.ask(*erase)["notices"])
    stored = clinic.ask("verify")["stored"]
    assert (stored["ok"], len(stored["given_up"])) == (None, 1)
    backup.rename(copy)
    refused = clinic.run("signed-rows", clinic.receipt, "rows.csv")
    assert (refused.code, "destroy any copy of it" in refused.err) == (4, True)


def test_a_memo_with_a_word_of_a_name_is_withheld_on_its_own_record_and_after_an_erasure_on_any(clinic):
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead"}}}
    rule = {"accepted_values": {"arguments": {"values": ["Trip"]}, "config": soft}}
    clinic.write(
        "models/rules.yml", {"models": [{"name": "paid", "columns": [{"name": "memo", "data_tests": [rule]}]}]}
    )
    memos = {"Hester Blenkinsop": "BLENKINSOP spaniel", "Agnes Kowalczyk": "Trip", "Bo": "Kowalczyk cat"}
    memos["Ann Fox"] = "FOX A dentures"
    memos |= dict.fromkeys(("Ann York", "Al Sample", "Eve Sample"), "York fair")
    lines = "".join(f"n{n},2026-09-16,{payer},{memo},1.00\n" for n, (payer, memo) in enumerate(memos.items()))
    clinic.deliver("book", "d2", {"paid": HEADER + lines})
    receipt = clinic.books.signoff("fees", "2026-09", by="Lena", run=clinic.publish().ok().json["run_id"]).signoff
    said = clinic.run("signoffs", "--json").out
    assert "Found in id n0" in said
    assert [text in said for text in ("BLENKINSOP", "FOX", "Kowalczyk cat", "York fair")] == [False, False, True, True]

    notices = clinic.ask("erase", "book.paid", "--key", "id=n1", *WHO)["notices"]
    assert any("of the ledger, which is never rewritten" in each for each in notices)
    shown = [clinic.run("signoffs", "--json").out, clinic.books.report().markdown]
    shown += [
        part_of_the_evidence(clinic, receipt, name) for name in ("index.html", "history.json", "report/report.md")
    ]
    assert ["Kowalczyk" in text for text in shown] == [False] * 5


def test_an_erasure_does_not_bring_out_a_memo_with_a_surname_that_another_shares(clinic):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id', 'memo']}}) }}"
    clinic.write("tests/memos.sql", config + "select id, memo from {{ ref('paid') }} where id = 'm'")
    lines = "m,2026-09-17,Hester Blenkinsop,Blenkinsop spaniel,1.00\nn,2026-09-17,Hugh Blenkinsop,Trip,1.00\n"
    clinic.deliver("book", "d2", {"paid": HEADER + lines})
    clinic.publish().ok()
    clinic.ask("erase", "book.paid", "--key", "id=m", *WHO)
    (found,) = clinic.books.exceptions()
    assert found.subject["memo"].startswith("(personal)")
