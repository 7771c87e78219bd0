"""Capture the tables that another loader overwrites.

A capture holds the rows that the replica lacks, the keys of the stored rows that the table lacks, and the whole table's
count and sums. One statement gives all three, so they are of one moment. No time is trusted to find a change.
"""

import re
import shutil
from collections import defaultdict
from datetime import UTC, date, datetime, time
from pathlib import Path

from crossfoot.base import local
from crossfoot.base.failures import EngineError, Failure
from crossfoot.base.machine import now
from crossfoot.base.money import Places
from crossfoot.base.privacy import without_values
from crossfoot.base.sql import identifier, literal, render
from crossfoot.declarations.captures import COUNT, DELETED, GONE, MAY_BE_DELETED, TOTALS
from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake import erased, order, pack, transfer
from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.intake.manifest import read_manifest
from crossfoot.intake.reader import currencies
from crossfoot.intake.reader.headers import Header
from crossfoot.intake.stated import Amounts, TableFacts
from crossfoot.store import Store

EXACT_NUMBERS = ("tinyint", "smallint", "integer", "bigint", "hugeint", "decimal")
NUMBERS = (*EXACT_NUMBERS, "float", "double")
WHOLE_NUMBERS = re.compile(r"\w*int\w*|decimal\(\d+, ?0\)")
FEW_ROWS = 5


class UncapturableError(Exception):
    pass


def capture(store: Store, intake: Intake, receipt: Receipt, staging: Path) -> None:
    feed, history, folder = receipt.feed, intake.history, staging / "capture"
    # Each capture is against the replica, so one that was never imported is simply taken again.
    pending = (
        intake.folder(feed) / f"{len({*history.skips(feed.name), *(d.delivery for d in receipt.imported)}) + 1:06}"
    )
    folder.mkdir()
    rows, changes, newest, facts = {}, {}, [], {}
    for dataset in feed.datasets:
        intake.progress(f"Capturing {dataset.from_table}")
        try:
            rows[dataset.name], changes[dataset.name], changed_at = _write(store, intake, receipt, dataset, folder)
            held = receipt.imported[-1].row_counts.get(dataset.name, 0) if receipt.imported else 0
            only_lost_a_few = 0 < held - rows[dataset.name] == changes[dataset.name] <= FEW_ROWS
            found = _facts(store, intake, receipt, dataset).model_dump(mode="json")
            facts[dataset.name] = found | {"only_lost_a_few": only_lost_a_few}
        except UncapturableError as error:
            receipt.fail(None, Failure("SCHEMA_MISMATCH", f"{dataset.from_table} {error}", subject="table"), dataset)
            return
        except EngineError as error:
            if store.connection.is_outage(error):
                raise
            cause = without_values(str(error).partition("\n")[0], bool(dataset.personal))
            receipt.fail(
                None, Failure("FILE_MISSING", f"{dataset.from_table} cannot be read: {cause}", subject="table"), dataset
            )
            return
        newest.append(_as_a_moment(changed_at, receipt))
    files, last = transfer.folder_files(folder), receipt.imported[-1] if receipt.imported else None
    digests = {name: transfer.digests(folder / name, {"sha256"})["sha256"] for name in files}

    def is_as_imported(name: str) -> bool:
        # A row that the reader tidies differs from its stored self each time, in the same way.
        same = (last and last.files.get(file, {}).get("sha256") == digests[file] for file in _own_files(name))
        return bool(
            last
            and name in last.row_counts
            and ((not changes[name] and rows[name] == last.row_counts[name]) or all(same))
        )

    is_unchanged = all(map(is_as_imported, rows))
    if not is_unchanged and order.manifest_digest(pending) and _digests_in(pending) == digests:
        return
    if not is_unchanged and history.allowed(feed.name, pending.name, order.manifest_digest(pending)):
        # A person agreed to those very rows, and a busy table would never stand still for them.
        receipt.is_behind = True
        receipt.note(
            "behind", f"capture {pending.name} is taken as it was allowed, and the table is read again after it"
        )
        return
    _remove(pending)
    if is_unchanged:
        receipt.replaced.append(pending.name)
        return
    # A loader that stopped last week must not look fresh for having been read today.
    created = min(max(newest), now())
    created = now() if last and created <= last.as_of else created
    claims = {name: f"sha256:{digest}" for name, digest in digests.items()}
    pack.write_manifest(folder, files, claims, {}, {"created": created.isoformat()}, {"captured": rows, "facts": facts})
    folder.rename(pending)


def _own_files(dataset: str) -> list[str]:
    return [f"{dataset}.parquet", f"{dataset}{TOTALS}.parquet"]


def _digests_in(folder: Path) -> dict[str, str]:
    return {each.path: each.hash.removeprefix("sha256:") for each in read_manifest(folder).resources}


def _remove(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)


def _as_a_moment(changed_at: object, receipt: Receipt) -> datetime:
    if not isinstance(changed_at, date):
        return now()
    moment = changed_at if isinstance(changed_at, datetime) else datetime.combine(changed_at, time.max)
    return (moment if moment.tzinfo else moment.replace(tzinfo=receipt.feed.zone)).astimezone(UTC)


def _columns(store: Store, intake: Intake, dataset: Dataset) -> tuple[dict[str, str], dict[str, str]]:
    """The type of each of the table's columns, and the one behind each declared column."""
    table, fetched = identifier(*str(dataset.from_table).split(".")), identifier(intake.schema, "captured")
    store.connection.fetch_from_the_target(f"select * from {table} where 1 = 0", intake.db, fetched)
    types = {name: local.declared_type(kind) for name, kind in local.column_types(intake.db, fetched).items()}
    return types, {column.name: found for column in dataset.columns if (found := _source_of(column, list(types)))}


def _facts(store: Store, intake: Intake, receipt: Receipt, dataset: Dataset) -> TableFacts:
    types, sources = _columns(store, intake, dataset)
    money = {name: source for name, source in sources.items() if dataset.column(name).is_money}
    changed_at = dataset.changed_at and _named(dataset.changed_at, sources.get(dataset.changed_at), types)
    figures = [f"max({identifier(changed_at)})" if changed_at else "count(*)"]
    figures += [f"avg(abs(cast({identifier(source)} as double precision)))" for source in money.values()]
    chosen = ", ".join(f"{figure} as _figure_{index}" for index, figure in enumerate(figures))
    table, fetched = identifier(*str(dataset.from_table).split(".")), identifier(intake.schema, "captured")
    store.connection.fetch_from_the_target(f"select {chosen} from {table}", intake.db, fetched)
    newest, *sizes = intake.db.execute(f"from {fetched}").fetchall()[0]
    return TableFacts(
        newest=min(_as_a_moment(newest, receipt), now()) if isinstance(newest, date) else None,
        amounts={
            name: Amounts(is_whole=bool(WHOLE_NUMBERS.fullmatch(types[source])), mean_size=size or 0)
            for (name, source), size in zip(money.items(), sizes, strict=True)
        },
    )


def _write(store: Store, intake: Intake, receipt: Receipt, dataset: Dataset, folder: Path) -> tuple[int, int, object]:
    """Returns the table's count, how many rows came or went, and its newest `changed_at`."""
    connection, db = store.connection, intake.db
    table, fetched = identifier(*str(dataset.from_table).split(".")), identifier(intake.schema, "captured")
    types, sources = _columns(store, intake, dataset)
    settings = {
        name: _named(name, sources.get(name), types) for name in filter(None, (dataset.changed_at, dataset.deleted))
    }
    changed_at, deleted = settings.get(str(dataset.changed_at)), settings.get(str(dataset.deleted))

    for name in types.keys() - {deleted, *sources.values()}:
        if DELETED.fullmatch(name) or MAY_BE_DELETED.fullmatch(name):
            marked = f"{is_live(deleted) if deleted else 'true'} and not ({is_live(name)})"
            connection.fetch_from_the_target(f"select count(*) as n from {table} where {marked}", db, fetched)
            if db.execute(f"select n from {fetched}").fetchall()[0][0]:
                raise UncapturableError(
                    f"marks rows in {name}, which would still count. Set `deleted: {name}` or, if they are "
                    "still records, declare that column"
                )

    stored = intake.history.versions(store.replica, dataset, len(receipt.imported))
    values = {
        name: _as_stored(dataset.column(name), source, types[source], sources, intake.places)
        for name, source in sources.items()
    }
    joined_on = next((name for name in dataset.key if values.get(name) and not dataset.column(name).optional), None)
    # A column that only the reader can convert is taken to be as it was while `changed_at` is.
    is_comparable = (
        joined_on and not dataset.occurrence and (all(values.values()) or values.get(str(dataset.changed_at)))
    )
    summed = [
        name for control in dataset.controls if control.resource == dataset.name + TOTALS for name in control.sums
    ]
    if absent := next((name for name in summed if name not in sources), None):
        raise UncapturableError(f"has no column for {absent}, which is totalled; capture a view that has it")
    if text := next((name for name in summed if not types[sources[name]].startswith(NUMBERS)), None):
        raise UncapturableError(
            f"has {sources[text]} as {types[sources[text]]}, which cannot be summed; capture a view that casts it"
        )
    groups = sorted({sources[code] for name in summed if (code := dataset.column(name).currency_column) in sources})
    query = render(
        "intake/sources/capture.sql",
        table=table,
        is_live=is_live(deleted) if deleted else "true",
        columns=list(dict.fromkeys(sources.values())),
        stored=stored,
        key=identifier(dataset.key_column),
        key_type=connection.type(dataset.record_columns[dataset.key_column]),
        joined_on=joined_on if is_comparable else None,
        values={name: sql for name, sql in values.items() if sql},
        erased=_erased_in_the_replica(store, intake, dataset),
        groups=groups,
        sums=[sources[name] for name in summed],
        changed_at=changed_at if changed_at and types[changed_at].startswith(("date", "timestamp")) else None,
    )
    connection.fetch_from_the_target(query, db, fetched)
    # The capture's own file must not have those values either.
    erased.empty(
        intake,
        dataset,
        erased.records_of(intake.history, dataset),
        fetched,
        sources,
        {name: types[source] for name, source in sources.items()},
    )

    sums = [f"_sum_{index} as {identifier(sources[name])}" for index, name in enumerate(summed)]
    for suffix, part, columns in (
        ("", "row", [*map(identifier, dict.fromkeys(sources.values()))]),
        (GONE, "gone", ["_gone"]),
        (TOTALS, "totals", [*map(identifier, groups), f"_rows as {COUNT}", *sums]),
    ):
        chosen = f"select {', '.join(columns)} from {fetched} where _part = '{part}' order by all"
        db.execute(f"copy ({chosen}) to {literal(folder / f'{dataset.name}{suffix}.parquet')} (format parquet)")
    found = "coalesce(sum(_rows), 0)::bigint, count(*) filter (_part <> 'totals'), max(_newest)"
    count, changes, newest = db.execute(f"select {found} from {fetched}").fetchall()[0]
    db.execute(f"drop table {fetched}")
    return count, changes, newest


def _erased_in_the_replica(store: Store, intake: Intake, dataset: Dataset) -> dict[str, list[str]]:
    """For each column, SQL for each stored record that lacks it for good, and so does not differ by it."""
    found = defaultdict(list)
    for record in erased.records_of(intake.history, dataset):
        texts = {
            name: store.connection.text(f"held.{identifier(name)}", record["types"][name]) for name in record["key"]
        }
        condition = " and ".join(
            f"{texts[name]} is not distinct from {literal(text)}" for name, text in record["key"].items()
        )
        for name in erased.columns_of(record, dataset):
            found[name].append(condition)
    return found


def _source_of(column: Column, names: list[str]) -> str | None:
    if column.debit or column.direction:
        raise UncapturableError(f"cannot give {column.name} from two columns; declare each, and join them in a model")
    if column.is_given_by_file or column.expression:
        return None
    places = Header(names).named(column.header or [column.name])
    if not places and not column.may_be_absent:
        raise UncapturableError(f"has no column {(column.header or [column.name])[0]}")
    return names[places[0]] if places else None


def _named(name: str, declared: str | None, types: dict[str, str]) -> str:
    found = declared or next((each for each in types if each.lower() == name.lower()), None)
    if not found:
        raise UncapturableError(f"has no column {name}")
    return found


def is_live(column: str) -> str:
    """A loader marks a deletion with a flag, or with its time."""
    return f"coalesce(lower(cast({identifier(column)} as varchar)), '') in ('', '0', 'false', 'f', 'no', 'n')"


def _as_stored(column: Column, source: str, kind: str, sources: dict[str, str], places: Places) -> str | None:
    """SQL for what the reader would make of a value, where the engine can say. A miss only sends a row again."""
    value = f"live.{identifier(source)}"
    if column.data_type == "varchar":
        text = f"nullif(trim(cast({value} as varchar)), '')"
        is_text = kind in ("varchar", "uuid", "json") or kind.startswith(EXACT_NUMBERS[:-1])
        return text if is_text else None
    if not column.is_number or not kind.startswith(NUMBERS):
        return value if kind == column.data_type else None
    if column.decimals is not None or column.positive:
        return None
    if column.units != "major":
        return (
            value
            if kind.startswith(EXACT_NUMBERS) or column.data_type == kind
            else f"cast({value} as {column.data_type})"
        )
    scale = str(10 ** places.of(column.currency)) if column.currency else None
    if code := sources.get(str(column.currency_column)):
        usual, *others = currencies.grouped(places.of).items()
        cases = " ".join(
            f"when live.{identifier(code)} in ({', '.join(map(literal, codes))}) then {10**power}"
            for power, codes in others
        )
        scale = f"case {cases} else {10 ** usual[0]} end"
    return scale and f"cast({value} as decimal(28, 6)) * {scale}"
