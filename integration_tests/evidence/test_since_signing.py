"""What a sign-off says of all that happens after it, beside its own records."""

import re

import pytest

from harness import column, dataset, money, part_of_the_evidence

pytestmark = pytest.mark.stories
HEADER = "id,day,amount\n"


@pytest.fixture
def vet(sandbox):
    """Its takings are signed, and a rule of another domain sets the insurer's claims against them."""
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    for feed, amount in (("till", "100.00"), ("insurer", "125.00")):
        sandbox.feed(feed, dataset("paid", ["id", column("day", "date"), money()]), on_failure="hold")
        sandbox.deliver(feed, "d1", {"paid": f"{HEADER}a,2026-09-14,{amount}\n"})
    sandbox.current("till", "paid", "takings", position={"domain": "takings", "date": "day", "sums": ["amount_minor"]})
    sandbox.current("insurer", "paid", "claims")
    meta = {"crossfoot": {"owner": "lead", "domain": "claims", "key": ["id"]}}
    sandbox.write(
        "tests/overclaimed.sql",
        f"{{{{ config(severity='warn', meta={meta}) }}}} select id, claims.day as event_date, 'INR' as currency, "
        "claims.amount_minor - coalesce(takings.amount_minor, 0) as delta_minor from {{ ref('claims') }} as claims "
        "left join {{ ref('takings') }} as takings using (id) where delta_minor > 0",
    )
    sandbox.publish().ok()
    (found,) = sandbox.books.exceptions()
    sandbox.key = sandbox.books.accept(found.key, by="Lena", reason="An excess").key
    sandbox.receipt = sign(sandbox)
    return sandbox


def sign(box):
    return box.books.signoff("takings", "2026-09", by="Lena", run=box.books.runs()[0].run_id, reason="Enough").signoff


def index_of_the_evidence(box):
    return part_of_the_evidence(box, box.receipt, "index.html").replace("\u2060", "")


def since_signing(box):
    return index_of_the_evidence(box).partition(" moved ")[2]


def test_a_signed_acceptance_that_lapses_is_listed_whatever_its_day_or_domain(vet):
    vet.deliver("insurer", "d2", {"paid": f"{HEADER}a,2026-10-02,2600.00\n"})
    vet.publish().ok()
    assert vet.books.signoffs()[0].exceptions_since == [vet.key]
    assert "2,500.00" in since_signing(vet)
    assert "has the figures that Lena signed, and 1 open" in vet.books.report().markdown
    assert vet.books.signoff_account(vet.receipt, domains=["takings"]).exceptions_since == []

    sign(vet)
    vet.deliver("insurer", "d3", {"paid": f"{HEADER}a,2026-10-02,100.00\n"})
    vet.publish().ok()
    assert [each.exceptions_since for each in vet.books.signoffs()] == [[vet.key], []]
    assert "2,500.00" in since_signing(vet)


def test_the_withdrawal_of_a_delivery_that_was_signed_on_is_listed_and_no_later_one(vet):
    vet.deliver("insurer", "d2", {"paid": f"{HEADER}b,2026-10-02,1.00\n"})
    vet.publish().ok()
    for delivery in ("d2", "d1"):
        vet.ask("withdraw", "insurer", delivery, "--by", "Lena", "--reason", "Another practice's")
    page = since_signing(vet)
    assert [f"Lena withdrew insurer delivery {name}" in page for name in ("d1", "d2")] == [True, False]


def test_the_verdict_on_a_held_feed_says_who_does_what(vet):
    vet.deliver("insurer", "d2", {"paid": f"{HEADER}b,2026-10-02,much\n"})
    assert vet.publish().code == 5
    verdict = vet.books.report().markdown.partition("\n## ")[0]
    assert "A value cannot be read exactly: insurer d2. Next, for " in verdict
    assert "so this run went on without that feed" in vet.books.report().markdown.partition("## Rules")[2]


def test_a_dry_run_counts_the_hole_that_a_withdrawal_leaves(vet):
    moves = vet.ask("withdraw", "insurer", "d1", "--dry-run")["exceptions"]
    assert [each["rule"] for each in moves if each["effect"] == "raised"] == ["insurer.deliveries"]


def test_an_exception_that_came_after_signing_is_in_the_verdict_and_stays_listed_once_withdrawn(vet):
    vet.deliver("insurer", "d2", {"paid": f"{HEADER}z,2026-09-20,640.00\n"})
    vet.publish().ok()
    verdict = vet.books.report().markdown.partition("\n## ")[0]
    assert "takings, September 2026, has the figures that Lena signed, and 1 open exception raised" in verdict
    assert "A difference of ₹640.00 is among them" in verdict
    (late,) = vet.books.exceptions()
    vet.ask("withdraw", "insurer", "d2", "--by", "Lena", "--reason", "Another practice's")
    vet.publish().ok()
    assert late.key in vet.books.signoffs()[0].exceptions_since

    vet.receipt = sign(vet)
    page = index_of_the_evidence(vet)
    assert ("Its earlier exceptions are listed above" in page, "Did not run" in page) == (True, False)


def test_a_value_that_comes_to_be_withheld_has_not_changed(vet):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    vet.feed("crm", dataset("people", ["id", column("name", personal=True)]))
    vet.deliver("crm", "d1", {"people": "id,name\nP1,Ida Invented\n"})
    vet.model("noted", "select id, day, 'for Quillon Madeup' as memo from {{ ref('takings') }}")
    vet.write("tests/memos.sql", config + "select id, day as event_date, memo as target_value from {{ ref('noted') }}")
    vet.publish().ok()
    sign(vet)
    vet.deliver("crm", "d2", {"people": "id,name\nP2,Quillon Madeup\n"})
    vet.publish().ok()
    signed = vet.books.signoffs()[-1]
    assert [each.target_value for each in vet.books.exceptions()] == ["(personal)"]
    assert (signed.exceptions_since, "has the figures that" in vet.books.report().markdown) == ([], False)


def test_a_rule_that_is_renamed_in_blocked_runs_has_moved_nothing_that_was_signed(vet):
    vet.books.reopen(vet.key, by="Lena", reason="Still to be asked")
    sign(vet)
    vet.write("tests/never.sql", "select 1 as n")
    for old, new in (("overclaimed", "too_much"), ("too_much", "excess")):
        (vet.root / f"tests/{old}.sql").rename(vet.root / f"tests/{new}.sql")
        assert vet.publish().code == 1
        assert "has the figures that" not in vet.books.report().markdown
        assert vet.books.signoffs()[-1].exceptions_since == []


def test_a_record_that_fails_in_another_currency_is_said_to(vet):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    vet.feed("safe", dataset("cash", ["id", "currency", column("amount_minor", "bigint")]))
    vet.current("safe", "cash")
    vet.write(
        "tests/cash_cap.sql",
        config + "select id, currency, amount_minor - 5 as delta_minor from {{ ref('cash') }} where amount_minor > 5",
    )
    for delivery, currency in (("d1", "GBP"), ("d2", "EUR")):
        vet.deliver("safe", delivery, {"cash": f"id,currency,amount_minor\nc,{currency},9\n"})
        vet.publish().ok()
    (ended,) = vet.books.exceptions(status=["superseded"])
    assert (ended.currency, ended.cause) == ("GBP", "it now fails in another currency")


def test_the_evidence_says_who_signed_before_when_each_acceptance_was_made_and_what_has_no_date(vet):
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id']}}) }}"
    first, page = vet.receipt, index_of_the_evidence(vet)
    assert ("had already signed" in page, "no date, so" in page.partition("What was checked")[0]) == (
        False,
        False,
    )
    vet.write("tests/undated.sql", config + "select id from {{ ref('takings') }}")
    vet.publish().ok()
    vet.receipt = sign(vet)
    page, (accepted,) = index_of_the_evidence(vet), vet.books.signoffs()[0].exceptions
    assert re.search(rf"Lena had already signed this period, on [^<]+: receipt {first}\.", page)
    assert page.count("Its rule gives it no date, so it is listed with every period") == 1
    assert accepted.accepted_at == vet.books.exception(vet.key).events[1].recorded_at
    assert "Accepted by Lena on " in page
    vet.books.revoke(vet.receipt, by="Lena", reason="Too soon")
    later = rf"Lena signed this period again, on [^<]+: receipt {vet.receipt}, since revoked"
    assert re.search(later, part_of_the_evidence(vet, first, "index.html"))


def test_the_verdict_names_a_new_waiver_and_a_change_of_code_that_ends_an_exception(vet):
    def verdict():
        vet.publish().ok()
        return vet.books.report().markdown.partition("\n## ")[0]

    vet.deliver("insurer", "d2", {"paid": f"{HEADER}b,2026-10-02,much\n"})
    vet.ask("skip", "insurer", "d2", "--by", "Lena", "--reason", "Garbled")
    assert "Lena skipped delivery d2 of insurer" in verdict()
    assert "insurer has an open hole at delivery d2" in vet.run("status").out
    vet.model(
        "claims",
        "select id, day, amount_minor from {{ crossfoot.current_version(source('insurer', 'paid')) }} where id <> 'a'",
    )
    said = verdict()
    assert "Published, but a change to the project has ended exceptions" in said
    assert "takings, September 2026, was signed with 1 of those" in said
    assert ("1 exception of overclaimed went" in said, "skipped" in said) == (True, False)


def test_signed_records_that_changed_and_went_back_stay_in_the_evidence(vet):
    runs = []
    for delivery, day in (("d2", "15"), ("d3", "16"), ("d4", "14")):
        vet.deliver("till", delivery, {"paid": f"{HEADER}a,2026-09-{day},100.00\n{delivery},2026-10-01,1.00\n"})
        runs.append(vet.publish().ok().json["run_id"])
    account = vet.books.signoff_account(vet.receipt)
    assert (account.signoff.status, account.records) == ("signed", {"takings": []})
    earlier = [(each.run_id, each.record["day"]) for each in account.earlier_records["takings"] if each.side == "now"]
    assert earlier == [(runs[0], "2026-09-15"), (runs[1], "2026-09-16")]
    page = since_signing(vet)
    assert ("since undone or replaced" in page, [run in page for run in runs[:2]]) == (True, [True, True])


def test_an_exception_that_a_withdrawn_file_had_ended_says_why_it_is_back(vet):
    vet.deliver("insurer", "d2", {"paid": f"{HEADER}a,2026-09-14,100.00\n"})
    vet.publish().ok()
    vet.ask("withdraw", "insurer", "d2", "--by", "Lena", "--reason", "A training file")
    vet.publish().ok()
    *_, ended, back = vet.books.exception(vet.key).events
    assert (ended.event, back.event) == ("resolved_at_source", "reopened")
    assert back.cause == "it came back in the first run after Lena withdrew insurer delivery d2"


def test_signed_figures_that_are_prepared_again_can_be_sent_back(vet):
    roles = "domain,role,person,may_sign,may_prepare\n*,lead,Lena,false,true\n*,lead,Dan,true,false\n"
    vet.write("seeds/crossfoot_roles.csv", roles)
    books, asked = vet.books, {"run": vet.books.runs()[0].run_id, "reason": "Enough"}
    books.prepare("takings", "2026-09", by="Lena", **asked)
    books.signoff("takings", "2026-09", by="Dan", **asked)
    for _ in range(2):
        books.prepare("takings", "2026-09", by="Lena", **asked)
    books.send_back("takings", "2026-09", by="Dan", reason="Why the excess?")
    steps = books.period_history("takings", "2026-09").preparations
    assert [each.action for each in steps] == ["prepared", "prepared", "sent_back"]
