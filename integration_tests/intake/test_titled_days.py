"""Files that always have one name, and say only in their titles when they are of."""

from datetime import date

import pytest

from crossfoot.base.written_dates import range_in
from harness import column, dataset

TITLES = {
    "older": ("As of 31 October 2026", "As of 30 September 2026"),
    "older_but_printed_later": ("As of 2026-10-31\nPrinted 2026-11-01", "As of 2026-09-30\nPrinted 2026-11-02"),
    "newer": ("As of 30 September 2026", "As of 31 October 2026"),
    "corrected": ("As of 30 September 2026", "As of 30 September 2026"),
    "reads_two_ways": ("As of 10/09/2026", "As of 09/10/2026"),
    "week_lost": ("Period: 2026-09-07 to 2026-09-13", "Period: 2026-09-21 to 2026-09-27"),
    "week_follows": ("Period: 2026-09-07 to 2026-09-13", "Period: 2026-09-14 to 2026-09-20"),
    "week_and_its_due_date": ("Dated 2026-09-01 and due 2026-09-03", "Dated 2026-09-21 and due 2026-09-23"),
}


def test_titles_show_an_older_snapshot_and_a_lost_week(sandbox):
    for feed in TITLES:
        settings = {} if feed.startswith("week") else {"mode": "snapshot"}
        sandbox.feed(feed, dataset("lines", ["id", "note"], **settings))
        sandbox.current(feed, "lines", feed)
    sandbox.feed("aging", dataset("lines", ["id", column("report_date", "date")], mode="snapshot"))
    sandbox.feed("so_far", dataset("lines", ["id", "note"], key=["id", "note"], occurrence=True, files="sales_*"))
    for number, day in enumerate(("2026-11-30", "2026-10-31")):
        sandbox.deliver("aging", f"d{number}", {"lines": f"id,report_date\na,{day}\nb,{day}\n"})
        sandbox.deliver(
            "so_far", f"d{number}", {f"sales_2026-09-01_2026-09-{15 + 15 * number}": f"id,note\na,{number}\n"}
        )
        for feed, titles in TITLES.items():
            sandbox.deliver(feed, f"d{number}", {"lines": f"{titles[number]}\n\nid,note\na,{number}\n"})
        result = sandbox.publish()
    failures = {each["feed"]: (each["code"], each["message"]) for each in result.json["failures"]}
    assert {feed: code for feed, (code, _) in failures.items()} == {
        "aging": "DELIVERY_OUT_OF_ORDER",
        "older": "DELIVERY_OUT_OF_ORDER",
        "older_but_printed_later": "DELIVERY_OUT_OF_ORDER",
        "so_far": "OVERLAP_MISMATCH",
        "week_lost": "SEQUENCE_GAP",
    }
    assert "it is dated 2026-09-30" in failures["older"][1]
    assert "between 2026-09-13 and 2026-09-21" in failures["week_lost"][1]


PAY_DAYS = {
    "fortnight_lost": ("2026-09-04", "2026-09-18", "2026-10-02", "2026-10-30"),
    "fortnight_late": ("2026-09-04", "2026-09-18", "2026-10-02", "2026-10-19"),
    "month_lost": ("2026-09-02", "2026-09-11", "2026-09-17", "2026-09-26", "2026-11-02"),
    "redated": ("2026-08-25", "2026-09-25", "2026-09-28_corrected"),
    "corrected_in_turn": ("2026-09-22", "2026-09-23", "2026-09-24_corrected"),
}


def test_a_lost_or_redated_payroll_blocks(sandbox):
    for name, days in PAY_DAYS.items():
        for feed, kind in ((name, "date"), (f"{name}_undated", "varchar")):
            columns = ["id", column("day", kind)]
            sandbox.feed(feed, dataset("lines", columns, key=["id", "day"], occurrence=True, files="pay_*"))
            for number, day in enumerate(days):
                sandbox.deliver(feed, f"d{number}", {f"pay_{day}": f"id,day\na,{day[:10]}\n"})
    assert {each["feed"]: each["code"] for each in sandbox.publish().json["failures"]} == {
        "fortnight_lost": "SEQUENCE_GAP",
        "fortnight_lost_undated": "SEQUENCE_GAP",
        "month_lost": "SEQUENCE_GAP",
        "redated": "OVERLAP_MISMATCH",
        "redated_undated": "OVERLAP_MISMATCH",
    }


@pytest.mark.parametrize(
    "title", ["September 1-30, 2026", "Sep 1 - Sep 30, 2026", "1 to 30 September 2026", "1 Sep - 30 Sep 2026"]
)
def test_a_range_may_give_its_year_once(title):
    assert range_in(title) == (date(2026, 9, 1), date(2026, 9, 30))


@pytest.mark.stories
def test_an_export_made_again_covers_the_days_of_its_title(sandbox):
    sandbox.feed("books", dataset("lines", ["id", column("day", "date")], key=["id", "day"], occurrence=True))
    lines = [f"a,2026-09-0{day}\n" for day in range(1, 6)]
    for name, title, own in (("d1", "1-30", lines), ("d2", "1 - October 31", [*lines[1:], "a,2026-10-01\n"])):
        sandbox.deliver("books", name, {"lines": f'"September {title}, 2026"\n\nid,day\n{"".join(own)}'})
        result = sandbox.publish()
    assert "2026-09-01" in result.messages("OVERLAP_MISMATCH")
