"""Tables that are kept beside the ledger: signed rows, and what models remember."""

from abc import ABC, abstractmethod


class KeptTables(ABC):
    @abstractmethod
    def keep(self, name: str, select: str) -> None:
        """Store a query's rows, in place of any of that name. The ledger entry that names them comes afterwards."""

    @abstractmethod
    def relation(self, name: str) -> str:
        """The relation of what `keep` stored."""

    @abstractmethod
    def digest(self, name: str) -> str: ...

    @abstractmethod
    def names(self) -> set[str]: ...

    @abstractmethod
    def forget(self, name: str) -> None:
        """Remove what `keep` stored under this name."""
