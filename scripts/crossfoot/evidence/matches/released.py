"""A match model as readers have it, with what people have decided since."""

import calendar
import re
from collections.abc import Collection
from dataclasses import replace

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.local import Row
from crossfoot.base.money import typed_amount
from crossfoot.base.privacy import WITHHELD
from crossfoot.base.record_wording import searched_words
from crossfoot.base.records import Record
from crossfoot.base.sql import literal
from crossfoot.declarations.settings import suggestion
from crossfoot.evidence.matches import statements
from crossfoot.evidence.matches.records import Item, Match, MatchFilter, Status, difference_of
from crossfoot.evidence.matches.statements import Statement
from crossfoot.evidence.positions.periods import Period
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.matches import MatchDecision
from crossfoot.store import Store

# How a reason sets off what it takes from an item's text.
QUOTED = re.compile('"[^"]*"')
BY_HAND = {"add": "manual", "confirm": "confirmed"}


class MatchModel(Record):
    model: str
    domain: str
    owner: str
    names: dict[str, str]
    """What each side is called."""
    unmatched: int
    """Its items that the last run left open or only suggested."""
    on_amount_alone: int
    matched_since: list[tuple[str, str]]
    """The side and key of each item that a person has matched since that run."""


def match_models(ledger: Ledger) -> list[MatchModel]:
    live = ledger.runs.live()
    if not live:
        return []
    positions = {model: each.position or {} for model, each in ledger.releases.outputs(live).items()}
    return [
        MatchModel(
            model=model,
            domain=positions[model]["domain"],
            owner=line.owner,
            names=positions[model]["statement"]["names"],
            unmatched=sum(each["items"] for each in line.counts if each["status"] != "matched"),
            on_amount_alone=sum(
                each["items"] for each in line.counts if each["status"] == "matched" and each["is_on_amount_alone"]
            ),
            matched_since=[
                (side, key) for each in _by_hand(ledger.matches.unpublished(model, live)) for side, key, _ in each.items
            ],
        )
        for model, line in ledger.matches.reconciliations(live).items()
    ]


class Released:
    def __init__(self, ledger: Ledger, store: Store, model: str) -> None:
        live = ledger.runs.live()
        known = ledger.matches.reconciliations(live) if live else {}
        if not live or model not in known:
            raise UsageError(f"no published model with `matching` is called `{model}`; {suggestion(model, known)}")
        self._ledger, self._store, output = ledger, store, ledger.releases.outputs(live)[model]
        self.model, self.line, self.position = model, known[model], output.position or {}
        self.pending = ledger.matches.unpublished(model, live)
        self._held = sorted({*output.feeds} & {*live.options["hold"]})
        self._relation = store.releases.live(model)
        if store.connection.fingerprint(self._relation) != output.fingerprint:
            raise RefusedError(
                f"{model} is not as run {live.run_id} released it. If a run has just published, try again; "
                "otherwise run `crossfoot verify`, then publish again"
            )

    def statements(self, period: Period) -> list[Statement]:
        found = statements.read(
            self._store.connection, self._ledger.db, self.model, self._relation, self.position, period.last
        )
        if not found:
            first = min((each["day"] for each in self.position["statement"]["accounts"]), default=None)
            raise RefusedError(f"{self.model} has no statement {f'before {first}' if first else 'until it has items'}")
        held = [f"The feed {feed} is held, so what has come for it since is not in this." for feed in self._held]
        found = [replace(each, notes=[*held, *each.notes]) for each in found]
        if waiting := sum(each.cleared_on <= period.last for each in self.pending):
            note = f"Decisions on its matches that wait for the next run, and are not in it: {waiting:,}."
            found = [replace(each, notes=[*each.notes, note]) for each in found]
        return [statements.without_text(each) for each in found] if self.line.has_personal_text else found

    def matches(self, wanted: MatchFilter) -> list[Match]:
        """What waits for a person comes first, and then the oldest, unless all is asked for the other way round."""
        condition = "status <> 'matched'"
        if "matched" in wanted.statuses:
            own = ["status = 'matched'"]
            own += [f"pass = {literal(wanted.made_by)}"] if wanted.made_by else []
            own += ["is_on_amount_alone"] if wanted.on_amount_alone else []
            own += map(self._mentioning, searched_words(wanted.words))
            # Any that a decision has since undone must not use up the limit.
            limit = f"limit {wanted.limit + len(self.pending)}" if wanted.limit else ""
            order = " desc" if wanted.newest_first else ""
            chosen = f'group by match_id order by min("day"){order}, match_id {limit}'
            condition += f" or match_id in (select match_id from {self._relation} where {' and '.join(own)} {chosen})"
        places = self._ledger.currencies.places()
        found = [each for each in self._current(condition) if wanted.admits(each, places)]
        return sorted(found, key=_in_order_of_need, reverse=wanted.newest_first)[: wanted.limit]

    def _mentioning(self, word: str) -> str:
        """It narrows the rows that are fetched, and `MatchFilter` has the last word."""
        text = "''" if self.line.has_personal_text else "coalesce(narrative, '')"
        said = f"""lower("key" || ' ' || cast("day" as varchar) || ' ' || match_id || ' ' || {text})"""
        ways = [f"strpos({said}, {literal(word)}) > 0"]
        months = [number for number in range(1, 13) if word in calendar.month_name[number].lower()]
        ways += [f'extract(month from "day") = {number}' for number in months]
        if amount := typed_amount(word):
            codes = {each["currency"] for each in self.position["statement"]["accounts"]}
            places = self._ledger.currencies.places()
            ways += [f"abs(amount_minor) = {amount.scaleb(places.of(code) if code else 0):f}" for code in codes]
        return f"({' or '.join(ways)})"

    def with_id(self, start: str) -> Match:
        """The match or the suggestion with that id, or with the only id that starts so."""
        wanted = start.strip().lower() or "-"
        own = f"strpos(coalesce(suggestions, match_id), {literal(wanted)}) > 0"
        found = [each for each in self._current(own) if (each.match_id or "").startswith(wanted)]
        if len(found) != 1:
            problem = "several matches with ids that start" if found else "no match or suggestion"
            raise UsageError(f"{self.model} has {problem} `{start}`; see `crossfoot matches list {self.model}`")
        return found[0]

    def holding(self, items: Collection[tuple[str, str]]) -> dict[tuple[str, str], Match]:
        """For each side and key, a match, a suggestion or the open item itself."""
        own = f"select match_id from {self._relation} where status = 'matched' and {_among(items)}"
        found = self._current(f"{_among(items)} or match_id in ({own})")
        return {(item.side, item.key): each for each in found for item in each.items if (item.side, item.key) in items}

    def _current(self, condition: str) -> list[Match]:
        """Of the rows that meet it, and those that decisions have touched. A match is whole if all its rows do."""
        decided = [(side, key) for each in self.pending for side, key, _ in each.items]
        query = f"select * from {self._relation} where {condition} or {_among(decided)}"
        rows = {(row["side"], row["key"]): row for row in self._store.connection.query(query)}
        touched, by_hand = {each.match_id for each in self.pending}, _by_hand(self.pending)
        # A run that was under way may have lost an item of one, and the next run reopens it.
        whole = [each for each in by_hand if all((side, key) in rows for side, key, _ in each.items)]
        found = [self._decided(each, [rows[side, key] for side, key, _ in each.items]) for each in whole]
        taken = {(item.side, item.key) for each in found for item in each.items}
        members: dict[str, list[Row]] = {}
        for row in rows.values():
            for name in (row["suggestions"] or row["match_id"] or "").split():
                members.setdefault(name, []).append(row)
        found += [
            self._released(name, own)
            for name, own in members.items()
            if name not in touched and taken.isdisjoint((row["side"], row["key"]) for row in own)
        ]
        placed = {(item.side, item.key) for each in found for item in each.items}
        return found + [self._open(row) for name, row in rows.items() if name not in placed]

    def _released(self, name: str, rows: list[Row]) -> Match:
        # Each suggestion is the best of at least one of its items, whose row says why. Two such rows may differ.
        shown = min(rows, key=lambda row: (row["match_id"] != name, row["side"], row["key"]))
        ranks = [row["suggestions"].split().index(name) + 1 for row in rows if row["suggestions"]]
        reason = shown["reason"]
        if self.line.has_personal_text and shown["pass"] not in BY_HAND.values():
            reason = QUOTED.sub(WITHHELD, reason)
        return replace(
            self._of(rows, name, shown["status"], shown["pass"], reason),
            is_on_amount_alone=bool(shown["is_on_amount_alone"]),
            rank=max(ranks, default=None),
        )

    def _decided(self, decision: MatchDecision, rows: list[Row]) -> Match:
        reason = f"{'Matched' if decision.action == 'add' else 'Confirmed'} by {decision.person}"
        reason += f": {decision.reason}" if decision.reason else "."
        found = self._of(rows, decision.match_id, "matched", BY_HAND[decision.action], reason)
        return replace(found, is_published=False)

    def _open(self, row: Row) -> Match:
        is_published = row["status"] == "open"
        reason = row["reason"] if is_published else "A decision has left it open."
        return replace(self._of([row], None, "open", None, reason), is_published=is_published)

    def _of(self, rows: list[Row], name: str | None, status: Status, made_by: str | None, reason: str) -> Match:
        items = [self._item(row) for row in sorted(rows, key=lambda row: (row["day"], row["key"]))]
        return Match(
            match_id=name,
            status=status,
            pass_=made_by,
            reason=reason,
            group={column: rows[0][column] for column in self.position["by"]},
            currency=rows[0]["currency"],
            source=[each for each in items if each.side == "source"],
            target=[each for each in items if each.side == "target"],
            difference_minor=difference_of(items),
        )

    def _item(self, row: Row) -> Item:
        facts = {name: row[name] for name in ("side", "key", "day", "amount_minor", "age_days")}
        narrative = WITHHELD if self.line.has_personal_text else row["narrative"]
        return Item(**facts, narrative=narrative, state=row["_state"])


def _by_hand(decisions: list[MatchDecision]) -> list[MatchDecision]:
    """Those that made a match, and that no later one of them took back."""
    return [each for each in {each.match_id: each for each in decisions}.values() if each.makes_a_match]


def _among(items: Collection[tuple[str, str]]) -> str:
    names = ", ".join(literal(f"{side}:{key}") for side, key in items)
    return f"side || ':' || \"key\" in ({names})" if items else "false"


def _in_order_of_need(match: Match) -> tuple[object, ...]:
    day, item = min((each.day, (each.side, each.key)) for each in match.items)
    return ("suggested", "open", "matched").index(match.status), day, match.rank or 0, match.match_id or "", item
