"""What `publish` costs, beside dbt alone, DuckDB alone, and itself at other sizes."""

import itertools
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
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


def _with_a_history(folder: Path, history: int, day: int, memory_limit: str | None = None) -> Callable[[], Measure]:
    """Every record is published, with a position and a signed month. Each call delivers and publishes the next day."""
    deliveries, revised, days = folder / "deliveries", day // 10, itertools.count(1)
    books = Books(folder / "books", deliveries, "position", memory_limit)
    write(books.root / "seeds/crossfoot_roles.csv", "domain,role,person,may_sign\ncash,controller,signer,true\n")
    deliver(deliveries / "0", rows(f"from range({history})"))
    run_id = json.loads(books.publish("--json").output)["run_id"]
    tool("crossfoot", "signoff", "cash", "2024-03", "--by", "signer", "--run", run_id, cwd=books.root)
    shutil.rmtree(deliveries / "0")

    def next_day() -> Measure:
        number, step = next(days), history // revised
        end = history + number * (day - revised)
        version = f"case when n < {history} and n % {step} = 0 then {number + 1} else 1 end"
        numbers = f"from range(0, {history}, {step}) union all from range({end - day + revised}, {end})"
        deliver(deliveries / str(number), rows(numbers, version))
        measure = books.publish()
        agree("a day's release", answer_of(rows(f"from range({end})", version)), books.answer())
        return measure

    return next_day


def one_day(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    day, tenth = size // 100, size // 10
    found = medians({str(each): _with_a_history(folder / str(each), each, day) for each in (size, tenth)}, rounds)
    yield f"A day of {day:,} rows onto {size:,}", found[str(size)], f"onto {tenth:,}", found[str(tenth)]


def long_history(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    day, sizes = size // 100, (size * 10, size // 10)
    large, small = (_with_a_history(folder / str(each), each, day, "2GB")() for each in sizes)
    yield f"A day of {day:,} rows onto {sizes[0]:,}, with DuckDB limited to 2 GB", large, f"onto {sizes[1]:,}", small


def file_forms(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    clean = rows(f"from range({size // 10})")
    forms = {
        "clean CSV": (clean, "csv"),
        "JSON Lines": (clean, "jsonl"),
        "CSV with a line break in each row": (
            f"select * replace (method || chr(10) || 'x' as method) from ({clean})",
            "csv",
        ),
        "CSV with grouped digits": (f"select * replace (format('{{:,.2f}}', amount) as amount) from ({clean})", "csv"),
    }
    books = {}
    for number, (name, (select, suffix)) in enumerate(forms.items()):
        deliver(folder / f"deliveries{number}/1", clean, select, suffix)
        books[name] = Books(folder / f"books{number}", folder / f"deliveries{number}", "rows")
    found = medians({name: each.again for name, each in books.items()}, rounds)
    agree("each form's rows", answer_of(clean), *(each.answer() for each in books.values()))
    for name in [*forms][1:]:
        yield f"{size // 10:,} rows as {name}", found[name], "clean CSV", found["clean CSV"]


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
