"""Made-up bank lines and book lines. Each case is an account of one model, so one build judges them all."""

import csv
import io
from dataclasses import dataclass, field

MATCHING = {"domain": "treasury", "owner": "accountant", "key": "id", "amount": "amount_minor", "date": "day"}
MATCHING |= {"text": ["narrative"], "by": ["account"]}
ROLES = "domain,role,person,may_sign\ntreasury,accountant,Asha,false\ntreasury,lead,Meera,true\n*,clerk,Carl,false\n"


@dataclass
class Case:
    """A side is lines of `day amount text`, parted by `;`. The bank's are called a, b, c, and the books' 1, 2, 3."""

    bank: str
    books: str
    matched: dict = field(default_factory=dict)
    """The items of each match, and its pass."""
    suggested: dict = field(default_factory=dict)
    """The same for each suggestion. None where any will do."""


def many(line, count):
    return "; ".join(line.format(n=n, day=n + 1) for n in range(count))


CASES = {
    "reference": Case("20 500 NEFT/INV20260042/X", "2 500 Invoice 2026-0042", {"a1": "reference"}),
    "spaced": Case("20 500 RF18 5390 0754", "2 500 ref 1853900754", {"a1": "reference"}),
    "piece": Case("20 500 FPS/77120455/0001", "2 500 order 77120455-A", {"a1": "reference"}),
    "code": Case("20 500 PAYOUT AB-12-CD", "2 500 batch ab12cd", {"a1": "reference"}),
    "cheque": Case("28 -90 CHQ 000104", "1 -90 Cheque no. 104", {"a1": "reference"}),
    "reference_beats_nearness": Case("9 70 X 556677", "1 70 sale 556677; 9 70 cash", {"a1": "reference"}),
    "year": Case("1 70 RENT 2026", "25 70 Fees 2026"),
    "date_and_amount": Case("1 70 PAID 01/09/2026 70.00", "25 70 of 01/09/2026 70.00"),
    "series": Case("1 70 ORD-5555-001", "25 70 ORD-5555-002"),
    "common_token": Case(many("1 10{n} ACC 12345678", 5), "25 100 to 12345678; " + many("25 7{n} 12345678", 4)),
    "one_to_many": Case("9 300 BATCH 88123", "1 100 r 88123; 2 200 r 88123", {"a12": "reference_sums"}),
    "many_to_one": Case("9 100 PART 88123; 20 200 REST 88123", "1 300 r 88123", {"ab1": "reference_sums"}),
    "many_to_many": Case("9 110 88123; 9 190 88123", "1 100 88123; 1 200 88123", {"ab12": "reference_sums"}),
    "listed": Case("19 300 INV 1003 1001", "1 100 Invoice 1001; 2 200 Invoice 1003", {"a12": "reference_sums"}),
    "big_batch": Case("9 90 DEP 88123", many("1 10 r 88123", 9), {"a123456789": "reference_sums"}),
    "before": Case("8 -45 SHOP", "10 -45 Stationery", {"a1": "amount"}),
    "after": Case("15 -45 SHOP", "10 -45 Stationery", {"a1": "amount"}),
    "last_weeks": Case(
        "8 -45 GYM 445566; 15 -45 GYM 445566", "1 -45 Gym 445566; 15 -45 Gym 445566", {"b2": "amount"}, None
    ),
    "by_name": Case("9 -45 ALDER; 9 -45 BIRCH", "8 -45 Birch; 8 -45 Alder", {"a2": "amount", "b1": "amount"}),
    "one_known_name_differs": Case("9 -45 ALDER; 1 -7 BIRCH", "8 -45 Birch", suggested={"a1": "rivals"}),
    "known_names_differ": Case("9 -45 ALDER; 1 -7 BIRCH", "8 -45 Birch; 20 -8 Alder", suggested={"a1": "rivals"}),
    "rivals": Case("10 -45 X", "10 -45 one; 12 -45 two", suggested={"a1": "rivals", "a2": "rivals"}),
    "invoices_disagree": Case("10 45 ALDER INV-1001", "10 45 Alder invoice 1002"),
    "under_one_account": Case("10 45 ACC 55512 INV 1001", "10 45 Acc 55512 inv 1002"),
    "numbers_disagree": Case("10 45 REF 111222", "10 45 ref 333444"),
    "unpresented_cheque": Case("11 -500 DD HARBOUR INSURANCE", "10 -500 Cheque 000317 plumber"),
    "letters_disagree": Case("10 45 LARCH INV 8101A", "10 45 Invoice 8101B"),
    "cheques_disagree": Case("10 -45 CHQ 000360", "10 -45 Cheque Thomas 361"),
    "cheque_is_no_invoice": Case("28 -45 CHQ 001050", "5 -45 Invoice 1050 Dunn"),
    "paid_another_way": Case("10 -45 CHQ 000412", "10 -45 Standing order Oakfield", suggested={"a1": "rivals"}),
    "cheque_that_the_books_do_not_name": Case("10 -45 CHQ 000412", "9 -45 Oakfield", {"a1": "amount"}),
    "months_disagree": Case("10 45 RAY OCTOBER", "10 45 Ray November", suggested={"a1": "rivals"}),
    "card_and_postcode": Case("1 -45 CARD 4421 ALDER LS11AB", "20 -45 Card 4421 Birch LS11AB"),
    "mandate": Case("2 -45 DD LEX 7731902", "30 -45 Lex lease 7731902", suggested={"a1": "rivals"}),
    "one_purchase": Case("10 -60 CARD HOTEL", "9 -10 Ana; 9 -20 Bo; 9 -30 Cyd", suggested={"a123": "subset"}),
    "two_firms_with_one_number": Case("1 5 x", "9 80 Willow invoice 5120; 10 -80 Yew invoice 5120"),
    "entered_and_taken_back": Case("1 5 x", "9 80 Willow 5120; 10 -80 Willow 5120", {"12": "reversal"}),
    "checks_disagree": Case("10 -45 CHECK 987", "10 -45 Ck 988 Hale"),
    "ach_is_no_wire": Case("10 -45 ACH DEBIT X", "10 -45 Wire to Hale", suggested={"a1": "rivals"}),
    "zip_code": Case("1 -45 OIL HOUSTON TX 77002", "20 -45 Water Houston TX 77002"),
    "another_checks_void": Case("1 5 x", "9 -80 Check 10453 Hale; 10 80 Void check 10454 Hale"),
    "own_numbers": Case("10 45 FPS 8837261190", "10 45 JE 4471", {"a1": "amount"}),
    "spoken_for": Case("10 95 X 556677", "1 200 sale 556677; 10 95 cash", suggested={"a2": "rivals"}),
    "parking": Case("9 -3 PARKING; 9 -3 PARKING", "8 -3 Parking; 9 -3 Parking", {"ab12": "equal_items"}),
    "nameless_pair": Case("9 -3 POS; 9 -3 POS", "8 -3 Meter; 9 -3 Meter", {"ab12": "equal_items"}),
    "one_short": Case("9 -3 POS; 9 -3 POS", "9 -3 Meter", suggested={"a1": "rivals", "b1": "rivals"}),
    "daily": Case(
        many("{day} -3 TOLL", 7),
        many("{day} -3 Toll", 7),
        {a + n: "equal_items" for a, n in zip("abcdefg", "1234567", strict=True)},
    ),
    "reversal": Case("9 -80 ATM LEEDS; 12 80 REVERSAL ATM LEEDS", "1 5 x", {"ab": "reversal"}),
    "void_and_paid_again": Case(
        "12 -80 DD 1", "9 -80 Alder; 10 80 Void Alder; 11 -80 Alder", {"12": "reversal", "a3": "amount"}
    ),
    "opposites_are_not_reversals": Case("9 -80 ALDER; 9 80 BIRCH", "1 5 x"),
    "days_total": Case("10 60 CASH IN", "9 10 Ana; 9 20 Bo; 9 30 Cyd", {"a123": "total"}),
    "total_of_a_first_word": Case(
        "9 -60 BACS PAYROLL", "9 -10 Wages Ann; 9 -20 Wages Bo; 9 -30 Wages Cy; 9 -7 Stamps", {"a123": "total"}
    ),
    "total_of_a_name": Case("10 30 ACQUIRER", "9 10 Till; 9 20 Till; 9 7 Grant", {"a12": "total"}),
    "two_days_with_one_total": Case("10 30 CASH IN", "8 10 Ana; 8 20 Bo; 9 5 Cyd; 9 25 Dee", suggested=None),
    "zero": Case("9 0 NIL", "1 5 x", {"a": "zero"}),
    "less_a_fee": Case("20 985 X 556677", "1 1000 sale 556677", suggested={"a1": "difference"}),
    "pennies": Case("9 99.98 X", "8 100 sale", suggested={"a1": "difference"}),
    "too_different": Case("9 80 ALDER", "8 100 Alder"),
    "subset": Case("10 60 X", "6 10 Ana; 7 20 Bo; 8 30 Cyd; 9 7 Dee", suggested={"a123": "subset"}),
    "text_stays_text": Case('9 -45 O\'Neil {{ x }} %s \\ "q" é', "9 -45 =SUM(1) O'Neil", {"a1": "amount"}),
}


def lines_of(text, names):
    for name, line in zip(names, text.split("; "), strict=False):
        day, amount, narrative = line.split(" ", 2)
        yield name, f"2026-09-{int(day):02}", round(float(amount) * 100), narrative


def as_seed(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [("id", "account", "day", "amount_minor", "currency", "narrative"), *rows]
    )
    return text.getvalue()


def write_sides(box, bank, books):
    """Each is rows of a seed."""
    types = {"id": "varchar", "account": "varchar", "day": "date", "amount_minor": "bigint", "narrative": "varchar"}
    seeds = [{"name": name, "config": {"column_types": types}} for name in ("bank_lines", "cash_book")]
    box.write("seeds/sides.yml", {"seeds": seeds})
    box.write("seeds/bank_lines.csv", as_seed(bank))
    box.write("seeds/cash_book.csv", as_seed(books))


def declare(box, name="cash", sides="ref('bank_lines'), ref('cash_book')", **settings):
    box.write("seeds/crossfoot_roles.csv", ROLES)
    box.write(f"models/{name}.sql", f"{{{{ crossfoot.match({sides}) }}}}")
    meta = {"crossfoot": {"publish": True, "matching": MATCHING | settings}}
    box.write(f"models/{name}.yml", {"models": [{"name": name, "config": {"meta": meta}}]})


def write_cases(box, cases):
    bank, books = (
        [
            (f"{account}:{name}", account, day, amount, "GBP", narrative)
            for account, case in cases.items()
            for name, day, amount, narrative in lines_of(getattr(case, side), names)
        ]
        for side, names in (("bank", "abcdefghi"), ("books", "123456789"))
    )
    write_sides(box, bank, books)


def check(name, case, listed):
    """`listed` is what `matches list --json` gives."""
    found = {"matched": {}, "suggested": {}, "open": {}}
    for each in (each for each in listed if each["group"]["account"] == name):
        sides = (sorted(item["key"][-1] for item in each[side]) for side in ("source", "target"))
        found[each["status"]]["".join(name for side in sides for name in side)] = each["pass"]
        assert each["reason"].endswith(".")
    assert found["matched"] == case.matched, name
    assert case.suggested is None or found["suggested"] == case.suggested, name
