"""Each delivered version of the records that an exception is about."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from crossfoot.base import local
from crossfoot.base.local import Row
from crossfoot.base.records import Record
from crossfoot.base.sql import identifier, literal
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.history import History
from crossfoot.ledger.exceptions import ExceptionRecord
from crossfoot.ledger.ledger import Ledger
from crossfoot.store import Store

# Long enough not to be another table's key by chance, and not a date.
DISTINCTIVE = re.compile(r"(?!\d{4}-\d\d-\d\d)(?=.*\d)\S{6,}")
MOST_RECORDS = 5
MOST_VERSIONS = 200


class Version(Record):
    delivery: str
    as_of: datetime
    is_deleted: bool
    values: dict[str, str | None]
    """Its money and the columns that the rule names, but never a `personal` one."""
    currencies: dict[str, str | None]
    """That of each money column."""
    changed: list[str]
    """Every column that differs from the version before, shown or not."""


class DeliveredRecord(Record):
    dataset: str
    key: dict[str, str | None]
    versions: list[Version]


def records_behind(
    ledger: Ledger, store: Store, feeds: list[Feed], exception: ExceptionRecord
) -> list[DeliveredRecord]:
    if "measure" in (exception.subject or {"measure"}):
        return []
    roots = {".".join(root.split(".")[2:]) for root in ledger.rules.roots(exception.rule)}
    rule = next((each for each in ledger.rules.current() if each.rule == exception.rule), None)
    named = {*re.findall(r"\w+", json.dumps([rule and rule.definition, [*exception.subject]]))}
    history = History(ledger)
    found: list[DeliveredRecord] = []
    datasets = [each for feed in feeds for each in feed.datasets if each.label in roots]
    # An order's `id` is not its customer's. Only a comparison of two sides says that they share their keys.
    with_its_columns = sum(exception.subject.keys() <= each.record_columns.keys() for each in datasets)
    by_name = with_its_columns == 1 or bool(rule and "records_match" in json.dumps(rule.definition))
    for dataset in datasets:
        condition, versions = _condition(store, dataset, exception, by_name), history.versions(store.replica, dataset)
        if condition and versions:
            found += _records(dataset, _versions(ledger, store, dataset, versions, condition), named)
    return found


def _condition(store: Store, dataset: Dataset, exception: ExceptionRecord, by_name: bool) -> str | None:
    """By the names of its columns or, since a model may have renamed them, by an identifier's value."""
    types = {each.name: each.data_type for each in dataset.columns if not each.personal}

    def text(name: str) -> str:
        return store.connection.text(identifier(name), types[name])

    if by_name and exception.subject.keys() <= types.keys():
        return " and ".join(f"{text(name)} = {literal(value)}" for name, value in exception.subject.items())
    values = ", ".join(literal(each) for each in exception.subject.values() if DISTINCTIVE.fullmatch(str(each)))
    names = [name for name in types if name in dataset.key or name.endswith("_id")]
    return " or ".join(f"{text(name)} in ({values})" for name in names) if values else None


def _versions(ledger: Ledger, store: Store, dataset: Dataset, versions: str, condition: str) -> list[Row]:
    key = ", ".join(map(identifier, dataset.identity))
    same = " and ".join(f"stored.{name} = wanted.{name}" for name in map(identifier, dataset.identity))
    wanted = f"select distinct {key} from ({versions}) as stored where {condition} limit {MOST_RECORDS + 1}"
    query = f"select stored.* from ({versions}) as stored inner join ({wanted}) as wanted on {same}"
    store.connection.fetch(query, ledger.db, "result")
    texts = ", ".join(f"{name}::varchar as {name}" for name in map(identifier, dataset.record_columns))
    newest = f"qualify row_number() over (partition by {key} order by _revision desc) <= {MOST_VERSIONS}"
    return local.rows(ledger.db, f"select * replace ({texts}) from result {newest} order by {key}, _revision")


def _records(dataset: Dataset, rows: list[Row], named: set[str]) -> Iterator[DeliveredRecord]:
    columns = [each for each in dataset.columns if not each.personal]
    money = [each for each in columns if each.is_money]
    shown = [each.name for each in columns if each.name not in dataset.key and (each in money or each.name in named)]
    records = [list(own) for _, own in groupby(rows, lambda row: [row[name] for name in dataset.identity])]
    # So many are a group, and no one record's history.
    for own in records if len(records) <= MOST_RECORDS else []:
        yield DeliveredRecord(
            dataset=dataset.label,
            key={each.name: own[0][each.name] for each in columns if each.name in dataset.key},
            versions=[
                Version(
                    delivery=row["_delivery"],
                    as_of=row["_as_of"],
                    is_deleted=row["_deleted"],
                    values={name: row[name] for name in shown},
                    currencies={each.name: each.currency or row.get(each.currency_column or "") for each in money},
                    changed=[name for name in dataset.record_columns if row[name] != before[name]],
                )
                for before, row in zip([own[0], *own], own, strict=False)
            ],
        )
