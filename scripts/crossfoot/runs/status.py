"""Where things stand, for a person or a monitor."""

from datetime import timedelta

from crossfoot.declarations.catalogue import Catalogue
from crossfoot.failures import UsageError
from crossfoot.freshness import feed_state
from crossfoot.intake.history import History
from crossfoot.ledger.ledger import Ledger, now
from crossfoot.local import Row

# Where no feed says when it is due, only the age of the release can show that the scheduler has died.
DEFAULT_RELEASE_HOURS = 26


def status(ledger: Ledger, catalogue: Catalogue) -> Row:
    moment, history, live = now(), History(ledger), ledger.live_run()
    runs = recent_runs(ledger, 2)
    ended = next((run for run in runs if run["outcome"] != "running"), None)
    committed = live["run_id"] if live else None
    released = ledger.engine.released_run(committed)
    # The lock comes first: a run that has let go of it has written its last entry.
    behind = released != committed and not ledger.engine.is_locked() and not ledger.is_overtaken()
    if behind:
        live = next(iter(ledger.rows("from runs where run_id = ? and outcome = 'published'", released)), None)
    held = live["options"]["hold"] if live else []
    feeds = []
    for feed in catalogue.feeds:
        state = feed_state(feed, history.deliveries(feed.name))
        is_late = state["stale_at"] < moment if state["stale_at"] else bool(feed.calendar or feed.stale_after_hours)
        feeds.append(state | {"stale": is_late, "held": feed.name in held})

    promised = any(feed.calendar or feed.stale_after_hours for feed in catalogue.feeds)
    hours = ledger.engine.project.variables.get(
        "crossfoot_stale_after_hours", None if promised else DEFAULT_RELEASE_HOURS
    )
    if not isinstance(hours, int | float | None):
        raise UsageError(f"var crossfoot_stale_after_hours must be a number, not `{hours}`")
    release_is_old = live is None or bool(hours and live["finished_at"] + timedelta(hours=hours) < moment)
    (exceptions,) = ledger.rows(
        "select count(*) as open, min(first_seen) as oldest from exceptions where status in ('open', 'acknowledged')"
    )
    return {
        "checkpoints": {feed["feed"]: feed["delivery"] for feed in feeds},
        "stale": release_is_old or any(feed["stale"] for feed in feeds),
        "release_is_behind": behind,
        "blocked": behind or bool(ended and ended["outcome"] != "published"),
        "last_run": runs[0] if runs else None,
        "release": live and {"run_id": live["run_id"], "published_at": live["finished_at"], "stale": release_is_old},
        "published": ledger.engine.published,
        "feeds": feeds,
        "open_exceptions": exceptions["open"],
        "oldest_exception": exceptions["oldest"],
        **{
            name: ledger.rows("select domain, period from signoff_states where status = ? order by all", name)
            for name in ("restated", "records_changed")
        },
    }


def recent_runs(ledger: Ledger, limit: int) -> list[Row]:
    runs = ledger.rows(
        "select run_id, clock, finished_at, outcome, rows_added, login from runs order by first_entry desc limit ?",
        limit,
    )
    for run in runs:
        if run["outcome"] == "unfinished":
            run["outcome"] = "running" if ledger.engine.is_locked() or ledger.is_overtaken() else "interrupted"
    return runs
