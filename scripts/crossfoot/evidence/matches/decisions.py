"""What people do with matches: make one, confirm or reject a suggestion, and undo one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.people import Actor
from crossfoot.declarations.roles import Roles
from crossfoot.evidence.matches.records import Item, Match, difference_of, match_id
from crossfoot.evidence.matches.released import Released
from crossfoot.evidence.positions.periods import Period
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.matches import Action, MatchDecision


@dataclass(frozen=True)
class Decider:
    ledger: Ledger
    released: Released
    roles: Roles
    by: Actor
    reason: str | None
    seen_as: Collection[str] | None
    """The `revision` of each item when the person looked at it."""

    def add(self, source: Sequence[str], target: Sequence[str]) -> MatchDecision:
        wanted = {*(("source", key) for key in source), *(("target", key) for key in target)}
        if not wanted:
            raise UsageError("name the items of the match with --source and --target")
        held, names = self.released.holding(wanted), self.released.position["statement"]["names"]
        for side, key in sorted(wanted):
            if (side, key) not in held:
                raise UsageError(f"{names[side]} has no item `{key}` in the published {self.released.model}")
            if held[side, key].status == "matched":
                raise RefusedError(
                    f"item {key} of {names[side]} is in match {held[side, key].match_id}; undo that first"
                )
        if len({(each.currency, *each.group.values()) for each in held.values()}) > 1:
            apart = " or ".join(["currency", *self.released.position["by"]])
            raise RefusedError(f"these items differ in their {apart}, which no match crosses")
        items = [item for name, each in held.items() for item in each.items if (item.side, item.key) == name]
        first = next(iter(held.values()))
        if len(items) == 1 and not self._clears_a_difference(items[0], first):
            raise UsageError(
                "a match has at least two items, unless its one item cancels a difference that the published "
                "statement keeps on that item's day"
            )
        return self._record("add", items, first.currency)

    def _clears_a_difference(self, item: Item, within: Match) -> bool:
        """As when the books enter in October the bank's charge that was kept in September."""
        statements = self.released.statements(Period.parse(str(item.day)))
        own = (each for each in statements if (each.group, each.currency) == (within.group, within.currency))
        return any(kept.amount_minor == -difference_of([item]) for each in own for kept in each.difference_items)

    def decide(self, action: Action, start: str) -> MatchDecision:
        found = self.released.with_id(start)
        if found.status == "matched" and action != "undo":
            raise RefusedError(f"{found.match_id} is a match, and no suggestion; `undo` takes it apart")
        if found.status != "matched" and action == "undo":
            raise RefusedError(f"{found.match_id} is only a suggestion; `reject` turns it down")
        # A decision may have taken one of its items, and the rest would then not be the set that the id stands for.
        if match_id((each.side, each.key) for each in found.items) != found.match_id:
            raise RefusedError(f"{found.match_id} has lost an item since it was published; publish, and look again")
        return self._record(action, found.items, found.currency)

    def _record(self, action: Action, items: list[Item], currency: str | None) -> MatchDecision:
        released = self.released
        self.roles.require_a_say(self.by.name, released.position["domain"], released.line.owner, released.model)
        if self.seen_as is not None and {*self.seen_as} != {each.revision for each in items}:
            raise RefusedError("an item has changed since it was shown; look at it again")
        decision = MatchDecision(
            model=released.model,
            match_id=match_id((each.side, each.key) for each in items),
            action=action,
            items=sorted([each.side, each.key, each.state] for each in items),
            cleared_on=max(each.day for each in items),
            difference_minor=difference_of(items),
            currency=currency,
            reason=self.reason,
            **self.by.attribution,
        )
        if decision.makes_a_match and decision.difference_minor and not self.reason:
            difference = self.ledger.currencies.places().format(decision.difference_minor, currency)
            raise RefusedError(f"the two sides differ by {difference}, which the statement will keep; give --reason")
        self.ledger.draft.add([decision])
        self.ledger.append()
        return decision
