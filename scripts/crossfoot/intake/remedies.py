"""Which of a feed's remedies stand, and which of them the next run has yet to carry out."""

from collections.abc import Collection, Sequence

from crossfoot.ledger.remedies import Remedy, Rewind

# What a withdrawn folder's name starts with, once a correction has taken its place.
WITHDRAWN = ".withdrawn-"
Bytes = tuple[str, str | None]
"""A delivery's name and digest."""


class FeedRemedies:
    def __init__(
        self,
        remedies: Sequence[Remedy],
        rewinds: Sequence[Rewind],
        imported: Collection[Bytes],
        skipped: dict[str, int],
    ) -> None:
        """`skipped` has the entry of each skip."""
        latest = {(each.subject, each.digest): each for each in remedies if each.digest}
        self.withdrawn = {key: each for key, each in latest.items() if each.action == "withdraw"}
        taken = {name for name, _ in {*imported} - self.withdrawn.keys()}
        self.returning = [
            each
            for each in latest.values()
            if each.action == "undo_withdrawal"
            and each.subject not in taken
            and skipped.get(each.subject, 0) < each.entry
        ]
        """The withdrawals that have been undone, of deliveries that are not yet back."""
        taken.update(each.subject for each in self.returning)
        by_age = sorted(self.withdrawn.values(), key=lambda each: each.entry)
        self.vacant = {each.subject: each for each in by_age if each.subject not in taken}
        """The last withdrawal of each name that no delivery has taken since."""
        asked = [each for each in remedies if each.action in ("reread", "undo_reread")][-1:]
        done = {each.reread for each in rewinds}
        self.reread = next((each for each in asked if each.action == "reread" and each.entry not in done), None)
        """One that is asked for, and not yet published."""
        leaving = [each for key, each in self.withdrawn.items() if key in imported]
        self.pending = [*leaving, *self.returning, *filter(None, [self.reread])]
        self.erasures = [each for each in remedies if each.action == "erase"]
