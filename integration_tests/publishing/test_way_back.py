"""Withdraw, reread, erase and revoke, in one shop. Each test starts from a copy of it."""

import hashlib
import os
import shutil
import signal

import duckdb
import pytest

import statement_cases
import way_back_story as story
from fault_hooks import STORE, Paused, around, at, kill, pause
from fault_project import copy_of
from harness import Sandbox, column, dataset, money
from way_back_story import SALES, WHO, ZELDA, files_with

SOLD = "select id, amount_minor from sales order by id"
WRONG, RIGHT = [(1, 90000), (2, 2000), (3, 80000), (4, 500)], [(1, 1000), (2, 2000), (4, 500)]


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("way_back"))
    box.first_run, box.receipt = story.open_shop(box, "shop")
    return box


@pytest.fixture
def shop(opened, tmp_path):
    box = copy_of(opened, tmp_path / "books")
    # It names the folder that it was made in.
    (box.home / "evidence.duckdb").unlink()
    return box


def statuses(box):
    return [each.status for each in box.books.signoffs()]


@pytest.mark.stories
def test_a_withdrawal_and_a_reread_restate_what_was_signed(shop):
    before = shop.committed()
    preview = shop.run("withdraw", "shop", "2", "--dry-run", "--full-refresh").ok().out
    assert 0 < preview.index("Signed figures") < preview.index("## Published tables") and "1,690.00" in preview
    assert (shop.committed(), shop.books.remedies()) == (before, [])

    story.withdraw_and_reread(shop, "shop")
    assert (shop.published(SOLD), shop.published("select id, amount_minor from fees")) == (RIGHT, [(7, 12000)])
    assert [each.delta for each in shop.books.restatements() if each.is_money] == [-169000]
    assert [(each.finding, each.subject["delivery"]) for each in shop.books.exceptions()] == [("hole", "2")]
    recorded = [(each.action, each.person, each.role, each.reason) for each in shop.books.remedies()]
    assert recorded == [(action, "asha", "controller", "agreed") for action in ("withdraw", "reread")]
    # A snapshot stamps its rows with the time of day.
    differing = [each["what"] for each in shop.run("replay", shop.first_run, "--json").json["differences"]]
    assert differing == ["table customer_history"]

    shop.deliver("shop", "2", {"sales": SALES + "3,2,2026-09-14,8.00\n4,1,2026-09-14,4.00\n"})
    run = shop.publish().ok().json["run_id"]
    assert (shop.published(SOLD), shop.books.exceptions()) == (sorted([*RIGHT, (3, 800)]), [])
    assert shop.ask("verify")["ok"]

    again = shop.books.signoff("shop", "2026-09-14", by="asha", run=run, reason="agreed").signoff
    assert statuses(shop) == ["signed_again", "signed"]
    shop.ask("revoke", again, *WHO)
    assert statuses(shop) == ["restated", "revoked"]
    assert [each.delta for each in shop.books.restatements() if each.is_money] == [-168200]
    shop.ask("revoke", shop.receipt, *WHO)
    assert ({each.stage for each in shop.books.periods()}, shop.books.restatements()) == ({"unsigned"}, [])
    assert not shop.books.signoff("shop", "2026-09-14", by="asha", run=run, reason="agreed").already_signed


def test_what_cannot_be_done_is_refused_and_not_recorded(shop):
    def refusal(*arguments):
        result = shop.run(*arguments)
        assert result.code in (1, 2), result.out
        return result.err

    assert "neither owns" in refusal("withdraw", "shop", "2", "--by", "ravi", "--reason", "mine")
    assert "may not sign" in refusal("revoke", shop.receipt, "--by", "ravi", "--reason", "mine")
    assert "no delivery `9`" in refusal("withdraw", "shop", "9", *WHO)
    assert "it is not withdrawn" in refusal("withdraw", "shop", "2", "--undo", *WHO)
    assert "no reread" in refusal("reread", "shop", "--undo", *WHO)
    assert "--dry-run" in refusal("reread", "shop")
    for nobody in ({"by": None, "reason": "mine"}, {"by": "asha", "reason": None}):
        with pytest.raises((AttributeError, TypeError)):
            shop.books.withdraw("shop", "2", **nobody)
    shutil.rmtree(shop.root / "deliveries/shop/3")
    assert "Put 3 back" in refusal("withdraw", "shop", "2", *WHO)
    assert "Put 3 back" in refusal("reread", "shop", *WHO)
    assert "no record with id = 9" in refusal("erase", "shop_crm.customers", "--key", "id=9", *WHO)
    said = ("--by", "asha", "--reason", f"Asked by {ZELDA[0]}.")
    assert "the reason holds" in refusal("erase", "shop_crm.customers", "--key", "id=1", *said)
    assert (shop.books.remedies(), len(shop.books.runs())) == ([], 1)


def test_an_erasure_leaves_no_value_and_every_figure(shop, tmp_path):
    assert {path.parts[len(shop.home.parts)] for path in files_with(shop.home.rglob("*"), ZELDA)} == {
        "replica", "kept", "published.duckdb",
    }  # fmt: skip
    notices = " ".join(story.erase(shop, "shop").ok().json["notices"])
    assert "2 stored versions" in notices and "the delivered files in deliveries/shop_crm" in notices
    assert "one of its values" not in notices
    assert not files_with(shop.home.rglob("*"), ZELDA)
    assert (shop.published(SOLD), statuses(shop)) == (WRONG, ["signed"])
    shop.books.export_signed_rows(shop.receipt, tmp_path / "signed.csv")
    contacts = [line.split(",")[-1] for line in (tmp_path / "signed.csv").read_text().splitlines()[1:]]
    assert contacts == [f"r{ZELDA[1]}".upper(), ""] * 2
    assert shop.ask("verify")["ok"]

    shop.deliver("shop_crm", "3", story.customers("zelda.q@third.example"))
    shop.books.reread("shop_crm", by="asha", reason="agreed")
    shop.publish("--full-refresh").ok()
    assert not files_with(shop.home.rglob("*"), [*ZELDA, "third.example"])
    assert (statuses(shop), shop.run("status").code) == (["signed"], 0)


@pytest.mark.stories
def test_an_erasure_says_when_it_holds_for_a_key_that_is_now_written_another_way(sandbox):
    def declare(key_type):
        sandbox.feed("crm", dataset("people", [column("id", key_type), column("name", personal=True)]))

    declare("integer")
    sandbox.current("crm", "people")
    sandbox.deliver("crm", "1", {"people": "id,name\n007,Zelda Quixote\n8,Ravi Made-Up\n9,Ida Invented\n"})
    sandbox.publish().ok()
    for key in (7, 9):
        sandbox.ask("erase", "crm.people", "--key", f"id={key}", *WHO)
    declare("varchar")
    sandbox.ask("reread", "crm", *WHO)
    notices = [each for each in sandbox.publish().ok().json["notices"] if "empty personal" in each]
    assert notices == ["crm: people 007 has empty personal columns, since it was read as 7 when that record was erased"]
    published = sandbox.published("select id, name from people order by id")
    assert published == [("007", None), ("8", "Ravi Made-Up"), ("9", None)]


@pytest.mark.stories
def test_an_erasure_that_a_gate_blocks_erases_nothing(shop):
    shop.write("tests/all_have_an_address.sql", "select id from {{ ref('customers') }} where email is null")
    before, _ = shop.committed()
    assert story.erase(shop, "shop").codes == ["GATE_FAILED"]
    (shop.root / "tests/all_have_an_address.sql").unlink()
    sales = shop.root / "models/sales.sql"
    sales.write_text(sales.read_text() + " where customers.email not like '%@test.example'")
    assert "would move the figures of sales" in story.erase(shop, "shop").messages()
    assert (shop.committed()[0], shop.books.remedies(), [*shop.home.glob("staged/*")]) == (before, [], [])


@pytest.mark.stories
def test_an_erasure_reaches_rows_that_are_signed_during_it_or_never_were(shop):
    shutil.copy(next(shop.home.glob("kept/signed_*")), shop.home / "kept/signed_99_cut_short.duckdb")
    with Paused(shop, at("before dbt build", pause), "erase", "shop_crm.customers", "--key", "id=1", *WHO) as erasing:
        shop.books.signoff("shop", "2026-09", by="asha", run=shop.first_run, reason="agreed")
    erasing.result.ok()
    assert (files_with(shop.home.rglob("*"), ZELDA), statuses(shop)) == (set(), ["signed", "signed"])


@pytest.mark.stories
def test_an_erasure_empties_what_a_snapshot_no_longer_makes_and_a_whole_row(shop):
    def snapshot(name, columns):
        config = "{{ config(unique_key='id', strategy='check', check_cols='all') }}"
        select = f"select id, {columns} from {{{{ ref('customers') }}}} as c"
        shop.write(f"snapshots/{name}.sql", f"{{% snapshot {name} %}}{config} {select} {{% endsnapshot %}}")

    snapshot("hashes", "md5(email) as former")
    snapshot("documents", "to_json(c)::varchar as document")
    shop.publish().ok()
    snapshot("hashes", "md5(email) as latter")
    hers, his = (hashlib.md5(email.encode()).hexdigest() for email in (ZELDA[2], f"r{ZELDA[1]}"))
    assert files_with(shop.home.rglob("*"), [hers])
    story.erase(shop, "shop").ok()
    assert not files_with(shop.home.rglob("*"), [*ZELDA, hers])
    assert files_with(shop.home.rglob("*"), [his])


@pytest.mark.stories
def test_an_erasure_spares_a_signed_column_whose_name_has_since_become_personal(shop, tmp_path):
    sales = shop.root / "models/sales.sql"
    sales.write_text(sales.read_text().replace("amount_minor, coalesce", "amount_minor, 'till' as label, coalesce"))
    run = shop.publish().ok().json["run_id"]
    receipt = shop.books.signoff("shop", "2026-09", by="asha", run=run, reason="agreed").signoff
    sales.write_text(sales.read_text().replace("'till'", "customers.name"))
    story.erase(shop, "shop").ok()
    shop.books.export_signed_rows(receipt, tmp_path / "signed.csv")
    assert (tmp_path / "signed.csv").read_text().count("till") == 4


@pytest.mark.stories
def test_a_replay_after_an_erasure_differs_only_where_the_values_were(shop):
    run = shop.publish().ok().json["run_id"]
    story.erase(shop, "shop").ok()
    differing = [each["what"] for each in shop.run("replay", run, "--json").json["differences"]]
    assert differing == ["table customer_history", "table customers", "table sales"]


@pytest.mark.stories
def test_a_reading_that_fails_leaves_the_old_one(shop):
    by_customer = [column("id", "integer"), column("customer_id", "integer"), column("day", "date"), money()]
    shop.feed("shop", dataset("sales", by_customer, key=["customer_id"]), domain="shop", on_failure="hold")
    assert "`crossfoot reread shop`" in shop.publish().messages()
    shop.ask("reread", "shop", *WHO)
    assert shop.blocked(1).codes == ["DUPLICATE_KEY"]
    assert "a reread that is still waiting" in shop.run("publish", "--hold", "shop").err
    story.declare(shop, "shop")
    shop.ask("reread", "shop", "--undo", *WHO)
    assert (shop.publish().ok().json["rows_added"], shop.published(SOLD)) == (0, WRONG)


@pytest.mark.stories
def test_deliveries_keep_the_settings_and_columns_of_their_day(sandbox):
    def declare(units, *added, **settings):
        amount = column("amount_minor", "bigint", header="amount", currency="INR", units=units)
        sandbox.feed("fees", dataset("fees", ["id", amount, *added], immutable=True, **settings))

    def published():
        sandbox.publish().ok()
        return sandbox.published("select amount_minor from fees order by id")

    declare("minor")
    sandbox.current("fees", "fees")
    for name, rows in {"1": "a,1\n", "2": "b,20\n"}.items():
        sandbox.deliver("fees", name, {"fees": "id,amount\n" + rows})
    assert published() == [(1,), (20,)]
    declare("major", "note", changed_after="2")
    sandbox.deliver("fees", "3", {"fees": "id,amount,note\nb,0.20,again\nc,3,new\n"})
    assert published() == [(1,), (20,), (300,)]
    declare("major", "note")
    sandbox.ask("withdraw", "fees", "1", *WHO)
    assert published() == [(20,), (300,)]
    sandbox.ask("withdraw", "fees", "1", "--undo", *WHO)
    sandbox.ask("reread", "fees", *WHO)
    assert (published(), sandbox.ask("verify")["ok"]) == ([(1,), (20,), (300,)], True)
    sandbox.ask("withdraw", "fees", "1", *WHO)
    sandbox.deliver("fees", "1", {"fees": "id,amount\na,500\n"})
    assert "`units` was minor" in sandbox.blocked(3).messages()
    sandbox.waive([("fees", "1", "DELIVERY_OUT_OF_ORDER")])
    assert published() == [(500,), (20,), (300,)]
    sandbox.ask("reread", "fees", "--alike", *WHO)
    assert "amount_minor was 2000" in sandbox.blocked(1).messages("VERSION_CONFLICT")


@pytest.mark.stories
def test_models_that_remember_forget_a_withdrawn_delivery(shop):
    shop.write(
        "models/every_customer.sql",
        "{{ config(materialized='incremental', meta={'crossfoot': {'publish': true}}) }} select id from "
        "{{ ref('customers') }} {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
    )
    shop.deliver("shop_crm", "3", {"customers": story.CUSTOMERS + "3,Stray,s@x.example,2000-01-01\n"})
    shop.publish().ok()
    shop.ask("withdraw", "shop_crm", "3", *WHO)
    assert f"from what it held after run {shop.first_run}" in shop.blocked(4).messages()
    (shop.root / "snapshots/customer_history.sql").rename(shop.root / "aside")
    shop.publish().ok()
    assert shop.published("select id from every_customer order by id") == [(1,), (2,)]
    shop.deliver("shop_crm", "3", {"customers": story.CUSTOMERS + "0,Right,r@x.example,2000-01-01\n"})
    shop.publish().ok()
    assert shop.published("select id from every_customer order by id") == [(0,), (1,), (2,)]


@pytest.mark.stories
def test_a_snapshot_starts_again_from_before_the_withdrawn_delivery(shop):
    held = shop.published("from customer_history order by all")
    shop.deliver("shop_crm", "3", {"customers": story.CUSTOMERS + "3,Stray,s@x.example,2000-01-01\n"})
    shop.publish().ok()
    shop.ask("withdraw", "shop_crm", "3", *WHO)
    shop.publish("--full-refresh").ok()
    assert shop.published("from customer_history order by all") == held

    shutil.copytree(shop.root / "deliveries/shop_crm/3", shop.root / "deliveries/shop_crm/4")
    assert "those of 3, which asha withdrew" in shop.blocked(3).messages()


@pytest.mark.stories
def test_each_remedy_on_a_captured_table(sandbox):
    def load(sql):
        with duckdb.connect(sandbox.write("target/.keep", "").with_name("dev.duckdb")) as db:
            db.execute(sql)

    def declare(units, *more, **settings):
        amount = column("amount_minor", "bigint", header="amount", currency="INR", units=units)
        columns = [column("id", "integer"), column("email", personal=True), amount, *more]
        sandbox.feed("app", dataset("orders", columns, from_table="loaded.orders", **settings))

    def published():
        added = sandbox.publish().ok().json["rows_added"]
        return added, sandbox.published("select email, amount_minor from orders order by id")

    load(f"create schema loaded; create table loaded.orders as select 1 as id, '{ZELDA[1]}' as email, 5 as amount")
    declare("minor")
    sandbox.current("app", "orders")
    sandbox.publish().ok()
    load("insert into loaded.orders values (2, 'test@x.example', 999)")
    sandbox.publish().ok()
    assert "withdraw the later ones first" in sandbox.run("withdraw", "app", "000001", *WHO).err
    sandbox.ask("erase", "app.orders", "--key", "id=1", *WHO)
    assert published() == (0, [(None, 5), ("test@x.example", 999)])

    load("delete from loaded.orders where id = 2; update loaded.orders set amount = 6")
    sandbox.ask("withdraw", "app", "000002", *WHO)
    declare("major")
    sandbox.ask("reread", "app", *WHO)
    assert (published(), sandbox.books.exceptions()) == ((1, [(None, 600)]), [])
    assert {path.parent.name for path in files_with((sandbox.root / "deliveries").rglob("*"), ZELDA)} == {"000001"}
    assert sandbox.ask("verify")["ok"]

    load("alter table loaded.orders add column number varchar default 'N-1'")
    for capture in ("000003", "000001"):
        sandbox.ask("withdraw", "app", capture, *WHO)
    declare("major", "number", key=["id", "number"])
    sandbox.ask("reread", "app", *WHO)
    assert "under another key it could come back" in sandbox.run("publish").out
    declare("major", "number")
    assert published() == (1, [(None, 600)])
    assert {path.parent.name for path in files_with((sandbox.root / "deliveries").rglob("*"), ZELDA)} == {"000001"}
    assert sandbox.ask("verify")["ok"]


@pytest.mark.stories
def test_what_takes_a_withdrawn_deliverys_place(sandbox):
    def drop(name, rows):
        os.utime(sandbox.write(f"in/{name}", "id,amount\n" + rows), (1e9, 1e9))

    def deliver(feed, name, rows, **manifest):
        sandbox.deliver(feed, name, {"pay": "id,amount,balance\n" + rows}, **manifest)

    balance = column("balance_minor", "bigint", header="balance", currency="INR", units="major")
    proof = {"column": "balance_minor", "of": "amount_minor"}
    sandbox.feed("dropped", dataset("pay", ["id", money()]), inbox="in")
    sandbox.feed("counted", dataset("pay", ["id", money()]))
    sandbox.feed("bank", dataset("pay", ["id", money(), balance], balance=proof))
    for feed in ("dropped", "counted", "bank"):
        sandbox.current(feed, "pay", alias=feed)
    drop("pay_2026-09-14.csv", "a,1\n")
    drop("pay_2026-09-15.csv", "w,30\n")
    for number, rows in enumerate(["a,100,100\n", "b,5000,5100\n", "c,10,5111\n"], 1):
        deliver("bank", str(number), rows)
        deliver("counted", str(number), rows, sequence=number)
    sandbox.waive([("bank", "3", "BALANCE_BREAK")])
    first = sandbox.publish().ok().json["run_id"]

    # Wednesday's file had come under Tuesday's name.
    for feed, name in (("dropped", "2026-09-15"), ("counted", "3"), ("bank", "2")):
        sandbox.ask("withdraw", feed, name, *WHO)
    drop("pay_2026-09-15.csv", "t,20\n")
    drop("pay_2026-09-16.csv", "w,30\n")
    deliver("counted", "4", "d,10,0\n", sequence=3)
    assert sandbox.blocked(3).codes == ["BALANCE_BREAK", "DELIVERY_OUT_OF_ORDER"]
    sandbox.waive([("dropped", "2026-09-16", "DELIVERY_OUT_OF_ORDER"), ("bank", "3", "BALANCE_BREAK")])
    sandbox.publish().ok()
    assert sandbox.published("select id from dropped order by id") == [("a",), ("t",), ("w",)]
    assert {each.rule for each in sandbox.books.exceptions()} == {"bank.deliveries"}
    assert "has taken its place" in sandbox.run("withdraw", "counted", "3", "--undo", *WHO).err
    assert sandbox.ask("replay", first)["identical"]

    deliver("bank", "2", "b,5001,5101\n")
    sandbox.publish().ok()
    assert sandbox.books.exceptions() == []


def _always(*arguments):
    return True


def _is_a_commit(source, target):
    return bool(duckdb.sql(f"from '{source}' where kind = 'run_ends' and contains(body, 'published')").fetchall())


STEPS = {
    "replica copy": (f"{STORE}:DuckDBReplica.stage_copy", _always),
    "kept copy": (f"{STORE}:DuckDBKeptTables.keep", _always),
    "dbt build": ("crossfoot.dbt_bridge.invocation:Dbt.build", _always),
    "commit": ("os:link", _is_a_commit),
    "release swap": (f"{STORE}:DuckDBReleases._swap", _always),
    "kept swap": (f"{STORE}:DuckDBKeptTables._replace", _always),
    "replica swap": (f"{STORE}:DuckDBReplica.put_copies_in_place", _always),
}
MOMENTS = [f"{side} {step}" for step in STEPS for side in ("before", "after")]


class KillAt:
    def __init__(self, moment):
        self.side, self.step = moment.split(" ", 1)

    def __call__(self):
        around(*STEPS[self.step], **{self.side: kill})


def is_after_the_commit(moment):
    return MOMENTS.index(moment) >= MOMENTS.index("after commit")


@pytest.mark.parametrize(
    "moment",
    [
        pytest.param(each, marks=pytest.mark.stories if each == "after kept swap" else pytest.mark.soak)
        for each in MOMENTS
    ],
)
def test_an_erasure_killed_at_each_step(shop, moment):
    assert story.erase(shop, "shop", before=KillAt(moment)).code == -signal.SIGKILL
    assert shop.published(SOLD) == WRONG
    if is_after_the_commit(moment) and moment != MOMENTS[-1]:
        assert "`crossfoot publish` finishes it" in shop.run("verify").err
    shop.publish().ok()
    email = None if is_after_the_commit(moment) else ZELDA[2]
    assert shop.published("select email from customers where id = 1") == [(email,)]
    assert len(files_with(shop.home.rglob("*"), ZELDA)) == (4 if email else 0)
    assert (shop.ask("verify")["ok"], statuses(shop)) == (True, ["signed"])
    assert not [*shop.home.glob("staged/*"), *shop.home.glob("kept/copy*")]


@pytest.mark.soak
@pytest.mark.parametrize("moment", MOMENTS[4:10])
def test_a_withdrawal_and_a_reread_killed_at_each_step(shop, moment):
    shop.ask("withdraw", "shop", "2", *WHO)
    story.declare(shop, "shop", units="major", id_type="integer")
    shop.ask("reread", "shop_fees", *WHO)
    assert shop.publish(before=KillAt(moment)).code == -signal.SIGKILL
    old, new = (WRONG, [(120,)]), (RIGHT, [(12000,)])
    assert (shop.published(SOLD), shop.published("select amount_minor from fees")) == (
        new if moment == MOMENTS[9] else old
    )
    shop.publish().ok()
    assert (shop.published(SOLD), shop.published("select amount_minor from fees")) == new
    assert shop.ask("verify")["ok"]


@pytest.mark.stories
def test_an_erasure_hides_no_change_to_another_persons_signed_record(shop):
    ravi_has_no_address = story.customers(ZELDA[2])["customers"].replace(f"r{ZELDA[1]}", "")
    sales = shop.root / "models/sales.sql"
    shop.deliver("shop_crm", "3", {"customers": ravi_has_no_address})
    sales.write_text(sales.read_text().replace("'none')", "if(customer_id = 1, 'none', null))"))
    shop.publish().ok()
    story.erase(shop, "shop").ok()
    for _ in range(2):
        assert [(each.status, each.changed_records) for each in shop.books.signoffs()] == [("records_changed", 2)]
        shop.publish().ok()


@pytest.mark.stories
def test_an_allowed_break_that_never_comes_leaves_no_hole(sandbox):
    statement_cases.declare(sandbox, "bank", statement_cases.RUNNING)
    sandbox.current("bank", "lines")
    for number, lines in enumerate(["13 Pay 100 100", "14 Tea -1 99", "15 Bus -2 97"]):
        statement_cases.deliver(sandbox, "bank", number, lines)
    sandbox.publish().ok()
    sandbox.books.withdraw("bank", "d1", by="asha", reason="agreed")
    assert sandbox.publish().codes == ["BALANCE_BREAK"]
    sandbox.waive([("bank", "d2", "BALANCE_BREAK")])
    sandbox.books.withdraw("bank", "d1", by="asha", reason="agreed", undo=True)
    assert sandbox.publish().ok().json["open_exceptions"] == 0


@pytest.mark.stories
def test_an_erasure_follows_its_record_to_a_new_key_and_its_cell_to_a_new_name(sandbox):
    def declare(name, key, email, **settings):
        sandbox.feed("hr", dataset(name, ["id", "staff_no", email], key=[key], files="staff*", **settings))
        sandbox.current("hr", name, "people")

    declare("staff", "id", column("email", personal=True))
    sandbox.deliver("hr", "1", {"staff": f"id,staff_no,email\n1,Z,{ZELDA[1]}\n2,R,ravi@made-up.example\n"})
    sandbox.publish().ok()
    sandbox.ask("erase", "hr.staff", "--key", "id=1", *WHO)
    declare("employees", "id", column("email", personal=True), starts_after="1")
    assert "would come back if employees" in sandbox.publish().messages()

    declare("staff", "staff_no", column("address", header="email"))
    sandbox.ask("reread", "hr", *WHO)
    sandbox.publish().ok()
    sandbox.deliver("hr", "2", {"staff": f"id,staff_no,email\n1,R,ravi@made-up.example\n2,Z,{ZELDA[1]}\n"})
    sandbox.publish().ok()
    assert sandbox.published("select staff_no, address from people order by 1") == [
        ("R", "ravi@made-up.example"),
        ("Z", None),
    ]
    assert not files_with(sandbox.home.rglob("*"), ZELDA)


@pytest.mark.stories
def test_a_snapshot_goes_back_past_every_withdrawal_and_loses_what_was_once_personal(sandbox):
    sandbox.feed("hr", dataset("staff", ["id", column("name", personal=True), column("iban", personal=True)]))
    sandbox.current("hr", "staff")
    described = "meta={'crossfoot': {'claim': \"Asked for by Zoë O'Made\"}}"
    sandbox.write("tests/odd.sql", f"{{{{ config({described}) }}}} select 1 as a where false")
    snapshot = (
        "{% snapshot pay %}{{ config(unique_key='id', strategy='check', check_cols=['name', 'account'], "
        "meta={'crossfoot': {'publish': true}}) }} "
        "select id, name, ACCOUNT as account from {{ ref('staff') }}{% endsnapshot %}"
    )
    sandbox.write("snapshots/pay.sql", snapshot.replace("ACCOUNT", "replace(iban, ' ', '')"))
    rows = ["1,Zoë O'Made,GB11 TEST 1111", "2,Stray Person,GB22 TEST 2222", "3,Third Person,GB33 TEST 3333"]
    for number, row in enumerate(rows, 1):
        sandbox.deliver("hr", str(number), {"staff": f"id,name,iban\n{row}\n"})
        sandbox.publish().ok()
    for name in ("2", "3"):
        sandbox.ask("withdraw", "hr", name, *WHO)
        sandbox.publish("--full-refresh").ok()
    assert sandbox.published("select id from pay") == [("1",)]

    sandbox.write("snapshots/pay.sql", snapshot.replace("ACCOUNT", "null::varchar"))
    sandbox.publish().ok()
    notices = " ".join(sandbox.ask("erase", "hr.staff", "--key", "id=1", *WHO)["notices"])
    assert not files_with(sandbox.home.rglob("*"), ["GB11TEST1111"])
    assert "of the ledger, which is never rewritten" in notices and "report.json" in notices


@pytest.mark.stories
def test_a_delivery_comes_back_once_its_correction_is_withdrawn(shop):
    folder = shop.root / "deliveries/shop/2"
    shop.ask("withdraw", "shop", "2", *WHO)
    folder.rename(shop.root / "aside")
    shop.deliver("shop", "2", {"sales": SALES + "3,2,2026-09-14,8.00\n"})
    shop.publish().ok()
    shop.ask("withdraw", "shop", "2", *WHO)
    shutil.rmtree(folder)
    (shop.root / "aside").rename(folder)
    shop.ask("withdraw", "shop", "2", "--undo", *WHO)
    assert (shop.publish().ok().json["open_exceptions"], shop.published(SOLD)) == (0, WRONG)


@pytest.mark.stories
def test_a_revocation_is_no_erasure_and_an_erasure_takes_only_its_own_columns(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    sandbox.write("seeds/vips.csv", "address\nbo@example.test\n")
    columns = ["id", column("day", "date"), column("email", personal=True), "email_202609", money()]
    sandbox.feed("f", dataset("paid", columns))
    # An interval that is below zero, which Parquet cannot hold.
    rows = "select *, day::timestamp - '2026-09-20'::timestamp as delay from "
    rows += "{{ crossfoot.current_version(source('f', 'paid')) }}"
    sandbox.model("paid", rows, publish=True, position={"domain": "f", "date": "day", "sums": ["amount_minor"]})
    receipts = []
    for name, line in (("1", "ann@example.test,x,1.00"), ("2", "ann@example.test,x,2.00"), ("3", ",x,1.00")):
        lines = f"id,day,email,email_202609,amount\na,2026-09-14,{line}\nb,2026-09-15,bo@example.test,sent,3.00\n"
        sandbox.deliver("f", name, {"paid": lines})
        run = sandbox.publish().ok().json["run_id"]
        if name != "3":
            receipts.append(sandbox.books.signoff("f", "2026-09", by="Lena", run=run, reason="early").signoff)
    sandbox.books.revoke(receipts[1], by="Lena", reason="in error")
    assert statuses(sandbox) == ["records_changed", "revoked"]

    notices = sandbox.ask("erase", "f.paid", "--key", "id=b", "--by", "Lena", "--reason", "asked")["notices"]
    assert sandbox.published("select email, email_202609 from paid where id = 'b'") == [(None, "sent")]
    assert any("or in a seed" in each for each in notices)


@pytest.mark.stories
def test_under_a_wider_key_an_erasure_spares_another_with_the_same_id(sandbox):
    def declare(*key):
        sandbox.feed("hr", dataset("staff", ["id", "branch", column("name", personal=True)], key=list(key)))

    declare("id")
    sandbox.current("hr", "staff")
    sandbox.deliver("hr", "d1", {"staff": "id,branch,name\n3,north,Quillon\n"})
    sandbox.publish().ok()
    sandbox.ask("erase", "hr.staff", "--key", "id=3", *WHO)
    declare("branch", "id")
    sandbox.ask("reread", "hr", *WHO)
    for name, other in (("d2", "Otto"), ("d3", "Otto Madeup")):
        sandbox.deliver("hr", name, {"staff": f"id,branch,name\n3,north,Quillon\n3,south,{other}\n"})
        sandbox.publish().ok()
        assert sandbox.published("select branch, name from staff order by 1") == [("north", None), ("south", other)]


@pytest.mark.stories
def test_an_erasure_follows_its_record_to_each_key_that_it_has_had(sandbox):
    def declare(*key):
        members = ["id", "card", "branch", column("email", personal=True)]
        sandbox.feed("club", dataset("members", members, key=list(key)))

    def deliver(name, *rows):
        sandbox.deliver("club", name, {"members": "\n".join(["id,card,branch,email", *rows, ""])})

    def emails():
        return dict(sandbox.published("select card, email from members"))

    declare("id")
    sandbox.current("club", "members")
    deliver("d1", "1,C11,north,ann@example.org", "2,C12,north,quillon@example.org")
    sandbox.publish().ok()
    sandbox.ask("erase", "club.members", "--key", "id=2", *WHO)
    deliver("d2", "2,C99,north,Quillon@example.org")
    deliver("d3", "2,C14,north,dan@example.org")
    sandbox.publish().ok()

    declare("card")
    sandbox.ask("reread", "club", *WHO)
    notices = str(sandbox.ask("publish")["notices"])
    assert "crossfoot erase club.members --key card=C14" in notices
    assert "the erasure of id = 2 in members now holds for card = C99" in notices
    expected = {"C11": "ann@example.org", "C12": None, "C14": "dan@example.org", "C99": None}
    assert emails() == expected
    deliver("d4", "7,C99,south,quillon@example.org", "2,C15,south,eve@example.org")
    sandbox.publish().ok()
    assert emails() == expected | {"C15": "eve@example.org"}

    declare("branch", "card")
    assert sandbox.run("reread", "club", "--dry-run").code == 0
    sandbox.ask("reread", "club", *WHO)
    sandbox.publish().ok()
    assert sandbox.published("select branch, email from members where card = 'C99' order by 1") == [
        ("north", None),
        ("south", None),
    ]


@pytest.mark.stories
def test_an_erasure_before_or_after_a_reread_that_changes_the_value_of_the_key(sandbox):
    def declare(written, *more):
        columns = ["id", column("day", "date", format=written), column("name", personal=True), *more]
        sandbox.feed("gym", dataset("visits", columns, key=["id", "day"]))

    declare("%m/%d/%Y")
    sandbox.current("gym", "visits")
    rows = "a,03/09/2026,Quillon\na,09/03/2026,Ravi\nb,04/09/2026,Zabrowski\n"
    sandbox.deliver("gym", "d1", {"visits": f"id,day,name\n{rows}"})
    sandbox.deliver("gym", "d2", {"visits": "id,day,name,room\nc,05/09/2026,Ida,east\n"})
    sandbox.publish().ok()
    sandbox.ask("erase", "gym.visits", "--key", "id=a", "--key", "day=2026-03-09", *WHO)
    declare("%d/%m/%Y", "room")
    sandbox.ask("reread", "gym", *WHO)
    sandbox.publish().ok()
    sandbox.ask("erase", "gym.visits", "--key", "id=b", "--key", "day=2026-09-04", *WHO)
    sandbox.deliver("gym", "d3", {"visits": "id,day,name,room\n" + rows.replace("\n", ",west\n")})
    sandbox.publish().ok()
    published = sandbox.published("select name, room from visits order by id, day")
    assert published == [("Ravi", "west"), (None, "west"), (None, "west"), ("Ida", "east")]
    assert not files_with(sandbox.home.rglob("*"), ["Quillon", "Zabrowski"])


@pytest.mark.stories
def test_an_erasure_after_crossed_headers_takes_its_own_record_and_no_other(sandbox):
    def declare(key, card, name):
        columns = [column("id", header=key), column("card", header=card), column("name", header=name, personal=True)]
        sandbox.feed("gym", dataset("visits", [*columns, column("day", "date"), money()]))

    declare("line", "card", "name")
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,controller,asha,true\n")
    position = {"domain": "gym", "date": "day", "sums": ["amount_minor"]}
    sandbox.model(
        "visits",
        "select * from {{ crossfoot.current_version(source('gym', 'visits')) }}",
        publish=True,
        position=position,
    )
    rows = ["1,2,K-one,Annika", "2,3,K-two,Boris", "3,1,K-three,Chandra"]
    lines = "".join(f"{row},2026-09-30,1.00\n" for row in rows)
    sandbox.deliver("gym", "d1", {"visits": f"line,member,card,name,day,amount\n{lines}"})
    signed = sandbox.books.signoff(
        "gym", "2026-09", by="asha", run=sandbox.publish().ok().json["run_id"], reason="agreed"
    )
    for headers in (("member", "name", "card"), ("member", "card", "name")):
        declare(*headers)
        sandbox.ask("reread", "gym", *WHO)
        sandbox.publish().ok()
    sandbox.ask("erase", "gym.visits", "--key", "id=2", *WHO)
    exported = sandbox.root / "rows.csv"
    sandbox.ask("signed-rows", str(signed.signoff), str(exported))
    assert {name for name in ("Annika", "Boris", "Chandra") if name in exported.read_text()} == {"Boris", "Chandra"}
    replica = f"read_parquet('{sandbox.home}/replica/*/*.parquet', union_by_name = true)"
    assert duckdb.sql(f"select count(*) from {replica} where 'Boris' in (name, card)").fetchall() == [(3,)]
    assert not files_with((sandbox.home / "replica").rglob("*"), ["Annika"])


@pytest.mark.stories
def test_a_signoff_names_its_waivers_and_an_erasure_the_persons_other_orders(sandbox):
    sandbox.feed("web", dataset("orders", ["id", column("name", personal=True), column("day", "date"), money()]))
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,controller,asha,true\n")
    sandbox.current("web", "orders", position={"domain": "web", "date": "day", "sums": ["amount_minor"]})
    rows = "".join(f"{row},2026-09-30,1.00\n" for row in ("W1,Quillon", "W2,Ravi"))
    sandbox.deliver("web", "d1", {"orders": f"id,name,day,amount\n{rows}"})
    sandbox.deliver("web", "d3", {"orders": "id,name,day,amount\nW3,Quillon,2026-09-30,2.00\n"})
    sandbox.deliver("web", "d2", {"orders": "id\nW9\n"})
    sandbox.ask("skip", "web", "d2", *WHO)
    run = sandbox.publish().ok().json["run_id"]
    (source,) = sandbox.books.signoff("web", "2026-09", by="asha", run=run, reason="agreed").sources
    assert source["waivers"] == ["asha skipped delivery d2: agreed"]
    sandbox.ask("withdraw", "web", "d3", *WHO)
    sandbox.publish().ok()
    notices = sandbox.ask("erase", "web.orders", "--key", "id=W1", *WHO)["notices"]
    assert any(each.endswith("the same person's, erase id=W3") for each in notices)
