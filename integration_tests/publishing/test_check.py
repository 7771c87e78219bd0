"""`crossfoot check` on a pull request's copy of a project, against production's release."""

import copy
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock
from xml.etree import ElementTree

import filelock
import pytest
import yaml

import reader_cases
from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.publishing import Tie
from crossfoot.declarations.rules import rule_for_feed
from crossfoot.publishing.review.differences import differences, differences_of_arguments
from crossfoot.publishing.review.figures import TableFigure
from crossfoot.publishing.review.safeguards import RuleAsRun, rule_changes, tie_changes
from crossfoot.publishing.review.summary import _figures
from harness import Sandbox, column, dataset, money

HEADER = ["id", "shop", "day", "amount"]
CONTROL = {"resource": "totals", "count": "rows", "sums": ["amount_minor"]}
POSITION = {"domain": "sales", "date": "day", "by": ["shop"], "sums": ["amount_minor"]}
TIE = {"dataset": "till.receipts", "count": True, "sums": ["amount_minor"]}
SALES = "select id, shop, day, {amount} from {{{{ crossfoot.current_version(source('till', 'receipts')) }}}} {where}"
RULE = "select id, shop from {{ ref('sales') }} where amount_minor > 100000"
FEW = "select count(*) from {{ ref('sales') }} having count(*) > {{ var('most', 9) }}"
QUOTES = "select * from (values ('INR', 'east', {0}), ('JPY', 'west', {0})) as t (fx_currency, shop, price)"


def declare(project, control, personal=True):
    columns = ["id", "shop", column("day", "date"), money(), column("buyer", personal=personal)]
    project.feed("till", dataset("receipts", columns, controls=[control]))


def deliver(project, name, rows, total):
    project.deliver(
        "till",
        name,
        {
            "receipts": [[*HEADER, "buyer"], *([*row, "Mira Sen"] for row in rows)],
            "totals": [["rows", "amount"], [len(rows), total]],
        },
    )


def state(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*") if not path.name.endswith("lock")}


def cases(result):
    suite = ElementTree.parse(result.json["junit"]).find("testsuite")
    assert (int(suite.get("tests")), int(suite.get("failures"))) == (len(suite), len(suite.findall("*/failure")))
    return {case.get("name"): [child.tag for child in case] for case in suite}


def summary(result):
    return Path(result.json["summary"]).read_text()


@pytest.fixture(scope="module")
def production(tmp_path_factory):
    shop = Sandbox(tmp_path_factory.mktemp("production"))
    declare(shop, CONTROL)
    shop.model("sales", SALES.format(amount="amount_minor", where=""), publish=True, position=POSITION, ties=[TIE])
    shop.model("shops", "select distinct shop from {{ ref('sales') }}", publish=True)
    shop.model("quotes", QUOTES.format(1), publish=True)
    quoted = {"name": "shop_is_quoted", "arguments": {"compare_to": "ref('quotes')", "by": ["shop"]}}
    shop.write("models/sales.yml", {"models": [{"name": "sales", "data_tests": [{"crossfoot.parent_exists": quoted}]}]})
    shop.write("tests/sale_is_small.sql", RULE)
    shop.write("tests/sales_are_few.sql", FEW)
    shop.write("seeds/caps.csv", "cap\n900000\n")
    shop.write("seeds/caps.yml", {"seeds": [{"name": "caps", "config": {"meta": {"crossfoot": {"publish": True}}}}]})
    shop.write(
        "tests/sale_is_capped.sql", "select id from {{ ref('sales') }}, {{ ref('caps') }} where amount_minor > cap"
    )
    shop.write("tests/sale_has_a_shop.sql", "select id from {{ ref('sales') }} where shop is null")
    shop.write(
        "seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nsales,lead,ana,true\nsales,engineer,bo,false\n"
    )
    deliver(shop, "1", [["a", "east", "2026-09-14", "10.00"], ["b", "west", "2026-09-14", "25.50"]], "35.50")
    shop.run_id = shop.publish().ok().json["run_id"]
    shop.ask("signoff", "sales", "2026-09", "--by", "ana", "--run", shop.run_id)
    return shop


@pytest.fixture
def branch(production, tmp_path):
    """A fresh checkout, with no state of its own."""
    branch = copy.copy(production)
    branch.root = tmp_path / "books"
    shutil.copytree(production.root, branch.root, symlinks=True, ignore=shutil.ignore_patterns("warehouse", "target"))
    branch.options = ["--vars", f"{{crossfoot_read_from: '{production.home}'}}"]
    return branch


def test_check_passes_while_a_run_holds_the_lock_and_changes_nothing(production):
    deliver(production, "2", [["c", "east", "2026-09-15", "4.00"]], "4.00")
    before = state(production.home)
    with filelock.FileLock(production.home / "lock"):
        result = production.run("check", "--json").ok()
    shutil.rmtree(production.root / "deliveries/till/2")

    assert state(production.home) == before
    assert (result.json["outcome"], result.json["rows_added"], result.json["changes"]) == ("passed", 1, [])
    assert cases(result) == {
        name: []
        for name in (
            "sale_has_a_shop",
            "sale_is_capped",
            "sale_is_small",
            "sales_are_few",
            "shop_is_quoted",
            "till.deliveries",
            "would_publish",
        )
    }
    assert [(table["model"], table["state"]) for table in result.json["tables"]] == [
        ("caps", "unchanged"),
        ("quotes", "unchanged"),
        ("sales", "changed"),
        ("shops", "unchanged"),
    ]
    for expected in (
        "No rule is weakened",
        "The figures include 1 pending delivery",
        "| sales | amount | ₹35.50 | ₹39.50 | +₹4.00 |",
        "| sales 2026-09, signed by ana | shop: east (sales) | amount | ₹10.00 | ₹14.00 | +₹4.00 |",
    ):
        assert expected in summary(result)


def test_a_change_that_passes_by_weakening_everything_is_shown_for_what_it_is(production, branch, tmp_path):
    declare(branch, CONTROL | {"tolerance": {"amount_minor": 5}, "agreed_by": "bo"}, personal=False)
    sql = SALES.format(amount="amount_minor * 2 as amount_minor", where="where shop <> 'west'")
    branch.model("sales", sql, publish=True, position=POSITION)
    doubled = {"name": "amount_minor", "config": {"meta": {"crossfoot": {"currency": "INR"}}}}
    properties = yaml.safe_load((branch.root / "models/sales.yml").read_text())
    properties["models"][0]["columns"] = [doubled]
    branch.write("models/sales.yml", properties)
    branch.model("quotes", QUOTES.format(3), publish=True)
    soft = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'engineer'}}) }}"
    branch.write("tests/sale_is_small.sql", soft + RULE + "0")
    branch.write(
        "seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nsales,lead,ana,true\nsales,engineer,bo,true\n"
    )
    branch.write("dbt_project.yml", (branch.root / "dbt_project.yml").read_text() + "\nvars: {most: 999}\n")
    branch.write("seeds/caps.csv", "cap\n90000000\n")
    (branch.root / "tests/sale_is_capped.sql").rename(branch.root / "tests/under_cap.sql")
    for name in ("tests/sale_has_a_shop.sql", "models/shops.sql"):
        (branch.root / name).unlink()
    deliver(branch, "2", [["c", "east", "2026-09-15", "4.00"]], "4.00")
    before = state(production.home)
    places = ["--junit", tmp_path / "out/j.xml", "--summary", tmp_path / "out/s.md"]
    result = branch.run("check", "--json", "--code-only", *places)

    assert state(production.home) == before
    assert not (branch.root / "warehouse").exists()
    assert (result.json["baseline"], result.json["deliveries"]) == (production.run_id, [])
    assert (result.code, [each["message"].split()[1] for each in result.json["failures"]]) == (
        1, ["sale_has_a_shop", "sales.ties", "sale_is_small", "till.deliveries", "till.receipts.buyer",
            "sales_are_few", "under_cap"],
    )  # fmt: skip
    assert {(change["subject"], change["effect"], change["what"]) for change in result.json["changes"]} == {
        ("sale_has_a_shop", "removed", "was a hard gate."),
        ("sales.ties", "removed", "was a tie to till.receipts"),
        ("sale_is_small", "weaker", "no longer blocks: hard → soft"),
        ("sale_is_small", "unclear", "its SQL has changed"),
        ("sale_is_small", "unclear", "changed, and is still version 1"),
        ("sale_is_small", "ownership", "owner: pipeline_operator → engineer"),
        ("till.deliveries", "weaker", "receipts, control totals, tolerance of amount_minor: 0 → 5"),
        ("till.deliveries", "unclear", "receipts, control totals, agreed_by: not set → bo"),
        ("till.deliveries", "ownership", "agreed_by: nobody → bo"),
        ("shop_is_quoted", "unclear", "quotes, which it compares with, has changed"),
        ("sales_are_few", "unclear", "a var or a macro that it uses has changed"),
        ("sale_is_capped", "unclear", "renamed to under_cap, which keeps its exceptions"),
        ("under_cap", "unclear", "caps, which serves only tests, has changed"),
        ("Vars", "unclear", "changed, which may alter any model that uses them"),
        (
            "till.receipts.buyer",
            "weaker",
            "is no longer declared `personal`, so its values may reach the ledger and reports",
        ),
        ("Roles", "ownership", "bo now signs sales"),
    }
    for expected in (
        "Weakened or removed: sale_has_a_shop, sale_is_small, sales.ties, till.deliveries, till.receipts.buyer.",
        "shops: removed.",
        "| quotes | price, of the rows in INR | 1 | 3 | +2 |\n| quotes | price, of the rows in JPY | 1 | 3 | +2 |",
        "| sales | rows | 2 | 1 | -1 |",
        "| sales | amount | ₹35.50 | ₹20.00 | -₹15.50 |",
        "| sales 2026-09, signed by ana | shop: west (sales) | amount | ₹25.50 | ₹0.00 | -₹25.50 |",
        "| sales 2026-09-14 | shop: east (sales) | amount | ₹10.00 | ₹20.00 | +₹10.00 |",
    ):
        assert expected in (tmp_path / "out/s.md").read_text()


def test_a_weaker_gate_passes_once_it_is_agreed_and_what_it_would_raise_is_listed(branch):
    columns = ["id", "shop", column("day", "date"), money()]
    branch.feed("till", dataset("receipts", columns), version=2, agreed_by="ana")
    agreed = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'version': 2, 'agreed_by': 'ana'}}) }}"
    branch.write("tests/sale_is_small.sql", agreed + RULE.replace("100000", "2000"))
    (branch.root / "tests/sale_has_a_shop.sql").unlink()
    branch.options[1] = (
        branch.options[1][:-1] + ", crossfoot_retired: {sale_has_a_shop: ana, till.receipts.buyer: ana}}"
    )
    result = branch.run("check", "--json").ok()
    assert [(each["effect"], each["subject"]) for each in result.json["exceptions"]] == [("raised", {"id": "b"})]
    assert "1 exception would be raised" in summary(result)


def test_a_failed_gate_blocks_and_with_no_release_the_summary_claims_nothing(branch):
    branch.options = []
    deliver(branch, "2", [["c", "<b>\x0b|", "2026-09-15", "4000.00"]], "4000.00")
    result = branch.run("check", "--json")
    assert (result.code, result.json["outcome"], result.codes) == (1, "blocked", ["GATE_FAILED"] * 2)
    assert (result.json["baseline"], result.json["changes"]) == (None, None)
    assert not (branch.root / "warehouse").exists()
    failed = {name for name, tags in cases(result).items() if tags == ["failure"]}
    assert failed == {"sale_is_small", "shop_is_quoted", "would_publish"}
    assert "There is no release to compare with" in summary(result)
    assert "No rule is weakened" not in summary(result)
    assert "<b>" not in summary(result)


def test_a_fan_out_fails_read_back_which_belongs_to_no_rule(branch):
    sql = SALES.format(amount="amount_minor", where="cross join (values (1), (2)) as twice (n)")
    branch.model("sales", sql, publish=True, position=POSITION, ties=[TIE])
    result = branch.run("check", "--json")
    assert (result.code, result.codes) == (4, ["READBACK_MISMATCH"])
    assert cases(result)["would_publish"] == ["failure"]
    assert "| sales | rows | 2 | 4 | +2 |" in summary(result)
    assert "signed figures is not known" in summary(result)


def test_a_broken_declaration_or_baseline_exits_2(branch):
    declare(branch, CONTROL | {"tolerence": {}})
    result = branch.run("check", "--json")
    assert (result.code, cases(result)["would_publish"]) == (2, ["failure"])
    assert "tolerence" in summary(result)
    branch.options = ["--vars", "{crossfoot_read_from: nowhere}"]
    assert "nowhere" in branch.run("check", "--json").json["error"]


def test_a_ledger_that_cannot_be_read_blocks(branch):
    branch.options = []
    branch.write("warehouse/duckdb/ledger/000000001.parquet", "cut short")
    result = branch.run("check", "--json")
    assert (result.code, result.codes, cases(result)) == (4, ["ENGINE_ERROR"], {"would_publish": ["failure"]})


@pytest.mark.stories
def test_the_workflow_that_init_writes_compares_a_pull_request_with_its_base(branch, tmp_path):
    def shell(script):
        done = subprocess.run(["bash", "-ec", script], cwd=branch.root, env=runner, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    runner = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    runner |= {name: str(tmp_path / name) for name in ("GITHUB_ENV", "GITHUB_STEP_SUMMARY")}
    runner |= {"RUNNER_TEMP": str(tmp_path), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    commit = "git add . && git -c user.name=test -c user.email=test@example.test commit --no-gpg-sign -qm step"
    shell(f"git init -q && {commit} && rm tests/sale_is_small.sql && {commit}")
    steps = yaml.safe_load((branch.root / ".github/workflows/crossfoot.yml").read_text())["jobs"]["check"]["steps"]
    _, publish_base, check = (step["run"] for step in steps if "run" in step)
    shell(publish_base)
    runner |= dict(line.split("=", 1) for line in (tmp_path / "GITHUB_ENV").read_text().splitlines())
    shell(f"! ( {check} )")
    said = (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert "- Weakened or removed: sale_is_small.\n- No published table would change." in said


@pytest.mark.parametrize(
    ("strict", "lax"),
    [
        ({"error_if": "!= 0"}, {"error_if": "> 10"}),
        ({"warn_if": ">=5"}, {"warn_if": ">5"}),
        ({}, {"tolerance": {"amount_minor": 1}}),
        ({"tolerance": {"a": "9"}}, {"tolerance": {"a": "10"}}),
        ({"columns": ["a", "b"]}, {"columns": ["a"]}),
        ({}, {"columns": ["a"]}),
        ({"sums": ["a"]}, {}),
        ({"by": ["shop", "day"]}, {"by": "shop"}),
        ({"values": ["a"]}, {"values": ["a", "b"]}),
        ({}, {"exclude_columns": ["a"]}),
        ({"where": None}, {"where": "day > '2026-01-01'"}),
        ({}, {"covers": "kind = 'sale'"}),
        ({"row_count_band": {"min": 10, "max": 20}}, {"row_count_band": {"min": 5, "max": 20}}),
        ({"row_count_band": {"min": 10, "max": 20}}, {"row_count_band": {"min": 10}}),
        ({"max_value": 100}, {"max_value": 101}),
        ({}, {"window_days": 30}),
        ({"window_days": 30}, {"window_days": 7}),
        ({"carry_days": 3}, {"carry_days": 30}),
        ({}, {"allow_empty": True}),
        ({}, {"count": False}),
        ({"by_day": True}, {}),
    ],
)
def test_a_looser_setting_is_weaker_and_the_way_back_is_stronger(strict, lax):
    assert [effect for effect, _ in differences(strict, lax)] == ["weaker"]
    assert [effect for effect, _ in differences(lax, strict)] == ["stronger"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"where": "a = 1"}, {"where": "a = 2"}),
        ({"error_if": "!= 0"}, {"error_if": "between 1 and 3"}),
        ({"compare_to": "ref('a')"}, {"compare_to": "ref('b')"}),
        ({}, {"carry_days": 1}),
        ({"max_value": 5}, {"max_value": "{{ var('most') }}"}),
        ({"sums": {"net": "gross - fee"}}, {"sums": {"net": "gross"}}),
    ],
)
def test_a_change_of_unknown_direction_is_left_for_a_reader(before, after):
    assert [effect for effect, _ in differences(before, after)] == ["unclear"]


def test_a_days_share_of_a_balance_is_not_called_the_balance():
    move = TableFigure(measure="source_balance_minor", currency=None, is_money=False, before=0, after=5, delta=5)
    by_day, signed = (_figures(move, Mock(), is_by_day=each)[0] for each in (True, False))
    assert by_day == f"the day's movement in {signed}"


def test_a_renamed_rule_is_followed_and_a_dropped_control_is_named():
    def rule(gate="hard", digest="d", **definition):
        named = dict.fromkeys(("owner", "agreed_by", "domain", "claim"), "")
        fixed = {"rule": "", "change": "added", "version": 1, "logic": None, "unversioned": False}
        return RuleAsRun(**named, **fixed, gate=gate, digest=digest, definition={"test": "t", **definition})

    position = CONTROL | {"resource": "stock", "scope": "position"}
    before = {"old": rule(), "feed": rule(digest="a", datasets={"t": {"controls": [position, CONTROL]}})}
    after = {"new": rule("soft"), "feed": rule(digest="b", datasets={"t": {"controls": [CONTROL]}})}
    assert [(change.subject, change.effect, change.what) for change in rule_changes(before, after, {}, ())] == [
        ("feed", "removed", "t, control stock position"),
        ("old", "unclear", "renamed to new, which keeps its exceptions"),
        ("old", "weaker", "no longer blocks: hard → soft"),
    ]
    before = {name: rule(digest=name, reads=["sales"]) for name in ("a_retired", "b_renamed")}
    changes = rule_changes(before, {"c": before["b_renamed"]}, {"a_retired": "Lena"}, ["sales"])
    assert [(each.effect, each.needs_agreeing) for each in changes] == [("removed", False), ("unclear", False)]


@pytest.mark.parametrize(
    ("guard", "status", "needs_agreeing"),
    [
        ({"consecutive": False}, ["Paid"], True),
        ({"titles_say": []}, ["Paid"], True),
        ({"unread_columns": None}, ["Paid"], True),
        ({"refuse_cut_lines": False}, ["Paid"], True),
        ({"refuse_garbled_text": False}, ["Paid"], True),
        ({}, [], True),
        ({"unread_columns": ["Memo"]}, ["Paid", "Sent"], False),
    ],
)
def test_dropping_a_datasets_guard_needs_agreeing(guard, status, needs_agreeing):
    def rules(values, **settings):
        guards = {"consecutive": True, "titles_say": ["Leeds"], "unread_columns": [], "refuse_cut_lines": True}
        declared = reader_cases.declare(
            reader_cases.text("id"), reader_cases.text("status", values=values), **guards | settings
        )
        rule = rule_for_feed(Feed(name="f", deliveries="d", timezone="UTC", datasets=[declared]))
        named = dict.fromkeys(("rule", "owner", "agreed_by", "domain", "claim", "digest"), "")
        fixed = {"change": "added", "version": 1, "logic": None, "unversioned": False, "gate": "hard"}
        return {"f": RuleAsRun(**named, **fixed, definition=rule.definition)}

    changes = rule_changes(rules(["Paid"]), rules(status, **guard), {}, ())
    assert [(each.effect, each.needs_agreeing) for each in changes] == ([("weaker", True)] if needs_agreeing else [])


@pytest.mark.parametrize(
    ("after", "is_declared", "retired", "fails"),
    [
        ([TIE | {"where": "shop <> 'west'"}], True, {}, True),
        ([TIE | {"where": "shop <> 'west'", "agreed_by": "ana"}], True, {}, True),
        ([TIE | {"where": "shop <> 'west'"}], True, {"sales.ties": "ana"}, True),
        ([TIE | {"where": "shop <> 'west'", "agreed_by": "ana", "version": 2}], True, {}, False),
        ([TIE | {"by": ["shop"], "agreed_by": "ana"}], True, {}, False),
        ([TIE | {"sums": []}], True, {}, True),
        ([TIE | {"sums": []}], False, {}, False),
        ([], False, {}, True),
        ([], False, {"sales.ties": "ana"}, False),
    ],
)
def test_a_tie_is_a_gate_like_any_other(after, is_declared, retired, fails):
    found = list(tie_changes("sales.ties", [Tie(**TIE)], [Tie(**tie) for tie in after], is_declared, retired, ()))
    assert found
    assert any(change.needs_agreeing for change in found) == fails


@pytest.mark.parametrize(("retired", "fails"), [({}, True), ({"sales.ties": "ana"}, False)])
def test_an_amount_that_is_still_published_leaves_its_automatic_tie_only_by_agreement(retired, fails):
    found = tie_changes("sales.ties", [Tie(**TIE)], [Tie(**TIE | {"sums": []})], False, retired, ["amount_minor"])
    assert any(change.needs_agreeing for change in found) == fails


@pytest.mark.stories
def test_a_column_that_is_no_longer_personal_is_not_shown_until_that_is_agreed(branch):
    declare(branch, CONTROL, personal=False)
    buyers = "select id, buyer from {{ crossfoot.current_version(source('till', 'receipts')) }}"
    branch.model("buyers", buyers)
    branch.model("others", "select id, 'Somebody' as buyer from {{ ref('sales') }}")
    same = {"name": "same_buyer", "arguments": {"compare_to": "ref('buyers')", "key": ["id"]}}
    branch.write("models/b.yml", {"models": [{"name": "others", "data_tests": [{"crossfoot.records_match": same}]}]})
    branch.write("tests/no_mira.sql", f"{buyers} where buyer like 'M%'")

    def all_that_is_said():
        result = branch.run("check", "--json")
        return result.out + result.err + summary(result) + Path(result.json["junit"]).read_text()

    said = all_that_is_said()
    assert ("Mira Sen" in said, "No record is shown" in said, "rule no_mira" in said) == (False, True, True)
    branch.options[1] = branch.options[1][:-1] + ", crossfoot_retired: {till.receipts.buyer: ana}}"
    assert "Mira Sen" in all_that_is_said()


@pytest.mark.parametrize(
    ("test", "effect"), [("accepted_values", "stronger"), ("dbt_utils.not_accepted_values", "unclear")]
)
def test_a_shorter_list_is_stronger_only_in_a_test_that_is_known(test, effect):
    found = differences_of_arguments(test, {"values": ["a", "b"]}, {"values": ["a"]})
    assert list(found) == [(effect, "values: drops b")]
