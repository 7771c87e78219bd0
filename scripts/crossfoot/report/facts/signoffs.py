"""What waits to be signed, what has been, and what has moved since."""

from crossfoot.base.local import Row
from crossfoot.base.privacy import WITHHELD
from crossfoot.evidence.positions.periods import Period
from crossfoot.evidence.positions.since_signing import exceptions_since
from crossfoot.evidence.positions.totals import without_a_total
from crossfoot.ledger.exceptions import BY_CODE, OPEN
from crossfoot.ledger.positions import IN_PERIOD
from crossfoot.ledger.signoffs import LAST_COMPARED
from crossfoot.report.facts.reading import Reading

RECORDS_SHOWN = 10


def to_sign(reading: Reading) -> list[Row]:
    """Only a run that published shows a position that can be signed."""
    if reading.run.outcome != "published" or not reading.run.finished_at:
        return []
    periods = reading.rows("to_sign.sql", reading.ledger.runs.business_day(reading.run.finished_at))
    for row in periods:
        period = Period.parse(row["period"])
        span = row["domain"], period.first, period.last
        reading.rows(
            f"create or replace temp table report_period as from positions where domain = $1 and {IN_PERIOD}",
            *span,
        )
        row["totals"] = reading.rows(
            "select model, currency, measure, is_money, sum(value) as value from report_period "
            "group by all order by all"
        )
        row["groups"] = reading.listing("position_groups.sql")
        (row["days"],) = reading.rows(
            "select count(distinct day) as with_records, min(day) as first, max(day) as last from report_period "
            "where day >= ?",
            period.first,
        )
        row["days"]["in_all"] = (period.last - period.first).days + 1
    return periods


def signoffs(reading: Reading) -> Row:
    listed = reading.listing("signoffs.sql")
    numbers = [row["signoff"] for row in listed["shown"]]
    if numbers:
        totals = reading.rows(
            "select signoff, model, currency, measure, is_money, sum(value) as value from signed_totals "
            "where list_contains(?, signoff) group by all order by all",
            numbers,
        )
        accepted = reading.rows(
            "select signoff, key, rule, subject, delta_minor, currency, person, reason from signed_exceptions "
            "where list_contains(?, signoff) and status = 'accepted' qualify row_number() over "
            "(partition by signoff order by abs(delta_minor::hugeint) desc, key) <= 5 order by signoff, key",
            numbers,
        )
        states = [each for each in reading.ledger.signoffs.states() if each.signoff in numbers]
        since = exceptions_since(reading.ledger, states)
        for row in listed["shown"]:
            row["exceptions_since"] = len(since[row["signoff"]])
            row["without_a_total"] = without_a_total(reading.ledger, row["run_id"])
            row["totals"] = [each for each in totals if each["signoff"] == row["signoff"]]
            row["accepted"] = [each for each in accepted if each["signoff"] == row["signoff"]]
    return listed


def contradicted(reading: Reading) -> Row:
    return reading.listing("contradicted.sql", list(OPEN), reading.live.run_id if reading.live else None, WITHHELD)


def hidden_since_signing(reading: Reading) -> list[Row]:
    """The sign-offs that stand, and list an exception which this run has ended by a change to the project."""
    if not reading.ledger.runs.notices_on(reading.run, "hidden"):
        return []
    return reading.rows(
        "select domain, period, count(*) as count from signed_exceptions inner join signoff_states using (signoff) "
        "where signoff_states.status not in ('revoked', 'signed_again') and key in "
        f"(select key from {reading.lines('exception_events')} where ends_with(cause, ?)) "
        "group by signoff, domain, period order by signoff desc limit 5",
        BY_CODE,
    )


def restatements(reading: Reading) -> Row:
    """Those that nobody has signed again."""
    listed = reading.listing(
        "select signoff, domain, period, status, person, recorded_at as signed_at, grain, (select count(*) from "
        "restatements where restatements.signoff = signoffs.signoff) as count, count(*) over () as in_all "
        "from signoff_states inner join signoffs using (signoff, domain, period) "
        "where status in ('restated', 'records_changed') order by signoff desc limit 5"
    )
    for row in listed["shown"]:
        row["shown"] = reading.rows(
            "select model, position_group, currency, measure, is_money, signed, current, delta, run_id "
            "from restatements where signoff = ? order by not is_money, abs(delta) desc, "
            "model, position_group::varchar, currency, measure limit 30",
            row["signoff"],
        )
        row["records"] = _moved_records(reading, row["signoff"], list(row["grain"]))
    return listed


def _moved_records(reading: Reading, signoff: int, models: list[str]) -> Row:
    """The largest changes. A corrected record has two lines, and counts as one."""
    count = 0
    shown: list[Row] = []
    for model in models:
        (compared,) = reading.rows(f"select {LAST_COMPARED} as entry", signoff, model)
        if compared["entry"]:
            own = reading.listing(
                "select *, max(place) over () as in_all from (select model, side, record, copies, differs, size, "
                "dense_rank() over (order by size desc, coalesce(record_key, line::varchar)) as place "
                f"from {reading.lines('restated_records', compared['entry'])} where signoff = ? and model = ?) "
                f"qualify place <= {RECORDS_SHOWN} order by place, side desc",
                signoff, model,
            )  # fmt: skip
            count, shown = count + own["count"], shown + own["shown"]
    records = sorted(
        {(line["model"], line["place"]): line["size"] or 0 for line in shown}.items(), key=lambda each: -each[1]
    )
    largest = [record for record, _ in records[:RECORDS_SHOWN]]
    return {
        "count": count,
        "shown": [line for record in largest for line in shown if (line["model"], line["place"]) == record],
    }
