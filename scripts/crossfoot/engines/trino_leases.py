"""Trino has no lock, so a process shows that it lives by renewing a view. No commit depends on this for its safety."""

import threading
import time
from contextlib import suppress
from functools import cached_property

from crossfoot.engines.trino_session import Session, is_absent
from crossfoot.failures import EngineError
from crossfoot.local import Row
from crossfoot.sql import literal


class Leases:
    def __init__(self, session: Session, token: str, seconds: int) -> None:
        """The session is for leases alone, since they are renewed while other queries run."""
        self._session, self._token, self.seconds = session, token, seconds
        self.home = ""
        """Set by a process that holds a home's lock, and so knows that any other lease from that home is dead."""
        self._held: list[str] = []
        self._turn = threading.RLock()
        self._ended = threading.Event()

    @cached_property
    def _clock_offset(self) -> float:
        return float(self._session.query("select to_unixtime(current_timestamp) as now")[0]["now"]) - time.time()

    def now(self) -> int:
        """By the coordinator's clock, so that hosts need not agree."""
        with self._turn:
            return int(time.time() + self._clock_offset)

    def _read(self, view: str) -> Row | None:
        try:
            with self._turn:
                return self._session.query(f"select token, home, expires from {view}")[0]
        except EngineError as error:
            if is_absent(error):
                return None
            raise

    def is_live(self, view: str) -> bool | None:
        """None if there is no such lease."""
        lease = self._read(view)
        if lease is None:
            return None
        return lease["expires"] > self.now() and not (self.home and lease["home"] == self.home)

    def _write(self, view: str, replace: bool) -> None:
        lease = f"{literal(self._token)} as token, {literal(self.home)} as home, {self.now() + self.seconds} as expires"
        self._session.execute(f"create {'or replace' * replace} view {view} as select {lease}")

    def _is_ours(self, view: str) -> bool:
        return (self._read(view) or {}).get("token") == self._token

    def take(self, view: str) -> bool:
        with self._turn:
            if live := self.is_live(view):
                return False
            try:
                self._write(view, replace=live is not None)
            except EngineError:
                if self.is_live(view):
                    return False
                raise
            if not self._held:
                threading.Thread(target=self._renew, daemon=True).start()
            self._held.append(view)
            return True

    def _renew(self) -> None:
        while not self._ended.wait(self.seconds / 4):
            with self._turn:
                for view in self._held:
                    with suppress(EngineError):
                        if self._is_ours(view):
                            self._write(view, replace=True)

    def close(self) -> None:
        self._ended.set()
        with self._turn, suppress(EngineError):
            while self._held:
                if self._is_ours(view := self._held.pop()):
                    self._session.execute(f"drop view if exists {view}")
        self._session.close()
