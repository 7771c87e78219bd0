"""What holds of any books. Each seed is an account, and a second model has the same rows in another order."""

import random
from collections import Counter, defaultdict
from datetime import date, timedelta

import pytest

from harness import Sandbox
from match_cases import declare, write_sides

ACCOUNTS, FIRST_DAY = 200, date(2026, 8, 15)
WORDS = ["", "", "Alder", "Birch", "Cedar", "reversal Alder", "inv 1001", "inv 1002", "cheque 7", "556677", "88-123-4"]


def random_side(chance, account, prefix):
    """Few amounts, days and words, so that every pass has rivals to tell apart."""
    days = chance.choice([3, 30])
    for number in range(chance.randrange(days + 4)):
        day, amount = FIRST_DAY + timedelta(chance.randrange(days)), chance.choice([-3, -1, 0, 1, 2, 3, 5]) * 1000
        amount += chance.choice([0, 0, 0, 0, 7])
        yield (
            f"{prefix}{account}.{number}",
            account,
            day,
            amount,
            chance.choice(["GBP"] * 5 + ["EUR"]),
            chance.choice(WORDS),
        )


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("random"))
    box.sides = {
        side: [row for seed in range(ACCOUNTS) for row in random_side(random.Random(f"{side}{seed}"), f"a{seed}", side)]
        for side in ("source", "target")
    }
    write_sides(box, *box.sides.values())
    for name in ("bank_lines", "cash_book"):
        box.model(
            f"other_{name}", f"{{{{ config(materialized='table') }}}} from {{{{ ref('{name}') }}}} order by md5(id)"
        )
    declare(box)
    declare(box, "shuffled", "ref('other_bank_lines'), ref('other_cash_book')")
    box.publish().ok()
    return box


def test_each_item_has_one_row_and_every_pass_has_found_something(books):
    expected = Counter((side, row[0]) for side, rows in books.sides.items() for row in rows)
    assert Counter(books.published("select side, key from cash")) == expected
    passes = {name for (name,) in books.published("select pass from cash where pass is not null")}
    automatic = {"zero", "reference", "reference_sums", "amount", "equal_items", "total", "reversal"}
    assert passes == automatic | {"rivals", "difference", "subset"}


def test_every_match_balances_within_one_account_and_currency(books):
    given = {(side, row[0]): row for side, rows in books.sides.items() for row in rows}
    for match in books.books.matches("cash", status=["matched", "suggested"]):
        rows = [(item.side, given[item.side, item.key]) for item in match.items]
        assert len({(row[1], row[4]) for _, row in rows}) == 1
        assert sum(row[3] if side == "source" else -row[3] for side, row in rows) == match.difference_minor
        assert match.difference_minor == 0 or match.pass_ == "difference"


def test_the_order_of_rows_changes_nothing(books):
    facts = "side, key, status, match_id, pass, suggestions, cleared_on"
    assert books.published(f"select {facts} from cash order by all") == books.published(
        f"select {facts} from shuffled order by all"
    )
    assert books.books.matches("cash", status="suggested") == books.books.matches("shuffled", status="suggested")


@pytest.mark.parametrize("period", ["2026-08-20", "2026-08-31", "2026-09-07", "2026-09-30"])
def test_the_statement_leaves_nothing_unexplained(books, period):
    balances = defaultdict(lambda: {"source": 0, "target": 0})
    for side, rows in books.sides.items():
        for _, account, day, amount, currency, _ in rows:
            if str(day) <= period:
                balances[account, currency][side] += amount
    found = {(each.group["account"], each.currency): each for each in books.books.statement("cash", period)}
    assert {name: {"source": s.source_balance, "target": s.target_balance} for name, s in found.items()} == balances
    for each in found.values():
        only = [sum(item.amount_minor for item in items) for items in (each.source_only, each.target_only)]
        assert each.source_balance - only[0] == each.target_balance - only[1]


def test_a_run_with_nothing_new_makes_and_ends_no_match(books):
    matched = "select side, key, match_id, pass, reason from cash where status = 'matched' order by all"
    before = books.published(matched)
    books.publish().ok()
    assert books.published(matched) == before
