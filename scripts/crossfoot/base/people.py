"""Who is acting, and how that is known."""

from dataclasses import replace
from typing import TypedDict

from crossfoot.base.failures import UsageError
from crossfoot.base.machine import login
from crossfoot.base.records import Record

LONGEST_TEXT = 5000


class Attribution(TypedDict):
    person: str
    login: str
    authenticated: str | None


class Actor(Record):
    name: str
    authenticated: str | None = None
    """How the caller knows who this is. None for a name that was only given, as with `--by`."""

    @property
    def attribution(self) -> Attribution:
        """The fields by which a ledger line says whose it is."""
        return {"person": self.name, "login": login(), "authenticated": self.authenticated}


def actor(by: Actor | str) -> Actor:
    given = Actor(name=by) if isinstance(by, str) else by
    return replace(given, name=not_blank("by", given.name))


def not_blank(option: str, text: str) -> str:
    if not text.strip():
        raise UsageError(f"--{option} cannot be blank")
    return text.strip()


def in_words(what: str, text: str) -> str:
    """A reason or a comment, as it is recorded."""
    if not any(character.isalnum() for character in text):
        raise UsageError(f"a {what} cannot be blank, or only punctuation")
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"a {what} holds at most {LONGEST_TEXT:,} characters; attach a file for more")
    # No server stores a null character.
    return text.strip().replace("\r\n", "\n").replace("\0", "\ufffd")
