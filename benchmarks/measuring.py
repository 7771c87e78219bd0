"""Time whole commands, each in a process of its own."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Measure:
    seconds: float
    peak_gb: float
    output: str = ""

    def __str__(self) -> str:
        took = f"{self.seconds:.1f} s" if self.seconds >= 1 else f"{1000 * self.seconds:.0f} ms"
        return f"{took}, {self.peak_gb:.1f} GB"


def run(*command: object, cwd: Path) -> Measure:
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], cwd=cwd, stdout=output, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} ended with {process.returncode}:\n{text[-4000:]}")
    return Measure(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, text)


def tool(name: str, *arguments: object, cwd: Path) -> Measure:
    return run(Path(sys.executable).with_name(name), *arguments, cwd=cwd)


def medians(contenders: Mapping[str, Callable[[], Measure]], rounds: int) -> dict[str, Measure]:
    """The contenders take turns, so that a slow minute falls on all of them."""
    results = [{name: contender() for name, contender in contenders.items()} for _ in range(rounds)]
    return {
        name: Measure(statistics.median(r[name].seconds for r in results), max(r[name].peak_gb for r in results))
        for name in contenders
    }


def agree(what: str, *answers: object) -> None:
    if any(answer != answers[0] for answer in answers):
        raise SystemExit(f"the answers differ on {what}: {answers}")
