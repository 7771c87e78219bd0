"""The lines that will make the next entry."""

from collections import defaultdict
from collections.abc import Iterable

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.machine import now
from crossfoot.base.sql import identifier, literal
from crossfoot.ledger.runs import Notice
from crossfoot.ledger.schema import FIELDS, KINDS, table_query
from crossfoot.ledger.tables import Line


class Draft:
    def __init__(self, db: DuckDBPyConnection) -> None:
        self._db = db
        db.execute("create table draft (kind varchar, run_id varchar, body varchar)")

    def add(self, lines: Iterable[Line], run_id: str | None = None) -> None:
        """Without a `run_id`, they belong to the run that the entry is sealed for."""
        by_kind = defaultdict(list)
        for line in lines:
            by_kind[type(line)].append({name.rstrip("_"): value for name, value in vars(line).items()})
        for line_type, rows in by_kind.items():
            types = {name: "varchar" if kind == "figure" else kind for name, kind in FIELDS[line_type.kind].items()}
            self.add_query(line_type, local.as_select(types, rows), run_id)

    def note(self, topic: str, message: str) -> None:
        self.add([Notice(topic=topic, message=message)])

    def add_query(self, line: type[Line], sql: str, run_id: str | None = None) -> None:
        """Add a line for each row of a query on the ledger's database, which must have all that kind's fields."""
        fields = ", ".join(
            f"{literal(name)}, cast({identifier(name)} as "
            f"{kind if kind in ('bigint', 'integer', 'boolean') else 'varchar'})"
            for name, kind in FIELDS[line.kind].items()
        )
        self._db.execute(
            f"insert into draft select '{line.kind}', {literal(run_id)}, json_object({fields}) from ({sql})"
        )

    def as_query(self, line: type[Line]) -> str:
        lines = f"(select *, 0 as entry, rowid as line, {literal(now())} as recorded_at from draft)"
        return table_query(line.kind, lines)

    def has(self, line: type[Line]) -> bool:
        return bool(self._db.execute("from draft where kind = ? limit 1", [line.kind]).fetchall())

    def discard(self, *lines: type[Line]) -> None:
        self._db.execute("delete from draft where list_contains(?, kind)", [[line.kind for line in lines]])

    def discard_of_rules(self, line: type[Line], rules: str) -> None:
        self._db.execute(f"delete from draft where kind = ? and (body ->> 'rule') in ({rules})", [line.kind])

    def discard_notices(self, *topics: str) -> None:
        wanted = "kind = 'notices' and list_contains(?, body ->> 'topic')"
        self._db.execute(f"delete from draft where {wanted}", [list(topics)])

    def discard_what_needs_a_commit(self) -> None:
        self.discard(*(line for line in KINDS.values() if line.needs_a_commit))

    def clear(self) -> None:
        self._db.execute("delete from draft")
