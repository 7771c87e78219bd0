"""A match and its items, as the library gives them."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import field
from datetime import date
from decimal import Decimal
from typing import Literal, get_args

from crossfoot.base.failures import UsageError
from crossfoot.base.money import Places, typed_amount
from crossfoot.base.record_wording import searched_words
from crossfoot.base.records import Record, digest
from crossfoot.declarations.matching import Side

Status = Literal["matched", "suggested", "open"]
MATCH_STATUSES: tuple[Status, ...] = get_args(Status)


class Item(Record):
    side: Side
    key: str
    day: date
    amount_minor: int
    narrative: str
    age_days: int | None
    state: str = field(repr=False)

    @property
    def revision(self) -> str:
        return digest([self.side, self.key, self.state])


class Match(Record):
    """A match, a suggestion, or one item that is open."""

    match_id: str | None
    status: Status
    pass_: str | None
    reason: str
    group: dict[str, str | None]
    currency: str | None
    source: list[Item]
    target: list[Item]
    difference_minor: int
    is_on_amount_alone: bool = False
    rank: int | None = None
    """A suggestion's place among its rivals, from 1."""
    is_published: bool = True

    @property
    def items(self) -> list[Item]:
        return [*self.source, *self.target]


class MatchFilter(Record):
    statuses: Sequence[str]
    made_by: str | None
    on_amount_alone: bool
    limit: int | None
    newest_first: bool = False
    words: str = ""
    """Each must be in the key, the text, the day or the amount of one and the same item."""

    def __post_init__(self) -> None:
        if stray := {*self.statuses} - {*MATCH_STATUSES}:
            raise UsageError(f"`{min(stray)}` is not one of {', '.join(MATCH_STATUSES)}")

    def admits(self, match: Match, places: Places) -> bool:
        return (
            match.status in self.statuses
            and self.made_by in (None, match.pass_)
            and ((match.is_on_amount_alone and match.status == "matched") or not self.on_amount_alone)
            and any(self._finds(item, match, places) for item in match.items)
        )

    def _finds(self, item: Item, match: Match, places: Places) -> bool:
        text = f"{item.key} {item.day} {item.day:%B} {match.match_id or ''} {item.narrative}".lower()
        size = Decimal(abs(item.amount_minor)).scaleb(-places.of(match.currency) if match.currency else 0)
        return all(word in text or typed_amount(word) == size for word in searched_words(self.words))


def match_id(items: Iterable[tuple[str, str]]) -> str:
    """Of each item's side and key, as the macros `item_number` and `match_number` have it."""
    digests = (hashlib.md5(f"{side}:{key}".encode(), usedforsecurity=False).hexdigest() for side, key in items)
    return f"{sum(int(digest[:15], 16) for digest in digests) % 2**60:015x}"


def difference_of(items: Iterable[Item]) -> int:
    return sum(each.amount_minor if each.side == "source" else -each.amount_minor for each in items)
