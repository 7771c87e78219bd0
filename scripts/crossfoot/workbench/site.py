"""What all the requests of one workbench share."""

from datetime import timedelta
from typing import TYPE_CHECKING, cast
from urllib.parse import urlsplit

from flask import current_app

from crossfoot.base.records import digest
from crossfoot.books import Books
from crossfoot.workbench.attempts import FailedAttempts

if TYPE_CHECKING:
    from crossfoot.workbench.openid import Provider


class Site:
    def __init__(
        self, books: Books, url: str, provider: "Provider | None" = None, session_length: timedelta | None = None
    ) -> None:
        self.books, self.provider, self.session_length = books, provider, session_length
        self.sign_ins, self.attempts = books.sign_ins(), FailedAttempts()
        self.origin = "{0.scheme}://{0.netloc}".format(urlsplit(url))
        self.is_secure = url.startswith("https://")
        # A browser sends a host's cookies to all its ports, so two workbenches must not share a name.
        self.cookie = f"{'__Host-' if self.is_secure else ''}crossfoot-{digest(str(self.sign_ins.file))[:8]}"


def site() -> Site:
    return cast(Site, current_app.extensions["crossfoot"])


def books() -> Books:
    return site().books
