"""Nobody waits for a run, and a run takes in what they did."""

import mishaps
from crossfoot import Books
from harness import column, dataset, money
from sites import Site

RULE = (
    "{{ config(severity='warn', meta={'crossfoot': {'domain': 'fees', 'owner': 'lead', 'key': ['id']}}) }}"
    "select id, amount_minor as delta_minor, 'INR' as currency from {{ ref('receipts') }}"
)


def test_an_acceptance_and_a_signoff_stand_and_the_run_takes_them_into_account(tmp_path, engine, monkeypatch):
    site = Site(tmp_path, *engine)
    site.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nfees,lead,Lena,true\n")
    site.feed(site.name, dataset("receipts", ["id", column("day", "date"), money()]))
    site.current(site.name, "receipts", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    site.write("tests/unusual.sql", RULE)
    site.deliver(site.name, "d1", {"receipts": "id,day,amount\na,2026-09-14,1.00\nb,2026-09-14,2.00\n"})
    first = site.publish().ok().json["run_id"]
    site.deliver(site.name, "d2", {"receipts": "id,day,amount\nb,2026-09-14,5.00\n"})
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    books = Books(site.root, target=site.engine, vars=getattr(site, "variables", {}))

    with mishaps.paused(site, "after stage", tmp_path / "pause") as results:
        for found in books.exceptions():
            assert books.accept(found.key, by="Lena", reason="Agreed").status == "accepted"
        books.signoff("fees", "2026-09", by="Lena", run=first, reason="d2 is a correction")
        assert books.status().last_run.outcome == "running"
    assert "has moved" in "".join(results[0].ok().json["notices"])

    statuses = {found.subject["id"]: found.status for found in books.exceptions(status=["open", "accepted"])}
    assert statuses == {"a": "accepted", "b": "open"}
    assert [(each.signed, each.current) for each in books.restatements()] == [(300, 600)]
    assert site.ask("verify")["ok"]
