"""Which cells of a kept table are the record's.

Names cannot say: a sale's `id` and a customer's are both `id`, and `name` may be the buyer's or the seller's. So the
table's other rows prove it. `customer_id` is the key of `email` if, row after row, `email` is that customer's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from crossfoot.base.sql import identifier, render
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
    sure_key: Key | None
    """The dataset's own, where the table is made from nothing else."""


@dataclass(frozen=True)
class Cells:
    conditions: dict[str, str]
    """For each column, SQL for where it is to be emptied."""
    in_doubt: list[str]
    """The columns that may still have something of the record afterwards."""


def cells_of_the_record(traces: Traces, table: Table, columns: Columns) -> Cells:
    candidates = [*islice(product(*(columns.key_holders[part] for part in traces.key)), MOST_KEYS_TRIED)]
    keys_of = _keys_of_columns(traces, table, columns.derived, candidates)

    def has(keys: Sequence[Key], joined_by: str = " and ") -> str:
        holders = ({part: [name] for part, name in zip(traces.key, key, strict=True)} for key in keys)
        return "(" + (joined_by.join(traces.has_the_key(table, each) for each in holders) or "false") + ")"

    # In a union, the same key may be another dataset's.
    conditions = {
        name: has(keys) + (f" and {traces.is_akin(table, name)}" if name in columns.shared else "")
        for name, keys in keys_of.items()
    }
    shares = {name: _share_of_known_values(traces, table, name) for name in columns.derived if name not in keys_of}
    telling = {
        name: traces.holds_a_telling_value(
            table, name, and_no_namesakes=name in columns.shared and share < SHARE_OF_A_UNION
        )
        for name, share in shares.items()
    }
    is_told = "(" + (" or ".join(telling.values()) or "false") + ")"
    keys = {tuple(keys) for keys in keys_of.values()} or ({(columns.sure_key,)} if columns.sure_key else set())
    # With two keys, as a buyer's and a referrer's, nothing says whose a hash is.
    is_its_row = has(next(iter(keys))) if len(keys) == 1 else "false" if keys else is_told
    doubts = {}
    for name, share in shares.items():
        conditions[name] = f"{telling[name]} or ({is_told} and {traces.is_akin(table, name)})"
        if (not share and name not in columns.shared) or (columns.sure_key and not keys_of):
            conditions[name] += f" or {is_its_row}"
        if not keys:
            doubts[name] = "true"
        elif share:
            doubts[name] = f"{has(candidates, ' or ')} and {traces.is_akin(table, name)}"
        elif name not in columns.shared:
            doubts[name] = has([key for tied in keys for key in tied], " or ")
    left = {
        n: f"stored.{identifier(n)} is not null and ({doubt}) and not ({conditions[n]})" for n, doubt in doubts.items()
    }
    return Cells(conditions, [name for name, condition in left.items() if traces.count(table, condition)])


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
        # Most people's country agrees with anybody's key. So shared values prove nothing, unless the columns are
        # named for each other, as `referrer` and `referrer_id` are.
        is_proved = any(row["telling_share"] > 0.5 for row in found)
        for row in found:
            name = derived[row["place"]]
            is_its_own = row["share"] == 1 and key[0].lower().startswith(name.lower().partition("_")[0] + "_")
            if is_its_own or (is_proved and row["share"] > 0.5):
                shares[name][key] = row["share"]
    return {name: [key for key in own if own[key] == max(own.values())] for name, own in shares.items() if own}


def _share_of_known_values(traces: Traces, table: Table, name: str) -> float:
    cells = f"select distinct {traces.words(table, name)} as words from {table.relation} as stored"
    is_known = f"case when words in (select words from {traces.known}) then 1e0 else 0e0 end"
    (found,) = traces.connection.query(
        f"select avg({is_known}) as share from ({cells}) as cells where length(trim(words)) > 0"
    )
    return float(found["share"] or 0)
