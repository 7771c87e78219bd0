"""Which deliveries an inbox's files make. No build is needed to see that."""

import hashlib
import io
import json
import os
import shutil
import time
import zipfile
from functools import cmp_to_key

import duckdb
import pytest
from pydantic import ValidationError

from bank_files import Statement, camt
from crossfoot.base.machine import now
from crossfoot.base.money import Places
from crossfoot.base.progress import silent
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import order
from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.intake.manifest import read_manifest
from crossfoot.intake.names import Names
from crossfoot.intake.reader import limits
from crossfoot.intake.remedies import FeedRemedies
from crossfoot.intake.sources.inbox import take_new_files
from crossfoot.intake.sources.inbox.places import Inbox

CONTROLLED = {"controls": [{"resource": "totals", "count": "rows"}]}


class Runs:
    """What a ledger would remember of runs that imported nothing."""

    def __init__(self):
        self.lines, self.failed = [], set()

    def inbox_files(self, feed):
        return self.lines

    def rejected(self, feed):
        return self.failed

    def remedies(self, feed):
        return FeedRemedies([], [], (), {})

    as_it_was_imported = None

    def skips(self, feed):
        return {}

    def allowed(self, *delivery):
        return set()


class Sender:
    def __init__(self, root, monkeypatch):
        self.root, self.runs, self.clock, self.fetched = root, Runs(), time.time() - 5000, []
        (root / "inbox").mkdir()
        fetch = Inbox.fetch
        monkeypatch.setattr(Inbox, "fetch", lambda *given: self.fetched.append(given[1].name) or fetch(*given))

    def drop(self, name, content=None, is_settled=True):
        path = self.root / "inbox" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else (content or f"id\n{name}\n").encode())
        self.clock += 1
        os.utime(path, (self.clock, self.clock) if is_settled else None)
        return hashlib.sha256(path.read_bytes()).hexdigest()

    def collect(self, dataset=None, **settings):
        """Each delivery's files, in the order of the folders."""
        own = {
            "feed": "f",
            "name": "fees",
            "columns": [{"name": "id", "data_type": "text"}],
            "key": "id",
            "controls": [],
        }
        feed = Feed(
            name="f", timezone="UTC", inbox="inbox", deliveries="made", datasets=[own | (dataset or {})], **settings
        )
        staging, self.receipt = self.root / "made/.arriving", Receipt(feed, [])
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        self.fetched.clear()
        with duckdb.connect() as db:
            intake = Intake(self.root, db, "main", self.root, self.runs, Places(), now(), silent, [feed])
            take_new_files(intake, self.receipt, staging)
        self.runs.lines += self.receipt.collected
        self.said = " ".join([*(each.message for each in self.receipt.failures), *(n for _, n in self.receipt.notices)])
        self.codes = [each.code for each in self.receipt.failures]
        folders = order.folders(self.root / "made")
        names = Names(folder.name for folder in folders)
        folders.sort(key=cmp_to_key(lambda one, other: names.compare(one.name, other.name)))
        return {folder.name: [each.path for each in read_manifest(folder).resources] for folder in folders}


@pytest.fixture
def sender(tmp_path, monkeypatch):
    return Sender(tmp_path, monkeypatch)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize(
    "names",
    [
        ["fees_30-09-2026.csv", "fees_01-10-2026.csv", "fees_13-10-2026.csv"],
        ["fees_9.csv", "fees_10.csv"],
        ["fees_20260914_0900.csv", "fees_20260914_1500.csv", "fees_20260915_0100.csv"],
        ["fees_aug_2026.csv", "fees_sep_2026.csv", "fees_oct_2026.csv"],
    ],
)
def test_files_go_by_their_names_whenever_they_were_written(sender, names):
    for name in reversed(names):
        sender.drop(name)
    assert list(sender.collect({"files": "fees*"}).values()) == [[name] for name in names]


def test_names_that_say_nothing_go_by_their_time_and_statements_by_their_own_days(sender):
    for name, day in (("b.xml", 15), ("a.xml", 14)):
        sender.drop(name, camt(Statement(day, "0", [])))
    assert list(sender.collect({"files": "*.xml"}).values()) == [["b.xml"], ["a.xml"]]
    shutil.rmtree(sender.root / "made")
    types = {"id": "text", "account": "text", "booked_on": "date", "amount_minor": "bigint"}
    bank = {
        "files": "*.xml",
        "bank_format": "camt.053",
        "columns": [{"name": n, "data_type": t} for n, t in types.items()],
    }
    assert sender.collect(bank) == {"2026-09-14": ["a.xml"], "2026-09-15": ["b.xml"]}


def test_a_file_that_is_being_written_waits_and_so_do_those_after_it(sender):
    sender.drop("fees_2026-09-14.csv")
    sender.drop("fees_2026-09-15.csv", is_settled=False)
    sender.drop("fees_2026-09-16.csv")
    sender.drop("fees_2026-09-17.csv.part")
    assert list(sender.collect()) == ["2026-09-14"]
    assert (sender.codes, sender.receipt.waiting) == ([], ["fees_2026-09-15.csv", "fees_2026-09-16.csv"])
    assert len(sender.collect(settle_seconds=0)) == 3


def test_a_file_that_changes_while_it_is_fetched_waits(sender, monkeypatch):
    sender.drop("fees.csv")
    copy = shutil.copyfileobj
    monkeypatch.setattr(
        shutil, "copyfileobj", lambda *given: (copy(*given), sender.drop("fees.csv", "id\nlonger\nnow\n"))
    )
    assert (sender.collect(), sender.receipt.waiting) == ({}, ["fees.csv"])


def test_the_same_bytes_are_taken_once_and_nothing_is_fetched_twice(sender):
    sender.drop("fees.csv", "id\na\n")
    first = sender.collect()
    sender.drop("fees_2026-09-20.csv", "id\na\n")
    assert (sender.collect(), sender.fetched) == (first, ["fees_2026-09-20.csv"])
    assert (sender.collect(), sender.fetched) == (first, [])
    sender.drop("fees.csv", "id\nb\n")
    assert list(sender.collect().values()) == [["fees.csv"]] * 2


def test_a_list_that_goes_back_to_what_it_was_is_left_to_the_gate(sender):
    for day, text in ((14, "id\na\n"), (15, "id\nb\n"), (16, "id\na\n"), (17, "id\na\n")):
        sender.drop(f"fees_2026-09-{day}.csv", text)
    assert list(sender.collect({"mode": "snapshot"})) == ["2026-09-14", "2026-09-15", "2026-09-16"]


def test_a_lost_ledger_line_doubles_nothing_and_a_lost_folder_loses_nothing(sender):
    sender.drop("fees_1.csv")
    first = sender.collect()
    sender.runs.lines.clear()
    assert (sender.collect(), sender.fetched) == (first, [])
    shutil.rmtree(sender.root / "made")
    assert sender.collect() == first


def test_data_waits_for_its_control_and_blocks_once_later_files_have_theirs(sender):
    sender.drop("fees_20260914.csv")
    assert (sender.collect(CONTROLLED), sender.codes, "its file of totals" in sender.said) == ({}, [], True)
    for name in ("fees_20260915.csv", "totals_20260915.csv"):
        sender.drop(name, "rows\n1\n" if "totals" in name else None)
    assert (sender.collect(CONTROLLED), sender.codes) == ({}, ["SEQUENCE_GAP"])
    sender.drop("totals_20260914.csv", "rows\n1\n")
    assert sender.collect(CONTROLLED) == {
        f"2026-09-{day}": [f"fees_202609{day}.csv", f"totals_202609{day}.csv"] for day in (14, 15)
    }


def test_an_overwritten_file_waits_for_its_own_control(sender):
    sender.drop("fees.csv", "id\na\n")
    sender.drop("totals.csv", "rows\n1\n")
    sender.collect(CONTROLLED)
    sender.drop("fees.csv", "id\nb\n")
    assert len(sender.collect(CONTROLLED)) == 1
    sender.drop("totals.csv", "rows\n1\n")
    assert len(sender.collect(CONTROLLED)) == 2


def test_two_batches_of_a_day_each_have_their_control(sender):
    for name in ("fees_20260914_1", "fees_20260914_2", "totals_20260914_2", "totals_20260914_1"):
        sender.drop(f"{name}.csv")
    assert list(sender.collect(CONTROLLED).values()) == [
        [f"fees_20260914_{n}.csv", f"totals_20260914_{n}.csv"] for n in (1, 2)
    ]


@pytest.mark.parametrize("listing", ["{}.sha256", "SHA256SUMS"])
def test_a_senders_checksums_are_kept_and_then_expected(sender, listing):
    sender.drop("fees_1.csv")
    sender.drop(listing.format("fees_1.csv"), f"{'0' * 64}  fees_1.csv\n")
    sender.collect()
    manifest = read_manifest(sender.root / "made/no-00001")
    assert (manifest.packed, manifest.resources[0].hash) == (False, f"sha256:{'0' * 64}")
    digest = sender.drop("fees_2.csv")
    assert (len(sender.collect()), "a checksum of fees_2.csv" in sender.said) == (1, True)
    sender.drop(listing.format("fees_2.csv"), f"{digest}  fees_2.csv\n")
    assert (len(sender.collect()), sender.said) == (2, "")


def test_todays_data_is_not_held_to_yesterdays_checksum(sender):
    sender.drop("fees.csv.sha256", sender.drop("fees.csv", "id\na\n"))
    sender.collect()
    digest = sender.drop("fees.csv", "id\nb\n")
    assert (len(sender.collect()), "that agree" in sender.said) == (1, True)
    sender.drop("fees.csv.sha256", digest)
    assert len(sender.collect()) == 2


@pytest.mark.parametrize("folder", ["", "monday/"])
def test_a_senders_manifest_is_kept_and_waits_for_its_files(sender, folder):
    digest = hashlib.sha256(b"id\na\n").hexdigest()
    manifest = json.dumps({"sequence": 7, "resources": [{"name": "fees", "path": "x.csv", "hash": f"sha256:{digest}"}]})
    sender.drop(f"{folder}datapackage.json", manifest)
    assert (sender.collect(), "x.csv, which its manifest lists" in sender.said) == ({}, True)
    sender.drop(f"{folder}x.csv", "id\na\n")
    (name,) = sender.collect()
    assert (sender.root / "made" / name / "datapackage.json").read_text() == manifest
    assert (list(sender.collect()), sender.fetched, sender.said) == ([name], [], "")


def test_a_zip_is_one_delivery(sender):
    sender.drop("20260914.zip", zipped({"out/fees.csv": "id\na\n", "out/totals.csv": "rows\n1\n"}))
    sender.drop("advices.zip", zipped({"advice.pdf": "%PDF"}))
    assert sender.collect(CONTROLLED) == {"2026-09-14": ["fees.csv", "totals.csv"]}
    assert (sender.codes, "no dataset claims advices.zip" in sender.said) == ([], True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (zipped({"../fees.csv": "id"}), "outside itself"),
        (zipped({"fees.csv": "0" * 3_000_000}), "the limit"),
        (zipped({"fees.csv": "id\na\n"})[:-30], "damaged"),
    ],
    ids=["escaping", "bomb", "cut"],
)
def test_a_bad_zip_blocks(sender, monkeypatch, content, words):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    sender.drop("fees.zip", content)
    assert (sender.collect(), sender.codes, words in sender.said) == ({}, ["SCHEMA_MISMATCH"], True)


def test_a_stranger_is_reported_until_it_is_ignored_and_blocks_if_it_has_the_columns(sender):
    sender.drop("notes.csv", "text\nhello\n")
    for fetched in (["notes.csv"], []):
        sender.collect()
        assert (sender.codes, sender.fetched, "no dataset claims notes.csv" in sender.said) == ([], fetched, True)
    sender.drop("refunds.csv")
    sender.collect(ignore=["notes.*"])
    assert (sender.codes, "notes" in sender.said) == (["FILE_UNREAD"], False)


@pytest.mark.parametrize(
    ("first", "again", "text", "gives_way"),
    [
        ("fees_2026-09-14.csv", "fees_2026-09-14_v2.csv", "id\nz\n", True),
        ("fees.csv", "fees.csv", "id\na\nb\nc\nd\n", True),
        ("fees.csv", "fees.csv", "id\na\nB\nc\n", True),
        ("fees.csv", "fees.csv", "id\nx\ny\n", False),
        ("fees_2026-09-14.csv", "fees_2026-09-14_resend.csv", "id\nz\n", True),
        ("fees_2026-09-14.csv", "2026-09-14_fees.csv", "id\na\nb\nc\nd\n", True),
        ("fees_2026-09-14.csv", "2026-09-14_fees.csv", "id\nz\n", False),
    ],
)
def test_a_rejected_delivery_gives_way_to_a_second_try_but_not_to_the_next_days(sender, first, again, text, gives_way):
    sender.drop(first, "id\na\nb\nc\n")
    sender.runs.failed = set(sender.collect())
    sender.drop(again, text)
    assert list(sender.collect().values()) == [[first]] * (not gives_way) + [[again]]
    assert len(sender.collect()) == 2 - gives_way
    assert sum(path.read_text() == "id\na\nb\nc\n" for path in sender.root.glob(f"made/*/{first}")) == 1


def test_a_rejected_file_that_is_written_over_gives_way_to_the_copy_that_waits_behind_it(sender):
    sender.drop("fees_2026-09-14.csv", "damaged")
    sender.runs.failed = set(sender.collect())
    sender.drop("2026-09-14_fees.csv", "id\na\n")
    assert len(sender.collect()) == 2
    sender.drop("fees_2026-09-14.csv", "id\na\n")
    assert list(sender.collect().values()) == list(sender.collect().values()) == [["2026-09-14_fees.csv"]]


def test_a_rejected_zip_gives_way_to_one_with_the_control_that_it_lacked(sender):
    sender.drop("x_20260914.zip", zipped({"fees.csv": "id\na\n"}))
    sender.runs.failed = set(sender.collect(CONTROLLED))
    sender.drop("x_20260914.zip", zipped({"fees.csv": "id\na\n", "totals.csv": "rows\n1\n"}))
    assert list(sender.collect(CONTROLLED).values()) == [["fees.csv", "totals.csv"]]


def test_a_rejected_file_is_out_of_the_way_for_as_long_as_it_is_ignored(sender):
    sender.drop("fees_20260914.csv")
    sender.runs.failed = set(taken := sender.collect())
    assert (sender.collect(ignore=["*0914*"]), sender.collect()) == ({}, taken)


def test_an_inbox_that_is_not_there_is_no_quiet_day(sender):
    (sender.root / "inbox").rmdir()
    assert (sender.collect(), sender.codes) == ({}, ["FILE_MISSING"])


@pytest.mark.parametrize(
    "inbox", ["sftp://ann:h0rse@bank.example/out", "s3://KEY:h0rse@bucket/out", "ftp://bank.example"]
)
def test_a_url_with_a_credential_or_another_scheme_is_refused(inbox):
    with pytest.raises(ValidationError) as refusal:
        Feed(name="f", timezone="UTC", inbox=inbox, datasets=[])
    assert "h0rse" not in refusal.value.errors()[0]["msg"]


@pytest.mark.parametrize("name", ["fees_20260914.csv", "fees.csv"])
@pytest.mark.parametrize("listing", ["{}.sha256", "SHA256SUMS"])
def test_a_first_checksum_is_held_against_the_file_that_was_taken_without_it(sender, name, listing):
    digest = sender.drop(name)
    taken = sender.collect()
    sender.drop(listing.format(name), f"{'0' * 64}  {name}\n")
    assert (sender.collect(), sender.codes) == (taken, ["DIGEST_MISMATCH"])
    sender.drop(
        listing.format(name), f"SHA256 hash of {name}:\r\n{digest}\r\nCertUtil: -hashfile command completed.\r\n"
    )
    assert (sender.collect(), sender.codes) == (taken, [])


def test_a_file_waits_for_the_others_of_its_day_that_a_checksum_lists(sender):
    first, second = "fees_20260914_a.csv", "fees_20260914_b.csv"
    digests = {first: sender.drop(first), second: hashlib.sha256(b"id\nb\n").hexdigest(), "fees_20250101.csv": "0" * 64}
    sender.drop("SHA256SUMS", "".join(f"{digest}  {name}\n" for name, digest in digests.items()))
    assert (sender.collect({"files": "fees*"}), second in sender.said) == ({}, True)
    sender.drop(second, "id\nb\n")
    assert list(sender.collect({"files": "fees*"}).values()) == [[first], [second]]


@pytest.mark.parametrize(
    ("name", "code"),
    [("fees_1.ctl", "FILE_UNREAD"), ("control_1.csv", "FILE_UNREAD"), ("fees.csv.sha256", "MANIFEST_INVALID")],
)
def test_a_proof_that_is_not_read_blocks(sender, name, code):
    sender.drop("fees.csv")
    sender.drop(name, "RECORD_COUNT=3\n")
    sender.collect({"files": "*s.csv"})
    assert sender.codes == [code]


def test_the_same_bytes_are_another_months_where_the_name_is_in_the_key(sender):
    columns = [
        {"name": "id", "data_type": "text"},
        {"name": "month", "data_type": "text", "from_file_name": r"\d+-\d+"},
    ]
    for name in ("fees_2026-08.csv", "fees_2026-09.csv", "fees_2026-09 (1).csv"):
        sender.drop(name, "id\na\n")
        made = sender.collect({"columns": columns, "key": ["month", "id"]})
    assert list(made.values()) == [["fees_2026-08.csv"], ["fees_2026-09.csv"]]


def test_a_report_that_is_called_a_digest_is_no_checksum(sender):
    sender.drop("sales_digest.txt")
    assert list(sender.collect({"files": "*_digest.txt"}).values()) == [["sales_digest.txt"]]
