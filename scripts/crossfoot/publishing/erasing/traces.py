"""Find one record's values in any table, in SQL that every engine runs. No query has a value in its text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.sql import identifier, literal, render
from crossfoot.store.connection import Connection

# Shorter values, such as an initial or an age, are anybody's.
SHORTEST_TELLING = 4
BETWEEN_WORDS = ",;:<>()[]{}\"'/|\t\n\r"
HAS_A_TEXT = ("varchar", "tinyint", "smallint", "integer", "bigint", "decimal", "date", "timestamp", "boolean")


@dataclass(frozen=True)
class Table:
    relation: str
    types: dict[str, str]


@dataclass(frozen=True)
class Traces:
    connection: Connection
    db: DuckDBPyConnection
    key: Mapping[str, str | None]
    values: str
    """The relation of the record's values, as `words`. One `is_telling` if no other record of its dataset has it."""

    def table(self, relation: str) -> Table:
        types = self.connection.column_types(relation, self.db)
        return Table(relation, {name: local.declared_type(kind) for name, kind in types.items()})

    def _text(self, table: Table, name: str) -> str:
        kind = table.types[name]
        is_plain = kind.startswith(HAS_A_TEXT) and not kind.endswith("]")
        value = f"stored.{identifier(name)}"
        return self.connection.text(value, kind) if is_plain else f"cast({value} as varchar)"

    def words(self, table: Table, name: str) -> str:
        """With a space round each word, so that `ann@example.org` is not found in `joann@example.org`."""
        spaced = f"translate(lower({self._text(table, name)}), {literal(BETWEEN_WORDS)}, '{' ' * len(BETWEEN_WORDS)}')"
        return f"(' ' || trim(replace({spaced} || ' ', '. ', ' ')) || ' ')"

    def has_the_key(self, table: Table, holders: Mapping[str, Sequence[str]]) -> str:
        """`holders` are the columns that may hold each part of the key."""
        parts = [
            " or ".join(f"{self._text(table, name)} is not distinct from {literal(text)}" for name in holders[part])
            for part, text in self.key.items()
        ]
        return " and ".join(f"({part or 'false'})" for part in parts)

    def holds(self, table: Table, name: str, *, telling: bool = False) -> str:
        found = f"strpos({self.words(table, name)}, erased.words) > 0" + " and erased.is_telling" * telling
        return f"exists (select 1 from {self.values} as erased where {found})"

    def collect(
        self, stored: Sequence[tuple[Table, str, Collection[str]]], standing: Table | None, personal: Sequence[str]
    ) -> None:
        """Fill `values` from tables that have the record, each with SQL for its rows and its personal columns."""
        own = [
            f"select {self.words(table, name)} as words from {table.relation} as stored where {is_its_row}"
            for table, is_its_row, columns in stored
            for name in columns
        ]
        others = []
        if standing:
            is_another = f"not ({self.has_the_key(standing, {part: [part] for part in self.key})})"
            others = [
                f"select {self.words(standing, name)} as words from {standing.relation} as stored where {is_another}"
                for name in personal
            ]
        query = render("publishing/erasing/values.sql", own=own, others=others, shortest=SHORTEST_TELLING)
        self.connection.create_table(self.values, query)

    def telling_values(self) -> list[str]:
        return [
            row["words"].strip() for row in self.connection.query(f"select words from {self.values} where is_telling")
        ]

    def columns_holding(self, table: Table) -> list[str]:
        texts = [name for name, kind in table.types.items() if kind == "varchar"]
        return [name for name in texts if self.count(table, self.holds(table, name, telling=True))]

    def count(self, table: Table, condition: str) -> int:
        return int(
            self.connection.query(f"select count(*) as n from {table.relation} as stored where {condition}")[0]["n"]
        )

    def without_them(
        self,
        table: Table,
        personal: Collection[str],
        its_own: Collection[str],
        has_the_key: str,
        is_surely_the_key: bool,
    ) -> str | None:
        """A query for the table as it must become, or None if it has nothing of the record.

        In the record's rows, the columns that are made from `its_own` go. In a row that has one of its telling values,
        each `personal` cell with any of its values goes. Where another table's key may have the same name, a row is the
        record's only if it also has one of its values.
        """
        if not personal:
            return None
        query = render(
            "publishing/erasing/without_them.sql",
            table=table,
            personal={name: (self.holds(table, name), self.holds(table, name, telling=True)) for name in personal},
            its_own=its_own,
            has_the_key=has_the_key,
            is_surely_the_key=is_surely_the_key,
        )
        columns = ", ".join(map(identifier, table.types))
        (found,) = self.connection.query(f"select count(*) as n from ({query}) as cleared where _is_cleared")
        return f"select {columns} from ({query}) as cleared" if found["n"] else None
