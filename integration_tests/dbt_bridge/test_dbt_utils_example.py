"""examples/dbt_utils against the real dbt-utils: from `dbt deps`, or from the folder in CROSSFOOT_DBT_UTILS."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from crossfoot.drafting.samples.deliveries import write_delivery
from harness import REPO, crossfoot

UNREACHABLE = ("External connection exception", "Max retries exceeded", "ConnectionError")


@pytest.fixture
def shop(tmp_path: Path) -> Path:
    project = tmp_path / "shop"
    leftovers = shutil.ignore_patterns("dbt_packages", "logs", "target", "warehouse", "package-lock.yml")
    shutil.copytree(REPO / "examples/dbt_utils", project, ignore=leftovers)
    ours, theirs = yaml.safe_load((project / "packages.yml").read_text())["packages"]
    ours["local"] = str((REPO / "examples/dbt_utils" / ours["local"]).resolve())
    if folder := os.environ.get("CROSSFOOT_DBT_UTILS"):
        theirs = {"local": str(Path(folder).resolve())}
    (project / "packages.yml").write_text(yaml.safe_dump({"packages": [ours, theirs]}))

    unreachable = "dbt-utils cannot be had: the dbt hub is out of reach, and CROSSFOOT_DBT_UTILS names no checkout"
    try:
        command = [Path(sys.executable).with_name("dbt"), "deps"]
        deps = subprocess.run(command, cwd=project, capture_output=True, text=True, timeout=40, check=False)
    except subprocess.TimeoutExpired:
        if folder:
            raise
        pytest.skip(unreachable)
    if deps.returncode and not folder and any(sign in deps.stdout for sign in UNREACHABLE):
        pytest.skip(unreachable)
    assert deps.returncode == 0, deps.stdout
    return project


def open_exceptions(project: Path) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for each in crossfoot("exceptions", "list", "--json", cwd=project).ok().json:
        found.setdefault(each["rule"], []).append("{order_id}/{line}".format(**each["subject"]))
    return {rule: sorted(lines) for rule, lines in found.items()}


def test_dbt_utils_tests_gate_the_release_and_agree_with_ours(shop):
    assert crossfoot("publish", "--json", cwd=shop).ok().json["outcome"] == "published"
    assert open_exceptions(shop) == {"quantity_is_usual": ["A101/1"]}

    # An invoice for the wrong amount, and one raised twice.
    invoices = shop / "seeds/invoiced_lines.csv"
    correct = invoices.read_text()
    invoices.write_text(correct.replace("A100,2,1250", "A100,2,1520") + "A102,1,450\n")
    assert set(crossfoot("publish", "--json", cwd=shop).codes) == {"GATE_FAILED"}
    assert open_exceptions(shop) == {
        "quantity_is_usual": ["A101/1"],
        "line_is_invoiced_once": ["A102/1"],
        "dbt_utils_finds_no_repeat": ["A102/1"],
        # `equality` compares sets, so it cannot see the second copy.
        "invoices_match_orders": ["A100/2", "A102/1"],
        "dbt_utils_finds_no_difference": ["A100/2"],
    }

    invoices.write_text(correct)
    mispriced = [{"order_id": "A102", "line": 1, "product": "ink", "quantity": 2, "price": "4.50", "amount": "4.50"}]
    write_delivery(shop / "deliveries/shop/2026-09-15", {"order_lines": mispriced}, "2026-09-15T23:00:00+01:00", 2)
    assert crossfoot("publish", "--json", cwd=shop).codes == ["GATE_FAILED"]
    assert open_exceptions(shop)["line_is_priced_right"] == ["A102/1"]
