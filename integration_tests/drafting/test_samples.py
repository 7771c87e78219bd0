"""The project as it ships: from a checkout, and from a wheel."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import duckdb
import pytest

from crossfoot.drafting.samples import commissions
from harness import REPO, dbt

PARTS = ("deliveries", "macros", "models", "seeds", "snapshots", "tests")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    for part in PARTS:
        shutil.copytree(REPO / part, root / part)
    for file in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(REPO / file, root)
    result = dbt("build", cwd=root)
    assert result.code == 0, result.out
    return root


def test_a_bare_build_reconciles_the_samples_and_commits_nothing(checkout):
    with duckdb.connect(checkout / "target/dev.duckdb", read_only=True) as db:
        totals = "select count(*), bool_or(failed) from crossfoot_control_totals where feed = 'agency'"
        assert db.execute(totals).fetchall() == [(66, False)]
    assert not (checkout / "warehouse").exists()


def test_both_marts_would_be_wrong_without_the_macro(checkout):
    with duckdb.connect(checkout / "target/dev.duckdb", read_only=True) as db:

        def rows(sql):
            return set(db.execute(sql).fetchall())

        def without_the_macro(model, name):
            sql = (checkout / f"models/commissions/{model}.sql").read_text()
            sql = sql.replace(f"{{{{ crossfoot.current_version(source('agency', '{name}')) }}}}", f"agency.{name}")
            return rows(sql.replace("{{ ref('branch_roles') }}", "branch_roles"))

        position = checkout / "deliveries/agency/2026-09-14/commission_position.csv"
        senders = rows(
            f"select agent_id, row_count::int, replace(amount, '.', '')::bigint from read_csv('{position}', "
            "all_varchar = true)"
        )
        assert rows("from agent_commissions") == senders
        assert without_the_macro("agent_commissions", "commissions") & senders == set()

        mapped = {policy for policy, _, role in rows("from policy_roles") if role}
        naive = {policy for policy, _, role in without_the_macro("policy_roles", "policies") if role}
        assert len(mapped - naive) > 20
        assert rows("select candidates, count(role_id) > 0 from policy_roles group by 1") == {
            (0, False),
            (1, True),
            (2, False),
        }


def test_every_model_and_macro_is_described(checkout):
    result = dbt("docs", "generate", cwd=checkout)
    assert result.code == 0, result.out
    manifest = json.loads((checkout / "target/manifest.json").read_text())
    models = [node for node in manifest["nodes"].values() if node["resource_type"] in ("model", "seed", "snapshot")]
    macros = [macro for macro in manifest["macros"].values() if macro["package_name"] == "crossfoot"]
    # An engine's variant of a macro shares that macro's description.
    assert [each["name"] for each in models + macros if not each["description"] and "__" not in each["name"]] == []


def test_the_commission_deliveries_are_what_the_generator_writes(tmp_path):
    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}

    commissions.write(tmp_path)
    assert contents(tmp_path / "agency") == contents(REPO / "deliveries/agency")


@pytest.mark.stories
def test_a_wheel_starts_and_publishes_a_project_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=REPO,
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")

    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, check=True, capture_output=True, text=True
        ).stdout

    assert run("-c", "from crossfoot.dbt_bridge.package import BUNDLED; print(BUNDLED)").startswith(str(tmp_path))
    run("-m", "crossfoot", "init", "d", "--example")
    for path in filter(lambda path: path.is_file(), (tmp_path / "d").rglob("*")):
        assert str(tmp_path).encode() not in path.read_bytes()
        assert str(REPO).encode() not in path.read_bytes()
    outcome = json.loads(run("-m", "crossfoot", "publish", "--project-dir", "d", "--json"))
    assert (outcome["outcome"], len(outcome["deliveries"]), outcome["open_exceptions"]) == ("published", 5, 3)
