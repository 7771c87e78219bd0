"""The replica keeps every version, and one macro reads the current one."""

import shutil

import pytest

from harness import Sandbox, column, dataset, money

STORED = "id, _version, _revision, _deleted, _delivery"
HALF = {"row_count_band": [1, 99]}


def declare(box):
    box.feed("numbered", dataset("items", ["id", column("v", "integer"), "name"], version="v", mode="snapshot", **HALF))
    box.feed("plain", dataset("items", ["id", "name"], mode="snapshot", **HALF))
    box.feed("batched", dataset("items", ["id", "batch"], replaces_by=["batch"]))
    box.feed(
        "bank",
        dataset(
            "items", ["day", column("ref", optional=True), money()], key=["day", "ref", "amount_minor"], occurrence=True
        ),
    )
    days = {
        "numbered": ["id,v,name\na,3,Ann\nb,1,Bo\n", "id,v,name\na,7,Ann\n", "id,v,name\na,7,Ann\nb,1,Bo\n"],
        "plain": ["id,name\na,Ann\nb,Bo\n", "id,name\na,Anne\n", "id,name\nb,Bob\na,Anne\n"],
        "batched": ["id,batch\na,1\nb,1\nc,2\n", "id,batch\nd,3\n", "id,batch\na,1\nd,1\n"],
        "bank": [
            "day,ref,amount\n1,,5\n1,,5\n",
            "day,ref,amount\n1,,5\n1,,5\n2,x,5\n",
            "day,ref,amount\n2,x,5\n2,,5\n",
        ],
    }
    for feed, files in days.items():
        box.current(feed, "items", f"{feed}_now")
        for day, content in zip((9, 10, 11), files, strict=True):
            box.deliver(feed, f"day-{day}", {"items": content}, created=f"2026-09-{day:02}T20:00:00Z")


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("versions"))
    declare(box)
    items = "source('plain', 'items')"
    box.model(
        "by_delivery",
        f"select * from {{{{ crossfoot.current_version({items}, as_of_delivery='day-10') }}}}",
        publish=True,
    )
    # 20:00 UTC on the 9th is the 10th in the feed's zone.
    box.model(
        "by_date",
        f"select * from {{{{ crossfoot.current_version({items}, as_of='2026-09-10') }}}} as past",
        publish=True,
    )
    box.model(
        "trail",
        f"select id, _version, _deleted from {{{{ crossfoot.history({items}, reason='audit') }}}}",
        publish=True,
    )
    return box, box.publish().ok().json


def test_source_versions_survive_deletion_and_return(batch):
    assert batch[0].replica("numbered", "items", STORED) == [
        ("a", 3, 1, False, "day-9"),
        ("a", 7, 2, False, "day-10"),
        ("b", 1, 1, False, "day-9"),
        ("b", 1, 2, True, "day-10"),
        ("b", 1, 3, False, "day-11"),
    ]
    assert batch[0].published("from numbered_now order by id") == [("a", 7, "Ann"), ("b", 1, "Bo")]


def test_versions_are_numbered_at_each_change(batch):
    assert batch[0].published("from trail order by all") == [
        ("a", 1, False), ("a", 2, False), ("b", 1, False), ("b", 2, True), ("b", 3, False),
    ]  # fmt: skip
    assert batch[0].published("from plain_now order by id") == [("a", "Anne"), ("b", "Bob")]


def test_a_corrected_group_withdraws_a_row_and_leaves_other_groups(batch):
    assert batch[0].published("from batched_now order by id") == [("a", "1"), ("c", "2"), ("d", "1")]


def test_identical_lines_stay_two_and_overlaps_do_not_double(batch):
    assert batch[0].published("from bank_now order by all") == [
        ("1", None, 500, 1), ("1", None, 500, 2), ("2", "x", 500, 1), ("2", None, 500, 1),
    ]  # fmt: skip


def test_the_past_can_be_asked_for(batch):
    assert batch[0].published("from by_delivery") == [("a", "Anne")]
    assert batch[0].published("from by_date order by id") == [("a", "Ann"), ("b", "Bo")]


@pytest.mark.stories
def test_one_at_a_time_gives_the_batchs_replica(batch, sandbox):
    declare(sandbox)
    added = [sandbox.publish("--through", f"day-{day}").ok().json["rows_added"] for day in (9, 10, 11, 11)]
    assert (added, batch[1]["rows_added"]) == ([9, 6, 5, 0], 20)
    for feed in ("numbered", "plain", "batched", "bank"):
        assert sandbox.replica(feed, "items", "*") == batch[0].replica(feed, "items", "*")
    assert sandbox.ask("verify")["ok"]


def test_a_column_can_be_added_and_a_key_or_type_cannot_change(sandbox):
    columns = ["id", column("v", "integer")]
    sandbox.feed("crm", dataset("people", columns, version="v"))
    sandbox.current("crm", "people")
    sandbox.deliver("crm", "d1", {"people": "id,v\na,1\nb,1\n"})
    sandbox.publish().ok()

    sandbox.feed("crm", dataset("people", [*columns, "city"], version="v"))
    sandbox.deliver("crm", "d2", {"people": "id,v,city\na,1,Pune\nc,1,\n"})
    assert sandbox.publish().ok().json["rows_added"] == 2
    assert sandbox.published("from people order by id") == [("a", 1, "Pune"), ("b", 1, None), ("c", 1, None)]
    assert sandbox.ask("verify")["ok"]

    # c was sent with the column empty, so filling it is a change like any other.
    sandbox.deliver("crm", "d3", {"people": "id,v,city\nb,1,Goa\nc,1,Goa\n"})
    assert "id = 'c'" in sandbox.blocked(1).messages("VERSION_CONFLICT")

    sandbox.feed("crm", dataset("people", [*columns, column("city", "integer")], version="v", key=["id", "city"]))
    refusal = sandbox.blocked(2).messages()
    assert "`city` was varchar and is now integer" in refusal
    assert "its key was ['id']" in refusal
    assert "under a new name" in refusal


@pytest.mark.stories
def test_stored_records_are_never_given_another_meaning_unasked(sandbox):
    def declare(name="amount_minor", units="major", header=("amount",), day="%d/%m/%Y", **settings):
        amount = column(name, "bigint", header=list(header), currency="INR", units=units)
        sandbox.feed("shop", dataset("sales", ["id", column("day", "date", format=day), amount], **settings))

    declare()
    sandbox.current("shop", "sales")
    sandbox.deliver("shop", "d1", {"sales": "id,day,amount,net\na,01/02/2026,5,4\n"})
    first = sandbox.publish().ok().json["run_id"]

    declare(units="minor", header=["net"], day="%m/%d/%Y", pass_over="id = 'a'")
    refusal = sandbox.blocked(2).messages()
    assert [name for name in ("units", "header", "format", "pass_over") if f"`{name}` was" not in refusal] == []
    declare(name="net_minor", changed_after="d9")
    assert "net_minor takes the place of amount_minor" in sandbox.blocked(2).messages()
    declare(name="net_minor", replaces_by=["net_minor"], changed_after="d1")
    assert "older records lack" in sandbox.blocked(2).messages()

    # Another spelling changes nothing that is stored. New units hold from the delivery after the one named.
    declare(header=["sum"])
    sandbox.deliver("shop", "d2", {"sales": "id,day,sum\nb,01/02/2026,6\n"})
    sandbox.publish().ok()
    declare(units="minor", changed_after="d2")
    sandbox.deliver("shop", "d3", {"sales": "id,day,amount\nc,01/02/2026,700\n"})
    sandbox.publish().ok()
    assert sandbox.published("select amount_minor from sales order by id") == [(500,), (600,), (700,)]
    assert sandbox.ask("verify")["deliveries"] == {"ok": True, "problems": [], "not_reread": []}

    declare(units="minor", header=["paid"])
    replayed = sandbox.run("replay", first, "--json").json
    assert (replayed["identical"], replayed["data_differs"], bool(replayed["code_differs"])) == (False, [], True)


def test_each_files_trailer_speaks_for_that_file(sandbox):
    control = {"trailer": "id = 'Total'", "sums": ["n"]}
    sandbox.feed("shop", dataset("sales", ["id", column("n", "integer")], files="part*.csv", controls=[control]))
    sandbox.deliver("shop", "d1", {"part1": "id,n\na,1\nTotal,6\n", "part2": "id,n\nb,7\nTotal,2\n"})
    assert "'part2.csv': n claimed 2, found 7" in sandbox.blocked(1).messages("CONTROL_MISMATCH")
    sandbox.deliver("shop", "d1", {"part1": "id,n\na,1\nTotal,1\n", "part2": "id,n\nb,7\nTotal,7\n"})
    assert sandbox.publish().ok().json["rows_added"] == 2


def test_a_control_of_zeros_withdraws_its_batch_once_that_is_allowed(sandbox):
    control = {"resource": "totals", "by": ["batch"], "count": "n"}
    sandbox.feed("erp", dataset("lines", ["id", "batch"], replaces_by=["batch"], controls=[control]))
    sandbox.current("erp", "lines")
    sandbox.deliver("erp", "d1", {"lines": "id,batch\na,X\nb,Z\n", "totals": "batch,n\nX,1\nY,0\nZ,1\n"})
    sandbox.deliver("erp", "d2", {"lines": "id,batch\nc,X\n", "totals": "batch,n\nX,1\nY,0\nZ,0\n"})
    result = sandbox.blocked(1)
    assert result.codes == ["EMPTY_DATASET"]
    assert "batch = 'Z' with no rows, which would withdraw 1" in result.messages()
    sandbox.ask("allow", "erp", "d2", "EMPTY_DATASET", "--by", "Ann", "--reason", "the journal was voided")
    sandbox.publish().ok()
    assert sandbox.published("select id from lines") == [("c",)]


@pytest.mark.stories
def test_a_late_or_renamed_dataset_or_feed_never_publishes_part_of_its_history(sandbox):
    sales, refunds, notes = (dataset(name, ["id"]) for name in ("sales", "refunds", "notes"))
    sandbox.feed("shop", sales, ignore=["refunds.csv"])
    sandbox.deliver("shop", "d1", {"sales": "id\na\n", "refunds": "id\nr\n"})
    sandbox.deliver("shop", "d2", {"sales": "id\nb\n", "refunds": "id\ns\n"})
    sandbox.publish().ok()

    sandbox.feed("shop", dataset("orders", ["id"]))
    assert "If it is `sales` renamed" in sandbox.blocked(2).messages()
    sandbox.feed("shop", sales, refunds)
    assert "`starts_after: 'd2'`" in sandbox.blocked(2).messages()

    # The sender has only now begun to send notes, so none is lacking.
    sandbox.feed("shop", sales, dataset("refunds", ["id"], starts_after="d2"), notes)
    sandbox.deliver("shop", "d3", {"sales": "id\nc\n", "refunds": "id\nt\n", "notes": "id\nn\n"})
    assert sandbox.publish().ok().json["rows_added"] == 3

    shutil.rmtree(sandbox.root / "deliveries/shop/d1")
    sandbox.feed("store", sales, deliveries="deliveries/shop")
    assert "It would lack d1, which shop imported" in sandbox.blocked(3).messages("SEQUENCE_GAP")


def test_a_held_feed_stays_put_and_is_labelled(sandbox):
    for feed in ("early", "late"):
        sandbox.feed(feed, dataset("items", ["id"]), stale_after_hours=26)
        sandbox.deliver(feed, "d1", {"items": "id\na\n"}, created="2020-01-01T00:00:00Z")
    sandbox.publish().ok()
    sandbox.deliver("early", "d2", {"items": "id\nb\n"})
    sandbox.deliver("late", "d2", {"items": "id\nb\nb\n"})

    assert sandbox.run("publish", "--hold", "lat").code == 2
    assert sandbox.publish("--hold", "late").ok().json["deliveries"] == [{"feed": "early", "id": "d2"}]
    assert sandbox.published("select feed, delivery, held, stale from crossfoot_release order by feed") == [
        ("early", "d2", False, False),
        ("late", "d1", True, True),
    ]
    status = sandbox.run("status", "--json")
    assert (status.code, status.json["stale"], status.json["blocked"]) == (1, True, False)
