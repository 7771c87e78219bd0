"""What `check` finds."""

from dataclasses import field

from crossfoot.base.outcome import Outcome
from crossfoot.base.records import JsonObject, Record
from crossfoot.ledger.exceptions import ExceptionMove
from crossfoot.ledger.positions import FigureMove
from crossfoot.ledger.rules import RuleOutcome
from crossfoot.ledger.runs import Run
from crossfoot.publishing.review.differences import Change
from crossfoot.publishing.review.figures import TableMove


class Review(Record):
    """A part that could not be compared is None."""

    outcome: Outcome
    baseline: Run | None
    """The run whose release is compared with."""
    changes: list[Change] | None = None
    tables: list[TableMove] | None = None
    positions: list[FigureMove] | None = None
    signed: list[FigureMove] | None = None
    unsettled: list[str] | None = None
    """The signed periods that would keep their totals and have other records."""
    exceptions: list[ExceptionMove] | None = None
    results: list[RuleOutcome] = field(repr=False)
    facts: JsonObject = field(repr=False)
    """What the report of such a run would say."""
