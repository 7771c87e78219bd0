"""Which deliveries a run takes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from crossfoot.ledger.remedies import Remedy


@dataclass(frozen=True)
class Selection:
    """By default, all."""

    through: Mapping[str, str] = field(default_factory=dict)
    hold: Collection[str] = ()
    only: Mapping[str, Collection[str]] | None = None
    """The deliveries that a past run considered, when it is replayed."""
    rejected: Mapping[str, str] = field(default_factory=dict)
    """Each held feed that `on_failure` holds, and the run that rejected it."""
    is_erasing: bool = False
    """Whether the run is an erasure's. Then every feed stays as the last release had it, without being held."""
    erased_since: Sequence[Remedy] = ()
    """For a replay, which must not read back what was erased after its run."""

    def leaves_alone(self, feed: str) -> bool:
        return self.is_erasing or feed in self.hold

    @property
    def is_replay(self) -> bool:
        return self.only is not None
