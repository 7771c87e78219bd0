"""Which cells of a kept table are the record's.

Names cannot say: a sale's `id` and a customer's are both `id`, and `name` may be the buyer's or the seller's. So the
table's other rows prove it. `customer_id` is the key of `email` if, row after row, `email` is that customer's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from crossfoot.base.sql import render
from crossfoot.publishing.erasing.traces import Table, Traces, akin

Key = tuple[str, ...]
"""A column for each part of the dataset's key."""
MOST_KEYS_TRIED = 12
# In a column that unites several datasets, this much of it shows that ours is one.
SHARE_OF_A_UNION = 0.25


@dataclass(frozen=True)
class Columns:
    """What the project's SQL says of a table's columns."""

    derived: Sequence[str]
    """Those that may be made from the dataset's personal ones."""
    shared: Sequence[str]
    """Those of them that may be made from another's instead."""
    key_holders: Mapping[str, Sequence[str]]
    is_of_the_dataset_alone: bool


@dataclass(frozen=True)
class Cells:
    conditions: dict[str, str]
    """For each column, SQL for where it is to be emptied."""
    has_no_key: bool


def cells_of_the_record(traces: Traces, table: Table, columns: Columns) -> Cells:
    candidates = [*islice(product(*(columns.key_holders[part] for part in traces.key)), MOST_KEYS_TRIED)]
    keys_of = _keys_of_columns(traces, table, columns.derived, candidates)

    def has(keys: Sequence[Key]) -> str:
        holders = ({part: [name] for part, name in zip(traces.key, key, strict=True)} for key in keys)
        return "(" + " and ".join(traces.has_the_key(table, each) for each in holders) + ")"

    conditions = {name: has(keys) for name, keys in keys_of.items()}
    shares = {name: _share_of_known_values(traces, table, name) for name in columns.derived if name not in keys_of}
    telling = {
        name: traces.holds_a_telling_value(
            table, name, and_no_namesakes=name in columns.shared and share < SHARE_OF_A_UNION
        )
        for name, share in shares.items()
    }
    is_told = "(" + (" or ".join(telling.values()) or "false") + ")"
    keys = {tuple(keys) for keys in keys_of.values()}
    if not keys and columns.is_of_the_dataset_alone and len(candidates) == 1:
        keys = {tuple(candidates)}
    # With two keys, as a buyer's and a referrer's, nothing says whose a hash is.
    is_its_row = has(next(iter(keys))) if len(keys) == 1 else "false" if keys else is_told
    for name, share in shares.items():
        conditions[name] = f"{telling[name]} or ({is_told} and {traces.is_akin(table, name)})"
        is_worked_out = not share and name not in columns.shared
        if is_worked_out or (columns.is_of_the_dataset_alone and not keys_of):
            conditions[name] += f" or {is_its_row}"
    return Cells(conditions, has_no_key=not keys and bool(traces.count(table, "true")))


def _keys_of_columns(
    traces: Traces, table: Table, derived: Sequence[str], candidates: list[Key]
) -> dict[str, list[Key]]:
    """For each column that has one, the key that it agrees with best or, where that is a tie, all of those."""
    shares: dict[str, dict[Key, float]] = {name: {} for name in derived}
    for key in candidates:
        query = render(
            "publishing/erasing/agreement.sql",
            relation=table.relation,
            key=[traces.text(table, name) for name in key],
            columns=[traces.words(table, name) for name in derived],
            known=traces.known,
            akin=akin("cells.words", "known.words"),
        )
        found = traces.connection.query(query)
        # Most people's country agrees with anybody's key.
        if any(row["telling_share"] > 0.5 for row in found):
            for row in (row for row in found if row["share"] > 0.5):
                shares[derived[row["place"]]][key] = row["share"]
    return {name: [key for key in own if own[key] == max(own.values())] for name, own in shares.items() if own}


def _share_of_known_values(traces: Traces, table: Table, name: str) -> float:
    cells = f"select distinct {traces.words(table, name)} as words from {table.relation} as stored"
    is_known = f"case when words in (select words from {traces.known}) then 1e0 else 0e0 end"
    (found,) = traces.connection.query(
        f"select avg({is_known}) as share from ({cells}) as cells where length(trim(words)) > 0"
    )
    return float(found["share"] or 0)
