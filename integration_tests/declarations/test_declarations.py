"""A misspelt or contradictory setting is an error that names it."""

import pytest

from crossfoot.base.failures import UsageError
from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.publishing import Publication
from crossfoot.declarations.roles import read_roles
from crossfoot.declarations.settings import parse
from harness import dataset

COLUMNS = [Column(name="id", data_type="varchar"), Column(name="n", data_type="int")]
SOUND = {
    Column: {"name": "amount", "data_type": "bigint"},
    Dataset: {"feed": "f", "name": "d", "columns": COLUMNS, "key": ["id"], "controls": []},
    Feed: {"name": "f", "datasets": [], "deliveries": "d", "timezone": "UTC"},
    Publication: {"node": "n", "name": "m"},
}


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        (Column, {"currency": "INR"}, "must say `units: major`"),
        (Column, {"currency": "RUPEE", "units": "major"}, "not an ISO 4217 code"),
        (Column, {"currency": "INR", "units": "major", "data_type": "double"}, "is bigint"),
        (Column, {"data_type": "decimal"}, "decimal(precision,scale)"),
        (Dataset, {"mdoe": "snapshot"}, "did you mean `mode`?"),
        (Dataset, {"controls": None}, "`controls` is required"),
        (Dataset, {"key": ["idd"]}, "did you mean `id`?"),
        (Dataset, {"key": ["id", "n"], "version": "n"}, "cannot be part of `key`"),
        (Dataset, {"mode": "snapshot", "replaces_by": ["n"]}, "contradicts"),
        (Dataset, {"controls": [{"resource": "c"}]}, "needs `count`"),
        (Dataset, {"controls": [{"resource": "c", "sums": ["id"]}]}, "a varchar"),
        (Dataset, {"controls": [{"resource": "c", "sums": ["n"], "tolerance": {"n": 1}}]}, "needs `agreed_by`"),
        (Dataset, {"row_count_band": [9, 1]}, "`min` is above `max`"),
        (
            Feed,
            {"inbox": "in", "datasets": [SOUND[Dataset] | {"controls": [{"resource": "c*", "count": "n"}]}]},
            "`files`",
        ),
        (Feed, {"timezone": "IST"}, "not a time zone"),
        (Feed, {"calendar": {"due": 1425}}, "in quotes"),
        (Publication, {"position": {"domain": "d", "date": "day"}}, "need `publish: true`"),
    ],
)
def test_a_wrong_setting_is_named(kind, settings, message):
    def parsed(given):
        filled_in = {name: given.pop(name) for name in kind.NOT_FOR_USERS if name in given}
        return parse(kind, given, "here", **filled_in)

    parsed(dict(SOUND[kind]))
    given = {name: value for name, value in (SOUND[kind] | settings).items() if value is not None}
    with pytest.raises(UsageError, match=r"^here: ") as error:
        parsed(given)
    assert message in str(error.value)


def test_a_misspelt_meta_key_cannot_switch_the_checks_off(sandbox):
    table = dataset("items", ["id"])
    table["config"]["meta"] = {"crosfoot": table["config"]["meta"]["crossfoot"]}
    sandbox.feed("crm", table)
    assert "models/crm.yml: source crm, table items: unknown meta key `crosfoot`" in sandbox.blocked(2).messages()
    assert "did you mean `crossfoot`?" in sandbox.dbt("build").out


def test_an_adapter_that_cannot_publish_is_refused_by_name(sandbox):
    sandbox.write("profiles.yml", {"books": {"target": "x", "outputs": {"x": {"type": "snowflake"}}}})
    result = sandbox.publish()
    assert result.code == 2
    assert "cannot publish on the `snowflake` adapter" in result.json["error"]
    assert "no target `y`" in sandbox.run("status", "--target", "y").err


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("dbt_project.yml", "{name: books, profile: books, vars: [a]}", "must be mappings"),
        ("dbt_project.yml", "{name: books, profile: [a]}", "has no profile"),
        ("profiles.yml", "books:\n  password: @hunter2\n", "not valid YAML at line 2"),
    ],
)
def test_a_malformed_project_gets_a_message(sandbox, file, content, message):
    sandbox.write(file, content)
    result = sandbox.run("status")
    assert result.code == 2
    assert message in result.err
    assert "hunter2" not in result.err


def test_roles_as_a_spreadsheet_saves_them(tmp_path):
    path = tmp_path / "crossfoot_roles.csv"
    path.write_text("\ufeffPerson,Domain,Role,May_sign\r\nLena ,*,lead,TRUE\r\n,,,\r\nEli,fees,engineer,\r\n")
    assert read_roles(path).signers("fees") == ["Lena"]
    path.write_text("domain,role,person,may_sign\nfees,lead,Lena,maybe\n")
    with pytest.raises(UsageError, match="line 2"):
        read_roles(path)


@pytest.mark.parametrize("kind", SOUND)
def test_only_what_a_user_may_write_is_offered_or_taken(kind):
    filled_in = {name: value for name, value in SOUND[kind].items() if name in kind.NOT_FOR_USERS}
    with pytest.raises(UsageError, match="the choices are") as refusal:
        parse(kind, {"zzz": 1}, "here", **filled_in)
    assert not {"node", "name", "datasets", "holiday_dates", "data_type"} & set(
        str(refusal.value).replace(",", "").split()
    )
    with pytest.raises(UsageError, match="does not belong under meta"):
        parse(kind, {kind.NOT_FOR_USERS[-1]: []}, "here", **filled_in)
