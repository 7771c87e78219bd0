"""Remedies: what people have taken back, and what the runs after them did about it."""

from typing import Literal, NotRequired, TypedDict

from crossfoot.ledger.tables import Count, Line, Queries

Action = Literal["withdraw", "undo_withdrawal", "reread", "undo_reread", "erase", "reopen", "revoke"]


class ErasedRecord(TypedDict):
    key: dict[str, str | None]
    types: dict[str, str]
    """Those of the key."""
    columns: list[str]
    """The personal ones, which went."""
    spared: list[str]
    also_in: NotRequired[list[str]]
    """Other columns, of any dataset, that held one of its values. No search for personal values finds those now."""


class Remedy(Line):
    kind = "remedies"
    # An erasure is a line of the run that carries it out.
    needs_a_commit = True
    action: Action
    domain: str
    subject: str
    """The delivery, the feed, the dataset, the exception's key, or the sign-off's receipt number."""
    person: str
    role: str | None
    """The one that gave the person a say. None while the roles seed names nobody."""
    reason: str
    login: str
    authenticated: str | None
    feed: str | None = None
    digest: str | None = None
    """That of a withdrawn delivery. Other bytes under its name are a correction."""
    precedes: list[str] | None = None
    """The deliveries that followed a withdrawn one, which keep its place for it."""
    alike: bool | None = None
    """Whether a reread gives today's settings even to the files before a `changed_after`."""
    period: str | None = None
    """That of a revoked sign-off."""
    record: ErasedRecord | None = None

    @property
    def in_words(self) -> str:
        return {
            "withdraw": f"withdrew {self.feed} delivery {self.subject}",
            "undo_withdrawal": f"put {self.feed} delivery {self.subject} back",
            "reread": f"had {self.feed} read again",
            "undo_reread": f"called off the reread of {self.feed}",
            "erase": f"erased the personal columns of {self._key} in {self.feed}.{self.subject}",
            "reopen": f"reopened exception {self.subject}",
            "revoke": f"revoked the sign-off of {self.domain} {self.period}, receipt {self.subject}",
        }[self.action]

    @property
    def _key(self) -> str:
        key = self.record["key"] if self.record else {}
        return ", ".join(f"{name} = {value or 'empty'}" for name, value in key.items())


class ErasedKey(Line):
    """A reread has given a dataset another key, and this is one that an erased record has had."""

    kind = "erased_keys"
    needs_a_commit = True
    erasure: int
    """The entry of that erasure."""
    key: dict[str, str | None]
    types: dict[str, str]
    in_place_of: dict[str, str | None] | None = None
    """What the same columns were misread as, which may now be another record's key."""


class Rewind(Line):
    """A run has taken a feed back to its first so many deliveries. Those that stand after them are offered again."""

    kind = "rewinds"
    needs_a_commit = True
    feed: str
    kept: Count
    reread: int | None
    """The entry of the reread that this carries out."""


class Remedies(Queries):
    def all(self) -> list[Remedy]:
        return self._all(Remedy, "from remedies order by entry, line")

    def of_feeds(self) -> list[Remedy]:
        """Those that bear on what a run takes."""
        return self._all(Remedy, "from remedies where feed is not null order by entry, line")

    def erasures(self, after: int = 0) -> list[Remedy]:
        return self._all(Remedy, "from remedies where action = 'erase' and entry > ? order by entry", after)

    def revocations(self, domain: str, period: str) -> list[Remedy]:
        return self._all(Remedy, "from remedies where domain = ? and period = ? order by entry", domain, period)

    def erased_keys(self) -> list[ErasedKey]:
        return self._all(ErasedKey, "from erased_keys order by entry, line")

    def rewinds(self) -> list[Rewind]:
        return self._all(Rewind, "from rewinds order by entry")
