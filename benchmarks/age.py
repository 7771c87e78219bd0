"""What commands cost in a project's fifth year, and after a very bad day."""

import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import crossfoot
from benchmarks.aging import age, day_of
from benchmarks.measuring import Measure, agree, medians, run, tool
from benchmarks.payments import Books, deliver, rows, write
from benchmarks.publishing import Comparison, suspect_rule
from benchmarks.workbench import PEOPLE, ROLES, serving

DAYS, DECISIONS, ROWS_A_DAY, SUSPECTS = 1826, 20_000, 100, 2000


def _deliver_day(deliveries: Path, number: int, count: int = ROWS_A_DAY) -> None:
    own = f"select * replace (date '{day_of(number)}' as paid_on, 'A0001' as agent_id)"
    deliver(deliveries / str(number), f"{own} from ({rows(f'from range({number * 10**5}, {number * 10**5 + count})')})")


def _project(folder: Path, days: int) -> Books:
    """It has run on so many days, and the next day's delivery is waiting."""
    deliveries = folder / "deliveries"
    _deliver_day(deliveries, 1, SUSPECTS)
    project = Books(folder / "books", deliveries, "position")
    write(project.root / "tests/suspect.sql", suspect_rule(f"paid_on = date '{day_of(1)}'"))
    write(project.root / "seeds/crossfoot_roles.csv", ROLES)
    project.publish()
    _deliver_day(deliveries, 2)
    project.publish()
    books = crossfoot.Books(project.root)
    books.acknowledge(books.exceptions()[0].key, by=PEOPLE[0], reason="Looked at")
    if days > 2:
        # In a process of its own, since a command's peak memory starts from its parent's.
        with ProcessPoolExecutor(1, get_context("fork")) as apart:
            apart.submit(age, project.home, days, DECISIONS).result()
        project.publish()
        # A day passes, and the next run removes the files that this one has bound.
        later = (
            "import crossfoot.store.volumes as v, datetime; v.GRACE = datetime.timedelta(0); import crossfoot.__main__"
        )
        run(sys.executable, "-c", later, "publish", cwd=project.root)
    _deliver_day(deliveries, days + 1)
    project.publish()
    agree("the rows", project.answer()[0], SUSPECTS + days * ROWS_A_DAY)
    return project


def five_years(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    days = {"old": DAYS, "new": 2}
    projects = {name: _project(folder / name, count) for name, count in days.items()}
    next_day = {name: iter(range(count + 2, 10**4)) for name, count in days.items()}

    def publish(name: str) -> Measure:
        _deliver_day(folder / name / "deliveries", next(next_day[name]))
        return projects[name].publish()

    after = f"after {DAYS:,} daily runs and {DECISIONS:,} decisions"
    found = medians({name: partial(publish, name) for name in projects}, rounds)
    yield f"`publish` {after}", found["old"], "a new project", found["new"]
    found = medians(
        {name: partial(tool, "crossfoot", "status", cwd=each.root) for name, each in projects.items()}, rounds
    )
    yield "`status` after the same", found["old"], "a new project", found["new"]
    with ExitStack() as stack:
        both = [stack.enter_context(serving(each)) for each in projects.values()]
        turns = [[each.page(each.sessions[0], "/exceptions")[0] for each in both] for _ in range(10 * rounds)]
        old, new = (each.measure([turn[place] for turn in turns]) for place, each in enumerate(both))
    yield "A list page of the workbench after the same", old, "a new project", new


def bad_day(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    count, projects = size * 9 // 100, {}
    deliver(folder / "deliveries/1", rows("from range(100)"))
    for name, suspects in (("after", count), ("new", 1)):
        project = projects[name] = Books(folder / name, folder / "deliveries", "rows")
        for wanted in (suspects, 0):
            made_up = f"(select *, (amount * 100)::bigint as amount_minor from ({rows(f'from range({wanted})')}))"
            write(project.root / "tests/suspect.sql", suspect_rule("true", made_up))
            agree("the exceptions", json.loads(project.publish("--json").output)["open_exceptions"], wanted)
    for command in ("publish", "status"):
        found = medians(
            {name: partial(tool, "crossfoot", command, cwd=each.root) for name, each in projects.items()}, rounds
        )
        yield (
            f"`{command}` after a day with {count:,} exceptions, since ended",
            found["after"],
            "with one",
            found["new"],
        )
