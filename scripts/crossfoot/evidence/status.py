"""Where things stand, for a person or a monitor."""

from dataclasses import replace
from datetime import datetime, timedelta

from crossfoot.base.failures import UsageError
from crossfoot.base.machine import now
from crossfoot.base.records import Record
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.feeds import Feed
from crossfoot.evidence.holes import delivery_of
from crossfoot.intake.freshness import feed_state
from crossfoot.intake.history import Delivery, possible_checkpoints
from crossfoot.ledger.exceptions import OPEN
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.rules import RuleOutcome
from crossfoot.ledger.runs import FailureLine, Notice, Run
from crossfoot.store import Store
from crossfoot.store.run_lock import RunLock

# Where no feed says when it is due, only the age of the release can show that the scheduler has died.
DEFAULT_RELEASE_HOURS = 26
FAILURES_LISTED = 200


class FeedStatus(Record):
    feed: str
    domain: str
    owner: str
    delivery: str | None
    delivery_time: datetime | None
    stale_at: datetime | None
    stale: bool
    held: bool
    rejected: bool
    """Whether the last run that ended was blocked by a delivery of it, or held it for that."""
    holes: list[str]
    """The deliveries for which a hole is open."""


class ReleaseStatus(Record):
    run_id: str
    published_at: datetime
    stale: bool


class SignedPeriod(Record):
    domain: str
    period: str


class Status(Record):
    checkpoints: dict[str, str | None]
    stale: bool
    release_is_behind: bool
    """Whether readers have another release than the ledger's last commit."""
    blocked: bool
    last_run: Run | None
    release: ReleaseStatus | None
    published: str
    feeds: list[FeedStatus]
    open_exceptions: int
    oldest_exception: datetime | None
    restated: list[SignedPeriod]
    records_changed: list[SignedPeriod]


class RunAccount(Record):
    run: Run
    failures: list[FailureLine]
    """The first of them, by class."""
    failure_counts: dict[str, int]
    rules: list[RuleOutcome]
    notices: list[Notice]


def account_of(ledger: Ledger, lock: RunLock, run_id: str) -> RunAccount:
    run = _as_it_stands(ledger, lock, ledger.runs.named(run_id))
    return RunAccount(
        run=run,
        failures=ledger.runs.failures(run, FAILURES_LISTED),
        failure_counts=ledger.runs.failure_counts(run),
        rules=ledger.rules.outcomes(run),
        notices=ledger.runs.notices(run),
    )


def status(ledger: Ledger, store: Store, project: Project, feeds: list[Feed]) -> Status:
    deliveries, live = possible_checkpoints(ledger), ledger.runs.live()
    runs = recent_runs(ledger, store.run_lock, 2)
    ended = next((run for run in runs if run.outcome != "running"), None)
    committed = live.run_id if live else None
    released = store.releases.released_run(committed)
    # A run commits and then swaps, so for a moment readers may have the release before, or one that is not read yet.
    behind = released != committed and not (released and is_under_way(ledger, store.run_lock))
    live = ledger.runs.published(released) or (None if behind else live)
    rejected = [*ledger.runs.rejected_feeds(ended), *ended.options.get("rejected", {})] if ended else []
    states = [_of_feed(ledger, feed, deliveries, live, feed.name in rejected) for feed in feeds]
    release = _of_release(live, project, feeds)
    signed = sorted((each.domain, each.period, each.status) for each in ledger.signoffs.states())

    def periods(wanted: str) -> list[SignedPeriod]:
        return [SignedPeriod(domain=domain, period=period) for domain, period, status in signed if status == wanted]

    return Status(
        checkpoints={each.feed: each.delivery for each in states},
        stale=release is None or release.stale or any(each.stale for each in states),
        release_is_behind=behind,
        blocked=behind or bool(ended and ended.outcome != "published"),
        last_run=runs[0] if runs else None,
        release=release,
        published=store.releases.place,
        feeds=states,
        open_exceptions=ledger.exceptions.open_count(),
        oldest_exception=ledger.exceptions.open_since(),
        restated=periods("restated"),
        records_changed=periods("records_changed"),
    )


def _of_feed(ledger: Ledger, feed: Feed, deliveries: list[Delivery], live: Run | None, rejected: bool) -> FeedStatus:
    state = feed_state(feed, [each for each in deliveries if each.feed == feed.name])
    return FeedStatus(
        feed=feed.name,
        domain=feed.own_domain,
        owner=feed.owner,
        delivery=state.delivery,
        delivery_time=state.delivery_time,
        stale_at=state.stale_at,
        stale=state.stale_at < now() if state.stale_at else bool(feed.calendar or feed.stale_after_hours),
        held=live is not None and feed.name in live.options["hold"],
        rejected=rejected,
        holes=[delivery_of(each) for each in ledger.exceptions.of_rule(feed.rule, OPEN) if each.finding == "hole"],
    )


def _of_release(live: Run | None, project: Project, feeds: list[Feed]) -> ReleaseStatus | None:
    promised = any(feed.calendar or feed.stale_after_hours for feed in feeds)
    hours = project.variables.get("crossfoot_stale_after_hours", None if promised else DEFAULT_RELEASE_HOURS)
    if not isinstance(hours, int | float | None):
        raise UsageError(f"var crossfoot_stale_after_hours must be a number, not `{hours}`")
    if live is None or live.finished_at is None:
        return None
    is_old = bool(hours and live.finished_at + timedelta(hours=hours) < now())
    return ReleaseStatus(run_id=live.run_id, published_at=live.finished_at, stale=is_old)


def recent_runs(ledger: Ledger, lock: RunLock, limit: int) -> list[Run]:
    return [_as_it_stands(ledger, lock, run) for run in ledger.runs.newest_first(limit)]


def _as_it_stands(ledger: Ledger, lock: RunLock, run: Run) -> Run:
    if run.outcome != "unfinished":
        return run
    return replace(run, outcome="running" if is_under_way(ledger, lock) else "interrupted")


def is_under_way(ledger: Ledger, lock: RunLock) -> bool:
    """Whether a run is, or was when the ledger was read."""
    # The lock comes first: a run that has let go of it has written its last entry.
    return lock.is_held() or ledger.is_overtaken()
