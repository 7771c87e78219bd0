"""Both sides' totals, the bridges between them, and the figures read back from the release."""

from collections.abc import Iterator
from itertools import groupby

from crossfoot.base.local import Row
from crossfoot.base.records import as_plain
from crossfoot.evidence.exceptions.bridges import as_bridges
from crossfoot.ledger.exceptions import STANDING
from crossfoot.ledger.rules import BridgeLine
from crossfoot.ledger.tables import body_of
from crossfoot.report.facts.backlog import SHOWN
from crossfoot.report.facts.reading import Reading

# Differences that a rule expects, and does not fail.
EXPECTED_ITEMS = ("late", "not_due", "moved", "out_of_scope", "rounding")
COMPARISON = ("rule", "dataset", "delivery", "control", "count", "failed_count")
LINE = ("total_group", "measure", "source_value", "target_value", "delta_count", "delta_minor", "currency", "verdict")


def totals(reading: Reading) -> Row:
    listed = reading.listing("totals.sql")
    listed["shown"] = [
        dict(zip(COMPARISON, comparison, strict=True))
        | {"shown": [{name: line[name] for name in (*LINE, "failed", "is_money")} for line in lines]}
        for comparison, lines in groupby(listed["shown"], lambda line: [line[name] for name in COMPARISON])
    ]
    return listed


def bridges(reading: Reading) -> Row:
    listed = reading.listing("bridges.sql", list(EXPECTED_ITEMS))
    lines = [BridgeLine(**{name: row[name] for name in body_of(BridgeLine)}) for row in listed["shown"]]
    return listed | {"shown": as_plain(as_bridges(lines)), "changed": [*_changed_records(reading, lines)]}


def _changed_records(reading: Reading, lines: list[BridgeLine]) -> Iterator[Row]:
    """A blocked run's values may not be those of an exception on published data."""
    for line in (each for each in lines if each.item == "changed"):
        yield from reading.rows(
            f"select {SHOWN} from recent_exceptions where rule = $1 and finding = 'changed' and status in {STANDING} "
            "and (not released or $2) and coalesce(abs(event_date - $3::date) <= 1 or other_date = $3::date, true) "
            "order by abs(delta_minor::hugeint) desc, key limit 20",
            line.rule, reading.run.outcome == "published", line.day,
        )  # fmt: skip


def readbacks(reading: Reading) -> Row:
    return reading.listing(
        "select model, dataset, tie, measure, currency, release_value, replica_value, mismatches, "
        "count(*) over () as in_all from readbacks where run_id = ? order by mismatches = 0, line limit 100",
        reading.run.run_id,
    )


def untied(reading: Reading) -> list[Row]:
    return reading.rows(
        "select model, position is not null as is_position from outputs where run_id = ? and not tied order by model",
        reading.run.run_id,
    )
