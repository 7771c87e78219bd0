"""What has been signed, and what has moved since."""

from decimal import Decimal
from typing import Any

from crossfoot.base.failures import UsageError
from crossfoot.base.records import JsonObject, Record
from crossfoot.evidence.positions.since_signing import crossings_since, exceptions_since, remedies_since
from crossfoot.evidence.positions.totals import without_a_total
from crossfoot.ledger.exceptions import ExceptionRecord
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.positions import Cell
from crossfoot.ledger.signoffs import MovedTotal, RestatedRecord, SignedException, SignoffLine, SignoffState
from crossfoot.ledger.tables import columns_of

RECORDS_SHOWN = 100
NOT_DECLARED = "not declared"


class PositionFigure(Record):
    model: str
    group: JsonObject
    currency: str | None
    measure: str
    is_money: bool


class SignedFigure(PositionFigure):
    value: Decimal


class Signoff(SignoffState):
    totals: list[SignedFigure]
    exceptions: list[SignedException]
    exceptions_since: list[str]
    """The keys of the exceptions that a new sign-off would add, or list otherwise."""


class Restatement(PositionFigure):
    domain: str
    period: str
    signed: Decimal | None
    current: Decimal | None
    """None where no position declares the figure any more."""
    delta: Decimal | None
    run_id: str
    signoff: int
    signed_again: bool
    record_count: int
    records: list[RestatedRecord]


class ChangedRecords(Record):
    """Those of a signed period whose totals stand."""

    domain: str
    period: str
    signoff: int
    signed_again: bool
    model: str
    record_count: int
    records: list[RestatedRecord]


class SignoffAccount(Record):
    """One sign-off, and all that has moved since."""

    signoff: Signoff
    without_a_total: list[str]
    restatements: list[Restatement]
    records: dict[str, list[RestatedRecord]]
    """For each model, every one that differs from those signed."""
    earlier_records: dict[str, list[RestatedRecord]]
    """Those that an earlier release had otherwise, and that have since gone back or changed again."""
    moved_in: list[str]
    """Each run that has moved a signed total, even if it has since gone back."""
    exceptions_since: list[ExceptionRecord]
    signed_names: dict[str, str]
    """Each name of a signed rule, and the one that it had then."""
    crossings_since: list[JsonObject]
    remedies_since: list[str]


def account_of(ledger: Ledger, number: int) -> SignoffAccount:
    line = numbered(ledger, number)
    (signoff,) = (each for each in list_signoffs(ledger, line.domain, line.period) if each.signoff == number)
    signed_names = ledger.rules.aliases([each["rule"] for each in signoff.rules or []])
    return SignoffAccount(
        signoff=signoff,
        without_a_total=without_a_total(ledger, signoff.run_id),
        restatements=[each for each in list_restatements(ledger, line.domain, line.period) if each.signoff == number],
        records={model: ledger.signoffs.moved_records(number, model) for model in signoff.kept},
        earlier_records={model: ledger.signoffs.records_moved_earlier(number, model) for model in signoff.kept},
        moved_in=list(dict.fromkeys(each.run_id for each in ledger.signoffs.every_move(number))),
        exceptions_since=exceptions_since(ledger, [signoff])[number],
        signed_names=signed_names,
        crossings_since=crossings_since(ledger, signoff, signed_names),
        remedies_since=remedies_since(ledger, signoff),
    )


def numbered(ledger: Ledger, number: int) -> SignoffLine:
    if not (found := ledger.signoffs.numbered(number)):
        raise UsageError(f"there is no sign-off {number}; `crossfoot signoffs` lists them")
    return found


def list_signoffs(ledger: Ledger, domain: str | None = None, period: str | None = None) -> list[Signoff]:
    states = ledger.signoffs.states(domain, period)
    since = exceptions_since(ledger, states)
    return [
        Signoff(
            **vars(state),
            totals=[as_figure(each, each.value) for each in ledger.signoffs.totals(state.signoff)],
            exceptions=ledger.signoffs.exceptions(state.signoff),
            exceptions_since=[each.key for each in since[state.signoff]],
        )
        for state in states
    ]


def as_figure(cell: Cell, value: Decimal) -> SignedFigure:
    return SignedFigure(**_which(cell), value=value)


def list_changed_records(ledger: Ledger, domain: str | None, period: str | None) -> list[ChangedRecords]:
    """Those that no restatement has, since their group's totals are as they were signed."""
    moved = ledger.signoffs.moved_totals(domain, period)

    def under_no_total(signoff: int, model: str, position: JsonObject) -> list[RestatedRecord]:
        totals = [each for each in moved if (each.signoff, each.model) == (signoff, model)]
        found = ledger.signoffs.moved_records(signoff, model)
        return [record for record in found if not any(_is_under(total, record, position) for total in totals)]

    return [
        ChangedRecords(
            domain=each.domain,
            period=each.period,
            signoff=each.signoff,
            signed_again=each.status == "signed_again",
            model=model,
            record_count=len({record.record_key for record in records}),
            records=records[:RECORDS_SHOWN],
        )
        for each in ledger.signoffs.with_other_records(domain, period)
        for model in each.kept
        if (records := under_no_total(each.signoff, model, each.grain[model]))
    ]


def list_restatements(ledger: Ledger, domain: str | None, period: str | None) -> list[Restatement]:
    moved = ledger.signoffs.moved_totals(domain, period)
    records = {key: ledger.signoffs.moved_records(*key) for key in {(each.signoff, each.model) for each in moved}}
    grains = {number: numbered(ledger, number).grain for number in {each.signoff for each in moved}}
    return [
        _with_its_records(each, records[each.signoff, each.model], grains[each.signoff][each.model]) for each in moved
    ]


def _is_under(total: MovedTotal, changed: RestatedRecord, position: JsonObject) -> bool:
    column = position.get("currencies", {}).get(total.measure, position)["currency_column"]
    currency = changed.record.get(column)
    if currency and total.currency and currency.strip().upper() != total.currency.upper():
        return False
    return all(changed.record.get(name, value) == value for name, value in total.position_group.items())


def _with_its_records(total: MovedTotal, records: list[RestatedRecord], position: JsonObject) -> Restatement:
    own = [each for each in records if _is_under(total, each, position)]
    return Restatement(
        **_which(total),
        domain=total.domain,
        period=total.period,
        signed=total.signed,
        current=total.current,
        delta=total.delta,
        run_id=total.run_id,
        signoff=total.signoff,
        signed_again=total.signed_again,
        record_count=len(own),
        records=own[:RECORDS_SHOWN],
    )


def _which(cell: Cell) -> dict[str, Any]:
    return {name: getattr(cell, "position_group" if name == "group" else name) for name in columns_of(PositionFigure)}
