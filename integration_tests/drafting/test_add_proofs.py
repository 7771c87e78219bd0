"""A file's own proofs and premises, which its draft must hold later files to."""

import re
from datetime import date

import duckdb
import pytest

from crossfoot.drafting.trial import try_out
from crossfoot.intake.reader import DeliveredFile
from drafts import draft_of
from reader_cases import workbook

LINES = "Date,Text,Currency,Amount\n2026-07-14,Tea,CHF,-1.50\n2026-07-15,Pay,CHF,20.25\n"
INVOICES = "Invoice No,Date,Amount\n0041,2026-07-14,1.50\n0042,2026-07-15,20.25\n"
COSTS = "Vendor,Amount\nAsh,1.50\nElm,20.25\n"


@pytest.fixture
def drafted(tmp_path):
    """The draft of a sample that it reads, and a function that gives the problems of a later file."""

    def drafted(sample, name="lines_2026-07.csv"):
        draft, problems = draft_of(db, tmp_path, sample, name)
        assert problems(sample) == ""
        return draft, problems

    with duckdb.connect() as db:
        yield drafted


@pytest.mark.parametrize(
    ("sample", "control"),
    [
        (f"Opening balance,10.00\nClosing balance,28.75\n\n{LINES}", {"opening": "column2", "closing": "column2"}),
        (f"Paid out,18.75\n\n{LINES}", {"title": "column1 = 'Paid out'", "sums": ["amount_minor"]}),
        (f"{LINES}Total_Amount,18.75\n", {"headers": {"amount_minor": "column2"}}),
        (f"{LINES}Total_Rows,2\n", {"count": "column2"}),
        (f"Total: 18.75\n\n{LINES}", {"title": "starts_with(column1, 'Total:')", "sums": ["amount_minor"]}),
        (f"Opening balance: 10.00\nClosing balance: 28.75\n\n{LINES}", {"opening": "column1", "closing": "column1"}),
        (f"{LINES}Total debits,,,-1.50\n", {"only": "negative", "headers": {"amount_minor": "column4"}}),
        ("Total units,7\n\nDate,Qty,Amount\n2026-07-14,3,1.50\n2026-07-15,4,2.25\n", {"sums": ["qty"]}),
        (f"Kontostand vom 31.07.2026:,28.75\n\n{LINES}", {"closing": "column2"}),
        (f"Solde au 31/07/2026 28.75\n\n{LINES}", {"title": "starts_with(column1, 'Solde au')", "closing": "column1"}),
        (
            "Date,Text,Debit,Credit\n2026-07-14,Tea,1.50,\n2026-07-15,Pay,,20.25\n"
            "Summary,,,\n,,Debits,Credits\n,,1.50,20.25\n",
            {"sums": ["amount_minor"]},
        ),
        (
            "Date,Num,Customer,Open Balance\n2026-07-14,1001,Ash,1.50\n2026-07-15,1002,Elm,20.25\nTOTAL,,,21.75\n",
            {"sums": ["open_balance_minor"]},
        ),
        (
            "Date,Num,Customer,Open Balance\n2026-07-14,1001,Ash,1.50\n2026-07-15,1002,Elm,20.25\nJumla,,,21.75\n",
            {"sums": ["open_balance_minor"]},
        ),
        (f"Nombre de lignes : 2\n\n{LINES}", {"count": "column1"}),
        (
            "Data,Texto,Valor,Saldo\n2026-07-13,SALDO ANTERIOR,,10.00\n2026-07-14,Pix,-1.50,\n"
            "2026-07-14,SALDO DO DIA,,8.50\n2026-07-15,Ted,20.25,\n2026-07-15,SALDO DO DIA,,28.75\n",
            {"closing_line": "texto = 'SALDO DO DIA'"},
        ),
    ],
)
def test_a_figure_that_ties_becomes_a_control(drafted, sample, control):
    draft, _ = drafted(sample)
    (found,) = draft.dataset_block.settings["controls"]
    assert found.items() >= control.items()
    assert [each for each in draft.questions if "list all that stands" not in each] == []


@pytest.mark.parametrize(
    ("titles", "lines"),
    [("Money in,20.25\nMoney out,1.50", LINES), ("Total credits,21.75\nTotal debits,0.00", INVOICES)],
)
def test_totals_of_each_side_are_neither_balances_nor_the_net(drafted, titles, lines):
    controls = drafted(f"{titles}\n\n{lines}")[0].dataset_block.settings["controls"]
    assert [control["only"] for control in controls] == ["positive", "negative"]


@pytest.mark.parametrize("sample", [f"Total,19.75\n\n{LINES}", f"{LINES}Total: 19.75\nPage 1 of 1\n"])
def test_a_total_that_nothing_sums_to_is_a_question(drafted, sample):
    (question,) = drafted(sample)[0].questions
    assert "a total of?" in question


def test_a_total_in_a_column_of_its_own_is_a_control(drafted):
    draft, _ = drafted("Total,Currency,Text,Amount\n18.75,GBP,,\n,,Tea,-1.50\n,,Pay,20.25\n")
    (control,) = draft.dataset_block.settings["controls"]
    assert (control["headers"], draft.questions) == ({"amount_minor": "column1"}, [])
    assert draft.columns[3].settings["currency"] == "GBP"


@pytest.mark.parametrize("written", ["October 2026", "OCT 2026"])
def test_a_month_is_one_period_however_it_is_spelt(tmp_path, written):
    with duckdb.connect() as db:
        draft, problems = draft_of(db, tmp_path, COSTS, "costs Sept 2026.csv")
        assert problems(COSTS) == ""
        assert try_out(db, draft, DeliveredFile(tmp_path / "file", f"costs {written}.csv"), "UTC").problems == []
        assert db.sql("select distinct period from trial").fetchall() == [(date(2026, 10, 1),)]


@pytest.mark.parametrize(
    ("title", "is_asked"), [("In thousands", True), ("£'000", True), ("TEUR", True), ("Limit EUR 5 000", False)]
)
def test_amounts_in_thousands_are_a_question(drafted, title, is_asked):
    assert ("thousands or more" in "".join(drafted(f"{title}\n\n{LINES}")[0].questions)) == is_asked


def test_undated_stock_may_be_a_snapshot(drafted):
    draft, _ = drafted("SKU,Qty On Hand,Value\nA1,3,1.50\nA2,4,20.25\n")
    assert (draft.dataset_block.settings["mode"], draft.columns[-1].name) == ("snapshot", "period")
    assert "add `period` to `key`" in draft.questions[0]


def test_a_price_has_no_side_and_a_documents_total_is_not_summed_over_its_lines(drafted):
    draft, _ = drafted(
        "Order No,Date,Way,Qty,Unit Price,Value,Total\nA1,2026-07-14,OUT,2,1.25,2.50,9.25\n"
        "A1,2026-07-14,OUT,3,2.25,6.75,9.25\nA2,2026-07-15,IN,4,1.10,4.40,4.40\n"
    )
    price, value, total = draft.columns[4:]
    assert ("direction" in price.settings, "direction" in value.settings) == (False, True)
    assert (value.is_summed, total.is_summed) == (True, False)


def test_lines_with_no_identifier_are_held_to_their_owner_and_their_files_number(drafted):
    draft, problems = drafted(f"Employee:,Ann Lee\n\n{LINES}", "claim_1041.csv")
    assert "no title says" in problems(f"Employee:,Bo Diaz\n\n{LINES}")
    assert re.findall(draft.columns[-1].settings["from_file_name"], "Claim_1042.csv") == ["1042"]


def test_a_month_is_not_followed_by_the_year_to_date(drafted):
    _, problems = drafted(f"July 2026\n\n{COSTS}")
    assert problems(f"As run on 31/07/2026\n\n{COSTS}") == ""
    assert "spans several months" in problems(f"January - July 2026\n\n{COSTS}")
    assert "not of the period in the file's name" in problems(f"June 2026\n\n{COSTS}")


def test_an_invoices_lines_are_not_keyed_by_its_date(drafted):
    draft, _ = drafted(f"{INVOICES}0042,2026-07-15,3.10\n")
    assert draft.dataset_block.settings["key"] == ["invoice_no", "amount_minor"]


def test_a_time_of_change_is_drafted(drafted):
    draft, _ = drafted(INVOICES.replace("Date", "Last Modified"))
    assert draft.dataset_block.settings["changed_at"] == "last_modified"


@pytest.mark.parametrize(("amount", "is_asked"), [("Amount in LC", False), ("Amount", True)])
def test_a_local_currency_that_describes_nothing_else_is_not_left_unused(drafted, amount, is_asked):
    draft, _ = drafted(LINES.replace("Currency,Amount", f"Local Currency,{amount}"))
    assert (draft.columns[-1].settings["currency_column"], bool(draft.questions)) == ("local_currency", is_asked)


def test_a_total_with_no_currency_holds_the_lines_to_one(drafted):
    sample = f"Paid out,18.75\n\n{LINES}"
    assert "`values`" in drafted(sample)[1](sample.replace("Pay,CHF", "Pay,EUR"))


def test_balances_that_nothing_checks_are_a_question(drafted):
    (question,) = drafted(f"Balance: 28.75\nAvailable balance: 27.00\n\n{LINES}")[0].questions
    assert "go unchecked" in question


def test_a_fresh_download_or_period_must_hold_the_stored_lines(drafted):
    assert drafted(INVOICES)[0].dataset_block.settings["overlap"] == {"date": "date", "when": "repeating"}
    assert drafted(COSTS)[0].dataset_block.settings["overlap"] == {"by": ["period"]}


def test_an_identifier_that_lost_its_zeros_blocks(drafted):
    _, problems = drafted(INVOICES)
    assert "`records`" in problems(INVOICES.replace("0042", "42"))
    assert problems(INVOICES.replace("0042", "10042")) == ""
    assert problems(INVOICES.replace("0042", "A42")) == ""


@pytest.mark.parametrize(
    ("sample", "is_asked"),
    [
        (COSTS.replace("Amount", "Amount YTD"), True),
        (f'"January - July, 2026"\n\n{COSTS}', True),
        (f"01.04.2026 - 31.07.2026\n\n{COSTS}", True),
        (f"01.07.2026 - 31.07.2026\n\n{COSTS}", False),
        (f"Year to date\n\n{LINES}", False),
    ],
)
def test_cumulative_figures_are_a_question(drafted, sample, is_asked):
    draft, _ = drafted(sample)
    assert ("cumulative" in "".join(draft.questions)) == is_asked
    assert (draft.dataset_block.settings.get("mode") == "snapshot") == is_asked


@pytest.mark.parametrize(
    ("header", "blocks"), [("Rekening", True), ("Account No", True), ("Subsidiary", True), ("Tegenrekening", False)]
)
def test_another_accounts_lines_block(drafted, header, blocks):
    sample = LINES.replace("Currency", header).replace("CHF", "NL11BANK0000001234")
    assert ("`values`" in drafted(sample)[1](sample.replace("1234", "5678"))) == blocks


@pytest.mark.parametrize("titles", ["Sales of Birch Foods Ltd\n", "Birch Foods\nSales\nJuly 2026\n"])
def test_another_companys_file_blocks(drafted, titles):
    _, problems = drafted(f"{titles}\n{LINES}")
    assert "no title says" in problems(f"{titles}\n{LINES}".replace("Foods", "Freight"))
    assert problems(f"{titles}\n{LINES}".replace("July 2026", "July 2026 (final)")) == ""


@pytest.mark.parametrize(("header", "code"), [("Valor (R$)", "BRL"), ("Montant euros", "EUR"), ("Amount ($)", "USD")])
def test_a_header_gives_its_currency(drafted, header, code):
    draft, _ = drafted(INVOICES.replace("Amount", header))
    assert draft.columns[-1].settings["currency"] == code


def test_only_the_lines_own_month_is_taken_out_of_a_files_name(drafted):
    draft, _ = drafted(LINES, "sales_0726_1123.csv")
    assert draft.dataset_block.settings["files"] == "sales_*_1123*.csv"
    assert drafted(LINES, "sales_2026-07_a3f9c1.csv")[0].dataset_block.settings["files"] == "sales_*.csv"


def test_a_files_name_may_be_its_batchs_number(drafted):
    draft, _ = drafted(LINES.replace("Currency", "Settlement ID").replace("CHF", "88123456"), "pay_88123456.csv")
    assert draft.dataset_block.settings["files"] == "pay_*.csv"


@pytest.mark.parametrize(
    ("header", "one", "other", "last"),
    [("KZ1", "S", "H", "4.10"), ("Type", "Receipt", "Usage", "4.10"), ("Puoli", "Veloitus", "Hyvitys", "2.25")],
)
def test_unsigned_amounts_of_two_kinds_that_may_be_sides_are_a_question(drafted, header, one, other, last):
    lines = [(one, "1.50"), (other, "1.50"), (one, "2.25"), (other, last)]
    rows = "".join(f"2026-07-14,{kind},T{number},{amount}\n" for number, (kind, amount) in enumerate(lines))
    draft, _ = drafted(f"Date,{header},ID,Amount\n{rows}")
    assert (len(draft.questions), draft.columns[-1].settings["direction"]) == (1, header)


@pytest.mark.parametrize("header", ["Litres", "Ilość"])
def test_what_a_price_multiplies_is_no_money(drafted, header):
    draft, _ = drafted(f"Date,{header},Price,Amount\n2026-07-14,40.25,1.71,68.83\n2026-07-15,31.10,1.70,52.87\n")
    assert [column.is_money for column in draft.columns] == [False, False, True, True]


def test_a_word_on_every_line_labels_no_balance_and_a_cards_year_is_no_account(drafted):
    draft, _ = drafted(LINES.replace("Tea", "balance_txn").replace("Pay", "balance_txn"), "fuelcard_2026-07.csv")
    assert (draft.questions, draft.dataset_block.settings["files"]) == ([], "fuelcard_*.csv")


@pytest.mark.parametrize(
    ("header", "value", "key"),
    [
        ("Period", "July 2026", ["vendor", "period", "amount_minor"]),
        ("Belegdatum", "0107", ["belegdatum", "amount_minor"]),
    ],
)
def test_lines_that_date_themselves_do_not_go_by_their_files_name(drafted, header, value, key):
    draft, _ = drafted(f"Vendor,{header},Amount\nAsh,{value},1.50\nElm,{value},20.25\n")
    assert (draft.dataset_block.settings["key"], len(draft.columns)) == (key, 3)


def test_any_part_of_a_key_that_lost_its_zeros_blocks(drafted):
    sample = LINES.replace("Currency", "Settlement ID").replace("CHF", "00041377")
    assert "`records`" in drafted(sample)[1](sample.replace("00041377", "41377"))


def test_a_second_equal_fee_is_no_total(drafted):
    lines = [f"2026-07-1{day},Shop,{day}.25,{'0.50' if day in (4, 7) else '0.00'}" for day in range(3, 9)]
    assert drafted("\n".join(["Date,Text,Amount,Fee", *lines]))[0].questions == []


def test_an_order_with_one_amount_that_equals_the_sum_is_a_record(drafted):
    draft, _ = drafted(
        "Date,Name,Net,Fee,Tax,Total\n2026-07-14,Ash,10.00,2.00,1.00,13.00\n2026-07-15,Elm,30.00,3.00,3.00,36.00\n"
        "2026-07-16,Oak,20.00,5.00,2.00,27.00\n"
    )
    assert (draft.questions, draft.dataset_block.settings["controls"]) == ([], [])


def ten_lines(depot="SP01", batch="A1", last="-9.00"):
    amounts = [*["1.00"] * 9, last]
    lines = "".join(
        f"E{number}0{number},2026-07-14,{depot},{batch},{amount}\n" for number, amount in enumerate(amounts)
    )
    return f"Entry ID,Date,Depósito,Batch,Amount\n{lines}"


def test_a_name_on_every_line_says_whose_the_file_is_and_lines_that_cancel_must_go_on_to(drafted):
    draft, problems = drafted(ten_lines())
    assert "`values`" in problems(ten_lines(depot="RJ02"))
    assert problems(ten_lines(batch="A2")) == ""
    assert draft.dataset_block.settings["sums_to_zero"] == ["amount_minor"]
    assert "sums_to_zero" not in drafted(ten_lines(last="-8.00"))[0].dataset_block.settings


def test_a_labelled_name_and_the_month_in_the_titles_must_hold(drafted):
    sample = f"Warehouse: Leeds\nPrinted by: Ann\nJuly 2026\n\n{INVOICES}"
    _, problems = drafted(sample)
    assert "no title says `Warehouse: Leeds`" in problems(sample.replace("Leeds", "Bristol"))
    assert "is not of the period" in problems(sample.replace("July", "June"))
    assert problems(sample.replace("Ann", "Bo")) == ""


@pytest.mark.parametrize(
    ("sheet", "is_kept"),
    [("Visa 4411", True), ("Account 12345678", True), ("Sales 2026", False), ("Batch 1042", False), ("Sheet1", False)],
)
def test_a_sheet_that_is_named_for_an_account_keeps_its_name(drafted, sheet, is_kept):
    def saved(name):
        return workbook(**{name: [line.split(",") for line in INVOICES.splitlines()]})["rows.XLSX"]

    _, problems = drafted(saved(sheet), "card_2026-07.xlsx")
    assert ("the workbook's sheets are" in problems(saved("Visa 9032"))) == is_kept


def test_a_new_sheet_with_most_of_the_columns_blocks(drafted):
    bills = [["Date", "Invoice No", "Supplier", "Amount"], ["2026-09-14", "B-1041", "Acme", "40.50"]]
    notes = [["Date", "Credit Note No", "Supplier", "Amount"], ["2026-09-15", "C-7", "Acme", "-10.50"]]
    _, problems = drafted(workbook(Bills=bills)["rows.XLSX"], "bills_2026-09.xlsx")
    assert problems(workbook(Bills=bills, Summary=[row[2:] for row in bills])["rows.XLSX"]) == ""
    assert "more than one of the sheets" in problems(workbook(Bills=bills, Credits=notes)["rows.XLSX"])
