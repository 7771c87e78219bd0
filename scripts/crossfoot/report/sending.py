"""Send a report to the apprise URLs in the environment."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from crossfoot.base.records import JsonObject
from crossfoot.report.document import Bullets, Document, as_text, printable
from crossfoot.report.unsent import Unsent

URLS, WHEN, SECONDS = "CROSSFOOT_NOTIFY", "CROSSFOOT_NOTIFY_WHEN", "CROSSFOOT_NOTIFY_SECONDS"
DEFAULT_SECONDS = 30
# The tones of verdict that each choice sends.
OCCASIONS = {"always": ("good", "warn", "bad"), "attention": ("warn", "bad"), "blocked": ("bad",)}
# Chat services make mentions and links of these, whatever format they are told that the text has.
LOOKALIKES = str.maketrans("@<>[]", "\uff20\u2039\u203a\uff3b\uff3d")
SENDER = Path(__file__).with_name("apprise_sender.py")
PROBLEMS = {
    10: "it is not a URL that apprise understands",
    11: "the login was refused",
    12: "the server could not be reached",
}


def destinations() -> list[str]:
    return [url.strip(",") for url in os.environ.get(URLS, "").split() if url.strip(",")]


def send(
    document: Document, page: Path | None, whatever_the_verdict: bool = False, retry: tuple[Unsent, str] | None = None
) -> list[str]:
    """Returns a notice for each thing that went wrong. None quotes a URL or a server, which can hold secrets.

    `retry` is where earlier runs left what they could not send, and this run's id.
    """
    urls, notices = destinations(), []
    if not urls:
        return []
    when, seconds = os.environ.get(WHEN) or "always", os.environ.get(SECONDS) or str(DEFAULT_SECONDS)
    if when not in OCCASIONS:
        notices.append(f"{WHEN} must be one of {', '.join(OCCASIONS)}; it was taken as always")
    is_wanted = whatever_the_verdict or document.verdict.tone in OCCASIONS.get(when, OCCASIONS["always"])
    if not re.fullmatch(r"[1-9][0-9]{0,3}", seconds):
        notices.append(f"{SECONDS} must be a whole number from 1 to 9999; it was taken as {DEFAULT_SECONDS}")
        seconds = str(DEFAULT_SECONDS)
    if find_spec("apprise") is None:
        return [
            *notices,
            f"the report was not sent: {URLS} is set, and Crossfoot was installed without its `notify` extra",
        ]
    message = {
        "title": _inert(document.title),
        "body": "\n".join([*map(_inert, _lines(document)), *filter(None, [document.workbench])]),
        "tone": document.verdict.tone,
        "page": page and str(page),
    }

    def to(number: int, url: str) -> str | None:
        def tried(each: JsonObject) -> str | None:
            return _dispatch(json.dumps(each | {"url": url}), int(seconds))

        earlier = next(filter(None, map(tried, retry[0].each(number))), None) if retry else None
        problem = tried(message) if is_wanted else None
        if problem and retry:
            retry[0].keep(number, retry[1], message)
        return problem or (earlier and f"this is about an earlier run's. {earlier}")

    with ThreadPoolExecutor(len(urls)) as pool:
        problems = list(pool.map(to, count(1), urls))
    return notices + [
        f"the report was not sent to destination {number} of {len(urls)} in {URLS}: {problem}"
        for number, problem in enumerate(problems, 1)
        if problem
    ]


def _lines(document: Document) -> list[str]:
    """The verdict and its reasons. Their notes, which can quote records, stay in the page."""
    reasons = [as_text(item).text for block in document.lead if isinstance(block, Bullets) for item in block.items]
    return [
        document.verdict.text,
        document.verdict.note,
        *(f"- {reason}" for reason in reasons),
        "",
        *(f"{label}: {value.text}" + (f" ({value.note})" if value.note else "") for label, value in document.tiles),
        "",
        document.byline,
    ]


def _inert(text: str) -> str:
    return printable(text).translate(LOOKALIKES).replace("://", ":\u2060//")


def _dispatch(message: str, seconds: int) -> str | None:
    """In a process of its own, which can be stopped on time and whose log goes nowhere."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", SENDER],
            input=message.encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"there was no answer in {seconds} s"
    except OSError as error:
        return f"the sender could not be started ({error.strerror})"
    return PROBLEMS.get(done.returncode, "the service did not accept it") if done.returncode else None
