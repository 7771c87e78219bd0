"""Is each file the one that the manifest describes?"""

import hashlib
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from crossfoot.failures import Failure
from crossfoot.intake.history import Delivery
from crossfoot.intake.manifest import MANIFEST, InvalidManifestError, Resource, read_manifest
from crossfoot.reader import DeliveredFile


@dataclass(frozen=True)
class Received:
    """A resource that arrived as its manifest describes it."""

    facts: dict[str, dict[str, str]]
    """What the ledger keeps of each of its files, by path."""
    file: DeliveredFile | None
    """The copy to read, where one was asked for."""


def receive(folder: Path, resource: Resource, copy: Path | None) -> Received | Failure:
    """Verify one resource and, given a path for the copy, make it ready for the reader."""
    verified = verify_file(folder, resource, copy)
    if isinstance(verified, Failure):
        return verified
    file = DeliveredFile(copy, resource.path, resource.format, resource.encoding, resource.dialect) if copy else None
    return Received({resource.path: verified | {"resource": resource.name}}, file)


def digests(path: Path, algorithms: set[str], copy: Path | None = None) -> dict[str, str]:
    """Hash a file, copying it as it is read, so that the copy is exactly what was hashed."""
    hashers = {name: hashlib.new(name, usedforsecurity=False) for name in algorithms}
    with ExitStack() as stack:
        source = stack.enter_context(path.open("rb"))
        sink = stack.enter_context(copy.open("wb")) if copy else None
        while block := source.read(2**20):
            for hasher in hashers.values():
                hasher.update(block)
            if sink:
                sink.write(block)
    return {name: hasher.hexdigest() for name, hasher in hashers.items()}


def signature(path: Path) -> str:
    """Changes with any write to the file: the inode's change time cannot be set back."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def verify_file(folder: Path, resource: Resource, copy: Path | None) -> dict[str, str] | Failure:
    """What the ledger keeps of a sound file, or why it is not one."""
    path = folder / resource.path
    if not path.is_file():
        return Failure("FILE_MISSING", f"the manifest lists {resource.path}, which is not there", subject=resource.path)
    if not path.resolve().is_relative_to(folder.resolve()):
        return Failure(
            "MANIFEST_INVALID", f"{resource.path} is a link out of the delivery's folder", subject=resource.path
        )
    algorithm, _, claimed = resource.hash.partition(":")
    try:
        before = signature(path)
        found = digests(path, {algorithm, "sha256"}, copy)
        size = (copy or path).stat().st_size
    except (PermissionError, FileNotFoundError) as error:
        if error.filename != str(path):
            raise
        return Failure("FILE_MISSING", f"{resource.path} cannot be read: {error.strerror}", subject=resource.path)
    wrong = [f"{algorithm} {claimed}, and the file has {found[algorithm]}"] * (found[algorithm] != claimed)
    wrong += [f"{resource.bytes} bytes, and the file has {size}"] * (resource.bytes not in (None, size))
    if wrong:
        return Failure(
            "DIGEST_MISMATCH", f"for {resource.path} the manifest claims {'; '.join(wrong)}", subject=resource.path
        )
    return {"sha256": found["sha256"], "signature": before}


def change_since_import(folder: Path, delivery: Delivery, thorough: bool) -> str | None:
    """What differs in an imported delivery's folder. What is gone was archived, which is no change."""
    for name, known in delivery.files.items():
        path = folder / name
        if path.is_file() and (thorough or signature(path) != known["signature"]):
            found = digests(path, {"sha256"})["sha256"]
            if found != known["sha256"]:
                return f"{name} was imported with sha256 {known['sha256']}, and now has {found}"
    try:
        if (folder / MANIFEST).exists() and read_manifest(folder).digest != delivery.digest:
            return "its manifest no longer lists the files, time and sequence that were imported"
    except InvalidManifestError as error:
        return str(error)
    return None


def is_checksum_file(name: str) -> bool:
    return bool(re.search(r"(^|[./])(md5|sha1|sha256|sha512)(sums?)?(\.txt)?$|(^|/)checksums?(\.txt)?$", name.lower()))


def folder_files(folder: Path) -> list[str]:
    """A delivery's files by relative path, without the manifest or what file managers and spreadsheets leave behind."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if name != MANIFEST and not re.search(r"(^|/)(\.|~\$|Thumbs\.db$)", name))


def data_files(folder: Path) -> list[str]:
    return [name for name in folder_files(folder) if not is_checksum_file(name)]
