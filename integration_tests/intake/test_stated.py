"""What statements say of themselves shows faults that their balances cannot."""

from dataclasses import asdict

import pytest

from bank_files import Statement, camt, mt940
from crossfoot.base.machine import now
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.history import Delivery
from crossfoot.intake.reader import banks
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.stated import failures_in_what_is_stated, unfinished_statements

CANCELLING = [("7.00", "", "Returned"), ("-7.00", "", "Returned")]
CORRECTED = [("8.00", "", "Returned"), ("-8.00", "", "Returned")]
COLUMNS = [{"name": name, "data_type": "text"} for name in ("id", "account")]
COLUMNS += [{"name": "booked_on", "data_type": "date"}]
LINES = {"feed": "f", "name": "lines", "columns": COLUMNS, "bank_format": "mt940", "use_balances": False}
FEED = Feed(name="f", timezone="UTC", deliveries="made", datasets=[LINES])


@pytest.fixture
def delivered(tmp_path):
    def delivered(text):
        (path := tmp_path / "statement").write_text(text)
        statements = []
        list(banks._rows(banks.read(path, "camt.053" if "<" in text else "mt940", "utf-8", tmp_path), statements))
        stated = {"lines": [asdict(heading) for _, heading in statements]}
        return Delivery("f", "d", 1, "", "", None, now(), None, True, {}, stated=stated)

    return delivered


def numbered(number, day, entries=(), opening="5.00"):
    return mt940(Statement(day, opening, list(entries))).replace(":28C:1", f":28C:{number}/1")


@pytest.mark.parametrize(
    ("files", "codes"),
    [
        ([numbered(1, 14), numbered(2, 16)], []),
        ([numbered(1, 14), numbered(3, 16)], ["SEQUENCE_GAP"]),
        ([numbered(1, 14), numbered(3, 16, opening="6.00")], []),
        ([numbered(254, 11), numbered(257, 14)], []),
        ([numbered(1, 14), numbered(40, 16)], []),
        ([numbered(1, 1), numbered(3, 3), numbered(9, 9), numbered(16, 16)], []),
        ([numbered(2, 14, CANCELLING), numbered(2, 14, CANCELLING)], []),
        ([numbered(2, 14, CANCELLING), numbered(3, 14, CANCELLING)], ["OVERLAP_MISMATCH"]),
        ([numbered(2, 14, CANCELLING), numbered(2, 14)], ["OVERLAP_MISMATCH"]),
        ([numbered(2, 14, CANCELLING), numbered(3, 14)], []),
        ([numbered(1, day, CANCELLING) for day in (14, 15, 16, 18)], ["SEQUENCE_GAP"]),
        ([numbered(1, day, CANCELLING) for day in (16, 17, 18, 21)], []),
        ([numbered(1, day, CANCELLING) for day in (9, 11, 14, 16)], []),
        ([numbered(n, day, CANCELLING) for n, day in enumerate((14, 15, 16, 18), 1)], []),
        ([numbered(2, 14, CANCELLING), numbered(2, 14, CANCELLING[::-1])], []),
        ([numbered(2, 14, CANCELLING), numbered(3, 15), numbered(2, 14, CORRECTED)], ["OVERLAP_MISMATCH"]),
        ([numbered(1, day) for day in (14, 15, 16, 18)], []),
    ],
)
def test_a_statement_is_held_to_the_numbers_and_entries_before_it(delivered, files, codes):
    *earlier, last = map(delivered, files)
    assert [each.code for each in failures_in_what_is_stated(last, earlier, FEED)] == codes


@pytest.mark.parametrize(("write", "whole", "interim"), [(mt940, ":62F:", ":62M:"), (camt, "CLBD", "ITBD")])
def test_a_page_needs_the_next(delivered, write, whole, interim):
    text = write(Statement(14, "5.00", CANCELLING))
    first, last = delivered(text.replace(whole, interim)), delivered(text)
    assert [failure.code for _, failure in unfinished_statements([first], FEED)] == ["SEQUENCE_GAP"]
    assert [*unfinished_statements([first, last], FEED)] == []


def test_an_mt940_that_is_cut_in_a_heading_is_refused(delivered):
    with pytest.raises(UnreadableError, match="cut short"):
        delivered(numbered(1, 14) + ":20:STMT\n:25:GB00TEST1\n")
