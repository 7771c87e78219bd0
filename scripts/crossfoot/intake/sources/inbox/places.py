"""An inbox's files, through fsspec: a folder, an S3 prefix or an SFTP folder. Nothing here writes to one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

import fsspec

from crossfoot.base.credentials import scrubbed
from crossfoot.base.failures import Failure
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.reader import limits
from crossfoot.intake.transfer import LEFT_BY_PROGRAMS

SECONDS_TO_ANSWER = 30
DEEPEST = 5


@dataclass(frozen=True)
class Listed:
    name: str
    """Its path within the inbox."""
    stamp: str
    """Changes when the file does."""
    modified: datetime

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)


class InboxError(Exception):
    """Nothing more is taken in this run."""

    def __init__(self, code: str, message: str, subject: str) -> None:
        super().__init__(message)
        self.failure = Failure(code, message, subject=subject)


class Inbox:
    def __init__(self, feed: Feed, root: Path) -> None:
        self._given = str(feed.inbox)
        with self._reaching():
            self._system, self._top = _connected(feed, root)
        # Where the deliveries are made in the inbox itself, its folders are not the sender's.
        self._depth = 0 if feed.keeps_deliveries_in_its_inbox(root) else DEEPEST

    def files(self) -> list[Listed]:
        with self._reaching():
            return list(self._within(self._top, "", self._depth))

    def _within(self, folder: str, prefix: str, depth: int) -> Iterator[Listed]:
        # fsspec's own walk passes over a folder that it cannot list.
        for info in self._system.ls(folder, detail=True):
            path, name = info["name"], info["name"].rstrip("/").rpartition("/")[2]
            if path.rstrip("/") == folder.rstrip("/") or LEFT_BY_PROGRAMS.match(name):
                continue
            info = self._system.info(path) if info["type"] == "link" else info
            if info["type"] != "directory":
                yield _listed(prefix + name, info)
            elif depth:
                yield from self._within(path, f"{prefix}{name}/", depth - 1)
            elif self._depth:
                raise OSError(f"{prefix}{name} is more than {DEEPEST} folders deep")

    def fetch(self, file: Listed, target: Path) -> bool:
        """Whether it was still as listed once it had been copied."""
        path = f"{self._top.rstrip('/')}/{file.name}"
        target.parent.mkdir(parents=True, exist_ok=True)
        with self._reaching():
            try:
                with self._system.open(path, "rb") as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy, 8 * limits.MEGABYTE)
                return _listed(file.name, self._system.info(path)).stamp == file.stamp
            except FileNotFoundError:
                return False

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each library has errors of its own, with no common base.
            cause = (
                f"install the `crossfoot[{self._given.partition(':')[0]}]` extra"
                if isinstance(error, ImportError)
                else None
            )
            cause = cause or scrubbed(getattr(error, "strerror", None) or f"{type(error).__name__}: {error}")
            raise InboxError("FILE_MISSING", f"its inbox {self._given} cannot be read: {cause}", "inbox") from None


def _listed(name: str, info: dict[str, Any]) -> Listed:
    modified = info.get("LastModified") or info["mtime"]
    modified = modified if isinstance(modified, datetime) else datetime.fromtimestamp(modified, UTC)
    # A folder's file may be rewritten and given its old time. Its `created` moves all the same.
    mark = info.get("ETag") or info.get("created", "")
    return Listed(name, f"{info['size']} {int(modified.timestamp())} {mark}", modified)


def _connected(feed: Feed, root: Path) -> tuple[Any, str]:
    url = urlsplit(str(feed.inbox))
    if url.scheme == "s3":
        times = {"connect_timeout": SECONDS_TO_ANSWER, "read_timeout": SECONDS_TO_ANSWER}
        system = fsspec.filesystem("s3", use_listings_cache=False, skip_instance_cache=True, config_kwargs=times)
        return _EmptyOrListed(system), f"{url.netloc}{url.path}".rstrip("/")
    if url.scheme == "sftp":
        from crossfoot.intake.sources.inbox.sftp import KnownHost

        def setting(name: str) -> str | None:
            return os.environ.get(f"CROSSFOOT_{feed.name.upper()}_SFTP_{name}")

        login = {"username": url.username and unquote(url.username), "port": url.port or 22}
        login |= {"password": setting("PASSWORD"), "key_filename": setting("KEY")}
        system = KnownHost(url.hostname, skip_instance_cache=True, timeout=SECONDS_TO_ANSWER, **login)
        path = unquote(url.path)
        return system, system.ftp.normalize(
            path.removeprefix("/~").lstrip("/") or "." if path[:2] in ("", "/~") else path
        )
    return fsspec.filesystem("file"), (root / Path(str(feed.inbox)).expanduser()).resolve().as_posix()


class _EmptyOrListed:
    """S3 has no empty folders, so a prefix whose files the sender has cleared is not there at all."""

    def __init__(self, system: Any) -> None:
        self.open, self.info, self._system = system.open, system.info, system

    def ls(self, folder: str, detail: bool) -> Any:
        try:
            return self._system.ls(folder, detail=detail)
        except FileNotFoundError:
            bucket, _, prefix = folder.partition("/")
            self._system.call_s3("list_objects_v2", Bucket=bucket, Prefix=f"{prefix}/", MaxKeys=1)
            return []
