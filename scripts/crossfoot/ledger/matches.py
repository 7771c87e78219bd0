"""Matches: those that a run published, those that have ended, and what people decided."""

from dataclasses import field
from datetime import date
from typing import Literal

from crossfoot.base.records import JsonObject, Record
from crossfoot.base.sql import render
from crossfoot.ledger.runs import Run
from crossfoot.ledger.tables import Line, Queries

Action = Literal["add", "confirm", "reject", "undo"]


class MatchFacts(Record):
    model: str
    match_id: str
    reason: str | None
    cleared_on: date
    items: list[list[str]] = field(repr=False)
    """The side, the key and the state of each."""


class PublishedMatch(MatchFacts, Line):
    """Recorded once, by the run that made it."""

    kind = "matches"
    is_bulky = needs_a_commit = True
    pass_: str
    is_on_amount_alone: bool


class MatchEnding(Line):
    kind = "match_endings"
    is_bulky = needs_a_commit = True
    model: str
    match_id: str


class LeftOpen(Line):
    """An item that a run left unmatched, as it then was. With no `state`, it is so no longer."""

    kind = "left_open"
    is_bulky = needs_a_commit = True
    model: str
    side: str
    item_key: str
    state: str | None


class ErasedText(Line):
    """A matched item's state once its text was erased, which is no change to the item."""

    kind = "erased_texts"
    needs_a_commit = True
    model: str
    side: str
    item_key: str
    state: str


class MatchDecision(MatchFacts, Line):
    kind = "match_decisions"
    action: Action
    difference_minor: int
    currency: str | None
    person: str
    login: str
    authenticated: str | None

    @property
    def makes_a_match(self) -> bool:
        return self.action in ("add", "confirm")


class Reconciliation(Line):
    """A match model as a run published it."""

    kind = "reconciliations"
    needs_a_commit = True
    model: str
    owner: str
    has_personal_text: bool
    counts: list[JsonObject]
    """Its items, by status and pass."""
    statements: list[JsonObject]
    """At its newest day and at the month's end before it, each with only its largest items."""


class Matches(Queries):
    def for_a_build(self) -> str:
        """A query for each item of each match that stands, has ended or is refused, and each that is carried."""
        return render("ledger/sql/matches_for_a_build.sql")

    def reconciliations(self, run: Run) -> dict[str, Reconciliation]:
        found = self._all(Reconciliation, "from reconciliations where entry = ? order by model", run.last_entry)
        return {each.model: each for each in found}

    def unpublished(self, model: str, live: Run) -> list[MatchDecision]:
        """A run builds on what had been decided when it began."""
        query = "from match_decisions where model = ? and entry > ? order by entry, line"
        return self._all(MatchDecision, query, model, live.first_entry)

    def decisions(self, model: str, limit: int | None = None) -> list[MatchDecision]:
        """The newest first."""
        query = "from match_decisions where model = ? order by entry desc, line desc limit ?"
        return self._all(MatchDecision, query, model, limit)

    def standing_by_hand(self, model: str, person: str) -> list[MatchDecision]:
        last = "from match_decisions where model = $1 qualify entry = max(entry) over (partition by match_id)"
        ended = "from match_endings as ended where model = $1 and match_id = made.match_id and entry > made.entry"
        query = f"from ({last}) as made where action in ('add', 'confirm') and person = $2 and not exists ({ended})"
        return self._all(MatchDecision, f"{query} order by entry", model, person)
