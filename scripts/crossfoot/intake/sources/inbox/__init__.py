"""Make deliveries of the files that have settled in a feed's inbox, each once, in their true order."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count
from pathlib import Path, PurePosixPath

from crossfoot.base.failures import Failure
from crossfoot.base.machine import now
from crossfoot.base.records import digest
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import unread
from crossfoot.intake.feed_receipt import Intake, Receipt, first_few
from crossfoot.intake.manifest import MANIFEST, InvalidManifestError, read_manifest
from crossfoot.intake.names import Names, natural_order
from crossfoot.intake.sources.inbox import batches, placing
from crossfoot.intake.sources.inbox.batches import Batch, Checksums, is_a_checksum, is_a_zip
from crossfoot.intake.sources.inbox.places import Inbox, InboxError, Listed
from crossfoot.intake.sources.inbox.placing import Place
from crossfoot.intake.sources.inbox.staging import ArrivingError, Staged, Stager, WaitError
from crossfoot.intake.sources.inbox.taken import IGNORED, Origin, Taken

# Each is fetched to see whether it holds a dataset's rows, so a run looks at only so many.
STRANGERS_OPENED = 20
FILES_REOPENED = 100


def take_new_files(intake: Intake, receipt: Receipt, staging: Path) -> None:
    intake.progress(f"Looking in the inbox of {receipt.feed.name}")
    taken = Taken(intake, receipt)
    try:
        _Visit(intake, receipt, taken, Inbox(receipt.feed, intake.root), staging).take_all()
    except InboxError as error:
        receipt.fail(None, error.failure)
    _set_aside_what_is_corrected(intake, receipt, taken)
    _fill_what_is_withdrawn(intake, receipt, taken)


def _fill_what_is_withdrawn(intake: Intake, receipt: Receipt, taken: Taken) -> None:
    """A correction is for the same day or number, and has the same name or is a bank's."""
    feed, history = receipt.feed, intake.history
    is_a_banks = all(each.bank_format for each in feed.datasets)
    for name, withdrawal in history.remedies(feed.name).vacant.items():
        stems = {*map(batches.stem_of, history.as_it_was_imported(withdrawal).files)}
        corrections = (
            other
            for other, origin in taken.pending.items()
            if origin.place == placing.ANOTHER.sub("", name)
            and (is_a_banks or not stems.isdisjoint(map(batches.stem_of, origin.files)))
        )
        if (
            name not in taken.pending
            and history.skips(feed.name)[name] is withdrawal
            and (other := next(corrections, None))
        ):
            taken.put_in_place_of(name, other)
            receipt.note("replaced", f"delivery {name} was withdrawn, and a new file for it takes its place")


def _set_aside_what_is_corrected(intake: Intake, receipt: Receipt, taken: Taken) -> None:
    """A rejected delivery gives way to its second try, and a rejected snapshot to any later one."""
    feed, names = receipt.feed, Names(taken.pending)
    for name in sorted(intake.history.rejected(feed.name) & taken.pending.keys()):
        own = taken.pending[name]
        if own.files and all(unread.is_ignored(feed, file) for file in own.files if not is_a_checksum(file)):
            taken.set_aside(name, IGNORED)
            receipt.note("replaced", f"delivery {name} was rejected, and `ignore` now names its files")
            continue
        later = (
            other
            for other in taken.pending
            if other != name and feed.is_of_snapshots and names.compare(other, name) > 0
        )
        successor = next((other for other, each in taken.pending.items() if each.corrects == name), next(later, None))
        if successor and own.files and not intake.history.allowed(feed.name, name, own.digest):
            taken.set_aside(name)
            receipt.note("replaced", f"delivery {name} was rejected, and {successor} has come in its place")


@dataclass
class _Visit:
    intake: Intake
    receipt: Receipt
    taken: Taken
    inbox: Inbox
    staging: Path
    strangers: list[Listed] = field(default_factory=list)
    """The files that no dataset claims."""
    twins: list[str] = field(default_factory=list)

    def take_all(self) -> None:
        feed, self._numbers = self.receipt.feed, count()
        self._parts, self._rejected = batches.parts_of(feed), self.intake.history.rejected(feed.name)
        listed = self.inbox.files()
        listed = [file for file in listed if unread.is_to_be_accounted_for(feed, file.name)]
        ever = {file.name for file in listed} | self.taken.names_ever()
        self._waits_for = feed.waits_for or _habit(ever)
        self._new = {file for file in listed if not self.taken.has(file.name, file.stamp)}
        self._has_had_checksums = _habit(self.taken.names_ever()) != "nothing"
        known = {name.rpartition("/")[2] for name in ever}
        self._stager = Stager(
            feed, self.inbox, self._new, self._waits_for == "checksum", self._has_had_checksums, known
        )
        found = [(batch, *self._staged(batch)) for batch in self._batches(listed)]
        waiting = None
        for at in placing.in_order([place for *_, place in found], self.taken.names):
            batch, staged, place = found[at]
            if staged and waiting and not waiting.is_arriving:
                name = waiting.files[0].name
                problem = (
                    f"{name} waits for {waiting.waits_for}, yet later files are complete. Get that, or `ignore` {name}"
                )
                self.receipt.fail(None, Failure("SEQUENCE_GAP", problem, subject=name))
                break
            if batch.waits_for or (waiting and staged):
                waiting = waiting or batch
                self.receipt.waiting += [file.name for file in batch.files]
            elif staged:
                self._deliver(batch, staged, place)
        if waiting:
            self.receipt.note(
                "waiting", f"{first_few(self.receipt.waiting)} in its inbox waits for {waiting.waits_for}"
            )
        self._report_strangers()

    def _batches(self, listed: list[Listed]) -> Iterator[Batch]:
        feed, checksums, spoken_for = self.receipt.feed, Checksums(listed), set[Listed]()
        for batch in self._as_sent(listed):
            spoken_for.update(batch.files)
            yield batch
        loose = []
        # A sender's first list may speak for files that were taken without it.
        recent = set() if self._has_had_checksums else set(sorted(listed, key=lambda f: f.modified)[-FILES_REOPENED:])
        for file in listed:
            vouching = checksums.of([file]) if file in recent else checksums.beside(file)
            is_new = file in self._new or not self._new.isdisjoint(vouching)
            if not is_new or file in spoken_for or file.path.name == MANIFEST or is_a_checksum(file.name):
                continue
            if batches.part_for(self._parts, file.name) or (
                is_a_zip(file.name) and not self._is_a_known_stranger(file)
            ):
                loose.append(file)
            elif not any(batches.part_for(parts, file.name) for parts in self._others_parts()):
                self.strangers.append(file)
        for batch in batches.grouped(feed, loose, self.taken.fellows(listed)):
            batch.checksums = checksums.of(batch.files)
            if self._waits_for == "manifest" and not is_a_zip(batch.files[0].name):
                batch.waits_for = f"a {MANIFEST} that lists it"
            yield batch

    def _others_parts(self) -> list[dict[str, str | None]]:
        feed = self.receipt.feed
        return [batches.parts_of(each) for each in self.intake.feeds if each.inbox == feed.inbox and each is not feed]

    def _as_sent(self, listed: list[Listed]) -> Iterator[Batch]:
        """The files that a sender's own manifest lists, where any of them is new."""
        within: dict[PurePosixPath, dict[str, Listed]] = defaultdict(dict)
        manifests = {file.path.parent: file for file in listed if file.path.name == MANIFEST}
        for file in listed if manifests else ():
            if (folder := next((each for each in file.path.parents if each in manifests), None)) is not None:
                within[folder][str(file.path.relative_to(folder))] = file
        for folder, files in within.items():
            if self._new.isdisjoint(files.values()):
                continue
            manifest, copy = manifests[folder], self.staging / f"manifest{next(self._numbers)}"
            self.inbox.fetch(manifest, copy / MANIFEST)
            try:
                claims = read_manifest(copy)
                paths = {path for each in claims.resources for path in each.paths} | claims.descriptors & files.keys()
            except InvalidManifestError:
                paths = files.keys() - {MANIFEST}
            own = [files[path] for path in sorted(paths & files.keys())]
            if not self._new.isdisjoint([manifest, *own]):
                lacking = min(paths - files.keys(), default=None)
                yield Batch(
                    own or [manifest], manifest=manifest, waits_for=lacking and f"{lacking}, which its manifest lists"
                )

    def _staged(self, batch: Batch) -> tuple[Staged | None, Place]:
        feed, staged = self.receipt.feed, None
        own = [*batch.files, *batch.checksums, *filter(None, [batch.manifest])]
        settled_by = now() - timedelta(seconds=feed.settle_seconds)
        try:
            if unsettled := next((file for file in own if file.modified > settled_by), None):
                raise ArrivingError(f"{unsettled.path.name} to be {feed.settle_seconds:g} seconds old")
            if not batch.waits_for:
                self.intake.progress(f"Fetching {batch.files[0].name}")
                if not (staged := self._stager.stage(batch, self.staging / str(next(self._numbers)))):
                    self.strangers += batch.files
                    self._remember_as_a_stranger(batch.files[0])
        except WaitError as wait:
            batch.waits_for, batch.is_arriving = str(wait), isinstance(wait, ArrivingError)
        return staged, placing.place_of(feed, batch, staged)

    def _deliver(self, batch: Batch, staged: Staged, place: Place) -> None:
        intake, receipt, taken = self.intake, self.receipt, self.taken
        files = {file.name: file.stamp for file in (*batch.files, *batch.checksums, *filter(None, [batch.manifest]))}
        if twin := self._twin(batch, staged, place):
            self._set_aside_for(twin, batch)
            for name, stamp in files.items():
                taken.note(name, stamp, twin)
            self.twins.append(batch.files[0].name)
            shutil.rmtree(staged.folder)
            return
        corrects = placing.corrected_by(intake, receipt, taken, batch, staged, place)
        name = placing.folder_name(intake, receipt, taken, batch, place, corrects)
        contents = sorted(staged.contents.values())
        own_place = place.name if place.is_its_own else None
        origin = Origin(
            name=name,
            digest=staged.digest,
            files=files,
            contents=contents,
            paths=[*staged.contents],
            corrects=corrects,
            place=own_place,
        )
        taken.deliver(staged.folder, origin)

    def _set_aside_for(self, twin: str, batch: Batch) -> None:
        """A rejected file is written over with bytes that already wait behind it, under another name."""
        taken = self.taken
        name, successor = taken.holder_of(batch.files), taken.holders[twin]
        is_rejected = name in self._rejected & taken.pending.keys()
        if name and is_rejected and successor != name and placing.ANOTHER.sub("", successor) == name:
            taken.set_aside(name)
            self.receipt.note("replaced", f"delivery {name} was rejected, and {successor} has come in its place")

    def _twin(self, batch: Batch, staged: Staged, place: Place) -> str | None:
        """The digest of the delivery that already has these bytes."""
        taken = self.taken
        holders = [taken.contents.get(content) for content in staged.contents.values()]
        if staged.manifest and (staged.manifest.created or staged.manifest.sequence is not None):
            return staged.digest if staged.digest in taken.holders else None
        if not holders or None in holders:
            return None
        twin = max(map(str, holders), key=lambda each: natural_order(taken.holders[each]))
        if not all(taken.answers_for(twin, file.name) for file in batch.files):
            return None
        # A fixed payroll has August's bytes in September, and only its name makes its lines September's.
        known = [path for digest in map(str, holders) for path in taken.paths[digest]]
        if not _keys_in(self.receipt.feed, staged.contents) <= _keys_in(self.receipt.feed, known):
            return None
        name = taken.holders[twin]
        # Its control or its checksum may be what was wrong.
        is_unread = name in taken.pending or name in self._rejected - {*taken.imported}
        is_retried = is_unread and taken.holder_of(batch.files) == name and staged.digest != twin
        if is_retried and (len(batch.files) + len(batch.checksums) > 1 or is_a_zip(batch.files[0].name)):
            return None
        # A list may truly go back to what it was. The gate asks a person whether it has.
        if self.receipt.feed.is_of_snapshots and (latest := taken.latest()) and name != latest:
            is_later = place.is_its_own and Names([*taken.names, place.name]).compare(place.name, latest) > 0
            return None if is_later or taken.holder_of(batch.files) == latest else twin
        return twin

    def _report_strangers(self) -> None:
        receipt, harmless = self.receipt, []
        unopened = [file for file in self.strangers if not self._is_a_known_stranger(file)]
        to_open = set(sorted(unopened, key=lambda file: file.modified)[-STRANGERS_OPENED:])
        for file in sorted(self.strangers, key=lambda file: file.name):
            folder = self.staging / f"stranger{next(self._numbers)}"
            if file in to_open and self._waits_for != "manifest" and self.inbox.fetch(file, folder / file.path.name):
                if likeness := unread.likeness_of(self.intake, receipt.feed, folder, file.path.name):
                    problem = f"{file.name} in its inbox {likeness}, and no dataset claims it"
                    receipt.fail(None, Failure("FILE_UNREAD", f"{problem}. {unread.CLAIM_IT}", subject=file.name))
                    continue
                self._remember_as_a_stranger(file)
            harmless.append(file.name)
        if harmless:
            remedy = "Match it with `files`, or name it in `ignore`"
            receipt.note("unused", f"no dataset claims {first_few(harmless)} in its inbox. {remedy}")
        if self.twins:
            receipt.note("again", f"{first_few(self.twins)} in its inbox has bytes that were taken before")

    def _as_a_stranger(self, file: Listed) -> str:
        """A stamp that holds only while the same names are claimed."""
        return f"{file.stamp} {digest(self._parts)[:8]}"

    def _is_a_known_stranger(self, file: Listed) -> bool:
        return self.taken.has(file.name, self._as_a_stranger(file))

    def _remember_as_a_stranger(self, file: Listed) -> None:
        self.taken.note(file.name, self._as_a_stranger(file), None)


def _keys_in(feed: Feed, paths: Iterable[str]) -> set[tuple[str, ...]]:
    """What each file's name adds to the keys of its records."""
    patterns = [pattern for each in feed.datasets for name in each.key if (pattern := each.column(name).from_file_name)]
    return {
        tuple(value for pattern in patterns for value in re.findall(pattern, PurePosixPath(path).name))
        for path in paths
    }


def _habit(names: set[str]) -> str:
    """A sender who has vouched for any file is expected to vouch for each."""
    if any(PurePosixPath(name).name == MANIFEST for name in names):
        return "manifest"
    return "checksum" if any(map(is_a_checksum, names)) else "nothing"
