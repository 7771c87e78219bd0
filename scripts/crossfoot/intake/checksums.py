"""A checksum file, known by its content: as sha256sum, BSD, OpenSSL or CertUtil writes it, or a digest alone."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import webencodings

from crossfoot.intake.manifest import DIGEST_LENGTHS, MAX_MANIFEST_BYTES

ALGORITHMS = {length: name for name, length in DIGEST_LENGTHS.items()}
UNTAGGED = re.compile(r"\\?(?P<digest>[0-9a-fA-F]{32,128})(?:\s+\*?(?P<name>.+))?")
TAGGED = re.compile(r"\\?(?P<tag>[\w/-]*) ?\((?P<name>.+)\) ?= ?(?P<digest>[0-9a-fA-F]{32,128})")
STANDARD_INPUT = ("-", "stdin")
SIGNATURE = re.compile(
    r"^-----BEGIN PGP SIGNED MESSAGE-----\s+(Hash: [^\n]*\n)*|^-----BEGIN PGP SIGNATURE-----.*",
    re.MULTILINE | re.DOTALL,
)
CERTUTIL = re.compile(
    r"^(?P<tag>\w+) hash of (?:file )?(?P<name>.+):\s+(?P<digest>[0-9a-fA-F ]{32,200})\s+CertUtil:.*", re.MULTILINE
)
TELLING_NAME = re.compile(r"(?<![a-z])(md5|sha-?\d*|checksums?|hash|hashes|digests?)(sums?)?(\.txt)?$")
HEAD_BYTES = 2**16


@dataclass(frozen=True)
class Line:
    number: int
    digest: str | None = None
    """None for a line in none of the forms."""
    tag: str | None = None
    path: str | None = None
    """The file that it speaks for, relative to the delivery's folder."""

    @property
    def algorithm(self) -> str | None:
        """By its length, unless the tag names another with digests as long, such as SHA3-256."""
        by_length = ALGORITHMS.get(len(self.digest or ""))
        tag = (self.tag or "").lower().replace("sha2-", "sha").replace("-", "")
        return by_length if tag in ("", by_length) else None


def read_listing(folder: Path, name: str, files: Sequence[str]) -> list[Line] | None:
    """Its lines if it is a checksum file, even a damaged one, and None if it is data. `files` are the folder's."""
    texts = _texts(folder / name)
    if not texts:
        return None
    present = set(files)
    lines = [_line(number, text, name, present) for number, text in texts.items()]
    is_named_so = bool(TELLING_NAME.search(name.lower()))
    if len(lines) == 1 and lines[0].digest and not lines[0].path:
        owner = _owner(folder, name, lines[0], files, is_named_so)
        lines = [Line(lines[0].number, lines[0].digest, lines[0].tag, owner)]
    # Records may begin with a digest too, as their identifier. They do not go on to name the files beside them.
    is_vouching = any(line.tag is not None or (line.path in present and line.path != name) for line in lines)
    if is_vouching and sum(line.digest is not None for line in lines) * 2 >= len(lines):
        return lines
    begins_so = re.match(r"[0-9a-fA-F]{16,}(\s|$)", next(iter(texts.values())))
    return lines if is_named_so and begins_so else None


def _texts(path: Path) -> dict[int, str]:
    """The lines that are not blank or comments, of a small file with something like a digest near its start."""
    try:
        with path.open("rb") as stream:
            content = stream.read(HEAD_BYTES)
            if path.stat().st_size > MAX_MANIFEST_BYTES or not re.search(rb"(?:[0-9a-fA-F]\x00?){16}", content):
                return {}
            text, _ = webencodings.decode(content + stream.read(), "utf-8")
    except (PermissionError, FileNotFoundError):
        return {}
    text = SIGNATURE.sub(lambda armour: "\n" * armour[0].count("\n"), text)
    text = CERTUTIL.sub(
        lambda found: f"{found['tag']} ({found['name']}) = {found['digest'].replace(' ', '')}\n\n", text
    )
    lines = enumerate(text.splitlines(), 1)
    return {number: line.strip() for number, line in lines if line.strip() and not line.startswith("#")}


def _line(number: int, text: str, listing: str, present: set[str]) -> Line:
    if not (match := UNTAGGED.fullmatch(text) or TAGGED.fullmatch(text)):
        return Line(number)
    path = None
    if match["name"] and match["name"] not in STANDARD_INPUT:
        named, beside = PurePosixPath(match["name"].replace("\\", "/")), PurePosixPath(listing).parent
        # The sender's own folders mean nothing here.
        path = str(beside / named) if str(beside / named) in present else str(beside / named.name)
    return Line(number, match["digest"].lower(), match.groupdict().get("tag"), path)


def _owner(folder: Path, listing: str, line: Line, files: Sequence[str], is_named_so: bool) -> str | None:
    """The file that a digest with no name is of."""
    others = [name for name in files if name != listing]
    stem = str(PurePosixPath(listing).with_suffix(""))
    if stem in others or (is_named_so and PurePosixPath(stem).suffix and not TELLING_NAME.search(stem.lower())):
        return stem
    for name in others if line.algorithm else ():
        with (folder / name).open("rb") as stream:
            if hashlib.file_digest(stream, str(line.algorithm)).hexdigest() == line.digest:
                return name
    likely = [name for name in others if str(PurePosixPath(name).with_suffix("")) == stem] or others
    return likely[0] if len(likely) == 1 and (is_named_so or line.tag is not None) else None
