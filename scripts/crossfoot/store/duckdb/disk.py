"""Making files last, and telling whether they have."""

import hashlib
import os
from pathlib import Path


def flush(*paths: Path) -> None:
    """What a commit names must be on the disk before the commit is."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
