"""The open exceptions: whose they are, how old, what they are worth, and which way that is going."""

from crossfoot.local import Row
from crossfoot.report.facts.reading import Reading

# Each band of age, by the day on which it starts.
AGES = {0: "Under a day", 1: "1 to 7 days", 8: "8 to 30 days", 31: "Over 30 days"}
SHOWN = (
    "key, status, domain, rule, subject, detail, source_value, target_value, delta_count, delta_minor, currency, "
    "owner, first_seen"
)
GROUPINGS = {"all": [], "by_age": ["age"], "by_owner": ["domain", "owner"], "by_rule": ["rule", "owners"]}
GROUPS_SHOWN = 30


def exceptions(reading: Reading) -> Row:
    bands = " ".join(
        f"when first_seen <= $1::timestamptz - to_hours({24 * days}) then {days}" for days in reversed(AGES)
    )
    reading.rows(
        f"create or replace temp table report_open as select {SHOWN}, case {bands} else 0 end as age "
        "from exceptions where status in ('open', 'acknowledged')",
        reading.run["finished_at"],
    )
    found = reading.rows("backlog.sql", GROUPS_SHOWN)
    groups = {
        name: [
            {field: row[field] for field in (*by, "count", "oldest", "values")} for row in found if row["by"] == name
        ]
        for name, by in GROUPINGS.items()
    }
    counts = {row["by"]: row["in_all"] for row in found}
    everything = groups.pop("all") or [{"count": 0, "oldest": None, "values": []}]
    oldest = reading.rows(
        f"select {SHOWN} from report_open order by first_seen, abs(delta_minor::hugeint) desc, key limit 1"
    )
    return {
        **everything[0],
        **{name: {"count": counts.get(name, 0), "shown": shown} for name, shown in groups.items()},
        "oldest": oldest[0] if oldest else None,
        # Currencies take turns, since an amount in one says nothing of an amount in another.
        "shown": reading.rows(
            f"select {SHOWN} from report_open order by row_number() over (partition by currency "
            "order by abs(delta_minor::hugeint) desc, first_seen, key), currency limit 25"
        ),
        "trend": reading.rows("trend.sql"),
    }
