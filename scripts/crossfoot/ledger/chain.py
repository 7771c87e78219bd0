"""Each entry's seal: a hash of its lines and of the entry before."""

import hashlib
from collections.abc import Iterator

from crossfoot.base.sql import render
from crossfoot.ledger.tables import Count, Line, Queries


class Seal(Line):
    kind = "seals"
    format: Count
    previous: str
    hash: str


def chained(previous: str, entry: int, digest: str) -> str:
    return hashlib.sha256(f"{previous} {entry} {digest}".encode()).hexdigest()


class Chain(Queries):
    def head(self) -> tuple[int, str]:
        """The last entry's number and hash."""
        last = self._first(Seal, "from seals order by entry desc")
        return (last.entry, last.hash) if last else (0, "")

    def has_a_gap(self) -> bool:
        return bool(self._values("select count(*) from seals")[0] != self.head()[0])

    def formats_before(self, format: int) -> dict[int, int]:
        """That of each entry with an earlier one."""
        return self._pairs("select entry, format from seals where format < ?", format)

    def is_head_as_sealed(self, lines: str) -> bool:
        """`lines` is a query for those of the last entry."""
        last = self._first(Seal, "from seals order by entry desc")
        found = self._values(f"select digest from ({render('ledger/sql/digest.sql', lines=f'({lines})')})")
        return last is None or [last.hash] == [chained(last.previous, last.entry, digest) for digest in found]

    def problems(self, head: str | None = None) -> Iterator[str]:
        """It hashes every line. `head` is a hash that must be in the chain."""
        digests = self._pairs(f"select entry, digest from ({render('ledger/sql/digest.sql', lines='lines')})")
        seals = {seal.entry: seal for seal in self._all(Seal, "from seals")}
        previous = ""
        for entry in range(1, max([0, *digests, *seals]) + 1):
            seal = seals.get(entry)
            if seal is None or entry not in digests:
                yield f"entry {entry} is missing"
            elif seal.hash != chained(seal.previous, entry, digests[entry]):
                yield f"entry {entry} has been altered"
            elif seal.previous != previous and entry - 1 in seals:
                yield f"entry {entry} does not follow from the entry before it"
            previous = seal.hash if seal else ""
        if head and not any(seal.hash == head for seal in seals.values()):
            yield f"no entry has the hash {head}, so the ledger was cut short or rewritten since that was printed"
