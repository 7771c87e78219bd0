"""Which cells of a kept table are the record's.

Names cannot say: a sale's `id` and a customer's are both `id`, and `name` may be the buyer's or the seller's. So the
table's other rows prove it. `customer_id` is the key of `email` if, row after row, `email` is that customer's.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from crossfoot.base.sql import identifier, literal, render
from crossfoot.publishing.erasing.traces import Table, Traces, akin

Key = tuple[str, ...]
"""A column for each part of the dataset's key."""
MOST_KEYS_TRIED = 12
# In a column that unites several datasets, this much of it shows that ours is one.
SHARE_OF_A_UNION = 0.25
# A cell that shows nothing of whose it is, as a hash, goes only by a key that agrees this often.
SHARE_THAT_PROVES = 0.8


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
    may_mix_records: bool
    """Whether a row may have values of two records, as of a clerk and a manager."""
    unexplained: Sequence[str] = ()
    """Those that a model remembers and no longer makes, so that nothing says what they were made from."""


@dataclass(frozen=True)
class Cells:
    conditions: dict[str, str]
    """For each column, SQL for where it is to be emptied."""
    in_doubt: list[str]
    """The columns that may still have something of the record afterwards."""


def cells_of_the_record(traces: Traces, table: Table, columns: Columns) -> Cells:
    candidates = _candidate_keys(traces, table, columns)
    agreements = _agreements(traces, table, columns.derived, candidates)
    keys_of = {name: [key for key in own if own[key] == max(own.values())] for name, own in agreements.items()}
    conditions = {}
    for name, keys in keys_of.items():
        # In a union, or by chance, the same key may be on another's value.
        by_key = f"{_has_the_key(traces, table, keys, 'and')} and {traces.is_akin(table, name)}"
        by_value = traces.holds_a_telling_value(table, name, and_no_namesakes=name in columns.shared)
        conditions[name] = f"({by_key}) or {by_value}"

    proved = {tuple(keys) for name, keys in keys_of.items() if max(agreements[name].values()) >= SHARE_THAT_PROVES}
    may_be_its = {name: _has_the_key(traces, table, keys, "and") for name, keys in keys_of.items()}
    for name, goes, doubt in _columns_without_a_key(traces, table, columns, candidates, {*keys_of}, proved):
        conditions[name], may_be_its[name] = goes, doubt
    may_be_its |= dict.fromkeys(
        columns.unexplained, _has_the_key(traces, table, candidates, "or") if candidates else "true"
    )
    left = {
        name: f"stored.{identifier(name)} is not null and ({doubt}) and not ({conditions.get(name, 'false')})"
        for name, doubt in may_be_its.items()
    }
    return Cells(conditions, [name for name, condition in left.items() if traces.count(table, condition)])


def _candidate_keys(traces: Traces, table: Table, columns: Columns) -> list[Key]:
    """Columns that are named like the key and then any other, such as `emp`, that holds the record's."""
    holders = []
    for part, text in traces.key.items():
        named = columns.key_holders[part]
        others = (
            name
            for name, kind in table.types.items()
            if name not in (*named, *columns.derived) and kind in ("varchar", "integer", "bigint")
        )
        holding = [name for name in others if traces.count(table, f"{traces.text(table, name)} = {literal(text)}")]
        holders.append([*named, *holding])
    return [*islice(product(*holders), MOST_KEYS_TRIED)]


def _has_the_key(traces: Traces, table: Table, keys: Sequence[Key], joined_by: str) -> str:
    holders = ({part: [name] for part, name in zip(traces.key, key, strict=True)} for key in keys)
    return "(" + (f" {joined_by} ".join(traces.has_the_key(table, each) for each in holders) or "false") + ")"


def _columns_without_a_key(
    traces: Traces, table: Table, columns: Columns, candidates: list[Key], keyed: set[str], proved: set[tuple[Key, ...]]
) -> Iterator[tuple[str, str, str]]:
    """Each with SQL for the cells that go, and for those that may be the record's.

    A column with none of the dataset's own values is worked out, as a hash is, and so goes with the record's row.
    """
    shares = {name: _share_of_known_values(traces, table, name) for name in columns.derived if name not in keyed}
    if not shares:
        return
    telling = {}
    for name, share in shares.items():
        may_be_a_namesakes = name in columns.shared and share < SHARE_OF_A_UNION
        telling[name] = traces.holds_a_telling_value(table, name, and_no_namesakes=may_be_a_namesakes)
    # A row that also names somebody else, as a manager and a clerk, may be theirs in its other cells.
    names_another = " or ".join(traces.is_anothers(table, name) for name in columns.derived)
    is_told = f"(({' or '.join(telling.values())}) and not ({names_another}))"

    proved = proved or ({(columns.sure_key,)} if columns.sure_key else set())
    if columns.may_mix_records or len(proved) > 1:
        # Nothing says whose a hash is.
        is_its_row = "false"
    else:
        is_its_row = _has_the_key(traces, table, next(iter(proved)), "and") if proved else is_told

    for name, share in shares.items():
        is_akin, is_worked_out = traces.is_akin(table, name), not share and name not in columns.shared
        goes = f"{telling[name]} or ({is_told} and {is_akin})"
        if is_worked_out or (columns.sure_key and not keyed and name not in columns.shared):
            goes += f" or {is_its_row}"
        if not proved or columns.may_mix_records:
            yield name, goes, "true"
        else:
            in_its_rows = _has_the_key(traces, table, [key for tied in proved for key in tied], "or")
            yield name, goes, f"{in_its_rows} or ({_has_the_key(traces, table, candidates, 'or')} and {is_akin})"


def _agreements(
    traces: Traces, table: Table, derived: Sequence[str], candidates: list[Key]
) -> dict[str, dict[Key, float]]:
    """For each column that mostly agrees with any key, the share of its cells that agree with each."""
    shares: dict[str, dict[Key, float]] = {name: {} for name in derived}
    for key in candidates if derived else ():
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
        # named for each other, as `referrer` and `referrer_id` are, or the key has the dataset's own name for it,
        # which says more than `id` does.
        is_proved = any(row["telling_share"] > 0.5 for row in found)
        for row in found:
            name = derived[row["place"]]
            is_its_own = row["share"] == 1 and key[0].lower().startswith(name.lower().partition("_")[0] + "_")
            is_named_alike = key == tuple(traces.key) and "_" in key[0] and row["share"] >= SHARE_THAT_PROVES
            if is_its_own or is_named_alike or (is_proved and row["share"] > 0.5):
                shares[name][key] = row["share"]
    return {name: own for name, own in shares.items() if own}


def _share_of_known_values(traces: Traces, table: Table, name: str) -> float:
    cells = f"select distinct {traces.words(table, name)} as words from {table.relation} as stored"
    is_known = f"case when words in (select words from {traces.known}) then 1e0 else 0e0 end"
    (found,) = traces.connection.query(
        f"select avg({is_known}) as share from ({cells}) as cells where length(trim(words)) > 0"
    )
    return float(found["share"] or 0)
