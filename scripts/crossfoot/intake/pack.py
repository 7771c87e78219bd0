"""Write a manifest for a folder whose sender wrote none."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from crossfoot.base.failures import UsageError
from crossfoot.base.records import JsonObject, Record
from crossfoot.declarations.settings import describe
from crossfoot.intake import transfer
from crossfoot.intake.checksums import read_listing
from crossfoot.intake.manifest import DIGEST_LENGTHS, MANIFEST, InvalidManifestError, Manifest, read_manifest


class Packed(Record):
    file: Path
    manifest: JsonObject
    resources: list[str]
    has_the_senders_digests: bool


def pack(folder: Path, created: str | None, sequence: int | None, names: Mapping[str, str]) -> Packed:
    """`names` gives a file another resource name than its own."""
    _refuse_to_replace_a_senders(folder)
    claims = senders_claims(folder)
    # A file that the sender's list names and that never came stays listed, so that the run fails on it.
    files = sorted({*transfer.data_files(folder), *claims})
    if not files:
        raise UsageError(f"{folder} holds no files")
    if unknown := sorted(names.keys() - set(files)):
        raise UsageError(f"{folder} has no file {unknown[0]}")
    # No time of our own: it would pass for the sender's, and let an old file through as new.
    given = {"created": created, "sequence": sequence}
    return write_manifest(
        folder, files, claims, names, {name: value for name, value in given.items() if value is not None}
    )


def write_manifest(
    folder: Path,
    files: Sequence[str],
    claims: Mapping[str, str],
    names: Mapping[str, str],
    content: JsonObject,
    own: JsonObject | None = None,
) -> Packed:
    """`claims` are the digests that are not to be made here, and `own` is what only Crossfoot reads."""
    resources = [
        {
            "name": names.get(name) or PurePosixPath(name.removesuffix(".gz")).stem,
            "path": name,
            "hash": claims.get(name) or "sha256:" + transfer.digests(folder / name, {"sha256"})["sha256"],
        }
        for name in files
    ]
    manifest = {**content, "crossfoot": {"packed": len(claims) < len(files), **(own or {})}, "resources": resources}
    try:
        Manifest.model_validate(manifest)
    except ValidationError as error:
        raise UsageError(f"no manifest can be written for {folder}: {describe(error)}") from None
    draft = folder / f".{MANIFEST}.{os.getpid()}"
    draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    draft.replace(folder / MANIFEST)
    listed = [resource["name"] for resource in resources]
    return Packed(
        file=folder / MANIFEST, manifest=manifest, resources=listed, has_the_senders_digests=len(claims) == len(files)
    )


def _refuse_to_replace_a_senders(folder: Path) -> None:
    try:
        ours = not (folder / MANIFEST).exists() or "packed" in read_manifest(folder).crossfoot
    except InvalidManifestError:
        ours = False
    if not ours:
        raise UsageError(f"{folder} has a manifest that `pack` did not write. Its claims are the sender's, so it stays")


def senders_claims(folder: Path) -> dict[str, str]:
    claims: dict[str, str] = {}
    files = transfer.folder_files(folder)
    for listing in files:
        for line in read_listing(folder, listing, files) or ():
            place = f"{listing} line {line.number}"
            if not line.digest:
                raise UsageError(f"{place} is not a line that sha256sum, md5sum or `openssl dgst` writes")
            if not line.algorithm:
                raise UsageError(f"{place} has a digest that is none of {', '.join(DIGEST_LENGTHS)}")
            if not line.path:
                raise UsageError(f"{place} does not say which file its digest is of")
            if line.path == listing:
                # `sha256sum * > SHA256SUMS` lists itself, as it was before it was written.
                continue
            claim, earlier = f"{line.algorithm}:{line.digest}", claims.get(line.path, "")
            if len(claim) == len(earlier) and claim != earlier:
                raise UsageError(f"{place} gives {line.path} a second, different digest")
            claims[line.path] = max(claim, earlier, key=len)
    return claims
