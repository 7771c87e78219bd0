"""Messages that a destination did not take, kept for the next run. Of its URL, only the place in the list is kept."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crossfoot.base.records import JsonObject

KEPT_FOR_EACH = 10


class Unsent:
    def __init__(self, home: Path) -> None:
        self._folder = home / "unsent"

    def keep(self, destination: int, run_id: str, message: JsonObject) -> None:
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            (self._folder / f"{destination}-{run_id}.json").write_text(json.dumps(message), encoding="utf-8")
            for old in self._files(destination)[:-KEPT_FOR_EACH]:
                old.unlink()

    def each(self, destination: int) -> Iterator[JsonObject]:
        """The oldest first. Each is forgotten only when the next is asked for, so stop at one that fails."""
        for file in self._files(destination):
            with suppress(ValueError):
                yield json.loads(file.read_bytes())
            file.unlink()

    def _files(self, destination: int) -> list[Path]:
        return sorted(self._folder.glob(f"{destination}-*.json"))
