"""A named person agrees a period's position."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.roles import Roles
from crossfoot.declarations.settings import suggestion
from crossfoot.failures import RefusedError, UsageError
from crossfoot.ledger.ledger import Ledger, login, now
from crossfoot.local import Row
from crossfoot.money import plain_number
from crossfoot.positions import totals
from crossfoot.positions.completeness import missing_deliveries
from crossfoot.sql import literal


@dataclass(frozen=True)
class Period:
    name: str
    first: date
    last: date

    @classmethod
    def parse(cls, name: str) -> "Period":
        try:
            if re.fullmatch(r"\d{4}-\d\d-\d\d", name):
                return cls(name, date.fromisoformat(name), date.fromisoformat(name))
            first = date.fromisoformat(f"{name}-01")
        except ValueError:
            raise UsageError(f"a period is a day such as 2026-09-14 or a month such as 2026-09, not `{name}`") from None
        return cls(name, first, first.replace(day=calendar.monthrange(first.year, first.month)[1]))


def sign(
    ledger: Ledger,
    feeds: list[Feed],
    roles: Roles,
    domain: str,
    period: Period,
    person: str,
    run_id: str,
    reason: str | None,
) -> Row:
    run, live = ledger.run(run_id), ledger.live_run()
    if run["outcome"] != "published" or live is None:
        raise RefusedError(f"run {run_id} was {run['outcome']}, so it showed no position that can be signed")
    outputs = ledger.rows("from outputs where run_id = ? and position is not null", live["run_id"])
    positions = {row["model"]: row for row in outputs if row["position"]["domain"] == domain}
    if not positions:
        raise UsageError(
            f"no published position has the domain `{domain}`; "
            f"{suggestion(domain, {r['position']['domain'] for r in outputs})}"
        )
    if person not in roles.signers(domain):
        signers = ", ".join(roles.signers(domain)) or "nobody"
        raise RefusedError(f"{person} may not sign {domain}; seeds/crossfoot_roles.csv gives `may_sign` to {signers}")

    span = (domain, period.first, period.last)
    figures = totals.period_totals(ledger, "positions", *span)
    if figures != totals.period_totals(ledger.through(run["last_entry"]), "positions", *span):
        raise RefusedError(
            f"{domain} {period.name} has moved since run {run_id}. Read the report of {live['run_id']}, and sign that"
        )
    if not figures:
        raise RefusedError(f"{domain} has no data for {period.name}")
    missing = []
    for feed in feeds:
        if models := [model for model, row in positions.items() if feed.name in row["feeds"]]:
            newest = totals.newest_day(ledger, models, period.last)
            missing += missing_deliveries(ledger, feed, period.first, period.last, newest)
    if missing and not (reason or "").strip():
        raise RefusedError(f"{period.name} may be incomplete: {'; '.join(missing)}. To sign it even so, give --reason")

    number = ledger.head()[0] + 1
    kept = _keep_rows(ledger, positions, period, number)
    if figures != totals.period_totals(ledger, "cells", *span):
        raise RefusedError(
            "the published tables no longer hold what was released; run `crossfoot verify`, then publish again"
        )
    signoff = {
        "signoff": number, "domain": domain, "period": period.name, "first_day": period.first, "last_day": period.last,
        "grain": {model: row["position"] for model, row in positions.items()}, "person": person, "login": login(),
        "reason": reason, "missing": missing, "ledger_head": ledger.head()[1], "kept": kept,
    }  # fmt: skip
    ledger.add("signoffs", [signoff])
    ledger.add("signed_totals", [{**figure, "signoff": number} for figure in figures])
    ledger.add_query(
        "signed_exceptions",
        f"select *, {number} as signoff from exceptions where domain = {literal(domain)} "
        "and status in ('open', 'acknowledged', 'accepted') and released "
        f"and coalesce(event_date between {literal(period.first)} and {literal(period.last)}, true) order by key",
    )
    ledger.append(run_id)
    return next(row for row in list_signoffs(ledger, domain, period.name) if row["signoff"] == number)


def _keep_rows(ledger: Ledger, positions: dict[str, Row], period: Period, number: int) -> dict[str, str]:
    """Store the rows as they stand, and total what was stored into `cells`."""
    engine = ledger.engine
    kept = {model: f"signed_{number}_{now():%Y%m%d%H%M%S}_{index}" for index, model in enumerate(positions)}
    totals.new_cells(ledger)
    for model, name in kept.items():
        position = positions[model]["position"]
        engine.keep(name, totals.period_rows(engine.live(model), position, period.first, period.last))
        totals.add_cells(ledger, model, engine.kept(name), position)
    return kept


def list_signoffs(ledger: Ledger, domain: str | None = None, period: str | None = None) -> list[Row]:
    found = ledger.rows(
        "select * exclude (entry, line, recorded_at), recorded_at as signed_at, case "
        "when signoff < max(signoff) over (partition by domain, period) then 'signed_again' "
        "when signoff in (select signoff from restatements) then 'restated' else 'signed' end as status "
        "from signoffs where coalesce(domain = ?, true) and coalesce(starts_with(period, ?), true) order by signoff",
        domain, period,
    )  # fmt: skip
    own = "select * exclude (entry, line, run_id, recorded_at, signoff) from {} where signoff = ? order by line"
    for signoff in found:
        figures = ledger.rows(own.format("signed_totals"), signoff["signoff"])
        signoff["totals"] = [
            {"group": row.pop("position_group"), **row, "value": plain_number(row["value"])} for row in figures
        ]
        signoff["exceptions"] = ledger.rows(own.format("signed_exceptions"), signoff["signoff"])
    return found
