"""Runs: how each began and ended, with what settings, and what it had to say."""

import re
from dataclasses import field
from datetime import date, datetime, timedelta
from typing import Literal, NotRequired, TypedDict
from zoneinfo import ZoneInfo

from crossfoot.base.failures import EXIT_CODES, UsageError
from crossfoot.base.records import JsonObject, Record
from crossfoot.ledger.tables import Line, Queries


class RunOptions(TypedDict):
    through: dict[str, str]
    hold: list[str]
    full_refresh: bool
    rejected: NotRequired[dict[str, str]]
    erases: NotRequired[bool]


class RunStart(Line):
    kind = "run_starts"
    clock: datetime
    login: str
    options: RunOptions


class RunSettings(Line):
    """What a report needs to know of the project, so that the ledger alone can rebuild it."""

    kind = "run_settings"
    project: str
    timezone: str
    locale: str | None
    roles: list[JsonObject]
    arguments: list[str]
    personal: dict[str, list[str]] | None
    workbench: str | None
    cutoff: str | None = None
    """When the business day ends. Format 1 did not record it."""


class RunEnd(Line):
    kind = "run_ends"
    outcome: Literal["published", "blocked", "interrupted"]
    rows_added: int | None = None
    considered: dict[str, list[str]] | None = None


class FailureLine(Line):
    kind = "failures"
    is_bulky = True
    code: str
    class_: str
    feed: str | None
    delivery: str | None
    dataset: str | None
    message: str


class Notice(Line):
    kind = "notices"
    topic: str
    message: str


class Run(Record):
    run_id: str
    clock: datetime
    finished_at: datetime | None
    outcome: str
    """`published`, `blocked` or `interrupted`. Until its end is recorded, `unfinished` or `running`."""
    rows_added: int | None
    login: str
    first_entry: int = field(repr=False)
    last_entry: int = field(repr=False)
    """0 until it has ended."""
    options: RunOptions = field(repr=False)
    considered: dict[str, list[str]] = field(repr=False)
    """Each feed's deliveries that it took up."""


RUNS = (
    "select * replace (coalesce(last_entry, 0) as last_entry, coalesce(considered, json '{}') as considered) from runs"
)


class Runs(Queries):
    def newest_first(self, limit: int | None = None) -> list[Run]:
        return self._all(Run, f"{RUNS} order by first_entry desc limit ?", limit)

    def live(self) -> Run | None:
        """The run whose release readers have."""
        return self._first(Run, f"{RUNS} where outcome = 'published' order by last_entry desc")

    def find(self, run_id: str | None) -> Run | None:
        return self._first(Run, f"{RUNS} where run_id = ?", run_id)

    def published(self, run_id: str | None) -> Run | None:
        return self._first(Run, f"{RUNS} where run_id = ? and outcome = 'published'", run_id)

    def named(self, run_id: str | None) -> Run:
        """That run or, with none, the last that came to a verdict."""
        wanted = "coalesce(run_id = ?, outcome in ('published', 'blocked'))"
        if found := self._first(Run, f"{RUNS} where {wanted} order by first_entry desc", run_id):
            return found
        raise UsageError(
            f"there is no run `{run_id}`; `crossfoot runs` lists them" if run_id else "nothing has run yet"
        )

    def last_ended(self) -> Run | None:
        return self._first(Run, f"{RUNS} where last_entry is not null order by first_entry desc")

    def unpublished(self) -> list[Run]:
        return self._all(Run, f"{RUNS} where outcome <> 'published'")

    def any_written_after(self, entry: int) -> bool:
        return self._has("from runs where first_entry > $1 or last_entry > $1", entry)

    def turned_away(self, feed: str, after: int = 0) -> set[str]:
        """The feed's deliveries that a blocked run has tried, after that entry."""
        tried = self._values(
            "select distinct considered from runs "
            "where outcome = 'blocked' and considered is not null and last_entry > ?",
            after,
        )
        return {name for considered in tried for name in considered.get(feed, ())}

    def never_imported(self, feed: str) -> set[str]:
        """Those of them whose data no run has published under any name."""
        own = "from offers where feed = $1"
        published = f"{own} and run_id in (select run_id from runs where outcome = 'published')"
        imported = self._values(f"select delivery {own} and data_digest in (select data_digest {published})", feed)
        return self.turned_away(feed) - {*imported}

    def settings(self, through: int | None = None) -> RunSettings | None:
        """The last that were recorded, as of an entry."""
        return self._first(
            RunSettings, "from run_settings where coalesce(entry <= ?, true) order by entry desc", through
        )

    def zone(self) -> ZoneInfo:
        """That of the business day, as the last run had it."""
        settings = self.settings()
        return ZoneInfo(settings.timezone if settings else "UTC")

    def business_day(self, at: datetime) -> date:
        """From the cut-off on, it is already the next."""
        settings, local_time = self.settings(), at.astimezone(self.zone())
        cutoff = (settings and settings.cutoff) or "00:00"
        return local_time.date() + timedelta(1 if "00:00" < cutoff <= f"{local_time:%H:%M}" else 0)

    def failures(self, run: Run, limit: int) -> list[FailureLine]:
        """By class."""
        query = "from failures where entry = ? order by list_position(?, class), line limit ?"
        return self._all(FailureLine, query, run.last_entry, list(EXIT_CODES), limit)

    def failure_counts(self, run: Run) -> dict[str, int]:
        return self._pairs("select code, count(*) from failures where entry = ? group by code", run.last_entry)

    def rejections(self, run: Run, limit: int) -> list[FailureLine]:
        """The failures for which it held feeds, which the runs just before it found."""
        runs = dict.fromkeys(run.options.get("rejected", {}).values())
        return [failure for each in runs for failure in self.failures(self.named(each), limit)][:limit]

    def rejected_feeds(self, run: Run) -> list[str]:
        return self._values("select distinct feed from failures where entry = ? and feed is not null", run.last_entry)

    def changed_deliveries(self, run: Run) -> list[FailureLine]:
        return self._all(FailureLine, "from failures where entry = ? and code = 'DELIVERY_CHANGED'", run.last_entry)

    def has_failed_with(self, feed: str, delivery: str, code: str) -> bool:
        return self._has("from failures where feed = ? and delivery = ? and code = ?", feed, delivery, code)

    def notices_on(self, run: Run, topic: str) -> list[str]:
        return self._values("select message from notices where run_id = ? and topic = ?", run.run_id, topic)

    def notices(self, run: Run) -> list[Notice]:
        """One that is the same for many deliveries is said once."""
        names = sorted({name for own in run.considered.values() for name in own}, key=len, reverse=True)
        delivery = re.compile(rf"delivery ({'|'.join(map(re.escape, names))})(?![\w-])" if names else r"(?!)()")
        alike: dict[tuple[str, ...], list[str]] = {}
        for notice in self._all(Notice, "from notices where run_id = ? order by entry, line", run.run_id):
            before, *rest = delivery.split(notice.message, maxsplit=1)
            name, after = rest or ("", "")
            alike.setdefault((notice.topic, before, after), []).append(name)
        return [
            Notice(topic=topic, message=before + _named(own) + after) for (topic, before, after), own in alike.items()
        ]


def _named(deliveries: list[str]) -> str:
    own = list(dict.fromkeys(filter(None, deliveries)))
    if len(own) < 2:
        return f"delivery {own[0]}" if own else ""
    return f"each of {len(own):,} deliveries ({own[0]} to {own[-1]})"
