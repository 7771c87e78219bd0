"""`records_match` beside two peers. A peer that is not at hand is left out, with a word on how to supply it."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import duckdb

from benchmarks.measuring import Measure, agree, medians, run, tool
from benchmarks.payments import TYPES, rows, write
from benchmarks.publishing import Comparison
from crossfoot.base.sql import literal
from crossfoot.drafting.scaffold import init

COLUMNS = {**TYPES, "amount_minor": "bigint"}
MATCH = {
    "name": "ours",
    "arguments": {"compare_to": "ref('truth')", "key": ["payment_id"], "currency": "INR"},
    "config": {"severity": "warn", "store_failures": True},
}
AUDIT_HELPER = """{{ config(materialized='table') }}
{{ audit_helper.compare_relations(ref('truth'), ref('booked'), primary_key='payment_id') }}"""
DATACOMPY = """
import datacompy, polars
truth, booked = (polars.read_csv(name, try_parse_dates=True) for name in ("truth.csv", "booked.csv"))
compared = datacompy.PolarsCompare(truth, booked, join_columns="payment_id")
print(len(compared.all_mismatch()) + len(compared.df1_unq_rows) + len(compared.df2_unq_rows))
"""


def records(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    init(folder, example=False)
    # One record in a thousand has another amount. The multiplier undoes the one that scatters the keys.
    sides = {"truth": "0", "booked": "(substr(payment_id, 5)::bigint * 1899818559 % 2147483647 % 1000 = 0)::int"}
    for name, change in sides.items():
        payments = rows(f"from range({size})")
        select = f"select * exclude (amount), (amount * 100)::bigint + {change} as amount_minor from ({payments})"
        file = literal(folder / f"{name}.csv")
        duckdb.connect().execute(f"set enable_progress_bar = false; copy ({select}) to {file}")
        write(
            folder / f"models/{name}.sql",
            f"{{{{ config(materialized='table') }}}} from read_csv({file}, header = true, columns = {COLUMNS})",
        )
    write(
        folder / "models/tests.yml",
        {"models": [{"name": "booked", "data_tests": [{"crossfoot.records_match": MATCH}]}]},
    )
    tool("dbt", "parse", cwd=folder)
    yield from _from_files(folder, size, rounds)
    yield from _from_tables(folder, size, rounds)


def _node(folder: Path, measure: Measure, name: str) -> tuple[Measure, dict[str, object]]:
    results = json.loads((folder / "target/run_results.json").read_text())["results"]
    (result,) = [each for each in results if each["unique_id"].split(".")[2] == name]
    return Measure(result["execution_time"], measure.peak_gb), result


def _from_files(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    # Like datacompy, this one stores nothing. It is a project of its own, so that neither spoils the other's parse.
    fleeting = folder.with_name("fleeting")
    shutil.copytree(folder, fleeting, symlinks=True, ignore=shutil.ignore_patterns("*.csv", "target"))
    write(fleeting / "profiles.yml", (folder / "profiles.yml").read_text().replace("target/dev.duckdb", '":memory:"'))
    tool("dbt", "parse", cwd=fleeting)

    def ours(project: Path) -> Measure:
        (project / "target/dev.duckdb").unlink(missing_ok=True)
        measure = tool("dbt", "build", "--select", "truth", "booked", cwd=project)
        agree("records_match", size // 1000, _node(project, measure, "ours")[1]["failures"])
        return measure

    def theirs() -> Measure:
        measure = run(os.environ["CROSSFOOT_DATACOMPY_PYTHON"], "-c", DATACOMPY, cwd=folder)
        agree("datacompy", size // 1000, int(measure.output.split()[-1]))
        return measure

    if "CROSSFOOT_DATACOMPY_PYTHON" not in os.environ:
        ours(folder)
        print("Left out datacompy: set CROSSFOOT_DATACOMPY_PYTHON to a Python that has it.", file=sys.stderr)
        return
    found = medians({"fleeting": lambda: ours(fleeting), "stored": lambda: ours(folder), "theirs": theirs}, rounds)
    yield "`records_match` from two CSVs, in memory", found["fleeting"], "datacompy on Polars", found["theirs"]
    yield "The same, storing both tables in a file", found["stored"], "datacompy on Polars", found["theirs"]


def _from_tables(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    peers = {"audit_helper": "CROSSFOOT_AUDIT_HELPER", "dbt_utils": "CROSSFOOT_DBT_UTILS"}
    if not all(variable in os.environ for variable in peers.values()):
        print(
            f"Left out dbt-audit-helper: set {' and '.join(peers.values())} to the packages' folders.", file=sys.stderr
        )
        return
    for name, variable in peers.items():
        (folder / "dbt_packages" / name).symlink_to(Path(os.environ[variable]).resolve())
    write(folder / "models/theirs.sql", AUDIT_HELPER)

    def timed(name: str) -> Measure:
        return _node(folder, tool("dbt", "build", "--select", name, cwd=folder), name)[0]

    found = medians({"ours": lambda: timed("ours"), "theirs": lambda: timed("theirs")}, rounds)
    with duckdb.connect(folder / "target/dev.duckdb", read_only=True) as db:
        agree("audit-helper", [(size // 1000,)], db.execute("select count from theirs where not in_b").fetchall())
    yield (
        f"`records_match`, {size:,} against {size:,} loaded rows",
        found["ours"],
        "audit-helper's `compare_relations`",
        found["theirs"],
    )
