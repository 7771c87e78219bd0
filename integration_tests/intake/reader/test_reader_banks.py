"""Six banks' own exports, read by declaration alone. The files are not part of this repository."""

from datetime import date

import pytest

from harness import REPO
from reader_cases import declare, load, money, text, typed

FOLDER = REPO.parent / "shared" / "data" / "bank-statements"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the banks' files are not beside this checkout")

BANKS = {
    "austrian_example.csv": (
        [
            typed("day", "date", header="column3"),
            text("currency", header="column6"),
            money(header="column5", currency=None, currency_column="currency"),
        ],
        {"has_header": False},
        (13, -14957, date(2014, 1, 22)),
    ),
    "extratofake.csv": (
        [
            typed("day", "date", header="Data"),
            text("details", header="Histórico"),
            money(header="Valor", currency="BRL"),
        ],
        {"encoding": "windows-1252"},
        (23, 90500, date(2012, 10, 31)),
    ),
    "nationwide.csv": (
        [typed("day", "date", header="column1"), money(debit="column4", credit="column5", currency="GBP")],
        {"has_header": False},
        (4, 36023, date(2013, 11, 7)),
    ),
    "some_other.csv": (
        [text("kind"), typed("day", "date"), text("details"), money()],
        {"has_header": False},
        (9, 695457, date(2011, 12, 24)),
    ),
    "invalid_header_example.csv": (
        [typed("day", "date", header="Date de l'opération"), money(header="Montant de l'opération", currency="EUR")],
        {"controls": [{"title": "column1 = '0234500012345678'", "count": "column4"}]},
        (2, 4190, date(2016, 2, 19)),
    ),
    "test_BOI_TransactionExport.csv": (
        [typed("day", "date", header="Date"), money(debit="Debit", credit="Credit", currency="EUR")],
        {},
        (27, -41961, date(2017, 9, 1)),
    ),
}


def read_bank(name):
    columns, settings, _ = BANKS[name]
    return load(declare(*columns, **settings), {name: FOLDER / name})


@pytest.mark.parametrize("name", BANKS)
def test_count_net_and_first_day(name):
    result = read_bank(name)
    assert (result.reading.rows, sum(result.values("amount")), result.values("day")[0]) == BANKS[name][2]


def test_a_title_that_claims_more_rows_than_the_file_holds_reaches_the_gate():
    assert read_bank("invalid_header_example.csv").values("_count", control=0) == [36]
