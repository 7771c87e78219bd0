"""Tables that are kept beside the ledger: signed rows, and what models remember."""

from abc import ABC, abstractmethod

from crossfoot.base.records import digest


def copies_of(run: str) -> str:
    """How the name of each copy that this run stages begins."""
    return f"copy_{run.replace('-', '_')}_"


def copy_name(name: str, run: str) -> str:
    return copies_of(run) + digest(name)[:12]


class KeptTables(ABC):
    def __init__(self) -> None:
        self._copies: dict[str, str] = {}

    @abstractmethod
    def keep(self, name: str, select: str) -> None:
        """Store a query's rows, in place of any of that name. The ledger entry that names them comes afterwards."""

    def relation(self, name: str) -> str:
        """The relation of what `keep` stored."""
        return self._relation(self._copies.get(name, name))

    @abstractmethod
    def _relation(self, name: str) -> str: ...

    def stage_copy(self, name: str, select: str, run: str) -> str:
        """Keep what is to take a table's place once that run commits, and read that from now on. Returns its digest."""
        self.keep(copy_name(name, run), select)
        self._copies[name] = copy_name(name, run)
        return self.digest(copy_name(name, run))

    def put_copy_in_place(self, name: str, run: str) -> None:
        """If this run staged one. No row of what it replaces is left."""
        self._copies.pop(name, None)
        self._replace(copy_name(name, run), name)

    @abstractmethod
    def _replace(self, copy: str, name: str) -> None: ...

    @abstractmethod
    def digest(self, name: str) -> str: ...

    @abstractmethod
    def names(self) -> set[str]: ...

    @abstractmethod
    def forget(self, name: str) -> None:
        """Remove what `keep` stored under this name."""
