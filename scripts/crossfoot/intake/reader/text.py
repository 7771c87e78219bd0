"""Bytes become UTF-8 text, in one streamed pass that also counts and measures the lines."""

import io
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

import webencodings

from crossfoot.intake.reader import limits
from crossfoot.intake.reader.files import UndecodableError, UnreadableError

HEAD_CHARACTERS = 2 * limits.LINE_CHARACTERS
TAIL_CHARACTERS = 1 << 16


@dataclass
class Text:
    path: Path
    """UTF-8, perhaps with a byte-order mark."""
    head: list[str]
    """The first lines, with their line ends."""
    tail: list[str]
    """The last lines, down to the last that is not empty."""
    lines: int
    """The number of that last line."""
    has_nul: bool
    has_spaced_quote: bool
    has_tab: bool
    is_bare: bool
    """Whether it is all ASCII, with no cell written as `="007"`."""

    ends_its_last_line: bool

    def open(self) -> TextIO:
        return self.path.open(encoding="utf-8-sig")


@dataclass
class _Tally:
    """What is known of a text from the chunks so far."""

    longest_line: int
    head: str = ""
    tail: str = ""
    ends: int = 0
    open_line: int = 0
    """How long the line is that has not ended yet."""
    empty_at_end: int = 0
    has_nul: bool = False
    has_spaced_quote: bool = False
    has_tab: bool = False
    is_bare: bool = True

    def add(self, chunk: str) -> None:
        first, last = chunk.find("\n"), chunk.rfind("\n")
        if self.open_line + (len(chunk) if first < 0 else first) > self.longest_line:
            raise too_long(self.ends + 1)
        self.open_line = self.open_line + len(chunk) if last < 0 else len(chunk) - last - 1
        self.ends += chunk.count("\n")
        self._note_what_chooses_the_parser(chunk)
        if len(self.head) < HEAD_CHARACTERS:
            self.head += chunk
        if filled := chunk[-TAIL_CHARACTERS:].rstrip("\n") or chunk.rstrip("\n"):
            joint = self.tail + "\n" * min(self.empty_at_end, TAIL_CHARACTERS) if len(chunk) <= TAIL_CHARACTERS else ""
            self.tail = (joint + filled)[-TAIL_CHARACTERS:]
            self.empty_at_end = len(chunk) - chunk.rfind(filled[-1]) - 1
        else:
            self.empty_at_end += len(chunk)

    def _note_what_chooses_the_parser(self, chunk: str) -> None:
        self.has_nul = self.has_nul or "\0" in chunk
        self.has_tab = self.has_tab or "\t" in chunk
        self.is_bare = self.is_bare and chunk.isascii()
        if '"' in chunk and not self.has_spaced_quote:
            joined = self.tail[-2:] + chunk
            self.has_spaced_quote = '  "' in joined or '" "' in joined
            self.is_bare = self.is_bare and '="' not in joined

    def as_text(self, path: Path) -> Text:
        most = limits.TITLE_LINES + 100
        return Text(
            path=path,
            head=[f"{line}\n" for line in self.head.split("\n", most)[:most]],
            tail=self.tail.split("\n"),
            lines=self.ends + 1 - self.empty_at_end if self.tail else 0,
            has_nul=self.has_nul,
            has_spaced_quote=self.has_spaced_quote,
            has_tab=self.has_tab,
            is_bare=self.is_bare,
            ends_its_last_line=self.empty_at_end > 0,
        )


def decode(path: Path, encoding: str, scratch: Path, longest_line: int | None = None) -> Text:
    """A file that is UTF-8 already is read where it lies."""
    decoder, tally = (
        webencodings.IncrementalDecoder(encoding, errors="strict"),
        _Tally(longest_line or limits.LINE_CHARACTERS),
    )
    line_ends, copy = io.IncrementalNewlineDecoder(None, translate=True), scratch / "decoded"
    with path.open("rb") as stream, copy.open("w", encoding="utf-8", newline="") as out:
        for block in chain(iter(partial(stream.read, limits.MEGABYTE), b""), [b""]):
            try:
                chunk = line_ends.decode(decoder.decode(block, final=not block), final=not block)
            except UnicodeDecodeError as error:
                example = "windows-1252" if decoder.encoding.name == "utf-8" else "utf-8` or `encoding: shift_jis"
                raise UndecodableError(
                    f"the bytes {error.object[error.start : error.end].hex(' ')} are not {decoder.encoding.name} text; "
                    f"declare the file's `encoding`, such as `encoding: {example}`",
                    tally.ends + 1 + error.object[: error.start].count(b"\n"),
                ) from None
            tally.add(chunk)
            if chunk and decoder.encoding.name != "utf-8":
                out.write(chunk)
    return tally.as_text(path if decoder.encoding.name == "utf-8" else copy)


def too_long(line: int) -> UnreadableError:
    return UnreadableError(f"the line is longer than the limit of {limits.LINE_CHARACTERS:,} characters", line)
