"""From an empty project to a matched bank statement, with files dropped in a folder and nobody to mend a bad one."""

import os
import signal
from functools import partial
from pathlib import Path

import pytest

from bank_files import WRITERS, Statement, camt, mt940, ofx
from harness import Sandbox

pytestmark = pytest.mark.stories
MONDAY = Statement(14, "100.00", [("1250.00", "INV1041", "Alder"), *[("-4.50", "", "Parking")] * 2])
QUIET = Statement(15, "1341.00", [])
WEDNESDAY = Statement(16, "1341.00", [("-300.00", "000101", "Cheque")])
THURSDAY = Statement(17, "1041.00", [("80.00", "INV1042", "Birch")])
BOOKS = "ID,Paid on,Narrative,Amount\n"
MATCHING = {"domain": "treasury", "owner": "accountant", "key": "id", "amount": "amount_minor"}
MATCHING |= {"date": {"source": "booked_on", "target": "paid_on"}}
MATCHING |= {"text": ["reference", "narrative"], "carry_days": 1}


def drop(box, name, text):
    os.utime(path := box.write(name, text), (1e9, 1e9))
    return path


def files_in(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime) for path in folder.rglob("*") if path.is_file()}


def hold_on_failure(box, declaration):
    path = box.root / declaration
    path.write_text(path.read_text().replace("crossfoot_feed:\n", "crossfoot_feed:\n          on_failure: hold\n"))


def test_a_week_of_statements(tmp_path):
    box = Sandbox(tmp_path)
    box.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\ntreasury,accountant,Asha,true\n")
    bank, books = (
        drop(box, "in/bank/8F3A.xml", camt(MONDAY)),
        drop(box, "in/books/books.csv", BOOKS + "C1,2026-09-14,Invoice 1041,1250.00\n"),
    )
    assert box.ask("add", bank, "--dataset", "bank", "--inbox", "in/bank")["questions"] == []
    box.ask("add", books, "--currency", "GBP", "--inbox", "in/books")
    box.model("cash", "{{ crossfoot.match(ref('bank'), ref('books')) }}", publish=True, matching=MATCHING)
    box.write(
        "tests/same_total.sql",
        "select 1 from {{ ref('bank') }} b, {{ ref('books') }} c having max(c.paid_on) > max(b.booked_on)",
    )
    before = files_in(box.root / "in")
    assert box.ask("check")["rows_added"] == 4
    box.dbt("build").ok()
    assert not [*box.root.glob("deliveries/*/*")]
    box.publish().ok()
    assert files_in(box.root / "in") == before
    assert box.published("select key from cash where status = 'matched' and side = 'target'") == [("C1",)]

    # Wednesday's statement is lost on its way, and the books run ahead of the bank.
    hold_on_failure(box, "models/bank/_bank.yml")
    drop(box, "in/bank/77C1.xml", camt(QUIET))
    drop(box, "in/bank/0B22.xml", camt(THURSDAY))
    drop(box, "in/books/books.csv", BOOKS + "C2,2026-09-15,Cheque 101,-300.00\nC3,2026-09-17,Invoice 1042,80.00\n")
    held = box.publish()
    assert (held.code, held.json["outcome"], held.codes) == (5, "published", ["BALANCE_BREAK"])
    assert box.published("select feed from crossfoot_release where held") == [("bank",)]
    assert box.published("select count(*) from books") == [(3,)]
    assert [each.rule for each in box.books.exceptions()] == ["bank.deliveries"]
    assert "without a source that was rejected" in Path(held.json["report"]).read_text()
    status = box.run("status")
    assert (status.code, status.out.split()[0]) == (1, "HELD")
    assert "bank is held" in box.books.statement("cash", "2026-09-17")[0].notes[0]
    assert any("bank is held" in each for each in box.books.review("treasury", "2026-09-14").missing)
    assert box.ask("replay", held.json["run_id"])["identical"]

    drop(box, "in/bank/5D10.xml", camt(WEDNESDAY)[:400])
    assert box.publish().code == 5
    drop(box, "in/bank/5D10.xml", camt(WEDNESDAY))
    box.publish().ok()
    assert box.published("select count(*), sum(amount_minor) from bank") == [(5, 102100)]
    assert {each.rule for each in box.books.exceptions()} == {"cash_items_clear"}
    assert box.ask("verify")["ok"]


def test_each_format_continues_from_statement_to_statement(tmp_path):
    box = Sandbox(tmp_path)
    feeds = {f"bank{number}": write for number, write in enumerate(WRITERS.values())}
    for feed, write in feeds.items():
        box.ask("add", drop(box, f"in/{feed}/a.dat", write(MONDAY)), "--dataset", feed, "--inbox", f"in/{feed}")
    box.publish().ok()
    for feed, write in feeds.items():
        drop(box, f"in/{feed}/b.dat", write(THURSDAY))
    assert box.blocked(1).codes == ["BALANCE_BREAK"] * 4
    for feed, write in feeds.items():
        drop(box, f"in/{feed}/c.dat", write(WEDNESDAY))
        # The bank's own download of an old day again, with other bytes.
        drop(box, f"in/{feed}/d.dat", write(MONDAY) + "\n")
    box.publish().ok()
    assert [box.published(f"select count(*), sum(amount_minor) from {feed}") for feed in feeds] == [[(5, 102100)]] * 4

    # A statement comes a page to a file, and both pages hold the same payment.
    paid, opening = [("7.00", "", "Rent")], THURSDAY.ends[1]
    drop(box, "in/bank1/e.dat", mt940(Statement(18, opening, paid)).replace(":62F:", ":62M:"))
    assert box.publish().codes == ["SEQUENCE_GAP"]
    drop(box, "in/bank1/f.dat", mt940(Statement(18, opening + 7, paid)).replace(":60F:", ":60M:"))
    box.publish().ok()
    assert box.published("select count(*), sum(amount_minor) from bank1") == [(7, 103500)]

    # A payment and its refund are posted a day later in the next download.
    returned = ofx(Statement(18, opening, [("-1.00", "", "Shop"), ("1.00", "", "Shop")]))
    drop(box, "in/bank3/e.dat", returned)
    drop(box, "in/bank3/f.dat", returned.replace("20260918", "20260919"))
    assert "with the FITID" in box.blocked(1).messages("OVERLAP_MISMATCH")
    box.waive([("bank3", "2026-09-19", None)])

    # The bank corrects Wednesday's statement, after Thursday's was published.
    drop(
        box, "in/bank0/g.dat", camt(Statement(16, "1341.00", [("-200.00", "000101", "Cheque"), ("-100.00", "", "Fee")]))
    )
    box.blocked(1)
    box.books.withdraw("bank0", "2026-09-16", by="Asha", reason="The bank has corrected it")
    for _ in range(2):
        box.publish().ok()
        assert box.published("select count(*), sum(amount_minor) from bank0") == [(6, 102100)]
    assert [each.rule for each in box.books.exceptions()] == ["bank3.deliveries"]


def _die_at(step):
    renames, rename = [], Path.rename

    def dying(path, target):
        if ".arriving" in str(path):
            renames.append(path)
            if len(renames) * 2 - 1 == step:
                os.kill(os.getpid(), signal.SIGKILL)
        moved = rename(path, target)
        if len(renames) * 2 == step:
            os.kill(os.getpid(), signal.SIGKILL)
        return moved

    Path.rename = dying


def test_a_kill_while_files_are_taken_loses_and_doubles_nothing(tmp_path):
    box = Sandbox(tmp_path)
    box.ask("add", drop(box, "in/a.xml", camt(MONDAY)), "--dataset", "bank", "--inbox", "in")
    drop(box, "in/b.xml", camt(WEDNESDAY))
    drop(box, "in/c.xml", camt(THURSDAY))
    for step in (1, 2, 3, 2):
        assert box.run("publish", before=partial(_die_at, step)).code == -signal.SIGKILL
    assert [each["id"] for each in box.publish().ok().json["deliveries"]] == ["2026-09-14", "2026-09-16", "2026-09-17"]
    assert box.published("select count(*), sum(amount_minor) from bank") == [(5, 102100)]
