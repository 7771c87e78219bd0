"""Time `crossfoot publish` on a two-node Trino: ten million new rows, then corrections to one in a hundred.

PYTHONPATH=integration_tests:integration_tests/engines python benchmarks/trino_10m.py [ROWS]
"""

import os
import subprocess
import sys
import tempfile
import time

import duckdb

import servers
from crossfoot.intake.pack import pack
from harness import column, dataset, money
from sites import Site

PAYMENTS = """
    select
        'P' || lpad(n::varchar, 11, '0') as id,
        $version as version,
        'B' || n % 200 as branch,
        'C' || hash(n) % 1000000 as customer,
        ['card', 'upi', 'cash'][n % 3 + 1] as method,
        timestamp '2026-09-01' + to_seconds(n % 2592000) as paid_at,
        ((hash(n, $version) % 1000000)::decimal(12, 0) * 0.01)::decimal(12, 2) as amount
    from range(0, $rows, $step) as numbers (n)
"""
BY_BRANCH = """
select branch, count(*) as payments, cast(sum(amount_minor) as bigint) as amount_minor
from {{ crossfoot.current_version(source('bank', 'payments')) }}
group by branch
"""


def declare(site):
    columns = ["id", column("version", "integer"), "branch", "customer", "method", column("paid_at", "timestamp")]
    control = {"resource": "controls", "by": ["branch"], "count": "lines", "sums": ["amount_minor"]}
    site.feed("bank", dataset("payments", [*columns, money()], version="version", controls=[control]))
    site.current("bank", "payments")
    tie = {"dataset": "bank.payments", "by": ["branch"], "sums": ["amount_minor"], "count": "payments"}
    site.model("by_branch", BY_BRANCH, publish=True, ties=[tie])


def deliver(db, folder, rows, version, step):
    folder.mkdir()
    db.execute(f"create or replace table sent as {PAYMENTS}", {"version": version, "rows": rows, "step": step})
    db.table("sent").write_csv(str(folder / "payments.csv"))
    controls = db.sql("select branch, count(*) as lines, sum(amount) as amount from sent group by branch")
    controls.write_csv(str(folder / "controls.csv"))
    db.execute("delete from amounts where id in (select id from sent); insert into amounts select id, amount from sent")
    pack(folder, None, None, {})
    return (folder / "payments.csv").stat().st_size


def main(rows):
    with (
        tempfile.TemporaryDirectory() as root,
        duckdb.connect() as db,
        servers.trino(worker_gigabytes=8, short_queries=False) as env,
    ):
        site = Site(root, "trino", env)
        declare(site)
        db.execute("create table amounts (id varchar, amount decimal(12, 2))")
        for version, step in ((1, 1), (2, 100)):
            size = deliver(db, site.root / "deliveries" / "bank" / str(version), rows, version, step)
            command = [sys.executable, "-m", "crossfoot", "publish", *site.options]
            started = time.monotonic()
            subprocess.run(command, cwd=site.root, env=os.environ | site.env, check=True, stdout=sys.stderr)
            took = time.monotonic() - started
            expected = db.sql("select count(*), (sum(amount) * 100)::bigint from amounts").fetchall()
            assert site.sql("select count(*), sum(amount_minor) from {published}.payments") == expected
            print(f"{rows // step:,} rows, {size / 1e6:.0f} MB: {took:.0f} s, load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
