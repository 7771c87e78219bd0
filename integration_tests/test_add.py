"""What `add` proposes for a sample file, and what it leaves alone. All data is made up, except the banks' files."""

import json
from datetime import date
from pathlib import Path

import pytest
import xlsxwriter
import yaml
from click.testing import CliRunner

from crossfoot.cli.add import add
from crossfoot.failures import UsageError
from harness import public_data


@pytest.fixture
def project(tmp_path):
    (tmp_path / "books").mkdir()
    (tmp_path / "books" / "dbt_project.yml").write_text("name: books\n")
    return tmp_path / "books"


def draft(project, content, *options, name="lines.csv"):
    """The command's JSON, with the dataset's settings and each column's as they were written."""
    file = content if isinstance(content, Path) else project.parent / name
    if file is not content:
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    arguments = [str(file), "--project-dir", str(project), "--json", *options]
    said = json.loads(CliRunner().invoke(add, arguments, catch_exceptions=False).stdout)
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
        ("extratofake.csv", 23, 90500),
        ("nationwide.csv", 4, 36023),
        ("some_other.csv", 9, 695457),
        ("invalid_header_example.csv", 2, 4190),
        ("test_BOI_TransactionExport.csv", 27, -41961),
    ],
)
def test_each_banks_file_reads_by_its_unedited_draft(project, name, rows, net):
    said = draft(project, public_data("bank-statements") / name)
    assert (said["problems"], said["rows"], said["totals"][0]["sum"]) == ([], rows, net)


@pytest.mark.parametrize(
    ("header", "cells", "name", "expected"),
    [
        ("Account", ["1234", "5678"], "account", {"type": "varchar"}),
        ("Branch", ["007", "12"], "branch", {"type": "varchar"}),
        ("Items", ["1", "12"], "items", {"type": "bigint"}),
        ("Rate", ["1.25", "0.5"], "rate", {"type": "decimal(18,6)"}),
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
    assert said["problems"] == []
    assert said["columns"][name].items() >= expected.items()
    assert said["settings"]["key"] == ["id"]


def test_lines_with_no_identifier_are_keyed_by_content_and_not_by_their_number_or_balance(project):
    said = draft(
        project,
        "S No,Date,Details,Amount,Type,Balance\n1,2024-01-31,Tea,2.50,DR,7.50\n2,2024-01-31,Tea,2.50,DR,5.00\n",
        "--currency=inr",
        name="Statement 2024-01-31.csv",
    )
    assert (said["settings"]["key"], said["settings"]["occurrence"]) == (
        ["date", "details", "amount_minor", "type"],
        True,
    )
    assert (said["dataset"], said["settings"]["files"]) == ("statement", "statement *.csv")
    assert said["totals"][0] == {"column": "amount_minor", "currency": "INR", "sum": -500}


@pytest.mark.parametrize(
    ("content", "rows", "sums", "guessed"),
    [
        (
            "id,Source amount,Source currency,Target amount,Target currency\nT1,100.00,GBP,19000,JPY\n",
            1,
            [("GBP", 10000), ("JPY", 19000)],
            "currency_column",
        ),
        ("id,amount\nT1,1.2505E3\n", 1, [], "data_type"),
        ("id,Af Bij,Bedrag (EUR)\nT1,Af,12.50\nT2,Bij,20.00\n", 2, [("EUR", 750)], "direction"),
        (
            '"Konto:";"DE00";\n\n"Stand:";"1.234,56 EUR";\n'
            '"id";"X";"Y";"Z";"Umsatz (EUR)";"Soll/Haben";\n"T1";"x";"y";"z";"1.200,00";"S";\n',
            1,
            [("EUR", -120000)],
            "direction",
        ),
        (
            "Date,Text,Amount\n2026-10-13,Balance brought forward,\n2026-10-13,A,£10.00\n2026-10-13,TOTAL,£15.00\n"
            "2026-10-13,Day total,£25.00\n2026-10-14,,£5.00\n2026-10-14,Day total,£5.00\n",
            3,
            [("GBP", 3000)],
            "pass_over",
        ),
        ("id,amount\nT1,1.50\nOpening balance,Debits\n100,1.50\n", 3, [], "data_type"),
    ],
)
def test_what_would_be_misread_is_drafted_and_marked(project, content, rows, sums, guessed):
    said = draft(project, content)
    assert (said["rows"], [(total["currency"], total["sum"]) for total in said["totals"]]) == (rows, sums)
    assert guessed in [guess["setting"] for guess in said["guesses"]]


def test_lines_are_passed_over_by_a_columns_name_and_ordinary_values_are_not_taken_for_more(project):
    said = draft(project, "Payee,Size,Price\nTotal,S,£5.00\nCafe,H,£50.00\nSubtotal Dec 1,,£55.00\n")
    assert (said["settings"]["pass_over"], said["totals"][0]["sum"]) == ("payee = 'Subtotal Dec 1'", 5500)


def test_a_time_in_utc_falls_on_the_feeds_day(sandbox):
    file = sandbox.write("deliveries/card/001/card.csv", "id,Created (UTC)\nT1,2026-10-13 23:30:00\n")
    sandbox.run("add", file, "--timezone", "Europe/London").ok()
    sandbox.run("pack", file.parent).ok()
    sandbox.model("days", "select {{ crossfoot.business_date('created') }} from {{ ref('card') }}", publish=True)
    sandbox.publish().ok()
    assert sandbox.published("from days") == [(date(2026, 10, 14),)]


def test_a_doubtful_date_is_left_for_the_user_to_settle(project):
    content = "id,day\nT1,01/02/2024\n"
    said = draft(project, content)
    assert "format" not in said["columns"]["day"]
    assert 'GUESS NEEDED: the file does not settle day-first or month-first: add `format: "%d/%m/%Y"`' in said["yaml"]
    assert "day-first or month-first" in said["problems"][0]
    assert draft(project, content, "--dates=month-first", "--dataset=other")["columns"]["day"]["format"] == "%m/%d/%Y"


def test_a_header_that_looks_like_a_record_can_be_stated(project):
    assert draft(project, "id,2024\nT1,5\n")["settings"]["has_header"] is False
    assert list(draft(project, "id,2024\nT1,5\n", "--header", "--dataset=other")["columns"]) == ["id", "field_2024"]


def test_every_guess_is_marked_and_what_the_user_said_is_not(project):
    said = draft(project, "id,name,amount\nT1,Zoë,1.50\nT2,,n/a\n".encode("cp1252"), "--timezone=Europe/Paris")
    marked = [line.split(":")[0].strip() for line in said["yaml"].splitlines() if "  # GUESS" in line]
    assert sorted(marked) == sorted(guess["setting"] for guess in said["guesses"])
    assert sorted(marked) == ["controls", "currency", "empty_values", "encoding", "key"]


def test_a_workbooks_totals_row_becomes_its_control(project):
    with xlsxwriter.Workbook(project.parent / "fees.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        sheet = book.add_worksheet("May")
        for number, row in enumerate([["Fees"], [], ["id", "amount"], ["T1", 1.5], ["T2", 2], ["Total", 3.5]]):
            sheet.write_row(number, 0, row)
    said = draft(project, project.parent / "fees.xlsx")
    assert (said["rows"], said["settings"]["sheet"]) == (2, "May")
    assert said["settings"]["controls"] == [{"trailer": "column1 = 'Total'", "sums": ["amount_minor"]}]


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


def test_awkward_headers_stay_text_through_dbt(sandbox):
    headers = ["id", "{{ 1 / 0 }}", "{% raw %}{# '\"", "a: b # c", "no", "金額", "Same", "same", "{{{ x }}}"]
    content = ",".join('"' + header.replace('"', '""') + '"' for header in headers) + "\nT1,a,b,c,d,e,f,g,h\n"
    file = sandbox.write("deliveries/odd/001/odd {{ 1 }}.csv", content)
    sandbox.run("add", file, "--feed", "odd", "--dataset", "odd").ok()
    sandbox.run("pack", file.parent).ok()
    sandbox.publish().ok()
    assert sandbox.published("select * from odd")[0][:9] == ("T1", *"abcdefgh")
