"""Amounts, dates and text in each form that senders write. All data is made up."""

import io
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from crossfoot.declarations.columns import Column
from crossfoot.intake import meanings
from reader_cases import DB, declare, load, money, one_column, text, typed, workbook

AMOUNTS = [
    (money(), ["1234.50", "-0.05", "7", "", "0"], [123450, -5, 700, None, 0]),
    (money(), ["1,234.50", "1,234"], [123450, 123400]),
    (money(), ["1.234,50", "1.234"], [123450, 123400]),
    (money(), ["1 234,50", "1\u00a0234,5", "1\u202f234"], [123450, 123450, 123400]),
    (money(currency="CHF"), ["1'234.50", "Fr. 5.00", "CHF 1\u2019000"], [123450, 500, 100000]),
    (money(currency="INR"), ["19,46,000.00", "Rs.100", "₹ 5", "INR 1.50"], [194600000, 10000, 500, 150]),
    (money(), ["(85.00)", "85.00-", "($85.00)", "$(85.00)", "-$85", "$-85", "\u221285"], [-8500] * 7),
    (money(), ["$.23", "+5", "5.", "12.50 USD", "US$3", " 4.00 ", "1.5000"], [23, 500, 500, 1250, 300, 400, 150]),
    (money(), ["85.00 DR", "85.00Cr", "85.00 (Dr)", "DR 1", "0.00"], [-8500, 8500, -8500, -100, 0]),
    (money(currency="BRL"), ["552,92 C", "1.000,00D", "R$ 2,00 d"], [55292, -100000, -200]),
    (money(), ["247.18 DB", "1.00 S", "2.00 H"], [-24718, -100, 200]),
    (money(currency="GMD"), ["85.00 D"], [8500]),
    (money(currency="TRY"), ["-876,40 TL"], [-87640]),
    (money(), ["85.00 DR", "5"], [-8500, 500]),
    (money(positive="debit"), ["85.00 CR", "5"], [-8500, 500]),
    (money(currency="SCR"), ["5 SCR", "6 SCR DR"], [500, -600]),
    (money(currency="PLN"), ["12,50 zł"], [1250]),
    (money(currency="BRL"), ["R$ 1.000,00"], [100000]),
    (money(), ["1.2E3", "1e-2", "0E0"], [120000, 1, 0]),
    (money(currency="JPY"), ["1200", "¥1,200,000", "5.0"], [1200, 1200000, 5]),
    (money(currency="KWD"), ["1.234", "12.500"], [1234, 12500]),
    (money(currency="KWD"), ["1.234", "(2)"], [1234, -2000]),
    (money(decimal_mark="."), ["1,234", "1.000"], [123400, 100]),
    (money(decimal_mark=","), ["1.234", "1,5"], [123400, 150]),
    (money(), ["92233720368547758.07", "90071992547409.93"], [2**63 - 1, 9007199254740993]),
    (money(), ["$+1400", "($850.25)", "USD +1.00"], [140000, -85025, 100]),
    (money(), ["'120,50 USD", "'-30,00 $", "`7,5", "'1'000,00'", "\u20195"], [12050, -3000, 750, 100000, 500]),
    (money(), ["\uff0d\uff11\uff0c\uff12\uff13\uff14\uff0e\uff15"], [-123450]),
    (money(reversals=True), ["-$19.40", "--$19.40"], [-1940, 1940]),
    (money(currency="IDR"), ["15000.50"], [1500050]),
    (money(currency="IQD"), ["10.250"], [10250]),
    (money(currency="JPY", units="minor", decimals=2), ["125000", "-100", "0"], [1250, -1, 0]),
    (money(currency="JPY", units="minor", decimals=2), ["(1,250,000)", "9" * 18 + "00"], [-12500, 10**18 - 1]),
    (money(currency="KWD", units="minor", decimals=2), ["1250"], [12500]),
    (money(currency="KWD", units="minor", decimals=0), ["12.0", "3 DR"], [12000, -3000]),
    (money(units="minor"), ["1250", "135.0"], [1250, 135]),
    (typed("n", "integer"), ["135.0", "007", "1,000,000", "1.2E3"], [135, 7, 1000000, 1200]),
    (typed("n", "decimal(6,3)"), ["1.234", "-999.999"], [Decimal("1.234"), Decimal("-999.999")]),
    (typed("n", "decimal(6,3)"), ["0,5", "(12)"], [Decimal("0.5"), Decimal("-12")]),
    (typed("n", "decimal(38,10)"), ["9" * 27 + ".0000000001"], [Decimal("9" * 27 + ".0000000001")]),
    (typed("n", "double"), ["1.234", "-2.5E-3", "1,000.5"], [1.234, -0.0025, 1000.5]),
    (typed("n", "boolean"), ["TRUE", "no", "1", ""], [True, False, True, None]),
]


@pytest.mark.parametrize(("column", "cells", "expected"), AMOUNTS)
def test_numbers_are_read_exactly(column, cells, expected):
    assert one_column(column, cells).values(column["name"]) == expected


BAD_VALUES = [
    (money(), ["1,234"], "`decimal_mark"),
    (money(), ["12", "1.000"], "`decimal_mark"),
    (money(currency="KWD"), ["1,234"], "ambiguous"),
    (money(currency="INR"), ["10.005"], "INR has 2 decimal places"),
    (money(currency="INR"), ["1.50", "10.005"], "more decimal places than INR"),
    (money(currency="JPY"), ["10.5"], "more decimal places than JPY"),
    (money(units="minor"), ["12.50"], "`units: major`"),
    (money(), ["--$19.40"], "`reversals: true`"),
    (money(currency="JPY", units="minor", decimals=2), ["100", "1250"], "has more than `JPY` has"),
    (money(currency="KWD", units="minor", decimals=2), ["12.5"], "`units: major`"),
    (money(currency="KWD", units="minor", decimals=0), ["9" * 17], "too large"),
    (money(units="minor"), ["$12"], "`units: minor`"),
    (money(), ["1.50", "2.50", "3,50"], "`decimal_mark`, which is `.`"),
    (money(decimal_mark=","), ["1.5"], "`decimal_mark`, which is `,`"),
    (money(), ["92233720368547758.08"], "too large"),
    (money(), ["1E400"], "too large"),
    (typed("n", "integer"), ["2147483648"], "too large"),
    (typed("n", "decimal(4,2)"), ["100.00"], "too large"),
    (typed("n", "double"), ["1E999"], "too large"),
    (typed("n", "integer"), ["$5"], "not a number"),
    (typed("n", "boolean"), ["maybe"], "none of true"),
    (money(), ["€5.00"], "does not agree with its `currency`, `USD`"),
    (money(), ["5.00 CAD"], "does not agree"),
    (money(), ["12C"], "does not agree"),
    (money(), ["5.00 C", "6.00"], "`positive: debit`"),
    (typed("day", "date"), ["3 Brumaire 2026"], "`format`"),
    (money(), ["5k"], "does not agree"),
    (money(), ["5%"], "does not agree"),
    (money(), ["-5.00 DR"], "another way too"),
    (money(), ["5.00 CR", "6.00"], "`positive: debit`"),
    *(
        (money(), [cell], "not a number")
        for cell in ["NaN", "inf", "#REF!", "-", "1,2,3", "12 34", "(5", "---5", "-(5)"]
    ),
    *((money(), [cell], "not a number") for cell in ["1.2.3", "1,23.00", "5-5", "1_000", "0x10", "#5", "1 234,567.8"]),
    (typed("day", "date"), ["01/02/2024"], "`format`"),
    (typed("day", "date"), ["31/01/2024", "30/01/2024", "01/31/2024"], "cannot be day-first"),
    (typed("day", "date"), ["29/06/2022", "44658"], "day and month swapped"),
    (typed("day", "date", format="%d/%m/%Y"), ["01/02/26"], "`%d/%m/%Y`"),
    (typed("day", "date", format="%d/%m/%Y"), ["epoch"], "`%d/%m/%Y`"),
    (typed("day", "date", format="%Y%m%d"), ["2024111"], "`%Y%m%d`"),
    (typed("day", "date", format=["%d/%m/%Y", "%m/%d/%Y"]), ["01/02/2024"], "not one real date"),
    (typed("day", "date", format="unix"), ["1706659200000"], "`unix`"),
    (typed("day", "date", format="unix_ms"), ["1706659200"], "`unix_ms`"),
    *((typed("day", "date"), [cell], "`format`") for cell in ["2023-02-29", "31/01/24", "1706659200", "infinity", "7"]),
    *((typed("at", "timestamp"), [f"2024-01-31 {end}"], "`format`") for end in ["24:00:00", "13:00 PM", "10:00 IST"]),
    (text("note"), ["a\0b"], "NUL"),
]


@pytest.mark.parametrize(("column", "cells", "cause"), BAD_VALUES)
def test_a_doubtful_value_is_refused_with_its_place_and_cause(column, cells, cause):
    result = one_column(column, cells)
    message = result.refusal("VALUE_INVALID")
    assert [failure.subject for failure in result.reading.failures] == [f"rows.csv:{len(cells) + 1}:{column['name']}"]
    assert message.startswith(f"rows.csv, line {len(cells) + 1}, column `{column['name']}`: `{cells[-1][:1]}")
    assert cause in message


def test_a_fraction_after_thirty_thousand_whole_numbers_is_not_rounded():
    message = one_column(typed("n", "bigint"), ["1"] * 30_000 + ["10.6"]).refusal("VALUE_INVALID")
    assert message.startswith("rows.csv, line 30002, column `n`: `10.6` has more decimal places")


def test_three_decimals_are_in_doubt_between_semicolons():
    assert "ambiguous" in one_column(money(currency="KWD"), ["1.234"], delimiter=";").refusal("VALUE_INVALID")


def test_each_row_has_its_own_currency():
    dataset = declare(text("id"), text("currency"), money(currency=None, currency_column="currency"))
    plain = "id,currency,amount\na,usd,1.5\nb,JPY,1200\nc,KWD,1.25\nd,,\n"
    expected = [("USD", 150), ("JPY", 1200), ("KWD", 1250), (None, None)]
    assert load(dataset, plain).values("currency", "amount") == expected
    assert load(dataset, plain + "e,KWD,1.234\nf,GBP,£2\n").values("amount") == [150, 1200, 1250, None, 1234, 200]
    message = load(dataset, "id,currency,amount\na,XYZ,1\nb,,1\nc,JPY,1.5\nd,EUR,£2\n").refusal("VALUE_INVALID")
    assert "line 2, column `currency`: `XYZ` is not an ISO 4217 code" in message
    assert "line 3, column `currency`: an empty cell" in message
    assert "line 4, column `amount`: `1.5` has more decimal places than JPY" in message
    assert "line 5, column `amount`: `£2` has a symbol" in message


@pytest.mark.parametrize("declared", [{}, {"units": "minor"}, {"units": "minor", "decimals": 2}])
def test_zero_alone_needs_no_currency(declared):
    amount = money(currency=None, currency_column="currency", debit="out", credit="in", **declared)
    dataset = declare(text("id"), text("currency"), amount)
    assert load(dataset, "id,currency,out,in\na,,0,\nb,,0.00,-0\n").values("currency", "amount") == [(None, 0)] * 2
    for line in ("a,,5,0", "a,,5,5", "a,XYZ,0,"):
        assert "ISO 4217" in load(dataset, f"id,currency,out,in\n{line}\n").refusal("VALUE_INVALID")
    assert "not a number" in load(dataset, "id,currency,out,in\na,,x,\n").refusal("VALUE_INVALID")


@pytest.mark.parametrize(
    ("decimals", "expected"),
    [
        (2, [1200, 12, 12, 12000]),
        ({"ISK": 2}, [1200, 1200, 12, 1200]),
        ({"default": 2, "JPY": 0}, [1200, 1200, 12, 12000]),
    ],
)
@pytest.mark.parametrize("written", ["1200", "1200.0"])
def test_a_senders_own_decimals_by_currency(decimals, expected, written):
    amount = money(currency=None, currency_column="currency", units="minor", decimals=decimals)
    lines = "".join(f"a,{code},{written}\n" for code in ("USD", "jpy", "ISK", "KWD"))
    assert (
        load(declare(text("id"), text("currency"), amount), f"id,currency,amount\n{lines}").values("amount") == expected
    )


@pytest.mark.parametrize(("units", "total"), [(None, "1200"), ("major", "12")])
def test_a_control_inherits_decimals_unless_it_is_in_major_units(units, total):
    amount = money(currency="JPY", units="minor", decimals=2)
    dataset = declare(text("id"), amount, controls=[{"resource": "c", "sums": "amount", "units": units}])
    assert load(dataset, "id,amount\na,1200\n", f"amount\n{total}\n").values("amount", control=0) == [12]


def test_decimals_are_part_of_what_a_file_means():
    before, after = (
        meanings.of_column(Column(**money(units="minor", **given)), "UTC") for given in ({}, {"decimals": 0})
    )
    assert list(meanings.differences(before, after)) == ["`decimals` was not set and is now 0"]
    assert list(meanings.differences(after, before)) == ["`decimals` was 0 and is now not set"]


SIDES = {"debit": "out", "credit": "in"}


@pytest.mark.parametrize(
    ("declared", "lines", "expected"),
    [
        (SIDES, "a,5.00,\nb,,7\nc,0.00,2\nd,,", [-500, 700, 200, None]),
        (SIDES, 'a,"1,234",\nb,,7.50', [-123400, 750]),
        ({**SIDES, "debits": "signed"}, "a,-5.00,\nb,,7", [-500, 700]),
        ({**SIDES, "positive": "debit"}, "a,5.00,\nb,,7", [500, -700]),
        ({**SIDES, "reversals": True}, "a,-5.00,\nb,,-7", [500, -700]),
        ({"header": "out", "direction": "in"}, "a,5,dr\nb,7,Credit\nc,0,", [-500, 700, 0]),
        ({"header": "out", "direction": "in", "debit_values": "Af", "credit_values": "Bij"}, "a,5,Af", [-500]),
        (SIDES, "a,-5.00,", "`debits: signed`"),
        (SIDES, "a,,-5.00", "`reversals: true`"),
        (SIDES, "a,5.00 CR,", "another way too"),
        (SIDES, "a,5,x", "column `in`: `x` is not a number"),
        ({**SIDES, "debits": "signed"}, "a,5.00,", "against `debits: signed`"),
        ({"header": "out", "direction": "in"}, "a,5,X", "is `X`, which is in neither `debit_values`"),
        ({"header": "out", "direction": "in"}, "a,5,", "is empty, which is in neither"),
        ({"header": "out", "direction": "in"}, "a,-5,DR", "`debits: signed`"),
    ],
)
def test_debits_and_credits(declared, lines, expected):
    result = load(declare(text("id"), money(**declared)), f"id,out,in\n{lines}\n")
    if isinstance(expected, str):
        assert expected in result.refusal("VALUE_INVALID")
    else:
        assert result.values("amount") == expected


JANUARY_31 = date(2024, 1, 31)
MOMENTS = [
    ("date", [], ["2024-01-31", "2024/1/31", "20240131", "45322", "2024-01-31 23:59:59"], [JANUARY_31] * 5),
    ("date", [], ["31/01/2024", "01/02/2024"], [JANUARY_31, date(2024, 2, 1)]),
    ("date", [], ["01/31/2024", "01/02/2024"], [JANUARY_31, date(2024, 1, 2)]),
    ("date", [], ["31.01.2024", "31 Jan 2024", "31-JAN-2024", "January 31, 2024", "31JAN2024"], [JANUARY_31] * 5),
    ("date", [], ["31 janv. 2024", "31 de enero de 2024", "31. Januar 2024", "31-gen-2024"], [JANUARY_31] * 4),
    ("date", [], ["3 févr. 2024", "3 Şubat 2024", "3 lutego 2024"], [date(2024, 2, 3)] * 3),
    ("date", [], ["3 May\u0131s 2024", "3 MEI 2024", "3 Sept 2024"], [date(2024, 5, 3)] * 2 + [date(2024, 9, 3)]),
    ("date", [], ["07 Nov 2013", "05/05/2024"], [date(2013, 11, 7), date(2024, 5, 5)]),
    ("date", "%d/%m/%y", ["01/02/24", "2024-01-31"], [date(2024, 2, 1), JANUARY_31]),
    ("date", [], ["'31/01/2024", "`2024-01-31"], [JANUARY_31] * 2),
    ("date", "%d/%m/%y", ["'31/01/24"], [JANUARY_31]),
    ("date", "serial", ["367"], [date(1901, 1, 1)]),
    ("date", [], ["2025-01-01T02:00:00+08:00", "2024-12-31T18:30:00Z"], [date(2024, 12, 31), date(2025, 1, 1)]),
    ("date", [], ["2025-01-01 02:00 +0800", "2024-12-31 18:30 UTC"], [date(2024, 12, 31), date(2025, 1, 1)]),
    ("date", "unix", ["1706639400", "1706639399"], [JANUARY_31, date(2024, 1, 30)]),
    ("timestamp", "unix_ms", ["1706639400250"], [datetime(2024, 1, 31, 0, 0, 0, 250000)]),
    ("timestamp", [], ["2024-01-31T00:00:00Z", "2024-01-31"], [datetime(2024, 1, 31, 5, 30), datetime(2024, 1, 31)]),
    (
        "timestamp",
        [],
        ["1/31/2024 12:05 AM", "1/31/2024 1:05:09 pm", "1/2/2024 12:00 PM"],
        [datetime(2024, 1, 31, 0, 5), datetime(2024, 1, 31, 13, 5, 9), datetime(2024, 1, 2, 12)],
    ),
    (
        "timestamp",
        ["%d/%m/%Y %H:%M:%S", "serial"],
        ["44658.44689814815", "29/06/2022 07:34:39"],
        [datetime(2022, 4, 7, 10, 43, 32), datetime(2022, 6, 29, 7, 34, 39)],
    ),
    ("timestamp", "%d.%m.%Y %H:%M %z", ["31.01.2024 00:00 +01:00"], [datetime(2024, 1, 31, 4, 30)]),
    ("timestamptz", [], ["2024-01-31 05:30:00", "2024-01-30T19:00:00-05:00"], [datetime(2024, 1, 31, tzinfo=UTC)] * 2),
    ("timestamptz", [], ["31 Jan 2024 05:30", "30 Jan 2024 19:00 -05"], [datetime(2024, 1, 31, tzinfo=UTC)] * 2),
]


@pytest.mark.parametrize(("data_type", "formats", "cells", "expected"), MOMENTS)
def test_dates_and_times_are_read_in_the_feeds_zone(data_type, formats, cells, expected):
    assert one_column(typed("at", data_type, format=formats), cells, "Asia/Kolkata").values("at") == expected


def test_a_time_that_the_clocks_skipped_is_refused():
    result = one_column(typed("at", "timestamptz"), ["2024-03-10 02:30:00"], "America/New_York")
    assert "exists in the feed's zone" in result.refusal("VALUE_INVALID")


def test_the_sessions_settings_neither_matter_nor_change():
    settings_now = "select current_setting('TimeZone'), current_setting('preserve_insertion_order')"
    DB.execute("set TimeZone = 'America/Los_Angeles'; set preserve_insertion_order = false")
    try:
        result = one_column(typed("day", "date"), ["2025-01-01T02:00:00+08:00"], "Asia/Singapore")
        assert result.values("day") == [date(2025, 1, 1)]
        assert DB.execute(settings_now).fetchall() == [("America/Los_Angeles", False)]
    finally:
        DB.execute("reset TimeZone; reset preserve_insertion_order")


def test_identifiers_stay_text_and_are_trimmed():
    cells = ["007", "B ", "\u00a0b\t", "12345678901234567891", '=""0042""', "e\u0301", "x\0", " ", "NULL"]
    expected = ["007", "B", "b", "12345678901234567891", "0042", "\u00e9", "x", None, "NULL"]
    assert one_column(text("reference"), cells).values("reference") == expected


def test_empty_values_are_null_in_every_column():
    result = load(declare(empty_values=["n/a", "-"]), "id,amount\nn/a,-\nb, n/a\nc,-1\n")
    assert result.values("id", "amount") == [(None, None), ("b", None), ("c", -100)]


def test_columns_from_a_constant_the_files_name_and_expressions():
    dataset = declare(
        text("id"),
        money("gross"),
        money("fee"),
        money("net", units="minor", expression="gross - fee -- after charges"),
        text("label", expression="bank || ':' || net"),
        text("bank", constant="o'k {{ x }}"),
        typed("day", "date", from_file_name=r"_(\d{8})\."),
        text("memo", may_be_absent=True),
    )
    result = load(dataset, {"in/s_20240131.csv": "id,gross,fee\na,10,0.25\nb,1,\n"})
    assert result.values("net", "label", "day", "memo") == [
        (975, "o'k {{ x }}:975", JANUARY_31, None),
        (None, None, JANUARY_31, None),
    ]
    assert "`from_file_name`" in load(dataset, {"s.csv": "id,gross,fee\n"}).refusal("SCHEMA_MISMATCH")


@pytest.mark.parametrize(
    ("expression", "code", "cause"),
    [
        ("amount / 2", "VALUE_INVALID", "gives `50.0`, a `DOUBLE`"),
        ("amount * 0.005", "VALUE_INVALID", "not exactly a bigint"),
        ("id::integer", "VALUE_INVALID", "line 2, column `half`: its `expression` fails"),
        ("nothing + 1", "SCHEMA_MISMATCH", "nothing"),
    ],
)
def test_an_expression_is_never_rounded_or_silently_null(expression, code, cause):
    dataset = declare(text("id"), money(), money("half", units="minor", expression=expression))
    assert cause in load(dataset, "id,amount\na,1\n").refusal(code)


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (money(debit="out"), "go together"),
        (money(header="x", constant="1"), "not both"),
        (money(expression="1"), "`units: minor`"),
        (money(decimals=2), "`decimals` is for money read from the file with `units: minor`"),
        (money(units="minor", decimals={"YEN": 2}), "`YEN` is neither"),
        (money(debits="signed"), "`debits` is for"),
        (text("x", format="%Y-%m-%d"), "`format` is for"),
        (text("x", decimal_mark=","), "`decimal_mark` is for"),
        (text("x", expression="1); drop table t; --"), "not one SQL expression"),
        (text("x", from_file_name="(a"), "not a regular expression"),
        (typed("x", "date", format="dd/mm/yyyy"), "lacks a year"),
        (typed("x", "date", format="%d/%M/%Y"), "lacks a year, month or day"),
        (typed("x", "date", format="%Y-%m-%d %Z"), "`%Z`"),
    ],
)
def test_contradictory_column_settings_are_named(column, cause):
    with pytest.raises(ValidationError, match=cause):
        declare(text("id"), column)


SEEDED = settings(derandomize=True, max_examples=30, deadline=None, database=None)


@SEEDED
@given(
    amounts=st.lists(st.integers(-(2**63) + 1, 2**63 - 1) | st.integers(-(10**7), 10**7), min_size=1, max_size=40),
    currency=st.sampled_from([("JPY", 0), ("USD", 2), ("KWD", 3)]),
    marks=st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("'", ".")]),
    negative=st.sampled_from(["-{}", "({})", "{}-", "{} DR"]),
    is_declared=st.booleans(),
)
def test_amounts_come_back_as_written_or_are_called_ambiguous(amounts, currency, marks, negative, is_declared):
    (code, exponent), (group, mark) = currency, marks

    def written(amount):
        whole, fraction = divmod(abs(amount), 10**exponent)
        digits = f"{whole:,}".replace(",", group) + (f"{mark}{fraction:0{exponent}}" if exponent else "")
        return negative.format(digits) if amount < 0 else digits

    result = one_column(money(currency=code, decimal_mark=mark if is_declared else None), [*map(written, amounts)])
    if result.reading.failures and not is_declared:
        assert all("ambiguous" in failure.message for failure in result.reading.failures)
    else:
        assert result.values("amount") == amounts


@SEEDED
@given(
    days=st.lists(st.dates(date(1900, 1, 1), date(2199, 12, 31)), min_size=1, max_size=20),
    pattern=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
    is_declared=st.booleans(),
)
def test_dates_come_back_as_written_or_ask_for_a_format(days, pattern, is_declared):
    cells = [day.strftime(pattern) for day in days]
    result = one_column(typed("day", "date", format=[pattern] * is_declared), cells)
    is_numeric = "%m" in pattern and not pattern.startswith("%Y")
    if is_numeric and not is_declared and all(d.day <= 12 for d in days) and any(d.day != d.month for d in days):
        assert "day-first or month-first" in result.refusal("VALUE_INVALID")
    else:
        assert result.values("day") == days


@pytest.mark.parametrize(
    ("formats", "second", "is_read"),
    [
        ("%d/%m/%Y", datetime(2026, 8, 10), False),
        ("%d/%m/%Y", "14/10/2026", False),
        ("%d/%m/%Y", datetime(2026, 5, 14), True),
        (["%d/%m/%Y", "serial"], datetime(2026, 8, 10), True),
    ],
)
def test_text_dates_that_a_spreadsheet_converted_must_show_their_order(formats, second, is_read):
    book = workbook(Lines=[["id", "day"], ["a", datetime(2026, 5, 10)], ["b", second]])
    result = load(declare(text("id"), typed("day", "date", format=formats)), book)
    if is_read:
        assert result.values("day") == [date(2026, 5, 10), second.date()]
    else:
        assert "line 2, column `day`: the dates are declared as text" in result.refusal("VALUE_INVALID")


@pytest.mark.parametrize("written", ["4.01479E+15", '"4,01479E+15"', "4E+15"])
def test_a_key_that_a_spreadsheet_rounded_is_refused(written):
    assert "a spreadsheet has rounded it" in load(declare(), f"id,amount\n{written},1\n").refusal("SCHEMA_MISMATCH")


@pytest.mark.parametrize(
    ("formats", "is_read"),
    [
        (["[$£-809]0.00"] * 2, True),
        (['"$"0.00'] * 2, True),
        (["0.00", "[$€-2] 0.00"], False),
        (["£0.00", "€0.00"], False),
    ],
)
def test_a_cells_format_may_not_show_another_currency(formats, is_read):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "amount"])
        for line, code in enumerate(formats, 1):
            sheet.write(line, 0, f"r{line}")
            sheet.write(line, 1, 1.5, book.add_format({"num_format": code}))
    result = load(declare(text("id"), money(currency="GBP")), {"rows.xlsx": stream.getvalue()})
    if is_read:
        assert result.values("amount") == [150, 150]
    else:
        assert "line 3, column `amount`: the cell's format shows `€`" in result.refusal("VALUE_INVALID")


@pytest.mark.parametrize(
    ("name", "days", "is_refused"),
    [
        ("exp_2026-10.csv", "10/02 10/07 10/10", True),
        ("exp_20261012.csv", "09/12 10/07", True),
        ("exp_2026-10.csv", "02/10 07/10 10/10", False),
        ("exp_2026-10.csv", "10/09 14/10", False),
        ("rent_2026-10-12.csv", "01/08 01/09 01/10", False),
        ("exp.csv", "10/02 10/07", False),
    ],
)
def test_dates_that_fit_the_files_name_only_when_swapped_are_refused(name, days, is_refused):
    dataset = declare(text("id"), typed("day", "date", format="%d/%m/%Y"))
    lines = "".join(f"{number},{day}/2026\n" for number, day in enumerate(days.split()))
    failures = load(dataset, {name: f"id,day\n{lines}"}).reading.failures
    assert ["line 2" in each.message and "swapped" in each.message for each in failures] == [True] * is_refused
