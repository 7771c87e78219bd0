"""Find one record's values in any table, in SQL that every engine runs. No query has a value in its text."""

import html
import re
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
    """Every expression here calls it `stored`."""

    relation: str
    types: dict[str, str]


@dataclass(frozen=True)
class Traces:
    connection: Connection
    db: DuckDBPyConnection
    key: Mapping[str, str | None]
    schema: str

    @property
    def values(self) -> str:
        """The record's values, as `words`. One `is_telling` if no other record of its dataset has it."""
        return identifier(self.schema, "erased_values")

    @property
    def known(self) -> str:
        """Every record's values, with its key as `key_1`, `key_2`..., and whether it alone has each."""
        return identifier(self.schema, "known_values")

    def table(self, relation: str) -> Table:
        types = self.connection.column_types(relation, self.db)
        return Table(relation, {name: local.declared_type(kind) for name, kind in types.items()})

    def text(self, table: Table, name: str) -> str:
        kind = table.types[name]
        is_plain = kind.startswith(HAS_A_TEXT) and not kind.endswith("]")
        value = f"stored.{identifier(name)}"
        return self.connection.text(value, kind) if is_plain else f"cast({value} as varchar)"

    def words(self, table: Table, name: str) -> str:
        """With a space round each word, so that `ann@example.org` is not found in `joann@example.org`."""
        spaced = f"translate(lower({self.text(table, name)}), {literal(BETWEEN_WORDS)}, '{' ' * len(BETWEEN_WORDS)}')"
        return f"(' ' || trim(replace({spaced} || ' ', '. ', ' ')) || ' ')"

    def has_the_key(self, table: Table, holders: Mapping[str, Sequence[str]]) -> str:
        """`holders` are the columns that may hold each part of the key."""
        parts = [
            " or ".join(f"{self.text(table, name)} is not distinct from {literal(text)}" for name in holders[part])
            for part, text in self.key.items()
        ]
        return "(" + " and ".join(f"({part or 'false'})" for part in parts) + ")"

    def holds_a_telling_value(self, table: Table, name: str, *, and_no_namesakes: bool = False) -> str:
        """Another dataset's people may share a name or a birthday with it, but hardly an address or a long text."""
        found = f"erased.is_telling and strpos({self.words(table, name)}, erased.words) > 0"
        if and_no_namesakes:
            found += " and (strpos(erased.words, '@') > 0 or length(erased.words) > 24)"
        return f"exists (select 1 from {self.values} as erased where {found})"

    def is_a_telling_value(self, table: Table, name: str) -> str:
        return f"coalesce({self.words(table, name)} in (select words from {self.values} where is_telling), false)"

    def is_anothers(self, table: Table, name: str) -> str:
        others = f"select words from {self.known} where words not in (select words from {self.values})"
        return f"coalesce({self.words(table, name)} in ({others}), false)"

    def is_akin(self, table: Table, name: str) -> str:
        """Whether a cell holds any of its values, or is a part of one, as a surname is."""
        return f"exists (select 1 from {self.values} as erased where {akin(self.words(table, name), 'erased.words')})"

    def collect(
        self, stored: Sequence[tuple[Table, str, Collection[str]]], standing: Table | None, personal: Sequence[str]
    ) -> None:
        """`stored` are the tables that have the record, each with SQL for its rows and its personal columns."""
        its_key = [f"cast({literal(text)} as varchar)" for text in self.key.values()]
        cells = [
            (its_key, self.words(table, name), table.relation, is_its_row)
            for table, is_its_row, columns in stored
            for name in columns
        ]
        if standing:
            keys = [self.text(standing, part) for part in self.key]
            cells += [(keys, self.words(standing, name), standing.relation, "true") for name in personal]
        self.connection.create_table(self.known, render("publishing/erasing/known.sql", cells=cells))
        context = {"known": self.known, "key": list(self.key.values()), "shortest": SHORTEST_TELLING}
        self.connection.create_table(self.values, render("publishing/erasing/values.sql", **context))

    def telling_values(self) -> list[str]:
        found = self.connection.query(f"select words from {self.values} where is_telling")
        return [words for row in found if (words := only_words(row["words"]))]

    def count_of_shared_values(self) -> int:
        return self.count(Table(self.values, {}), "not is_telling")

    def records_with_all_its_values(self) -> list[dict[str, str]]:
        """The keys of the first few, such as a customer's other orders."""
        parts = ", ".join(f"key_{place}" for place in range(1, len(self.key) + 1))
        query = (
            f"select {parts} from {self.known} where words in (select words from {self.values}) group by {parts} "
            f"having count(*) = (select count(*) from {self.values}) order by {parts} limit 100"
        )
        keys = (dict(zip(self.key, row.values(), strict=True)) for row in self.connection.query(query))
        return [key for key in keys if key != {name: text or "" for name, text in self.key.items()}]

    def columns_holding(self, table: Table) -> list[str]:
        texts = [name for name, kind in table.types.items() if kind == "varchar"]
        return [name for name in texts if self.count(table, self.holds_a_telling_value(table, name))]

    def count(self, table: Table, condition: str) -> int:
        found = self.connection.query(f"select count(*) as n from {table.relation} as stored where {condition}")
        return int(found[0]["n"])

    def emptied(self, table: Table, conditions: Mapping[str, str]) -> str | None:
        """A query for the table with each of these columns emptied where its condition holds, if any does."""
        query = render("publishing/erasing/emptied.sql", table=table, conditions=conditions)
        if not conditions or not self.count(Table(f"({query})", {}), "_is_emptied"):
            return None
        return f"select {', '.join(map(identifier, table.types))} from ({query}) as emptied"


def akin(cell: str, value: str) -> str:
    """A login is a part of an address, and a year of a date."""
    parts = f"translate({value}, '@-', '  ')"
    return f"(strpos({cell}, {value}) > 0 or strpos({value}, {cell}) > 0 or strpos({parts}, {cell}) > 0)"


def only_words(text: str) -> str:
    """So that `O'Rourke` and `Müller` are found however HTML, JSON or Markdown has written them."""
    unescaped = re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), html.unescape(text))
    return " ".join(re.findall(r"[^\W_]+", unescaped.replace("\u2060", "").lower()))
