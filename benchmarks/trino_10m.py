"""Time `crossfoot publish` of ten million rows on a two-node Trino.

PYTHONPATH=.:integration_tests:integration_tests/engines python benchmarks/trino_10m.py payments|matching [ROWS]
"""

import os
import subprocess
import sys
import tempfile
import time

import duckdb

import servers
from benchmarks import bank_books
from benchmarks.bank_matching import COLUMNS, MATCHING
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


def publish(site, what):
    command = [sys.executable, "-m", "crossfoot", "publish", *site.options]
    started = time.monotonic()
    subprocess.run(command, cwd=site.root, env=os.environ | site.env, check=True, stdout=sys.stderr)
    print(f"{what}: {time.monotonic() - started:.0f} s, load average {os.getloadavg()[1]:.1f}", flush=True)


def payments(site, rows):
    """New rows, then corrections to one in a hundred."""
    declare(site)
    with duckdb.connect() as db:
        db.execute("create table amounts (id varchar, amount decimal(12, 2))")
        for version, step in ((1, 1), (2, 100)):
            size = deliver(db, site.root / "deliveries" / "bank" / str(version), rows, version, step)
            publish(site, f"{rows // step:,} rows, {size / 1e6:.0f} MB")
            expected = db.sql("select count(*), (sum(amount) * 100)::bigint from amounts").fetchall()
            assert site.sql("select count(*), sum(amount_minor) from {published}.payments") == expected


def deliver_both_sides(site, rows):
    """Returns how many items there are, and their sum."""
    made = bank_books.generate(seed=2, size=rows // 2)
    made.write(site.root)
    amount = column("amount_minor", "bigint", currency="GBP", units="minor")
    for side in ("bank", "books"):
        columns = [amount if name == "amount_minor" else column(name, kind) for name, kind in COLUMNS.items()]
        site.feed(side, dataset(side, columns, immutable=True))
        site.model(f"{side}_lines", f"select * from {{{{ crossfoot.current_version(source('{side}', '{side}')) }}}}")
        (folder := site.root / "deliveries" / side / "1").mkdir()
        (site.root / f"{side}.csv").rename(folder / f"{side}.csv")
        pack(folder, None, None, {})
    return len(made.bank) + len(made.books), sum(item.amount_minor for item in (*made.bank, *made.books))


def matching(site, rows):
    """Half of the rows are the bank's and half the books', and the default passes match them."""
    count, total = deliver_both_sides(site, rows)
    site.model("cash", "{{ crossfoot.match(ref('bank_lines'), ref('books_lines')) }}", publish=True, matching=MATCHING)
    publish(site, f"{count:,} items")
    assert site.sql("select count(*), sum(amount_minor) from {published}.cash") == [(count, total)]
    print(site.sql("select status, count(*) from {published}.cash group by 1 order by 1"))


def main(case, rows="10000000"):
    with tempfile.TemporaryDirectory() as root, servers.trino(worker_gigabytes=8, short_queries=False) as env:
        {"payments": payments, "matching": matching}[case](Site(root, "trino", env), int(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
