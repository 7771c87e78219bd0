"""A named person agrees a period's position."""

from datetime import date, timedelta
from decimal import Decimal

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.machine import login, now
from crossfoot.base.money import plain_number
from crossfoot.base.records import Record, as_plain, digest
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.matching import rule_of
from crossfoot.declarations.roles import Roles
from crossfoot.declarations.settings import suggestion
from crossfoot.evidence.positions import row_digests, statement_rows, totals
from crossfoot.evidence.positions.coverage import Positions, coverage, in_scope
from crossfoot.evidence.positions.periods import YEARS, Period
from crossfoot.evidence.positions.signed_periods import Signoff, list_signoffs
from crossfoot.ledger import stored_files
from crossfoot.ledger.exceptions import ExceptionRecord
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.positions import PeriodTotal
from crossfoot.ledger.runs import Run
from crossfoot.ledger.signoffs import SignedException, SignedTotal, SignoffLine
from crossfoot.ledger.tables import body_of
from crossfoot.store import Store

FOUND = ("key", "finding", "source_value", "target_value", "delta_count", "delta_minor", "values_digest")


class Request(Record):
    domain: str
    period: Period
    person: str
    run_id: str
    reason: str | None


class Signed(Signoff):
    already_signed: bool


class Shown(Record):
    """What a run showed of a period. People's decisions since are no part of it."""

    totals: list[PeriodTotal]
    rows: dict[str, list[tuple[date, str]]]
    exceptions: list[list[object]]


def sign(ledger: Ledger, store: Store, project: Project, feeds: list[Feed], request: Request) -> Signed:
    domain, period = request.domain, request.period
    run, live = ledger.runs.named(request.run_id), ledger.runs.live()
    if run.outcome != "published" or live is None:
        raise RefusedError(f"run {run.run_id} was {run.outcome}, so it showed no position that can be signed")
    positions = _positions(ledger, live, domain)
    today = now().astimezone(ledger.runs.zone()).date()
    _require_leave_to_sign(project.roles(), request, today)

    past = ledger if run == live else ledger.through(run.last_entry)
    shown = _shown(ledger, live, request)
    then = shown if run == live else _shown(past, run, request)
    if moved := [part for part, value in vars(shown).items() if value != getattr(then, part)]:
        raise RefusedError(
            f"{domain} {period.name} has moved since run {run.run_id}, in its {' and '.join(moved)}. Read the report "
            f"of {live.run_id}, and sign that"
        )
    # A signed period may since have lost all its records, and is then signed again as empty.
    if not shown.totals and not any(each.period == period.name for each in ledger.signoffs.states(domain)):
        raise RefusedError(f"{domain} has no data for {period.name}")
    covered = coverage(ledger, feeds, positions, period, live, project.root)
    missing = [*([f"{period.name} has not ended"] if period.first < period.last >= today else []), *covered.missing]
    if run != live:
        # What was checked is what the named run checked, and today's folders say nothing of what it had waiting.
        # What has gone missing since needs a reason as well.
        covered = coverage(past, feeds, _positions(past, run, domain), period, run, root=None)
        missing = list(dict.fromkeys([*missing, *covered.missing]))
    exceptions = _exceptions(ledger, positions, period)
    rules = [[each.rule, each.version] for each in covered.rules]
    content = digest([as_plain(shown), missing, rules, [[each.key, each.status] for each in exceptions]])
    if same := ledger.signoffs.of_the_same(domain, period.name, content, request.person):
        return _listed(ledger, request, same.signoff, already_signed=True)
    if missing and not request.reason:
        raise RefusedError(f"{period.name} may be incomplete: {'; '.join(missing)}. To sign it even so, give --reason")

    head, head_hash = ledger.chain.head()
    number = head + 1
    signoff = SignoffLine(
        signoff=number,
        domain=domain,
        period=period.name,
        first_day=period.first,
        last_day=period.last,
        grain={model: each.position or {} for model, each in positions.items()},
        person=request.person,
        login=login(),
        reason=request.reason,
        missing=missing,
        ledger_head=head_hash,
        kept=_keep_rows(ledger, store, positions, request, number, shown),
        content=content,
        rules=as_plain(covered.rules),
        sources=as_plain(covered.sources),
        carried=[as_plain(each) | {"amount_minor": _plain(each.amount_minor)} for each in covered.carried],
    )
    ledger.draft.add([signoff])
    ledger.draft.add(SignedTotal(signoff=number, **vars(total)) for total in shown.totals)
    names = [name for name in body_of(SignedException) if name != "signoff"]
    ledger.draft.add(
        SignedException(signoff=number, **{name: getattr(each, name) for name in names}) for each in exceptions
    )
    ledger.append(run.run_id)
    return _listed(ledger, request, number, already_signed=False)


def _require_leave_to_sign(roles: Roles, request: Request, today: date) -> None:
    signers, period = roles.signers(request.domain), request.period
    if request.person not in signers:
        raise RefusedError(
            f"{request.person} may not sign {request.domain}; seeds/crossfoot_roles.csv gives `may_sign` to "
            f"{', '.join(signers) or 'nobody'}"
        )
    # After the cut-off, the business day is already tomorrow's.
    if period.first.year not in YEARS or period.first > today + timedelta(1):
        raise RefusedError(f"{period.name} is not a period that has begun; correct the records that are dated in it")


def _plain(amount: Decimal | None) -> object:
    return None if amount is None else plain_number(amount)


def _positions(ledger: Ledger, run: Run, domain: str, must_exist: bool = True) -> Positions:
    outputs = ledger.releases.outputs(run)
    domains = {model: each.position["domain"] for model, each in outputs.items() if each.position}
    positions = {model: outputs[model] for model, own in domains.items() if own == domain}
    if must_exist and not positions:
        raise UsageError(f"no published position has the domain `{domain}`; {suggestion(domain, {*domains.values()})}")
    if not all(each.scope for each in positions.values()):
        raise RefusedError(
            f"run {run.run_id} was made by Crossfoot 0.1.0, which did not record what it compared. Publish again, "
            "and sign that run"
        )
    return positions


def _shown(ledger: Ledger, run: Run, request: Request) -> Shown:
    positions, days = (
        _positions(ledger, run, request.domain, must_exist=False),
        (request.period.first, request.period.last),
    )
    found = [each for each in _exceptions(ledger, positions, request.period) if each.finding != "hole"]
    return Shown(
        totals=ledger.positions.totals(request.domain, *days),
        rows={model: sorted(ledger.positions.row_digests(model, *days).items()) for model in positions},
        exceptions=[[getattr(each, name) for name in FOUND] for each in found],
    )


def _exceptions(ledger: Ledger, positions: Positions, period: Period) -> list[ExceptionRecord]:
    """A statement has the items of earlier periods that are still open, and so their exceptions too."""
    found = ledger.exceptions.released(in_scope(positions, "rules"), period.first, period.last)
    carrying = [rule_of(model) for model, each in positions.items() if statement_rows.is_a_statement(each.position)]
    earlier = ledger.exceptions.released(carrying, date.min, period.first - timedelta(1))
    return sorted([*found, *earlier], key=lambda each: each.key)


def _keep_rows(
    ledger: Ledger, store: Store, positions: Positions, request: Request, number: int, shown: Shown
) -> dict[str, str]:
    """Store the rows as readers have them, and prove that those are the ones that were released."""
    kept = {model: f"signed_{number}_{now():%Y%m%d%H%M%S}_{index}" for index, model in enumerate(positions)}
    days, rows = (request.period.first, request.period.last), {}
    totals.new_cells(ledger)
    for model, name in kept.items():
        position, scope = positions[model].position, positions[model].scope
        assert position and scope
        stored_files.keep(ledger, store.kept, name, totals.period_rows(store.releases.live(model), position, *days))
        relation = store.kept.relation(name)
        totals.add_cells(ledger, store.connection, model, relation, position)
        if statement_rows.is_a_statement(position):
            relation = statement_rows.movements(store.releases.live(model), position)
        digests = row_digests.of_days(store.connection, relation, position, scope["columns"])
        rows[model] = sorted((day, digest) for day, digest in digests.items() if day <= request.period.last)
    if rows != shown.rows or ledger.positions.totals(request.domain, *days, table="cells") != shown.totals:
        raise RefusedError(
            "the published tables no longer hold what was released; run `crossfoot verify`, then publish again"
        )
    return kept


def _listed(ledger: Ledger, request: Request, number: int, already_signed: bool) -> Signed:
    found = next(each for each in list_signoffs(ledger, request.domain, request.period.name) if each.signoff == number)
    return Signed(**vars(found), already_signed=already_signed)
