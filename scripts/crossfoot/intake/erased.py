"""Keep what was erased from coming back with a row that is sent or read again."""

from collections.abc import Iterator

from crossfoot.base.failures import Failure
from crossfoot.base.sql import identifier, literal
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import meanings
from crossfoot.intake.feed_receipt import Intake
from crossfoot.intake.history import History
from crossfoot.ledger.remedies import ErasedRecord


def records_of(history: History, dataset: Dataset) -> list[ErasedRecord]:
    erasures = history.remedies(dataset.feed).erasures
    return [each.record for each in erasures if each.record and each.subject == dataset.name]


def columns_of(record: ErasedRecord, dataset: Dataset) -> list[str]:
    """Those that went, and any personal one that has been added or renamed since."""
    went = [
        column.name for column in dataset.columns if column.name in record["columns"] and column.name not in dataset.key
    ]
    return sorted({*went, *({*dataset.personal} - {*record["spared"]})})


def is_the_record(record: ErasedRecord, values: dict[str, str], types: dict[str, str]) -> str:
    """SQL for embedded DuckDB. A reread may have given a part of the key another type, as from `007` to 7."""
    return " and ".join(
        f"{values[name]} is null"
        if text is None
        else f"(try_cast({values[name]} as {record['types'][name]}) = {literal(text)} "
        f"or {values[name]} = try_cast({literal(text)} as {types[name]}))"
        for name, text in record["key"].items()
    )


def clear(intake: Intake, dataset: Dataset, table: str) -> Iterator[Failure]:
    """In the rows that have just been read."""
    types = {column.name: column.data_type for column in dataset.columns}
    for record in records_of(intake.history, dataset):
        if lost := sorted(record["key"].keys() - types.keys()):
            yield Failure("SCHEMA_MISMATCH", f"a record was erased by its {lost[0]}, so that column must stay declared")
        elif cleared := ", ".join(f"{identifier(name)} = null" for name in columns_of(record, dataset)):
            condition = is_the_record(record, {name: identifier(name) for name in types}, types)
            intake.db.execute(f"update {table} set {cleared} where {condition}")


def left_behind(history: History, feed: Feed) -> Iterator[str]:
    """Of each record that was erased before one of its columns was declared `personal`."""
    for dataset in feed.datasets:
        latest = {str(record["key"]): record for record in records_of(history, dataset)}
        for record in latest.values():
            if columns := [name for name in dataset.personal if name in record["spared"]]:
                key = " ".join(f"--key {name}={value or ''}" for name, value in record["key"].items())
                command = f"crossfoot erase {dataset.label} {key}"
                yield f"{', '.join(columns)} is still stored of a record that was erased. Run `{command}`"


def lost_by_a_reread(history: History, feed: Feed) -> Iterator[str]:
    """Why today's declaration would no longer find a record that was erased."""
    declared = {dataset.name: dataset for dataset in feed.datasets}
    for erasure in history.remedies(feed.name).erasures:
        if not (dataset := declared.get(erasure.subject)):
            yield f"A record of {erasure.subject} was erased, and would come back. Keep that dataset's name"
            continue
        stored = history.shapes[dataset.label]["columns"]
        for column in (each for each in dataset.columns if erasure.record and each.name in erasure.record["key"]):
            then, now = stored[column.name]["reading"], meanings.of_column(column, feed.timezone)
            if any(then[name] != now[name] for name in ("expression", "from_file_name", "constant")) or (
                meanings.headers(then) and not meanings.shares_a_source(then, now)
            ):
                yield f"A record was erased by its {column.name}. Keep that column as it was read, and add a new one"
