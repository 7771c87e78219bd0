"""The run itself: how it ended, why, and where that leaves the feeds and the rules."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from crossfoot.base import local
from crossfoot.base.failures import EXIT_CODES
from crossfoot.base.local import Row
from crossfoot.base.records import as_plain
from crossfoot.intake.names import Names
from crossfoot.ledger.ledger import Ledger
from crossfoot.report.facts.reading import Reading


def run(reading: Reading, delayed: str | None) -> Row:
    this, live = reading.run, reading.live
    recorded = not reading.ledger.runs.notices_on(this, "unrecorded")
    # An entry that the ledger never took is no part of its chain.
    head = reading.rows("select entry, hash from seals where entry = ?", this.last_entry - (not recorded))
    earlier = reading.rows(
        "select run_id from runs where outcome in ('published', 'blocked') and last_entry < ? "
        "order by last_entry desc limit 1",
        this.last_entry,
    )
    return {
        "run_id": this.run_id,
        "previous_run": earlier[0]["run_id"] if earlier else None,
        **days(reading),
        "outcome": this.outcome,
        "started_at": this.clock,
        "finished_at": this.finished_at,
        "login": this.login,
        "deliveries": [{"feed": feed, "id": id} for feed, ids in this.considered.items() for id in ids],
        "rows_added": this.rows_added or 0,
        "recorded": recorded,
        "delayed": delayed,
        "release": live and {"run_id": live.run_id, "published_at": live.finished_at},
        "ledger_head": head[0] if head else None,
        "settings": settings_of(reading.ledger, reading.project),
    }


def settings_of(ledger: Ledger, project: str) -> Row:
    """What `Wording` follows."""
    last = "select * exclude (entry, line, run_id, recorded_at, personal) from run_settings order by entry desc limit 1"
    recorded = local.rows(ledger.db, last)
    return (recorded[0] if recorded else {"project": project}) | {"places": ledger.currencies.places().stored}


def failures(reading: Reading) -> Row:
    if reading.run.outcome == "published":
        return {"count": 0, "shown": [], "by_code": []}
    by_code = _by_code(reading, reading.run.last_entry)
    listed = reading.listing(
        "select code, class, feed, delivery, dataset, message, count(*) over () as in_all from report_failures "
        "order by list_position(?, class), line limit 100",
        list(EXIT_CODES),
    )
    return listed | {"by_code": by_code}


def rejections(reading: Reading) -> list[Row]:
    """The failures for which feeds were held, which the runs just before found."""
    found = []
    for run_id in dict.fromkeys(reading.run.options.get("rejected", {}).values()):
        found += _by_code(reading, reading.ledger.runs.named(run_id).last_entry)
    return found


def _by_code(reading: Reading, entry: int) -> list[Row]:
    """It also fills `report_failures`."""
    reading.rows(f"create or replace temp table report_failures as from {reading.lines('failures', entry)}")
    return reading.rows("failure_codes.sql", list(EXIT_CODES))


def notices(reading: Reading) -> Row:
    found = as_plain(reading.ledger.runs.notices(reading.run))
    # Taking turns by topic keeps a hundred of one kind from hiding the only one of another.
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)
    return {"count": len(found), "shown": sorted(found, key=lambda notice: next(turns[notice["topic"]]))[:50]}


def days(reading: Reading) -> Row:
    """The day of the newest delivery, and the newest with records on any side, which may be the one before."""
    run, zone = reading.run, reading.ledger.runs.zone()
    today = run.clock.astimezone(zone).date()
    considered = [(feed, name) for feed, names in run.considered.items() for name in names]
    offers = reading.rows("select feed, delivery, created from offers where entry = ?", run.last_entry)
    # A release holds every delivery, even if this run only read an old one again.
    if run.outcome == "published" or not (offers or considered):
        offers += reading.rows("select feed, delivery, created from deliveries")
    made = dict.fromkeys(considered) | {(row["feed"], row["delivery"]): row["created"] for row in offers}
    # Each feed names its deliveries in its own way, and two may both have an `001`.
    names = {feed: Names(name for own, name in made if own == feed) for feed in {feed for feed, _ in made}}
    named = [names[feed].day_in(name) or (at and at.astimezone(zone).date()) for (feed, name), at in made.items()]
    delivered = max((day for day in named if day and day <= today), default=None)
    released = "select day from positions union all " if run.outcome == "published" else ""
    dated = f"({released}select day from {reading.lines('bridges')})"
    (found,) = reading.rows(
        f"select max(day) as day from {dated} where day between '1900-01-01' and ?", delivered or today
    )
    return {"delivered_on": delivered, "business_day": found["day"]}


def waivers(reading: Reading) -> Row:
    """One is new until a release has come after it."""
    found, before = reading.ledger.deliveries.waivers(), reading.run.last_entry
    (release,) = reading.rows(
        "select coalesce(max(last_entry), 0) as entry from runs where outcome = 'published' and last_entry < ?", before
    )
    names = ("action", "feed", "delivery", "code", "person", "reason", "recorded_at", "in_words")
    shown = [
        {name: getattr(each, name) for name in names} | {"is_new": each.entry > release["entry"]}
        for each in reversed(found[-10:])
    ]
    return {"count": len(found), "shown": shown}


def remedies(reading: Reading) -> Row:
    found = reading.ledger.remedies.all()
    shown = [vars(each) | {"in_words": each.in_words} for each in reversed(found[-10:])]
    return {"count": len(found), "shown": shown}


def feeds(reading: Reading) -> list[Row]:
    return reading.rows(
        "select feed, delivery, delivery_time, stale_at, coalesce(stale_at < ?, false) as stale, held, waiting "
        "from feed_states where entry = (select max(entry) from feed_states) order by feed",
        reading.run.finished_at,
    )


def rules(reading: Reading) -> Row:
    run_id = reading.run.run_id
    results = reading.rows(
        "select coalesce(result, 'not_evaluated') as result, count(*) as rules from rules "
        "left join (from rule_results where run_id = ?) using (rule) group by all order by all",
        run_id,
    )
    removed = reading.rows("from rule_changes where run_id = ? and change = 'removed' order by rule", run_id)
    return reading.listing("rules.sql", run_id) | {
        "results": {row["result"]: row["rules"] for row in results},
        "removed": [row["rule"] for row in removed],
    }
