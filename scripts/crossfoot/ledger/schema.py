"""What the ledger holds. An entry is a set of lines that were written together, and each kind is read as a table."""

from crossfoot.base.sql import render
from crossfoot.ledger import (
    chain,
    comments,
    currencies,
    deliveries,
    exceptions,
    matches,
    positions,
    releases,
    remedies,
    rules,
    runs,
    signoffs,
)
from crossfoot.ledger.tables import Line, body_of
from crossfoot.store.lines import local_kind_query

FORMAT = 2
SUBJECTS = (
    chain, runs, deliveries, currencies, rules, exceptions, releases, positions, signoffs, matches, comments, remedies,
)  # fmt: skip
KINDS: dict[str, type[Line]] = {
    line.kind: line
    for subject in SUBJECTS
    for line in vars(subject).values()
    if isinstance(line, type) and issubclass(line, Line) and line is not Line
}
FIELDS = {kind: body_of(line) for kind, line in KINDS.items()}
TABLES = {line.table or kind: (kind, FIELDS[kind]) for kind, line in KINDS.items()}
VIEWS = (
    "totals",
    "runs",
    "deliveries",
    "rules",
    "exceptions",
    "positions",
    "unrevoked_signoffs",
    "restatements",
    "signoff_states",
)


def view_queries(prefix: str = "") -> dict[str, str]:
    """The current state of things, in SQL that every engine runs, in the order in which they can be created."""
    return {name: render(f"ledger/views/{name}.sql", ledger=prefix) for name in VIEWS}


def table_query(kind: str, lines: str) -> str:
    return local_kind_query(kind, FIELDS[kind], lines)
