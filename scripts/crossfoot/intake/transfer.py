"""Is each file the one that the manifest describes?"""

import hashlib
import re
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot.base.failures import Failure
from crossfoot.intake.checksums import read_listing
from crossfoot.intake.history import Delivery
from crossfoot.intake.manifest import MANIFEST, InvalidManifestError, Resource, read_descriptor, read_manifest
from crossfoot.intake.reader import DeliveredFile
from crossfoot.intake.reader.parts import with_one_header

LEFT_BY_PROGRAMS = re.compile(r"\.|~\$|Thumbs\.db$|desktop\.ini$")


@dataclass(frozen=True)
class Received:
    """A resource that arrived as its manifest describes it."""

    facts: dict[str, dict[str, str]]
    """What the ledger keeps of each of its files, by path."""
    file: DeliveredFile | None
    """The copy to read, where one was asked for."""


@dataclass(frozen=True)
class Hashed:
    found: dict[str, str]
    """Its digest by each algorithm."""
    size: int
    signature: str


def receive(folder: Path, resource: Resource, copy: Path | None) -> Received | Failure:
    """Verify one resource and, given a path for the copy, make it ready for the reader."""
    verified = _verify_parts(folder, resource, copy) if resource.extrapaths else _verify_whole(folder, resource, copy)
    if isinstance(verified, Failure):
        return verified
    facts = {
        name: {"sha256": part.found["sha256"], "signature": part.signature, "resource": resource.name}
        for name, part in zip(resource.paths, verified, strict=True)
    }
    if copy is None:
        return Received(facts, None)
    dialect, schema = (read_descriptor(folder, given) for given in (resource.dialect, resource.table_schema))
    if isinstance(dialect, str):
        problem = f"the `dialect` of {resource.path}, `{dialect}`, is no JSON file in the delivery's folder"
        return Failure("MANIFEST_INVALID", problem, subject=resource.path)
    sizes = [part.size for part in verified] if resource.extrapaths else []
    file = DeliveredFile(copy, resource.path, resource.format, resource.encoding, dialect, schema, sizes)
    return Received(facts, file)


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
    received = receive(folder, resource, copy)
    return received if isinstance(received, Failure) else received.facts[resource.path]


def _verify_whole(folder: Path, resource: Resource, copy: Path | None) -> list[Hashed] | Failure:
    hashed = _hash(folder, resource.path, resource.algorithm, copy)
    if isinstance(hashed, Failure):
        return hashed
    return _mismatch(resource, hashed.found, hashed.size) or [hashed]


def _verify_parts(folder: Path, resource: Resource, copy: Path | None) -> list[Hashed] | Failure:
    """The claims are of the parts end to end, as in the standard, or with one header, as in frictionless-py."""
    with TemporaryDirectory(dir=copy.parent if copy else None) as name:
        scratch = Path(name)
        joined, parts = copy or scratch / "whole", []
        with joined.open("wb") as sink:
            for path in resource.paths:
                hashed = _hash(folder, path, "sha256", scratch / "part")
                if isinstance(hashed, Failure):
                    return hashed
                parts.append(hashed)
                with (scratch / "part").open("rb") as source:
                    shutil.copyfileobj(source, sink)

        def mismatch(whole: Path) -> Failure | None:
            return _mismatch(resource, digests(whole, {resource.algorithm}), whole.stat().st_size)

        failure = mismatch(joined)
        if failure and mismatch(with_one_header(joined, [part.size for part in parts], scratch)):
            return failure
    return parts


def _hash(folder: Path, name: str, algorithm: str, copy: Path | None) -> Hashed | Failure:
    path = folder / name
    if not path.is_file():
        return Failure("FILE_MISSING", f"the manifest lists {name}, which is not there", subject=name)
    if not path.resolve().is_relative_to(folder.resolve()):
        return Failure("MANIFEST_INVALID", f"{name} is a link out of the delivery's folder", subject=name)
    try:
        before = signature(path)
        found = digests(path, {algorithm, "sha256"}, copy)
        return Hashed(found, (copy or path).stat().st_size, before)
    except (PermissionError, FileNotFoundError) as error:
        if error.filename != str(path):
            raise
        return Failure("FILE_MISSING", f"{name} cannot be read: {error.strerror}", subject=name)


def _mismatch(resource: Resource, found: dict[str, str], size: int) -> Failure | None:
    algorithm, _, claimed = resource.hash.partition(":")
    checks = {
        f"{algorithm} {claimed}, and the file has {found[algorithm]}": (found[algorithm] != claimed),
        f"{resource.bytes} bytes, and the file has {size}": (resource.bytes not in (None, size)),
    }
    wrong = [claim for claim, fails in checks.items() if fails]
    if not wrong:
        return None
    problem = f"for {' + '.join(resource.paths)} the manifest claims {'; '.join(wrong)}"
    return Failure("DIGEST_MISMATCH", problem, subject=resource.path)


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


def not_as_imported(feed_folder: Path, deliveries: list[Delivery]) -> list[str]:
    """Those that cannot be read again, since they are archived or changed."""
    return [
        each.delivery
        for each in deliveries
        if not each.is_in(folder := feed_folder / each.delivery) or change_since_import(folder, each, thorough=False)
    ]


def folder_files(folder: Path) -> list[str]:
    """A delivery's files by relative path, without the manifest or what file managers and spreadsheets leave behind."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if name != MANIFEST and not any(map(LEFT_BY_PROGRAMS.match, name.split("/"))))


def data_files(folder: Path) -> list[str]:
    """A delivery's files without those that only speak of the others: checksums, dialects and schemas."""
    files = folder_files(folder)
    try:
        descriptors = read_manifest(folder).descriptors
    except InvalidManifestError:
        descriptors = set()
    return [name for name in files if name not in descriptors and read_listing(folder, name, files) is None]
