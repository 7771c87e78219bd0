"""Bytes become UTF-8 text, in one streamed pass that also counts and measures the lines."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import webencodings

from crossfoot.reader import limits
from crossfoot.reader.files import UndecodableError, UnreadableError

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


def decode(path: Path, encoding: str, scratch: Path) -> Text:
    decoder = webencodings.IncrementalDecoder(encoding, errors="strict")
    head = tail = ""
    ends = run = empty_at_end = 0
    has_nul = has_spaced_quote = has_tab = False
    is_bare = True
    try:
        for chunk in _chunks(path, decoder):
            first, last = chunk.find("\n"), chunk.rfind("\n")
            if run + (len(chunk) if first < 0 else first) > limits.LINE_CHARACTERS:
                raise too_long(ends + 1)
            run = run + len(chunk) if last < 0 else len(chunk) - last - 1
            ends += chunk.count("\n")
            has_nul = has_nul or "\0" in chunk
            has_tab = has_tab or "\t" in chunk
            is_bare = is_bare and chunk.isascii()
            if '"' in chunk and not has_spaced_quote:
                joined = tail[-2:] + chunk
                has_spaced_quote = '  "' in joined or '" "' in joined
                is_bare = is_bare and '="' not in joined
            if len(head) < HEAD_CHARACTERS:
                head += chunk
            if filled := chunk[-TAIL_CHARACTERS:].rstrip("\n") or chunk.rstrip("\n"):
                joint = tail + "\n" * min(empty_at_end, TAIL_CHARACTERS) if len(chunk) <= TAIL_CHARACTERS else ""
                tail = (joint + filled)[-TAIL_CHARACTERS:]
                empty_at_end = len(chunk) - chunk.rfind(filled[-1]) - 1
            else:
                empty_at_end += len(chunk)
    except UnicodeDecodeError as error:
        raise UndecodableError(
            f"the bytes {error.object[error.start : error.end].hex(' ')} are not {decoder.encoding.name} text; "
            "declare the file's `encoding`, such as `encoding: windows-1252`",
            ends + 1 + error.object[: error.start].count(b"\n"),
        ) from None
    if decoder.encoding.name != "utf-8":
        with (scratch / "decoded").open("w", encoding="utf-8", newline="") as out:
            out.writelines(_chunks(path, webencodings.IncrementalDecoder(encoding, errors="strict")))
        path = scratch / "decoded"
    first_lines = [f"{line}\n" for line in head.split("\n", limits.TITLE_LINES + 100)[: limits.TITLE_LINES + 100]]
    lines = ends + 1 - empty_at_end if tail else 0
    return Text(
        path, first_lines, tail.split("\n"), lines, has_nul, has_spaced_quote, has_tab, is_bare, empty_at_end > 0
    )


def too_long(line: int) -> UnreadableError:
    return UnreadableError(f"the line is longer than the limit of {limits.LINE_CHARACTERS:,} characters", line)


def _chunks(path: Path, decoder: webencodings.IncrementalDecoder) -> Iterator[str]:
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    with path.open("rb") as stream:
        while block := stream.read(limits.MEGABYTE):
            yield line_ends.decode(decoder.decode(block))
    yield line_ends.decode(decoder.decode(b"", final=True), final=True)
