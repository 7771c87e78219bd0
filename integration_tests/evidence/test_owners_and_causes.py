"""An exception is with somebody who can decide on it, is worth its own money, and ends for the true reason."""

import pytest

from harness import column, dataset, money

pytestmark = pytest.mark.stories
HEADER = "id,day,branch,client,amount\n"
ROLES = "domain,role,person,may_sign\n*,lead,Lena,true\npayroll,lead:york,Pat,false\n"
LACKED = "from {{ ref('cards') }} where id not in (select id from {{ ref('till') }})"


def declare(box, feed, personal=False, **settings):
    columns = ["id", column("day", "date"), "branch", column("client", personal=personal), money()]
    box.feed(feed, dataset("paid", columns), **{"on_failure": "hold", "owner": "lead"} | settings)


@pytest.fixture
def shops(sandbox):
    """The till lacks a payment in each of two branches."""
    sandbox.write("seeds/crossfoot_roles.csv", f"{ROLES}*,temp,Tim,false\n")
    lacked = "7,2026-09-14,york,Ann Madeup,640.00\n8,2026-09-14,leeds,Ann Madeup,500.00\n"
    for feed, more in (("till", ""), ("cards", lacked)):
        declare(sandbox, feed)
        sandbox.current(feed, "paid", feed)
        sandbox.deliver(feed, "d1", {"paid": f"{HEADER}1,2026-09-14,hull,Bo,1.00\n{more}"})
    return sandbox


def write_rule(box, name, columns="id, branch", rows=LACKED, value="-amount_minor", **meta):
    meta = {"crossfoot": {"owner": "lead", "domain": "takings", "key": ["id"]} | meta}
    found = f"select {columns}, day as event_date, {value} as delta_minor, 'INR' as currency {rows}"
    box.write(f"tests/{name}.sql", f"{{{{ config(severity='warn', meta={meta}) }}}} {found}")


def at_stake(box):
    box.publish().ok()
    return box.books.report().facts["exceptions"]["values"][0]["value_minor"]


def endings(box, rule):
    return {each.status for each in box.books.exceptions(rule=rule, status=["superseded", "resolved_at_source"])}


def test_a_record_is_known_by_its_keys_names_in_any_order(shops):
    write_rule(shops, "one", key=["id", "branch"])
    write_rule(shops, "other", key=["branch", "id"])
    assert at_stake(shops) == 114000
    write_rule(shops, "one", columns="id")
    write_rule(shops, "other", columns="id as order_no", value="-100", key=["order_no"])
    assert at_stake(shops) == 114000 + 200


def test_totals_of_different_branches_add_up_and_a_total_of_them_all_adds_nothing(shops):
    def rule(name, where=None):
        arguments = {"compare_to": "ref('cards')", "sums": ["amount_minor"], "count": False}
        arguments |= dict.fromkeys(("source_where", "target_where"), where) if where else {}
        config = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead"}}}
        return {"crossfoot.totals_match": {"name": name, "arguments": arguments, "config": config}}

    rules = [rule(branch, f"branch in ('{branch}', 'hull')") for branch in ("york", "leeds")]
    for tests in (rules, [*rules, rule("whole")]):
        shops.write("models/rules.yml", {"models": [{"name": "till", "data_tests": tests}]})
        assert at_stake(shops) == 114000


def test_an_exception_goes_to_a_role_that_somebody_holds_in_its_domain(shops):
    write_rule(shops, "lacked", owner_by="branch")
    shops.publish().ok()
    assert {each.owner for each in shops.books.exceptions()} == {"lead"}
    shops.books.assign(shops.books.exceptions()[0].key, to="temp", by="Lena")
    shops.ask("skip", "till", "d2", "--by", "Lena", "--reason", "Lost")
    shops.write("seeds/crossfoot_roles.csv", f"{ROLES}*,clerk,Cleo,false\n")
    declare(shops, "till", owner="clerk")
    shops.publish().ok()
    found = {(each.rule, each.owner) for each in shops.books.exceptions()}
    assert found == {("lacked", "lead"), ("till.deliveries", "clerk")}


def test_a_withdrawal_is_the_cause_though_the_rule_missed_the_run_that_carried_it_out(shops):
    write_rule(shops, "lacked")
    shops.deliver("cards", "d2", {"paid": f"{HEADER}9,2026-09-14,york,Bo,77.00\n"})
    shops.publish().ok()
    shops.ask("withdraw", "cards", "d2", "--by", "Lena", "--reason", "Not ours")
    shops.deliver("till", "d2", {"paid": f"{HEADER}2,2026-09-15,york,Bo,much\n"})
    assert shops.publish().code == 5
    shops.deliver("till", "d2", {"paid": f"{HEADER}2,2026-09-15,york,Bo,2.00\n"})
    shops.publish().ok()
    assert (endings(shops, "lacked"), endings(shops, "till.deliveries")) == ({"superseded"}, {"resolved_at_source"})


def test_a_conflict_that_a_withdrawal_ends_is_superseded(shops):
    columns = ["id", column("day", "date"), "branch", "client", money()]
    shops.feed("till", dataset("paid", columns, immutable=True))
    shops.deliver("till", "d2", {"paid": f"{HEADER}2,2026-09-15,york,Bo,2.00\n"})
    shops.publish().ok()
    shops.deliver("till", "d3", {"paid": f"{HEADER}2,2026-09-15,york,Bo,3.00\n"})
    assert shops.publish().code == 1
    shops.ask("withdraw", "till", "d2", "--by", "Lena", "--reason", "Wrong")
    shops.publish().ok()
    assert endings(shops, "till.deliveries") == {"superseded"}


def test_a_rule_that_is_renamed_in_a_blocked_run_still_knows_a_correction(shops):
    declare(shops, "till", on_failure="block")
    write_rule(shops, "lacked")
    shops.publish().ok()
    (shops.root / "tests/lacked.sql").rename(shops.root / "tests/renamed.sql")
    shops.deliver("till", "d2", {"paid": f"{HEADER}7,2026-09-14,york,Bo,much\n"})
    assert shops.publish().code == 1
    shops.deliver("till", "d2", {"paid": f"{HEADER}7,2026-09-14,york,Bo,640.00\n"})
    shops.publish().ok()
    assert endings(shops, "renamed") == {"resolved_at_source"}


def test_nothing_that_was_recorded_shows_a_column_that_is_declared_personal_later(shops):
    totals = {"name": "by_client", "arguments": {"compare_to": "ref('till')", "by": ["client"]}}
    tests = {
        "columns": [{"name": "client", "data_tests": ["unique"]}],
        "data_tests": [{"crossfoot.totals_match": totals}],
    }
    shops.write("models/rules.yml", {"models": [{"name": "cards", **tests}]})
    write_rule(shops, "gone", columns="id, upper(client) as who", key=["id", "who"])
    blocked = shops.publish().json["run_id"]
    assert "Madeup" in shops.books.report(blocked).markdown

    for name in ("models/rules.yml", "tests/gone.sql"):
        (shops.root / name).unlink()
    declare(shops, "cards", personal=True)
    shops.publish().ok()
    rebuilt = shops.books.report(blocked)
    shown = [rebuilt.markdown, str(rebuilt.facts), shops.run("exceptions", "list", "--all", "--json").out]
    assert ["madeup" in each.lower() for each in shown] == [False] * 3
