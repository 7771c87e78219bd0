"""What `publish` costs, beside dbt alone, DuckDB alone, and itself at other sizes."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Measure, agree, medians, run, tool
from benchmarks.payments import CURRENT, Books, answer_of, deliver, rows, write
from crossfoot.drafting.scaffold import init

# What was done and its measure, what it is held against and that measure.
Comparison = tuple[str, Measure, str, Measure]


def samples(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    init(folder, example=True)

    def publish() -> Measure:
        for path in folder.glob("warehouse/duckdb/*"):
            if path.name != "dbt":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        return tool("crossfoot", "publish", cwd=folder)

    contenders = {"publish": publish, "dbt": lambda: tool("dbt", "build", cwd=folder)}
    medians(contenders, 1)
    found = medians(contenders, rounds)
    yield "Publish the samples", found["publish"], "a bare `dbt build`", found["dbt"]


def first_delivery(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    whole, tenth = rows(f"from range({size})"), rows(f"from range({size // 10})")
    deliver(folder / "whole/1", whole)
    deliver(folder / "tenth/1", tenth)
    large = Books(folder / "large", folder / "whole", "rows")
    limited = Books(folder / "limited", folder / "whole", "rows", memory_limit="1GB")
    small = Books(folder / "small", folder / "tenth", "rows")
    empty = Books(folder / "empty", folder / "none", "rows")
    expected = answer_of(whole)

    def script() -> Measure:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            measure = run(
                sys.executable, Path(__file__).with_name("plain_duckdb.py"), folder / "whole/1", cwd=Path(scratch)
            )
        agree("the script's rows", expected, tuple(json.loads(measure.output)))
        return measure

    found = medians(
        {"large": large.again, "script": script, "empty": empty.again, "small": small.again, "limited": limited.again},
        rounds,
    )
    agree("the first delivery", expected, large.answer(), limited.answer())
    agree("the smaller delivery", answer_of(tenth), small.answer())
    floor = Measure(found["script"].seconds + found["empty"].seconds, found["script"].peak_gb)
    yield f"First delivery of {size:,} rows", found["large"], "a plain DuckDB script plus an empty run", floor
    yield "The same with DuckDB limited to 1 GB", found["limited"], "no limit", found["large"]
    yield f"{size:,} rows", found["large"], f"{size // 10:,} rows", found["small"]


def one_day(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    day, books, expected = size // 100, {}, {}
    for history in (size, size // 10):
        deliveries, revised = folder / f"deliveries{history}", day // 10
        step = history // revised
        deliver(deliveries / "1", rows(f"from range({history})"))
        books[history] = Books(folder / f"books{history}", deliveries, "totals")
        books[history].publish()
        books[history].save()
        version = f"case when n < {history} and n % {step} = 0 then 2 else 1 end"
        deliver(
            deliveries / "2",
            rows(
                f"from range(0, {history}, {step}) union all from range({history}, {history + day - revised})", version
            ),
        )
        expected[history] = answer_of(rows(f"from range({history + day - revised})", version))
    found = medians({str(history): each.again for history, each in books.items()}, rounds)
    agree("a day's totals", expected, {history: each.answer() for history, each in books.items()})
    yield f"A day of {day:,} rows onto {size:,}", found[str(size)], f"onto {size // 10:,}", found[str(size // 10)]


def backlog(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    for day in range(30):
        deliver(folder / f"deliveries/{day + 1}", rows(f"from range({day * 1000}, {day * 1000 + 1000})"))
    books = Books(folder / "books", folder / "deliveries", "rows")
    found = medians({"one": lambda: books.again("--through", "1"), "thirty": books.again}, rounds)
    agree("the backlog", answer_of(rows("from range(30000)")), books.answer())
    yield "A backlog of 30 deliveries of 1,000 rows", found["thirty"], "one", found["one"]


def suspect_rule(condition: str, payments: str = CURRENT) -> str:
    return (
        "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['payment_id']}}) }} select "
        f"payment_id, amount_minor as delta_minor, 'INR' as currency, paid_on as event_date from {payments} "
        f"where {condition}"
    )


def open_exceptions(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    count = size // 100
    deliver(folder / "deliveries/1", rows(f"from range({count})"))
    books = {}
    for name, condition in (("many", "amount_minor >= 0"), ("none", "amount_minor < 0")):
        books[name] = Books(folder / name, folder / "deliveries", "rows")
        write(folder / name / "tests/suspect.sql", suspect_rule(condition))
        agree(
            "the exceptions",
            json.loads(books[name].publish("--json").output)["open_exceptions"],
            count * (name == "many"),
        )
    found = medians({name: each.publish for name, each in books.items()}, rounds)
    yield f"A run with {count:,} open exceptions", found["many"], "with none", found["none"]
