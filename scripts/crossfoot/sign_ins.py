"""Invitations and sessions. They are no part of the record, so they lie beside it, on this machine alone."""

import hashlib
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from crossfoot.base.failures import EngineError
from crossfoot.base.machine import login, now
from crossfoot.base.people import Actor
from crossfoot.base.records import Record
from crossfoot.declarations.workbench import DEFAULT_PORT

INVITATION_HOURS = 72
TABLES = """
create table if not exists invitations (id text primary key, person text, issued_by text, expires real);
create table if not exists sessions (
    id text primary key, person text, authenticated text, identity text, form_token text, started real, expires real
);
create table if not exists address (url text);
"""


class Invitation(Record):
    person: str
    url: str
    expires: datetime


class Session(Record):
    id: str
    """A digest of its cookie, which is itself never stored."""
    actor: Actor
    identity: str | None
    """What the organisation's sign-in called the person."""
    form_token: str = field(repr=False)
    started: datetime
    expires: datetime


class SignIns:
    def __init__(self, home: Path) -> None:
        self.file = home / "workbench" / "sign_ins.sqlite"

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.file, timeout=30)) as db, db:
                db.executescript(TABLES)
                yield db
        except sqlite3.Error as error:
            raise EngineError(f"{self.file} cannot be used ({error}). Deleting it signs everybody out") from None

    def note_address(self, url: str) -> None:
        """So that an invitation leads to where the workbench last listened."""
        with self._opened() as db:
            db.execute("replace into address (rowid, url) values (1, ?)", [url])

    def invite(self, person: str, lasting: timedelta, url: str | None) -> Invitation:
        """It takes the place of any that the person has not used."""
        token, expires = secrets.token_urlsafe(32), now() + lasting
        with self._opened() as db:
            db.execute("delete from invitations where person = ? or expires < ?", [person, now().timestamp()])
            db.execute(
                "insert into invitations values (?, ?, ?, ?)", [_id(token), person, login(), expires.timestamp()]
            )
            (noted,) = db.execute("select url from address").fetchone() or [f"http://127.0.0.1:{DEFAULT_PORT}"]
        return Invitation(person=person, url=f"{url or noted}/invitation/{token}", expires=expires)

    def invited(self, token: str, *, use_up: bool) -> Actor | None:
        with self._opened() as db:
            query = "select person, issued_by from invitations where id = ? and expires > ?"
            found = db.execute(query, [_id(token), now().timestamp()]).fetchone()
            # Of two requests that found it, only one deletes it.
            if not found or (use_up and not db.execute("delete from invitations where id = ?", [_id(token)]).rowcount):
                return None
        return Actor(name=found[0], authenticated=f"an invitation from the login {found[1]}")

    def start(self, actor: Actor, identity: str | None, lasting: timedelta) -> str:
        """Returns the session's cookie."""
        cookie, times = secrets.token_urlsafe(32), [now().timestamp(), (now() + lasting).timestamp()]
        with self._opened() as db:
            db.execute("delete from sessions where expires < ?", [now().timestamp()])
            facts = [_id(cookie), actor.name, actor.authenticated, identity, secrets.token_urlsafe(32), *times]
            db.execute("insert into sessions values (?, ?, ?, ?, ?, ?, ?)", facts)
        return cookie

    def session(self, cookie: str) -> Session | None:
        return next(iter(self._sessions("id", _id(cookie))), None)

    def sessions_of(self, person: str) -> list[Session]:
        return self._sessions("person", person)

    def _sessions(self, column: str, value: str) -> list[Session]:
        with self._opened() as db:
            query = f"select * from sessions where {column} = ? and expires > ? order by started"
            rows = db.execute(query, [value, now().timestamp()]).fetchall()
        return [
            Session(
                id=id,
                actor=Actor(name=person, authenticated=authenticated),
                identity=identity,
                form_token=form_token,
                started=datetime.fromtimestamp(started, UTC),
                expires=datetime.fromtimestamp(expires, UTC),
            )
            for id, person, authenticated, identity, form_token, started, expires in rows
        ]

    def end(self, session: Session) -> None:
        with self._opened() as db:
            db.execute("delete from sessions where id = ?", [session.id])

    def end_all_of(self, person: str) -> int:
        """With any invitation. Returns how many sessions that was."""
        ended = len(self.sessions_of(person))
        with self._opened() as db:
            for table in ("sessions", "invitations"):
                db.execute(f"delete from {table} where person = ?", [person])
        return ended


def _id(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
