"""Made-up statements, sound and not. Each case is a feed: its first delivery is published, and then the rest come."""

import re
from dataclasses import dataclass, field
from datetime import date

from harness import column, dataset, money

HEADER = "day,text,amount,balance,account\n"
DAY, BALANCE = column("day", "date"), column("balance_minor", "bigint", header="balance", currency="INR", units="major")
LINES = {"key": ["day", "text", "amount_minor"], "occurrence": True, "files": "lines*"}
RUNNING = {"balance": {"column": "balance_minor", "of": "amount_minor"}}
PAIR = {"sums": ["amount_minor"], "opening": "balance", "closing": "balance"}
PAIR |= {"opening_line": "text = 'Opening'", "closing_line": "text = 'Closing'"}
PAIRED = {"controls": [PAIR]}
SIDES = {
    "controls": [
        {"trailer": f"text = '{label}'", "sums": ["amount_minor"], "only": only}
        for label, only in (("In", "positive"), ("Out", "negative"))
    ]
}
CLOSED = {"controls": [{"trailer": "text = 'Closing'", "sums": ["amount_minor"], "closing": "balance"}]}
TIMED = {"key": ["text"], "occurrence": False, "changed_at": "day"}
BY_DAY = {"replaces_by": ["day"]}
FIXED = {"key": ["text"], "occurrence": False, "immutable": True}
IDENTIFIED = {"key": ["text"], "occurrence": False, "overlap": {"when": "repeating"}}
CUMULATIVE = IDENTIFIED | {"overlap": {"when": "repeating", "cumulative": True}}
BY_ACCOUNT = {"replaces_by": ["account"], "overlap": {"by": ["account"]}}
UNDATED = {"key": ["text", "amount_minor"]}
CHANGING = {"key": ["text"], "occurrence": False}
CREATED = {"key": ["text"], "occurrence": False}
ORDERS = {"key": ["account", "line_no"], "occurrence": False}
NUMBERED = CHANGING | {"consecutive": True}
SNAPSHOT = CHANGING | {"mode": "snapshot"}
JOURNALS = CHANGING | {"sums_to_zero": ["amount_minor"], "sums_to_zero_by": ["account"]}
DOUBLED = CHANGING | {"adds_up": [{"total": "balance_minor", "parts": ["amount_minor", "amount_minor"]}]}
BREAK, OVERLAP, GAP = ["BALANCE_BREAK"], ["OVERLAP_MISMATCH"], ["SEQUENCE_GAP"]


@dataclass
class Case:
    """A file is lines of `day text amount [balance [account]]`, parted by `;`. `|` parts a delivery's files."""

    settings: dict
    deliveries: list
    outcome: list | tuple
    """The failure codes, or the count and sum of the lines that are published."""
    words: list = field(default_factory=list)
    at_first: dict | None = None
    """The settings that the first delivery is published with, where they are others."""
    names: tuple = ()
    """What each delivery's file names end in."""
    accounts: list | None = None
    """The `values` of that column."""


FIRST = "13 Invoice 1000 1000; 14 ATM -200 800"
NEWEST_FIRST = "14 ATM -200 800; 13 Invoice 1000 1000"
IN_AND_OUT = "15 In 50 850; 15 Out -50 800"
STATEMENT = "- Opening - 0; 13 Invoice 1000; 14 ATM -200; - Closing - 800"
PLAIN = "13 Invoice 1000; 14 ATM -200; 14 Tea -3"
BUSY = "; ".join(f"{day} T{day} 1" for day in range(10, 26))
AUGUST = "; ".join(f"08-{day:02} A{day} 1" for day in range(1, 32))
WORKING_DAYS = "; ".join(f"08-{day:02} A{day} 1" for day in range(1, 32) if date(2026, 8, day).weekday() < 5)
WITH_SUBTOTALS = "; ".join(f"{day} All{day} 11; {day} A{day} 4; {day} B{day} 7" for day in (13, 14, 15))
A_WEEK = "; ".join(f"{day} T{day} 1" for day in range(11, 18))


A_FILE_A_DAY = ["14 A 1", "15 B 1", "16 C 1"]


def listed(first, end):
    return "; ".join(f"13 C{number:02} 1" for number in range(first, end))


def days(*numbers):
    return tuple(f"_2026-09-{day}" for day in numbers)


def daily(first, last):
    return "; ".join(f"{day:02} T{day} 1" for day in range(first, last + 1))


THREE_WEEKS = "; ".join(daily(monday, monday + 4) for monday in (7, 14, 21))
CASES = {
    "signs_turned": Case(CHANGING, [daily(1, 12), daily(13, 24).replace(" 1;", " -1;")], OVERLAP, ["negative"]),
    "a_few_refunds": Case(CHANGING, [daily(1, 12), daily(13, 24).replace(" 1;", " -1;", 6)], (24, 12)),
    "earlier_revision": Case(
        CHANGING, ["13 A 5", "13 A 4"], ["DELIVERY_OUT_OF_ORDER"], names=("_2026-09-13_v2", "_2026-09-13_v1")
    ),
    "later_revision": Case(CHANGING, ["13 A 5", "13 A 4"], (1, 4), names=("_2026-09-13", "_2026-09-13_corrigé")),
    "one_part_of_two": Case(SNAPSHOT, ["13 A 5", "13 A 6"], GAP, ["part 2 of 2"], names=("", "_teil1von2")),
    "one_part_of_one": Case(SNAPSHOT, ["13 A 5", "13 A 6"], (1, 6), names=("", "_1of1")),
    "key_in_another_case": Case(CHANGING, ["13 FA1 5", "13 fa1 5; 14 FA2 1"], OVERLAP, ["sends fa1"]),
    "another_record_in_another_case": Case(CHANGING, ["13 FA1 5", "13 fa1 6"], (2, 11)),
    "journals_swap_a_line": Case(
        JOURNALS, ["13 A 5 - j1; 13 B -5 - j1", "14 C 5 - j2; 14 D -5 - j3"], ["CONTROL_MISMATCH"] * 2, ["'j2'"]
    ),
    "does_not_add_up": Case(DOUBLED, ["13 A 5 10", "14 B 5 10; 14 C 5 11"], ["VALUE_INVALID"], ["line 3"]),
    "lacks_its_sign": Case(DOUBLED, ["13 A 5 10", "14 B -5 10"], ["VALUE_INVALID"], ["Their signs differ"]),
    "rested_for_once": Case(CHANGING, [BUSY, "27 A 5"], GAP, ["between 2026-09-25 and 2026-09-27"]),
    "daily_missed": Case(CHANGING, [*A_FILE_A_DAY, "18 D 1"], GAP, ["on 2026-09-18"], names=days(14, 15, 16, 18)),
    "third_day_missed": Case(CHANGING, [*A_FILE_A_DAY[:2], "17 D 1"], GAP, names=days(14, 15, 17)),
    "missed_after_a_late_one": Case(
        FIXED, ["15 B 1", "14 A 1", "17 D 1"], GAP, ["after 2026-09-15"], names=days(15, 14, 17)
    ),
    "daily_file_stale": Case(CHANGING, [*A_FILE_A_DAY, "16 C 1"], GAP, ["nothing new"], names=days(14, 15, 16, 17)),
    "daily_files_rest": Case(CHANGING, ["16 A 1", "17 B 1", "18 C 1", "21 D 1"], (4, 4), names=days(16, 17, 18, 21)),
    "snapshot_lost_its_tail": Case(SNAPSHOT, [listed(0, 40), listed(0, 37)], ["ROW_COUNT_OUT_OF_BAND"], ["last 3"]),
    "snapshot_lost_its_oldest": Case(SNAPSHOT, [listed(0, 40), listed(3, 40)], (37, 37)),
    "gap_behind_a_correction": Case(CHANGING, [BUSY, "12 T12 2; 27 A 5"], GAP, ["and 2026-09-27"]),
    "range_lacks_its_last_day": Case(
        FIXED, [BUSY, daily(26, 28)], GAP, ["after 2026-09-28"], names=("-20260910-20260925", "-20260926-20260929")
    ),
    "first_day_cut_off": Case(BY_DAY, [PLAIN, "15 Rent -100; 14 Tea -3"], OVERLAP, ["cut short"]),
    "number_left_out": Case(NUMBERED, ["12 A-8 5; 12 A-9 1", "13 A-11 5"], GAP, ["between A-9 and A-11"]),
    "numbers_in_series": Case(NUMBERED, ["12 A-8 5; 12 A-9 1", "13 A-10 5; 13 B-70 1; 13 A-7 2"], (5, 14)),
    "subtotals": Case(CHANGING, ["12 A 5", WITH_SUBTOTALS], OVERLAP, ["subtotal"]),
    "always_subtotals": Case(CHANGING, [WITH_SUBTOTALS, re.sub("1([345])", r"2\1", WITH_SUBTOTALS)], (18, 132)),
    "started_again": Case({}, [daily(1, 3), f"{daily(4, 15)}; {daily(4, 20)}"], OVERLAP, ["copies"]),
    "last_years": Case({}, ["13 A 5", "01-13 B 6"], GAP, ["2026-01-13"], names=("", "_2026-12")),
    # The lines of orders.
    "line_removed": Case(ORDERS, ["13 1 5 - o7; 13 2 9 - o7", "13 1 5 - o7; 14 1 3 - o8"], OVERLAP, ["replaces_by"]),
    "line_changed": Case(ORDERS, ["13 1 5 - o7; 13 2 9 - o7", "13 1 6 - o7; 14 1 3 - o8"], (3, 18)),
    "order_again": Case(ORDERS, ["13 1 5 - o7; 13 2 9 - o7", "13 1 5 - o7; 13 2 8 - o7; 13 3 1 - o7"], (3, 14)),
    # A running balance.
    "follows": Case(RUNNING, [FIRST, "15 Rent -100 700"], (3, 700)),
    "overlaps": Case(RUNNING, [FIRST, "14 ATM -200 800; 14 ATM -200 600; 15 Rent -100 500"], (4, 500)),
    "newest_first": Case(RUNNING, [NEWEST_FIRST, "15 Tea -3 697; 15 Rent -100 700; 14 ATM -200 800"], (4, 697)),
    "days_newest_first": Case(RUNNING, [FIRST, "16 Tea -3 677; 15 Rent -100 700; 15 Bus -20 680"], (5, 677)),
    "day_ends": Case(RUNNING, [FIRST, "15 Rent -100; 15 Bus -20 680; 16 Tea -3", "16 Tea -3; 16 Pen -7 670"], (6, 670)),
    "day_end_on_each_line": Case(RUNNING, [FIRST, "15 Rent -100 680; 15 Bus -20 680; 16 Tea -3 677"], (5, 677)),
    "rest_of_the_day": Case(RUNNING, [FIRST, "14 Tea -3 797"], (3, 797)),
    "dated_out_of_turn": Case(RUNNING, [FIRST, "12 Late -5 795", "15 Rent -100 695; 13 Card -5 690"], (5, 690)),
    "in_and_out": Case(RUNNING, [FIRST, IN_AND_OUT, "16 Tea -3 797"], (5, 797)),
    "old_download_again": Case(RUNNING, [FIRST, "15 Rent -100 700", "13 Invoice 1000 1000", "16 Tea -3 697"], (4, 697)),
    "earlier_history": Case(RUNNING, [FIRST, "10 Gift 70 30; 11 Fee -30 0", "15 Rent -100 700"], (5, 740)),
    "two_files": Case(RUNNING, [FIRST, "16 Tea -3 697 | 15 Rent -100 700"], (4, 697)),
    "two_accounts": Case(
        {"balance": RUNNING["balance"] | {"by": ["account"]}},
        ["13 Pay 10 10 a; 13 Gift 5 905 b", "14 Tea -3 902 b", "14 Bus -2 8 a"],
        (4, 10),
    ),
    "reworded_and_replaced": Case(
        RUNNING | {"replaces_by": ["day"]}, [FIRST, "14 Cash -200 800; 15 Rent -100 700"], (3, 700)
    ),
    "moving_window": Case(
        RUNNING | {"mode": "snapshot", "row_count_band": [2, 3]}, [FIRST, "14 Cash -200 800; 15 Bus -9 791"], (2, -209)
    ),
    "declared_later": Case(RUNNING, [f"{FIRST}; 14 Tea -3 797", "15 Rent -100 697"], (4, 697), at_first={}),
    "declared_later_and_broken": Case(RUNNING, [f"{FIRST}; 14 Tea -3 797", "15 Rent -100 700"], BREAK, at_first={}),
    "lost_line": Case(RUNNING, [FIRST, "15 Card -20 780; 15 Card2 -30 250"], BREAK, ["lines0.csv line 3"]),
    "lost_first_line": Case(RUNNING, [FIRST, "15 Card -20 280"], BREAK, ["opens with 30000", "before it, 80000"]),
    "other_account": Case(RUNNING, [FIRST, "15 Payroll -48000 912000"], BREAK),
    "reworded": Case(RUNNING, [FIRST, "14 Cash -200 800; 15 Rent -100 700"], BREAK),
    "equal_payment": Case(RUNNING, [FIRST, "14 ATM -200 600; 15 Rent -100 500"], BREAK),
    "equal_payment_alone": Case(RUNNING, [FIRST, "14 ATM -200 600"], BREAK),
    "equal_payment_to_the_same_balance": Case(RUNNING, [f"{FIRST}; {IN_AND_OUT}", "15 In 50 850"], BREAK),
    "lost_after_in_and_out": Case(RUNNING, [FIRST, IN_AND_OUT, "16 Tea -3 847"], BREAK),
    "reworded_in_and_out": Case(
        RUNNING, [f"{FIRST}; {IN_AND_OUT}", "15 Credit 50 850; 15 Debit -50 800; 16 Tea -3 797"], OVERLAP
    ),
    "old_download_reworded": Case(RUNNING, [FIRST, "13 Bill 1000 1000"], BREAK, ["ends before the stored lines"]),
    "file_between_is_lost": Case(RUNNING, [FIRST, "15 Rent -100 700 | 17 Tea -3 600"], BREAK, ["do not join up"]),
    "no_balance": Case(RUNNING, [FIRST, "15 Rent -100"], BREAK, ["states no balance"]),
    "wrong_sign": Case(RUNNING, [FIRST, "15 Rent 100 700"], BREAK),
    "other_account_withdrawn": Case(
        {"balance": RUNNING["balance"] | {"by": ["account"]}, "replaces_by": ["day"]},
        ["13 Pay 10 10 a; 13 Gift 5 905 b", "13 Pay 10 10 a"],
        BREAK,
        ["account = 'b'"],
    ),
    # Opening and closing balances.
    "opens_with_the_closing": Case(PAIRED, [STATEMENT, "- Opening - 800; 15 Rent -100; - Closing - 700"], (3, 700)),
    "opens_a_day_back": Case(
        PAIRED, [STATEMENT, "- Opening - 1000; 14 ATM -200; 15 Rent -100; - Closing - 700"], (3, 700)
    ),
    "quiet_day": Case(PAIRED | {"allow_empty": True}, [STATEMENT, "- Opening - 800; - Closing - 800"], (2, 800)),
    "does_not_continue": Case(
        {"controls": [PAIR | {"continues": False}]}, [STATEMENT, "- Opening - 5; 15 Rent -1; - Closing - 4"], (3, 799)
    ),
    "statement_skipped": Case(PAIRED, [STATEMENT, "- Opening - 900; 16 Tea -3; - Closing - 897"], BREAK),
    "skipped_before_a_quiet_day": Case(
        PAIRED | {"allow_empty": True}, [STATEMENT, "- Opening - 0; - Closing - 0"], BREAK
    ),
    "equal_payment_in_the_next": Case(PAIRED, [STATEMENT, "- Opening - 800; 14 ATM -200; - Closing - 600"], BREAK),
    "closing_alone": Case(
        CLOSED, [f"{PLAIN}; - Closing - 797", "14 ATM -200; 14 Tea -3; 15 Rent -100; - Closing - 697"], (4, 697)
    ),
    "closing_alone_after_a_gap": Case(CLOSED, [f"{PLAIN}; - Closing - 797", "16 Tea -3; - Closing - 694"], BREAK),
    # Totals of money in and money out.
    "sides_agree": Case(SIDES, [f"{PLAIN}; - In 1000; - Out 203", "15 Rent -100; - In 0; - Out -100"], (4, 697)),
    "lost_on_one_side": Case(
        SIDES, [f"{PLAIN}; - In 1000; - Out 203", "15 Rent -100; 15 Gift 7; - In 7; - Out 105"], ["CONTROL_MISMATCH"]
    ),
    # No balances.
    "whole_days": Case({}, [PLAIN, "14 Tea -3; 14 ATM -200; 14 Tea -3; 15 Rent -100"], (5, 694)),
    "days_in_parts": Case({"overlap": {"whole_days": False}}, [PLAIN, "14 Bus -2; 15 Rent -100"], (5, 695)),
    "accounts_apart": Case({"overlap": {"by": ["account"]}}, ["14 Pay 10 - a", "14 Gift 5 - b"], (2, 15)),
    "around_a_stored_day": Case({}, ["14 Tea -3", "13 Pay 10 | 15 Bus -2"], (3, 5)),
    "reworded_with_no_balance": Case({}, [PLAIN, "14 Cash -200; 14 Tea -3"], OVERLAP, ["1 stored line", "'ATM'"]),
    "day_withdrawn": Case(
        {"replaces_by": ["day"], "overlap": {"replaces_days": True}}, [PLAIN, "13 Invoice 1000; 15 ATM -200"], (2, 800)
    ),
    "day_reworded": Case(BY_DAY, [PLAIN, "14 Cash -200; 14 Cafe -3; 15 Rent -100"], (4, 697)),
    "backdated_line_alone": Case(BY_DAY, [PLAIN, "14 Late -5; 15 Rent -100"], OVERLAP, ["would withdraw 2 stored"]),
    "corrected_among_parts": Case(
        {"overlap": {"whole_days": False}}, [PLAIN, "13 Invoice 1100; 14 ATM -200; 14 Tea -3"], OVERLAP, ["repeats 2"]
    ),
    "backdated_line_in_a_correction": Case(
        {"overlap": {"whole_days": False}} | BY_DAY,
        [PLAIN, "12 Late -5; 15 Bus -2", "12 Late -5; 14 Pen -1; 15 Bus -2"], OVERLAP, ["would withdraw 2 stored"],
    ),
    "day_left_standing": Case(
        {"replaces_by": ["day"]}, [PLAIN, "13 Invoice 1000; 15 ATM -200"], OVERLAP, ["replaces_days"]
    ),
    "reworded_in_one_delivery": Case({}, [PLAIN, "15 Pending -50 | 15 Acme -50"], OVERLAP, ["Deliver them apart"]),
    "day_left_out": Case({}, [PLAIN, "13 Invoice 1000; 15 Rent -100"], OVERLAP, ["2 stored lines"]),
    "part_of_a_day_again": Case({"overlap": {"whole_days": False}}, [f"{PLAIN}; 14 Bus -2", "14 ATM -200"], OVERLAP),
    "batches_interleave": Case(IDENTIFIED, [PLAIN, "13 Bus -2; 15 Rent -100"], (5, 695)),
    "voided_in_a_fresh_download": Case(IDENTIFIED, [PLAIN, "13 Invoice 1000; 14 Tea -3"], OVERLAP, ["'ATM'"]),
    "only_the_latest_days": Case(IDENTIFIED, [PLAIN, "14 ATM -200; 14 Tea -3; 15 Pen -7"], (4, 790)),
    "oldest_left_the_list": Case(CUMULATIVE, [PLAIN, "14 ATM -200; 14 Tea -3; 15 Pen -7"], OVERLAP, ["mode: snapshot"]),
    "list_only_grows": Case(CUMULATIVE, [PLAIN, f"{PLAIN}; 15 Pen -7", "16 Bus -2"], (5, 788)),
    "identifiers_rewritten": Case(IDENTIFIED, [PLAIN, "13 I 1000; 14 A -200; 14 T -3"], OVERLAP, ["3 stored lines"]),
    "resent_with_other_days": Case(
        {}, [PLAIN, "15 Invoice 1000"], OVERLAP, ["dated file name of delivery d0"], names=("-2026-09", "-2026-09-v2")
    ),
    "resent_with_more_days": Case({}, [PLAIN, f"{PLAIN}; 15 Rent -100"], (4, 697), names=("-2026-09", "-2026-09")),
    "withdrawn_before_the_first_line": Case(
        IDENTIFIED, [PLAIN, "14 ATM -200; 14 Tea -3"], OVERLAP, ["'Invoice'"], names=("", "-2026-09-01-to-2026-09-30")
    ),
    "rebooked_in_range": Case({}, [PLAIN, "16 Cash -200"], OVERLAP, ["2 stored"], names=("", "-20260914-20260920")),
    "named_for_later_days": Case({}, [PLAIN, "16 Pen -7"], (4, 790), names=("", "-20260915-20260920")),
    "named_days_withdrawn": Case(
        BY_DAY | {"overlap": {"replaces_days": True}}, [PLAIN, "16 Pen -7"], (2, 993), names=("", "-20260914-20260920")
    ),
    "month_lost": Case({}, [PLAIN, "16 Pen -7"], ["SEQUENCE_GAP"], ["October 2026"], names=("-2026-09", "-2026-11")),
    "numbered_week_lost": Case({}, [PLAIN, "29 Pen -7"], GAP, ["09-20 and"], names=("-2026-W38", "-2026-W40")),
    "numbered_week_follows": Case({}, [PLAIN, "22 Pen -7"], (4, 790), names=("-2026-W38", "-2026-W39")),
    "mid_month_lost": Case(
        {}, ["07-14 A 1", "08-14 B 1", "10-14 C 1"], GAP, ["15 Sep"], names=("-20260715", "-20260815", "-20261015")
    ),
    "month_end_lost": Case({}, [PLAIN, "16 Pen -7"], ["SEQUENCE_GAP"], ["October"], names=("-20260930", "-20261130")),
    "named_days_lost": Case(
        {}, [PLAIN, "26 Pen -7"], ["SEQUENCE_GAP"], ["09-15 and"], names=("-20260901-20260915", "-20260923-20260930")
    ),
    "busy_weeks_lost": Case(
        FIXED, [BUSY, "10-12 Pen -7"], ["SEQUENCE_GAP"], ["2026-09-25 and"]
    ),
    "month_cut_short": Case(FIXED, [BUSY, "10-12 Pen -7"], ["SEQUENCE_GAP"], ["cut"], names=("", "-202610")),
    "newest_cut_short": Case(FIXED, [AUGUST, daily(1, 27)], GAP, ["after 2026-09-27"], names=("", "-202609")),
    "week_cut_short": Case(FIXED, [AUGUST, daily(1, 4)], GAP, ["after 2026-09-04"], names=("", "-2026-W36")),
    "weeks_are_no_months": Case(FIXED, ["01-30 A 1", "02-02 B 1"], (2, 2), names=("-w05_2026", "-w06_2026")),
    "week_whole": Case(FIXED, [AUGUST, daily(1, 6)], (37, 37), names=("", "-2026-W36")),
    "named_for_the_day_after": Case(FIXED, [AUGUST, daily(1, 29)], (60, 60), names=("", "-202609")),
    "one_day_lost": Case(FIXED, [AUGUST, daily(2, 5)], GAP, ["between 2026-08-31 and 2026-09-02"]),
    "start_cut_off": Case(FIXED, [AUGUST, daily(4, 5)], GAP, names=("", "-20260901-20260905")),
    "stops_before_its_day": Case(FIXED, [AUGUST, daily(1, 18)], GAP, names=("-20260901", "-20260925")),
    "downloaded_later": Case(FIXED, [AUGUST, daily(1, 18)], (49, 49), names=("-20260907", "-20260925")),
    "a_month_downloaded_later": Case(FIXED, [AUGUST, daily(1, 30)], (61, 61), names=("-20260901", "-20261009")),
    "cancels": Case({"sums_to_zero": "amount_minor"}, ["13 A 5; 13 B -5", "14 A 7; 14 B -7"], (4, 0)),
    "does_not_cancel": Case({"sums_to_zero": "amount_minor"}, ["13 A 5; 13 B -5", "14 A 7"], ["CONTROL_MISMATCH"]),
    "created_again": Case(CREATED, [PLAIN, "20 Invoice 5; 21 ATM 6; 21 Tea 7"], OVERLAP, ["give 3 stored"]),
    "one_day_corrected": Case(CREATED, [PLAIN, "12 Invoice 1000; 14 ATM -200; 14 Tea -3"], (3, 797)),
    "a_long_weekend": Case(FIXED, [WORKING_DAYS, daily(3, 4)], (23, 23)),
    "working_days_lost": Case(FIXED, [WORKING_DAYS, daily(4, 4)], GAP),
    "another_kind_of_file": Case(CHANGING, [PLAIN, "14 Tea -4"], OVERLAP, ["`bonus`"], names=("-sep", "-sep-bonus")),
    "revised_in_another_month": Case(CHANGING, [PLAIN, "14 Tea -4"], (3, 796), names=("-sep", "-okt-revised")),
    "another_kind_that_adds": Case(CHANGING, [PLAIN, "15 Pen -7"], (4, 790), names=("-sep", "-sep-bonus")),
    "old_export_undoes": Case(CHANGING, [PLAIN, "14 Tea 0; 15 Pen -7", "14 Tea -3"], OVERLAP, ["text = 'Tea'"]),
    "later_export_undoes": Case(CHANGING, [PLAIN, "14 Tea 0", "14 Tea -3; 15 Pen -7"], (4, 790)),
    "quiet_month_is_proved": Case(RUNNING, [FIRST, "15 Rent -100 700"], (3, 700), names=("-2026-09", "-2026-11")),
    "quarters": Case({}, [PLAIN, "16 Pen -7", "17 Pen -7"], (5, 783), names=("-2026-03", "-2026-06", "-2026-09")),
    "last_line_withdrawn": Case({}, [f"{PLAIN}; 15 Rent -100", PLAIN], OVERLAP, ["repeats 3", "'Rent'"]),
    "earlier_days_too": Case({}, [f"{PLAIN}; 15 Rent -100", f"10 Gift 5; {PLAIN}"], (5, 702)),
    "undated_and_corrected": Case(UNDATED, ["- A 1; - B 2; - C 3", "- A 1; - B 2; - C 4"], OVERLAP, ["repeats 2"]),
    "undated_and_added_to": Case(UNDATED, ["- A 1; - B 2; - C 3", "- A 1; - D 4"], (4, 10)),
    "days_lost_early_on": Case(FIXED, [THREE_WEEKS, "10-01 Pen -7"], GAP, ["between 2026-09-25 and 2026-10-01"]),
    "a_weekend_early_on": Case(FIXED, [THREE_WEEKS, "28 Pen -7"], (16, 8)),
    "sent_again_under_its_name": Case(
        FIXED, [PLAIN, "15 Pen -7", PLAIN], (4, 790), names=("-2026-09-14", "-2026-09-15", "-2026-09-14 (1)")
    ),
    "weeks_lost": Case(FIXED, [A_WEEK, "10-20 Pen -7"], ["SEQUENCE_GAP"], ["between 2026-09-17 and 2026-10-20"]),
    "weeks_were_quiet": Case(FIXED, [A_WEEK, "17 T17 1; 10-20 Pen -7"], (8, 0)),
    "week_lost": Case(
        FIXED, [PLAIN, "15 Pen -7", "16 Ink -2"], GAP, ["number 17"], names=("-week-15", "-week-16", "-week-18")
    ),
    "batch_lost": Case(FIXED, [PLAIN, "16 Pen -7"], ["SEQUENCE_GAP"], ["number 8"], names=("-batch-7", "-batch-9")),
    "replaced_by_a_part": Case(BY_ACCOUNT, ["13 A 1 - a; 13 B 2 - a", "13 C 5 - a"], OVERLAP, ["withdraw 2 stored"]),
    "period_corrected": Case(BY_ACCOUNT, ["13 A 1 - a; 13 B 2 - a", "13 A 1 - a"], (1, 1)),
    "changed_later": Case(TIMED, [PLAIN, "15 Tea -4"], (3, 796)),
    "changed_back": Case(TIMED, [PLAIN, "12 Tea -4"], ["VERSION_REGRESSION"], ["as it was before its last change"]),
    # Records that never change.
    "immutable_repeats": Case(FIXED, [PLAIN, "14 Tea -3"], (3, 797)),
    "immutable_changes": Case(FIXED, [PLAIN, "20 Tea -3"], ["VERSION_CONFLICT"], ["day was"]),
    "voided_and_passed_over": Case(
        FIXED | {"pass_over": "account = 'void'"}, [PLAIN, "15 Bus -2; 14 Tea -3 - void; 15 Pen -1 - void"],
        ["VERSION_CONFLICT"], ["text = Tea is stored"], accounts=[""],
    ),
    "immutable_is_withdrawn": Case(
        {"immutable": True, "replaces_by": ["day"]}, [PLAIN, "14 Tea -3"], ["VERSION_CONFLICT"], ["would delete"]
    ),
}  # fmt: skip


def as_file(lines):
    rows = []
    for line in lines.split(";"):
        day, *cells = ["" if cell == "-" else cell for cell in line.split()]
        rows.append(",".join([day and f"2026-{day if '-' in day else '09-' + day}", *cells, "", ""][:5]))
    return HEADER + "\n".join(rows) + "\n"


def declare(box, feed, settings, accounts=None):
    account = column("account", values=accounts) if accounts else "account"
    days = [] if settings is UNDATED else [column("created_on", "date", header="day") if settings is CREATED else DAY]
    text = column("line_no", header="text") if settings is ORDERS else "text"
    box.feed(
        feed,
        dataset("lines", [*days, text, money(), BALANCE, account], **LINES | settings),
    )


def deliver(box, feed, number, files, names=()):
    end = names[number] if names else ""
    box.deliver(
        feed,
        f"d{number}",
        {
            f"lines{'' if 'batch' in end or 'week' in end else n}{end}": as_file(lines)
            for n, lines in enumerate(files.split("|"))
        },
    )


def play(box, cases, meanwhile=lambda: None):
    """Returns each feed's failures once all its deliveries have come, and then publishes the sound feeds."""
    totals = (
        f"select '{feed}' as feed, count(*) as n, sum(amount_minor) as total "
        f"from {{{{ crossfoot.current_version(source('{feed}', 'lines')) }}}}"
        for feed in cases
    )
    box.model("totals", " union all ".join(totals), publish=True)
    for feed, case in cases.items():
        declare(box, feed, case.settings if case.at_first is None else case.at_first, case.accounts)
        deliver(box, feed, 0, case.deliveries[0], case.names)
    box.publish().ok()
    for feed, case in cases.items():
        declare(box, feed, case.settings, case.accounts)
        for number, files in enumerate(case.deliveries[1:], 1):
            deliver(box, feed, number, files, case.names)
    meanwhile()
    failures = {}
    for failure in box.publish().json["failures"]:
        failures.setdefault(failure["feed"], []).append(failure)
    box.publish(*(f"--hold={feed}" for feed in failures if feed)).ok()
    return failures


def check(case, failures, published):
    if isinstance(case.outcome, tuple):
        assert (failures, published) == ([], (case.outcome[0], case.outcome[1] * 100))
        return
    assert [failure["code"] for failure in failures] == case.outcome, failures
    assert failures[0]["message"].startswith(f"{failures[0]['feed']} delivery d{len(case.deliveries) - 1}")
    assert [word for word in case.words if word not in failures[0]["message"]] == [], failures
