"""What is published is what the deliveries give in their true order, whenever they came."""

import shutil
from datetime import UTC, datetime

import pytest

from crossfoot.base.machine import now
from crossfoot.base.written_dates import last_period_in
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.history import Delivery
from crossfoot.intake.names import Names
from crossfoot.intake.order import Slot, place
from crossfoot.intake.succession import failures_in_sequence
from harness import Sandbox, column, dataset
from reader_cases import declare, load, text

LATE = "DELIVERY_OUT_OF_ORDER"
MODES = {
    "changes": {},
    "snapshot": {"mode": "snapshot", "row_count_band": {"max_change_percent": 50}},
    "batches": {"replaces_by": ["batch"]},
}
# The third repeats a record that the second changes, and the fourth one that the second withdraws.
DAYS = {1: "a,X,1\nb,X,1\n", 2: "a,X,2\nc,Y,2\nd,Y,2\n", 3: "a,X,1\nc,Y,3\n", 4: "a,X,1\nb,X,1\n", 5: "a,X,5\nb,X,1\n"}
READS = {
    "now": "current_version({}, metadata=true)",
    "day 1": "current_version({}, metadata=true, as_of='2026-09-01')",
    "day 2": "current_version({}, metadata=true, as_of='2026-09-02')",
    "delivery 3": "current_version({}, metadata=true, as_of_delivery='d3')",
    "history": "history({}, reason='to compare')",
}
COLUMNS = "id, batch, n, _version, _revision, _delivery, _delivery_number, _as_of"


def deliver(box, feed, *days):
    for day in days:
        box.deliver(feed, f"d{day}", {"items": "id,batch,n\n" + DAYS[day]}, created=f"2026-09-0{day}T10:00:00Z")


def as_of(feed, day):
    return f"select * from {{{{ crossfoot.current_version(source('{feed}', 'items'), as_of='{day}') }}}}"


@pytest.fixture(scope="module")
def reordered(tmp_path_factory):
    """Each mode has a feed whose second delivery comes after its fourth, and one whose deliveries come in turn."""
    box, reads = Sandbox(tmp_path_factory.mktemp("order")), []
    for mode, settings in MODES.items():
        for feed in (f"{mode}_late", f"{mode}_prompt"):
            box.feed(feed, dataset("items", ["id", "batch", column("n", "integer")], **settings))
            deliver(box, feed, *((1, 3, 4) if feed.endswith("late") else (1, 2, 3, 4)))
            source = f"source('{feed}', 'items')"
            reads += [
                f"select '{feed}' as feed, '{name}' as reading, {COLUMNS} "
                f"from {{{{ crossfoot.{read.format(source)} }}}}"
                for name, read in READS.items()
            ]
    box.feed("named", dataset("items", ["id", "batch"]))
    for day in (1, 2):
        box.deliver("named", f"2026-09-0{day}", {"items": f"id,batch\na,{day}\n"})
    box.feed("aging", dataset("items", ["id", "batch"], mode="snapshot", files="items*"))
    for folder, day in (("001", "2026-09-30"), ("002", "2026-10-31")):
        box.deliver("aging", folder, {f"items_{day}": f"id,batch\na,{day}\n"})
    box.model("aged", "select * from {{ crossfoot.current_version(source('aging', 'items')) }}", publish=True)
    box.model("first_day", as_of("named", "2026-09-01"), publish=True)
    box.model("readings", " union all ".join(reads), publish=True)
    box.current("changes_late", "items")
    box.model(
        "kept",
        "{{ config(materialized='incremental', unique_key='id') }} select * from {{ ref('items') }}",
        remembers=True,
    )
    box.publish().ok()
    for mode in MODES:
        deliver(box, f"{mode}_late", 2)
    box.deliver("aging", "003", {"items_2026-10-15": "id,batch\na,2026-10-15\n"})
    box.waive([("aging", "003", LATE), *((f"{mode}_late", "d2", LATE) for mode in MODES)])
    archived = (box.root / "deliveries/snapshot_late/d4").rename(box.root / "d4")
    refused = box.blocked(3)
    archived.rename(box.root / "deliveries/snapshot_late/d4")
    published = box.publish("--full-refresh").ok().json
    return box, refused, published, box.published("from readings order by all")


@pytest.mark.parametrize("mode", MODES)
def test_a_late_delivery_leaves_what_a_prompt_one_would(reordered, mode):
    late, prompt = ([row[1:] for row in reordered[3] if row[0] == f"{mode}_{when}"] for when in ("late", "prompt"))
    assert late == prompt
    assert {row[1]: row[3] for row in late if row[0] == "now"}["a"] == 1
    assert {row[1]: row[3] for row in late if row[0] == "day 2"}.items() >= {"a": 2, "c": 2, "d": 2}.items()


def test_a_snapshot_goes_by_the_date_in_its_files_name(reordered):
    assert reordered[0].published("select batch from aged") == [("2026-10-31",)]


def test_a_file_of_an_earlier_day_needs_a_word_on_its_place():
    order = [
        Slot(name, digest="digest", period=last_period_in([day])) for name, day in (("1", "Sep 2026"), ("2", "202611"))
    ]
    index, placed = place(Slot("3", digest="digest", period=last_period_in(["15.10.2026"])), order, Names("123"))
    assert (index, "named for 2026-10-15, which is before those of 2" in placed.doubt) == (1, True)


def test_a_month_is_read_in_other_languages_but_not_from_an_english_word():
    names = ["stock_agosto_2026.csv", "31 de agosto de 2026", "Ventes-Août-2026", "31 sierpnia 2026"]
    assert {str(last_period_in([name]).last) for name in names} == {"2026-08-31"}
    assert last_period_in(["cash out 2026"]) is None


@pytest.mark.parametrize("name", ["2026-09-28_2026-10-04", "28 Sep 2026 to 4 Oct 2026", "20261004_from_28-09-2026"])
def test_a_name_with_two_days_is_of_the_later(name):
    assert str(Names([name]).day_in(name)) == "2026-10-04"


def test_a_delivery_with_no_created_is_of_the_day_in_its_name(reordered):
    assert reordered[0].published("from first_day") == [("a", "1")]


def test_it_waits_for_the_deliveries_that_follow_it(reordered):
    assert "comes before d3" in reordered[1].messages(LATE)
    assert "Put d4 back" in reordered[1].messages(LATE)


def test_an_incremental_model_must_be_built_again(reordered):
    assert "incremental model kept has taken. Run once with --full-refresh" in reordered[1].messages("BUILD_INCOMPLETE")


def test_the_reordered_history_verifies_and_goes_on(reordered):
    box, _, published, _ = reordered
    assert [each["id"] for each in published["deliveries"]] == ["003", *["d2"] * len(MODES)]
    assert box.ask("verify")["ok"]
    for mode in MODES:
        deliver(box, f"{mode}_late", 5)
    box.publish().ok()
    assert box.published("select id, n from items order by id") == [("a", 5), ("b", 1), ("c", 3), ("d", 2)]
    assert box.evidence("select delivery from deliveries where feed = 'changes_late' order by number") == [
        (f"d{day}",) for day in DAYS
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["day-9", "day-10"],
        ["2026-09-13", "20260914", "2026-09-15", "2026_09_15 b"],
        ["02-01-2026", "01-02-2026", "30-09-2026", "01-10-2026", "01.01.2027"],
        ["09-30-2026", "10-01-2026", "01-01-2027"],
        ["30092026", "01102026"],
        ["Sep-2026", "October 2026", "2026-Nov", "1 Dec 2026", "Jan 5, 2027"],
        ["12-2026", "01-2027"],
        ["30-09-26", "30-10-26"],
        ["Q4-2025", "Q1-2026", "Q2-2026"],
        ["wk52-2025", "wk01-2026"],
        ["market-1", "marketing-2"],
    ],
)
def test_names_that_hold_dates_go_by_them(names):
    order = Names(names)
    assert {order.compare(one, other) for at, one in enumerate(names) for other in names[at + 1 :]} == {-1}


def slot(text):
    """A name, then perhaps `@` and the day it was created, and `#` and its sequence."""
    rest, _, sequence = text.partition("#")
    name, _, day = rest.partition("@")
    created = datetime(2026, 9, int(day), tzinfo=UTC) if day else None
    return Slot(name, created, int(sequence) if sequence else None, "digest")


@pytest.mark.parametrize(
    ("earlier", "new", "index", "doubt"),
    [
        ("a1 a2", "a3", 2, None),
        ("juli@1", "augustus@2", 1, None),
        ("a1@1 a9@2", "a3@3", 2, "its name sorts before a9, and its `created` is later. It would be applied last"),
        ("a1@1 a9@2 a3@3", "a4@4", 3, None),
        ("a1@1 a2@3", "a3@2", 1, "before a2"),
        ("a1@3 a2", "a3@2", 0, "It would be applied before a1"),
        ("a1#5 a2#7", "a3#6", 1, "already had 7"),
        ("a1#8 a2#9", "a3#1", 2, "applied last"),
        ("a1@1#8 a2@2#9", "a3@3#2", 2, "applied last"),
        ("a1@1#1 a3@2#3", "a2@9#2", 1, "applied before a3"),
        ("a1 zz", "a3", None, "nothing tells"),
        ("001-initial", "002-fix", 1, None),
        ("2026-09-14", "2026-09-14_v2", 1, None),
        ("2026-09-14T09-30", "2026-09-14T10-15", 1, None),
        ("2026-09-14_final", "2026-09-14_prelim", 1, "does not settle"),
        ("2026-09-14_2pm", "2026-09-14_9am", 1, "does not settle"),
        ("Dezember_2026", "Oktober_2026", 1, "does not settle"),
        ("02_Dez_2026", "14_Okt_2026", 1, "does not settle"),
        ("01-10", "30-09", 1, "does not settle"),
        ("011026", "300926", None, "nothing tells"),
        ("feb", "jan", None, "nothing tells"),
        ("01-10-26", "30-09-26", None, "nothing tells"),
        ("01-02-2026", "02-01-2026", None, "nothing tells"),
    ],
)
def test_a_deliverys_place(earlier, new, index, doubt):
    order = [slot(text) for text in earlier.split()]
    found, placed = place(slot(new), order, Names(each.name for each in (*order, slot(new))))
    assert (found if placed.is_placed else None) == index
    assert doubt in placed.doubt if doubt else placed.doubt is None


@pytest.mark.stories
def test_a_renamed_feed_keeps_its_history_and_its_skips_or_is_refused(sandbox):
    def declared(feed, **settings):
        return dataset(feed, ["id", feed], **settings)

    for feed in ("archived", "emptied", "skipping", "widened", "moved"):
        sandbox.feed(feed, declared(feed), ignore=["more.csv"])
        for day in ("d1", "d2"):
            sandbox.deliver(feed, day, {feed: f"id,{feed}\n{day},1\n", "more": f"id,{feed}\nother,1\n"})
    sandbox.waive([("skipping", "d2", None)])
    sandbox.publish().ok()

    shutil.rmtree(sandbox.root / "deliveries/archived/d1")
    shutil.rmtree(sandbox.root / "deliveries/emptied")
    for feed in ("archived", "emptied", "skipping"):
        (sandbox.root / f"models/{feed}.yml").unlink()
        sandbox.feed(f"{feed}_2", declared(feed), deliveries=f"deliveries/{feed}", ignore=["more.csv"])
    (sandbox.root / "models/moved.yml").unlink()
    sandbox.feed("moved_2", declared("moved"))
    (sandbox.root / "deliveries/emptied").mkdir()
    said = {
        (failure["feed"], failure["code"], failure["message"].partition("seems to be ")[2].partition(" ")[0])
        for failure in sandbox.blocked(3).json["failures"]
    }
    assert said == {
        ("archived_2", "SEQUENCE_GAP", "`archived`"),
        ("emptied_2", "SEQUENCE_GAP", "`emptied`"),
        ("skipping_2", LATE, ""),
        ("moved_2", "SEQUENCE_GAP", "`moved`"),
    }

    sandbox.feed("widened", declared("widened", files="*.csv"))
    assert "`files` now matches more.csv, which was not read when delivery d1" in sandbox.blocked(2).messages()


def test_a_period_that_comes_again_under_another_date_is_told_by_its_titles():
    day = {"name": "period", "data_type": "varchar", "from_file_name": r"\d{4}-\d\d-\d\d"}
    pay = declare(text("id"), day, key=["id", "period"], files="pay*")
    feed = Feed(name="f", deliveries="f", timezone="UTC", datasets=[pay])

    def delivery(number, name, month):
        titled = load(pay, {name: f"Period,{month}/01/2026 - {month}/30/2026\nid,net\na,1\n"}).reading.titled
        return Delivery(
            "f", f"d{number}", number, "", name, None, now(), None, False, {name: {"resource": "pay"}},
            titled={path: [*map(str, days)] for path, days in titled.items()},
        )  # fmt: skip

    first = delivery(1, "pay_2026-09-30.csv", "09")
    for name, month, codes in (
        ("pay_2026-09-29.csv", "09", ["OVERLAP_MISMATCH"]),
        ("pay_2026-09-30_v2.csv", "09", []),
        ("pay_2026-11-02.csv", "10", []),
    ):
        assert [each.code for each in failures_in_sequence(delivery(2, name, month), [first], [], feed)] == codes
