"""Keep what was erased from coming back with a row that is sent or read again."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from crossfoot.base import local
from crossfoot.base.failures import UsageError
from crossfoot.base.sql import identifier
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import meanings
from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.intake.history import History
from crossfoot.ledger.remedies import ErasedKey, ErasedRecord


def erasures(history: History, dataset: Dataset) -> Iterator[tuple[int, ErasedRecord]]:
    """Each by its entry. A column that has since been declared on an erased cell is one of those that went."""
    for erasure in history.remedies(dataset.feed).erasures:
        if (record := erasure.record) and erasure.subject == dataset.name:
            # A replay of the first run knows of later erasures, and of nothing that was stored.
            is_known = history.had_a_shape_before(erasure.entry, dataset)
            then = history.shape_after(erasure.entry, dataset)["columns"] if is_known else {}
            cells = [then[name]["reading"] for name in record["columns"] if name in then]
            renamed = [
                column.name
                for column in dataset.columns
                if column.name not in (*record["spared"], *record["columns"])
                and any(meanings.shares_a_source(cell, meanings.of_column(column, "UTC")) for cell in cells)
            ]
            yield erasure.entry, {**record, "columns": [*record["columns"], *renamed]}


def _is_found_by(key: Mapping[str, object], dataset: Dataset) -> bool:
    """A part of a wider key may be somebody else's too."""
    return key.keys() == {*dataset.key}


def records_of(history: History, dataset: Dataset, learnt: Sequence[ErasedKey] = ()) -> list[ErasedRecord]:
    """Each under all the keys of today's kind that it has, or else under the one by which it was erased."""
    records = []
    for entry, record in erasures(history, dataset):
        keyed = under_each_key(entry, record, [*history.erased_keys, *learnt])
        records += [each for each in keyed if _is_found_by(each["key"], dataset)] or [record]
    return records


def under_each_key(entry: int, record: ErasedRecord, learnt: Iterable[ErasedKey]) -> list[ErasedRecord]:
    keyed = [record]
    for each in (each for each in learnt if each.erasure == entry):
        keyed = [other for other in keyed if other["key"] not in (each.key, each.in_place_of)]
        keyed.append({**record, "key": each.key, "types": each.types})
    return keyed


def columns_of(record: ErasedRecord, dataset: Dataset) -> list[str]:
    """Those that went, and any personal one that has been added or renamed since."""
    went = [
        column.name for column in dataset.columns if column.name in record["columns"] and column.name not in dataset.key
    ]
    return sorted({*went, *({*dataset.personal} - {*record["spared"]})})


def empty(
    intake: Intake,
    dataset: Dataset,
    records: Iterable[ErasedRecord],
    table: str,
    columns: Mapping[str, str],
    types: Mapping[str, str],
) -> set[tuple[str, str]]:
    """In a table of embedded DuckDB, whose column for each of the dataset's is in `columns`, with these `types`.

    Returns each erased key that held for a key which is now written another way, and that other.
    """
    alike: dict[tuple[tuple[tuple[str, str], ...], tuple[str, ...]], list[dict[str, str | None]]] = {}
    for record in records:
        gone = tuple(columns[name] for name in columns_of(record, dataset) if name in columns)
        if gone and record["key"].keys() <= columns.keys():
            alike.setdefault((tuple((name, record["types"][name]) for name in record["key"]), gone), []).append(
                record["key"]
            )
    respelled = set()
    for (key, gone), keys in alike.items():
        erased = f"({local.as_select({name: 'varchar' for name, _ in key}, keys)}) as erased"
        parts = [(f"held.{identifier(columns[name])}", f"erased.{identifier(name)}") for name, _ in key]
        # A reread may have given a part of the key another type. 7 is `007` in whichever of the two is not text.
        kinds = [then if types[name] == "varchar" else types[name] for name, then in key]
        is_the_record = " and ".join(
            f"try_cast({now} as {kind}) is not distinct from try_cast({then} as {kind}) "
            f"and ({now} is null) = ({then} is null)"
            for (now, then), kind in zip(parts, kinds, strict=True)
        )
        cleared = ", ".join(f"{identifier(name)} = null" for name in gone)
        intake.db.execute(f"update {table} as held set {cleared} from {erased} where {is_the_record}")
        if any(types[name] == "varchar" != then for name, then in key):
            now, then = (f"concat_ws(', ', {', '.join(side)})" for side in zip(*parts, strict=True))
            others = f"select {then}, {now} from {table} as held, {erased} where {is_the_record} and {now} <> {then}"
            respelled.update(intake.db.execute(others).fetchall())
    return respelled


def clear(intake: Intake, receipt: Receipt, dataset: Dataset, table: str) -> None:
    """In the rows that have just been read."""
    types = {column.name: column.data_type for column in dataset.columns}
    found = records_of(intake.history, dataset, receipt.erased_keys)
    records = [each for each in found if _is_found_by(each["key"], dataset)]
    for then, now in sorted(empty(intake, dataset, records, table, {name: name for name in types}, types)):
        receipt.note(
            "erased",
            f"{dataset.name} {now} has empty personal columns, since it was read as {then} when that record was erased",
        )


def command_for(dataset: Dataset, key: Mapping[str, str | None]) -> str:
    parts = " ".join(f"--key {shlex.quote(f'{name}=' + (value or ''))}" for name, value in key.items())
    return f"crossfoot erase {dataset.label} {parts}"


def require_no_successor(history: History, feed: Feed) -> None:
    """An erasure holds for a dataset by its name, so the same people under another would be stored whole."""
    for erasure in history.remedies(feed.name).erasures:
        if erasure.record and erasure.subject not in (each.name for each in feed.datasets):
            for dataset in (each for each in feed.datasets if not history.had_a_shape_before(erasure.entry, each)):
                if dataset.personal or any(each.name in erasure.record["columns"] for each in dataset.columns):
                    raise UsageError(
                        f"a record of {feed.name}.{erasure.subject} was erased, and would come back if "
                        f"{dataset.name} is that dataset renamed. Put the old name back. If it is another, keep "
                        f"{erasure.subject} declared too"
                    )


def left_behind(history: History, feed: Feed) -> Iterator[str]:
    """Of each record that was erased before one of its columns was declared `personal`."""
    for dataset in feed.datasets:
        latest = {str(record["key"]): record for record in records_of(history, dataset)}
        for record in latest.values():
            if columns := [name for name in dataset.personal if name in record["spared"]]:
                command = command_for(dataset, record["key"])
                yield f"{', '.join(columns)} is still stored of a record that was erased. Run `{command}`"


def require_the_key_of_a_table(history: History, dataset: Dataset) -> None:
    """Files show which new key an erased record has. A table may have given its old one to somebody else by now."""
    for record in records_of(history, dataset) if dataset.from_table else ():
        if not _is_found_by(record["key"], dataset):
            names = ", ".join(record["key"])
            raise UsageError(
                f"a record of {dataset.label} was erased by its {names}, and under another key it could come back, or "
                f"another be emptied. Keep `key: [{names}]`, if need be by capturing a view that has it"
            )


def lost_by_a_reread(history: History, feed: Feed) -> Iterator[str]:
    """Why today's declaration would no longer find a record that was erased."""
    declared = {dataset.name: dataset for dataset in feed.datasets}
    for erasure in history.remedies(feed.name).erasures:
        if not (dataset := declared.get(erasure.subject)):
            yield f"A record of {erasure.subject} was erased, and would come back. Keep that dataset's name"
            continue
        stored = history.shapes[dataset.label]["columns"]
        if went := {*dict(erasures(history, dataset))[erasure.entry]["columns"]} & {*dataset.key}:
            yield f"A record's {min(went)} was erased, and would come back as a part of the key. Choose another key"
        # A table's later rows are found only by the key that it gives them.
        key = erasure.record["key"] if erasure.record and dataset.from_table else {}
        for column in (each for each in dataset.columns if each.name in key):
            then, now = stored[column.name]["reading"], meanings.of_column(column, feed.timezone)
            if any(then[name] != now[name] for name in ("expression", "from_file_name", "constant")) or (
                meanings.headers(then) and not meanings.shares_a_source(then, now)
            ):
                yield f"A record was erased by its {column.name}. Keep that column as it was read, and add a new one"
