"""What stands in, in scratch space, for each name that a bare `dbt build` would read or write."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from crossfoot.base.sql_statements import PART, Statement, Token
from crossfoot.store.workspace import Workspace


class Name(NamedTuple):
    database: str
    schema: str
    name: str

    def lower(self) -> "Name":
        return Name(*(part.lower() for part in self))


@dataclass(frozen=True)
class StandIn:
    private: Name
    node: str | None = None
    """The node that builds it. It has none if it is a source's, or a hook's."""


class StandIns:
    def __init__(self, workspace: Workspace, database: str) -> None:
        self._workspace = workspace
        self.database = database
        self._search_path = workspace.search_path()
        self._attached = workspace.attached()
        self.is_shared = workspace.shares_its_database
        self._places: dict[tuple[str, str], tuple[str, str]] = {}
        self._temporary: set[str] = set()
        self.tables: dict[Name, StandIn] = {}
        """By the original's name and by the private one, in lower case."""
        self.functions: dict[Name, StandIn] = {}

    def place(self, database: str, schema: str) -> tuple[str, str]:
        if (database, schema) not in self._places:
            self._places[database, schema] = self._workspace.place(database, schema)
        return self._places[database, schema]

    def add(self, original: Name, stand_in: StandIn, is_function: bool = False) -> None:
        known = self.functions if is_function else self.tables
        for name in (original, stand_in.private):
            known.setdefault(name.lower(), stand_in)

    def follow(self, statement: Statement) -> None:
        """Take note of what a statement does to the meaning of later names."""
        if statement.is_temporary:
            self._temporary |= {target.parts[-1] for target in statement.targets}
        elif statement.verb == "attach" and statement.texts and statement.texts[0].value != ":memory:":
            self._attached.add(statement.attaches_as)
        elif statement.verb == "use" or (statement.verb == "set" and "search_path" in statement.words):
            named = [part.strip('"') for word in statement.words[1:] for part in PART.findall(word)]
            self._search_path = list(dict.fromkeys(self._search_path + named))
        elif statement.verb == "create" and statement.kind in ("table", "view") and not self.is_shared:
            for target in filter(self.is_private, statement.targets):
                for name in islice(self.meanings(target), 1):
                    self.add(name, StandIn(name))

    def add_copy(self, token: Token, is_function: bool) -> None:
        for original in islice(self.meanings(token), 1):
            if self.is_shared:
                private = Name(*self.place(original.database, original.schema), original.name)
            else:
                # On DuckDB, the node's open transaction would not see a schema that is made now.
                private = Name(self.database, "main", ".".join(original))
            self.add(original, StandIn(private), is_function)

    def meanings(self, token: Token) -> Iterator[Name]:
        """What a name in SQL could stand for, the likeliest first."""
        *place, name = token.parts
        if len(place) == 2:
            yield Name(place[0], place[1], name)
        elif place and place[0] in self._attached:
            yield Name(place[0], "main", name)
        elif place or name not in self._temporary:
            for schema in place[:1] or self._search_path:
                yield Name(self.database, schema, name).lower()

    def find(self, token: Token, known: dict[Name, StandIn]) -> StandIn | None:
        return next((known[name] for name in self.meanings(token) if name in known), None)

    def is_private(self, token: Token) -> bool:
        """Whether what this names goes when the scratch space does."""
        parts = token.parts
        if not self.is_shared:
            return parts[0] not in self._attached
        is_temporary = parts[-1] in self._temporary and parts[:-1] in ((), ("pg_temp",))
        return is_temporary or any(schema in parts for _, schema in self._places.values())

    def real_schemas(self) -> dict[str, str]:
        """Each private schema whose name is made up for this run, and the schema that it stands in for."""
        return {private: real for (_, real), (_, private) in self._places.items() if self.is_shared}
