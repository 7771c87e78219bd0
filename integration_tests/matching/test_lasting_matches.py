"""What becomes of matches over runs and decisions, and what their statement says."""

import json
import shutil
from pathlib import Path

import duckdb
import pytest
from python_calamine import CalamineWorkbook

import match_story
from crossfoot import RefusedError, UsageError
from harness import Sandbox, column, dataset
from match_cases import declare, write_sides
from match_story import BOOKS, COLUMNS, OPENING, listed, statement


@pytest.mark.stories
def test_a_month_from_its_first_run_to_its_restatement(sandbox):
    match_story.play(sandbox)
    assert sandbox.books.signoffs()[0].status == "restated"


@pytest.fixture(scope="module")
def first_month(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("cash"))
    match_story.set_up(box)
    box.report = Path(box.publish().ok().json["report"])
    return box


@pytest.fixture
def box(first_month, tmp_path):
    box = Sandbox(tmp_path)
    shutil.rmtree(box.root)
    shutil.copytree(first_month.root, box.root, symlinks=True)
    return box


def test_a_decision_that_cannot_stand_is_refused(box):
    books, ids = box.books, {keys: each["match_id"] for keys, each in listed(box).items()}
    for error, words, decide in [
        (RefusedError, "differ by GBP -1.00", lambda: books.add_match("cash", source="b3", target="c9", by="Asha")),
        (RefusedError, "give --reason", lambda: books.confirm_match("cash", ids["b4 c4"], by="Asha")),
        (RefusedError, "undo that first", lambda: books.add_match("cash", source="b2", target="c9", by="Asha")),
        (RefusedError, "neither owns", lambda: books.reject_match("cash", ids["b5 c5"], by="Carl")),
        (RefusedError, "only a suggestion", lambda: books.undo_match("cash", ids["b5 c5"], by="Asha")),
        (RefusedError, "no suggestion", lambda: books.reject_match("cash", ids["b2 c2"], by="Asha")),
        (UsageError, "no item `c9'`", lambda: books.add_match("cash", source="b3", target="c9'", by="Asha")),
        (UsageError, "at least two", lambda: books.add_match("cash", source="b3", by="Asha")),
        (UsageError, "did you mean `cash`", lambda: books.matches("cas")),
        (RefusedError, "before 2026-08-31", lambda: books.statement("cash", "2026-07")),
    ]:
        with pytest.raises(error, match=words):
            decide()
    assert all(each["is_published"] for each in listed(box).values())


def test_a_decision_shows_at_once_and_in_a_bare_build_and_ends_its_exception(box):
    books, before = box.books, listed(box)
    books.confirm_match("cash", before["b5 c6"]["match_id"], by="Asha")
    books.undo_match("cash", before["b2 c2"]["match_id"], by="Asha")
    books.add_match("cash", source=["b2", "b3"], target="c2", by="Asha", reason="The fee came with it")
    now = listed(box)
    assert {keys for keys, each in now.items() if not each["is_published"]} == {"b5 c6", "c5", "b2 b3 c2"}
    with pytest.raises(UsageError, match="no match or suggestion"):
        books.confirm_match("cash", before["b5 c5"]["match_id"], by="Asha")
    with pytest.raises(RefusedError, match="no run has published"):
        books.signoff("treasury", "2026-09", by="Meera", run=books.runs()[0].run_id)

    box.dbt("build").ok()
    with duckdb.connect(box.root / "target/dev.duckdb", read_only=True) as db:
        by_hand = "select key, difference_minor from cash where pass in ('manual', 'confirmed') order by 1"
        assert db.sql(by_hand).fetchall() == [("b2", -600), ("b3", -600), ("b5", 0), ("c2", -600), ("c6", 0)]
    box.publish().ok()
    (ended,) = books.exceptions(status="superseded")
    assert (ended.subject["key"], ended.cause) == ("b3", "a person has matched it")


def test_an_overdue_item_is_an_exception_in_its_own_words(first_month):
    fee = next(each for each in first_month.books.exceptions() if each.subject["key"] == "b3")
    assert (fee.owner, str(fee.event_date), fee.delta_minor) == ("accountant", "2026-09-04", -600)
    assert fee.detail == "Unmatched after 20 days: ACCOUNT FEE"


def test_a_signoff_has_the_exceptions_of_earlier_periods_that_its_statement_carries(box):
    signed = box.books.signoff("treasury", "2026-09-30", by="Meera", run=box.books.runs()[0].run_id)
    assert sorted(each.subject["key"] for each in signed.exceptions) == ["b3", "c4"]


def test_a_month_for_which_one_side_has_sent_nothing_says_so_and_needs_a_reason(box):
    with pytest.raises(RefusedError, match="nothing says that both sides are complete after 2026-10-01"):
        box.books.signoff("treasury", "2026-11", by="Meera", run=box.books.runs()[0].run_id)
    match_story.deliver(box, "x", "2026-11-01", books="c20,2026-10-09,Rent,-400.00")
    run = box.publish().ok().json["run_id"]
    assert (
        box.books.statement("cash", "2026-10")[0]
        .notes[0]
        .startswith("Nothing has been imported for bank lines since 2026-09-30")
    )
    with pytest.raises(RefusedError, match="x_bank reaches only 2026-10-01"):
        box.books.signoff("treasury", "2026-10", by="Meera", run=run)


def test_an_undone_set_stays_refused_and_an_exception_follows_its_items_text(box):
    box.books.undo_match("cash", listed(box)["b2 c2"]["match_id"], by="Asha")
    box.books.add_match("cash", source="b2", target="c2", by="Asha")
    match_story.deliver(box, "x", "2026-10-02", books="c2,2026-09-02,Gym,-45.00\nc4,2026-09-08,Order 556677,1000.00")
    box.publish().ok()
    assert listed(box)["c2"]["status"] == "open"
    assert "Unmatched after 20 days: Order 556677" in [each.detail for each in box.books.exceptions()]


def test_the_statement_is_in_the_report_and_in_a_workbook(first_month, tmp_path):
    page = first_month.report.with_suffix(".md").read_text()
    assert all(text in page for text in ("Balance of bank lines", "£1,873.00", "Cheque 102", "£1,608.00"))
    first_month.run("statement", "cash", "2026-09", "--export", tmp_path / "cash.xlsx").ok()
    rows = CalamineWorkbook.from_path(tmp_path / "cash.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[5] for row in rows[1:] if row[5] != ""] == [1873, 1000, 735, 0, 1608, 0]


def test_on_its_opening_day_a_statement_has_what_was_brought_forward(first_month):
    assert statement(first_month, "2026-08") == (100_000, [], ["c1"], 0, 93_000)


def test_a_statement_that_cannot_be_true_blocks(box):
    box.model("some_lines", "select * from {{ ref('bank_lines') }} where id <> 'b3'")
    forward = "union all select 'c0', date '2026-08-31', 'Float', 100000"
    box.model("opened_book", f"select id, day, narrative, amount_minor from {{{{ ref('cash_book') }}}} {forward}")
    declare(box, "dropped", "ref('some_lines'), ref('cash_book')", by=[])
    declare(box, "unexplained", by=[], opening=OPENING)
    declare(box, "other_opening", by=[], opening=OPENING | {"source_minor": 93_000})
    declare(box, "opened_twice", "ref('bank_lines'), ref('opened_book')", by=[], currency="GBP")
    said = box.publish().messages("GATE_FAILED")
    assert "dropped: some lines closes at GBP 1,879.00, and its sender's own balance is GBP 1,873.00" in said
    assert "leaves GBP 70.00 that the items up to 2026-08-31 do not explain" in said
    assert "other_opening: bank lines closes at GBP 1,803.00" in said
    assert "opened_twice: item c0 looks like an opening balance" in said


def test_an_opening_that_is_only_assumed_needs_a_reason_and_personal_text_is_withheld(sandbox):
    match_story.set_up(sandbox)
    declare(sandbox, by=[], carry_days=0)
    columns = [column("narrative", personal=True) if each == "narrative" else each for each in COLUMNS]
    sandbox.feed("x_books", dataset("lines", columns), timezone="UTC")
    match_story.deliver(sandbox, "x", "2026-10-01", books=BOOKS)
    published = sandbox.publish().ok().json
    assert statement(sandbox, "2026-09")[0] == 187_300
    with pytest.raises(RefusedError, match="cash book is taken to open with the balance of bank lines"):
        sandbox.books.signoff("treasury", "2026-09", by="Meera", run=published["run_id"])
    with duckdb.connect() as db:
        shown = [body for (body,) in db.sql(f"select body from '{sandbox.home}/ledger/*.parquet'").fetchall()]
    shown += [Path(published["report"]).read_text(), json.dumps(listed(sandbox))]
    assert [text[:200] for text in shown if "gym" in text.lower() or "Raffle" in text] == []
    reasons = sandbox.published("select reason from cash where status = 'matched'")
    assert any("(personal)" in each for (each,) in reasons)
    assert not any('"' in each for (each,) in reasons)


def test_items_or_settings_that_cannot_be_matched_are_named(sandbox):
    row = ("a", "current", "2026-09-01", 100, "GBP", "x")
    write_sides(sandbox, [row, row], [row, ("b", "current", "", 100, "GBP", "x")])
    declare(sandbox, "twice")
    declare(sandbox, "undated", "ref('cash_book'), ref('cash_book')")
    declare(sandbox, "guessing", passes=[{"kind": "subset", "suggest": False}])
    declare(sandbox, "misspelt", passes=[{"kind": "amount", "days": 3}])
    declare(sandbox, "no_text", text=["memo"])
    said = sandbox.blocked(4).messages()
    wanted = (
        "2 items with the key a",
        "item b of cash book has no date",
        "only suggest",
        "found `days`",
        "column `memo`",
    )
    assert [words for words in wanted if words not in said] == []


@pytest.mark.stories
def test_a_later_entry_clears_a_kept_difference_and_restates_nothing(box):
    books = box.books
    kept = books.confirm_match("cash", listed(box)["b4 c4"]["match_id"], by="Asha", reason="A charge").difference_minor
    match_story.deliver(box, "x", "2026-10-04", books=f"c31,2026-10-03,Charge,{kept / 100:.2f}")
    run = box.publish().ok().json["run_id"]
    books.signoff("treasury", "2026-09", by="Meera", run=run, reason="As it stands")
    books.add_match("cash", target="c31", by="Asha", reason="September's charge")
    box.publish().ok()
    (september,), (october,) = (books.statement("cash", month) for month in ("2026-09", "2026-10"))
    assert (september.differences, books.signoffs()[0].status) == (kept, "signed")
    assert (october.difference_items, october.unexplained) == ([], 0)
    assert "c31" not in [each.key for each in october.target_only]


@pytest.mark.stories
def test_a_match_model_that_checks_less_fails_the_check_until_that_is_agreed(box):
    weaker = {"carry_days": 60, "ties_to_balances": False}
    match_story.set_up(box, **weaker)
    assert (
        "rule cash_items_clear may now let more through (carry_days: 20 → 60; ties_to_balances: true → false). "
        "In its model's `matching`"
    ) in box.run("check", "--json").messages("GATE_FAILED")
    for settings in ({"carry_days": 10}, weaker | {"version": 2, "agreed_by": "Meera"}):
        match_story.set_up(box, **settings)
        box.run("check").ok()


@pytest.mark.stories
def test_a_signed_statement_lists_an_earlier_months_item_that_falls_overdue(box):
    match_story.set_up(box, carry_days=600)
    match_story.deliver(box, "x", "2026-10-04", books="c31,2026-10-03,Charge,1.23")
    run = box.publish().ok().json["run_id"]
    box.books.signoff("treasury", "2026-10", by="Meera", run=run, reason="As it stands")
    match_story.set_up(box)
    box.publish().ok()
    overdue = {each.key for each in box.books.exceptions() if str(each.event_date) < "2026-10"}
    assert overdue and overdue <= {*box.books.signoffs()[0].exceptions_since}
    assert "treasury, October 2026, has the figures that Meera signed" in box.books.report().markdown
