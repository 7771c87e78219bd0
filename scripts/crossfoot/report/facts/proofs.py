"""What the run's deliveries did to the stored figures, and how their balances followed."""

from crossfoot.base.local import Row
from crossfoot.report.facts.reading import Reading


def roll_forwards(reading: Reading) -> Row:
    """Deliveries that break come first, then those that take money away, then the newest."""
    listed = reading.listing(
        "select * exclude (entry, line, run_id, recorded_at, number), count(*) over () as in_all "
        "from roll_forwards where entry = ? and (measure = 'row count' or failed or "
        "list_max([abs(delivered), abs(replaced), abs(deleted)]) > 0) "
        "order by bool_or(failed) over (partition by feed, dataset, number) desc, "
        "bool_or(replaced <> 0 or deleted <> 0) over (partition by feed, dataset, number) desc, "
        "dense_rank() over (partition by feed, dataset order by number desc), feed, dataset, "
        "measure <> 'row count', measure, currency limit 60",
        reading.run.last_entry,
    )
    rewound = reading.rows("select distinct feed from rewinds where entry = ? order by feed", reading.run.last_entry)
    return listed | {"read_again": [row["feed"] for row in rewound]}


def balances(reading: Reading) -> Row:
    return reading.listing(
        "select feed, dataset, delivery, balance_group, currency, closing_before, opening, added, closing, verdict, "
        f"count(*) over () as in_all from {reading.lines('balances')} where verdict <> 'stored' "
        "order by verdict <> 'broken', feed, dataset, number desc, balance_group limit 30"
    )
