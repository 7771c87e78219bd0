"""The school fees story, played with the real commands in a project of its own."""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crossfoot.base.failures import EngineError, UsageError
from crossfoot.base.own_process import without_the_users_settings
from crossfoot.base.records import Record
from crossfoot.drafting.samples import fees

DAY = str(fees.FIRST_DAY)
ACCOUNTANT, FINANCE_LEAD = "lakshmi.nair", "meera.iyer"


class DemoReport(Record):
    title: str
    run_id: str
    report: str


class Played(Record):
    project: Path
    reports: list[DemoReport]


def play(directory: Path | None, tell: Callable[[str, str], None]) -> Played:
    root = (directory or Path(tempfile.mkdtemp(prefix="crossfoot-demo-"), "school")).resolve()
    if root.exists() and any(root.iterdir()):
        raise UsageError(f"{root} is not empty; the demo needs a folder of its own")
    root.mkdir(parents=True, exist_ok=True)
    story = Demo(root, tell)
    story.play()
    return Played(project=root, reports=story.reports)


@dataclass
class Demo:
    root: Path
    tell: Callable[[str, str], None]
    """Takes a line's kind (`chapter`, `story`, `command` or `output`) and its text."""
    reports: list[DemoReport] = field(default_factory=list)

    def play(self) -> None:
        self._chapter("A school takes fees through a payment gateway", "All names and figures are made up.")
        self._show("init", ".", "--example")

        self._chapter(
            "The fee ledger's extract loses a page",
            "Its file arrives intact, so only the gateway's own figures can show that something is missing.",
        )
        self._publish("lost_page", "Blocked, and explained", exit_code=1)
        self._show("bridge", "--rule", "ledger_matches_gateway")

        self._chapter("The extract is sent again, whole", "A soft gate raises exceptions and does not block.")
        run_id = self._publish("redelivered", "Published, and ready to sign")
        self._show("exceptions", "list")

        self._chapter("The campus accountant works the exceptions", "She accepts one and takes on another.")
        first, second, *_ = (each["key"] for each in self._ask("exceptions", "list"))
        self._show("exceptions", "accept", first, "--by", ACCOUNTANT, "--reason", "Arrears of last year's bus fee")
        self._show("exceptions", "acknowledge", second, "--by", ACCOUNTANT)

        self._chapter("The finance lead signs the day", "The totals and the exceptions are recorded as they stand.")
        self._show("signoff", "fees", DAY, "--by", FINANCE_LEAD, "--run", run_id)

        self._chapter(
            "The school fund's bank account is matched with its cash book",
            "They share no identifier. A gift came less a fee, and that is for a person to confirm.",
        )
        self._show("matches", "list", "cash", "--status", "suggested", "--status", "open")
        (gift,) = self._ask("matches", "list", "cash", "--status", "suggested")
        self._show(
            "matches", "confirm", "cash", gift["match_id"], "--by", ACCOUNTANT, "--reason", "The sender's bank's fee"
        )

        self._chapter("A late record moves the signed day", "Cash taken on that day is entered only on the next.")
        self._publish("late_record", "Restated")
        self._show("restatements")

        self._chapter("The fund's August is reconciled", "That run has also published the confirmed match.")
        self._show("statement", "cash", "2026-08")

    def _chapter(self, title: str, story: str) -> None:
        self.tell("chapter", title)
        self.tell("story", story)

    def _publish(self, stage: str, title: str, exit_code: int = 0) -> str:
        fees.write(self.root / "deliveries", stage)
        self._show("publish", exit_code=exit_code)
        report = self._ask("report")
        self.reports.append(DemoReport(title=title, run_id=report["run_id"], report=report["report"]))
        return str(report["run_id"])

    def _show(self, *arguments: str, exit_code: int = 0) -> None:
        self.tell("command", shlex.join(["crossfoot", *arguments]))
        self.tell("output", self._run(arguments, exit_code).rstrip())

    def _ask(self, *arguments: str) -> Any:
        return json.loads(self._run((*arguments, "--json"), 0))

    def _run(self, arguments: tuple[str, ...], exit_code: int) -> str:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "crossfoot", *arguments],
            cwd=self.root,
            env=without_the_users_settings() | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode != exit_code or "Traceback" in done.stderr:
            raise EngineError(
                f"`crossfoot {shlex.join(arguments)}` in {self.root} exited {done.returncode}, which is not how the "
                f"story goes:\n{done.stdout}{done.stderr}"
            )
        return done.stdout
