"""A table that came in several files, which are read as one."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from crossfoot.intake.reader import limits


def _is_same_header(first: bytes, other: bytes) -> bool:
    """Whether two parts begin with the same line. In UTF-16 a line does not end at its line feed's byte."""
    one, another = (line.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n") for line in (first, other))
    return one == another and b"\0" not in one


def with_one_header(joined: Path, sizes: Sequence[int], scratch: Path) -> Path:
    """Parts may each have the header, or be cut from one file at any byte."""
    target = scratch / "one_header"
    header, ends_a_line = None, True
    with joined.open("rb") as source, target.open("wb") as out:
        for size in sizes:
            line = source.readline(min(size, limits.LINE_CHARACTERS))
            if header is not None and _is_same_header(header, line):
                out.write(b"" if ends_a_line else b"\n")
                last = b"\n"
            else:
                out.write(line)
                last = line
            header = line if header is None else header
            last = _copy(source, out, size - len(line)) or last
            ends_a_line = last.endswith(b"\n") if last else ends_a_line
    return target


def _copy(source: BinaryIO, out: BinaryIO, size: int) -> bytes:
    """Returns the last block."""
    last = b""
    while block := source.read(min(size, limits.MEGABYTE)):
        out.write(block)
        size, last = size - len(block), block
    return last
