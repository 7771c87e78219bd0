"""The read guard's second half: reads of a dataset that show only in the SQL that a node compiles or runs."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from crossfoot.base.failures import Failure
from crossfoot.dbt_bridge.catalogue import GATE_MODELS, READ_GUARD, Catalogue
from crossfoot.dbt_bridge.results import BuildResults
from crossfoot.publishing.build.isolation import Isolation
from crossfoot.store.connection import Connection

GUARDED = re.compile(r"/\* crossfoot (current|past|history) (.+?) \*/.*?/\* crossfoot end \*/", re.DOTALL)
OWN_NODES = (*GATE_MODELS, "model.crossfoot.crossfoot_lateness")


def unguarded_reads(
    connection: Connection,
    catalogue: Catalogue,
    results: BuildResults,
    statements: Mapping[str, list[str]],
    isolation: Isolation,
) -> dict[tuple[str, str | None], Failure]:
    """One failure for each node and dataset, whichever half of the guard found it."""
    found: dict[tuple[str, str | None], Failure] = {}
    if results.status(READ_GUARD) in ("fail", "warn"):
        for row in connection.query(f"select * from {catalogue.nodes[READ_GUARD].relation_name}"):
            found[row["node"], row["dataset"]] = Failure("UNGUARDED_READ", row["message"], row["dataset"])
    for node, failure in _in_the_sql_that_ran(catalogue, statements, isolation):
        found.setdefault((node, failure.dataset), failure)
    return found


def _in_the_sql_that_ran(
    catalogue: Catalogue, statements: Mapping[str, list[str]], isolation: Isolation
) -> Iterator[tuple[str, Failure]]:
    dialect = catalogue.project.target.adapter
    nodes = catalogue.of_type("model", "seed", "snapshot", "test", "operation")
    for node in (*nodes, *catalogue.manifest.functions.values()):
        if node.unique_id in OWN_NODES or getattr(node, "test_metadata", None):
            continue
        sql = compiled = getattr(node, "compiled_code", None) or ""
        # An ephemeral model is compiled into its readers, and answers for itself.
        for injected in getattr(node, "extra_ctes", []):
            sql = sql.replace(injected.sql, " crossfoot_injected as (select 1)")
        besides = [
            text for text in statements.get(node.unique_id, []) if not compiled.strip() or compiled.strip() not in text
        ]
        queries = [GUARDED.sub("crossfoot_guarded", text) for text in (sql, *besides)]
        for label, names in isolation.names.items():
            dataset = catalogue.datasets[label]
            if any(_reads(query, names, dialect) or dataset.table in query for query in queries):
                call = f"source('{dataset.feed}', '{dataset.name}')"
                message = (
                    f"{node.name} ({node.original_file_path}) reads {label} other than through the macro, so a "
                    "corrected record would count twice. Replace each such read with "
                    f"crossfoot.current_version({call}) "
                    f"or, for history, crossfoot.history({call}, reason='...')"
                )
                yield node.unique_id, Failure("UNGUARDED_READ", message, dataset.name, dataset.feed)


def _takes_no_rows(query: Any) -> bool:
    limit = query.args.get("limit")
    return bool(limit and limit.expression and limit.expression.name == "0")


def _reads(sql: str, names: set[tuple[str, str]], dialect: str) -> bool:
    spellings = "|".join(
        rf'{re.escape(schema)}"?\s*(?:/\*.*?\*/\s*)*\.\s*"?{re.escape(table)}' for schema, table in names
    )
    mention = re.compile(rf"(?<!\w)(?:{spellings})(?!\w)", re.IGNORECASE | re.DOTALL)
    if not mention.search(sql):
        return False

    # A mention may be a comment, a label, or a column of an alias. Parsing is slow, so only these models pay for it.
    import sqlglot
    from sqlglot import exp

    try:
        trees = [tree for tree in sqlglot.parse(sql, read=dialect) if tree and not _takes_no_rows(tree)]
    except sqlglot.errors.SqlglotError:
        return True
    # Asking for a table's columns reads no row. A table function such as query_table() takes the name as text.
    tables = (table for tree in trees for table in tree.find_all(exp.Table) if not table.find_ancestor(exp.Describe))
    return any(isinstance(tree, exp.Command) for tree in trees) or any(
        mention.search(table.sql(dialect, comments=False)) for table in tables
    )
