"""What runs record of positions, how they restate them, and what replay and verify say months later."""

import csv
import getpass
import zipfile

import duckdb
import pytest
import yaml

from harness import Sandbox, column, dataset, money
from stored_projects import stored

HEADER = "id,campus,day,amount\n"
RECEIPTS = "select * from {{ crossfoot.current_version(source('ledger', 'receipts')) }}"
POSITION = {"domain": "fees", "date": "day", "by": ["campus"], "sums": ["amount_minor"]}


def school(root):
    box = Sandbox(root)
    box.write(
        "seeds/crossfoot_roles.csv",
        "domain,role,person,may_sign\nfees,lead,Lena,true\nfees,engineer,Eli,false\nother,lead,Omar,true\n",
    )
    box.feed("ledger", dataset("receipts", ["id", "campus", column("day", "date"), money()]), domain="fees")
    box.model("fees", RECEIPTS, publish=True, position=POSITION)
    box.write(
        "tests/small.sql",
        "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead'}}) }} "
        "select id, day as event_date from {{ ref('fees') }} where amount_minor < 1000",
    )
    rows = "a,north,2026-09-14,100.00\n=b,south,2026-09-14,5.00\nc,south,2026-09-15,6.00\nd,south,2026-10-01,7.00\n"
    box.deliver("ledger", "d1", {"receipts": HEADER + rows}, created="2026-09-15T18:00:00+05:30")
    return box


def sign(box, period, run, *options, by="Lena"):
    return box.run("signoff", "fees", period, "--by", by, "--run", run, "--json", *options)


def moves(box, *arguments):
    return [
        (row["period"], row["group"], row["measure"], row["signed"], row["current"], row["delta"])
        for row in box.ask("restatements", *arguments)
    ]


def test_sign_restate_and_sign_again(tmp_path):
    box = school(tmp_path)
    first = box.publish().ok().json["run_id"]
    key = next(each["key"] for each in box.ask("exceptions", "list") if each["subject"] == {"id": "c"})
    box.ask("exceptions", "accept", key, "--by", "Lena", "--reason", "part payment")

    signed = sign(box, "2026-09", first).ok().json
    assert (signed["person"], signed["login"], signed["run_id"]) == ("Lena", getpass.getuser(), first)
    assert [(t["group"]["campus"], t["currency"], t["value"]) for t in signed["totals"] if t["is_money"]] == [
        ("north", "INR", 10000),
        ("south", "INR", 1100),
    ]
    assert sorted((e["subject"]["id"], e["status"], e["reason"]) for e in signed["exceptions"]) == [
        ("=b", "open", None),
        ("c", "accepted", "part payment"),
    ]

    # A blocked run restates nothing, and cannot be signed.
    box.deliver("ledger", "d2", {"receipts": HEADER + "e,north,,1.00\n"})
    blocked = box.blocked(1)
    assert "In one, id = e, day is empty" in blocked.messages()
    assert "was blocked" in sign(box, "2026-09", blocked.json["run_id"]).err

    # The month's total is unchanged, and October is not signed.
    box.deliver("ledger", "d2", {"receipts": HEADER + "=b,north,2026-09-14,5.00\nd,south,2026-10-01,70.00\n"})
    second = box.publish().ok().json["run_id"]
    expected = [
        ("2026-09", {"campus": "north"}, "amount_minor", 10000, 10500, 500),
        ("2026-09", {"campus": "north"}, "row_count", 1, 2, 1),
        ("2026-09", {"campus": "south"}, "amount_minor", 1100, 600, -500),
        ("2026-09", {"campus": "south"}, "row_count", 2, 1, -1),
    ]
    assert moves(box) == moves(box, "fees", "2026-09-14") == expected
    north, _, south, _ = box.ask("restatements")
    assert [(r["side"], r["record"]["id"]) for r in north["records"] + south["records"]] == [
        ("now", "=b"),
        ("signed", "=b"),
    ]
    assert "has moved since" in sign(box, "2026-09", first).err
    assert sign(box, "2026-09-15", first).code == 0

    box.publish().ok()
    assert {row["run_id"] for row in box.ask("restatements")} == {second}
    assert [each["status"] for each in box.ask("signoffs")] == ["restated", "signed"]
    sign(box, "2026-09", second).ok()
    assert [each["status"] for each in box.ask("signoffs")] == ["signed_again", "signed", "signed"]
    box.ask("evidence", str(box.ask("signoffs")[0]["signoff"]), str(box.root / "first.zip"))
    assert "What had moved when it was signed again" in zipfile.Path(box.root / "first.zip", "index.html").read_text()
    assert moves(box) == expected

    box.ask("signed-rows", signed["signoff"], "september.csv")
    with (box.root / "september.csv").open() as file:
        assert [row[:2] for row in csv.reader(file)] == [
            ["id", "campus"],
            ["'=b", "south"],
            ["a", "north"],
            ["c", "south"],
        ]

    # A change of code moves signed figures as surely as data does.
    box.model("fees", f"{RECEIPTS} where id <> 'c'", publish=True, position=POSITION)
    box.publish().ok()
    assert ("2026-09-15", {"campus": "south"}, "amount_minor", 600, 0, -600) in moves(box)


@pytest.mark.stories
def test_a_signed_figure_follows_a_rename_and_is_unknown_once_undeclared(tmp_path):
    box = school(tmp_path)
    (box.root / "tests/small.sql").unlink()
    sign(box, "2026-09-15", box.publish().ok().json["run_id"]).ok()
    (box.root / "models/fees.sql").unlink()

    def declare(**changes):
        box.model("takings", f"select *, 1 as units from ({RECEIPTS})", publish=True, position=POSITION | changes)
        return "".join(box.publish().ok().json["notices"])

    assert "has figures of fees that no position declares now" in declare(by=["id"])
    assert [move[2:] for move in moves(box)] == [("amount_minor", 600, None, None), ("row_count", 1, None, None)]
    assert "not declared" in box.run("restatements").out
    assert "not declared" in box.run("report", "--markdown").out

    assert "signed by" not in declare(sums=["amount_minor", "units"])
    assert moves(box) == []

    box.deliver("ledger", "d2", {"receipts": HEADER + "c,south,2026-09-15,9.00\n"})
    assert "has moved" in declare()
    assert moves(box) == [("2026-09-15", {"campus": "south"}, "amount_minor", 600, 900, 300)]


def test_a_month_needs_the_delivery_that_brings_its_last_day(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nfees,lead,Lena,true\n")
    promises = {"daily": {"calendar": {"due": "09:00"}}, "steady": {"stale_after_hours": 26}}

    def morning_after(day, created):
        for feed in promises:
            sandbox.deliver(feed, day, {"receipts": f"{HEADER}{day},north,{day},1.00\n"}, created=f"{created}T06:00:00")
        return sandbox.publish().ok().json["run_id"]

    for feed, promise in promises.items():
        sandbox.feed(feed, dataset("receipts", ["id", "campus", column("day", "date"), money()]), **promise)
        sandbox.current(feed, "receipts", f"{feed}_fees", position=POSITION)
    refusal = sign(sandbox, "2026-09", morning_after("2026-09-29", "2026-09-30")).err
    assert "daily has nothing imported for 2026-10-01; steady has nothing imported for over 26 hours" in refusal
    assert sign(sandbox, "2026-09", morning_after("2026-09-30", "2026-10-01")).ok().json["missing"] == []


def test_a_position_never_adds_currencies_whatever_its_sums_are_called(sandbox):
    amount = column("paid", "bigint", currency_column="ccy", units="minor")
    sandbox.feed("ledger", dataset("receipts", ["id", "ccy", column("day", "date"), amount]))
    sandbox.deliver("ledger", "d1", {"receipts": "id,ccy,day,paid\na,INR,2026-09-14,1\nb,JPY,2026-09-14,1\n"})
    for name, quantities in (("total", []), ("tally", ["tally"])):
        position = {"domain": "fees", "date": "day", "sums": [name], "quantities": quantities}
        sandbox.model(
            name, f"select day, sum(paid) as {name} from ({RECEIPTS}) group by 1", publish=True, position=position
        )
    assert sandbox.blocked(4).messages().startswith("the position of total may add up two currencies")


def test_each_sum_is_signed_in_its_own_currency(sandbox):
    amounts = [column(name, "bigint", currency_column=f"{name}_in", units="minor") for name in ("gross", "paid")]
    columns = ["id", column("day", "date"), "gross_in", "paid_in", *amounts, column("units", "integer")]
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nfees,lead,Lena,true\n")
    sandbox.feed("ledger", dataset("receipts", columns))
    rows = "id,day,gross_in,paid_in,gross,paid,units\na,2026-09-14,USD,USD,1,2,3\nb,2026-09-14,USD,JPY,10,20,30\n"
    sandbox.deliver("ledger", "d1", {"receipts": rows})
    position = {"domain": "fees", "date": "day", "sums": ["gross", "paid", "units"]}
    adjustment = "select 'c', date '2026-09-14', 'usd', 'usd', 0, 0, 0"
    sandbox.model("fees", f"select * from ({RECEIPTS}) union all {adjustment}", publish=True, position=position)
    signed = sign(sandbox, "2026-09-14", sandbox.publish().ok().json["run_id"]).ok().json
    assert [(t["measure"], t["currency"], t["value"], t["is_money"]) for t in signed["totals"]] == [
        ("paid", "JPY", 20, True),
        ("gross", "USD", 11, True),
        ("paid", "USD", 2, True),
        ("row_count", "USD", 3, False),
        ("units", "USD", 33, False),
    ]


@pytest.mark.parametrize(
    ("config", "code"),
    [({"+severity": "warn", "+fail_calc": "0 * count(*)"}, "GATE_FAILED"), ({"+enabled": False}, "BUILD_INCOMPLETE")],
    ids=["softened", "disabled"],
)
def test_the_gate_on_positions_cannot_be_switched_off(sandbox, config, code):
    position = {"domain": "fees", "date": "day"}
    sandbox.model("fees", "select cast(null as date) as day", publish=True, position=position)
    sandbox.write("tests/passes.sql", "select * from {{ ref('fees') }} where false")
    gate = {"data_tests": {"crossfoot": {"crossfoot": {"crossfoot_positions_are_whole": config}}}}
    sandbox.write("dbt_project.yml", yaml.safe_load((sandbox.root / "dbt_project.yml").read_text()) | gate)
    assert sandbox.publish().codes == [code]


@pytest.fixture
def audited(tmp_path):
    box = school(tmp_path)
    box.write("seeds/rates.csv", "campus,rate\nnorth,1\n")
    box.model(
        "priced",
        "select id, rate, {{ crossfoot.now() }} as priced_at from {{ ref('fees') }} join {{ ref('rates') }} using "
        "(campus)",
        publish=True,
    )
    return box, box.publish().ok().json["run_id"]


@pytest.mark.stories
def test_replay_uses_the_runs_deliveries_reference_data_and_clock(audited):
    box, first = audited
    box.write("seeds/rates.csv", "campus,rate\nnorth,2\n")
    box.deliver("ledger", "d2", {"receipts": HEADER + "a,north,2026-09-14,1.00\n"})
    box.publish().ok()
    before = box.committed()
    assert box.ask("replay", first) == {
        "run_id": first,
        "identical": True,
        "differences": [],
        "data_differs": [],
        "code_differs": [],
    }

    box.model("priced", "select id from {{ ref('fees') }}", publish=True)
    result = box.run("replay", first, "--json")
    assert (result.code, result.json["data_differs"], result.json["code_differs"]) == (1, [], ["model priced"])
    assert [difference["what"] for difference in result.json["differences"]] == ["table priced"]

    box.deliver("ledger", "d1", {"receipts": HEADER + "a,north,2026-09-14,2.00\n"})
    assert box.run("replay", first, "--json").json["data_differs"] == ["ledger delivery d1"]
    assert box.committed() == before


def rewrite(file, select):
    with duckdb.connect() as db:
        db.execute(f"create table t as from '{file}'; copy ({select} from t) to '{file}'")


def test_verify_answers_each_question_on_its_own(audited):
    box, _ = audited

    def answers(*options):
        result = box.run("verify", "--json", *options).json
        asked = ("deliveries", "readback", "ledger")
        return {name: result[name]["problems"] for name in asked if result[name]["ok"] is False}

    whole = box.ask("verify")
    assert [whole[name]["ok"] for name in ("deliveries", "readback", "ledger")] == [True] * 3
    head = whole["ledger"]["head"]
    assert answers("--head", head) == {}
    assert list(answers("--head", "0" * 64)) == ["ledger"]

    def spoiled(file, spoil):
        sound = file.read_bytes()
        spoil(file)
        found = answers()
        file.write_bytes(sound)
        return found

    def edit_release(file):
        with duckdb.connect(file) as db:
            db.execute("update fees set amount_minor = 1 where id = 'a'")

    found = spoiled(box.home / "published.duckdb", edit_release)
    assert list(found) == ["readback"]
    assert "amount_minor is 1801 in the release and 11800 in the replica" in found["readback"][0]
    found = spoiled(
        next(box.home.glob("replica/*/*")),
        lambda file: rewrite(file, "select * replace (replace(campus, 'north', 'west') as campus)"),
    )
    assert found == {"deliveries": ["delivery d1 would write 1 rows of ledger.receipts anew"]}
    found = spoiled(
        box.home / "ledger/000000001.parquet",
        lambda file: rewrite(file, "select * replace (replace(body, 'false', 'true') as body)"),
    )
    assert found == {"ledger": ["entry 1 has been altered"]}


def test_a_sign_off_says_what_was_compared_and_what_was_not(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    columns, rows = ["id", "campus", column("day", "date"), money()], HEADER + "a,north,2026-09-28,1.00\n"
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead", "domain": "elsewhere"}}}
    for feed, created, more in (
        ("shop", "10-01", "b,north,2026-09-30,2.00\n"),
        ("bank", "09-29", ""),
        ("pay", "09-29", ""),
    ):
        sandbox.feed(feed, dataset("receipts", columns))
        sandbox.deliver(feed, "d1", {"receipts": rows + more}, created=f"2026-{created}T06:00:00")
        sandbox.current(feed, "receipts", feed, **({"position": POSITION} if feed == "shop" else {}))
    freshness = {"loaded_at_field": "at_time", "freshness": {"error_after": {"count": 1, "period": "day"}}}
    table = {"name": "tills", "config": {"meta": {"external_location": "tills.csv"}, **freshness}}
    sandbox.write("tills.csv", "campus,at_time\nnorth,2026-09-29 01:00:00\n")
    sandbox.write("models/app.yml", {"sources": [{"name": "app", "tables": [table]}]})
    sandbox.write("seeds/campuses.csv", "campus\nnorth\n")

    def rule(name, test, to, **arguments):
        return {f"crossfoot.{test}": {"name": name, "arguments": {"compare_to": to, **arguments}, "config": soft}}

    on_shop = [
        rule("records", "records_match", "ref('bank')", key=["id"], event_time="day", window_days=0),
        rule("totals", "totals_match", "ref('bank')", sums=["amount_minor"], event_time="day"),
        rule("till", "parent_exists", "source('app', 'tills')", by=["campus"]),
    ]
    on_pay = [rule("campus", "parent_exists", "ref('campuses')", by=["campus"])]
    sandbox.write(
        "models/rules.yml", {"models": [{"name": "shop", "data_tests": on_shop}, {"name": "pay", "data_tests": on_pay}]}
    )
    agreed = "{{ config(meta={'crossfoot': {'agreed_by': 'lead'}}) }}"
    sandbox.write(
        "tests/under_cap.sql", agreed + "select id from {{ ref('shop') }} where amount_minor > {{ var('cap', 1) }}"
    )
    run = sandbox.publish("--vars", "{cap: 900}").ok().json["run_id"]

    (sandbox.root / "tests/under_cap.sql").unlink()
    sandbox.write("tests/added_later.sql", "select id from {{ ref('shop') }} where amount_minor < 0")
    sandbox.publish().ok()

    assert sign(sandbox, "2026-09", run).code == 1
    signed = sign(sandbox, "2026-09", run, "--reason", "asked").ok().json
    assert [each["rule"] for each in signed["rules"]] == [
        "bank.deliveries",
        "records",
        "shop.deliveries",
        "till",
        "totals",
        "under_cap",
    ]
    assert [(each["source"], each["through"]) for each in signed["sources"]] == [
        ("bank", "2026-09-29"), ("shop", "2026-10-01"), ("app.tills", "2026-09-29"),
    ]  # fmt: skip
    assert [(each["rule"], each["event_date"], each["amount_minor"]) for each in signed["carried"]] == [
        ("records", "2026-09-30", 200), ("totals", "2026-09-30", None),
    ]  # fmt: skip
    assert signed["missing"] == [
        "bank reaches only 2026-09-29, and may lack what belongs to the days up to 2026-09-30",
        "app.tills is stale: the release has it as it was last loaded, on 2026-09-29",
        "records has not yet compared 1 of its records, from 2026-09-30 on",
        "totals has not yet compared 1 of its records, from 2026-09-30 on",
        "records has a window, and has never compared the days before 2026-09-29",
        "rule under_cap is agreed by lead, and this run took its var `cap` = 900 from the command line",
    ]
    again = sign(sandbox, "2026-09", run, "--reason", "asked").ok().json
    assert (again["already_signed"], again["signoff"]) == (True, signed["signoff"])
    assert "not a period that has begun" in sign(sandbox, "9999-12-31", run).err


def test_a_delivery_that_a_run_has_turned_away_may_hold_the_days_before_it(tmp_path):
    box = stored(tmp_path, "school")
    box.deliver("steady", "d4", {"receipts": "damaged"}, created="2026-09-20T18:00:00+05:30")
    box.blocked(1)
    signed = box.books.signoff("steady", "2026-09-16", by="Lena", run=box.first["run_id"], reason="asked")
    assert signed.missing == ["steady delivery d4 has come and is not imported"]


@pytest.mark.stories
def test_a_signed_period_may_lose_its_position_and_then_its_records(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    sandbox.write("tests/sound.sql", "select 1 as id where false")
    for number, (ids, by) in enumerate([([1, 2], ["id"]), ([1], ["id"]), ([1, 2], [])]):
        rows = f"select unnest({ids}) as id, date '2026-09-05' as day"
        sandbox.model("sales", rows, publish=True, position={"domain": "shop", "date": "day", "by": by})
        run = sandbox.publish().ok().json["run_id"]
        if number == 0:
            sandbox.books.signoff("shop", "2026-09", by="Lena", run=run)
    assert [(each.current, each.records) for each in sandbox.books.restatements()] == [(None, [])] * 2

    sandbox.model(
        "sales", "select 1 as id, date '2026-10-05' as day", publish=True, position={"domain": "shop", "date": "day"}
    )
    emptied = sandbox.books.signoff("shop", "2026-09", by="Lena", run=sandbox.publish().ok().json["run_id"])
    assert (emptied.status, emptied.totals) == ("signed", [])


def test_records_that_change_beside_a_restated_group_are_listed_too(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    sandbox.write("tests/sound.sql", "select 1 as id where false")
    position = {"domain": "shop", "date": "day", "by": ["town"], "sums": ["hours"], "quantities": ["hours"]}
    for number, hours in enumerate([[1, 9, 5], [2, 8, 6]]):
        rows = f"select unnest(['york', 'york', 'leeds']) as town, unnest({hours}) as hours, date '2026-09-05' as day"
        sandbox.model("work", rows, publish=True, position=position)
        run = sandbox.publish().ok().json["run_id"]
        if number == 0:
            sandbox.books.signoff("shop", "2026-09", by="Lena", run=run)
    (changed,) = sandbox.books.changed_records()
    assert [each.record["town"] for each in changed.records] == ["york"] * 4
    assert "has groups with their signed totals, but other records" in sandbox.run("restatements").out
    assert "no published model is tied to a dataset" in sandbox.run("verify").out
