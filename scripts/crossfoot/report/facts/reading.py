"""The queries of one report. They cut and shape the ledger's tables straight into the report's JSON."""

from dataclasses import dataclass
from functools import cached_property

from crossfoot.base import local
from crossfoot.base.local import Row
from crossfoot.base.sql import literal, render
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.rules import ComparedTotal
from crossfoot.ledger.runs import Run
from crossfoot.ledger.schema import table_query


@dataclass
class Reading:
    ledger: Ledger
    run: Run
    project: str

    @cached_property
    def live(self) -> Run | None:
        return self.ledger.runs.live()

    def lines(self, kind: str, entry: int | None = None) -> str:
        """A bulky kind's lines in one entry, by default the run's last, without opening every other entry's file."""
        stored = table_query(kind, f"({self.ledger.lines_in(entry or self.run.last_entry)})")
        return f"({self.ledger.withheld.shown(kind, stored)})"

    def totals(self) -> str:
        """What the run compared, whether it stored that itself or found it as an earlier run had."""
        again = self.rows("from totals_digests where entry = ? and stored_in is not null", self.run.last_entry)
        earlier = (
            f"from {self.lines('totals', row['stored_in'])} where rule = {literal(row['rule'])}" for row in again
        )
        return f"({' union all '.join([f'from {self.lines(ComparedTotal.kind)}', *earlier])})"

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        """`sql` is a query, or the name of a file beside this one."""
        if sql.endswith(".sql"):
            sql = render(f"report/facts/{sql}", lines=self.lines, totals=self.totals)
        return local.rows(self.ledger.db, sql, *parameters)

    def listing(self, sql: str, *parameters: object) -> Row:
        """The rows of a query that has a limit and counts what it would return without one as `in_all`."""
        rows = self.rows(sql, *parameters)
        counts = [row.pop("in_all") for row in rows]
        return {"count": counts[0] if counts else 0, "shown": rows}
