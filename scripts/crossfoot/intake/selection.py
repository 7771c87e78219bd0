"""Which deliveries a run takes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Selection:
    """By default, all."""

    through: Mapping[str, str] = field(default_factory=dict)
    hold: Collection[str] = ()
    only: Mapping[str, Collection[str]] | None = None
    """The deliveries that a past run considered, when it is replayed."""
    rejected: Mapping[str, str] = field(default_factory=dict)
    """Each held feed that `on_failure` holds, and the run that rejected it."""

    @property
    def is_replay(self) -> bool:
        return self.only is not None
