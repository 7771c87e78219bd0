"""What a sign-off says of all that happens after it, beside its own records."""

import zipfile

import pytest

from harness import column, dataset, money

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
    (box.root / "evidence.zip").unlink(missing_ok=True)
    box.books.export_evidence(box.receipt, box.root / "evidence.zip")
    with zipfile.ZipFile(box.root / "evidence.zip") as file:
        return file.read("index.html").decode().replace("\u2060", "")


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
