"""Trino has no lock, so a process shows that it lives by renewing a view. No commit depends on this for its safety."""

import socket
import threading
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from crossfoot.base.failures import EngineError
from crossfoot.base.local import Row
from crossfoot.base.sql import literal
from crossfoot.store.server.connection import short_hash
from crossfoot.store.trino.session import Session, is_absent, lost_a_race


def name_of_home(home: Path) -> str:
    return short_hash([socket.gethostname(), str(home.resolve())], 16)


class Leases:
    def __init__(self, session: Session, token: str, seconds: int) -> None:
        """The session is for leases alone, since they are renewed while other queries run."""
        self._session, self._token, self.seconds = session, token, seconds
        self.home = ""
        """Set by a process that holds a home's lock, and so knows that any other lease from that home is dead."""
        self._held: dict[str, str] = {}
        """Each view, and the home that it was taken from."""
        self._renewer = threading.Thread(target=self._renew, daemon=True)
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

    def is_live(self, view: str, home: str | None = None) -> bool | None:
        """None if there is no such lease. Give `home` where its own lock on this very lease is held."""
        lease, home = self._read(view), home or self.home
        if lease is None:
            return None
        return lease["expires"] > self.now() and not (home and lease["home"] == home)

    def _write(self, view: str, home: str, replace: bool) -> None:
        lease = f"{literal(self._token)} as token, {literal(home)} as home, {self.now() + self.seconds} as expires"
        self._session.execute(f"{'create or replace' if replace else 'create'} view {view} as select {lease}")

    def _is_ours(self, view: str) -> bool:
        return (self._read(view) or {}).get("token") == self._token

    def take(self, view: str, home: str | None = None) -> bool:
        with self._turn:
            if live := self.is_live(view, home):
                return False
            try:
                self._write(view, home or self.home, replace=live is not None)
            except EngineError as error:
                if lost_a_race(error) or self.is_live(view, home):
                    return False
                raise
            if self._renewer.ident is None:
                self._renewer.start()
            self._held[view] = home or self.home
            return True

    def _renew(self) -> None:
        while not self._ended.wait(self.seconds / 4):
            with self._turn:
                for view, home in self._held.items():
                    with suppress(EngineError):
                        if self._is_ours(view):
                            self._write(view, home, replace=True)

    def give_up(self, view: str) -> None:
        """If that fails, it lapses."""
        with self._turn, suppress(EngineError):
            del self._held[view]
            if self._is_ours(view):
                self._session.execute(f"drop view if exists {view}")

    def close(self) -> None:
        self._ended.set()
        for view in reversed(list(self._held)):
            self.give_up(view)
        self._session.close()
