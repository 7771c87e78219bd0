"""Reading the whole sample file by its draft, so that the user sees at once what the guesses come to."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from crossfoot.base.money import Places
from crossfoot.base.sql import identifier, literal
from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.settings import parse
from crossfoot.drafting.drafts import Draft
from crossfoot.intake.reader import DeliveredFile, read


@dataclass(frozen=True)
class Trial:
    rows: int
    totals: list[dict[str, object]]
    """The sum of each money column but a balance, by currency."""
    problems: list[str]


def try_out(db: DuckDBPyConnection, draft: Draft, file: DeliveredFile, timezone: str) -> Trial:
    columns = [parse(Column, c.settings, c.name, name=c.name, data_type=c.data_type) for c in draft.columns]
    dataset = parse(Dataset, draft.dataset_block.settings, file.name, feed=draft.feed, name=draft.name, columns=columns)
    reading = read(db, dataset, [file], {}, timezone, Places(), "main", "trial")
    if reading.failures:
        return Trial(reading.rows, [], [failure.message for failure in reading.failures])
    totals: list[dict[str, object]] = []
    for column in (dataset.column(one.name) for one in draft.columns if one.is_summed):
        amount = identifier(column.name)
        currency = identifier(column.currency_column) if column.currency_column else literal(column.currency)
        rows = f"trial where {amount} is not null and {currency} is not null"
        query = f"select {currency}, sum({amount}) from {rows} group by 1 order by 1"
        totals += [
            {"column": column.name, "currency": code, "sum": sum_} for code, sum_ in db.execute(query).fetchall()
        ]
    if draft.is_from_part and (line := _last_line_if_a_sum(db, draft)):
        return Trial(
            reading.rows, [], [f"{file.name}, line {line}: it is the sum of the rows above, so it may be a total"]
        )
    return Trial(reading.rows, totals, [])


def _last_line_if_a_sum(db: DuckDBPyConnection, draft: Draft) -> int | None:
    for amount in (identifier(column.name) for column in draft.columns if column.is_summed):
        last = f"arg_max_null({amount}, _line)"
        query = f"select max(_line) from trial having {last} <> 0 and 2 * {last}::hugeint = sum({amount})"
        if found := db.execute(query).fetchall():
            return int(found[0][0])
    return None
