"""Stored state outlives the code, the folder and the disk that it was written with."""

import json
import shutil
from pathlib import Path

import duckdb
import pytest

from crossfoot.base.machine import now
from crossfoot.cli import COMMANDS
from crossfoot.ledger.schema import FORMAT
from fault_hooks import Paused, at, pause, quick_and_soak
from fault_project import HEADER, HISTORY, NEW, OLD, TOTALS, copy_of, holds, outcomes, release, state
from fault_project import at as project_at
from harness import dataset

# The order that docs/storage.md gives for a backup.
BACKUP = ("published.duckdb", "ledger", "replica", "kept", "reports")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_state_of_every_format_opens_whole_and_takes_another_delivery(sandbox, number):
    shutil.rmtree(sandbox.root / "seeds")
    sandbox.restore(f"format-{number}")
    for question, then in json.loads((sandbox.root / "answers.json").read_text()).items():
        now = sandbox.ask(*question.split())
        assert then and holds(now, then), (question, now, then)
    assert sandbox.ask("verify")["ok"]
    (signoff,) = sandbox.ask("signoffs")
    assert sandbox.ask("signed-rows", signoff["signoff"], "signed.csv")["rows"] == 2

    # With the folders gone, the earlier rows can only come from the replica.
    shutil.rmtree(sandbox.root / "deliveries/shop")
    sandbox.deliver("shop", "d3", {"sales": HEADER + "1,x,2026-09-14,11.00\n", "totals": TOTALS + "x,1,11.00\n"})
    assert sandbox.publish().ok().json["rows_added"] == 1
    assert sandbox.published("select id, amount_minor from sales order by 1") == [("1", 1100), *NEW["sales"][1:]]
    history = [("1", 1000, False), ("1", 1100, True), *NEW["sales_history"][1:]]
    assert sandbox.published(HISTORY.format("sales_history")) == history
    assert sandbox.evidence("select signed::int, delta::int from restatements order by 1") == [
        (1000, 100),
        (90000, -89100),
    ]
    statuses = sandbox.evidence("select status from exceptions where rule = 'sales_are_modest' order by 1")
    assert statuses == [("accepted",), ("resolved_at_source",)]


def test_what_format_1_let_in_out_of_order_is_followed_rightly(sandbox):
    """It has a statement that closed at 100.00, a late d2 applied after d3, and a delivery created in 2962."""
    sandbox.restore("format-1-out-of-order")
    sandbox.deliver("bank", "d2", {"lines": "id,amount,balance\nOpening,,900\nc,5,\nClosing,,905\n"})
    for feed in ("late", "ahead"):
        sandbox.deliver(feed, "d4", {"items": "id\nd\n"}, created="2026-09-04T10:00:00Z")
    assert sandbox.publish().codes == ["BALANCE_BREAK"]

    sandbox.deliver("bank", "d2", {"lines": "id,amount,balance\nOpening,,100\nc,5,\nClosing,,105\n"})
    for day in (1, 2, 3):
        rows = f"crossfoot.current_version(source('late', 'items'), as_of='2026-09-0{day}')"
        sandbox.model(f"day_{day}", f"select * from {{{{ {rows} }}}}")
    sandbox.feed("undated", dataset("notes", ["id", "note"]))
    sandbox.deliver("undated", "001", {"notes": "id,note\na,x\n"})
    rows = "crossfoot.current_version(source('undated', 'notes'), as_of='2026-09-01')"
    sandbox.model("unknown_day", f"select * from {{{{ {rows} }}}}")
    refusal = sandbox.blocked(4)
    assert len(refusal.codes) == 2
    assert "applied delivery d3 before an older one, so it has no state as of 2026-09-02" in refusal.messages()
    assert "nothing tells whether delivery 001 of feed undated was made by 2026-09-01" in refusal.messages()


@pytest.mark.stories
def test_a_reread_puts_what_format_1_took_out_of_order_in_order(sandbox):
    sandbox.restore("format-1-out-of-order")
    for feed in ("late", "ahead", "bank"):
        sandbox.ask("reread", feed, *BY.split())
    rows = "crossfoot.current_version(source('late', 'items'), as_of='2026-09-02', metadata=true)"
    sandbox.model("day_2", f"select distinct _delivery from {{{{ {rows} }}}}", publish=True)
    sandbox.publish().ok()
    assert sandbox.evidence("select delivery from deliveries where feed = 'late' order by number") == [
        ("d1",),
        ("d2",),
        ("d3",),
    ]
    assert max(sandbox.published("from day_2")) == ("d2",)
    sandbox.deliver("ahead", "d4", {"items": "id\nd\n"}, created=now().isoformat())
    sandbox.publish().ok()
    assert sandbox.ask("verify")["ok"]


@pytest.mark.stories
def test_what_format_1_stored_can_be_withdrawn_and_revoked(sandbox):
    shutil.rmtree(sandbox.root / "seeds")
    sandbox.restore("format-1")
    sandbox.ask("withdraw", "shop", "d2", *BY.split())
    sandbox.publish("--full-refresh").ok()
    assert sandbox.published("select id, amount_minor from sales order by 1") == OLD["sales"]
    sandbox.ask("revoke", sandbox.ask("signoffs")[0]["signoff"], *BY.split())
    assert sandbox.ask("verify")["ok"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and not path.name.endswith("lock")}


BY = "--by asha --reason why"
CALLS = [
    "publish", "check", "status", "runs", "report any", f"skip shop d2 {BY}", f"allow shop d2 EMPTY_DATASET {BY}",
    "bridge", "exceptions list", "exceptions show 0a", "exceptions acknowledge 0a --by asha",
    f"exceptions accept 0a {BY}", "exceptions export out.xlsx", "rules", "signoff shop 2026-09-14 --by asha --run any",
    "signoffs", "signed-rows 1 out.csv", "restatements", "verify", "replay any", "matches list cash",
    "statement cash 2026-09", "prepare shop 2026-09-14 --by asha --run any", f"send-back shop 2026-09-14 {BY}",
    "evidence 1 out.zip", "serve --port 0", f"withdraw shop d1 {BY}", f"reread shop {BY}", f"revoke 1 {BY}",
    f"erase shop.sales --key id=1 {BY}", "remedies",
]  # fmt: skip


def test_every_command_that_opens_stored_state_is_tried():
    others = {"init", "demo", "add", "pack", "land", "invite", "sign-out"}
    assert {call.split()[0] for call in CALLS} == COMMANDS.keys() - others


@pytest.fixture(scope="module")
def from_the_future(baseline, tmp_path_factory):
    """A newer Crossfoot began a run here and was killed, so there is something that today's would clear up."""
    box = copy_of(baseline.pending, tmp_path_factory.mktemp("future") / "books")
    first, *_, last = sorted(box.home.glob("ledger/*"))
    number = int(last.stem) + 1
    with duckdb.connect() as db:
        db.execute(
            f"copy (select * replace ({number}::bigint as entry, 'later' as run_id, case kind when 'seals' then "
            f"json_merge_patch(body, '{{\"format\": {FORMAT + 1}}}')::varchar else body end as body) from '{first}') "
            f"to '{last.with_stem(f'{number:09}')}'"
        )
    box.write("warehouse/duckdb/staged/later.duckdb", "half a release")
    return box, contents(box.home)


@pytest.mark.parametrize("call", quick_and_soak(CALLS, "publish", "status", f"skip shop d2 {BY}"))
def test_a_newer_format_is_refused_untouched(from_the_future, call):
    box, before = from_the_future
    result = box.run(*call.split())
    assert (result.code, f"has format {FORMAT + 1}" in result.err) == (2, True), result.err
    assert contents(box.home) == before


@pytest.mark.soak
def test_a_bare_build_refuses_a_newer_format(from_the_future):
    box, before = from_the_future
    result = box.dbt("build")
    assert (result.code != 0, f"has format {FORMAT + 1}" in result.out) == (True, True)
    assert contents(box.home) == before


def back_up(box, folder, parts=BACKUP):
    folder.mkdir(exist_ok=True)
    for part in parts:
        (shutil.copytree if (box.home / part).is_dir() else shutil.copy)(box.home / part, folder / part)


def restore(box, folder):
    shutil.rmtree(box.home)
    shutil.copytree(folder, box.home)


@pytest.mark.soak
def test_backup_and_restore(baseline, pending, tmp_path):
    back_up(pending, tmp_path / "backup")
    pending.publish().ok()
    restore(pending, tmp_path / "backup")
    assert (release(pending), pending.ask("verify")["ok"]) == ("d1", True)
    shutil.rmtree(pending.root / "deliveries/shop/d1")
    baseline.heals(pending)


@pytest.mark.parametrize("copied", quick_and_soak([1, 2, 3, 4], 1))
def test_a_backup_that_a_run_commits_in_the_middle_of(baseline, pending, tmp_path, copied):
    with Paused(pending, at("after replica segment", pause)) as run:
        back_up(pending, tmp_path / "backup", BACKUP[:copied])
    run.result.ok()
    back_up(pending, tmp_path / "backup", BACKUP[copied:])
    restore(pending, tmp_path / "backup")
    baseline.heals(pending)
    assert outcomes(pending) == ["published", "published" if copied == 1 else "interrupted", "published"]


@pytest.mark.parametrize("lost", quick_and_soak(["000000002.parquet", "000000001.parquet", "*"], "000000002.parquet"))
def test_a_ledger_that_has_lost_entries_is_not_built_on(pending, lost):
    for entry in pending.home.glob(f"ledger/{lost}"):
        entry.unlink()
    before = contents(pending.home / "replica")
    result = pending.run("publish")
    assert (result.code, "from a backup" in result.out + result.err) == (4, True)
    assert (release(pending), contents(pending.home / "replica")) == ("d1", before)


@pytest.mark.soak
@pytest.mark.parametrize("lost", ["replica/*/*", "kept/*"])
def test_a_lost_file_blocks_the_run(pending, lost):
    next(pending.home.glob(lost)).unlink()
    result = pending.publish()
    assert (result.code, result.codes, release(pending)) == (4, ["STORE_ALTERED"], "d1")


@pytest.mark.soak
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("damaged")], ids=["lost", "damaged"])
def test_the_release_is_made_again(baseline, pending, damage):
    damage(pending.home / "published.duckdb")
    assert pending.run("status", "--json").json["blocked"]
    baseline.heals(pending)


@pytest.mark.soak
def test_a_parse_cache_cut_short_does_no_harm(baseline, pending):
    cache = pending.home / "dbt/partial_parse.msgpack"
    cache.write_bytes(cache.read_bytes()[:100_000])
    baseline.heals(pending)


@pytest.mark.soak
def test_a_project_can_be_moved(baseline, pending, tmp_path):
    pending.publish("--hold", "shop").ok()
    moved = project_at(pending.root.rename(tmp_path / "l'été [2] *"), pending)
    assert moved.run("status", "--json").json["published"] == str(moved.home / "published.duckdb")
    assert moved.ask("verify")["ok"]
    assert moved.publish().ok().json["rows_added"] == 2
    assert moved.evidence("select max(delivery) from deliveries") == [("d2",)]
    baseline.heals(project_at(moved.root.rename(pending.root), pending))


def test_a_copy_goes_its_own_way(baseline, pending):
    original = contents(baseline.pending.root)
    with pytest.raises(duckdb.Error, match="this is a copy"):
        pending.evidence("from deliveries")
    pending.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nshop,clerk,ravi,true\n")
    pending.model("people", "select person from {{ ref('crossfoot_roles') }}", publish=True)
    baseline.heals(pending)
    assert pending.published("from people") == [("ravi",)]
    assert pending.evidence("select max(delivery) from deliveries") == [("d2",)]
    assert contents(baseline.pending.root) == original


@pytest.mark.soak
def test_fifty_runs_with_nothing_new_add_only_ledger_entries_and_reports(baseline, pending):
    def sizes():
        files = (path.relative_to(pending.home) for path in pending.home.rglob("*") if path.is_file())
        return {file: (pending.home / file).stat().st_size for file in files if file.parts[0] != "reports"}

    pending.publish().ok()
    pending.publish().ok()
    before = sizes()
    for _ in range(50):
        assert pending.publish().ok().json["rows_added"] == 0
    after = sizes()
    added = {file.stem: after.pop(file) for file in after.keys() - before.keys() if file.parts[0] == "ledger"}
    entries = [size for name, size in added.items() if name.isdigit()]
    # The other two each hold fifty entries together.
    assert (len(entries), len(added), after.keys()) == (100, 102, before.keys())
    assert max(entries) < 8192
    # dbt's log and parse cache hold times, so they differ by a few bytes from run to run.
    assert [file for file in after if after[file] > before[file] + 1024 * (file.parts[0] == "dbt")] == []
    assert state(pending) == baseline.undisturbed
