"""The report of a domain with two positions, and of more sign-offs than it lists."""

import pytest

from harness import column, dataset, money

pytestmark = pytest.mark.stories
HEADER = "id,day,side,amount\n"
POSITION = {"domain": "cash", "date": "day", "sums": ["amount_minor"]}


@pytest.fixture
def shops(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    for feed in ("till", "vault"):
        sandbox.feed(feed, dataset("paid", ["id", column("day", "date"), "side", money()]), on_failure="hold")
    sandbox.current("till", "paid", "by_shop", position=POSITION | {"by": ["id"]})
    sandbox.current("vault", "paid", "sides", position=POSITION | {"by": ["side"]})
    sandbox.deliver(
        "till", "d1", {"paid": HEADER + "".join(f"s{n},2026-09-{n % 15 + 1:02},,1.00\n" for n in range(45))}
    )
    sandbox.deliver("vault", "d1", {"paid": f"{HEADER}a,2026-09-15,bank,45.50\nb,2026-09-15,book,45.00\n"})
    sandbox.run_id = sandbox.publish().ok().json["run_id"]
    return sandbox


def sign(box, period):
    box.books.signoff("cash", period, by="Lena", run=box.run_id, reason="Enough")


def test_each_position_has_its_figures_and_its_restated_records_are_ranked_together(shops):
    assert "side: bank" in shops.books.report().markdown.partition("To sign: cash, September")[2]
    sign(shops, "2026-09")
    shops.deliver("till", "d2", {"paid": f"{HEADER}small,2026-09-02,,1.00\n"})
    shops.deliver("vault", "d2", {"paid": f"{HEADER}large,2026-09-02,bank,9000.00\n"})
    shops.publish().ok()
    records = shops.books.report().markdown.partition("largest change first")[2]
    assert records.index("id: large") < records.index("id: small")


def test_a_renamed_position_is_no_new_money_and_its_signed_sides_are_never_added(shops):
    sign(shops, "2026-09")
    (shops.root / "models/sides.sql").unlink()
    shops.current("vault", "paid", "renamed", position=POSITION | {"by": ["side"]})
    assert shops.run("check", "--json").json["positions"] == []
    shops.deliver("vault", "d2", {"paid": f"{HEADER}c,2026-10-01,bank,1.00\n"})
    moves = shops.run("check", "--json").json["positions"]
    assert {(each["model"], each["period"]) for each in moves} == {("renamed", "2026-10-01")}
    shops.publish().ok()
    signed = shops.books.report().markdown.partition("What was recorded")[2].partition("\n## ")[0]
    assert ("sides in INR: rows 2" in signed, "90.50" in signed) == (True, False)


def test_the_verdict_names_a_contradicted_day_that_is_not_among_the_signoffs_listed(shops):
    meta = {"crossfoot": {"owner": "lead", "key": ["id"]}}
    for day in range(1, 13):
        sign(shops, f"2026-09-{day:02}")
    found = "select id, day as event_date from {{ ref('by_shop') }} where id = 's0'"
    shops.write("tests/odd.sql", f"{{{{ config(severity='warn', meta={meta}) }}}} {found}")
    shops.publish().ok()
    verdict = shops.books.report().markdown.partition("\n## ")[0]
    assert verdict.count("has the figures that Lena signed") == verdict.count("cash, 1 Sep 2026, has") == 1


def test_each_rejected_feed_has_its_own_line_in_the_verdict(shops):
    shops.deliver("till", "d2", {"paid": HEADER + "".join(f"n{n},2026-09-02,,much\n" for n in range(150))})
    shops.deliver("vault", "d2", {"paid": f"{HEADER}c,2026-09-02,bank,more\n"})
    assert shops.publish().code == 5
    verdict = shops.books.report().markdown.partition("\n## ")[0]
    assert [f"cannot be read exactly: {feed} d2" in verdict for feed in ("till", "vault")] == [True, True]
