"""They lie within `kept`, so that a backup of that folder has them."""

from pathlib import Path

from crossfoot.store.attachments import Attachments
from crossfoot.store.duckdb.disk import flush


class DuckDBAttachments(Attachments):
    def __init__(self, home: Path) -> None:
        self._folder = home / "kept" / "attachments"

    def put(self, digest: str, content: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / ".draft"
        draft.write_bytes(content)
        flush(draft)
        draft.replace(self._folder / digest)
        flush(self._folder, *self._folder.parents[:2])

    def get(self, digest: str) -> bytes | None:
        file = self._folder / digest
        return file.read_bytes() if file.is_file() else None
