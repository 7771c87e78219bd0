"""Write a manifest for a folder whose sender wrote none."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import webencodings
from pydantic import ValidationError

from crossfoot.declarations.settings import describe
from crossfoot.failures import UsageError
from crossfoot.intake import transfer
from crossfoot.intake.manifest import DIGEST_LENGTHS, MANIFEST, InvalidManifestError, Manifest, read_manifest

ALGORITHMS = {length: name for name, length in DIGEST_LENGTHS.items()}
CHECKSUM_LINE = re.compile(
    r"(?P<digest>[0-9a-fA-F]{32,128})(?:\s+\*?(?P<name>.+))?|\w+ ?\((?P<tagged>.+)\) ?= (?P<tagged_digest>[0-9a-fA-F]+)"
)


def pack(folder: Path, created: str | None, sequence: int | None, names: Mapping[str, str]) -> dict[str, Any]:
    """`names` gives a file another resource name than its own."""
    _refuse_to_replace_a_senders(folder)
    claims = _senders_claims(folder)
    # A file that the sender's list names and that never came stays listed, so that the run fails on it.
    files = sorted({*transfer.data_files(folder), *claims})
    if not files:
        raise UsageError(f"{folder} holds no files")
    if unknown := sorted(names.keys() - set(files)):
        raise UsageError(f"{folder} has no file {unknown[0]}")
    resources = [
        {
            "name": names.get(name) or PurePosixPath(name.removesuffix(".gz")).stem,
            "path": name,
            "hash": claims.get(name) or "sha256:" + transfer.digests(folder / name, {"sha256"})["sha256"],
        }
        for name in files
    ]
    # No time of our own: it would pass for the sender's, and let an old file through as new.
    given = {"created": created, "sequence": sequence}
    content = {name: value for name, value in given.items() if value is not None}
    manifest = {**content, "crossfoot": {"packed": len(claims) < len(files)}, "resources": resources}
    try:
        Manifest.model_validate(manifest)
    except ValidationError as error:
        raise UsageError(f"no manifest can be written for {folder}: {describe(error)}") from None
    draft = folder / f".{MANIFEST}.{os.getpid()}"
    draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    draft.replace(folder / MANIFEST)
    return manifest


def _refuse_to_replace_a_senders(folder: Path) -> None:
    try:
        ours = not (folder / MANIFEST).exists() or "packed" in read_manifest(folder).crossfoot
    except InvalidManifestError:
        ours = False
    if not ours:
        raise UsageError(f"{folder} has a manifest that `pack` did not write. Its claims are the sender's, so it stays")


def _senders_claims(folder: Path) -> dict[str, str]:
    claims: dict[str, str] = {}
    for listing in filter(transfer.is_checksum_file, transfer.folder_files(folder)):
        text, _ = webencodings.decode((folder / listing).read_bytes(), "utf-8")
        for number, line in enumerate(text.splitlines(), 1):
            if not line.strip() or line.startswith("#"):
                continue
            match = CHECKSUM_LINE.fullmatch(line.strip())
            digest = match and (match["digest"] or match["tagged_digest"]).lower()
            if not match or not digest or len(digest) not in ALGORITHMS:
                raise UsageError(f"{listing} line {number} is not a line that sha256sum or md5sum writes")
            named = PurePosixPath((match["name"] or match["tagged"] or PurePosixPath(listing).stem).replace("\\", "/"))
            beside = PurePosixPath(listing).parent
            # The sender's own folders mean nothing here.
            name = str(
                beside / (named if not named.is_absolute() and (folder / beside / named).is_file() else named.name)
            )
            if name == listing:
                # `sha256sum * > SHA256SUMS` lists itself, as it was before it was written.
                continue
            claim = f"{ALGORITHMS[len(digest)]}:{digest}"
            if len(claim) == len(claims.get(name, "")) and claim != claims[name]:
                raise UsageError(f"{listing} line {number} gives {name} a second, different digest")
            claims[name] = max(claim, claims.get(name, ""), key=len)
    return claims
