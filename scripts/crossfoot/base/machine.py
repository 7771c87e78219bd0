"""What this machine says: the time, who is logged in, and what a folder holds."""

import getpass
import os
from datetime import UTC, datetime
from pathlib import Path


def now() -> datetime:
    return datetime.now(UTC)


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container's user often has a number and no name.
        return f"uid {os.getuid()}"


def files_in(folder: Path, pattern: str) -> list[Path]:
    """A glob would take a folder that this login may not list for an empty one, and its files for lost."""
    try:
        return [file for file in folder.iterdir() if file.match(pattern)]
    except FileNotFoundError:
        return []
