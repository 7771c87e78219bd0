"""Both sides' totals, the bridges between them, and the figures read back from the release."""

from itertools import groupby

from crossfoot.base.local import Row
from crossfoot.base.records import as_plain
from crossfoot.evidence.exceptions.bridges import as_bridges
from crossfoot.ledger.rules import BridgeLine
from crossfoot.ledger.tables import body_of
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
    return listed | {"shown": as_plain(as_bridges(lines))}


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
