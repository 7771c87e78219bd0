"""Every blocked state has a recorded way out."""

import hashlib
import json

import pytest

from harness import crossfoot, dataset

pytestmark = pytest.mark.stories

WHO = ("--by", "Olu", "--reason", "confirmed with the sender")


def test_allow_lets_exact_bytes_past_one_failure(sandbox):
    codes = {
        "gap": "SEQUENCE_GAP",
        "old": "DELIVERY_OUT_OF_ORDER",
        "quiet": "EMPTY_DATASET",
        "shrunk": "ROW_COUNT_OUT_OF_BAND",
    }
    for feed in codes:
        sandbox.feed(feed, dataset("items", ["id"], mode="snapshot" if feed == "shrunk" else "changes"))
        sandbox.deliver(feed, "d1", {"items": "id\na\nb\n"}, sequence=1, created="2026-09-14")
    sandbox.current("shrunk", "items")
    sandbox.publish().ok()
    sandbox.deliver("gap", "d2", {"items": "id\nc\n"}, sequence=5)
    sandbox.deliver("old", "d2", {"items": "id\nc\n"}, created="2026-09-01")
    sandbox.deliver("quiet", "d2", {"items": "id\n"})
    sandbox.deliver("shrunk", "d2", {"items": "id\na\n"})
    assert sandbox.blocked(3).codes == sorted(codes.values())

    assert sandbox.run("allow", "gap", "d2", "DIGEST_MISMATCH", *WHO).code == 2
    for feed, code in codes.items():
        sandbox.ask("allow", feed, "d2", code, *WHO)
    sandbox.deliver("shrunk", "d2", {"items": "id\nb\n"})
    assert sandbox.blocked(1).codes == ["ROW_COUNT_OUT_OF_BAND"]

    sandbox.deliver("shrunk", "d2", {"items": "id\na\n"})
    sandbox.deliver("gap", "d3", {"items": "id\nd\n"}, sequence=6)
    sandbox.publish().ok()
    assert sandbox.published("from items") == [("a",)]
    assert [each["detail"] for each in sandbox.ask("exceptions", "list")] == [
        "gap: delivery d2 was allowed after a gap, so whatever belonged in that gap is missing"
    ]
    assert sandbox.evidence("select distinct action, person, reason from waivers") == [("allow", "Olu", WHO[3])]


def test_skip_passes_over_a_delivery_and_leaves_the_hole_open(sandbox):
    sandbox.feed("crm", dataset("items", ["id"]), owner="feed_operator")
    sandbox.current("crm", "items")
    sandbox.deliver("crm", "d1", {"items": "id\na\n"}, sequence=1)
    sandbox.publish().ok()
    assert "already imported" in sandbox.run("skip", "crm", "d1", *WHO).err

    sandbox.write("deliveries/crm/d1/items.csv", "id\nchanged\n")
    sandbox.deliver("crm", "d2", {"items": "id\nb\nb\n"}, sequence=2)
    sandbox.deliver("crm", "d4", {"items": "id\nd\n"}, sequence=4)
    assert sandbox.blocked(3).codes == ["DELIVERY_CHANGED", "DUPLICATE_KEY", "SEQUENCE_GAP"]
    for delivery in ("d1", "d2", "d3"):
        sandbox.ask("skip", "crm", delivery, *WHO)
    sandbox.publish().ok()
    assert sandbox.published("from items order by 1") == [("a",), ("d",)]
    holes = sorted((each["subject"]["delivery"], each["owner"]) for each in sandbox.ask("exceptions", "list"))
    assert holes == [("d2", "feed_operator"), ("d3", "feed_operator")]

    # The lost one turns up.
    sandbox.deliver("crm", "d3", {"items": "id\nc\n"}, sequence=3)
    assert "d3 has arrived since it was skipped" in sandbox.publish().ok().json["notices"][0]
    sandbox.ask("allow", "crm", "d3", "DELIVERY_OUT_OF_ORDER", *WHO)
    sandbox.deliver("crm", "d5", {"items": "id\ne\n"}, sequence=5)
    sandbox.publish().ok()
    assert sandbox.published("from items order by 1") == [("a",), ("c",), ("d",), ("e",)]
    assert [each["subject"]["delivery"] for each in sandbox.ask("exceptions", "list")] == ["d2"]


SALES = b"id\n1\n"
SHA, MD5 = hashlib.sha256(SALES).hexdigest(), hashlib.md5(SALES).hexdigest()


@pytest.mark.parametrize(
    ("listing", "content", "claim"),
    [
        (None, None, f"sha256:{SHA}"),
        ("SHA256SUMS", f"{'0' * 64}  ./Sales.csv\n", "sha256:" + "0" * 64),
        ("checksums.md5", f"\ufeff{MD5.upper()} *C:\\out\\Sales.csv\r\n", f"md5:{MD5}"),
        ("SHA256SUMS", f"{'0' * 64}  SHA256SUMS\n{SHA}  Sales.csv\n", f"sha256:{SHA}"),
        ("Sales.csv.sha256", SHA, f"sha256:{SHA}"),
        ("md5sums.txt", f"MD5 (/srv/out/Sales.csv) = {MD5}\n", f"md5:{MD5}"),
    ],
)
def test_pack_keeps_the_senders_digest(tmp_path, listing, content, claim):
    (tmp_path / "Sales.csv").write_bytes(SALES)
    (tmp_path / ".DS_Store").touch()
    if listing:
        (tmp_path / listing).write_text(content)
    assert (
        crossfoot("pack", tmp_path, "--json").ok().json
        == json.loads((tmp_path / "datapackage.json").read_text())
        == {
            "crossfoot": {"packed": listing is None},
            "resources": [{"name": "Sales", "path": "Sales.csv", "hash": claim}],
        }
    )


def test_pack_hides_no_lost_file_and_replaces_no_senders_manifest(sandbox):
    folder = sandbox.deliver("crm", "d1", {"sales": SALES})
    assert "sender's" in crossfoot("pack", folder).err
    (folder / "datapackage.json").unlink()
    assert "created" in crossfoot("pack", folder, "--created", "yesterday").err
    (folder / "sha256sums").write_text(f"{SHA}  sales.csv\n{SHA}  lost.csv\n")
    assert [resource["path"] for resource in crossfoot("pack", folder, "--json").json["resources"]] == [
        "lost.csv",
        "sales.csv",
    ]
