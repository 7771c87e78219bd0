"""Verify and read one delivery."""

import hashlib
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot.base import local
from crossfoot.base.failures import ALLOWABLE, Failure
from crossfoot.base.sql import identifier
from crossfoot.declarations.captures import GONE
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake import erased, erased_keys, reader, transfer, unread
from crossfoot.intake.feed_receipt import Intake, Receipt, first_few, read_table
from crossfoot.intake.history import CLOCK_DRIFT, Delivery, History
from crossfoot.intake.manifest import MANIFEST, InvalidManifestError, Manifest, Resource, read_manifest
from crossfoot.intake.order import OUT_OF_ORDER, Slot
from crossfoot.intake.reader import DeliveredFile
from crossfoot.intake.stated import unfinished_statements
from crossfoot.intake.succession import failures_in_sequence


def take(intake: Intake, receipt: Receipt, slot: Slot, earlier: list[Delivery], number: int) -> Delivery | None:
    """Read one delivery. None means that it did not arrive as sent, so nothing after it can be placed."""
    with TemporaryDirectory(dir=intake.scratch) as copies:
        return _take_copies(intake, receipt, slot, earlier, number, Path(copies))


def _take_copies(
    intake: Intake, receipt: Receipt, slot: Slot, earlier: list[Delivery], number: int, copies: Path
) -> Delivery | None:
    feed, name, known = receipt.feed, slot.name, len(receipt.failures)
    folder = intake.folder(feed) / name
    if not (folder / MANIFEST).exists():
        problem = f"it has no {MANIFEST}, yet a later delivery is complete. Complete it, or `crossfoot skip` it"
        receipt.fail(name, Failure("SEQUENCE_GAP", problem))
        return None
    try:
        manifest = read_manifest(folder)
    except InvalidManifestError as error:
        receipt.fail(name, Failure("MANIFEST_INVALID", str(error)))
        return None
    # Format 1 took a `created` in the future, which must not come to decide any place.
    created = None if slot.imported and not slot.created else manifest.created_in(feed.zone)
    if fault := _unsound(intake, slot, manifest, created):
        receipt.fail(name, Failure("MANIFEST_INVALID", fault))
        return None
    owners = _owners(receipt, name, manifest)
    # Under another `files`, a file that was read may now be left out.
    is_to_be_accounted_for = not slot.imported or receipt.reread
    listed = [resource.path for resource in manifest.resources] if is_to_be_accounted_for else []
    unclaimed = [path for path in listed if path not in owners and not unread.is_ignored(feed, path)]
    files: dict[str, DeliveredFile] = {}
    facts: dict[str, dict[str, str]] = {}
    for index, resource in enumerate(manifest.resources):
        is_counted = resource.rows is not None or manifest.count_of_rows is not None
        wanted = is_counted or resource.path in owners or resource.path in unclaimed
        verified = transfer.receive(folder, resource, copies / f"file{index}" if wanted else None)
        if isinstance(verified, Failure):
            receipt.fail(name, verified, owners.get(resource.path))
        else:
            facts |= verified.facts
            if verified.file:
                files[resource.path] = verified.file
    if len(receipt.failures) > known:
        return None

    data = [
        sorted(facts[path]["sha256"] for resource in manifest.matching(d.name, d.files) for path in resource.paths)
        for d in feed.datasets
    ]
    data_digest = hashlib.sha256(repr(data).encode()).hexdigest()
    # A `created` with no offset moves with the feed's zone.
    has_another_time = slot.imported and slot.imported.time != slot.imported.created
    as_of = slot.imported.time if slot.imported and has_another_time else created or intake.clock
    delivery = Delivery(
        feed.name, name, number, manifest.digest, data_digest, created, as_of,
        manifest.sequence, manifest.packed, facts,
    )  # fmt: skip
    if not slot.imported:
        _check_place(intake, receipt, slot, delivery, earlier)
    if len(receipt.failures) == known:
        counts = _read(intake, receipt, delivery, manifest, files)
        _check_counts(receipt, name, manifest, counts, owners)
        if len(receipt.failures) == known and not created and manifest.sequence is None:
            delivery.rows_digest = _rows_digest(intake, receipt, delivery)
        # Again, now that its rows and its titles are known.
        if len(receipt.failures) == known and not slot.imported:
            _check_place(intake, receipt, slot, delivery, earlier)
        if is_to_be_accounted_for:
            _account_for_the_rest(intake, receipt, delivery, [files[path] for path in unclaimed])
    return None if any(failure.failure_class == "transfer" for failure in receipt.failures[known:]) else delivery


def _unsound(intake: Intake, slot: Slot, manifest: Manifest, created: datetime | None) -> str | None:
    if manifest.digest != slot.digest:
        return f"{MANIFEST} changed while the run was reading the feed; run again"
    if created and created > intake.clock + CLOCK_DRIFT and not slot.imported:
        return f"its `created`, {created.isoformat()}, is yet to come. Have that corrected, or give the time its offset"
    return None


def _check_place(intake: Intake, receipt: Receipt, slot: Slot, delivery: Delivery, earlier: list[Delivery]) -> None:
    feed, name = delivery.feed, delivery.delivery
    if not slot.is_placed:
        receipt.fail(name, Failure(OUT_OF_ORDER, str(slot.doubt)))
        return
    # What it follows is not known until its place is agreed.
    doubted = [Failure(OUT_OF_ORDER, slot.doubt)] if slot.doubt else []
    doubted += _withdrawn_before(intake.history, delivery)
    failures = doubted or failures_in_sequence(delivery, earlier, intake.history.skips(feed), receipt.feed)
    _fail_unless_allowed(intake, receipt, delivery, failures)


def _withdrawn_before(history: History, delivery: Delivery) -> list[Failure]:
    for withdrawal in history.remedies(delivery.feed).withdrawn.values():
        withdrawn = history.as_it_was_imported(withdrawal)
        if (
            withdrawn.delivery != delivery.delivery
            and delivery.repeats(withdrawn)
            and any(withdrawn.row_counts.values())
        ):
            return [
                Failure(OUT_OF_ORDER, f"its rows are those of {withdrawn.delivery}, which {withdrawal.person} withdrew")
            ]
    return []


def require_whole_statements(intake: Intake, receipt: Receipt) -> None:
    """For when all of a feed's deliveries are read, since the next page may be in the next."""
    for delivery, failure in unfinished_statements(receipt.landed, receipt.feed):
        _fail_unless_allowed(intake, receipt, delivery, [failure])


def _fail_unless_allowed(intake: Intake, receipt: Receipt, delivery: Delivery, failures: list[Failure]) -> None:
    feed, name = delivery.feed, delivery.delivery
    allowed = intake.history.allowed(feed, name, delivery.digest)
    for failure in failures:
        if failure.code not in ALLOWABLE:
            receipt.fail(name, failure)
        elif failure.code not in allowed:
            remedy = f"If it is right, run `crossfoot allow {feed} {name} {failure.code}`"
            remedy += (
                "; if it is an old file, `crossfoot skip` it"
                if failure.code == OUT_OF_ORDER and not receipt.feed.is_captured
                else ""
            )
            receipt.fail(name, replace(failure, message=f"{failure.message}. {remedy}"))


def _control_resources(manifest: Manifest, dataset: Dataset) -> dict[int, list[Resource]]:
    return {
        index: manifest.matching(control.resource, control.files)
        for index, control in enumerate(dataset.controls)
        if control.resource
    }


def _owners(receipt: Receipt, delivery: str, manifest: Manifest) -> dict[str, Dataset]:
    """The dataset that each used file serves, failing whatever is declared and not listed."""
    owners: dict[str, Dataset] = {}
    for dataset in receipt.feed.datasets:
        wanted = {dataset.name: manifest.matching(dataset.name, dataset.files)}
        wanted |= {
            str(dataset.controls[i].resource): found for i, found in _control_resources(manifest, dataset).items()
        }
        if dataset.from_table:
            wanted[dataset.name + GONE] = manifest.matching(dataset.name + GONE, None)
        for name, resources in wanted.items():
            owners |= {resource.path: dataset for resource in resources}
            if not resources:
                listed = first_few([resource.name for resource in manifest.resources])
                remedy = "To match by file name, set `files`"
                if name == dataset.name and dataset.files:
                    remedy = (
                        f"No file's name matches `files: {dataset.files}`. If it is this dataset's, widen `files`. "
                        "If it is another account's, `skip` it"
                    )
                problem = f"`{name}` is declared, and the manifest lists only {listed}. {remedy}"
                receipt.fail(delivery, Failure("FILE_MISSING", problem, subject=name), dataset)
    return owners


def _read(
    intake: Intake, receipt: Receipt, delivery: Delivery, manifest: Manifest, files: dict[str, DeliveredFile]
) -> dict[str, set[int]]:
    counts: dict[str, set[int]] = {}
    used = set()
    for dataset in receipt.feed.datasets:
        controls = {i: [files[r.path] for r in found] for i, found in _control_resources(manifest, dataset).items()}
        own = [files[resource.path] for resource in manifest.matching(dataset.name, dataset.files)]
        # A pattern such as *.csv takes in the control's file too.
        own = [file for file in own if not any(file in others for others in controls.values())] or own
        table = read_table(dataset, delivery)
        reading = reader.read(
            intake.db, dataset, own, controls, receipt.feed.timezone, intake.places, intake.schema, table
        )
        if not reading.failures:
            erased_keys.learn(intake, receipt, delivery, dataset, own, identifier(intake.schema, table))
            erased.clear(intake, receipt, dataset, identifier(intake.schema, table))
        delivery.row_counts[dataset.name] = reading.rows
        if stated := reading.statements or (
            dataset.from_table and manifest.crossfoot.get("facts", {}).get(dataset.name)
        ):
            delivery.stated = (delivery.stated or {}) | {dataset.name: stated}
        if dataset.from_table:
            # The file has only the rows that changed.
            delivery.row_counts[dataset.name] = manifest.crossfoot.get("captured", {}).get(dataset.name, reading.rows)
            gone = local.parquet(files[each.path].path for each in manifest.matching(dataset.name + GONE, None))
            intake.db.execute(f"create or replace table {identifier(intake.schema, f'{table}_gone')} as from {gone}")
        elif reading.titled:
            delivery.titled = (delivery.titled or {}) | {
                path: [*map(str, days)] for path, days in reading.titled.items()
            }
        used |= {file.name for group in (own, *controls.values()) for file in group}
        for path, possible in reading.counts.items():
            counts.setdefault(path, set()).update(possible)
        for failure in reading.failures:
            receipt.fail(delivery.delivery, failure, dataset)
        if reading.ignored_columns:
            delivery.unread[dataset.name] = reading.ignored_columns
            receipt.note("undeclared", f"{dataset.name} has columns that are not declared, and are left out: "
                         + ", ".join(reading.ignored_columns))  # fmt: skip
    counted = {r.path for r in manifest.resources if r.rows is not None or manifest.count_of_rows is not None}
    for path in counted - used:
        counts[path] = reader.count_rows(intake.db, files[path]) or set()
    return counts


def _rows_digest(intake: Intake, receipt: Receipt, delivery: Delivery) -> str:
    sums = []
    for dataset in receipt.feed.datasets:
        columns = ", ".join(identifier(column.name) for column in dataset.columns)
        table = identifier(intake.schema, read_table(dataset, delivery))
        sums += intake.db.execute(f"select count(*), sum(hash({columns})) from {table}").fetchall()
    return hashlib.sha256(repr(sums).encode()).hexdigest()


def _check_counts(
    receipt: Receipt, delivery: str, manifest: Manifest, counts: dict[str, set[int]], owners: dict[str, Dataset]
) -> None:
    for resource in manifest.resources:
        found = counts.get(resource.path)
        if resource.rows is not None and found is not None and resource.rows not in found:
            held = f"holds {min(found)}" if found else "cannot be read as a table"
            problem = f"the manifest claims {resource.rows} rows for {resource.path}, and it {held}"
            receipt.fail(
                delivery, Failure("ROW_COUNT_MISMATCH", problem, subject=resource.path), owners.get(resource.path)
            )
    if manifest.count_of_rows is not None and len(counts) == len(manifest.resources):
        totals = [sum(pick(found, default=0) for found in counts.values()) for pick in (min, max)]
        if manifest.count_of_rows not in totals:
            problem = f"the manifest claims {manifest.count_of_rows} rows in all, and the files hold {totals[0]}"
            receipt.fail(delivery, Failure("ROW_COUNT_MISMATCH", problem))


def _account_for_the_rest(intake: Intake, receipt: Receipt, delivery: Delivery, unclaimed: list[DeliveredFile]) -> None:
    name = delivery.delivery
    folder = intake.folder(receipt.feed) / name
    unread.check_unclaimed_files(intake, receipt, name, unclaimed)
    if unlisted := unread.check_unlisted_files(intake, receipt, folder, delivery):
        receipt.note("unlisted", f"delivery {name} holds {first_few(unlisted)}, which its manifest does not list")
    if delivery.packed and receipt.feed.inbox:
        if not all(dataset.bank_format for dataset in receipt.feed.datasets):
            receipt.note("packed", "files came with no checksum, so nothing proves their transfer")
    elif delivery.packed:
        receipt.note(
            "packed", f"the manifest of {name} was made by `crossfoot pack`, so it proves nothing about the transfer"
        )
