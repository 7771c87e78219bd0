"""Delimited text as people save it, and the controls that travel in it. All data is made up."""

import gzip
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from crossfoot.intake.reader import DeliveredFile, count_rows
from reader_cases import DB, declare, load, money, text, typed

SAME_TABLE = {
    "clean": ("id,amount\na,1.50\nb,2\n", [2, 3]),
    "semicolons": ("id;amount\na;1,50\nb;2\n", [2, 3]),
    "tabs": ("id\tamount\na\t1.50\nb\t2", [2, 3]),
    "pipes": ("id|amount\na|1.50\nb|2\n\n\n", [2, 3]),
    "sep line": ("sep=^\nid^amount\na^1.50\nb^2\n", [3, 4]),
    "windows": ("Title\r\n\r\nid,amount\r\na,1.50\r\n\r\nb,2\r\n", [4, 6]),
    "old mac": ("id,amount\ra,1.50\rb,2\r", [2, 3]),
    "mixed line ends": ("id,amount\r\na,1.50\nb,2\r", [2, 3]),
    "titles": ('Statement; "May\nAccount,12-34,x,y\n\nid,amount\na,1.50\nb,2\n', [5, 6]),
    "blank rows": ("id,amount\n\na,1.50\n,\n \t\nb,2\n,,,\n", [3, 6]),
    "bare separators": ("id,amount\na,1.50\n,\nb,2\n", [2, 4]),
    "trailing separators": ("id,amount,\na,1.50,\nb,2,\n", [2, 3]),
    "trailing on some rows": ("id,amount\na,1.50,\nb,2\n", [2, 3]),
    "trailing on the header": ("id,amount,\na,1.50\nb,2\n", [2, 3]),
    "order, case and spacing": (" A_mount , I D\n1.50, a\n2, b \n", [2, 3]),
    "spaces around quotes": ('id,  "amount"\n"a" ,  "1.50" \nb, "2"\n', [2, 3]),
    "line breaks in quotes": ('id,"long\nnote",amount\na,"x\r\n\ny",1.50\nb,,2\n', [3, 6]),
    "byte-order mark": ("\ufeffid,amount\na,1.50\nb,2\n", [2, 3]),
    "utf-16": ("id\tamount\r\na\t1.50\r\nb\t2\r\n".encode("utf-16"), [2, 3]),
    "gzip": (gzip.compress(b"id,amount\na,1.50\nb,2\n"), [2, 3]),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_each_form_gives_the_same_rows_with_an_editors_line_numbers(form):
    content, lines = SAME_TABLE[form]
    result = load(declare(), content)
    assert result.values("id", "amount", "_line") == [("a", 150, lines[0]), ("b", 200, lines[1])]
    assert (result.reading.rows, result.reading.counts) == (2, {"rows.csv": {2}})


BROKEN = {
    "short row": ("id,amount\na,1\nb\nc,3\n", "line 3: `b | ...` has 1 cell where the table has 2"),
    "long row": ("id,amount\na,1\nb,1,234.50\n", "line 3: `b | ...` has 3 cells"),
    "long row far down": ("id,amount\n" + "a,1\n" * 300 + "b,1,2\n" + "c,1\n" * 9, "line 302"),
    "shift into an empty column": ("id,amount,note\na,1,\nb,1,234,\nc,2,x\n", "line 3"),
    "open quote": ('id,amount\na,1\n"b,2\nc,3\n', "line 3: a quote is never closed"),
    "text after a quote": ('id,amount\n"a"b,1\n', '`quote: ""`'),
    "cut within quotes": ('id,amount\n"a","1"\n"b","2\n', "line 3: a quote is never closed, and the line has no one"),
    "inner quotes and a cell too many": ('id,amount\n"a "x"","1","2"\n', "has 3 cells"),
    "missing column": ("Title\nid,total\na,1\n", "line 2, column `amount`: no column is headed `amount`"),
    "column twice": ("id,Amount,amount\na,1,2\n", "`header: column2`"),
    "totals row": ("id,amount\na,1\nTotal,1\n,\n", "line 3: `Total | 1` looks like a totals row"),
    "labelled total": ("id,amount\na,1\nTOTAL PAYMENTS:,1\n", "line 3: `TOTAL PAYMENTS: | 1` looks like a totals"),
    "second header": ("id,amount\na,1\nid,amount\nb,2\n", "line 3: the header is repeated"),
    "sorted header": ("a,1\nid,amount\nz,2\n", "line 1: `a | ...` is above the header"),
    "empty": ("", "is empty"),
    "undecodable": (b"id,amount\na,1\n\xe9,2\n", "line 3: the bytes e9 are not utf-8 text; declare the file's `enc"),
    "cut gzip": (gzip.compress(b"id,amount\na,1\n")[:-9], "damaged or cut short"),
}


@pytest.mark.parametrize("form", BROKEN)
def test_a_broken_table_is_refused_with_its_cause(form):
    content, cause = BROKEN[form]
    result = load(declare(), content)
    assert cause in result.refusal("SCHEMA_MISMATCH")
    assert len(result.reading.failures) == 1


@pytest.mark.parametrize(
    "note",
    [
        'Units "A" at market',
        'Units "B"',
        '"A" units',
        '12" pipe',
        'Pipe 12"',
        'Fund "A", class "B"',
        '"A","B" or "C", "D"',
    ],
)
@pytest.mark.parametrize("layout", ['"{id}","{note}","{amount}"', '{id},"{note}",{amount}', '{id},{amount},"{note}"'])
def test_quotes_that_were_not_doubled(note, layout):
    rows = [("id", "note", "amount"), ("a", note, 1), ("b", 'x\n""y""', 2), ("c", note, 3)]
    content = "".join(layout.format(id=key, note=written, amount=amount) + "\n" for key, written, amount in rows)
    result = load(declare(text("id"), text("note"), money()), content)
    assert result.values("note", "amount", "_line") == [(note, 100, 2), ('x\n"y"', 200, 3), (note, 300, 5)]


def test_undoubled_quotes_with_no_header_to_settle_them():
    dataset = declare(text("id", header="column1"), has_header=False)
    assert load(dataset, '"a \\"b\\" c",1\n').values("id") == ['a "b" c']
    assert "no one reading" in load(dataset, '"x","a "b","c" d",1\n').refusal("SCHEMA_MISMATCH")


@pytest.mark.parametrize(
    ("lines", "is_total"),
    [
        ("R1,2026-01-05,10\nR2,2026-01-06,20\n,,30", True),
        ("R1,,10\nR2,,20\nYekun,,30", True),
        ("a,2026-01-05,10\nb,2026-01-06,20\nYekun,,30", True),
        ("a,2026-01-05,10\n合計:,2026-01-31,10", True),
        ("a,,1\nb,,2\nc,,3\nd,,4\ne,,5\nYekun,,15", True),
        ("R1,2026-01-05,10\nR2,2026-01-06,20\nR3,2026-01-07,30", False),
        ("R1,,10\nR2,,20\nR3,,30", False),
        ("a,,10\nb,,20\nc,,30", False),
        ("a,2026-01-05,10\nb,,10", False),
        ("R1,,10\nR2,,20\nSoma,,31", False),
    ],
)
def test_a_last_line_that_is_only_the_total_in_any_language(lines, is_total):
    columns = text("id"), typed("day", "date"), money()
    content = f"id,day,amount\n{lines}\n"
    count = lines.count("\n") + 1
    if is_total:
        message = load(declare(*columns), content).refusal("SCHEMA_MISMATCH")
        assert message.startswith(f"rows.csv, line {count + 1}: ")
        assert "looks like a totals row" in message
    assert len(load(declare(*columns, records="true" if is_total else None), content).values("id")) == count


def test_one_column_is_not_split_at_a_stray_separator():
    assert load(declare(text("id")), "id\nx\na;b\n").values("id") == ["x", "a;b"]


def test_a_header_alone_is_no_rows_and_so_is_an_empty_file_on_a_quiet_day():
    assert load(declare(), "id,amount\n").reading.counts == {"rows.csv": {0}}
    assert load(declare(), "id,amount").values("id") == []
    assert load(declare(allow_empty=True), "").values("id") == []


def test_a_declared_header_wins_over_the_columns_name_and_the_rest_are_named():
    result = load(declare(text("id"), money(header=["Net", "Netto"])), "id,amount,NETTO,note\na,1,2,x\n")
    assert result.values("amount") == [200]
    assert result.reading.ignored_columns == ["amount", "note"]


def test_no_header():
    assert load(declare(has_header=False), "a;1,5\nb;2\n").values("amount", "_line") == [(150, 1), (200, 2)]
    by_place = declare(text("id", header="column3"), money(header="column1"), has_header=False, skip_lines=1)
    assert load(by_place, "Title\n1,x,a\n2,y,b\n").values("id", "amount") == [("a", 100), ("b", 200)]
    assert "line 4" in load(by_place, "Title\n1,x,a\n2,y,b\n3,000,z,c\n").refusal("SCHEMA_MISMATCH")
    assert "3 cells where the table has 2" in load(declare(has_header=False), "a,1,2\n").refusal("SCHEMA_MISMATCH")
    assert "`delimiter`" in load(declare(has_header=False), "a;1,5\n").refusal("SCHEMA_MISMATCH")


def test_several_files_each_settle_their_own_layout_and_occurrences():
    files = {"1.csv": "id,amount\na,1.5\nb,1\na,1.5\n", "2.txt": "amount;id\n1,5;a\n"}
    result = load(declare(key=["id", "amount"], occurrence=True), files)
    assert result.values("_file", "id", "amount", "_occurrence") == [
        ("1.csv", "a", 150, 1),
        ("1.csv", "b", 100, 1),
        ("1.csv", "a", 150, 2),
        ("2.txt", "a", 150, 1),
    ]
    assert result.reading.rows == 4


@pytest.mark.parametrize(
    ("content", "manifest", "expected"),
    [
        ("id,amount\n\xe9,1\n".encode("latin-1"), {"encoding": "latin-1"}, "é"),
        ("id~amount\n'a~b'~1\n", {"dialect": {"delimiter": "~", "quoteChar": "'", "lineTerminator": "\n"}}, "a~b"),
        ('id,amount\n"a\\"b",1\n', {"dialect": {"doubleQuote": False, "escapeChar": "\\"}}, 'a"b'),
        ("#id,amount\nid,amount\n# b,2\na,1\n", {"dialect": {"commentChar": "#"}}, "a"),
        ("id,amount\n\\N,1\n", {"dialect": {"nullSequence": "\\N"}}, None),
        ("a:1\n", {"dialect": {"header": False, "csv": {"delimiter": ":"}}}, "a"),
        ('{"id": "a", "amount": 1}\n', {"format": "NDJSON"}, "a"),
    ],
)
def test_the_manifests_word_is_honoured(content, manifest, expected):
    assert load(declare(), content, **manifest).values("id", "amount") == [(expected, 100)]


@pytest.mark.parametrize(
    ("declared", "manifest", "cause"),
    [
        ({"encoding": "utf-8"}, {"encoding": "cp1252"}, "`encoding`"),
        ({"delimiter": ","}, {"dialect": {"delimiter": ";"}}, "`delimiter`"),
        ({"has_header": True}, {"dialect": {"header": False}}, "`has_header`"),
        ({}, {"dialect": {"json": {"property": "rows"}}}, "property"),
        ({}, {"dialect": {"delimiter": 5}}, "delimiter"),
        ({}, {"encoding": "rot13"}, "not a known encoding"),
        ({}, {"format": "xls"}, "xls files are not read"),
    ],
)
def test_a_manifest_that_cannot_be_honoured_is_refused(declared, manifest, cause):
    assert cause in load(declare(**declared), "id,amount\na,1\n", **manifest).refusal("SCHEMA_MISMATCH")


def test_headers_values_and_file_names_stay_text():
    header, value = "x\"'); drop table t; -- {{ 7 * 7 }} {% raw %} ?$1", "'); {{ 7 * 7 }} \\ ? $1"
    cell = '"' + header.replace('"', '""') + '"'
    dataset = declare(text("id", header=header), money(), pass_over="amount = '{{'")
    result = load(dataset, {"o'k {{ x }}*.csv": f"{value}\n{cell},amount\n{value},1\n"})
    assert result.values("id", "_file") == [(value, "o'k {{ x }}*.csv")]


def test_failures_are_cut_at_a_thousand_with_the_true_count():
    result = load(declare(), "id,amount\n" + "a,x\n" * 1500)
    failures = result.reading.failures
    assert len(failures) == len({failure.subject for failure in failures}) == 1001
    assert "1,500 failures in all" in failures[-1].message
    assert result.reading.counts == {"rows.csv": {1500}}


MIXED = "H,2024-01-31\nB,a,1.50,x\nN,a note\nB,b,2,y\nT,2,350\n"
BODY = (text("id", header="column2"), money(header="column3"))


def test_mixed_record_types_are_split_by_condition():
    control = {"trailer": "column1 = 'T'", "count": "column2", "sums": "amount", "units": "minor"}
    layout = {"has_header": False, "records": "column1 = 'B'", "controls": [control]}
    result = load(declare(*BODY, pass_over="column1 in ('H', 'N')", **layout), MIXED)
    assert result.values("id", "amount", "_line") == [("a", 150, 2), ("b", 200, 4)]
    assert result.tables[1] == [{"_count": 2, "amount": 350, "_file": "rows.csv", "_line": 5}]
    assert {2, 5} <= result.reading.counts["rows.csv"]
    message = load(declare(*BODY, pass_over="column1 = 'H'", **layout), MIXED).refusal("SCHEMA_MISMATCH")
    assert message.startswith("rows.csv, line 3: `N | ...` matches none")


def test_a_totals_row_is_a_control_and_never_data():
    dataset = declare(controls=[{"trailer": "id = 'Total'", "sums": "amount"}])
    result = load(dataset, 'id,amount\na,1000.50\nb,233.50\nTotal,"1,234"\n')
    assert result.values("id") == ["a", "b"]
    assert result.values("amount", control=0) == [123400]
    assert result.reading.counts == {"rows.csv": {2, 3}}
    assert "no line matches the control's condition" in load(dataset, "id,amount\na,1\n").refusal("SCHEMA_MISMATCH")


def test_a_totals_row_nets_debits_and_credits_and_takes_its_grain_from_the_name():
    columns = text("id"), money(debit="out", credit="in"), text("account", from_file_name=r"^\d+")
    dataset = declare(*columns, controls=[{"trailer": "id is null", "by": "account", "sums": "amount"}])
    result = load(dataset, {"042.csv": "Title\nid,out,in\na,5,\nb,,7\n,5,7\n"})
    assert result.values("account", "amount", control=0) == [("042", 200)]


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_count_in_a_title_line(gap):
    dataset = declare(controls=[{"title": "column1 = 'Rows'", "count": "column2"}])
    result = load(dataset, f"Statement\nRows,36\nid,amount\n{gap}Rows,1\n")
    assert result.values("_count", "_line", control=0) == [(36, 2)]
    assert result.values("id") == ["Rows"]


BALANCES = {"sums": "amount", "opening": "balance", "closing": "balance"}
BALANCES |= {"opening_line": "id = 'Opening'", "closing_line": "id = 'Closing'"}


def test_balances_on_lines_of_their_own_claim_their_difference():
    dataset = declare(controls=[BALANCES])
    result = load(dataset, "id,amount,balance\nOpening,,10.00 DR\na,15,\nClosing,,5.00 CR\n")
    assert (result.values("id"), result.values("amount", control=0)) == (["a"], [1500])
    assert load(dataset, "Opening,,\nid,amount,balance\nClosing,,5\n").values("amount", control=0) == [None]
    assert "'Closing'" in load(dataset, "id,amount,balance\nOpening,,1\n").refusal("SCHEMA_MISMATCH")
    days = ["Opening,,1", "a,2,", "Closing,,3", "b,4,", "Closing,,7"]
    for lines in (days, days[::-1]):
        assert load(dataset, "\n".join(["id,amount,balance", *lines])).values("amount", control=0) == [600]
    twice = "id,amount,balance\nOpening,,1\nOpening,,1\nClosing,,1\n"
    assert "2 lines match `opening_line`" in load(dataset, twice).refusal("SCHEMA_MISMATCH")
    bad = load(dataset, "id,amount,balance\nOpening,,x\nClosing,,1\n")
    assert "line 2, column `balance`" in bad.refusal("VALUE_INVALID")


def test_balances_in_a_control_file():
    dataset = declare(controls=[{"resource": "c", "sums": "amount", "opening": "Start", "closing": "End"}])
    assert load(dataset, "id,amount\n", "start,end\n-10,5.25\n").values("amount", control=0) == [1525]


def test_a_control_file_inherits_headers_units_and_formats():
    columns = (
        text("id"),
        typed("day", "date", header="Booked", format="%d/%m/%Y"),
        text("agent"),
        text("currency"),
        text("bank", constant="north"),
        money(header="Gross", currency=None, currency_column="currency"),
    )
    control = {"resource": "c", "by": ["day", "agent", "bank"], "count": "n", "sums": "amount"}
    control |= {"headers": {"agent": "Broker"}, "where": "agent <> 'ALL'"}
    totals = "booked,broker,currency,n,gross\n01/02/2024,B ,jpy,2,5\n01/02/2024,,usd,,\nALL,ALL,,2,5\n"
    result = load(declare(*columns, controls=[control]), "id,booked,agent,currency,gross\n", totals)
    assert list(result.tables[1][0]) == ["day", "agent", "bank", "currency", "_count", "amount", "_file", "_line"]
    assert result.values("day", "agent", "bank", "currency", "_count", "amount", control=0) == [
        (date(2024, 2, 1), "B", "north", "JPY", 2, 5),
        (date(2024, 2, 1), None, "north", "USD", None, None),
    ]
    assert result.reading.counts == {"rows.csv": {0}, "controls.csv": {2, 3}}


def test_a_control_file_does_not_inherit_a_place():
    dataset = declare(*BODY, has_header=False, controls=[{"resource": "c", "sums": "amount"}])
    assert load(dataset, "B,a,1\n", "amount,x,y\n1,2,3\n").values("amount", control=0) == [100]


@pytest.mark.parametrize(
    ("control", "cause"),
    [
        ({"count": "n"}, "say where the control is"),
        ({"count": "n", "resource": "c", "trailer": "true"}, "not both"),
        ({"count": "n", "trailer": "true", "delimiter": ";"}, "belongs on the dataset"),
        ({"count": "n", "resource": "c", "opening": "a", "closing": "b"}, "one sum"),
        ({"sums": "amount", "resource": "c", "headers": {"amout": "x"}}, "did you mean `amount`"),
        ({"count": "n", "resource": "c", "encoding": "klingon"}, "not a known encoding"),
    ],
)
def test_contradictory_control_settings_are_named(control, cause):
    with pytest.raises(ValidationError, match=cause):
        declare(controls=[control])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b'id,amount\na,1\n\n"b\nc",2\n', {2}),
        (b"id;amount\n", {0}),
        (b"a,1\nb,2\nc,3\n", {1, 2, 3}),
        (b"id,amount\n\xff,1\n", None),
    ],
)
def test_counting_an_undeclared_file(tmp_path, content, expected):
    (tmp_path / "file").write_bytes(content)
    assert count_rows(DB, DeliveredFile(tmp_path / "file", "rows.csv")) == expected


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    notes=st.lists(st.text(' ab,;"\n\t\\#é', max_size=6), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    titles=st.lists(st.sampled_from(["", "Statement", '"May" 2024', 'a "']), max_size=3),
)
def test_quoted_text_and_its_line_come_back_whichever_way_the_file_is_split(notes, delimiter, end, titles):
    content = "".join(f"{line}\n" for line in [*titles, f"id{delimiter}note"])
    expected = []
    for note in notes:
        expected.append((note.strip() or None, content.count("\n") + 1))
        content += f'x{delimiter}"' + note.replace('"', '""') + '"\n'
    assert load(declare(text("id"), text("note")), content.replace("\n", end)).values("note", "_line") == expected


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from([b"a", b"1", b",", b";", b'"', b"\n", b"\r", b" ", b"\0", b"\xff", b"."]), max_size=20))
def test_any_bytes_give_every_row_or_a_failure(pieces):
    result = load(declare(), b"id,amount\n" + b"".join(pieces))
    assert result.reading.failures or len(result.tables[0]) == result.reading.rows
    assert not any("cannot be applied" in failure.message for failure in result.reading.failures)


@pytest.mark.parametrize(("end", "is_cut"), [("63", True), ("637.1", True), ("637.10", False), ("63\n", False)])
def test_a_file_that_stops_inside_its_last_amount_is_refused(end, is_cut):
    lines = "".join(f"{number},{number}.25\n" for number in range(2))
    failures = load(declare(), f"id,amount\n{lines}z,{end}").reading.failures
    assert ["may be cut short" in failure.message for failure in failures] == [True] * is_cut


@pytest.mark.parametrize("name", ["Zürich", "São Paulo", "Plzeň", "O\u2019Neil", "Ñandú"])
def test_utf_8_is_not_taken_for_the_declared_western_encoding(name):
    content = "id,amount\nSÃO JOÃO,1\n".encode("cp1252")
    assert load(declare(encoding="windows-1252"), content).values("id") == ["SÃO JOÃO"]
    content = f"id,amount\n{name},1\n".encode()
    assert "looks like UTF-8" in load(declare(encoding="latin-1"), content).refusal("SCHEMA_MISMATCH")
    assert len(load(declare(encoding="latin-1", refuse_garbled_text=False), content).values("id")) == 1
    assert load(declare(encoding="latin-1"), "\ufeff".encode() + content).values("id") == [name]


def test_a_record_takes_the_heading_above_it_until_a_total_ends_the_group():
    group = text("group_name", header="id", from_heading=True)
    lines = [
        "a,1",
        "Rent,",
        "Opening,9",
        "b,2",
        "Offices,",
        "c,3",
        ",",
        "d,4",
        "Total for Offices,7",
        "e,5",
        "Tea,",
        "f,6",
    ]
    dataset = declare(text("id"), money(), group, pass_over="length(id) > 1")
    result = load(dataset, "\n".join(["id,amount", *lines]))
    assert result.values("group_name") == [None, "Rent", "Offices", "Offices", None, "Tea"]
    assert result.values("id") == [*"abcdef"]


@pytest.mark.parametrize(
    ("records", "failed"),
    [
        ("id <> ' and ' and (id = 'a' and true) and id between 'a' and 'z'", "(id = 'a' and true)"),
        ("id = 'a' or id = 'c' and true", "id = 'a' or id = 'c' and true"),
    ],
)
def test_a_line_that_is_no_record_is_told_which_condition_it_fails(records, failed):
    assert f"It fails `{failed}`" in load(declare(records=records), "id,amount\na,1\nb,2\n").refusal("SCHEMA_MISMATCH")
