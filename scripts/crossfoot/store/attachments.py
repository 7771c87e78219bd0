"""Files that people attach, each under its SHA-256."""

from abc import ABC, abstractmethod


class Attachments(ABC):
    @abstractmethod
    def put(self, digest: str, content: bytes) -> None:
        """In place of any under that digest. It needs the entry log's lock, and the entry that names it comes after."""

    @abstractmethod
    def get(self, digest: str) -> bytes | None: ...
