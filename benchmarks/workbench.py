"""The workbench with many exceptions, and with many people at once during a run."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

import crossfoot
from benchmarks.measuring import Measure, agree
from benchmarks.payments import Books, deliver, rows, write
from benchmarks.publishing import Comparison, suspect_rule

PEOPLE = [f"clerk{number}" for number in range(20)]
ROLES = "domain,role,person,may_sign\n" + "".join(f"*,clerk,{person},false\n" for person in PEOPLE)
FEW = 100


@dataclass
class Served:
    project: Books
    url: str
    pid: int
    sessions: list[requests.Session]

    def measure(self, seconds: list[float]) -> Measure:
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return Measure(statistics.median(seconds), int(peak[0]) * 1024 / 1e9)

    def page(self, session: requests.Session, path: str) -> tuple[float, str]:
        started = time.perf_counter()
        response = session.get(self.url + path)
        agree(f"the status of {path}", response.status_code, 200)
        return time.perf_counter() - started, response.text


def _with_exceptions(folder: Path, count: int) -> Books:
    deliver(folder / "deliveries/1", rows(f"from range({count})"))
    project = Books(folder / "books", folder / "deliveries", "rows")
    write(project.root / "tests/suspect.sql", suspect_rule("true"))
    write(project.root / "seeds/crossfoot_roles.csv", ROLES)
    agree("the exceptions", json.loads(project.publish("--json").output)["open_exceptions"], count)
    return project


@contextmanager
def serving(project: Books) -> Iterator[Served]:
    command = [sys.executable, "-m", "crossfoot", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            served = Served(project, json.loads(server.stdout.readline())["url"], server.pid, [])
            for person in PEOPLE:
                served.sessions.append(requests.Session())
                served.sessions[-1].post(crossfoot.Books(project.root).invite(person).url, allow_redirects=False)
            yield served
        finally:
            server.terminate()


def _during_a_run(served: Served, round: int) -> list[float]:
    """Until the run ends, each person takes exceptions of their own in hand and reads the list."""
    decided: list[tuple[str, str]] = []

    def work(number: int) -> list[float]:
        session, seconds = served.sessions[number], []
        # Twenty people share the first two pages, which is all that the smaller project has.
        path = f"/exceptions?sort=value&page={number % 2 + 1}"
        while not seconds or run.poll() is None:
            took, text = served.page(session, path)
            choice = re.findall(r'name="choice" value="([^"]*)"', text)[number // 2 + 10 * (len(seconds) % 5)]
            reason = f"{PEOPLE[number]} {round} {len(seconds)}"
            form = {"token": re.findall(r'name="token" value="([^"]*)"', text)[0], "choice": choice, "reason": reason}
            response = session.post(served.url + path, form | {"action": "acknowledge"}, allow_redirects=False)
            agree("a decision's status", response.status_code, 303)
            decided.append((choice.split()[0], reason))
            seconds.append(took)
        return seconds

    command = [sys.executable, "-m", "crossfoot", "publish"]
    with (
        subprocess.Popen(command, cwd=served.project.root, stdout=subprocess.DEVNULL) as run,
        ThreadPoolExecutor(len(PEOPLE)) as pool,
    ):
        seconds = [each for own in pool.map(work, range(len(PEOPLE))) for each in own]
    agree("the run's exit code", run.returncode, 0)
    books = crossfoot.Books(served.project.root)
    with books.one_reading():
        standing = {each.key: each.reason for each in books.exceptions(status="acknowledged")}
        recorded = {(key, event.reason) for key in dict(decided) for event in books.exception(key).events}
    agree("the decisions that are recorded", {*decided} - recorded, set())
    agree("the decisions that stand", dict(decided).items() - standing.items(), set())
    return seconds


def many_people(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    many = size // 100
    with ExitStack() as stack:
        both = [stack.enter_context(serving(_with_exceptions(folder / str(count), count))) for count in (many, FEW)]
        for what, path in (("A list page", "/exceptions"), ("A search", "/exceptions?q=77"), ("The first page", "/")):
            turns = [[each.page(each.sessions[0], path)[0] for each in both] for _ in range(10 * rounds)]
            large, small = (each.measure([turn[place] for turn in turns]) for place, each in enumerate(both))
            yield f"{what}, with {many:,} open exceptions", large, f"with {FEW}", small
        busy = [[_during_a_run(each, round) for each in both] for round in range(rounds)]
        large, small = (
            each.measure([took for turn in busy for took in turn[place]]) for place, each in enumerate(both)
        )
        yield f"A list page while {len(PEOPLE)} people decide during a run", large, f"with {FEW}", small
