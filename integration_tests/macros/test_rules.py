"""Every generic test passes on right data, fails on each kind of wrong data, and refuses what it cannot judge."""

import csv
import random
from collections import Counter
from pathlib import Path

import pytest

from rule_cases import CASES, REPOSITORY, Result, build, case, dbt, table, write_project

PEER = REPOSITORY.parent / "shared/data/dbt-audit-helper"
needs_peer = pytest.mark.skipif(not PEER.is_dir(), reason="dbt-audit-helper's fixtures are not beside the repository")


@pytest.fixture(scope="module")
def results(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> dict[str, Result]:
    chosen = {item.name for item in request.session.items if item.path == request.path} & CASES.keys()
    present = [name for name in sorted(chosen) if PEER.is_dir() or not isinstance(CASES[name].target, Path)]
    return build(tmp_path_factory.mktemp("rules"), present)


@pytest.fixture
def result(request: pytest.FixtureRequest, results: dict[str, Result]) -> Result:
    return results[request.node.name]


def owned_by(column: str) -> dict[str, object]:
    return {"meta": {"crossfoot": {"owner": "accountant", "owner_by": column}}}


# totals_match

FEES = "campus varchar, amount_minor bigint"
NO_FEES = table(FEES)
TWO_CAMPUSES = table(FEES, ("north", 100), ("south", 200))
OFFSETTING = table(FEES, ("north", 150), ("south", 150))
MONEY = "id varchar, currency varchar, amount_minor bigint"
TWO_CURRENCIES = table(MONEY, ("a", "INR", 100), ("b", "USD", 200))
SWAPPED_CURRENCIES = table(MONEY, ("a", "USD", 100), ("b", "INR", 200))
TIMED = "id varchar, paid_at instant, amount_minor bigint"


@case(
    "totals_match", source=TWO_CAMPUSES, target=OFFSETTING, by="campus", sums="amount_minor", config=owned_by("campus")
)
def test_equal_and_opposite_differences_fail_and_passing_totals_are_kept(result):
    assert result.failed("campus", "source_value", "target_value", "delta_minor", "_owner_by") == [
        ("north", "100", "150", 50, "north"),
        ("south", "200", "150", -50, "south"),
    ]
    assert result.of_kind("agrees", "campus", "_measure") == [("north", "row_count"), ("south", "row_count")]


@case("records_match", source=TWO_CURRENCIES, target=TWO_CURRENCIES.replace("USD", "usd"), key="id")
def test_a_currency_code_is_the_same_in_any_case(result):
    assert result.failed() == []
    assert set(result.of_kind("total", "_target_currency")) - {(None,)} == {("INR",), ("USD",)}


IN_CAPITALS = table("id varchar, iso varchar, amount_minor bigint", ("a", "USD", 1))


@case("totals_match", source=IN_CAPITALS, target=IN_CAPITALS.replace("USD", "usd"), sums="amount_minor", currency="iso")
def test_so_is_that_of_a_column_with_any_name(result):
    assert result.failed() == []


@case("parent_exists", source=TWO_CURRENCIES.replace("USD", "usd"), target=TWO_CURRENCIES, by="currency")
def test_so_is_a_parents(result):
    assert result.failed() == []


@case(
    "unique_business_key",
    target=table(MONEY, ("a", "usd", 1), ("a", "USD", 2), ("a", "INR", 3)),
    key=["id", "currency"],
)
def test_a_key_may_have_a_currency(result):
    assert result.failed("id", "_kind") == [("a", "duplicate")]


@case("totals_match", source=NO_FEES, target=NO_FEES, sums="amount_minor")
def test_two_empty_sides_agree_on_zero(result):
    assert result.failed() == []
    assert result.of_kind("agrees", "_measure", "target_value") == [("amount_minor", "0"), ("row_count", "0")]


WITH_GAPS = table(FEES, (None, 5), ("north", 1), ("north", None))


@case("totals_match", source=WITH_GAPS, target=WITH_GAPS, by="campus", sums="amount_minor")
def test_empty_groups_meet_and_an_empty_amount_never_agrees(result):
    assert result.failed("campus", "_measure") == [("north", "amount_minor")]
    assert (None, "5") in result.of_kind("agrees", "campus", "target_value")


@case("totals_match", source=TWO_CURRENCIES, target=SWAPPED_CURRENCIES, sums="amount_minor")
def test_totals_never_add_two_currencies(result):
    assert result.failed("currency", "delta_minor") == [("INR", 100), ("USD", -100)]


@case("totals_match", source=TWO_CURRENCIES, target=TWO_CAMPUSES, sums="amount_minor")
def test_a_currency_column_on_one_side_only_is_refused(result):
    assert result.refused("`currency`", "{target: INR}")


@case(
    "totals_match",
    source=table(FEES, ("a", 2**63 - 1), ("a", 2**63 - 1)),
    target=table(FEES, ("a", 2**63 - 1), ("a", 2**63 - 2)),
    sums="amount_minor",
    currency="INR",
)
def test_huge_sums_are_exact(result):
    assert result.failed("source_value", "delta_minor", "currency") == [(str(2**64 - 2), -1, "INR")]


@case(
    "totals_match",
    source=TWO_CAMPUSES,
    target=table(FEES, ("north", 101), ("south", 202)),
    by="campus",
    sums="amount_minor",
    tolerance={"amount_minor": 1},
)
def test_what_a_total_tolerance_absorbs_is_kept_as_rounding(result):
    assert result.failed("campus") == [("south",)]
    assert result.of_kind("rounding", "campus", "delta_minor") == [("north", 1)]


@case(
    "totals_match",
    source=table(
        TIMED,
        ("a", "2026-09-14 04:30:00 UTC", 5),
        ("b", "2026-09-14 05:30:00 UTC", 5),
        ("after the cut-off", "2026-09-14 18:15:00 UTC", 7),
    ),
    target=table(TIMED, ("a", "2026-09-14 04:30:00 UTC", 5), ("a", "2026-09-14 04:30:00 UTC", 5)),
    sums="amount_minor",
    key="id",
    event_time="paid_at",
    by_day=True,
)
def test_distinct_keys_and_the_latest_time_show_what_count_and_sum_hide(result):
    assert result.failed("event_date", "_measure") == [
        ("2026-09-14", "distinct_keys"),
        ("2026-09-14", "latest_paid_at"),
    ]
    assert {row["business_date"] for row in result.rows if row["_measure"]} == {"2026-09-14"}
    assert {row["_waiting_day"] for row in result.rows if not row["_measure"]} == {"2026-09-15"}


@case("totals_match", source=table("x double", (1.5,)), target=table("x double", (1.5,)), sums="x")
def test_a_float_is_never_summed(result):
    assert result.refused("`sums`", "float")


@case("totals_match", source=table("x decimal", (10,)), target=table("x decimal", (12,)), sums="x")
def test_major_units_are_never_reported_as_minor(result):
    assert result.failed("source_value", "target_value", "delta_minor") == [("10.00", "12.00", None)]


@case("totals_match", source=TWO_CAMPUSES, target=TWO_CAMPUSES, sums="amount_minor", config=owned_by("campus"))
def test_a_total_over_several_owners_is_refused(result):
    assert result.refused("owner_by", "`by`")


# control_totals

CONTROL = "campus varchar, n bigint, amount_minor bigint"
AS_CONTROL = {"by": "campus", "count": "n", "sums": "amount_minor"}
SPLIT_CONTROL = table(CONTROL, ("north", 1, 60), ("north", 0, 40), ("south", 1, 200), ("ALL", 2, 300))


@case(
    "control_totals",
    source=table(CONTROL, ("x", 1, 5), ("y", 1, 5)),
    target=table(FEES, ("z", 5)),
    by="campus",
    count="n",
)
def test_controls_are_compared_in_both_directions(result):
    assert result.failed("campus", "_kind", "delta_count") == [
        ("x", "missing", -1),
        ("y", "missing", -1),
        ("z", "extra", 1),
    ]


@case(
    "control_totals",
    source=table(CONTROL, ("north ", 1, 100), ("south", 1, 200), ("shut", 0, 0)),
    target=TWO_CAMPUSES,
    **AS_CONTROL,
)
def test_a_padded_group_is_one_group_and_a_zero_control_needs_no_rows(result):
    assert result.failed() == []
    assert len(result.rows) == 6


@case("control_totals", source=table(CONTROL, ("north", 1, None), ("south", 1, 200)), target=TWO_CAMPUSES, **AS_CONTROL)
def test_an_empty_control_figure_fails(result):
    assert result.failed("campus", "_measure", "source_value") == [("north", "amount_minor", None)]


@case("control_totals", source=SPLIT_CONTROL, target=TWO_CAMPUSES, source_where="campus <> 'ALL'", **AS_CONTROL)
def test_a_repeated_control_line_fails(result):
    assert result.failed("campus") == [("north",), ("north",)]


@case(
    "control_totals",
    source=SPLIT_CONTROL,
    target=TWO_CAMPUSES,
    source_where="campus <> 'ALL'",
    lines="summed",
    **AS_CONTROL,
)
def test_finer_control_lines_can_be_summed(result):
    assert result.failed() == []
    assert len(result.rows) == 4


@case("control_totals", source=table(CONTROL), target=NO_FEES, count="n")
def test_a_control_with_no_line_proves_nothing(result):
    assert result.failed("source_value", "target_value") == [(None, "0")]


# row_count_within


@case("row_count_within", target=TWO_CAMPUSES, min=2, max=2)
def test_a_band_includes_its_ends(result):
    assert result.failed() == []
    assert result.of_kind("agrees", "target_value") == [("2",)]


@case("row_count_within", target=NO_FEES, min=1)
def test_too_few_rows_fail(result):
    assert result.failed("source_value", "target_value", "delta_count") == [("1 or more", "0", -1)]


@case("row_count_within", source=TWO_CAMPUSES, target=SPLIT_CONTROL, percent=50)
def test_too_many_rows_against_another_model_fail(result):
    assert result.failed("source_value", "target_value", "delta_count") == [("1 to 3", "4", 1)]


@case("row_count_within", target=TWO_CAMPUSES)
def test_a_band_with_no_ends_is_refused(result):
    assert result.refused("`min`")


# unique_business_key

PARTS = "a varchar, b varchar"
AWKWARD_KEYS = table(PARTS, ("1-", "2"), ("1", "-2"), ("x", ""), ("x", None), ("twice", "y"), ("twice", "y"))


@case("unique_business_key", target=AWKWARD_KEYS, key=["a", "b"], config=owned_by("a"))
def test_repeated_and_incomplete_keys_fail_and_lookalikes_do_not(result):
    assert result.failed("a", "b", "_kind", "delta_count", "_owner_by") == [
        ("twice", "y", "duplicate", 1, "twice"),
        ("x", None, "key_missing", 1, "x"),
    ]


@case("unique_business_key", target=table(PARTS, ("x", None), ("y", None), ("y", None)), key=["a", "b"], optional="b")
def test_an_optional_key_part_may_be_empty_once(result):
    assert result.failed("a", "_kind") == [("y", "duplicate")]


# records_match

VALUES = "id integer, value varchar"


@case(
    "records_match",
    source=table(VALUES, (1, None), (2, None), (3, None), (4, None)),
    target=table(VALUES, (2, "5"), (3, None), (4, "")),
    key="id",
)
def test_an_empty_value_is_neither_absence_nor_any_other_value(result):
    assert result.failed("id", "_kind", "source__value", "target__value") == [
        (1, "missing", None, None),
        (2, "changed", None, "5"),
        (4, "changed", None, ""),
    ]


@case(
    "records_match",
    source=table(MONEY, ("both", "INR", 1), ("both", "INR", 2), ("one", "INR", 7), (None, "INR", 9)),
    target=table(MONEY, ("both", "INR", 1), ("both", "INR", 2), ("one", "INR", 7), ("one", "INR", 7), (None, "INR", 9)),
    key="id",
)
def test_duplicates_are_one_finding_each_and_never_fan_out(result):
    assert result.failed("id", "_kind", "delta_count", "delta_minor") == [
        ("both", "duplicate", 0, 0),
        ("one", "duplicate", 1, 7),
        (None, "key_missing", 0, 0),
    ]
    assert result.of_kind("total", "_source_amount", "_target_amount") == [(19, None), (None, 26)]
    assert result.unexplained() == {}


@case(
    "records_match",
    source=table(PARTS, ("1-", "2"), ("x", "")),
    target=table(PARTS, ("1", "-2"), ("x", None)),
    key=["a", "b"],
)
def test_composite_keys_are_never_glued_together(result):
    assert result.failed("a", "b", "_kind") == [
        ("1", "-2", "extra"),
        ("1-", "2", "missing"),
        ("x", "", "missing"),
        ("x", None, "key_missing"),
    ]


@case(
    "records_match",
    source=table(VALUES, (1, "x" * 300 + "a"), (2, "12345678901234567890")),
    target=table(VALUES, (1, "x" * 300 + "b"), (2, "12345678901234567891")),
    key="id",
)
def test_long_values_differ_in_their_last_character(result):
    assert result.failed("id", "target__value") == [(1, "x" * 300 + "b"), (2, "12345678901234567891")]


@case("records_match", source=table("id varchar", ("007",)), target=table("id integer", (7,)), key="id")
def test_text_is_never_cast_to_match_a_number(result):
    assert result.refused("`id` is text in the source and integer in the target")


@case("records_match", source=table("id double", (1,)), target=table("id double", (1,)), key="id")
def test_a_float_key_is_refused(result):
    assert result.refused("`key`", "float")


@case("records_match", source=TWO_CAMPUSES, target=TWO_CAMPUSES, key="campus", columns="amount")
def test_a_misspelt_column_is_refused(result):
    assert result.refused("`columns`", "no column `amount`")


@case("records_match", source=TWO_CAMPUSES, target=TWO_CAMPUSES, key="campus", tolerance={"amount": 1})
def test_a_tolerance_on_nothing_is_refused(result):
    assert result.refused("`tolerance`", "`amount`")


@case("records_match", source=NO_FEES, target=NO_FEES, key="campus")
def test_no_records_match_no_records(result):
    assert result.failed() == []


@case("records_match", source=TWO_CURRENCIES, target=SWAPPED_CURRENCIES, key="id", columns="amount_minor")
def test_the_same_number_in_another_currency_is_missing_from_its_own(result):
    assert result.failed("id", "target__currency", "delta_minor") == [("a", "USD", -100), ("b", "INR", -200)]
    assert result.unexplained() == {}


@case("records_match", source=table(FEES, ("a", None)), target=table(FEES, ("a", None)), key="campus")
def test_two_empty_amounts_do_not_agree(result):
    assert result.failed("_detail") == [("The amount is empty",)]


@case(
    "records_match",
    source=table(
        "ref varchar, gross bigint, status varchar", ("a", 5, "ok"), ("b", 6, "failed"), ("c", 7, None), ("d", 8, "ok")
    ),
    target=table("order varchar, amount_minor bigint, campus varchar", ("a", 5, "n"), ("cash", 2, "n"), ("d", 1, "s")),
    key="order",
    columns="amount_minor",
    source_names={"order": "ref", "amount_minor": "gross"},
    source_where="status = 'ok'",
    target_where="\"order\" <> 'cash'",
    config=owned_by("campus"),
)
def test_each_side_has_its_own_names_and_scope_and_unknown_scope_is_compared(result):
    assert result.failed("order", "_kind", "_owner_by") == [("c", "missing", None), ("d", "changed", "s")]
    assert result.of_kind("out_of_scope", "_source_amount", "_target_amount") == [(6, None), (None, 2)]
    assert result.of_kind("missing", "_detail") == [
        ("In the source and not in the target, or left out of it by a filter of the rule",)
    ]
    assert result.unexplained() == {}


@case("records_match", source=TWO_CAMPUSES, target=OFFSETTING, key="campus", config={"where": "campus = 'north'"})
def test_dbts_where_filters_the_target(result):
    assert result.failed("campus", "_kind") == [("north", "changed"), ("south", "missing")]


@case(
    "records_match",
    source=table("owner varchar, ok boolean", ("a", True), ("b", True)),
    target=table("owner varchar, ok boolean", ("a", False), ("b", False)),
    key="owner",
)
def test_a_key_named_like_a_standard_column_still_tells_records_apart(result):
    assert result.failed("key_owner") == [("a",), ("b",)]


AROUND_THE_CUTOFF = table(
    TIMED,
    ("23:44:59", "2026-09-14 18:14:59 UTC", 1),
    ("23:45", "2026-09-14 18:15:00 UTC", 2),
    ("next morning", "2026-09-14 20:00:00 UTC", 4),
    ("misdated", "2062-09-14 04:00:00 UTC", 8),
    ("undated", None, 16),
)


@case("records_match", source=AROUND_THE_CUTOFF, target=table(TIMED), key="id", event_time="paid_at")
def test_only_records_that_are_not_due_are_carried(result):
    assert result.failed("id", "event_date") == [
        ("23:44:59", "2026-09-14"),
        ("misdated", "2062-09-14"),
        ("undated", None),
    ]
    assert result.of_kind("late", "id", "_source_day", "event_date", "_detail") == [
        ("23:45", "2026-09-14", "2026-09-15", "Happened at 2026-09-14 23:45, after the cut-off")
    ]
    assert result.of_kind("not_due", "id", "_source_day") == [("next morning", "2026-09-15")]
    assert result.unexplained() == {}


@case(
    "records_match",
    source=AROUND_THE_CUTOFF,
    target=table(TIMED),
    key="id",
    event_time="paid_at",
    target_complete_through="2026-09-15",
)
def test_a_carried_record_is_raised_once_its_day_is_complete(result):
    assert len(result.failed()) == 5


DATED = "id varchar, paid_on date, amount_minor bigint"


@case(
    "records_match",
    source=table(DATED, ("waited too long", "2026-09-10", 1), ("still waiting", "2026-09-11", 2)),
    target=table(DATED),
    key="id",
    event_time="paid_on",
    target_complete_through="2026-09-01",
)
def test_a_side_that_stalls_is_not_waited_for_beyond_carry_days(result):
    assert result.failed("id") == [("waited too long",)]
    assert result.of_kind("not_due", "id") == [("still waiting",)]


@case(
    "records_match",
    source=table("id varchar, at timestamp", ("a", "2026-09-13 23:50:00"), ("b", "2026-09-13 23:50:00")),
    target=table("id varchar, at date", ("a", "2026-09-14"), ("b", "2026-09-13")),
    key="id",
    columns=[],
    event_time="at",
)
def test_a_record_on_different_days_agrees_and_is_bridged(result):
    assert result.failed() == []
    # The cut-off puts both in the source's 14th, so one differs in its calendar day and one in its business day.
    assert result.of_kind("moved", "id", "_source_day", "_target_day", "event_date", "_target_date") == [
        ("a", "2026-09-13", "2026-09-14", "2026-09-14", "2026-09-14"),
        ("b", "2026-09-13", "2026-09-13", "2026-09-14", "2026-09-13"),
    ]
    assert result.unexplained() == {}


TRACKED = "id varchar, paid_on date, changed_on date, amount_minor bigint"
OLD, RECENT = "2026-08-01", "2026-09-14"
WINDOW = {"key": "id", "columns": "amount_minor", "event_time": "paid_on", "window_days": 2}
WINDOW_SOURCE = table(
    TRACKED,
    ("old and untouched", OLD, OLD, 1),
    ("old and changed", OLD, RECENT, 2),
    ("old and corrected", OLD, OLD, 3),
    ("straddles", "2026-09-12", OLD, 4),
    ("recent", "2026-09-13", OLD, 5),
)
WINDOW_TARGET = table(
    TRACKED,
    ("old and changed", OLD, OLD, 20),
    ("old and corrected", OLD, RECENT, 3),
    ("straddles", "2026-09-13", OLD, 4),
)


@case("records_match", source=WINDOW_SOURCE, target=WINDOW_TARGET, changed_at="changed_on", **WINDOW)
def test_a_window_also_compares_old_records_that_changed(result):
    assert result.failed("id", "_kind", "delta_minor") == [
        ("old and changed", "changed", 18),
        ("recent", "missing", -5),
    ]
    assert result.of_kind("agrees", "id") == [("old and corrected",)]
    assert result.of_kind("moved", "id") == [("straddles",)]
    assert result.of_kind("window", "event_date") == [("2026-09-13",)]
    assert result.unexplained() == {}


@case("records_match", source=WINDOW_SOURCE, target=WINDOW_TARGET, **WINDOW)
def test_a_window_that_would_hide_changes_is_refused(result):
    assert result.refused("`window_days`", "`changed_at`")


PLANTED = "id varchar, part integer, paid_at timestamp, currency varchar, amount_minor bigint, note varchar"


def planted(seed: int) -> tuple[str, str, list[tuple[object, ...]]]:
    """Two copies of random records with random faults, and the findings that those faults should give."""
    chance = random.Random(seed)
    sides: dict[str, list[list[object]]] = {"source": [], "target": []}
    findings = []
    faults = ["missing", "extra", "amount", "note", "duplicate", "rounding", "moved", "late", "out_of_scope"]
    for number in range(400):
        amount = chance.randint(-(10**12), 10**12)
        when = f"2026-09-{chance.randint(10, 14)} {chance.randint(0, 22):02}:30:00"
        note = chance.choice([None, "", "it's", "ÿ"])
        record = [f"r{number // 3}", number % 3, when, chance.choice(["INR", "USD"]), amount, note]
        theirs, ours = [record], [list(record)]
        fault = chance.choice(faults) if chance.random() < 0.4 else None
        if fault == "missing":
            ours = []
        elif fault == "extra":
            theirs = []
        elif fault in ("amount", "rounding"):
            ours[0][4] = amount + chance.choice([-1, 1]) * (chance.randint(3, 999) if fault == "amount" else 2)
        elif fault == "note":
            ours[0][5] = "" if note is None else None
        elif fault == "duplicate":
            for side in chance.choice([[theirs], [ours], [theirs, ours], [ours, ours]]):
                side.append([*record[:2], "2026-09-09 12:00:00", record[3], chance.randint(0, 99), note])
        elif fault == "moved":
            ours[0][2] = "2026-09-08 12:00:00"
        elif fault == "late":
            record[2], ours = "2026-09-14 23:51:00", []
        elif fault == "out_of_scope":
            theirs, ours[0][5] = [], "cash"
        sides["source"] += theirs
        sides["target"] += ours
        if fault and fault != "out_of_scope":
            delta = sum(int(str(row[4])) for row in ours) - sum(int(str(row[4])) for row in theirs)
            kind = "changed" if fault in ("amount", "note") else fault
            findings.append((*record[:2], kind, len(ours) - len(theirs), delta))
    for rows in sides.values():
        chance.shuffle(rows)
    return table(PLANTED, *sides["source"]), table(PLANTED, *sides["target"]), sorted(findings, key=str)


PLANTINGS = {seed: planted(seed) for seed in range(4)}
for seed, (source, target, _) in PLANTINGS.items():
    CASES[f"test_planted_differences_are_recovered_exactly[{seed}]"] = case(
        "records_match",
        source=source,
        target=target,
        key=["id", "part"],
        columns=["amount_minor", "note"],
        tolerance={"amount_minor": 2},
        event_time="paid_at",
        target_where="note <> 'cash'",
    )


@pytest.mark.parametrize("seed", PLANTINGS)
def test_planted_differences_are_recovered_exactly(result, seed):
    columns = ("id", "part", "_kind", "delta_count", "delta_minor")
    explained = [row for kind in ("late", "not_due", "moved", "rounding") for row in result.of_kind(kind, *columns)]
    assert sorted(result.failed(*columns) + explained, key=str) == PLANTINGS[seed][2]
    assert {row[2] for row in result.failed(*columns)} == {"missing", "extra", "changed", "duplicate"}
    assert result.unexplained() == {}


def peer_expects(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((PEER / f"expected_results__{name}.csv").read_text().splitlines()))


def differing(result: Result, column: str) -> int:
    pairs = result.of_kind("changed", f"source__{column}", f"target__{column}")
    return sum(theirs != ours for theirs, ours in pairs)


@needs_peer
@case(
    "records_match",
    source=PEER / "data_compare_all_columns__market_of_choice_produce.csv",
    target=PEER / "data_compare_all_columns__albertsons_produce.csv",
    key="id",
)
def test_audit_helper_finds_the_same_records_and_conflicts(result):
    kinds = dict(result.failed("id", "_kind"))
    assert kinds == {2: "changed", 6: "changed", 7: "changed", 8: "missing", 9: "extra", 10: "extra"}
    counts = Counter(kinds.values())
    for expected in peer_expects("compare_all_columns_with_summary"):
        column = expected["column_name"].lower()
        assert (counts["extra"], counts["missing"]) == (
            int(expected["missing_from_a"]),
            int(expected["missing_from_b"]),
        )
        assert column == "id" or differing(result, column) == int(expected["conflicting_values"])


@needs_peer
@case(
    "records_match",
    source=PEER / "data_compare_which_columns_differ_a.csv",
    target=PEER / "data_compare_which_columns_differ_b.csv",
    key="id",
)
def test_audit_helper_finds_the_same_columns(result):
    expected = {
        row["column_name"]: row["has_difference"] == "true" for row in peer_expects("compare_which_columns_differ")
    }
    del expected["id"]
    assert {column: differing(result, column) > 0 for column in expected} == expected


@needs_peer
@case(
    "records_match",
    source=PEER / "data_compare_relations__a_relation.csv",
    target=PEER / "data_compare_relations__b_relation.csv",
    key=["col_a", "col_b"],
)
def test_audit_helper_finds_the_same_whole_rows(result):
    expected = {(row["in_a"], row["in_b"]): int(row["count"]) for row in peer_expects("compare_with_summary")}
    assert Counter(result.failed("_kind")) == {
        ("missing",): expected["True", "False"],
        ("extra",): expected["False", "True"],
    }


# settlements_match

LINES = "batch varchar, utr varchar, day date, amount_minor bigint, fee bigint, tax bigint"
CREDITS = "line varchar, utr varchar, day date, amount_minor bigint"
SETTLES = {
    "key": "line",
    "batch": "batch",
    "amount": "amount_minor",
    "less": ["fee", "tax"],
    "reference": "utr",
    "event_time": "day",
}


@case(
    "settlements_match",
    source=table(
        LINES,
        ("by reference", "U1", "2026-09-01", 1000, 20, 4),
        ("by reference", None, "2026-09-01", -100, 0, 0),
        ("by amount", "U2", "2026-09-01", 900, 20, 4),
        ("rounded", "U3", "2026-09-02", 500, 0, 0),
        ("in transit", "U4", "2026-09-12", 300, 0, 0),
    ),
    target=table(
        CREDITS,
        ("c1", "U1 ", "2026-09-01", 876),
        ("c2", None, "2026-09-04", 876),
        ("c3", "U3", "2026-09-02", 499),
        ("charge", None, "2026-09-02", -50),
    ),
    target_where="amount_minor > 0",
    tolerance={"amount_minor": 1},
    **SETTLES,
)
def test_batches_settle_net_by_reference_and_then_by_amount(result):
    assert result.failed() == []
    assert result.of_kind("moved", "batch", "line") == [("by amount", "c2")]
    assert result.of_kind("rounding", "batch", "delta_minor") == [("rounded", -1)]
    assert result.of_kind("not_due", "batch") == [("in transit",)]
    assert result.unexplained() == {}


@case(
    "settlements_match",
    source=table(
        LINES,
        ("short", "U1", "2026-09-01", 1000, 20, 4),
        ("paid too late", None, "2026-09-01", 11, 0, 0),
        ("other reference", "U2", "2026-09-01", 12, 0, 0),
        ("no fee", "U3", "2026-09-01", 13, None, 0),
        ("overdue", "U4", "2026-09-11", 14, 0, 0),
        ("used before", "U5", "2026-09-06", 16, 0, 0),
        (None, None, "2026-09-01", 15, 0, 0),
    ),
    target=table(
        CREDITS,
        ("c1", "U1", "2026-09-01", 970),
        ("c2", None, "2026-09-05", 11),
        ("c3", "U9", "2026-09-01", 12),
        ("c4", "U3", "2026-09-01", 13),
        ("c5", "U5", "2026-09-02", 16),
    ),
    **SETTLES,
)
def test_short_absent_and_unexplained_credits_fail(result):
    assert result.failed("batch", "line", "_kind", "delta_minor") == [
        ("no fee", "c4", "changed", None),
        ("other reference", None, "missing", -12),
        ("overdue", None, "missing", -14),
        ("paid too late", None, "missing", -11),
        ("short", "c1", "changed", -6),
        ("used before", "c5", "changed", 0),
        (None, "c2", "extra", 11),
        (None, "c3", "extra", 12),
        (None, None, "key_missing", -15),
    ]
    assert result.unexplained() == {}


@case(
    "settlements_match",
    source=table(
        LINES,
        ("twin 1", None, "2026-09-01", 100, 0, 0),
        ("twin 2", None, "2026-09-02", 100, 0, 0),
        ("paid twice", "U1", "2026-09-01", 200, 0, 0),
        ("two references", "U2", "2026-09-01", 1, 0, 0),
        ("two references", "U3", "2026-09-01", 1, 0, 0),
    ),
    target=table(
        CREDITS,
        ("c1", None, "2026-09-02", 100),
        ("c2", None, "2026-09-03", 100),
        ("c3", "U1", "2026-09-01", 200),
        ("c4", "U1", "2026-09-02", 200),
    ),
    **SETTLES,
)
def test_an_ambiguous_match_is_never_guessed_and_uses_each_record_once(result):
    assert set(result.failed("_kind")) == {("ambiguous",)}
    names = sorted(batch or line for batch, line in result.failed("batch", "line"))
    assert names == ["c1", "c2", "c3", "c4", "paid twice", "twin 1", "twin 2", "two references"]
    assert result.unexplained() == {}


@case(
    "settlements_match",
    source=table(
        f"{LINES}, currency varchar",
        ("b", "U1", "2026-09-01", 5, 0, 0, "USD"),
        ("b", "U1", "2026-09-01", 7, 0, 0, "JPY"),
        ("refunded", "U2", "2026-09-01", 9, 0, 0, "USD"),
        ("refunded", "U2", "2026-09-01", -9, 0, 0, "USD"),
    ),
    target=table(
        f"{CREDITS}, currency varchar", ("c1", "U1", "2026-09-01", 5, "USD"), ("c2", "U1", "2026-09-01", 7, "JPY")
    ),
    **SETTLES,
)
def test_a_batch_is_settled_in_each_currency_and_one_of_nothing_needs_no_credit(result):
    assert (result.failed(), result.unexplained()) == ([], {})


@case(
    "settlements_match",
    source=table(LINES, ("b", "U1", "2026-09-01", 5, 0, 0)),
    target=table(CREDITS, ("c", "U1", "2026-09-01", 5), ("c", "U1", "2026-09-01", 5)),
    **SETTLES,
)
def test_a_repeated_credit_settles_nothing(result):
    assert result.failed("_kind") == [("duplicate",), ("duplicate",), ("missing",)]
    assert result.unexplained() == {}


@case(
    "settlements_match",
    source=table(
        LINES,
        ("after a long weekend", None, "2026-09-20", 1, 0, 0),
        ("in a month", None, "2026-10-20", 2, 0, 0),
        ("a day too far", None, "2026-10-21", 3, 0, 0),
        ("misdated", None, "2062-09-20", 4, 0, 0),
    ),
    target=table(CREDITS),
    **SETTLES,
)
def test_a_batch_that_is_dated_ahead_is_not_due_unless_it_is_misdated(result):
    assert result.of_kind("not_due", "batch") == [("after a long weekend",), ("in a month",)]
    assert result.failed("batch", "_kind") == [("a day too far", "missing"), ("misdated", "missing")]
    assert result.unexplained() == {}


PAYOUTS = table(DATED, ("in a week", "2026-09-22", 1), ("in a month", "2026-10-15", 2))


@case("records_match", source=PAYOUTS, target=table(DATED), key="id", event_time="paid_on")
def test_a_record_that_is_dated_a_week_ahead_is_not_due(result):
    assert result.failed("id") == [("in a month",)]


@case("totals_match", source=PAYOUTS, target=table(DATED), event_time="paid_on", time_range=False, ahead_days=30)
def test_ahead_days_says_how_far_ahead_a_record_may_be_dated(result):
    assert result.failed() == []


# Business rules

HEADS = table(
    "code varchar, opened_on date, closed_on date",
    ("bus", "2026-01-01", "2026-09-01"),
    ("bus", "2026-09-10", None),
    ("tuition", None, None),
)
RECEIPTS = table(
    "id varchar, head varchar, paid_at timestamp, amount_minor bigint",
    ("last moment", "bus", "2026-08-31 23:44:00", 1),
    ("after the cut-off", "bus", "2026-08-31 23:50:00", 2),
    ("reopened", "bus", "2026-09-10 09:00:00", 3),
    ("too early", "bus", "2025-12-31 09:00:00", 4),
    ("undated", "tuition", None, 5),
    ("unknown head", "lab", "2026-09-10 09:00:00", 6),
    ("no head", None, "2026-09-10 09:00:00", 7),
)
REFERS = {"by": "head", "source_names": {"head": "code"}, "key": "id", "amount": "amount_minor", "currency": "INR"}


@case("parent_exists", source=HEADS, target=RECEIPTS, **REFERS)
def test_a_child_with_no_parent_fails(result):
    assert result.failed("id", "target_value", "delta_minor", "currency") == [
        ("no head", "empty", 7, "INR"),
        ("unknown head", "lab", 6, "INR"),
    ]


@case(
    "reference_is_open",
    source=HEADS,
    target=RECEIPTS,
    event_time="paid_at",
    opened_on="opened_on",
    closed_on="closed_on",
    **REFERS,
)
def test_a_reference_must_be_open_on_the_business_date(result):
    assert result.failed("id", "event_date") == [
        ("after the cut-off", "2026-09-01"),
        ("no head", "2026-09-10"),
        ("too early", "2025-12-31"),
        ("undated", None),
        ("unknown head", "2026-09-10"),
    ]


BALANCES = "account varchar, opening bigint, closing bigint"
ROLLS = {"by": "account", "opening": "opening", "closing": "closing"}


@case(
    "balance_rolls_forward",
    source=table(
        "account varchar, moved bigint",
        ("right", 7),
        ("right", -2),
        ("wrong", 5),
        ("lost", 3),
        ("lost", -3),
        ("gap", None),
    ),
    target=table(
        BALANCES, ("right", 10, 15), ("wrong", 10, 16), ("idle", 4, 4), ("gap", 1, 1), ("twice", 1, 1), ("twice", 2, 2)
    ),
    plus="moved",
    **ROLLS,
)
def test_opening_plus_movements_must_be_closing(result):
    assert result.failed("account", "delta_minor") == [("gap", None), ("lost", None), ("twice", None), ("wrong", 1)]
    assert result.of_kind("agrees", "account") == [("idle",), ("right",)]


@case(
    "balance_rolls_forward",
    target=table(
        f"{BALANCES}, billed bigint, paid bigint",
        ("right", 10, 12, 5, 3),
        ("one side blank", 10, 7, None, 3),
        ("both blank", 10, 10, None, None),
        ("wrong", 10, 18, 5, 3),
    ),
    plus="billed",
    less="paid",
    **ROLLS,
)
def test_movements_may_be_columns_of_the_balance(result):
    assert result.failed("account", "source_value", "target_value") == [
        ("both blank", None, "10"),
        ("wrong", "12", "18"),
    ]
    assert "empty" in result.failed("account", "_detail")[0][1]


DAILY = table(
    "account varchar, day date, opening bigint, moved bigint, closing bigint",
    ("a", "2026-09-11", 10, 5, 15),
    ("a", "2026-09-14", 15, 1, 16),
    ("a", "2026-09-16", 20, 1, 21),
    ("b", "2026-09-12", 99, 1, 100),
)
DAILY_ROLLS = {**ROLLS, "by": ["account", "day"], "plus": "moved"}


@case("balance_rolls_forward", target=DAILY, **DAILY_ROLLS)
def test_a_period_opens_with_the_closing_balance_of_the_one_before(result):
    assert result.failed("account", "day", "_measure", "source_value", "target_value") == [
        ("a", "2026-09-16", "opening", "16", "20")
    ]
    assert ("2026-09-14", "opening") in result.of_kind("agrees", "day", "_measure")


@case("balance_rolls_forward", target=DAILY, period=[], **DAILY_ROLLS)
def test_a_date_that_is_no_period_links_no_balances(result):
    assert result.failed() == []


SIGNED = table(
    "id integer, kind varchar, amount_minor bigint",
    (1, "payment", 5),
    (2, "payment", -5),
    (3, "refund", 5),
    (4, "refund", -5),
    (5, "adjustment", -5),
    (6, "gift", 5),
    (7, "payment", None),
)
KINDS = {"key": "id", "kind": "kind", "amount": "amount_minor", "inflows": "payment", "outflows": ["refund"]}


@case("signs_hold", target=SIGNED, either="adjustment", **KINDS)
def test_a_positive_refund_and_an_unknown_kind_fail(result):
    assert result.failed("id") == [(2,), (3,), (6,), (7,)]


@case("signs_hold", target=SIGNED, written="inverted", either="adjustment", **KINDS)
def test_inverted_signs_are_the_other_way_round(result):
    assert result.failed("id") == [(1,), (4,), (6,), (7,)]


@case("signs_hold", target=SIGNED, written="unsigned", **KINDS)
def test_unsigned_amounts_are_never_negative(result):
    assert result.failed("id") == [(2,), (4,), (5,), (6,), (7,)]


# The business day

DAYS = """
select
    cast({{ crossfoot.business_date("cast('2026-09-14 23:50:00 UTC' as timestamp with time zone)") }} as varchar) as day
"""


def test_the_samples_business_day_stays_out_of_a_project_that_sets_none(tmp_path):
    write_project(tmp_path)
    shown = dbt(tmp_path, "show", "--inline", DAYS)
    assert "| 2026-09-14" in shown.stdout, shown.stdout


def test_a_cutoff_that_yaml_read_as_a_number_is_refused(tmp_path):
    write_project(tmp_path)
    shown = dbt(tmp_path, "show", "--inline", DAYS, "--vars", "{crossfoot_business_day: {cutoff: 23:45}}")
    assert "write `cutoff` in quotes" in shown.stdout
