"""Workbooks, Parquet and JSON Lines. All data is made up."""

import base64
import gzip
import io
import re
import zipfile
from datetime import date, datetime

import pytest
import xlsxwriter

from reader_cases import DB, declare, load, money, text, typed, workbook


def test_a_sheet_with_titles_date_cells_and_float_residue():
    rows = [
        ["Statement"],
        [],
        ["ID", "Amount", "At"],
        [1001, 0.1 + 0.2, datetime(2024, 2, 1, 10, 43, 32)],
        [],
        ["007", 1234.56 - 1234.55, date(2024, 1, 31)],
        ["c", "1.234,50", "02/03/2024"],
        ["d", 1234567890123.45, None],
        ["e", 0.1 + 0.2 - 0.3, None],
    ]
    dataset = declare(text("id"), money(), typed("at", "timestamp", format="%d/%m/%Y"))
    assert load(dataset, workbook("C3", Notes=[["Read me"]], Data=rows)).values("id", "amount", "at", "_line") == [
        ("1001", 30, datetime(2024, 2, 1, 10, 43, 32), 6),
        ("007", 1, datetime(2024, 1, 31), 8),
        ("c", 123450, datetime(2024, 3, 2), 9),
        ("d", 123456789012345, None, 10),
        ("e", 0, None, 11),
    ]


def test_a_number_cell_has_no_decimal_mark_and_a_place_counts_from_column_a():
    dataset = declare(text("id", header="column2"), money(currency="KWD", header="column3"), has_header=False)
    dataset = dataset.model_copy(update={"decimal_mark": ","})
    assert load(dataset, workbook("B2", Data=[["a", 1.234]])).values("amount", "_line") == [(1234, 2)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [(["a", "#REF!"], "`#REF!` is not a number"), (["a", 10.005], "more decimal"), ([1.2345e19, 1], "lost digits")],
)
def test_a_cell_that_is_not_exact_is_refused(row, cause):
    assert cause in load(declare(), workbook(Data=[["id", "amount"], row])).refusal("VALUE_INVALID")


def test_a_large_amount_is_not_rounded_to_fifteen_digits():
    book = workbook(Data=[["id", "amount"], ["a", 1234567890123.456]])
    assert "lost digits" in load(declare(), book).refusal("VALUE_INVALID")


def with_formula(result, calculation=None, cell=None):
    """A workbook whose B2 is a formula. `calculation` and `cell` replace what XlsxWriter wrote."""
    stream, changed = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["id", "amount", "fee"])
        sheet.write_row("A2", ["a", None, 1])
        sheet.write_formula("B2", "=C2+1", None, result)
    with zipfile.ZipFile(stream) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            part = source.read(name).decode()
            for pattern, replacement in (("<calcPr.*?>", calculation), ('<c r="B2".*?</c>', cell)):
                part = part if replacement is None else re.sub(pattern, replacement, part)
            target.writestr(name, part)
    return {"a.xlsx": changed.getvalue()}


CALCULATED = '<calcPr calcId="191029"/>'


@pytest.mark.parametrize(
    "book",
    [
        (0,),
        ("",),
        (0, ""),
        (0, '<calcPr calcId="124519" calcMode="manual" calcOnSave="0"/>'),
        (7, '<calcPr calcId="191029" fullCalcOnLoad="true"/>'),
        (7, '<calcPr calcId="191029" calcCompleted="0"/>'),
        (7, CALCULATED, '<c t="str" s="0" r="B2"><f>C2+1</f></c>'),
        (7, CALCULATED, "<c><f>C2+1</f><v/></c>"),
        (7, None, '<c r="B2"><f t="array" ref="B2:B3">C2:C3</f><v>0</v></c>'),
    ],
)
def test_a_formula_that_was_never_computed_is_refused(book):
    message = load(declare(), with_formula(*book)).refusal("SCHEMA_MISMATCH")
    assert message.startswith("a.xlsx, line 2: `a | ...` has a formula whose result was never computed")


def test_a_formulas_true_result_is_read():
    assert load(declare(), with_formula(2)).values("amount") == [200]
    assert load(declare(), with_formula(0, CALCULATED)).values("amount") == [0]
    assert load(declare(), with_formula(0, CALCULATED, '<c r="B2" t="str"><f>""</f><v></v></c>')).values("amount") == [
        None
    ]
    assert load(declare(trust_formulas=True), with_formula(0)).values("amount") == [0]


def test_an_uncomputed_formula_matters_only_where_it_is_read():
    columns = text("id"), money("fee")
    assert load(declare(*columns), with_formula(0)).values("fee") == [100]
    assert "never computed" in load(declare(*columns, pass_over="amount = '0'"), with_formula(0)).refusal(
        "SCHEMA_MISMATCH"
    )
    book = workbook(Data=[["id", "amount"], ["a", 1], ["Total", "=SUM(B2:B2)"]])
    assert load(declare(pass_over="id = 'Total'"), book).values("amount") == [100]
    totalled = declare(controls=[{"trailer": "id = 'Total'", "sums": "amount"}])
    assert "line 3" in load(totalled, book).refusal("SCHEMA_MISMATCH")


def test_balances_above_and_below_a_sheets_table():
    control = {"sums": "amount", "opening": "column3", "closing": "column3"}
    control |= {"opening_line": "column1 = 'Opening'", "closing_line": "column1 = 'Closing'"}
    book = workbook(
        Data=[["Closing", None, "160,00"], ["id", "amount", "note"], ["a", "60,00"], ["Opening", None, 100]]
    )
    result = load(declare(controls=[control]), book)
    assert (result.values("amount"), result.values("amount", control=0)) == ([6000], [6000])


def test_choosing_a_sheet():
    book = workbook(May=[["id", "amount"], ["a", 1]], June=[["id", "amount"], ["b", 2]], Summary=[["amount"], [2]])
    assert "declare `sheet`" in load(declare(), book).refusal("SCHEMA_MISMATCH")
    assert "`May`, `June`" in load(declare(sheet="July"), book).refusal("SCHEMA_MISMATCH")
    assert load(declare(), book, dialect={"sheetNumber": 1}).values("id") == ["a"]
    result = load(declare(sheet="june", controls=[{"sheet": "Summary", "sums": "amount"}]), book)
    assert (result.values("id"), result.values("amount", control=0)) == (["b"], [200])


@pytest.mark.parametrize("name", ["rows.xlsx", "rows.parquet", "rows.jsonl"])
@pytest.mark.parametrize("content", [b"id,amount\na,1\n", b"PK\x03\x04" + b"\0" * 40, b"PAR1" + b"\x07" * 40 + b"PAR1"])
def test_a_file_that_is_not_what_its_name_says(name, content):
    result = load(declare(), {name: content})
    assert result.refusal("SCHEMA_MISMATCH").startswith(name)
    assert result.reading.counts == {}


@pytest.fixture
def parquet(tmp_path):
    def write(query):
        DB.sql(query).write_parquet(str(tmp_path / "made.parquet"))
        return {"rows.parquet": tmp_path / "made.parquet"}

    return write


def test_parquet_types(parquet):
    dataset = declare(
        text("id"), money(), money("fee", "KWD"), typed("day", "date"), typed("at", "timestamp"), decimal_mark=","
    )
    file = parquet(
        "select 7::double as id, {a: 1, b: [2]} as nested, 1.5000::decimal(18, 4) as amount, 1.234::double as fee,"
        " timestamptz '2025-01-01 02:00:00+08' as day, timestamp '2024-01-31 10:00:00' as \"At\""
    )
    result = load(dataset, file, zone="Asia/Kolkata")
    assert result.values("id", "amount", "fee", "day", "at", "_line") == [
        ("7", 150, 1234, date(2024, 12, 31), datetime(2024, 1, 31, 10), 1)
    ]
    assert result.reading.ignored_columns == ["nested"]


# pyarrow wrote this: `id` is a, and `at` is 2026-09-14 20:00:00.123 UTC as INT96, which DuckDB cannot write.
INT96 = base64.b64decode(
    "UEFSMRUGFQ4VDlwVAhUAFQIVABUEFQASHAAAAAIBAQAAAGEVBhUcFRxcFQIVABUCFQAVBBUAEhwAAAACAcBUwdV7QQAAco4lABUEGTw1ABgGc2"
    "NoZW1hFQQAFQwlAhgCaWQlAEwcAAAAFQYlAhgCYXQAFgIZHBksJgAcFQwZJQYAGRgCaWQVABYCFj4WPiYISRwVABUAFQIAPBYCGQYZJgACAAAA"
    "JgAcFQYZJQYAGRgCYXQVABYCFkwWTCZGSRwVABUAFQIAPCkGGSYAAgAAABaKARYCJggWigEAKCBwYXJxdWV0LWNwcC1hcnJvdyB2ZXJzaW9uID"
    "I3LjAuMBksHAAAHAAAAL0AAABQQVIx"
)


def test_a_parquet_instant_is_in_utc_and_a_local_time_is_not(parquet):
    dataset = declare(text("id"), typed("at", "timestamp"), typed("day", "date", header="at"))
    in_kolkata = [(datetime(2026, 9, 15, 1, 30, 0, 123000), date(2026, 9, 15))]
    assert load(dataset, {"rows.parquet": INT96}, zone="Asia/Kolkata").values("at", "day") == in_kolkata
    for value in (
        "'2026-09-14 20:00:00.123Z'::timestamptz_ns",
        "'2026-09-15 01:30:00.123'::timestamp_ns",
        "'2026-09-15 01:30:00.123'::timestamp_ms",
    ):
        file = parquet(f"""select 'a' as id, {value} as "at" """)
        assert load(dataset, file, zone="Asia/Kolkata").values("at", "day") == in_kolkata


@pytest.mark.parametrize(
    ("amount", "cause"),
    [
        ("0.1::double + 0.2::double", "`0.30000000000000004` has more decimal places"),
        ("90071992547409.93::double", "lost digits"),
        ("1.5::float", "lost digits"),
        ("'nan'::double", "not a number"),
    ],
)
def test_a_parquet_float_must_be_exact(parquet, amount, cause):
    assert cause in load(declare(), parquet(f"select 'a' as id, {amount} as amount")).refusal("VALUE_INVALID")


def test_json_numbers_never_pass_through_a_float():
    lines = (
        '{"id": 12345678901234567891, "amount": 90071992547409.93, "note": {"a": [1.10, null]}}\n\n'
        '{"amount": "1,234.50", "id": 1.10, "extra": true}\r\n'
        '{"id": "c", "amount": 1.000, "note": null}'
    )
    result = load(declare(text("id"), money(), text("note")), {"rows.jsonl.gz": gzip.compress(lines.encode())})
    assert result.values("id", "amount", "note", "_line") == [
        ("12345678901234567891", 9007199254740993, '{"a":[1.10,null]}', 1),
        ("1.10", 123450, None, 3),
        ("c", 100, None, 4),
    ]
    assert result.reading.ignored_columns == ["extra"]


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ('{"id": "a", "amount": 0.1000000000000000001}', "VALUE_INVALID", "more decimal places"),
        ('{"id": "a", "amount": NaN}', "VALUE_INVALID", "not a number"),
        ('{"id": "a", "amount": 1, "amount": 2}', "SCHEMA_MISMATCH", "appears twice"),
        ('{"id": "a", "amount": 1', "SCHEMA_MISMATCH", "not JSON"),
        ('[{"id": "a", "amount": 1}]', "SCHEMA_MISMATCH", "not a JSON object"),
        ('{"id": "\\ud800", "amount": 1}', "SCHEMA_MISMATCH", "half a character"),
        ('{"id": ' + "[" * 100_000, "SCHEMA_MISMATCH", "nested too deeply"),
    ],
    ids=range(7),
)
def test_a_bad_json_line_is_named(line, code, cause):
    message = load(declare(), {"rows.jsonl": f'{{"id": "z", "amount": 1}}\n{line}\n'}).refusal(code)
    assert message.startswith("rows.jsonl, line 2")
    assert cause in message


def test_empty_json_lines_are_no_rows():
    result = load(declare(), {"rows.jsonl": ""})
    assert (result.values("id"), result.reading.counts) == ([], {"rows.jsonl": {0}})
