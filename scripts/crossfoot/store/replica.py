"""Every version of every record. A segment is the versions that one run stored in one table."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from crossfoot.declarations.datasets import Dataset


class Replica(ABC):
    @abstractmethod
    def versions(self, dataset: Dataset, runs: Sequence[str]) -> str:
        """A query for `Dataset.stored_columns` of the versions that these runs, one or more, committed or staged.

        A column that was declared after a version was stored reads NULL.
        """

    @abstractmethod
    def segment_stamps(self, table: str) -> dict[str, str]:
        """For each run that has versions in a replica table, a mark that moves if they are touched. Hashes none."""

    @abstractmethod
    def segment_columns(self, table: str) -> list[str]:
        """The columns that a digest made now is of, where all runs' versions share them."""

    @abstractmethod
    def segment_digest(self, table: str, run: str, columns: Sequence[str]) -> str: ...
