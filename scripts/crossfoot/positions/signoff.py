"""A named person agrees a period's position."""

from datetime import timedelta

from crossfoot.build.inputs import digest
from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.roles import Roles
from crossfoot.declarations.settings import suggestion
from crossfoot.failures import RefusedError, UsageError
from crossfoot.ledger import stored_files
from crossfoot.ledger.ledger import Ledger, login, now
from crossfoot.local import Row
from crossfoot.money import plain_number
from crossfoot.positions import row_digests, totals
from crossfoot.positions.coverage import coverage, in_scope
from crossfoot.positions.periods import YEARS, Period

FOUND = ("key", "finding", "source_value", "target_value", "delta_count", "delta_minor", "values_digest")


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
    positions = _positions(ledger, live, domain)
    if person not in roles.signers(domain):
        signers = ", ".join(roles.signers(domain)) or "nobody"
        raise RefusedError(f"{person} may not sign {domain}; seeds/crossfoot_roles.csv gives `may_sign` to {signers}")
    today = now().astimezone(ledger.zone()).date()
    # After the cut-off, the business day is already tomorrow's.
    if period.first.year not in YEARS or period.first > today + timedelta(1):
        raise RefusedError(f"{period.name} is not a period that has begun; correct the records that are dated in it")

    shown = _shown(ledger, live, domain, period)
    past = ledger if run == live else ledger.through(run["last_entry"])
    then = shown if run == live else _shown(past, run, domain, period)
    if moved := [part for part in shown if shown[part] != then[part]]:
        raise RefusedError(
            f"{domain} {period.name} has moved since run {run_id}, in its {' and '.join(moved)}. Read the report of "
            f"{live['run_id']}, and sign that"
        )
    if not shown["totals"]:
        raise RefusedError(f"{domain} has no data for {period.name}")
    covered = coverage(ledger, feeds, positions, period, live, ledger.engine.project.root)
    missing = [*([f"{period.name} has not ended"] if period.first < period.last >= today else []), *covered.missing]
    if run != live:
        # What was checked is what the named run checked. What has gone missing since needs a reason as well.
        # Today's folders say nothing of what a past run had waiting.
        covered = coverage(past, feeds, _positions(past, run, domain), period, run, root=None)
        missing = list(dict.fromkeys([*missing, *covered.missing]))
    exceptions = _exceptions(ledger, positions, period)
    rules = [[each["rule"], each["version"]] for each in covered.rules]
    content = digest([shown, missing, rules, [[each["key"], each["status"]] for each in exceptions]])
    # The sign-offs since the period last said anything else. Another person's may stand beside them.
    same = ledger.rows(
        "with own as (from signoffs where domain = $1 and period = $2) select signoff from own where person = $4 "
        "and signoff > coalesce((select max(signoff) from own where content is distinct from $3), 0)",
        domain, period.name, content, person,
    )  # fmt: skip
    if same:
        return _listed(ledger, domain, period, same[0]["signoff"]) | {"already_signed": True}
    if missing and not (reason or "").strip():
        raise RefusedError(f"{period.name} may be incomplete: {'; '.join(missing)}. To sign it even so, give --reason")

    number = ledger.head()[0] + 1
    kept = _keep_rows(ledger, positions, period, number, shown)
    signoff = {
        "signoff": number, "domain": domain, "period": period.name, "first_day": period.first, "last_day": period.last,
        "grain": {model: row["position"] for model, row in positions.items()}, "person": person, "login": login(),
        "reason": reason, "missing": missing, "ledger_head": ledger.head()[1], "kept": kept, "content": content,
        "rules": covered.rules, "sources": covered.sources, "carried": covered.carried,
    }  # fmt: skip
    ledger.add("signoffs", [signoff])
    ledger.add("signed_totals", [{**figure, "signoff": number} for figure in shown["totals"]])
    ledger.add("signed_exceptions", [{**exception, "signoff": number} for exception in exceptions])
    ledger.append(run_id)
    return _listed(ledger, domain, period, number) | {"already_signed": False}


def _positions(ledger: Ledger, run: Row, domain: str, must_exist: bool = True) -> dict[str, Row]:
    outputs = ledger.rows("from outputs where run_id = ? and position is not null", run["run_id"])
    positions = {row["model"]: row for row in outputs if row["position"]["domain"] == domain}
    if must_exist and not positions:
        known = {row["position"]["domain"] for row in outputs}
        raise UsageError(f"no published position has the domain `{domain}`; {suggestion(domain, known)}")
    if not all(row["scope"] for row in positions.values()):
        raise RefusedError(
            f"run {run['run_id']} was made by Crossfoot 0.1.0, which did not record what it compared. Publish again, "
            "and sign that run"
        )
    return positions


def _shown(ledger: Ledger, run: Row, domain: str, period: Period) -> Row:
    """What that run showed of the period. People's decisions since are no part of it."""
    positions = _positions(ledger, run, domain, must_exist=False)
    found = [each for each in _exceptions(ledger, positions, period) if each["finding"] != "hole"]
    return {
        "totals": totals.period_totals(ledger, "positions", domain, period.first, period.last),
        "rows": {
            model: sorted(row_digests.recorded(ledger, model, period.first, period.last).items()) for model in positions
        },
        "exceptions": [[each[name] for name in FOUND] for each in found],
    }


def _exceptions(ledger: Ledger, positions: dict[str, Row], period: Period) -> list[Row]:
    # A rule that a blocked run has renamed is still the one that the release knows by its old name.
    return ledger.rows(
        "from exceptions where (list_contains($1, rule) or rule in (select rule from rule_changes where "
        "list_contains($1, former_name))) and status in ('open', 'acknowledged', 'accepted') and released "
        "and coalesce(event_date between $2 and $3, true) order by key",
        in_scope(positions, "rules"), period.first, period.last,
    )  # fmt: skip


def _keep_rows(ledger: Ledger, positions: dict[str, Row], period: Period, number: int, shown: Row) -> dict[str, str]:
    """Store the rows as readers have them, and prove that those are the ones that were released."""
    engine = ledger.engine
    kept = {model: f"signed_{number}_{now():%Y%m%d%H%M%S}_{index}" for index, model in enumerate(positions)}
    totals.new_cells(ledger)
    rows = {}
    for model, name in kept.items():
        position, columns = positions[model]["position"], positions[model]["scope"]["columns"]
        stored_files.keep(ledger, name, totals.period_rows(engine.live(model), position, period.first, period.last))
        totals.add_cells(ledger, model, engine.kept(name), position)
        rows[model] = sorted(row_digests.of_days(engine, engine.kept(name), position, columns).items())
    domain = next(iter(positions.values()))["position"]["domain"]
    if (rows, totals.period_totals(ledger, "cells", domain, period.first, period.last)) != (
        shown["rows"],
        shown["totals"],
    ):
        raise RefusedError(
            "the published tables no longer hold what was released; run `crossfoot verify`, then publish again"
        )
    return kept


def _listed(ledger: Ledger, domain: str, period: Period, number: int) -> Row:
    return next(row for row in list_signoffs(ledger, domain, period.name) if row["signoff"] == number)


def list_signoffs(ledger: Ledger, domain: str | None = None, period: str | None = None) -> list[Row]:
    found = ledger.rows(
        "select * exclude (entry, line, recorded_at, content), recorded_at as signed_at "
        "from signoffs inner join signoff_states using (signoff, domain, period) "
        "where coalesce(domain = ?, true) and coalesce(starts_with(period, ?), true) order by signoff",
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
