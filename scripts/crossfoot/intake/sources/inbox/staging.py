"""Fetch a batch into a folder, with the sender's manifest or one that keeps the sender's checksums."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crossfoot.base.failures import UsageError
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import pack, transfer
from crossfoot.intake.manifest import MANIFEST, InvalidManifestError, Manifest, read_manifest
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.sources.inbox import zips
from crossfoot.intake.sources.inbox.batches import Batch, is_a_zip, part_for, parts_of, tag_of
from crossfoot.intake.sources.inbox.places import Inbox, InboxError, Listed


class WaitError(Exception):
    """Its text is what the batch waits for."""


class ArrivingError(WaitError):
    pass


@dataclass(frozen=True)
class Staged:
    folder: Path
    manifest: Manifest | None
    """None where the sender's cannot be read, which the gate will say."""
    digest: str
    contents: dict[str, str]
    """The SHA-256 of each file of rows, by its path in the folder."""


@dataclass(frozen=True)
class Stager:
    feed: Feed
    inbox: Inbox
    new: Collection[Listed]
    needs_checksums: bool
    has_had_checksums: bool
    known: Collection[str]
    """The last part of each name that the inbox has, or has had."""

    def stage(self, batch: Batch, folder: Path) -> Staged | None:
        """None for a zip that holds nothing of this feed."""
        folder.mkdir()
        try:
            if batch.manifest:
                self._stage_as_sent(batch, batch.manifest, folder)
            elif not self._stage_with_checksums(batch, folder):
                return None
        except (UsageError, UnreadableError) as error:
            name = batch.files[0].name
            problem = f"{name} in its inbox cannot be taken: {str(error).replace(str(folder), 'its delivery')}"
            code = "SCHEMA_MISMATCH" if isinstance(error, UnreadableError) else "MANIFEST_INVALID"
            raise InboxError(code, f"{problem}. Have it sent again, or name it in the feed's `ignore`", name) from None
        with suppress(InvalidManifestError):
            manifest = read_manifest(folder)
            controls = {c.resource: c.files for d in self.feed.datasets for c in d.controls if c.resource}
            of_controls = {each.path for name, files in controls.items() for each in manifest.matching(name, files)}
            paths = {path for each in manifest.resources for path in each.paths if (folder / path).is_file()}
            return Staged(
                folder, manifest, manifest.digest, {path: _sha256(folder / path) for path in paths - of_controls}
            )
        return Staged(folder, None, _sha256(folder / MANIFEST), {})

    def fetch(self, file: Listed, target: Path) -> None:
        if not self.inbox.fetch(file, target):
            raise ArrivingError(f"{file.path.name} to be written")

    def _stage_as_sent(self, batch: Batch, manifest: Listed, folder: Path) -> None:
        paths = {file: str(file.path.relative_to(manifest.path.parent)) for file in (*batch.files, manifest)}
        for file, path in paths.items():
            self.fetch(file, folder / path)
        with suppress(InvalidManifestError):
            claims = {each.path: each.hash for each in read_manifest(folder).resources if not each.extrapaths}
            self._wait_for_the_other_half(folder, paths, claims, [manifest], "a manifest")

    def _stage_with_checksums(self, batch: Batch, folder: Path) -> bool:
        paths = {file: file.path.name for file in batch.files}
        for file in (*batch.files, *batch.checksums):
            self.fetch(file, folder / file.path.name)
        claims = self._claims(batch, folder)
        self._wait_for_the_other_half(folder, paths, claims, batch.checksums, "a checksum")
        if is_a_zip(batch.files[0].name):
            archive = folder.with_suffix(".zip")
            (folder / batch.files[0].path.name).rename(archive)
            if not all(_agrees(archive, claim) for claim in claims.values()):
                name = batch.files[0].name
                raise InboxError("DIGEST_MISMATCH", f"{name} in its inbox does not agree with its checksum", name)
            for file in batch.checksums:
                (folder / file.path.name).unlink()
            zips.unpack(archive, folder)
            archive.unlink()
            if (folder / MANIFEST).exists():
                return True
            claims = pack.senders_claims(folder)
            files = sorted({*transfer.data_files(folder), *claims})
        else:
            files = sorted(paths.values())
        parts = parts_of(self.feed)
        if names := {name: part for name in files if (part := part_for(parts, name))}:
            pack.write_manifest(folder, files, claims, names, {})
        return bool(names)

    def _claims(self, batch: Batch, folder: Path) -> dict[str, str]:
        """The sender's digests of the batch's own files."""
        listed, own = pack.senders_claims(folder), {file.path.name for file in batch.files}
        unclaimed = sorted(file.path.name for file in batch.files if file in self.new and file.path.name not in listed)
        for sidecar in (each.path for each in batch.checksums):
            if sidecar.stem in unclaimed:
                raise UsageError(f"{sidecar.name} holds no digest of it that can be read")
        if self.needs_checksums and unclaimed:
            raise WaitError(f"a checksum of {unclaimed[0]}")
        tags, parts = {tag_of(name) for name in own} - {""}, parts_of(self.feed)
        for name in sorted(listed):
            if name not in self.known and tag_of(name) in tags and part_for(parts, name):
                raise WaitError(f"{name}, which its checksums list")
        return {name: claim for name, claim in listed.items() if name in own}

    def _wait_for_the_other_half(
        self, folder: Path, paths: dict[Listed, str], claims: dict[str, str], vouching: list[Listed], what: str
    ) -> None:
        """A sender who writes over yesterday's files has, for a while, today's data beside yesterday's digest."""
        is_claim_new = any(each in self.new for each in vouching)
        for file, path in paths.items():
            if path in claims and not (file in self.new and is_claim_new) and not _agrees(folder / path, claims[path]):
                if file not in self.new and is_claim_new and (tag_of(file.name) or not self.has_had_checksums):
                    problem = f"{file.name} in its inbox was taken, and {what} has since come that disagrees with it"
                    raise InboxError("DIGEST_MISMATCH", f"{problem}. Get the whole file again", file.name)
                raise WaitError(f"{what} and a {path} that agree")


def _agrees(path: Path, claim: str) -> bool:
    algorithm, _, digest = claim.partition(":")
    return transfer.digests(path, {algorithm})[algorithm] == digest


def _sha256(path: Path) -> str:
    return transfer.digests(path, {"sha256"})["sha256"]
