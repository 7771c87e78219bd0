"""What people say of an exception or a period, and the files that they attach."""

from collections.abc import Sequence

from crossfoot.ledger.tables import Line, Queries


class Comment(Line):
    kind = "comments"
    domain: str
    about: str
    """An exception's key, or a period of the domain."""
    text: str | None
    file_name: str | None = None
    file_digest: str | None = None
    """Its SHA-256, under which it is stored."""
    file_size: int | None = None
    person: str
    login: str
    authenticated: str | None


class Comments(Queries):
    def on_exceptions(self, keys: Sequence[str]) -> list[Comment]:
        """Under whatever domain each then had."""
        return self._all(Comment, "from comments where list_contains(?, about) order by entry", list(keys))

    def on_period(self, domain: str, period: str) -> list[Comment]:
        return self._all(Comment, "from comments where domain = ? and about = ? order by entry", domain, period)

    def with_files(self, entry: int | None = None) -> list[Comment]:
        query = "from comments where file_digest is not null and coalesce(entry = ?, true) order by entry"
        return self._all(Comment, query, entry)
