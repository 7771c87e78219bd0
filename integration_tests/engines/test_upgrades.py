"""What the released Crossfoot stored on a server opens whole, and so does a ledger that has grown old there."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from crossfoot.dbt_bridge.project import Project
from crossfoot.drafting import scaffold
from crossfoot.ledger.opening import for_appending
from fault_project import HEADER, HISTORY, NEW, QUESTIONS, TOTALS, declare, deliver_second, holds
from harness import REPO
from sites import Shop, Site

FORMAT_1 = "3e24648"


@pytest.fixture
def released(tmp_path):
    """Runs a command of the released commit, from this repository's history, and gives its JSON."""
    archive = subprocess.run(["git", "archive", FORMAT_1], cwd=REPO, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"this checkout lacks commit {FORMAT_1}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "released", filter="data")

    def run(site, *arguments):
        env = os.environ | site.env | {"PYTHONPATH": str(tmp_path / "released/scripts")}
        command = [sys.executable, "-m", "crossfoot", *map(str, arguments), "--json"]
        command += [] if arguments[0] == "init" else site.options
        done = subprocess.run(command, cwd=site.root, env=env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done
        return json.loads(done.stdout)

    return run


def test_format_1_opens_whole_and_takes_another_delivery(tmp_path, server, released):
    site = Site(tmp_path, *server)
    declare(site)
    released(site, "init", ".")
    first = released(site, "publish")["run_id"]
    receipt = released(site, "signoff", "shop", "2026-09-14", "--by", "asha", "--run", first)["signoff"]
    deliver_second(site)
    released(site, "publish")
    (large,) = released(site, "exceptions", "list")
    released(site, "exceptions", "accept", large["key"], "--by", "asha", "--reason", "a yearly order")
    answers = {question: released(site, *question.split()) for question in QUESTIONS}
    assert site.evidence("select distinct format from {ledger}.seals") == [(1,)]
    totals = site.evidence("select * from {ledger}.totals")

    scaffold.init(site.root, example=False)
    for question, then in answers.items():
        assert then and holds(site.ask(*question.split()), then), question
    assert site.ask("signed-rows", receipt, "signed.csv")["rows"] == 2
    shutil.rmtree(site.root / "deliveries/shop")
    site.deliver("shop", "d3", {"sales": HEADER + "1,x,2026-09-14,11.00\n", "totals": TOTALS + "x,1,11.00\n"})
    assert site.publish().ok().json["rows_added"] == 1
    assert site.published("select id, amount_minor from {published}.sales") == [("1", 1100), *NEW["sales"][1:]]
    assert len(site.published(HISTORY.format("{published}.sales_history"))) == len(NEW["sales_history"]) + 1
    assert [each["key"] for each in site.ask("exceptions", "list", "--status", "accepted")] == [large["key"]]
    assert set(totals) < set(site.evidence("select * from {ledger}.totals"))
    assert site.ask("verify")["ok"]


def test_the_copy_of_an_old_ledger_is_bound_on_any_host(tmp_path, postgres_env, monkeypatch):
    shop = Shop(tmp_path, "postgres", postgres_env).opened()
    for name, value in shop.env.items():
        monkeypatch.setenv(name, value)
    with for_appending(Project(shop.root, None, shop.engine, shop.variables)) as (ledger, _):
        for _ in range(50):
            ledger.draft.note("test", "a decision")
            ledger.append()
    other = shop.on_another_host(tmp_path / "other")
    assert other.ask("verify")["ledger"]["entries"] == 52
    assert len(list(other.home.glob("ledger/copy/*"))) == 3

    shop.ask("status")
    (volume,) = shop.home.glob("ledger/copy/*-*-*.parquet")
    os.utime(volume, (0, 0))
    totals = shop.sell()
    shop.publish().ok()
    assert (shop.totals(), len(list(shop.home.glob("ledger/copy/*")))) == (totals, 5)
