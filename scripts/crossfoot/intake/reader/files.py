"""A delivered file: its format, and its bytes once unpacked."""

import gzip
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from crossfoot.intake.reader import limits

FORMATS = {
    **dict.fromkeys(("csv", "tsv", "tab", "psv"), "delimited"),
    **dict.fromkeys(("jsonl", "ndjson", "json"), "json_lines"),
    **dict.fromkeys(("parquet", "pq"), "parquet"),
    **dict.fromkeys(("xlsx", "xlsm"), "workbook"),
}
FOREIGN_FORMATS = ("xls", "xlsb", "ods", "zip", "tar", "tgz", "bz2", "xz", "zst", "7z", "pdf", "xml", "html")


@dataclass(frozen=True)
class DeliveredFile:
    path: Path
    """A private copy of the bytes that were hashed. Its folder is scratch space."""
    name: str
    """Its path as the manifest gives it."""
    format: str | None = None
    encoding: str | None = None
    dialect: Mapping[str, object] = field(default_factory=dict)
    schema: object = None
    """Its Table Schema as the manifest gives it."""
    part_sizes: Sequence[int] = ()
    """Where it came in several files, the size of each in the copy."""

    @property
    def extension(self) -> str:
        stated = f".{self.format or ''}".lower().removesuffix(".gz").removesuffix(".gzip").strip(".")
        return stated or PurePosixPath(self.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


class UnreadableError(Exception):
    """The file cannot be split into rows. The message follows the file's name and line."""

    code = "SCHEMA_MISMATCH"

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class UndecodableError(UnreadableError):
    """Its bytes are not text in the encoding that was tried."""


def unpacked(path: Path, scratch: Path) -> Path:
    with path.open("rb") as stream:
        if stream.read(2) != b"\x1f\x8b":
            return path
    allowed = max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * path.stat().st_size)
    target = scratch / "unpacked"
    try:
        with gzip.open(path) as packed, target.open("wb") as out:
            while chunk := packed.read(limits.MEGABYTE):
                out.write(chunk)
                if out.tell() > allowed:
                    raise UnreadableError(
                        f"unpacks to over {limits.UNPACKED_RATIO} times its size, which is the limit; send it unpacked"
                    )
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableError(f"the gzip data is damaged or cut short ({error})") from None
    return target
