"""Every version of every record. A segment is the versions that one run stored in one table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from crossfoot.declarations.datasets import Dataset

RUN = "_crossfoot_run"
"""The column that names each version's run, where several runs' versions lie together."""


@dataclass(frozen=True)
class Part:
    """A file or a table, which can only be rewritten whole."""

    table: str
    runs: Sequence[str]
    relation: str


class Replica(ABC):
    """Where each segment is a file, small ones are bound into a volume, which is then one segment with its own name."""

    def find_volumes_with(self, volumes: Callable[[], Mapping[tuple[str, str], str]]) -> None:  # noqa: B027
        """Only the ledger knows which volumes were committed, and what each holds."""

    def holders(self, table: str, runs: Iterable[str]) -> list[str]:
        """The segments and volumes in which these runs' versions lie."""
        return list(runs)

    def bind(self, table: str, runs: Sequence[str], run: str) -> dict[str, list[str]]:
        """Write any volume that is due, for `run` to commit. Returns what each would take the place of."""
        return {}

    def remove(self, table: str, bound: Iterable[str]) -> None:  # noqa: B027
        """Segments or volumes whose place a committed volume has taken."""

    @abstractmethod
    def versions(self, dataset: Dataset, runs: Sequence[str]) -> str:
        """A query for `Dataset.stored_columns` of the versions that these runs, one or more, committed or staged.

        A column that was declared after a version was stored reads NULL.
        """

    @abstractmethod
    def parts(self, table: str, runs: Sequence[str]) -> list[Part]:
        """Where these runs' versions lie, with every column that they were stored with."""

    @abstractmethod
    def stage_copy(self, part: Part, select: str, run: str) -> None:
        """Write what is to take a part's place once that run commits. From now on, this process reads the copy."""

    @abstractmethod
    def has_copies(self, table: str, run: str) -> bool: ...

    @abstractmethod
    def put_copies_in_place(self, table: str, run: str) -> None:
        """Any that this run staged. No row of what they replace is left. It may be done again."""

    @abstractmethod
    def segment_stamps(self, table: str) -> dict[str, str]:
        """For each run that has versions in a replica table, a mark that moves if they are touched. Hashes none."""

    @abstractmethod
    def segment_columns(self, table: str) -> list[str]:
        """The columns that a digest made now is of, where all runs' versions share them."""

    @abstractmethod
    def segment_digest(self, table: str, run: str, columns: Sequence[str]) -> str: ...
