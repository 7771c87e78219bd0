"""Sign-offs, and what has moved since each."""

from dataclasses import field
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from crossfoot.base.records import JsonObject, Record
from crossfoot.base.sql import render
from crossfoot.ledger.exceptions import Difference
from crossfoot.ledger.positions import Cell, FigureMove
from crossfoot.ledger.tables import Line, Queries

# A month takes in its signed days, and a day the signed month that holds it.
WITHIN = "coalesce(domain = $1, true) and coalesce(starts_with(period, $2) or starts_with($2, period), true)"
# The entry in which the records of sign-off $1 and model $2 were last compared. Format 1 did so only when totals moved.
LAST_COMPARED = """coalesce(
    (select max(entry) from signed_row_changes where signoff = $1 and model = $2),
    (select max(entry) from restatement_changes where signoff = $1 and model = $2)
)"""
LAST_MOVED = f"from restated_records where signoff = $1 and model = $2 and entry = {LAST_COMPARED}"


class Signature(Record):
    signoff: int
    """Its receipt number, which is that of its entry."""
    domain: str
    period: str
    first_day: date
    last_day: date
    grain: dict[str, JsonObject]
    """Each position as it was declared."""
    person: str
    login: str
    authenticated: str | None
    prepared_by: str | None
    reason: str | None
    missing: list[str]
    ledger_head: str
    kept: dict[str, str]
    """The name under which each position's rows are kept."""
    rules: list[JsonObject] | None
    sources: list[JsonObject] | None
    carried: list[JsonObject] | None
    crossings: list[JsonObject] | None
    at_stake: dict[str, JsonObject] | None
    """The minor units of each currency, counted once: in the `accepted` exceptions, the `open` ones, and `together`."""


class SignoffLine(Signature, Line):
    kind = "signoffs"
    content: str | None
    """A digest of all that was signed, but for `missing`."""


class Preparation(Line):
    """A period is handed to its signer or, with a question, back."""

    kind = "preparations"
    action: Literal["prepared", "sent_back"]
    domain: str
    period: str
    figures: str | None
    """A digest of the totals, rows and exceptions that were prepared."""
    totals: list[JsonObject] | None = field(repr=False)
    missing: list[str]
    reason: str | None
    person: str
    login: str
    authenticated: str | None


class SignedTotal(Cell, Line):
    kind = "signed_totals"
    signoff: int
    value: Decimal


class SignedException(Difference, Line):
    kind = "signed_exceptions"
    signoff: int = field(repr=False)
    key: str
    status: str
    rule: str
    subject: JsonObject
    owner: str
    person: str | None
    reason: str | None
    finding: str | None = None
    detail: str | None = None
    event_date: date | None = None
    accepted_at: datetime | None = None


class RestatementChange(Cell, Line):
    kind = "restatement_changes"
    needs_a_commit = True
    signoff: int
    signed: Decimal | None
    current: Decimal | None
    moved_in: str | None = None
    """The run that moved it, where it is recorded later, because a sign-off was revoked."""


class RestatedRecord(Line):
    kind = "restated_records"
    is_bulky = needs_a_commit = True
    signoff: int = field(repr=False)
    model: str = field(repr=False)
    side: Literal["signed", "now"]
    record: JsonObject
    copies: int
    record_key: str | None = field(repr=False)
    differs: list[str] | None
    size: Decimal | None = field(repr=False)


class ErasedSignedRecord(Line):
    """A signed record that an erasure alone has made to differ, so its empty personal cells are no change.

    Or one whose `corrected` cells differed until they were erased, which is no reason to call them equal.
    """

    kind = "erased_signed_records"
    needs_a_commit = True
    signoff: int
    model: str
    record: JsonObject
    corrected: list[str] | None = None


class SignedRowChange(Line):
    kind = "signed_row_changes"
    needs_a_commit = True
    signoff: int
    model: str
    records: int | None
    """None where the period's rows have moved, and the signed copy was not there to say which."""


class SignoffState(Signature):
    run_id: str
    signed_at: datetime
    number: int
    """Which of its period's sign-offs it is, from 1."""
    status: Literal["signed", "signed_again", "restated", "records_changed", "revoked"]
    changed_records: int


class MovedTotal(Cell):
    signoff: int
    domain: str
    period: str
    signed: Decimal | None
    current: Decimal | None
    delta: Decimal | None
    run_id: str
    signed_again: bool


STATES = "select *, recorded_at as signed_at from signoffs inner join signoff_states using (signoff, domain, period)"


class Signoffs(Queries):
    def states(self, domain: str | None = None, period: str | None = None) -> list[SignoffState]:
        wanted = "coalesce(domain = ?, true) and coalesce(starts_with(period, ?), true)"
        return self._all(SignoffState, f"{STATES} where {wanted} order by signoff", domain, period)

    def unrevoked(self, domain: str | None = None) -> list[SignoffState]:
        return [each for each in self.states(domain) if each.status != "revoked"]

    def with_other_records(self, domain: str | None, period: str | None) -> list[SignoffState]:
        query = f"{STATES} where status not in ('signed', 'revoked') and {WITHIN} order by signoff"
        return self._all(SignoffState, query, domain, period)

    def numbered(self, signoff: int) -> SignoffLine | None:
        return self._first(SignoffLine, "from signoffs where signoff = ?", signoff)

    def standing(self) -> list[SignoffLine]:
        """Each period's last that is not revoked."""
        query = "from signoffs where signoff in (select newest from unrevoked_signoffs) order by signoff"
        return self._all(SignoffLine, query)

    def of_the_same(self, domain: str, period: str, content: str, person: str) -> list[SignoffLine]:
        """The person's own, since the period last said anything else. Another person's may stand beside it."""
        return self._all(
            SignoffLine,
            "with own as (from signoffs semi join unrevoked_signoffs using (signoff) "
            "where domain = $1 and period = $2) from own where person = $4 "
            "and signoff > coalesce((select max(signoff) from own where content is distinct from $3), 0) "
            "order by signoff",
            domain, period, content, person,
        )  # fmt: skip

    def preparations(self, domain: str, period: str | None = None) -> list[Preparation]:
        query = "from preparations where domain = ? and coalesce(period = ?, true) order by entry"
        return self._all(Preparation, query, domain, period)

    def totals(self, signoff: int) -> list[SignedTotal]:
        return self._all(SignedTotal, "from signed_totals where signoff = ? order by line", signoff)

    def exceptions(self, signoff: int) -> list[SignedException]:
        return self._all(SignedException, "from signed_exceptions where signoff = ? order by line", signoff)

    def moved_totals(self, domain: str | None, period: str | None) -> list[MovedTotal]:
        order = "signoff, model, position_group::varchar, currency, measure"
        return self._all(MovedTotal, f"from restatements where {WITHIN} order by {order}", domain, period)

    def every_move(self, signoff: int) -> list[RestatementChange]:
        """Those that were later undone too."""
        query = "select * replace (coalesce(moved_in, run_id) as run_id) from restatement_changes where signoff = ?"
        return self._all(RestatementChange, f"{query} order by entry, line", signoff)

    def moved_records(self, signoff: int, model: str) -> list[RestatedRecord]:
        return self._all(RestatedRecord, f"{LAST_MOVED} order by line", signoff, model)

    def records_moved_earlier(self, signoff: int, model: str) -> list[RestatedRecord]:
        """Those that have since gone back, or changed again."""
        query = render("ledger/sql/earlier_records.sql", last_compared=LAST_COMPARED)
        return self._all(RestatedRecord, query, signoff, model) if self.has_had_other_records(signoff) else []

    def uncompared(self) -> set[tuple[int, str]]:
        """Each sign-off and model whose rows moved while the signed copy could not be read."""
        last = "from signed_row_changes qualify entry = max(entry) over (partition by signoff, model)"
        return {(each.signoff, each.model) for each in self._all(SignedRowChange, last) if each.records is None}

    def has_had_other_records(self, signoff: int) -> bool:
        return self._has("from signed_row_changes where signoff = ?", signoff)

    def moved_by(self, entry: int) -> list[FigureMove]:
        return self._all(FigureMove, render("ledger/sql/moved_signed.sql"), entry)
