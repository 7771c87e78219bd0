"""When a part of a month is incomplete, for feeds that only names date and for other loaders' tables."""

from datetime import UTC, datetime, timedelta

import pytest

from harness import column, dataset, money, part_of_the_evidence

pytestmark = pytest.mark.stories
ROLES = "domain,role,person,may_sign\n*,lead,Lena,true\n"


def add_feed(box, name, *days):
    box.feed(name, dataset("paid", ["id", column("day", "date"), money()]))
    box.current(name, "paid", f"{name}_paid", position={"domain": name, "date": "day", "sums": ["amount_minor"]})
    for day in days:
        deliver(box, name, day)


def deliver(box, feed, day, folder=None):
    box.deliver(feed, folder or day, {"paid": f"id,day,amount\n{day},{day},1.00\n"})


def test_a_feed_is_placed_in_time_by_the_names_that_have_a_date(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", ROLES)
    add_feed(sandbox, "early", "2026-09-25", "2026-09-26", "2026-09-27")
    deliver(sandbox, "early", "2026-09-01", "000-opening")
    add_feed(sandbox, "holed", "2026-03-01", "2026-03-02", "2026-03-03", "2026-09-29", "2026-09-30")
    sandbox.ask("skip", "holed", "2026-03-02", "--by", "Lena", "--reason", "Garbled")
    run = sandbox.publish().ok().json["run_id"]
    books = sandbox.books
    assert books.review("early", "2026-09").missing == ["early has nothing imported since 2026-09-27"]
    assert (books.review("holed", "2026-09").missing, len(books.review("holed", "2026-03").missing)) == ([], 1)

    receipt = books.signoff("holed", "2026-09", by="Lena", run=run).signoff
    deliver(sandbox, "holed", "2026-10-01")
    again = books.signoff("holed", "2026-09", by="Lena", run=run)
    assert (again.signoff, again.already_signed) == (receipt, True)


def test_a_tables_freshness_is_by_the_business_day_and_as_of_the_signing(sandbox, monkeypatch):
    """Business days are Kolkata's, so 19:00 UTC on the 30th is already October."""
    sandbox.write("seeds/crossfoot_roles.csv", ROLES)
    add_feed(sandbox, "fees", "2026-09-30")
    loads = {
        "before": "timestamp '2026-09-30 17:00'",
        "after": "timestamp '2026-09-30 19:00'",
        "dated": "date '2026-09-30'",
    }
    hours = (datetime.now(UTC) - datetime(2026, 9, 29, tzinfo=UTC)) // timedelta(hours=1)
    tables = []
    for name, loaded in loads.items():
        query = f"select max({loaded}), max({{{{ adapter.quote(var('tested', 'day')) }}}}) from {{{{ this }}}}"
        freshness = {"loaded_at_query": query, "freshness": {"warn_after": {"count": hours, "period": "hour"}}}
        tables.append({"name": name, "config": freshness | {"meta": {"external_location": "days.csv"}}})
        position = {"domain": name, "date": "day", "sums": []}
        sandbox.model(f"{name}_days", f"from {{{{ source('erp', '{name}') }}}}", publish=True, position=position)
    sandbox.write("days.csv", "day\n2026-09-30\n")
    sandbox.write("models/erp.yml", {"sources": [{"name": "erp", "tables": tables}]})
    sandbox.publish().ok()

    def stale():
        return [name for name in loads if sandbox.books.review(name, "2026-09").missing]

    assert stale() == []
    monkeypatch.setattr("crossfoot.evidence.positions.coverage.now", lambda: datetime.now(UTC) + timedelta(3))
    assert stale() == ["before", "dated"]


def test_the_day_before_a_window_has_no_bridge_of_what_the_cut_off_took_from_it(sandbox):
    lines = "".join(f"{day},2026-09-{day}T23:50:00+05:30,1.00\n" for day in range(12, 18))
    for feed in ("gateway", "books"):
        sandbox.feed(feed, dataset("paid", ["id", column("paid_at", "timestamptz"), money()]))
        sandbox.current(feed, "paid", f"{feed}_paid")
        sandbox.deliver(feed, "d1", {"paid": f"id,paid_at,amount\n{lines}"}, created="2026-09-18T06:00:00+05:30")
    arguments = {"compare_to": "ref('gateway_paid')", "key": ["id"], "event_time": "paid_at", "window_days": 3}
    rule = {"crossfoot.records_match": {"arguments": arguments}}
    sandbox.write("models/rules.yml", {"models": [{"name": "books_paid", "data_tests": [rule]}]})
    sandbox.publish("--vars", "{crossfoot_business_day: {timezone: Asia/Kolkata, cutoff: '23:45'}}").ok()
    totals = {each.day.day: each.to_business_day[-1].amount_minor for each in sandbox.books.bridges().bridges}
    assert totals == {15: 100, 16: 100, 17: 100}


def test_a_record_crosses_a_months_end_by_its_business_days_before_or_after_signing(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", ROLES)
    times = {
        "gateway": ("08-31T21:55", "08-31T23:58", "08-31T10:00"),
        "books": ("08-31T22:05", "09-01T00:02", "08-31T10:00"),
    }
    for feed, own in times.items():
        sandbox.feed(feed, dataset("paid", ["id", column("paid_at", "timestamptz"), money()]))
        lines = "".join(f"{n},2026-{at}:00+05:30,{n}.00\n" for n, at in enumerate(own, 1))
        sandbox.deliver(feed, "d1", {"paid": f"id,paid_at,amount\n{lines}"})
    sandbox.current("gateway", "paid", "charges")
    dated = "select *, {{ crossfoot.business_date('paid_at') }} as day "
    dated += "from {{ crossfoot.current_version(source('books', 'paid')) }}"
    sandbox.model("takings", dated, publish=True, position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    arguments = {"compare_to": "ref('charges')", "key": ["id"], "columns": ["amount_minor"], "event_time": "paid_at"}
    rule = {"crossfoot.records_match": {"arguments": arguments}}
    sandbox.write("models/rules.yml", {"models": [{"name": "takings", "data_tests": [rule]}]})

    def publish():
        cutoff = "{crossfoot_business_day: {timezone: Asia/Kolkata, cutoff: '22:00'}}"
        return sandbox.publish("--vars", cutoff).ok().json["run_id"]

    signed = sandbox.books.signoff("fees", "2026-08", by="Lena", run=publish())
    assert [(each["target_day"], each["amount_minor"]) for each in signed.crossings] == [("2026-09-01", 100)]
    assert sandbox.books.signoff_account(signed.signoff).crossings_since == []
    sandbox.deliver("gateway", "d2", {"paid": "id,paid_at,amount\n3,2026-09-02T10:00:00+05:30,3.00\n"})
    publish()
    (later,) = sandbox.books.signoff_account(signed.signoff).crossings_since
    assert (str(later["source_day"]), later["amount_minor"]) == ("2026-09-02", 300)
    page = part_of_the_evidence(sandbox, signed.signoff, "index.html")
    assert "3.00" in page.partition("What has moved since")[2]
