"""Give a project years of daily runs and decisions, without taking years.

One real day's entries and versions are copied for each later day, with that day's names, keys and running totals, and
are sealed into the chain. The real runs that follow would block if the result were not sound.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.sql import literal, render
from crossfoot.ledger.chain import chained
from crossfoot.ledger.schema import FORMAT
from crossfoot.store.duckdb.disk import sha256
from crossfoot.store.lines import LINE_COLUMNS

FIRST_DAY = date(2021, 1, 1)
Line = dict[str, Any]


def day_of(number: int) -> date:
    return FIRST_DAY + timedelta(number - 1)


def age(home: Path, days: int, decisions: int) -> None:
    """The ledger must end with the run of delivery 2, and then one decision on an exception."""
    with local.connect(home / "scratch") as db:
        lines = local.rows(db, f"from {local.parquet([home / 'ledger'], '/*.parquet')} order by entry, line")
        last = lines[-1]["entry"]
        start, end, decision = ([each for each in lines if each["entry"] == last - back] for back in (2, 1, 0))
        opened = [json.loads(each["body"]) for each in lines if each["kind"] == "exception_events"][:-1]
        decided, entries = json.loads(decision[-1]["body"]), []
        for number in range(3, days + 1):
            run = f"{end[0]['run_id']}{number:04}"
            entries += [[_on_day(db, home, line, number, run) for line in entry[1:]] for entry in (start, end)]
            _copy_the_report(home, end[0]["run_id"], run)
            for turn in range((number - 3) * decisions // (days - 2), (number - 2) * decisions // (days - 2)):
                own = {
                    name: opened[turn % len(opened)][name]
                    for name in ("key", "subject", "delta_minor", "values_digest")
                }
                entries.append([decision[-1] | {"body": json.dumps(decided | own | {"reason": f"Looked at, {turn}"})}])
        numbered = (line | {"entry": entry} for entry, own in enumerate(entries, last + 1) for line in own)
        db.execute(f"create table lines as {local.as_select(LINE_COLUMNS, numbered)}")
        db.execute(
            f"insert into lines {local.as_select(LINE_COLUMNS, _seals(db, json.loads(decision[0]['body'])['hash']))}"
        )
        _write_entries(db, home)


def _on_day(db: DuckDBPyConnection, home: Path, line: Line, number: int, run: str) -> Line:
    body = json.loads(line["body"].replace(str(day_of(2)), str(day_of(number))))
    if body.get("delivery") == "2":
        body["delivery"] = str(number)
    if "number" in body:
        body["number"] = number
    if line["kind"] == "offers":
        body |= dict.fromkeys(("digest", "data_digest", "rows_digest"), hashlib.sha256(run.encode()).hexdigest())
    elif line["kind"] == "roll_forwards":
        since = Decimal(body["delivered"]) * (number - 2)
        body |= {name: str(Decimal(body[name]) + since) for name in ("opening", "closing")}
    elif line["kind"] == "stored_files":
        body |= _copy_the_versions(db, home / "replica" / body["name"], body["of_run"], number, run)
    return line | {"run_id": run, "body": json.dumps(body)}


def _copy_the_versions(db: DuckDBPyConnection, folder: Path, original: str, number: int, run: str) -> Line:
    file = folder / f"{run}.parquet"
    db.execute(
        f"copy (select * replace (payment_id || '_{number}' as payment_id, date '{day_of(number)}' as paid_on, "
        f"'{number}' as _delivery, {number} as _delivery_number) from {local.parquet([folder / f'{original}.parquet'])}"
        f") to {literal(file)}"
    )
    return {"of_run": run, "digest": sha256(file)}


def _copy_the_report(home: Path, original: str, run: str) -> None:
    (home / "reports" / run).mkdir()
    os.link(home / "reports" / original / "report.html", home / "reports" / run / "report.html")


def _seals(db: DuckDBPyConnection, previous: str) -> Iterator[Line]:
    digests = render("ledger/sql/digest.sql", lines="lines")
    for each in local.rows(db, f"from ({digests}) inner join (from lines where line = 1) using (entry) order by entry"):
        seal = {"format": FORMAT, "previous": previous, "hash": chained(previous, each["entry"], each["digest"])}
        yield each | {"line": 0, "kind": "seals", "body": json.dumps(seal)}
        previous = str(seal["hash"])


def _write_entries(db: DuckDBPyConnection, home: Path) -> None:
    parts = home / "scratch" / "entries"
    parts.parent.mkdir(exist_ok=True)
    ordered = "select *, entry as part from lines order by entry, line"
    db.execute(f"copy ({ordered}) to {literal(parts)} (format parquet, partition_by (part))")
    for folder in sorted(parts.iterdir(), key=lambda folder: int(folder.name.removeprefix("part="))):
        (file,) = folder.iterdir()
        file.replace(home / "ledger" / f"{int(folder.name.removeprefix('part=')):09}.parquet")
        folder.rmdir()
