"""Which tables a query of the database's catalogue, such as dbt-utils' `get_relations_by_pattern`, would find."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from crossfoot.base.sql_statements import Statement

CATALOGUE = re.compile(
    r"(^|\.)(information_schema\.(tables|views|columns)|pg_(tables|views|matviews|class)|duckdb_(tables|views|columns))$"
)
SCHEMA_COLUMNS = ("table_schema", "schemaname", "nspname", "schema_name")
NAME_COLUMNS = ("table_name", "tablename", "viewname", "view_name", "matviewname", "relname")


@dataclass(frozen=True)
class Lookup:
    """Regular expressions. Where the query gives none that is understood, it is taken to find any."""

    schemas: list[str]
    names: list[str]

    def finds(self, schema: str, name: str) -> bool:
        return _matches(self.schemas, schema) and _matches(self.names, name)


def _matches(patterns: list[str], name: str) -> bool:
    return not patterns or any(re.fullmatch(pattern, name, re.IGNORECASE) for pattern in patterns)


def lookup_in(statement: Statement) -> Lookup | None:
    if not any(CATALOGUE.search(".".join(relation.parts)) for relation in statement.relations):
        return None
    lookup = Lookup(_compared_with(statement, SCHEMA_COLUMNS), _compared_with(statement, NAME_COLUMNS))
    # This asks about one table that it already has.
    return None if "regclass" in statement.words and not lookup.names else lookup


def _compared_with(statement: Statement, columns: Collection[str]) -> list[str]:
    # Without these, `lower(table_name) in ('a', 'b')` reads as `table_name in 'a' 'b'`.
    tokens = [token for token in statement.tokens if token.text.lower() not in ("(", ")", ",", "lower", "upper")]
    patterns, operator = [], None
    for before, token in pairwise(tokens):
        if token.kind != "text":
            follows_a_column = before.kind == "name" and before.parts[-1] in columns
            operator = token.text.lower() if follows_a_column else None
        elif operator in ("=", "in"):
            patterns.append(re.escape(token.value))
        elif operator in ("like", "ilike"):
            patterns.append("".join(map(_like_character, re.findall(r"\\?.", token.value))))
    return patterns


def _like_character(character: str) -> str:
    return {"%": ".*", "_": "."}.get(character) or re.escape(character[-1])
