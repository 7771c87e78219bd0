"""What `add` proposes for a sample file, and what it leaves alone. All data is made up, except the banks' files."""

import json
import re
from pathlib import Path

import pytest
import xlsxwriter
import yaml
from click.testing import CliRunner

from add_cases import ASKS, READS
from crossfoot.base.failures import UsageError
from crossfoot.cli import add as command
from crossfoot.drafting import gates, layout, names
from harness import public_data


@pytest.fixture
def project(tmp_path, monkeypatch):
    # The gates cost a dbt start for each draft, so test_add_gates.py runs them on many drafts at once.
    monkeypatch.setattr(gates, "failures", lambda *arguments: [])
    (tmp_path / "books").mkdir()
    (tmp_path / "books" / "dbt_project.yml").write_text("name: books\n")
    return tmp_path / "books"


def draft(project, content, *options, name="lines.csv"):
    """The command's JSON, with the dataset's settings and each column's as they were written."""
    file = content if isinstance(content, Path) else project.parent / name
    if file is not content:
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    arguments = [str(file), "--project-dir", str(project), "--json", *options]
    said = json.loads(CliRunner().invoke(command.add, arguments, catch_exceptions=False).stdout)
    said["yaml"] = (project / said["written"][0]).read_text(encoding="utf-8")
    table = yaml.safe_load(said["yaml"])["sources"][0]["tables"][0]
    said["settings"] = table["config"]["meta"]["crossfoot"]
    said["columns"] = {
        column["name"]: {"type": column["data_type"], **column.get("config", {}).get("meta", {}).get("crossfoot", {})}
        for column in table["columns"]
    }
    return said


@pytest.mark.parametrize(
    ("name", "rows", "net"),
    [
        ("austrian_example.csv", 13, -14957),
        ("extratofake.csv", 22, 80500),
        ("nationwide.csv", 4, 36023),
        ("some_other.csv", 9, 695457),
        ("invalid_header_example.csv", 2, 4190),
        ("test_BOI_TransactionExport.csv", 27, -41961),
    ],
)
def test_each_banks_file_reads_by_its_unedited_draft(project, name, rows, net):
    said = draft(project, public_data("bank-statements") / name)
    assert (said["questions"], said["rows"], said["totals"][0]["sum"]) == ([], rows, net)


@pytest.mark.parametrize(
    ("header", "cells", "name", "expected"),
    [
        ("Account", ["1234", "5678"], "account", {"type": "varchar"}),
        ("Branch", ["007", "12"], "branch", {"type": "varchar"}),
        ("Items", ["1", "12"], "items", {"type": "bigint"}),
        ("Rate", ["1.25", "0.5"], "rate", {"type": "decimal(18,6)"}),
        ("Exchange Rate", ["1", "1"], "exchange_rate", {"type": "decimal(18,6)"}),
        ("Settled", ["true", "FALSE"], "settled", {"type": "boolean"}),
        ("Order", ["x", "y"], "order_value", {"type": "varchar", "header": "Order"}),
        ("Fee", ["£1,200.50", "(£2)"], "fee_minor", {"currency": "GBP", "units": "major", "decimal_mark": "."}),
        ("Betrag (EUR)", ["1.200,50", "2"], "betrag_eur_minor", {"currency": "EUR", "decimal_mark": ","}),
        ("fee_paise", ["1250", "5"], "fee_paise_minor", {"units": "minor"}),
        ("Paid", ["2024-01-31", "07 Nov 2013"], "paid", {"type": "date"}),
        ("Paid", ["01/31/2024", "01/02/2024"], "paid", {"type": "date", "format": "%m/%d/%Y"}),
        ("Paid", ["07-Nov-13", ""], "paid", {"type": "date", "format": "%d-%b-%y"}),
        ("Paid", ["31.01.2024 1:05 PM", ""], "paid", {"type": "timestamp", "format": "%d.%m.%Y %I:%M %p"}),
        ("Paid", ["2024-01-31T10:00:00+05:30", ""], "paid", {"type": "timestamptz"}),
        ("created_at", ["1706639400", ""], "created_at", {"type": "timestamptz", "format": "unix"}),
    ],
)
def test_a_columns_type_and_settings(project, header, cells, name, expected):
    said = draft(project, f"id,{header}\n" + "".join(f'T{number},"{cell}"\n' for number, cell in enumerate(cells)))
    assert said["questions"] == []
    assert said["columns"][name].items() >= expected.items()
    assert said["settings"]["key"] == ["id"]


def test_lines_with_no_identifier_are_keyed_by_content_and_not_by_their_number(project):
    said = draft(
        project,
        "S No,Date,Details,Amount,Type,Balance\n1,2024-01-31,Tea,2.50,DR,7.50\n2,2024-01-31,Tea,2.50,DR,5.00\n",
        "--currency=inr",
        name="Statement 2024-01-31.csv",
    )
    assert (said["settings"]["key"], said["settings"]["occurrence"]) == (
        ["date", "details", "amount_minor", "type", "balance_minor"],
        True,
    )
    assert (said["dataset"], said["settings"]["files"]) == ("statement", "statement *.csv")
    assert said["totals"][0] == {"column": "amount_minor", "currency": "INR", "sum": -500}


def test_a_header_that_looks_like_a_record_can_be_stated(project):
    assert draft(project, "id,2024\nT1,5\n")["settings"]["has_header"] is False
    assert list(draft(project, "id,2024\nT1,5\n", "--header", "--dataset=other")["columns"]) == ["id", "field_2024"]


def test_every_guess_is_marked_and_what_the_user_said_is_not(project):
    said = draft(project, "id,name,amount\nT1,Zoë,1.50\nT2,,n/a\n".encode("cp1252"), "--timezone=Europe/Paris")
    marked = [line.split(":")[0].strip() for line in said["yaml"].splitlines() if "  # GUESS" in line]
    assert sorted(marked) == sorted(guess["setting"] for guess in said["guesses"])
    assert sorted(marked) == [
        "controls",
        "currency",
        "empty_values",
        "encoding",
        "from_file_name",
        "immutable",
        "key",
        "records",
    ]


def test_a_workbooks_totals_row_becomes_its_control(project):
    with xlsxwriter.Workbook(project.parent / "fees.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        sheet = book.add_worksheet("May")
        for number, row in enumerate([["Fees"], [], ["id", "amount"], ["T1", 1.5], ["T2", 2], ["Total", 3.5]]):
            sheet.write_row(number, 0, row)
    said = draft(project, project.parent / "fees.xlsx")
    assert (said["rows"], said["questions"], "sheet" in said["settings"]) == (2, [], False)
    assert said["settings"]["controls"] == [{"trailer": "id = 'Total'", "sums": ["amount_minor"]}]


def test_a_second_dataset_joins_its_feed_and_nothing_is_overwritten(project):
    first = draft(project, "id\nT1\n", "--feed=bank", "--timezone=Asia/Kolkata")
    second = draft(project, '{"id": "T1", "amount": 1.5}\n', "--feed=bank", name="fees.jsonl")
    feeds = [yaml.safe_load(said["yaml"])["sources"][0]["config"] for said in (first, second)]
    assert feeds[0] == feeds[1]
    (project / "models" / "Taken.sql").write_text("select 1")
    before = {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}
    for options, cause in [(["--feed=bank"], "already declares"), (["--dataset=taken"], "nothing is overwritten")]:
        with pytest.raises(UsageError, match=cause):
            draft(project, "id\nT2\n", *options)
    assert {path: path.read_bytes() for path in project.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.csv", "", "no rows"), ("a.csv", "id\n", "no rows"), ("a.pdf", "x", "not read"), ("a.xlsx", "x", "workbook")],
)
def test_a_file_with_nothing_to_draft_from(project, name, content, cause):
    with pytest.raises(UsageError, match=cause):
        draft(project, content, name=name)
    assert not (project / "models").exists()


def sums(said, column):
    return f"{column}: " + ", ".join(f"{t['currency']} {t['sum']}" for t in said["totals"] if t["column"] == column)


@pytest.mark.parametrize("name", READS)
def test_an_export_reads_rightly_with_no_question(project, name):
    case = READS[name]
    said = draft(project, case.text)
    assert (said["questions"], said["rows"], sums(said, case.total.split(":")[0])) == ([], case.rows, case.total)


@pytest.mark.parametrize("name", ASKS)
def test_what_the_file_cannot_settle_is_left_as_a_question(project, name):
    content, question = ASKS[name]
    said = draft(project, content)
    assert re.search(question, said["questions"][0]), said["questions"]
    assert said["settings"]["questions"] == said["questions"]


@pytest.mark.parametrize(
    ("name", "option", "column", "setting", "value"),
    [
        ("day_or_month", "--dates=month-first", "day", "format", "%m/%d/%Y"),
        ("whole_numbers", "--units=minor", "amount_minor", "units", "minor"),
        ("dollars_abroad", "--currency=NZD", "amount_minor", "currency", "NZD"),
    ],
)
def test_an_option_answers_a_question(project, name, option, column, setting, value):
    said = draft(project, ASKS[name][0], option)
    assert (said["questions"], said["columns"][column][setting]) == ([], value)


@pytest.mark.parametrize(
    ("name", "answer", "shown"),
    [
        ("whole_yen_from_a_gateway", "3", "amount_minor sums to JPY 1,250\n"),
        ("sides_with_no_names", "2", "amount_minor sums to XXX -8.00"),
        ("dated_line_that_equals_the_sum", "2", "It reads lines.csv as 3 rows"),
        ("dated_line_that_equals_the_sum", "0", "Nothing is published until"),
    ],
)
def test_an_answer_at_a_terminal_is_applied(project, monkeypatch, name, answer, shown):
    monkeypatch.setattr(command, "_is_attended", lambda: True)
    (project / "lines.csv").write_text(ASKS[name][0])
    arguments = [str(project / "lines.csv"), "--project-dir", str(project)]
    assert shown in CliRunner().invoke(command.add, arguments, input=f"{answer}\n", catch_exceptions=False).stdout
    assert ("questions:" in (project / "models/lines/_lines.yml").read_text()) == (answer == "0")


def test_a_second_sheet_with_the_same_header_is_a_question(project):
    with xlsxwriter.Workbook(project.parent / "fees.xlsx") as book:
        for month in ("May", "June"):
            sheet = book.add_worksheet(month)
            sheet.write_row(0, 0, ["id", "amount"])
            sheet.write_row(1, 0, [f"{month}1", 1.5])
    assert "sheet June" in draft(project, project.parent / "fees.xlsx")["questions"][0]
    assert draft(project, project.parent / "fees.xlsx", "--sheet=June", "--dataset=june")["questions"] == []


def test_what_lies_beyond_the_first_rows_is_seen(project, monkeypatch):
    monkeypatch.setattr(layout, "SAMPLE_ROWS", 20)
    lines = [f"R{number},01/02/2026,1.00," for number in range(300)]
    lines[150:152] = ["R7,01/02/2026,1.00,", "R151,01/13/2026,,500.00"]
    said = draft(project, "\n".join(["Ref,Date,Out,In", *lines, ",,299.00,500.00"]))
    assert (said["questions"], said["rows"], said["totals"][0]["sum"]) == ([], 300, 20100)
    assert (said["settings"]["occurrence"], said["columns"]["date"]["format"]) == (True, "%m/%d/%Y")
    assert said["settings"]["controls"][0]["sums"] == ["amount_minor"]


@pytest.mark.parametrize(
    ("block", "last", "rows"),
    [
        (["2026-03-01,A,1.25", "2026-03-01,B,2.00", "2026-03-01,Yekun,3.25"], [], 200),
        (["2026-03-01,A,1.25", "2026-03-01,B,2.00"], [",,325.00"], 200),
        (["2026-03-01,A,1.25", "2026-03-01,B,2.00"], ["2026-03-31,Yekun,325.00"], None),
    ],
)
def test_a_long_files_totals_are_controls_or_a_question(project, monkeypatch, block, last, rows):
    monkeypatch.setattr(layout, "SAMPLE_ROWS", 20)
    said = draft(project, "\n".join(["Date,Text,Amount", *block * 100, *last]))
    if rows:
        assert (said["questions"], said["rows"], len(said["settings"]["controls"])) == ([], rows, 1)
    else:
        assert "line 202" in said["questions"][0]


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("Acct4411_20261123.csv", "acct4411_*.csv"),
        ("12345678-2026-03-01_0930.csv", "12345678-*.csv"),
        ("card 2024 March 2026 (2).csv", "card 2024 * (*)*.csv"),
        ("stock_store_21_2026-09-30.csv", "stock_store_21_*.csv"),
        ("by_store_30_09_2026.csv", "by_store_*.csv"),
        ("by_store_09_2026.csv", "by_store_*.csv"),
        ("payouts_0007.csv.gz", "payouts_*.csv.gz"),
        ("statement_12-34-56_01032026.csv", "statement_12-34-56_*.csv"),
    ],
)
def test_an_account_number_stays_in_the_pattern_of_file_names(name, pattern):
    assert names.pattern(name) == pattern


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("OFXHEADER:100\nDATA:OFXSGML\n<OFX>\n", "OFX"),
        (":20:1\n:25:ACCT\n:28C:1/1\n:60F:C260101EUR1,00\n", "no closing balance"),
        ("01,A,B,260101,0900,1,,,2/\n02,A,B,1,260101,,USD,2/\n03,123,USD/\n", "no file trailer"),
        ("!Type:Bank\nD01/02/2026\nT-1.00\n^\n", "QIF"),
        ('<?xml version="1.0"?>\n<Document/>'.encode("utf-16"), "XML"),
        ("<table><tr><td>1,50</td></tr></table>", "HTML"),
        ('[{"id": "T1", "amount": 1.5},\n{"id": "T2", "amount": 2}]', "JSON document"),
        ('{"id": "T1", "amount": 1.5}\n', "jsonl"),
        (b"%PDF-1.7\n1 0 obj\n", "PDF"),
        (b"PK\x03\x04\x14\x00", "zip"),
        (bytes(range(256)), "binary"),
        ("".join(f"{number:020}{'PAYEE':60}\n" for number in range(3)), "fixed-width"),
    ],
)
def test_a_foreign_format_is_refused_whatever_its_extension(project, content, cause):
    with pytest.raises(UsageError, match=cause):
        draft(project, content)
