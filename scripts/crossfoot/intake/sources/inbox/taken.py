"""What a feed has taken from its inbox. A file counts as taken only while some delivery can answer for it."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cmp_to_key
from pathlib import Path

from pydantic import BaseModel

from crossfoot.intake import order
from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.intake.manifest import InvalidManifestError, read_manifest
from crossfoot.intake.names import Names
from crossfoot.intake.remedies import WITHDRAWN
from crossfoot.intake.sources.inbox.batches import is_a_checksum, stem_of
from crossfoot.intake.sources.inbox.places import Listed
from crossfoot.ledger.deliveries import InboxFile, Waiver
from crossfoot.ledger.remedies import Remedy

ORIGIN, REPLACED = ".origin.json", ".replaced-"
# The files of such a folder do not count as taken, so they come again if `ignore` drops them.
IGNORED = ".ignored-"


class Origin(BaseModel):
    """Kept in a delivery's folder, since a run may be killed before the ledger hears of it."""

    name: str = ""
    digest: str
    """The delivery's."""
    files: dict[str, str]
    """The stamp of each, by its name in the inbox."""
    contents: list[str]
    """The SHA-256 of each file of rows."""
    paths: list[str] = []
    """Their names in the delivery."""
    corrects: str | None = None
    place: str | None = None
    """The day or the number that its sender gave it, whatever its folder came to be called."""


class Taken:
    def __init__(self, intake: Intake, receipt: Receipt) -> None:
        self._receipt, self._folder, feed = receipt, intake.folder(receipt.feed), receipt.feed.name
        returning = [each.subject for each in intake.history.remedies(feed).returning]
        self.imported = [each.delivery for each in receipt.imported]
        skips, settled = intake.history.skips(feed), {*self.imported, *returning}
        self.names = {*self.imported, *skips}
        self.holders = {each.digest: name for name, each in skips.items() if each.digest}
        """Each delivery's name, by its digest."""
        withdrawals = [*intake.history.remedies(feed).withdrawn.values(), *intake.history.remedies(feed).returning]
        ever = [*map(intake.history.as_it_was_imported, withdrawals), *receipt.imported]
        self.holders |= {each.digest: each.delivery for each in ever}
        self.contents = {facts["sha256"]: each.digest for each in ever for facts in each.files.values()}
        self.paths = {each.digest: [*each.files] for each in ever}
        self.pending: dict[str, Origin] = {}
        self._files: dict[tuple[str, str], str | None] = {}
        self._latest: dict[str, str] = {}
        origins = []
        for path in (*self._folder.glob(f"{REPLACED}*"), *order.folders(self._folder)):
            if path.name not in settled and (origin := _origin_of(path)):
                origins.append(origin)
                if path.name.startswith(REPLACED):
                    receipt.replaced.append(origin.name)
                elif path.name not in skips or _is_a_correction(skips[path.name], origin):
                    self.pending[path.name] = origin
            self.names.add(path.name)
        self.names.update(receipt.replaced)
        self.holders |= {each.digest: each.name for each in origins}
        self._withdrawn = {
            each.digest: {*map(stem_of, intake.history.as_it_was_imported(each).files)}
            for each in intake.history.remedies(feed).withdrawn.values()
        }
        for origin in filter(None, (*origins, *map(_origin_of, self._folder.glob(f"{WITHDRAWN}*")))):
            self._withdrawn.get(origin.digest, set()).update(map(stem_of, origin.files))
        for line in intake.history.inbox_files(feed):
            if line.digest is None or (line.digest in self.holders and self.answers_for(line.digest, line.name)):
                self._remember(line.name, line.stamp, line.digest)
        for origin in origins:
            self._add(origin)

    def has(self, name: str, stamp: str) -> bool:
        return (name, stamp) in self._files

    def answers_for(self, digest: str, name: str) -> bool:
        """A withdrawn delivery may have been another day's file under the wrong name, which is then still wanted."""
        return digest not in self._withdrawn or is_a_checksum(name) or stem_of(name) in self._withdrawn[digest]

    def latest(self) -> str | None:
        candidates = [*self.imported[-1:], *self.pending]
        return max(candidates, key=cmp_to_key(Names(self.names).compare), default=None)

    def names_ever(self) -> set[str]:
        return {name for name, _ in self._files}

    def holder_of(self, files: Iterable[Listed]) -> str | None:
        """The delivery that last had a file of such a name."""
        digests = (self._latest.get(stem_of(file.name)) for file in files)
        return next((self.holders[digest] for digest in digests if digest), None)

    def fellows(self, listed: Sequence[Listed]) -> dict[str, list[Listed]]:
        still_there = defaultdict(list)
        for file in listed:
            if not is_a_checksum(file.name):
                still_there[self._files.get((file.name, file.stamp))].append(file)
        return {stem: still_there[digest] for stem, digest in self._latest.items()}

    def note(self, name: str, stamp: str, digest: str | None) -> None:
        """For the ledger, so that the file is not fetched again. With no digest, it is in no delivery."""
        if not self.has(name, stamp):
            self._receipt.collected.append(
                InboxFile(feed=self._receipt.feed.name, name=name, stamp=stamp, digest=digest)
            )
        self._remember(name, stamp, digest)

    def deliver(self, staged: Path, origin: Origin) -> None:
        (staged / ORIGIN).write_text(origin.model_dump_json(), encoding="utf-8")
        staged.rename(self._folder / origin.name)
        self.pending[origin.name], self.holders[origin.digest] = origin, origin.name
        self.names.add(origin.name)
        self._add(origin)

    def set_aside(self, name: str, mark: str = REPLACED) -> None:
        (self._folder / name).rename(self._folder / f"{mark}{name}-{secrets.token_hex(2)}")
        self._receipt.replaced.append(name)
        del self.pending[name]

    def put_in_place_of(self, withdrawn: str, name: str) -> None:
        if (self._folder / withdrawn).exists():
            (self._folder / withdrawn).rename(self._folder / f"{WITHDRAWN}{withdrawn}-{secrets.token_hex(2)}")
        (self._folder / name).rename(self._folder / withdrawn)
        self.pending[withdrawn] = self.pending.pop(name)
        self._receipt.replaced.append(name)

    def _add(self, origin: Origin) -> None:
        self.contents |= dict.fromkeys(origin.contents, origin.digest)
        self.paths[origin.digest] = origin.paths
        for name, stamp in origin.files.items():
            self.note(name, stamp, origin.digest)

    def _remember(self, name: str, stamp: str, digest: str | None) -> None:
        self._files[name, stamp] = digest
        if digest and not is_a_checksum(name):
            self._latest[stem_of(name)] = digest


def _is_a_correction(passed_over: Waiver | Remedy, origin: Origin) -> bool:
    return isinstance(passed_over, Remedy) and passed_over.digest != origin.digest


def _origin_of(folder: Path) -> Origin | None:
    """A folder that a person made or renamed has what its manifest says."""
    with suppress(OSError, ValueError):
        origin = Origin.model_validate_json((folder / ORIGIN).read_bytes())
        return origin if folder.name.startswith(REPLACED) else origin.model_copy(update={"name": folder.name})
    with suppress(InvalidManifestError):
        manifest = read_manifest(folder)
        contents = [each.hash.removeprefix("sha256:") for each in manifest.resources]
        return Origin(name=folder.name, digest=manifest.digest, files={}, contents=contents)
    return None
