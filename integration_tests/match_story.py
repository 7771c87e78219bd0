"""A made-up bank account and its books, from a first run to a restated month."""

from harness import column, dataset, money
from match_cases import declare

BALANCE = column("balance_minor", "bigint", header="balance", currency="GBP", units="major")
COLUMNS = ["id", column("day", "date"), "narrative", money(currency="GBP")]
OPENING = {"day": "2026-08-31", "source_minor": 100_000, "target_minor": 93_000}
BANK = """b1,2026-09-02,CHQ 000101,-70.00,930.00
b2,2026-09-03,DD GYM,-45.00,885.00
b3,2026-09-04,ACCOUNT FEE,-6.00,879.00
b4,2026-09-10,FPS 556677,985.00,1864.00
b5,2026-09-15,CASH,20.00,1884.00
b6,2026-09-22,SHOP,-12.00,1872.00
b7,2026-09-30,INTEREST,1.00,1873.00"""
BOOKS = """c2,2026-09-03,Gym,-45.00
c4,2026-09-08,Sale 556677,1000.00
c5,2026-09-14,Raffle,20.00
c6,2026-09-16,Cakes,20.00
c7,2026-09-22,Paper,-12.00
c8,2026-09-28,Cheque 102,-300.00
c9,2026-09-20,Charges,-5.00"""


def set_up(box, name="x", **settings):
    """`name` keeps its feeds apart from others' on a server."""
    proof = {"column": "balance_minor", "of": "amount_minor"}
    box.feed(f"{name}_bank", dataset("lines", [*COLUMNS, BALANCE], balance=proof), timezone="UTC")
    box.feed(f"{name}_books", dataset("lines", COLUMNS), timezone="UTC")
    box.current(f"{name}_bank", "lines", "bank_lines")
    box.current(f"{name}_books", "lines", "cash_book")
    box.write(
        "seeds/brought_forward.csv", "side,key,day,amount_minor,narrative\ntarget,c1,2026-08-29,-7000,Cheque 101\n"
    )
    sides = "ref('bank_lines'), ref('cash_book'), open_items=ref('brought_forward')"
    declare(box, sides=sides, **{"by": [], "opening": OPENING, "carry_days": 20} | settings)
    deliver(box, name, "2026-10-01", BANK, BOOKS)


def deliver(box, name, day, bank=None, books=None):
    for feed, header, lines in (("bank", ",balance", bank), ("books", "", books)):
        if lines:
            files = {"lines": f"id,day,narrative,amount{header}\n{lines}\n"}
            box.deliver(f"{name}_{feed}", day, files, created=f"{day}T06:00:00Z")


def listed(box):
    """Each match, suggestion and open item by its keys."""
    found = box.ask("matches", "list", "cash")
    return {" ".join(item["key"] for item in each["source"] + each["target"]): each for each in found}


def statement(box, period):
    (found,) = box.ask("statement", "cash", period)
    assert found["unexplained"] == 0
    outstanding = ([item["key"] for item in found[side]] for side in ("source_only", "target_only"))
    return found["source_balance"], *outstanding, found["differences"], found["target_balance"]


def play(box, name="x"):
    set_up(box, name)
    first_run = box.publish().ok().json["run_id"]
    first = listed(box)
    assert {keys: each["status"] for keys, each in first.items() if each["status"] != "open"} == {
        **dict.fromkeys(("b1 c1", "b2 c2", "b6 c7"), "matched"),
        **dict.fromkeys(("b4 c4", "b5 c5", "b5 c6"), "suggested"),
    }
    assert statement(box, "2026-09") == (187_300, ["b3", "b4", "b5", "b7"], ["c4", "c5", "c6", "c9", "c8"], 0, 160_800)
    assert {each["subject"]["key"] for each in box.ask("exceptions", "list")} == {"b3", "c4"}

    box.ask(
        "matches", "confirm", "cash", first["b4 c4"]["match_id"][:8], "--by", "Asha", "--reason", "Their bank's fee"
    )
    box.ask("matches", "reject", "cash", first["b5 c5"]["match_id"], "--by", "Asha")
    box.ask("matches", "undo", "cash", first["b6 c7"]["match_id"], "--by", "Meera")
    box.ask("matches", "add", "cash", "--source", "b3", "b7", "--target", "c9", "--by", "Asha")

    # Next week's equal debit is nearer to the first one's entry than to anything else.
    deliver(box, name, "2026-10-06", "b8,2026-10-05,CHQ 000102,-300.00,1573.00", "c10,2026-09-04,Gym,-45.00")
    second_run = box.publish().ok().json["run_id"]
    second = listed(box)
    assert {keys: each["pass"] for keys, each in second.items()} == {
        "b1 c1": "reference", "b2 c2": "amount", "b8 c8": "reference", "b4 c4": "confirmed", "b3 b7 c9": "manual",
        "b5 c6": "rivals", "c5": None, "b6": None, "c7": None, "c10": None,
    }  # fmt: skip
    september = (187_300, ["b5", "b6"], ["c10", "c5", "c6", "c7", "c8"], -1_500, 156_300)
    assert statement(box, "2026-09") == september
    assert statement(box, "2026-10")[:3] == (157_300, ["b5", "b6"], ["c10", "c5", "c6", "c7"])
    signed = box.ask("signoff", "treasury", "2026-09", "--by", "Meera", "--run", second_run)
    assert {each["measure"]: each["value"] for each in signed["totals"]} == {
        "source_balance_minor": 187_300, "source_only_minor": 800, "target_only_minor": -31_700,
        "differences_minor": -1_500, "target_balance_minor": 156_300,
    }  # fmt: skip

    # What clears in October leaves September as it was signed.
    deliver(box, name, "2026-10-08", "b9,2026-10-07,DD GYM,-45.00,1528.00")
    box.publish().ok()
    box.ask("matches", "add", "cash", "--source", "b9", "--target", "c10", "--by", "Asha")
    box.publish().ok()
    assert (statement(box, "2026-09"), box.ask("signoffs")[0]["status"]) == (september, "signed")

    deliver(box, name, "2026-10-09", books="c9,2026-09-20,Charges,-8.00")
    box.publish().ok()
    last = listed(box)
    assert last["b3"]["reason"].startswith(
        "Its match by hand was reopened: item c9 of cash book has changed its amount."
    )
    moved = {each["measure"]: each["delta"] for each in box.ask("restatements")}
    assert moved == {"source_only_minor": -500, "target_only_minor": -800, "target_balance_minor": -300}
    assert box.ask("replay", first_run)["identical"]
    assert box.ask("replay", second_run)["identical"]
    assert box.ask("verify")["ok"]
