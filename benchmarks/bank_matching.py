"""`crossfoot.match` with its default passes: how much it matches and how rightly, and what that costs."""

import csv
import json
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

import duckdb

from benchmarks import bank_books
from benchmarks.bank_books import Books, Item
from benchmarks.measuring import Measure, agree, medians, run, tool
from benchmarks.payments import write
from benchmarks.publishing import Comparison
from crossfoot.base.sql import literal
from crossfoot.drafting.scaffold import init

HERE = Path(__file__).parent
COLUMNS = {"id": "varchar", "day": "date", "amount_minor": "bigint", "narrative": "varchar"}
MATCHING = {"domain": "treasury", "owner": "accountant", "key": "id", "amount": "amount_minor", "date": "day"}
MATCHING |= {"currency": "GBP", "text": "narrative", "carry_days": "9999"}


def _project(folder: Path, made: Books) -> None:
    init(folder, example=False)
    made.write(folder)
    for name in ("bank", "books"):
        rows = f"from read_csv({literal(folder / f'{name}.csv')}, header = true, columns = {COLUMNS})"
        write(folder / f"models/{name}.sql", f"{{{{ config(materialized='table') }}}} {rows}")
    write(folder / "models/cash.sql", "{{ crossfoot.match(ref('bank'), ref('books')) }}")
    meta = {"crossfoot": {"publish": True, "matching": MATCHING}}
    write(folder / "models/cash.yml", {"models": [{"name": "cash", "config": {"meta": meta}}]})
    tool("dbt", "build", "--select", "bank", "books", cwd=folder)


def _built(folder: Path, model: str) -> Measure:
    measure = tool("dbt", "run", "--select", model, cwd=folder)
    results = json.loads((folder / "target/run_results.json").read_text())["results"]
    return Measure(
        next(each["execution_time"] for each in results if each["unique_id"].endswith(model)), measure.peak_gb
    )


def _matches(folder: Path) -> list[list[str]]:
    with duckdb.connect(folder / "target/dev.duckdb", read_only=True) as db:
        return [
            keys
            for (keys,) in db.sql("select list(key) from cash where status = 'matched' group by match_id").fetchall()
        ]


def _nearest_dates(made: Books) -> Iterator[list[str]]:
    """As personal-finance tools do: each bank line takes the nearest unmatched entry of its amount within a week."""
    waiting: dict[int, list[Item]] = defaultdict(list)
    for item in made.books:
        waiting[item.amount_minor].append(item)
    for line in sorted(made.bank, key=lambda item: item.day):
        nearest = min(waiting[line.amount_minor], key=lambda item: abs(item.day - line.day), default=None)
        if nearest and abs(nearest.day - line.day).days <= 7:
            waiting[line.amount_minor].remove(nearest)
            yield [line.id, nearest.id]


def bank_quality(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    """It prints a table of its own, since it compares shares and not times."""
    made = bank_books.generate(seed=1, size=19_000)
    _project(folder, made)
    _built(folder, "cash")
    found = {"`crossfoot.match`": _matches(folder), "The nearest date of the same amount": [*_nearest_dates(made)]}
    if python := os.environ.get("CROSSFOOT_SPLINK_PYTHON"):
        run(python, HERE / "with_splink.py", cwd=folder)
        with (folder / "splink.csv").open(newline="") as file:
            found["Splink, each item's best link above 0.9"] = list(csv.reader(file))
    else:
        print("Left out Splink: set CROSSFOOT_SPLINK_PYTHON to a Python that has it.", file=sys.stderr)
    print(
        "\n| Matcher | Of what a careful person could | Of all true items | Right |\n|---|--:|--:|--:|", file=sys.stderr
    )
    for name, matches in found.items():
        shares = " | ".join(f"{share:.2%}" for share in bank_books.score(made, matches))
        print(f"| {name} | {shares} |", file=sys.stderr)
    yield from ()


def bank_speed(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    lines = size // 10
    _project(folder, bank_books.generate(seed=2, size=lines))
    shutil.copy(HERE / "three_passes.sql", folder / "models/plain.sql")
    found = medians({name: partial(_built, folder, name) for name in ("cash", "plain")}, rounds)
    yield f"`crossfoot.match`, {lines:,} items a side", found["cash"], "Three plain passes", found["plain"]

    tool("crossfoot", "publish", cwd=folder)
    day = bank_books.generate(seed=3, size=max(lines // 365, 10), days=1)
    for name, items in (("bank", day.bank), ("books", day.books)):
        with (folder / f"{name}.csv").open("a", newline="") as file:
            rows = ((f"new {each.id}", each.day + timedelta(371), each.amount_minor, each.narrative) for each in items)
            csv.writer(file).writerows(rows)
    tool("dbt", "build", "--select", "bank", "books", cwd=folder)
    daily = medians({"cash": lambda: _built(folder, "cash")}, rounds)["cash"]
    yield "The same, with those published and a day added", daily, "Matching them all", found["cash"]


def equal_amounts(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    count, day = size // 100, bank_books.FIRST_DAY
    sides = ([Item(f"{side}{n}", day, 999, "Subscription", n, "", False) for n in range(count)] for side in "bc")
    _project(folder / "equal", Books(*sides))
    _project(folder / "usual", bank_books.generate(seed=4, size=count))
    found = medians({name: partial(_built, folder / name, "cash") for name in ("equal", "usual")}, rounds)
    agree("matches by chance", [], _matches(folder / "equal"))
    yield (
        f"`crossfoot.match`, {count:,} equal amounts a side on one day",
        found["equal"],
        "As many usual",
        found["usual"],
    )
