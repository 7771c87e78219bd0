"""Making files last, and telling whether they have."""

import errno
import fcntl
import hashlib
import os
from pathlib import Path


def flush(*paths: Path) -> None:
    """What a commit names must be on the disk before the commit is."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
            if request := getattr(fcntl, "F_FULLFSYNC", None):
                _empty_the_drives_cache(descriptor, request)
        finally:
            os.close(descriptor)


def _empty_the_drives_cache(descriptor: int, request: int) -> None:
    """On macOS, `fsync` only hands the bytes to the drive. A network share has no such cache, and refuses."""
    try:
        fcntl.fcntl(descriptor, request)
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EINVAL):
            raise


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
