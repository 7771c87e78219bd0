"""What earlier entries hold of columns that have since been declared `personal`. It is stored, and never shown."""

from duckdb import DuckDBPyConnection

from crossfoot.base.privacy import WITHHELD
from crossfoot.base.sql import render
from crossfoot.ledger.schema import KINDS, table_query

# The tables in which a record's values can stand. The first are held in memory, and the others read from the files.
HELD = ("recent_events", "signed_exceptions", "signoffs", "reconciliations", "notices")
BULKY = ("bridges", "carried_items", "month_crossings", "restated_records", "failures", "totals")


class Withheld:
    def __init__(self, db: DuckDBPyConnection) -> None:
        self._db = db
        self.declared: list[tuple[list[str], list[str], int]] = []
        """The names, the rules that read none of them, and the entry before which that holds."""

    def add(self, names: list[str], spared_rules: list[str], before: int) -> None:
        self.declared.append((names, spared_rules, before))
        for table in HELD:
            self.rewrite(table)
        for kind in BULKY:
            view = KINDS[kind].table or kind
            self._db.execute(f"create or replace view {view} as {self.shown(kind, table_query(kind, 'lines'))}")

    def rewrite(self, table: str) -> None:
        if self.declared:
            self._db.execute(f"create or replace table {table} as {self.shown(table, f'from {table}')}")

    def names_since(self, entry: int) -> set[str]:
        return {name for names, _, before in self.declared if before > entry for name in names}

    def shown(self, table: str, query: str) -> str:
        """That query of a table's lines, without the values."""
        for names, spared_rules, before in self.declared if table in (*HELD, *BULKY) else ():
            context = {"names": names, "spared_rules": spared_rules, "before": before, "withheld": WITHHELD}
            query = render("ledger/sql/withhold.sql", table=table, lines=query, **context)
        return query
