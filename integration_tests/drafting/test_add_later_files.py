"""A later file that holds something which the sample lacked, read by the unedited draft."""

import re
from fnmatch import fnmatch

import duckdb
import pytest

from crossfoot.drafting import periods
from drafts import draft_of


@pytest.fixture
def drafted(tmp_path):
    """The draft of a sample, and a function that gives the problems of a later file."""

    def drafted(sample, name="lines.csv", **hints):
        return draft_of(db, tmp_path, sample, name, **hints)

    with duckdb.connect() as db:
        yield drafted


def table(header, *lines):
    rows = [f"2026-03-{day},T{day},{line}" for day, line in enumerate(lines, 14)]
    return "\n".join([f"Date,ID,{header},Amount", *rows])


@pytest.mark.parametrize(
    ("header", "known", "new"),
    [("Status", "shipped", "lost"), ("Info", "Umsatz gebucht", "Umsatz vorgemerkt"), ("Captured", "true", "false")],
)
def test_a_new_status_blocks(drafted, header, known, new):
    _, problems = drafted(table(header, f"{known},1.50", f"{known},-2.25"))
    assert problems(table(header, f"{known.upper()},4.00")) == ""
    assert f"line 2: `{new}` under {header} is not among the `values`" in problems(table(header, f"{new},-4.00"))
    assert "`values`" in problems(table(header, ",4.00"))


def test_a_new_column_or_a_first_mark_in_an_empty_flag_blocks(drafted):
    _, problems = drafted(table("Voided", ",1.50", ",2.25"))
    assert problems(table("Voided", ",4.00")) == ""
    assert "`values`" in problems(table("Voided", "Yes,4.00"))
    assert "the column `Dr/Cr` is new" in problems(table("Voided,Dr/Cr", ",Cr,4.00"))


def test_a_new_kind_blocks_only_where_its_amount_has_no_sign(drafted):
    _, problems = drafted(table("Tipo", "Venta,1.50", "Venta,2.25"))
    assert "`unsigned_values`" in problems(table("Tipo", "Contracargo,4.00"))
    assert problems(table("Tipo", "Contracargo,-4.00", "Venta,1.00")) == ""


@pytest.mark.parametrize(
    ("header", "first", "second", "new"),
    [("Type", "Settled", "Settled,-", "Interest"), ("State", "NY", "CA,", "TX"), ("Category", "Food", "Gas,", "Rent")],
)
def test_an_ordinary_new_value_is_read(drafted, header, first, second, new):
    _, problems = drafted(table(header, f"{first},1.50", f"{second}2.25"))
    assert problems(table(header, f"{new},4.00")) == ""


@pytest.mark.parametrize(
    ("header", "first", "second", "new"),
    [
        ("Approval", "Approved,", "Auto-approved,", "Rejected,"),
        ("Tapahtuma", "Korttimaksu,", "Lahjakortti,", "Oikaisu,"),
        ("Vaihe", "Valmis,-", "Valmis,-", "Kesken,-"),
        ("Method", "Card,", "Cash,", "Refund,"),
    ],
)
def test_a_column_of_a_few_words_may_be_a_status_or_a_kind_under_any_header(drafted, header, first, second, new):
    _, problems = drafted(table(header, f"{first}1.50", f"{second}2.25", f"{first}3.10", f"{second}7.75"))
    assert problems(table(header, f"{second}4.00")) == ""
    assert "line 2" in problems(table(header, f"{new}4.00"))


@pytest.mark.parametrize(("other", "is_asked"), [("Oikaisu", True), ("Valmis", False)])
def test_unsigned_lines_that_an_unknown_column_parts_in_two_are_a_question(drafted, other, is_asked):
    draft, _ = drafted(table("Vaihe", "Valmis,1.50", f"{other},2.25", "Valmis,3.10", f"{other},7.75"))
    assert ["all count, and go one way" in each for each in draft.questions] == [True] * is_asked


@pytest.mark.parametrize("header", ["Vendor", "Description", "Campus", "Saaja", "Method"])
def test_a_column_that_says_who_or_what_takes_new_values(drafted, header):
    _, problems = drafted(table(header, "Alder,1.50", "Birch,2.25", "Alder,3.10", "Birch,7.75"))
    assert problems(table(header, "Cedar,4.00")) == ""


def test_a_balance_or_subtotal_that_the_sample_lacked_blocks(drafted):
    _, problems = drafted(table("Text", "Tea,-1.50", "Pay,2.25"))
    labels = ["Opening balance as of 1 March 2026", "SALDOVORTRAG", "Tagessumme:", "Solde precedent", "Balance b/f"]
    said = problems(table("Text", *(f"{label},4.00" for label in labels)))
    assert said.count("labels a balance or a total") == len(labels)
    payees = ["TOTAL", "New Balance", "CF1001", "Saldo Shoes", "Closing balance fee"]
    assert problems(table("Text", *(f"{payee},-4.00" for payee in payees))) == ""


@pytest.mark.parametrize("sample", ["Deposits,,\n{}", "Sisse,,\n{}", "{}Printed by A. Clerk,,\n"])
def test_a_heading_that_the_sample_lacked_blocks(drafted, sample):
    lines = "2026-03-14,A,1.50\n2026-03-15,B,2.25\n"
    text = f"Date,Text,Amount\n{sample.format(lines)}"
    _, problems = drafted(text)
    assert problems(text) == ""
    assert "Withdrawals" in problems(f"{text}Withdrawals,,\n2026-03-16,C,4.00\n")


def test_a_tax_week_is_no_money(drafted):
    draft, _ = drafted(table("Tax Week,Tax", "15,3,1.50", "15,4,2.25"))
    assert {"tax_week", "tax_minor"} <= {column.name for column in draft.columns}


def test_a_branch_beside_the_companys_name_must_be_the_same(drafted):
    lines = table("Text", "Tea,-1.50", "Pay,2.25")
    _, problems = drafted(f"Acme Ltd - Leeds warehouse - marzo\n{lines}")
    assert problems(f"Acme Ltd - Leeds warehouse - abril\n{lines}") == ""
    assert "no title says `Leeds warehouse`" in problems(f"Acme Ltd - Bristol warehouse\n{lines}")


@pytest.mark.parametrize(
    ("title", "said", "other"),
    [
        ("Valued in:,CHF", "CHF", "Valued in:,EUR"),
        ("Statement,Current", "Current", "Statement,Savings"),
        ("Giro,DE02 1203 0000 0000 2020 51", "DE02 1203 0000 0000 2020 51", "Giro,DE77120300001099887766"),
        ("Account No: 4411 01/03/2026", "4411", "Account No: 44110 01/03/2026"),
        ("Owner,Account number\nAnn,12-3456.01", "12-3456.01", "Owner,Account number\nAnn,12-3456.60"),
    ],
)
def test_a_title_of_another_account_or_currency_blocks(drafted, title, said, other):
    lines = table("Text", "Tea,-1.50", "Pay,2.25")
    draft, problems = drafted(f"Account statement 2026\n{title}\n{lines}")
    assert draft.dataset_block.settings["titles_say"] == [said]
    assert problems(f"Account statement 2027\n{title.replace(' 0', '0')}\n{lines}".replace("441101", "4411 02")) == ""
    assert f"no title says `{said}`" in problems(f"{other}\n{lines}")
    assert "no title says" in problems(lines)


@pytest.mark.parametrize(
    ("name", "header", "key", "asks"),
    [
        ("pay_2026-09.csv", "Employee ID", ["employee_id", "period"], False),
        ("pay Sep 2026.csv", "Employee ID", ["employee_id", "period"], False),
        ("pay_2026-09-30.csv", "Employee ID", ["employee_id", "period"], True),
        ("pay.csv", "Employee ID", ["employee_id"], True),
        ("pay_2026-09.csv", "Meter ID", ["meter_id", "period"], True),
        ("pay_2026-09.csv", "Payment ID", ["payment_id"], False),
    ],
)
def test_lines_with_no_date_take_their_period_from_the_files_name(drafted, name, header, key, asks):
    text = f"{header},Amount\nE1,1.50\nE2,2.25\n"
    draft, problems = drafted(text, name)
    assert (draft.dataset_block.settings["key"], bool(draft.questions), problems(text)) == (key, asks, "")


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("rapport_Z_septembre_2026.csv", "rapport_z_*.csv"),
        ("2026SepMonthlyTransaction.csv", "*monthlytransaction*.csv"),
        ("NU_81234567_01SET2026_30SET2026.csv", "nu_81234567_*.csv"),
        ("data_set_of_2026.csv", "data_set_of_*.csv"),
    ],
)
def test_a_month_in_another_language_is_no_part_of_the_pattern(drafted, name, files):
    draft, _ = drafted(table("Text", "Tea,-1.50", "Pay,2.25"), name)
    assert draft.dataset_block.settings["files"] == files


@pytest.mark.parametrize(("header", "usual", "other"), [("Posting", "Yes", "No"), ("Generalumkehr (GU)", "0", "1")])
def test_a_flag_that_never_varied_blocks_when_it_does(drafted, header, usual, other):
    _, problems = drafted(table(header, f"{usual},1.50", f"{usual},-2.25"))
    assert problems(table(header, f"{usual},4.00")) == ""
    assert "`values`" in problems(table(header, f"{other},4.00"))


def test_a_file_that_stops_inside_its_last_text_blocks(drafted):
    sample = "Date,Amount,Memo\n2026-03-14,-1.50,Tea shop\n2026-03-15,2.25,Pay day\n"
    _, problems = drafted(sample)
    assert problems(sample) == ""
    assert "may be cut short" in problems(sample[:-4])


@pytest.mark.parametrize(
    ("title", "blocks"),
    [
        ("Total de registros: 15", True),
        ("Currency: CAD", True),
        ("Seite 1 von 2", True),
        ("Printed 3 October 2026 at 09:15", False),
        ("Run 8", False),
    ],
)
def test_a_new_title_that_states_something_blocks(drafted, title, blocks):
    lines = table("Text", "Tea,-1.50", "Pay,2.25")
    _, problems = drafted(f"Run 7\n{lines}")
    assert ("`unread_titles`" in problems(f"{title}\n{lines}")) == blocks


def test_the_arithmetic_of_lines_and_of_journals_is_drafted(drafted):
    payouts = table("Fee,Net", "0.10,0.90,1.00", "0.20,1.80,2.00", "0.35,2.65,3.00")
    assert drafted(payouts)[0].dataset_block.settings["adds_up"] == [
        {"total": "amount_minor", "parts": ["fee_minor", "net_minor"]}
    ]
    sales = table("Quantity,Unit Price", "2,0.50,1.00", "3,1.10,3.30", "1,2.65,2.65")
    assert drafted(sales)[0].dataset_block.settings["adds_up"][0]["parts"] == ["quantity", "unit_price_minor"]
    journals = table("Journal No", *(f"J{n},{sign}{n}.50" for n in range(1, 7) for sign in "+-"))
    assert drafted(journals)[0].dataset_block.settings["sums_to_zero_by"] == ["journal_no"]


@pytest.mark.parametrize(
    "last", ["2026-03-31,Razem za marzec,-7.25", "2026-03-31,Showing 3 of 143 records,", ",Page 1 of 3,"]
)
def test_a_dated_total_or_a_word_on_pages_is_no_record(drafted, last):
    lines = "Date,Text,Amount\n2026-03-14,Tea,-1.50\n2026-03-15,Bus,-2.25\n2026-03-16,Pen,-3.50\n"
    assert "line 5" in drafted(lines)[1](f"{lines}{last}\n")


def test_a_file_that_stops_inside_a_whole_amount_blocks(drafted):
    sample = "Date,Currency,Amount\n2026-03-14,EUR,-1.50\n2026-03-15,JPY,59118\n"
    assert "may be cut short" in drafted(sample)[1](sample[:-4])


def test_the_date_of_a_line_is_the_one_by_which_its_file_is_cut(drafted):
    sample = "Made,Post Date,Text,Amount\n2026-08-20,2026-08-21,Tea,-1.50\n2026-08-31,2026-09-02,Bus,-2.25\n"
    assert drafted(sample, "card_20260801_20260831.csv")[0].dataset_block.settings["key"][0] == "made"


@pytest.mark.parametrize(
    ("name", "period"), [("pay_store_12_2026-09-30.csv", "2026-09-30"), ("pay_09_2026_20261005.csv", "09_2026")]
)
def test_a_number_before_a_date_is_no_month(name, period):
    assert re.findall(periods.in_name(name), name) == [period]


@pytest.mark.parametrize(
    ("header", "step", "is_guessed"), [("Invoice No", 1, True), ("Invoice No", 2, None), ("Número NF", 1, True)]
)
def test_documents_that_count_up_are_expected_to_go_on(drafted, header, step, is_guessed):
    lines = "".join(f"INV-{1000 + n * step},2026-03-14,{n}.50\n" for n in range(12))
    assert drafted(f"{header},Date,Amount\n{lines}")[0].dataset_block.settings.get("consecutive") is is_guessed


def test_a_snapshot_is_not_keyed_by_its_figures(drafted):
    sample = "Depot,Product,Quantity,Stock value\nNorth,Mugs,4,10.50\nNorth,Cups,9,22.25\nSouth,Mugs,2,5.25\n"
    settings = drafted(sample, "stock.csv")[0].dataset_block.settings
    assert (settings["mode"], settings["key"]) == ("snapshot", ["depot", "product"])


@pytest.mark.parametrize("day", ["created_at", "snapshot_date"])
def test_customers_with_only_a_balance_may_be_a_snapshot(drafted, day):
    sample = f"customer_id,{day},balance\nC1,2025-03-14,10.50\nC2,2025-04-20,22.25\nC3,2025-01-30,5.25\n"
    assert "Does each file list all that stands" in drafted(sample, "customers.csv")[0].questions[0]


@pytest.mark.parametrize("header", ["account", "Store Code", "merchant"])
def test_a_code_that_every_line_has_for_its_owner_must_stay(drafted, header):
    _, problems = drafted(table(header, *(f"acct_1Nq8ZkLx2,{n}.50" for n in range(10))))
    assert "`values`" in problems(table(header, "acct_1Pz7YwQm9,4.00"))


def priced(header, *cells):
    return table(header, *(f"{cell},{n * n + 3}.{n % 10}7" for n, cell in enumerate(cells, 1)))


PAY = "Date,Element,Amount\n" + "".join(
    f"2026-03-31,Basic,{n}0.10\n2026-03-31,Overtime,{n}.25\n2026-03-31,Gross,{n}{n}.35\n2026-03-31,Tax,-{n}.01\n"
    for n in (1, 2, 3)
)
PROFIT = (
    "Line,Amount\nSales,50.10\nFees,25.20\nTotal Income,75.30\nRent,12.00\nWages,31.45\nTotal Costs,43.45\nNet,31.85\n"
)


@pytest.mark.parametrize(
    ("sample", "words"),
    [
        (priced("Order Status", "wc-completed", "wc-failed", "wc-completed"), "seems not to be booked"),
        (priced("Status", "Aprovada", "Contestada", "Aprovada"), "is Contestada count"),
        (priced("Status", "A", "R", "A"), "is A or R count"),
        (priced("Mode", "live", "test", "live"), "is test count"),
        (priced("Deleted", "false", "true", "false"), "set count"),
        (priced("Cancelled At", "", "2026-03-20", ""), "set count"),
        (priced("Type", "SI", "SC", "SI"), "is SC money out"),
        (priced("Tipo documento", "TD01", "TD04", "TD01"), "is TD04 money out"),
        (priced("승인구분", "승인", "취소", "승인"), "money out"),
        (priced("Text", "a", "b", "c").replace("Amount", "Reste dû"), "all that stands"),
        (PAY, "is Gross records"),
        (PROFIT, "a difference of the totals"),
        (priced("Rodzaj", "Sprzedaż", "Zwrot", "Sprzedaż"), "is ZWROT money out"),
        (priced("区分", "売上", "返品", "売上"), "money out"),
        (priced("Tip", "Prodaja", "Povrat", "Prodaja"), "all go one way"),
        (priced("Vorgang", "Verkauf", "Rückgabe", "Verkauf"), "all go one way"),
        (priced("Type", "Authorisation", "Capture", "Authorisation"), "is Authorisation count"),
        (priced("Notes", "", "VOID", ""), "is VOID count"),
        (priced("Text", "a", "b", "c").replace("Amount", "MRR"), "all that stands"),
        (priced("Text", "a", "b", "c").replace("Amount", "YTD Gross"), "cumulative"),
        (priced("Type", "Card", "Cash", "Card"), None),
        (priced("Department", "Ops", "Sales", "Ops"), None),
        (table("Paid", "0.00,1.50", "2.25,0.00", "0.00,7.10").replace("Amount", "Amount Due"), None),
        (priced("Type", "Meals", "Taxi", "Hotel", "Rail", "Meals"), None),
        (priced("Expense Type", "Meals", "Taxi", "Meals"), None),
        (priced("Status", "Paid", "Open", "Overdue"), None),
        (priced("State", "NY", "CA", "TX"), None),
        (priced("Payment Type", "CC", "DD", "BT"), None),
    ],
)
def test_lines_that_may_not_count_as_the_others_do_are_asked_about(drafted, sample, words):
    questions = drafted(sample)[0].questions
    assert any(words in each for each in questions) if words else questions == [], questions


def test_a_journals_only_credit_is_a_record(drafted):
    sample = "Account,Name,Debit,Credit\n1000,Bank,6.94,\n1100,Debtors,7.70,\n1200,Rent,2.22,\n4000,Sales,,16.86\n"
    settings = drafted(sample, "tb_2026-09.csv")[0].dataset_block.settings
    assert (settings.get("pass_over"), settings["controls"]) == (None, [])


def test_what_is_the_orders_is_not_summed_over_its_lines(drafted):
    sample = table("Order Number,Item #,Order Shipping Amount", "A1001,1,4.95,1.50", "A1002,1,4.95,2.25")
    summed = {each.name: each.is_summed for each in drafted(sample)[0].columns if each.is_money}
    assert summed == {"order_shipping_amount_minor": False, "amount_minor": True}


def test_three_places_are_drafted_as_decimals_where_the_currency_has_three(drafted):
    draft = drafted(table("Currency", "KWD,13.763", "KWD,2.250"))[0]
    assert any("Drafted as: decimals" in each for each in draft.questions)


def test_values_that_rise_by_a_price_are_no_running_balance(drafted):
    lines = "".join(f"SK-{n}7,2026-03-{14 + n},2.50,{(10 + n) * 2.5:.2f}\n" for n in range(8))
    assert "balance" not in drafted(f"SKU,Received,Cost,Value\n{lines}")[0].dataset_block.settings


def test_a_first_authorisation_blocks(drafted):
    _, problems = drafted(table("Type", "Express Payment,1.50", "Refund,-2.25"))
    assert problems(table("Type", "Pre-authorized debit,-4.00")) == ""
    assert "`records`" in problems(table("Type", "General Authorization,-4.00"))


def test_a_card_export_for_a_range_is_dated_by_its_postings(drafted):
    lines = "".join(f"2026-09-{day},2026-09-{day + 1 + day % 3 * 2},Shop {day},-{day}.50\n" for day in range(10, 24))
    draft = drafted(f"Transaction Date,Post Date,Description,Amount\n{lines}", "card_20260901_20260930.csv")[0]
    assert "post_date" in draft.dataset_block.settings["key"]


def test_a_new_kind_still_blocks_once_a_doubtful_direction_is_deleted(drafted):
    draft, problems = drafted(priced("Tipo", "Crédito à vista", "Débito à vista", "Pix"))
    assert "money out" in draft.questions[0]
    for column in draft.columns:
        for name in ("direction", "debit_values", "credit_values"):
            column.settings.pop(name, None)
    assert problems(priced("Tipo", "Débito à vista")) == ""
    assert "`unsigned_values`" in problems(priced("Tipo", "Estorno"))


def test_a_column_that_says_income_on_every_line_is_one_of_kinds(drafted):
    _, problems = drafted(priced("Efecto", *["Ingreso"] * 10))
    assert "`unsigned_values`" in problems(priced("Efecto", "Egreso"))


def test_a_side_that_the_sample_lacks_is_read(drafted):
    _, problems = drafted(priced("Soll/Haben-Kennzeichen", *"S" * 10))
    assert problems(priced("Soll/Haben-Kennzeichen", "H")) == ""


def test_an_aging_bucket_is_no_currency(drafted):
    assert not any("currenc" in each for each in drafted(priced("Current", "1.50", "2.25", "9.10"))[0].questions)


def test_an_unsigned_line_of_another_series_or_a_repayment_blocks(drafted):
    lines = table("Shop", "Tea Room,1.50", "Fuel Stop,2.25", "Book Shop,9.10")
    _, problems = drafted(lines)
    assert problems(f"{lines}\n2026-03-20,T99,Thai Palace,4.00\n2026-03-20,CN1,Refund,-4.00") == ""
    assert "`records`" in problems(f"{lines}\n2026-03-20,CN1,Tea Room,4.00")
    assert "`records`" in problems(f"{lines}\n2026-03-20,T99,PAYMENT RECEIVED - THANK YOU,4.00")


def test_a_first_note_that_voids_its_line_blocks(drafted):
    _, problems = drafted(table("Notes", ",1.50", ",-2.25"))
    assert problems(table("Notes", "Leave at the door,4.00")) == ""
    assert "`records`" in problems(table("Notes", "CANCELLED,4.00"))


@pytest.mark.parametrize("title", ["Sales in October 2026 YTD", "Year to date, October 2026"])
def test_a_months_file_that_is_titled_for_the_year_blocks(drafted, title):
    lines = "Customer,Sales\nAnn,1.50\nBob,2.25\n"
    _, problems = drafted(f"Sales in October 2026\n{lines}", "sales_2026-10.csv")
    assert problems(f"Sales in October 2026\n{lines}") == ""
    assert "is of a longer time" in problems(f"{title}\n{lines}")


@pytest.mark.parametrize(
    ("name", "is_cumulative"),
    [("faktury_2026-03-31.csv", True), ("faktury_2026-03.csv", False), ("f_2026-03-01_2026-03-31.csv", False)],
)
def test_weeks_of_lines_that_are_named_for_one_day_may_be_a_list(drafted, name, is_cumulative):
    draft, _ = drafted(table("Text", *(f"Tea,{n}.50" for n in range(9))), name)
    assert draft.dataset_block.settings["overlap"].get("cumulative", False) is is_cumulative


@pytest.mark.parametrize(("booked", "pending"), [("Umsatz gebucht", "Umsatz vorgemerkt"), ("Posted", "Card pending")])
def test_a_pending_line_is_known_wherever_the_word_stands(drafted, booked, pending):
    lines = (f"2026-03-{14 + n},Shop,-{n}.50,{status}" for n, status in enumerate([booked, booked, pending], 1))
    draft, _ = drafted("\n".join(["Date,Text,Amount,Info", *lines]))
    assert pending in draft.dataset_block.settings["pass_over"]
    assert "not to be booked" in draft.questions[0]


def test_a_flag_within_an_object_is_guarded_or_asked_about(drafted):
    def receipts(*flags):
        line = '{"id": "R%d", "day": "2026-03-14", "payment": {"voided": %s}, "total": 1.5}\n'
        return "".join(line % each for each in enumerate(flags))

    _, problems = drafted(receipts("false", "false"), "lines.jsonl")
    assert problems(receipts("false")) == ""
    assert "`records`" in problems(receipts("true"))
    assert any("voided" in each for each in drafted(receipts("false", "true"), "lines.jsonl")[0].questions)


@pytest.mark.parametrize(("later", "is_asked"), [("2026-04", True), ("2026-03", False)])
def test_lines_that_fall_due_after_the_day_of_their_file_may_be_all_that_is_owed(drafted, later, is_asked):
    lines = table("Termin", *(f"{later}-{15 + n},{n}.50" for n in range(10)))
    assert any("all that stands" in each for each in drafted(lines, "zzz_2026-03-31.csv")[0].questions) is is_asked


@pytest.mark.parametrize("header", ["Pers.-Nr.", "Tunnus ID"])
def test_a_list_whose_month_is_only_in_its_title_is_asked_about(drafted, header):
    sample = f"Lohnjournal September 2026\n{header},Name,Brutto\nM1001,Ann,10.50\nM1007,Bob,20.25\n"
    assert any("an equal line in a later file" in each for each in drafted(sample)[0].questions)


def test_a_total_that_repeats_on_its_lines_is_known_under_any_header(drafted):
    sample = table("Pièce,Ligne HT", "F1,1.50,3.75", "F1,2.25,3.75", "F2,4.10,4.10")
    summed = {each.name: each.is_summed for each in drafted(sample)[0].columns if each.is_money}
    assert summed == {"ligne_ht_minor": True, "amount_minor": False}


@pytest.mark.parametrize(
    ("name", "later"),
    [
        ("nomina_septiembre_de_2026.csv", "nomina_octubre_de_2026.csv"),
        ("Lohn_September_2026.csv", "Lohn_Dezember_2026.csv"),
        ("paie août 2026.csv", "paie février 2027.csv"),
    ],
)
def test_a_month_is_read_from_a_name_in_any_language(drafted, name, later):
    lines = "Name,Amount\nAnn,1.50\nBob,2.25\n"
    draft, problems = drafted(lines, name)
    assert not draft.questions
    assert "period" in draft.dataset_block.settings["key"]
    assert fnmatch(later.lower(), draft.dataset_block.settings["files"])
    assert problems(lines, later) == ""
    assert "period" in problems(lines, re.sub(r"(?<=[_ ])[^\W_]+", "other", later, count=1))


@pytest.mark.parametrize("name", ["nomina_15_de_marzo_de_2026.csv", "pay_30Sep2026.csv", "payroll_2026.csv"])
def test_neither_a_day_in_words_nor_a_year_is_a_month(name):
    assert periods.in_name(name) is None


def test_a_new_customer_may_head_a_group_of_lines(drafted):
    def report(*names):
        groups = (f"{name},,,\n,2026-03-14,Invoice,{n}.50\n" for n, name in enumerate(names, 1))
        return ",Date,Type,Amount\n" + "".join(groups)

    draft, problems = drafted(report("Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"))
    assert (draft.columns[-1].name, draft.columns[-1].settings) == (
        "heading",
        {"header": "column1", "from_heading": True},
    )
    assert problems(report("Ash", "Yew")) == ""
    assert problems(report("Ash", "Refunds")) != ""


def test_bands_of_days_are_a_header(drafted):
    draft, _ = drafted(
        "Customer,Current,1-30,31 - 60,61+,Total\nAsh,1.50,0.00,2.00,0.00,3.50\nElm,0.00,4.25,0.00,1.00,5.25\n"
    )
    assert "has_header" not in draft.dataset_block.settings
    assert draft.columns[0].name == "customer"


@pytest.mark.parametrize(("currency", "is_asked"), [("GBP", True), ("CAD", False)])
def test_a_symbol_that_contradicts_the_given_currency_is_asked_about(drafted, currency, is_asked):
    draft, _ = drafted(table("Text", "Tea,$1.50", "Pay,$2.25"), currency=currency)
    assert any("--currency" in each for each in draft.questions) is is_asked


@pytest.mark.parametrize("headers", ["Entered,Booked", "WRBTR,BETRG", "Gross,Fee"])
def test_a_first_foreign_line_blocks_where_it_may_also_have_an_amount_in_the_home_currency(drafted, headers):
    def lines(*rows):
        return "\n".join([f"Date,Currency,{headers}", *(f"2026-03-14,{row}" for row in rows)])

    _, problems = drafted(lines("EUR,1.50,1.50", "EUR,2.25,2.25"))
    assert problems(lines("eur,4.00,4.00")) == ""
    assert "See whether each of" in problems(lines("USD,10.00,9.20"))


def test_a_first_foreign_line_is_read_where_arithmetic_ties_its_amounts(drafted):
    _, problems = drafted(table("Currency,Fee,Net", *(f"EUR,0.{n}0,{n}.00,{n}.{n}0" for n in range(1, 5))))
    assert problems(table("Currency,Fee,Net", "USD,0.80,9.20,10.00")) == ""
    _, problems = drafted(table("Currency", "EUR,1.50", "EUR,2.25"))
    assert problems(table("Currency", "USD,4.00")) == ""


@pytest.mark.parametrize("header", ["Amount in accounting currency", "Betrag in Hauswährung", "DMBTR"])
def test_an_amount_that_is_named_as_converted_is_asked_about(drafted, header):
    draft, _ = drafted(
        f"Date,Currency,Amount,{header}\n2026-03-14,USD,10.00,9.20\n2026-03-15,USD,5.00,4.60\n", currency="EUR"
    )
    assert any(header in each for each in draft.questions)
    assert draft.columns[-1].settings["currency"] == "EUR"


def test_an_amount_beside_a_foreign_one_is_asked_about(drafted):
    draft, _ = drafted("Date,Currency,Amount,Amount (Foreign Currency)\n2026-03-14,CHF,9.20,10.00\n")
    assert any("of `Amount`?" in each for each in draft.questions)


def test_an_amounts_side_may_be_a_letter_after_it(drafted):
    draft, _ = drafted(table("Text", "Tea,1.50 DB", "Pay,2.25 CR", "Bus,3.00 D"))
    assert (draft.questions, draft.columns[-1].is_summed) == ([], True)


@pytest.mark.parametrize(("title", "code"), [("Kode Mata Uang : Rp", "IDR"), ("币种\uff1a人民币", "CNY")])
def test_a_title_may_give_the_currency_by_its_symbol_or_name(drafted, title, code):
    lines = table("Text", "Tea,-1.50", "Pay,2.25")
    draft, problems = drafted(f"{title}\n{lines}")
    assert draft.columns[-1].settings["currency"] == code
    assert "no title says" in problems(f"{title[:-2]}US$\n{lines}")


STATEMENT = (
    "Date,Text,Amount,Balance\n2026-03-14,Pay,10.50,110.50\n2026-03-15,Rent,-8.00,102.50\n2026-03-16,Tea,-1.25,101.25\n"
)


@pytest.mark.parametrize(
    "text",
    [
        "{}Closing balance,,,101.25\n",
        "{}Closing balance,as on 31/03/2026 101.25\n",
        "Balance,101.25\nAvailable balance,101.25\n{}",
    ],
)
def test_a_closing_balance_beside_a_running_one_is_a_control(drafted, text):
    draft, problems = drafted(text.format(STATEMENT))
    (control,) = draft.dataset_block.settings["controls"]
    assert "closing" in control and "Available" not in str(control)
    assert (draft.questions, problems(text.format(STATEMENT))) == ([], "")


def test_a_closing_balance_that_the_running_one_never_reaches_is_asked_about(drafted):
    assert "may lack its last lines" in drafted(f"{STATEMENT}Closing balance,,,90.00\n")[0].questions[0]


def test_a_last_balance_may_be_named_otherwise_than_those_of_the_days(drafted):
    lines = [
        "13,Saldo Anterior,100.00",
        "14,Pix,1.50",
        "14,Saldo do dia,101.50",
        "15,Pix,-2.25",
        "15,Saldo do dia,99.25",
    ]
    text = "Data,Texto,Valor\n" + "".join(f"2026-03-{line}\n" for line in [*lines, "31,S A L D O,99.25"])
    draft, problems = drafted(text)
    assert "S A L D O" in draft.dataset_block.settings["controls"][0]["closing_line"]
    assert (draft.questions, problems(text)) == ([], "")


def test_a_months_list_must_not_be_far_shorter_than_the_sample(drafted):
    lines = "".join(f"E{100 + 3 * n},{n}.50,151.67\n" for n in range(12))
    draft, _ = drafted(f"Employee No,Net,Heures\n{lines}", "paie_2026-09.csv")
    assert draft.dataset_block.settings["row_count_band"] == {"min": 8}
    assert [each.name for each in draft.columns if each.is_money] == ["net_minor"]


@pytest.mark.parametrize(
    ("text", "encoding", "is_asked"), [("Obciążenia", "cp1250", True), ("Café 5m³", "cp1252", False)]
)
def test_central_european_text_is_not_taken_for_western(drafted, text, encoding, is_asked):
    draft, _ = drafted(table("Text", f"{text},1.50").encode(encoding))
    assert any("encoding" in each for each in draft.questions) is is_asked


def test_an_empty_column_of_a_file_with_no_header_is_kept(drafted):
    draft, _ = drafted("2026-03-14,-1.50,,Tea,\n2026-03-15,2.25,,Pay,\n")
    assert [each.settings["header"] for each in draft.columns] == ["column1", "column2", "column3", "column4"]


def test_a_dollar_sign_under_spanish_headers_is_asked_about(drafted):
    assert "Which currency is `$`?" in drafted(table("Concepto", "Pago,$1.50"))[0].questions[0]


@pytest.mark.parametrize(("header", "is_asked"), [("Forma de pagamento", False), ("Modalidade", True)])
def test_a_cards_type_is_no_side_in_any_language(drafted, header, is_asked):
    draft, _ = drafted(table(header, "Débito,1.50", "Crédito,2.25", "Débito,3.00"))
    assert any("which way" in each for each in draft.questions) is is_asked
    assert is_asked or "direction" not in draft.columns[-1].settings


def test_kinds_that_are_numbers_are_asked_about(drafted):
    lines = (f"{n};{kind};2026-03-1{n};{n}.00;0.{n}0;{n}.{n}0\n" for n, kind in enumerate([61, 33, 33, 33], 1))
    draft, _ = drafted("Nro;Tipo Doc;Fecha;Monto neto;Monto IVA;Monto total\n" + "".join(lines))
    assert [each.settings["debit_values"] for each in draft.columns if each.is_money] == [["61"]] * 3
    assert any("is 61 money out" in each for each in draft.questions)
    assert "nro" not in {each.name for each in draft.columns}


def test_a_pro_forma_blocks_or_is_asked_about(drafted):
    _, problems = drafted(table("Numer", "FV 101/03,1.50", "FV 107/03,2.25"))
    assert problems(table("Numer", "FS 1/04,4.00")) == ""
    assert "`records`" in problems(table("Numer", "PROFORMA 1/04,4.00"))
    assert "PROFORMA 1/04 count" in drafted(table("Numer", "FV 101/03,1.50", "PROFORMA 1/04,2.25"))[0].questions[0]


def test_a_total_so_far_that_starts_again_in_each_group_is_no_balance(drafted):
    groups = (
        "Ash,,,\n,2026-03-14,1.50,1.50\n,2026-03-19,2.25,3.75\nElm,,,\n,2026-03-15,4.00,4.00\n,2026-03-16,1.10,5.10\n"
    )
    draft, _ = drafted(f",Date,Amount,Balance\n{groups}")
    assert (draft.questions, draft.dataset_block.settings.get("balance")) == ([], None)


def test_an_original_amount_that_adds_up_with_the_rest_has_the_given_currency(drafted):
    draft, _ = drafted(table("Original amount,Fee", "1.50,0.10,1.40", "2.25,0.20,2.05"), currency="BRL")
    assert {each.settings["currency"] for each in draft.columns if each.is_money} == {"BRL"}


@pytest.mark.parametrize(
    "text", ["Avoir sur facture F4", "Gutschrift zu R4", "Nota de crédito 4", "Refund of 4", "退款 4"]
)
def test_an_unsigned_line_that_is_described_as_a_refund_blocks_or_is_asked_about(drafted, text):
    sales = ["Savoir faire,1.50", "Service B,2.25"]
    _, problems = drafted(table("Libellé", *sales))
    assert "`records`" in problems(table("Libellé", f"{text},4.00"))
    assert problems(table("Libellé", f"{text},-4.00")) == ""
    assert "the other way" in drafted(table("Libellé", *sales, f"{text},4.00"))[0].questions[0]


def test_balances_in_the_titles_are_checked_beside_a_currency_column(drafted):
    lines = "Date,Currency,Amount,Balance\n2026-03-14,CHF,10.50,110.50\n2026-03-15,CHF,-8.00,102.50\n"
    text = f"Opening balance:,100.00\nClosing balance:,102.50\n{lines}"
    draft, problems = drafted(text)
    assert "opening" in draft.dataset_block.settings["controls"][0]
    assert (draft.questions, problems(text)) == ([], "")


@pytest.mark.parametrize("home_price", ["", "0.00"])
def test_a_price_that_only_foreign_lines_have_shows_that_the_amount_is_converted(drafted, home_price):
    draft, _ = drafted(
        table("Valuta,Pris belopp", f"SEK,{home_price},1.50", "EUR,2.00,22.25", f"SEK,{home_price},3.00")
    )
    assert any("Which is in SEK on every line? Drafted as: `Amount`" in each for each in draft.questions)
    assert draft.columns[-1].settings["currency"] == "SEK"


def test_a_flat_fee_makes_no_line_a_subtotal(drafted):
    draft, _ = drafted(
        table("Team,Fee", *(f"{['Ops', 'Desk'][n % 2]},0.50,{n}{n}.25" for n in range(1, 8)), "Bar,0.50,1.00")
    )
    assert (draft.questions, draft.dataset_block.settings["controls"]) == ([], [])


def test_an_extra_run_of_a_month_is_no_repeat_of_the_usual_one(drafted):
    lines = "Name,Amount\nAnn,1.50\nBob,2.25\n"
    _, problems = drafted(lines, "nomina_septiembre_2026.csv")
    assert problems(lines, "Nomina octubre_2026 (1).csv") == ""
    assert "`from_file_name`" in problems(lines, "nomina_paga_extra_octubre_2026.csv")


def test_another_clients_datev_batch_blocks(drafted):
    def batch(client):
        return f"EXTF;700;21;Buchungsstapel;13;;;RE;;;1001;{client}\n" + table("Text", "Tea,-1.50", "Pay,2.25").replace(
            ",", ";"
        )

    _, problems = drafted(batch(55003))
    assert (problems(batch(55003)), "no title says `55003`" in problems(batch(61200))) == ("", True)


def test_an_orders_later_lines_may_lack_its_currency(drafted):
    draft, _ = drafted(table("Currency,Total", "CAD,3.75,1.50", ",,2.25", "CAD,4.10,4.10"))
    assert all(each.settings.get("currency") != "" for each in draft.columns)


def test_a_total_within_a_sentence_is_asked_about(drafted):
    draft, _ = drafted("ID,Date,Amount\nA1,2026-03-14,1.50\nA7,2026-03-15,2.25\n#收入合计2笔共3.75元整\n")
    assert ["go unchecked" in each for each in draft.questions] == [True]


def standing_list(header, dated=""):
    lines = (f"1{n:02};Name{'ab' * n};{dated.format(day=n + 12, year=2010 + n)}{n}00,50" for n in range(1, 13))
    return "\n".join([header, *lines, ""])


@pytest.mark.parametrize("name", ["lonn.csv", "lonn_uke38.csv", "lonn_2026-09.csv"])
@pytest.mark.parametrize(
    "sample",
    [
        standing_list("Ansattnr;Navn;Lonn"),
        standing_list("Ansattnr;Navn;Ansatt;Lonn", "{day}.03.{year};"),
        standing_list("Lease ID;Tenant;Lease start;Rent", "{day}.03.{year};"),
    ],
    ids=["undated", "hired", "leased"],
)
def test_a_list_that_may_come_again_next_month_is_a_question(drafted, sample, name):
    draft, _ = drafted(sample, name)
    assert ["Is an equal line in a later file a new record?" in each for each in draft.questions] == [True]


def test_a_bare_identifier_beside_a_name_is_no_repeat_in_a_file_of_another_name(drafted):
    draft, _ = drafted(standing_list("ID;Name;Amount"), "pay_week38.csv")
    (pattern,) = (each.settings["from_file_name"] for each in draft.columns if each.name == "file_name")
    assert (draft.questions, draft.dataset_block.settings["key"]) == ([], ["id"])
    assert re.findall(pattern, "pay_week39.csv.gz") == ["pay_week39"]


def test_a_subtotal_with_no_label_is_told_from_the_grand_total(drafted):
    lines = [f"1000,A400,D{n},KR,2026-03-{n + 13},{n}.25,CHF" for n in range(1, 5)]
    sample = ["Company,Account,Document Number,Type,Date,Amount,Currency", *lines]
    draft, _ = drafted("\n".join([*sample, ",A400,,,,11.00,CHF", ",,,,,11.00,CHF", ""]).replace("A400", "400000"))
    subtotal, total = (control["trailer"] for control in draft.dataset_block.settings["controls"])
    assert ("account is null" in total, "account is null" in subtotal, "account" in subtotal) == (True, False, True)
