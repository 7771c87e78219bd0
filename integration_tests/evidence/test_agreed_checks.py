"""What a sign-off says of the checks that somebody agreed, and of the lists that they read."""

import zipfile

import pytest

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

    school.books.export_evidence(signed.signoff, school.root / "evidence.zip")
    with zipfile.ZipFile(school.root / "evidence.zip") as file:
        page = file.read("index.html").decode()
    assert ("No exception in this period" in page, "Found differences" in page) == (True, False)
