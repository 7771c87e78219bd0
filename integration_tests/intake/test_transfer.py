"""What arrived is not what was sent. Each case is a feed of one project, so that one build judges them all."""

import hashlib
import json
import os
import shutil

import pytest

from harness import Sandbox, dataset

MONDAY, TUESDAY, WEDNESDAY = "id,name\n1,Asha\n", "id,name\n1,Asha Rao\n", "id,name\n2,Ben\n"
CASES = {}


def case(code, *words):
    def register(spoil):
        CASES[spoil.__name__] = (spoil, code, words)

    return register


def claiming(name, code, words, **claim):
    CASES[name] = (lambda box, feed: box.deliver(feed, "d3", {"people": WEDNESDAY}, {"people": claim}), code, words)


claiming(
    "wrong_digest",
    "DIGEST_MISMATCH",
    ["people.csv", "0" * 64, hashlib.sha256(WEDNESDAY.encode()).hexdigest()],
    hash="sha256:" + "0" * 64,
)
claiming("wrong_size", "DIGEST_MISMATCH", ["99 bytes", "has 14"], bytes=99)
claiming("wrong_rows", "ROW_COUNT_MISMATCH", ["claims 2 rows", "holds 1"], rows=2)
claiming("no_digest", "MANIFEST_INVALID", ["hash"], hash=None)
claiming("short_digest", "MANIFEST_INVALID", ["not a digest"], hash="sha256:abc")
claiming("parent_path", "MANIFEST_INVALID", ["inside the delivery"], path="../d2/people.csv")
claiming("absolute_path", "MANIFEST_INVALID", ["inside the delivery"], path="/people.csv")
claiming("url_path", "MANIFEST_INVALID", ["no URL"], path="https://localhost/people.csv")
claiming("glob_path", "MANIFEST_INVALID", ["pattern"], path="*.csv")
claiming("absent_file", "FILE_MISSING", ["other.csv"], path="other.csv")


@case("FILE_MISSING", "`people` is declared", "only others")
def absent_dataset(box, feed):
    box.deliver(feed, "d3", {"others": WEDNESDAY})


@case("DIGEST_MISMATCH", "readme.txt")
def unused_file_damaged(box, feed):
    (box.deliver(feed, "d3", {"people": WEDNESDAY, "readme.txt": "hello"}) / "readme.txt").write_text("hullo")


@case("MANIFEST_INVALID", "cannot be read as JSON")
def cut_manifest(box, feed):
    (box.deliver(feed, "d3", {"people": WEDNESDAY}) / "datapackage.json").write_text('{"resources": [')


@case("MANIFEST_INVALID", "at most 8 MiB")
def huge_manifest(box, feed):
    (box.deliver(feed, "d3", {"people": WEDNESDAY}) / "datapackage.json").write_text(" " * (8 * 2**20 + 1))


@case("MANIFEST_INVALID", "link out of")
def linked_out(box, feed):
    file = box.deliver(feed, "d3", {"people": WEDNESDAY}) / "people.csv"
    file.symlink_to(file.rename(box.root / "elsewhere.csv"))


@case("ROW_COUNT_MISMATCH", "5 rows in all", "hold 1")
def wrong_package_rows(box, feed):
    box.deliver(feed, "d3", {"people": WEDNESDAY}, count_of_rows=5)


@case("SEQUENCE_GAP", "sequence 4", "3 was expected")
def sequence_gap(box, feed):
    box.deliver(feed, "d3", {"people": WEDNESDAY}, sequence=4)


@case("SEQUENCE_GAP", "a later delivery is complete")
def incomplete_then_complete(box, feed):
    box.write(f"deliveries/{feed}/d3/people.csv", WEDNESDAY)
    box.deliver(feed, "d10", {"people": WEDNESDAY})


@case("DELIVERY_CHANGED", "d1", "was imported with")
def imported_file_changed(box, feed):
    box.write(f"deliveries/{feed}/d1/people.csv", MONDAY.replace("Asha", "Usha"))


@case("DELIVERY_CHANGED", "d2")
def imported_delivery_replaced(box, feed):
    box.deliver(feed, "d2", {"people": WEDNESDAY})


@case("DELIVERY_OUT_OF_ORDER", "rows are those of d1", "d2 has since superseded")
def monday_sent_again(box, feed):
    box.deliver(feed, "d3", {"people": MONDAY})


@case("DELIVERY_OUT_OF_ORDER", "rows are those of d3", "d4 has since superseded")
def saved_and_sent_again(box, feed):
    box.deliver(feed, "d3", {"people": "id,name\n2,Ben\n3,Cy\n"})
    box.deliver(feed, "d4", {"people": "id,name\n2,Benjamin\n"})
    box.deliver(feed, "d5", {"people": "name;id\r\nCy;3\r\nBen;2\r\n"})


@case("DELIVERY_OUT_OF_ORDER", "2026-09-01", "before d2")
def created_goes_back(box, feed):
    box.deliver(feed, "d3", {"people": WEDNESDAY}, created="2026-09-01T00:00:00Z")


@case("DELIVERY_OUT_OF_ORDER", "sequence 1", "already had 2")
def sequence_goes_back(box, feed):
    box.deliver(feed, "d3", {"people": WEDNESDAY}, sequence=1)


@case("DELIVERY_OUT_OF_ORDER", "before the checkpoint, d2")
def slipped_in_behind(box, feed):
    box.deliver(feed, "d1b", {"people": WEDNESDAY})


@case("DELIVERY_OUT_OF_ORDER", "nothing tells whether it comes before or after d2", "--created")
def named_another_way(box, feed):
    box.deliver(feed, "batch-1", {"people": WEDNESDAY})


@case("MANIFEST_INVALID", "2962-09-16", "yet to come")
def created_in_the_future(box, feed):
    box.deliver(feed, "d3", {"people": WEDNESDAY}, created="2962-09-16T00:00:00Z")


@case("MANIFEST_INVALID", "d3-f\\xe9v", "rename it")
def name_is_not_text(box, feed):
    box.deliver(feed, os.fsdecode(b"d3-f\xe9v"), {"people": WEDNESDAY})


@case("FILE_UNREAD", "wednesday.dat lies in", "`ignore`")
def beside_the_folders(box, feed):
    box.write(f"deliveries/{feed}/wednesday.dat", "2;Ben\n")


@case("FILE_UNREAD", "export.txt lies in")
def beside_the_folders_as_text(box, feed):
    box.write(f"deliveries/{feed}/export.txt", WEDNESDAY)


@case("FILE_UNREAD", "more.csv has the columns of people", "no dataset claims it")
def listed_and_unclaimed(box, feed):
    box.deliver(feed, "d3", {"people": WEDNESDAY, "more": "Name;ID;Town\nCy;3;Pune\n"})


@case("FILE_UNREAD", "rest.zip is a zip file")
def listed_archive(box, feed):
    box.deliver(feed, "d3", {"people": WEDNESDAY, "rest.zip": "PK"})


@case("FILE_UNREAD", "delivery d2", "late.csv has the columns of people", "does not list it")
def dropped_into_an_imported_folder(box, feed):
    box.write(f"deliveries/{feed}/d2/late.csv", WEDNESDAY)


@case("FILE_MISSING", "cannot be read")
def folder_unmounted(box, feed):
    shutil.rmtree(box.root / "deliveries" / feed)


def start(box, feed):
    box.feed(feed, dataset("people", ["id", "name"]))
    box.deliver(feed, "d1", {"people": MONDAY}, sequence=1, created="2026-09-14T10:00:00Z")
    box.deliver(feed, "d2", {"people": TUESDAY}, sequence=2, created="2026-09-15T10:00:00Z")


@pytest.fixture(scope="module")
def spoiled(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("transfer"))
    for feed in [*CASES, "sound", "bad_data"]:
        start(box, feed)
    box.current("sound", "people")
    box.publish().ok()
    for feed, (spoil, _, _) in CASES.items():
        spoil(box, feed)
    box.deliver("sound", "d3", {"people": WEDNESDAY})
    box.deliver("bad_data", "d3", {"people": WEDNESDAY + "2,Ben\n"})
    return box, box.blocked(3)


@pytest.mark.parametrize("feed", CASES)
def test_the_failure_is_named(spoiled, feed):
    _, code, words = CASES[feed]
    (failure,) = [failure for failure in spoiled[1].json["failures"] if failure["feed"] == feed]
    assert (failure["code"], failure["class"]) == (code, "transfer")
    assert [word for word in (feed, *words) if word not in failure["message"]] == []


def test_a_bad_transfer_comes_before_bad_data_and_holds_back_the_sound_feed(spoiled):
    box, result = spoiled
    assert result.json["failures"][-1]["code"] == "DUPLICATE_KEY"
    assert result.json["rows_added"] == 0
    assert box.published("select * from people") == [("1", "Asha Rao")]


def test_a_bare_build_fails_too_and_says_why(spoiled):
    box, _ = spoiled
    before = box.committed()
    result = box.dbt("build", "--select", "+people")
    assert result.code == 1
    assert "DIGEST_MISMATCH (transfer): wrong_digest delivery d3" in result.out
    assert "DUPLICATE_KEY (data): bad_data delivery d3" in result.out
    assert box.committed() == before


def test_what_is_not_a_fault(sandbox):
    for feed in ("resent", "reverted", "archived", "arriving", "md5", "patterned"):
        start(sandbox, feed)
    sandbox.feed("patterned", dataset("people", ["id", "name"], files="Staff_*.csv"), ignore=["old_*"])
    for name in ("README.md", ".gitkeep", "old_staff.csv", "staff_0917.csv.part"):
        sandbox.write(f"deliveries/patterned/{name}", "Read me\n" if name == "README.md" else WEDNESDAY)
    sandbox.current("reverted", "people")
    sandbox.publish().ok()

    sandbox.deliver("resent", "d3", {"people": TUESDAY})
    sandbox.deliver("reverted", "d3", {"people": MONDAY}, sequence=3)
    shutil.rmtree(sandbox.root / "deliveries/archived/d1")
    (sandbox.root / "deliveries/archived/d2/people.csv").touch()
    sandbox.write("deliveries/arriving/d3/people.csv", "id,na")
    folder = sandbox.deliver(
        "md5",
        "d3",
        {"people": WEDNESDAY},
        {"people": {"name": "PEOPLE", "hash": hashlib.md5(WEDNESDAY.encode()).hexdigest()}},
    )
    (folder / "datapackage.json").write_text(
        json.dumps(json.loads((folder / "datapackage.json").read_text())), encoding="utf-8-sig"
    )
    sandbox.deliver(
        "patterned",
        "d3",
        {
            "staff_0916_a.csv": WEDNESDAY,
            "staff_0916_b.csv": "Name,ID,Shoe size\nCy,3,9\n",
            "old_staff": MONDAY,
            "towns": "id,town\n1,Pune\n",
        },
    )

    result = sandbox.publish().ok().json
    assert result["rows_added"] == 4
    assert sandbox.published("select * from people") == [("1", "Asha")]
    assert "arriving: delivery d3 has no datapackage.json yet" in "".join(result["notices"])
    assert "Shoe size" in "".join(result["notices"])
    assert sandbox.run("status", "--json").json["checkpoints"] == {
        **dict.fromkeys(("resent", "reverted", "md5", "patterned"), "d3"),
        **dict.fromkeys(("archived", "arriving"), "d2"),
    }
