"""camt.053, MT940, BAI2 and OFX give the same rows, and a damaged one gives none."""

from datetime import date

import duckdb
import pytest

from bank_files import WRITERS, Statement, bai2, camt, camt_entry, mt940, ofx
from crossfoot.base.failures import UsageError
from crossfoot.intake.reader import limits
from drafts import draft_of
from harness import public_data

MONDAY = Statement(14, "-10.00", [("1250.00", "INV1041", "Fish & chips, twice"), *[("-4.50", "", "Parking")] * 2])
OTHER = Statement(14, "7.00", [("-4.50", "", "Parking")], account="GB00TEST2")
PUBLIC = {
    "camt053.v2.multi.statement.xml": (2, 185),
    "asnb.940.txt": (8, 5694),
    "mbank.sta": (3, 3),
    "sepa_mt9401.sta": (97, -926913590),
    "nwb_example.bai2": (5, -2676),
    "svb_us_example.bai2": (2, 1395996),
    "checking.ofx": (3, -5950),
    "bank_medium.ofx": (3, -34527),
    "suncorp.ofx": (1, -1685),
    "anzcc.ofx": (1, -550),
}


@pytest.fixture
def read(tmp_path):
    """The given columns of a file's entries, read by the draft of a sample, or else its problems."""

    def read(text, columns="amount_minor", sample=None):
        _, problems = draft_of(db, tmp_path, sample or text, "statement.dat")
        return problems(text) or db.sql(f"select {columns} from trial order by _line").fetchall()

    with duckdb.connect() as db:
        yield read


@pytest.mark.parametrize("write", WRITERS.values())
def test_each_format_gives_the_same_entries(read, write):
    found = read(write(MONDAY, OTHER), "account, booked_on, amount_minor, currency, reference, narrative, id")
    day = date(2026, 9, 14)
    assert [row[:-1] for row in found] == [
        ("GB00TEST1", day, 125000, "GBP", "INV1041", "Fish & chips, twice"),
        *[("GB00TEST1", day, -450, "GBP", None, "Parking")] * 2,
        ("GB00TEST2", day, -450, "GBP", None, "Parking"),
    ]
    assert len({row[-1] for row in found}) == 4
    assert read(write(MONDAY), "id") == [row[-1:] for row in found[:3]]
    assert "`values`" in read(write(OTHER), sample=write(MONDAY))


@pytest.mark.parametrize("write", WRITERS.values())
def test_a_file_that_is_cut_before_its_last_balance_is_refused(read, write):
    whole = write(MONDAY)
    for end in range(0, len(whole) - 20, len(whole) // 12):
        assert isinstance(read(whole[:end], sample=whole), str), end


def test_only_booked_entries_count_and_a_reversal_goes_the_way_that_it_says(read):
    more = camt_entry(MONDAY, "99.00", "", "Soon", status="PDNG")
    more += camt_entry(MONDAY, "4.50", "", "Back", more="<RvslInd>true</RvslInd>")
    assert read(camt(MONDAY, more=more))[2:] == [(-450,), (450,)]
    assert read(mt940(MONDAY).replace("0914C1250", "0914RCR1250").replace("0914D4", "0914RD4")) == [
        (-125000,),
        (450,),
        (450,),
    ]
    assert read(ofx(MONDAY).replace("OTHER", "HOLD", 1)) == [(-450,), (-450,)]


def test_the_days_and_the_numbered_parts_of_mt940(read):
    text = mt940(Statement(14, "0", [("1.00", "", "166?00GUTSCHRIFT?20EREF+R-7?21SVWZ+Mie\r\nte?32Erle Gm?33bH")]))
    assert read(text.replace(":61:2609140914", ":61:2612310102"), "booked_on, value_on, reference, counterparty") == [
        (date(2027, 1, 2), date(2026, 12, 31), "R-7", "Erle GmbH")
    ]
    for day in ("29", "30"):
        assert read(text.replace(":61:2609140914", f":61:2702{day}02{day}"), "booked_on") == [(date(2027, 2, 28),)]


def test_bai2_amounts_have_their_currencys_places(read):
    assert read(bai2(MONDAY).replace("GBP", "JPY"))[0] == read(bai2(MONDAY).replace("GBP", "KWD"))[0] == (125000,)


SUMMARY = "<TxsSummry><TtlDbtNtries><NbOfNtries>2</NbOfNtries><Sum>9.50</Sum></TtlDbtNtries></TxsSummry>"


@pytest.mark.parametrize(
    ("write", "old", "new", "words"),
    [
        (camt, "</Stmt>", f"{SUMMARY}</Stmt>", "gives 9.50 as the sum of its debits, and has 9.00"),
        (camt, "<Document", '<!DOCTYPE d [<!ENTITY e SYSTEM "other.xml">]><Document', "DOCTYPE"),
        (camt, "BkToCstmrStmt", "BkToCstmrAcctRpt", "camt.052"),
        (camt, "<CdtDbtInd>CRDT</CdtDbtInd><Sts>", "<Sts>", "CdtDbtInd"),
        (camt, "1250.00", "1,250.00", "not an amount"),
        (mt940, ":28C:1", ":34F:GBP0,", "MT942"),
        (mt940, "0914C1250", "0914X1250", "is not an entry"),
        (bai2, "16,699,450,Z,,,Parking\n", "", "the account's control total"),
        (bai2, "BANK,1,", "BANK,4,", "a test"),
        (bai2, "16,399", "16,720", "which way"),
        (ofx, "<TRNAMT>-4.50", "<TRNAMT>-4.50<CURRENCY><CURRATE>0.8<CURSYM>USD</CURRENCY>", "another currency"),
        (ofx, "<FITID>", "<CORRECTFITID>1<FITID>", "corrects"),
    ],
)
def test_what_is_in_doubt_is_refused(read, write, old, new, words):
    assert words in read(write(MONDAY).replace(old, new), sample=write(MONDAY))


def test_debits_with_no_sign_are_refused(read):
    with pytest.raises(UsageError, match="a DEBIT has no minus"):
        read(ofx(MONDAY).replace("OTHER", "DEBIT").replace("-4.50", "4.50"))


def test_a_file_past_the_limit_is_refused_unread(read, monkeypatch):
    monkeypatch.setitem(limits.BANK_FILE_BYTES, "camt.053", len(camt(OTHER)))
    assert "over the limit" in read(camt(MONDAY), sample=camt(OTHER))


@pytest.mark.parametrize("name", PUBLIC)
def test_a_real_statement_has_the_total_that_was_worked_out_apart(read, name):
    amounts = [amount for (amount,) in read((public_data("bank-formats") / name).read_bytes())]
    assert (len(amounts), sum(amounts)) == PUBLIC[name]


def test_an_intraday_bai2_is_refused(read):
    assert "a day so far" in read(bai2(MONDAY).replace("GBP,2/", "GBP,3/"), sample=bai2(MONDAY))


def test_a_returned_payment_names_the_party_that_it_was_for(read):
    returned = "<Cdtr><Nm>Birch</Nm></Cdtr></RltdPties><RtrInf><Rsn><Cd>AC04</Cd></Rsn></RtrInf>"
    text = camt(Statement(14, "0", [("5.00", "", "Back")])).replace("</RltdPties>", returned)
    assert read(text, "counterparty") == [("Birch",)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("/NAME/Elm B.V. H/O Ash/REMI/x/EREF/2026/12/77", ("2026/12/77", "Elm B.V. H/O Ash")),
        ("166?20EREF+INV8?21December?32Elm", ("INV8", "Elm")),
        ("/EREF/NOTPROVIDED//CNTP/NL01/BANK/Elm///REMI/STRD/CUR/62345/", ("62345", "Elm")),
    ],
)
def test_an_mt940_text_gives_its_whole_reference_and_name(read, text, found):
    assert read(mt940(Statement(14, "0", [("5.00", "", text)])), "reference, counterparty") == [found]
