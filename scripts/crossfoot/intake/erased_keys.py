"""Follow an erased record to its new keys, when a delivery is read again with another key or another reading of it.

The delivery is read once more as it last was. The lines that then had the record's key are the record's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from crossfoot.base import local
from crossfoot.base.local import Row
from crossfoot.base.sql import identifier, literal
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake import erased, meanings, reader
from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.intake.history import Delivery
from crossfoot.intake.reader.files import DeliveredFile
from crossfoot.ledger.remedies import ErasedKey

AS_LAST_READ = "crossfoot_as_last_read"


def learn(
    intake: Intake, receipt: Receipt, delivery: Delivery, dataset: Dataset, files: Sequence[DeliveredFile], table: str
) -> None:
    """`table` has the rows of these files, as they are read today."""
    history, erasures = intake.history, [*erased.erasures(intake.history, dataset)]
    last = history.last_import_of(delivery) if erasures and not dataset.from_table else None
    if not last or dataset.name not in last.row_counts:
        return
    shape = history.shape_at(last, dataset)
    then = Dataset.model_validate(shape["declaration"])
    is_read_alike = _reading_of_the_key(then, shape["timezone"]) == _reading_of_the_key(dataset, receipt.feed.timezone)
    if is_read_alike and _types_of_the_key(then) == _types_of_the_key(dataset):
        return

    then = then.model_copy(update={"controls": [each for each in then.controls if not each.resource]})
    paths = last.paths_of(then)
    own = [file for file in files if file.name in paths]
    reading = reader.read(intake.db, then, own, {}, shape["timezone"], intake.places, intake.schema, AS_LAST_READ)
    if reading.failures:
        failure = reading.failures[0]
        problem = f"it no longer reads as it did, so a record that was erased cannot be found in it: {failure.message}"
        receipt.fail(delivery.delivery, replace(failure, message=problem), dataset)
        return
    for entry, record in erasures:
        # One that returns from a withdrawal was last read before the later keys were learnt.
        learnt = (each for each in history.erased_keys if each.entry <= last.entry)
        keys = [each["key"] for each in erased.under_each_key(entry, record, learnt)]
        was_stored = history.was_imported_before(entry, delivery)
        for former in (each for each in keys if each.keys() == {*then.key}):
            personal = erased.columns_of(record, dataset)
            for row in _rows_that_had(intake, former, then, table, [*dataset.key, *personal]):
                key = {name: row[name] for name in dataset.key}
                is_respelled = not is_read_alike and key.keys() == former.keys()
                found = ErasedKey(
                    erasure=entry,
                    key=key,
                    types=_types_of_the_key(dataset),
                    in_place_of=former if is_respelled else None,
                )
                values = {(name, row[name].strip().casefold()) for name in personal if row[name]}
                if _is_its_own(receipt, found, values, is_sure=was_stored or then.key == dataset.key):
                    _follow(receipt, dataset, former, found)
                else:
                    _spare(receipt, dataset, key)
    intake.db.execute(f"drop table {identifier(intake.schema, AS_LAST_READ)}")


def _reading_of_the_key(dataset: Dataset, timezone: str) -> object:
    columns = {name: meanings.of_column(dataset.column(name), timezone) for name in dataset.key}
    return columns, dataset.encoding, dataset.decimal_mark


def _types_of_the_key(dataset: Dataset) -> dict[str, str]:
    return {name: dataset.column(name).data_type for name in dataset.key}


def _rows_that_had(intake: Intake, key: Row, then: Dataset, table: str, columns: Sequence[str]) -> Iterator[Row]:
    has_the_key = " and ".join(
        f"{identifier(name)} is not distinct from try_cast({literal(text)} as {then.column(name).data_type})"
        for name, text in key.items()
    )
    lines = f"select _file, _line from {identifier(intake.schema, AS_LAST_READ)} where {has_the_key}"
    texts = ", ".join(f"{identifier(name)}::varchar as {identifier(name)}" for name in columns)
    query = f"select distinct {texts} from {table} semi join ({lines}) using (_file, _line) order by all"
    yield from local.rows(intake.db, query)


def _is_its_own(receipt: Receipt, found: ErasedKey, values: set[tuple[str, str]], *, is_sure: bool) -> bool:
    """A former key, such as a row's number, may have passed to somebody else. Such a row has none of its values."""
    seen = receipt.erased_values.setdefault(found.erasure, set())
    is_known = any((each.erasure, each.key) == (found.erasure, found.key) for each in receipt.erased_keys)
    if is_sure or is_known or not seen or seen & values:
        seen |= values
        return True
    return False


def _follow(receipt: Receipt, dataset: Dataset, former: Row, found: ErasedKey) -> None:
    if found in receipt.erased_keys:
        return
    receipt.erased_keys.append(found)
    if found.key.keys() != former.keys() or (found.in_place_of and found.key != former):
        was, now = (", ".join(f"{name} = {value}" for name, value in key.items()) for key in (former, found.key))
        message = f"the erasure of {was} in {dataset.name} now holds for {now}, whose row had that key"
        if found.key.keys() < former.keys():
            message += f". If other records have joined it, run `{erased.command_for(dataset, found.key)}`"
        receipt.note("erased", message)


def _spare(receipt: Receipt, dataset: Dataset, key: Row) -> None:
    receipt.note(
        "erased",
        f"a row of {dataset.name} came with the former key of an erased record and none of its values, so it is "
        f"taken for somebody else. If it is the same person, run `{erased.command_for(dataset, key)}`",
    )
