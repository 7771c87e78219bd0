"""The open exceptions: whose they are, how old, what they are worth, and which way that is going."""

from collections.abc import Sequence
from pathlib import Path

from crossfoot.base import local
from crossfoot.base.local import Row
from crossfoot.base.money import is_currency
from crossfoot.base.sql import literal, render
from crossfoot.evidence.exceptions.worklist import STAKED, age_band
from crossfoot.ledger.exceptions import OPEN, STANDING
from crossfoot.ledger.ledger import Ledger
from crossfoot.report.facts.reading import Reading

SHOWN = (
    "key, status, domain, rule, subject, finding, detail, source_value, target_value, delta_count, delta_minor, "
    "currency, event_date, owner, first_seen"
)
GROUPINGS = {"all": [], "by_age": ["age"], "by_owner": ["domain", "owner"], "by_rule": ["rule", "owners"]}
GROUPS_SHOWN = 30
EXCEPTIONS_SHOWN = 300


def exceptions(reading: Reading) -> Row:
    age = age_band(reading.run.finished_at)
    columns = f"{STAKED}, detail, delta_count"
    staked = render(
        "evidence/exceptions/stakes.sql",
        exceptions=f"select {columns} from recent_exceptions where status in {STANDING}",
    )
    reading.rows(
        f"create or replace temp table report_stakes as select * exclude (is_hard), {age} as age, "
        f"is_hard and finding is distinct from 'hole' and ? as blocks from ({staked}) where status in {OPEN}",
        reading.run.outcome != "published",
    )
    reading.rows("create or replace temp view report_open as from report_stakes where not is_a_further_currency")
    # Among themselves, since a rule that does not block may have found the same money. Never more than all.
    blocking = render("evidence/exceptions/stakes.sql", exceptions=f"select {columns} from report_open where blocks")
    in_all = "select sum(stake) from report_stakes where currency = own.currency"
    blocked_by = reading.rows(
        "select currency, count(*) filter (not is_a_further_currency) as count, "
        f"least(sum(stake), ({in_all})) as value_minor from ({blocking}) as own group by 1 order by 1"
    )
    found = reading.rows("backlog.sql", GROUPS_SHOWN)
    groups = {
        name: [
            {field: row[field] for field in (*by, "count", "oldest", "values", "found_money", "is_partly_elsewhere")}
            for row in found
            if row["by"] == name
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
        "blocking": {
            "count": sum(row.pop("count") for row in blocked_by),
            "values": [row for row in blocked_by if row["currency"]],
        },
        # Owners and currencies take turns, since an amount in one says nothing of an amount in another.
        "shown": reading.rows(
            f"select {SHOWN}, blocks from report_open order by not blocks, row_number() over (partition by blocks, "
            "domain, owner, currency order by abs(delta_minor::hugeint) desc, first_seen, key), "
            f"abs(delta_minor::hugeint) desc, key limit {EXCEPTIONS_SHOWN}"
        ),
        "trend": trend(reading.ledger),
    }


def trend(ledger: Ledger, domains: Sequence[str] | None = None) -> list[Row]:
    return local.rows(ledger.db, render("report/facts/trend.sql"), domains)


def as_csv(reading: Reading, scratch: Path) -> str:
    """Every open exception, for a reader whose own did not fit on the page. To be called after `exceptions`."""
    places, file = reading.ledger.currencies.places(), scratch / "exceptions.csv"
    codes = [row["currency"] for row in reading.rows("select distinct currency from report_open")]
    scales = {code: places.of(code) for code in codes if is_currency(code or "")}
    query = render("report/facts/exceptions_csv.sql", scales=scales, zone=reading.ledger.runs.zone().key)
    reading.rows(f"copy ({query}) to {literal(file)} (format csv, header)")
    # The mark tells a spreadsheet that the text is UTF-8.
    return "\ufeff" + file.read_text(encoding="utf-8")
