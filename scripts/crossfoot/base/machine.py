"""What this machine says: the time, and who is logged in."""

import getpass
import os
from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container's user often has a number and no name.
        return f"uid {os.getuid()}"
