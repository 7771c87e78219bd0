"""A withdrawal reopens the matches that rested on it. An erasure reopens none."""

import pytest

from harness import column, dataset, money
from way_back_story import WHO, files_with

pytestmark = pytest.mark.stories
HEADER = "id,day,amount,narrative\n"
MATCHING = {"domain": "treasury", "owner": "accountant", "key": "id", "amount": "amount_minor", "date": "day"}


def test_matches_and_acceptances_after_an_erasure_and_a_withdrawal(sandbox):
    books, lines = sandbox.books, ["id", column("day", "date"), money(), column("narrative", personal=True)]
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\ntreasury,accountant,asha,true\n")
    for side in ("bank", "book"):
        sandbox.feed(side, dataset("lines", lines), domain="treasury")
        sandbox.current(side, "lines", alias=side)
    sandbox.model(
        "cash",
        "{{ crossfoot.match(ref('bank'), ref('book')) }}",
        publish=True,
        matching=MATCHING | {"text": ["narrative"]},
    )
    sandbox.write(
        "tests/large.sql",
        "{{ config(severity='warn', meta={'crossfoot': {'domain': 'treasury', 'owner': 'accountant', 'key': ['id']}})"
        "}} select id, narrative from {{ ref('bank') }} where amount_minor > 50000",
    )
    paid = "B1,2026-09-01,900.00,Quixote INV20261\nB2,2026-09-02,7.00,Zenobia gift\nB3,2026-09-03,1.00,Ygraine fee\n"
    sandbox.deliver("bank", "1", {"lines": HEADER + paid})
    sandbox.deliver("book", "1", {"lines": HEADER + "C1,2026-07-01,900.00,INV20261\n"})
    sandbox.deliver("book", "2", {"lines": HEADER + "C2,2026-09-02,8.00,Donation\n"})
    sandbox.publish().ok()
    books.add_match("cash", source="B2", target="C2", by="asha", reason="A fee")
    books.accept(books.exceptions(rule="large")[0].key, by="asha", reason="Known")
    run = sandbox.publish().ok().json["run_id"]
    books.signoff("treasury", "2026-09", by="asha", run=run, reason="agreed")

    def matched():
        return sandbox.published("select key, pass, match_id from cash where status = 'matched' order by key")

    before = matched()
    assert [key for key, *_ in before] == ["B1", "B2", "C1", "C2"]
    for key in ("B1", "B2", "B3"):
        sandbox.ask("erase", "bank.lines", "--key", f"id={key}", *WHO)
    sandbox.publish().ok()
    assert (matched(), [each.status for each in books.signoffs()]) == (before, ["signed"])
    assert [each.status for each in books.exceptions(rule="large", status="accepted")] == ["accepted"]
    assert not files_with(sandbox.home.rglob("*"), ["Quixote", "Zenobia", "Ygraine"])

    sandbox.ask("withdraw", "book", "2", *WHO)
    sandbox.publish().ok()
    assert (matched(), [each.status for each in books.signoffs()]) == (before[::2], ["restated"])
    assert "C2 of book is no longer there" in sandbox.published("select reason from cash where key = 'B2'")[0][0]
