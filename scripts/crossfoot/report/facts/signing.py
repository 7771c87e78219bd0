"""What waits to be signed, what has been, and what has moved since."""

from crossfoot.local import Row
from crossfoot.positions.signoff import Period
from crossfoot.report.facts.reading import Reading


def to_sign(reading: Reading) -> list[Row]:
    """Only a run that published shows a position that can be signed."""
    if reading.run["outcome"] != "published":
        return []
    periods = reading.rows("to_sign.sql", reading.run["finished_at"])
    for row in periods:
        period = Period.parse(row["period"])
        span = row["domain"], period.first, period.last
        reading.rows(
            "create or replace temp table report_period as from positions where domain = ? and day between ? and ?",
            *span,
        )
        row["totals"] = reading.rows(
            "select model, currency, measure, is_money, sum(value) as value from report_period "
            "group by all order by all"
        )
        row["groups"] = reading.listing("position_groups.sql")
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
            "select signoff, key, subject, delta_minor, currency, person, reason from signed_exceptions "
            "where list_contains(?, signoff) and status = 'accepted' qualify row_number() over "
            "(partition by signoff order by abs(delta_minor::hugeint) desc, key) <= 5 order by signoff, key",
            numbers,
        )
        for row in listed["shown"]:
            row["totals"] = [each for each in totals if each["signoff"] == row["signoff"]]
            row["accepted"] = [each for each in accepted if each["signoff"] == row["signoff"]]
    return listed


def restatements(reading: Reading) -> Row:
    """Those that nobody has signed again."""
    listed = reading.listing(
        "select signoff, domain, period, count(*) as count, count(*) over () as in_all from restatements "
        "where not signed_again group by signoff, domain, period order by signoff desc limit 5"
    )
    for row in listed["shown"]:
        row["shown"] = reading.rows(
            "select model, position_group, currency, measure, is_money, signed, current, delta, run_id "
            "from restatements where signoff = ? order by not is_money, abs(delta) desc, "
            "model, position_group::varchar, currency, measure limit 30",
            row["signoff"],
        )
        moves = reading.rows(
            "select model, max(entry) as entry from restatement_changes where signoff = ? "
            "and model in (select model from restatements where signoff = ?) group by model order by model",
            *[row["signoff"]] * 2,
        )
        records = " union all ".join(
            f"from {reading.lines('restated_records', move['entry'])} where model = ${number}"
            for number, move in enumerate(moves, 2)
        )
        row["records"] = reading.listing(
            f"select model, side, record, copies, count(*) over () as in_all from ({records}) where signoff = $1 "
            "order by model, line limit 10",
            row["signoff"], *(move["model"] for move in moves),
        )  # fmt: skip
    return listed
