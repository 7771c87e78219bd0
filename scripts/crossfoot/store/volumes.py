"""Old entries of the ledger are bound into volumes, so that a command opens few files at any age."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.machine import files_in, now
from crossfoot.base.sql import literal
from crossfoot.store.lines import LINE_COLUMNS

# How many entries a volume has. Each size divides the one before it, so an entry is rewritten three times in all.
SIZES = (5000, 500, 50)
# What a volume replaces stays this long, for a backup or a reader that has already listed it.
GRACE = timedelta(days=1)
# Small row groups let a query pass over the kinds that it does not want, and hold little in memory.
WRITTEN_AS = "(format parquet, compression zstd, row_group_size 4096)"


class Span(NamedTuple):
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.first:09}" if self.first == self.last else f"{self.first:09}-{self.last:09}"


@dataclass(frozen=True)
class Volume:
    """A file with all the lines of some entries that follow each other, or of just one."""

    span: Span
    file: Path
    is_cut: bool = False
    """Whether the file also has later entries, which are not to be read."""


def in_folder(folder: Path, after_the_span: str = "") -> list[Volume]:
    """Only files that are named for a span, since a copy made on a Mac puts a `._` file beside each."""
    pattern = re.compile(rf"(\d{{9}})(?:-(\d{{9}}))?{after_the_span}\.parquet")
    named = (pattern.fullmatch(file.name) for file in files_in(folder, "*.parquet"))
    return [Volume(Span(int(name[1]), int(name[2] or name[1])), folder / name[0]) for name in named if name]


def through(entry: int, volumes: Iterable[Volume]) -> list[Volume]:
    return [
        each if each.span.last <= entry else Volume(Span(each.span.first, entry), each.file, is_cut=True)
        for each in volumes
        if each.span.first <= entry
    ]


def spans(last: int) -> Iterator[Span]:
    """How a ledger of so many entries is bound. The last always stands alone, since its file's name is its claim."""
    first = 1
    for size in SIZES:
        while first + size <= last:
            yield Span(first, first + size - 1)
            first += size
    yield from (Span(entry, entry) for entry in range(first, last + 1))


def outermost(volumes: Iterable[Volume]) -> list[Volume]:
    """In order, without those that lie within another."""
    found: list[Volume] = []
    for each in sorted(volumes, key=lambda each: (each.span.first, -each.span.last)):
        if each.span.last > last_entry(found):
            found.append(each)
    return found


def last_entry(volumes: Sequence[Volume]) -> int:
    return volumes[-1].span.last if volumes else 0


def within(span: Span, volumes: Iterable[Volume]) -> list[Volume]:
    return [each for each in volumes if span.first <= each.span.first and each.span.last <= span.last]


def long_replaced(every: Sequence[Volume], in_use: Iterable[Volume]) -> list[Volume]:
    bound = (each for each in in_use if each.span.first < each.span.last)
    settled = (each for each in bound if each.file.stat().st_mtime < (now() - GRACE).timestamp())
    return [each for volume in settled for each in within(volume.span, every) if each.span != volume.span]


def lines_of(volumes: Sequence[Volume], span: Span | None = None) -> str:
    """A query for embedded DuckDB: all their lines, or only those of some entries."""
    if span:
        volumes = [each for each in volumes if each.span.last >= span.first and each.span.first <= span.last]
    if not volumes:
        return local.as_select(LINE_COLUMNS, [])
    whole = [each.file for each in volumes if not each.is_cut]
    parts = [f"from {local.parquet(whole, are_alike=True)}"] if whole else []
    parts += [f"from {local.parquet([each.file])} where entry <= {each.span.last}" for each in volumes if each.is_cut]
    lines = f"from ({' union all '.join(parts)})"
    return f"{lines} where entry between {span.first} and {span.last}" if span else lines


def write(db: DuckDBPyConnection, lines: str, file: Path) -> None:
    """Each kind's lines go together. Unlike a sort, a pass for each kind holds none of them in memory."""
    kinds = db.execute(f"select distinct kind from ({lines}) order by kind").fetchall()
    by_kind = " union all ".join(f"from ({lines}) where kind = {literal(kind)}" for (kind,) in kinds)
    db.execute(f"copy ({by_kind}) to {literal(file)} {WRITTEN_AS}")
