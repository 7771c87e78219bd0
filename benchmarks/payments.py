"""Made-up payments: seven columns with a text key, and a project that takes them."""

import shutil
from pathlib import Path
from typing import Any

import duckdb
import yaml

from benchmarks.measuring import Measure, tool
from crossfoot.base.sql import literal
from crossfoot.drafting.scaffold import init
from crossfoot.intake.pack import pack

SEED = 7
CURRENT = "{{ crossfoot.current_version(source('gateway', 'payments')) }}"
MONEY = {"meta": {"crossfoot": {"header": "amount", "currency": "INR", "units": "major"}}}
TYPES = {
    "payment_id": "varchar",
    "version": "integer",
    "agent_id": "varchar",
    "policy_id": "varchar",
    "method": "varchar",
    "paid_on": "date",
}


def rows(numbers: str, version: str = "1") -> str:
    """A query for the payment of each `n` in a query of numbers. The multiplier scatters the keys, one to one."""
    return f"""
        select
            'pay_' || lpad(((n * 48271) % 2147483647)::varchar, 10, '0') as payment_id,
            {version} as version,
            'A' || lpad((hash(n, {SEED}) % 200)::varchar, 4, '0') as agent_id,
            'P' || lpad((hash(n, {SEED} + 1) % 3000000)::varchar, 9, '0') as policy_id,
            ['card', 'upi', 'netbanking', 'wallet'][(hash(n, {SEED} + 2) % 4)::int + 1] as method,
            date '2024-01-01' + (hash(n, {SEED} + 3) % 900)::int as paid_on,
            (hash(n, {SEED} + 4, {version}) % 9000000)::decimal(16, 0) * 0.01 as amount
        from ({numbers}) as numbers (n)"""


def deliver(folder: Path, select: str, as_written: str | None = None, suffix: str = "csv") -> None:
    folder.mkdir(parents=True)
    with duckdb.connect() as db:
        db.execute("set enable_progress_bar = false")
        db.execute(f"copy ({as_written or select}) to {literal(folder / f'payments.{suffix}')}")
        totals = f"select agent_id, count(*) as row_count, sum(amount) as amount from ({select}) group by 1 order by 1"
        db.execute(f"copy ({totals}) to {literal(folder / 'totals.csv')}")
    pack(folder, None, None, {})


def write(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))


class Books:
    """A project with every gate on. It publishes the current `rows`, or those with a `position`."""

    def __init__(self, root: Path, deliveries: Path, publishes: str, memory_limit: str | None = None) -> None:
        self.root, self.home = root, root / "warehouse" / "duckdb"
        init(root, example=False)
        deliveries.mkdir(parents=True, exist_ok=True)
        control = {"resource": "totals", "by": ["agent_id"], "count": "row_count", "sums": ["amount_minor"]}
        settings = {"key": ["payment_id"], "version": "version", "controls": [control], "row_count_band": [1, 10**9]}
        columns = [{"name": name, "data_type": kind} for name, kind in TYPES.items()]
        table = {
            "name": "payments",
            "config": {"meta": {"crossfoot": settings}},
            "columns": [*columns, {"name": "amount_minor", "data_type": "bigint", "config": MONEY}],
        }
        feed = {"crossfoot_feed": {"deliveries": str(deliveries), "timezone": "UTC"}}
        write(
            root / "models/gateway.yml", {"sources": [{"name": "gateway", "config": {"meta": feed}, "tables": [table]}]}
        )
        meta: dict[str, Any] = {"publish": True}
        sql = f"select * from {CURRENT}"
        if publishes == "position":
            meta["position"] = {"domain": "cash", "date": "paid_on", "by": ["method"], "sums": ["amount_minor"]}
        write(root / "models/result.sql", f"{{{{ config(meta={ {'crossfoot': meta} }) }}}}\n{sql}")
        if memory_limit:
            profiles = yaml.safe_load((root / "profiles.yml").read_text())
            next(iter(profiles.values()))["outputs"]["duckdb"]["settings"] = {"memory_limit": memory_limit}
            write(root / "profiles.yml", profiles)
        # dbt's first parse of a project is not part of any day's run.
        self.publish("--hold", "gateway")
        self.save()

    def save(self) -> None:
        """Make the present state the one that `again` starts from."""
        shutil.rmtree(self.root / "saved", ignore_errors=True)
        shutil.copytree(self.home, self.root / "saved")

    def publish(self, *options: str) -> Measure:
        return tool("crossfoot", "publish", *options, cwd=self.root)

    def again(self, *options: str) -> Measure:
        shutil.rmtree(self.home)
        shutil.copytree(self.root / "saved", self.home)
        return self.publish(*options)

    def answer(self) -> tuple[int, int]:
        with duckdb.connect(self.home / "published.duckdb", read_only=True) as db:
            ((count, total),) = db.execute("select count(*), sum(amount_minor) from result").fetchall()
        return count, total


def answer_of(select: str) -> tuple[int, int]:
    with duckdb.connect() as db:
        db.execute("set enable_progress_bar = false")
        ((count, total),) = db.execute(f"select count(*), (sum(amount) * 100)::bigint from ({select})").fetchall()
    return count, total
