"""Check what is asked, and stage a copy of each stored table that has the record's personal values."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import duckdb

from crossfoot.base.failures import Failure, RefusedError, UsageError
from crossfoot.base.people import Actor
from crossfoot.base.sql import literal
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.settings import suggestion
from crossfoot.evidence.remedies import RemedyRequest
from crossfoot.intake.history import History
from crossfoot.ledger import stored_files
from crossfoot.ledger.deliveries import DatasetShape
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.releases import StoredFile
from crossfoot.ledger.remedies import ErasedRecord, Remedy
from crossfoot.publishing.erasing import misread
from crossfoot.publishing.erasing.kept import Kept, columns_of, kept_tables
from crossfoot.publishing.erasing.mentions import Mention, find_mentions
from crossfoot.publishing.erasing.recorded import withhold_what_rules_recorded
from crossfoot.publishing.erasing.rows import cells_of_the_record
from crossfoot.publishing.erasing.traces import Table, Traces, only_words
from crossfoot.store import Store
from crossfoot.store.replica import Part


@dataclass(frozen=True)
class Wanted:
    dataset: str
    key: Mapping[str, str]
    by: Actor
    reason: str


@dataclass(frozen=True)
class Holder:
    """A part of the replica."""

    part: Part
    table: Table
    has_the_key: str
    personal: list[str]
    versions: int
    """How many of the record's it has."""


@dataclass(frozen=True)
class Erasure:
    remedy: Remedy
    dataset: Dataset
    traces: Traces
    holders: list[Holder]
    had_other_keys: bool
    crossed: set[str]
    mentions: list[Mention]

    def stage(
        self, ledger: Ledger, store: Store, catalogue: Catalogue, history: History, run: str
    ) -> Iterator[Failure]:
        dataset, traces = self.dataset, self.traces
        # A new digest must not vouch for what was altered before.
        runs = history.runs(dataset)
        for problem in stored_files.segment_problems(ledger, store.replica, dataset.label, dataset.table, runs, True):
            yield Failure("STORE_ALTERED", problem)
            return
        ledger.draft.add([self.remedy])
        withhold_what_rules_recorded(ledger, catalogue, self.telling_texts(), self._also_in)
        stamps, cleared = store.replica.segment_stamps(dataset.table), []
        has_been_reread = history.last_reread_in(dataset.feed) > 0
        for each in self.holders:
            # What a reread has superseded may have been stored under another key.
            told = (traces.is_a_telling_value(each.table, name) for name in each.personal)
            is_its_row = " or ".join([each.has_the_key, *(told if has_been_reread else ())])
            if select := traces.emptied(
                each.table, self._crossed_in(each.table) | dict.fromkeys(each.personal, is_its_row)
            ):
                store.replica.stage_copy(each.part, select, run)
                stored_files.record_segments(ledger, store.replica, dataset.table, each.part.runs, stamps)
        there, in_doubt = store.kept.names(), []
        holding = [each for each in kept_tables(ledger, catalogue) if each.may_hold(catalogue, dataset)]
        if failures := [*_out_of_reach(ledger, catalogue, [each for each in holding if each.name not in there])]:
            yield from failures
            return
        for kept in (each for each in holding if each.name in there):
            table = traces.table(store.kept.relation(kept.name))
            columns = columns_of(traces, catalogue, dataset, kept, table)
            is_of_the_dataset = kept.node and dataset in catalogue.datasets_behind(kept.node)
            crossed = self._crossed_in(table, kept.signed) if is_of_the_dataset else {}
            if not (columns.derived or columns.unexplained or crossed):
                continue
            cells = cells_of_the_record(
                traces, table, replace(columns, sure_key=None) if self.had_other_keys else columns
            )
            select = traces.emptied(table, crossed | cells.conditions)
            if cells.in_doubt and (select or is_of_the_dataset):
                in_doubt.append(f"{', '.join(cells.in_doubt)} in {kept.what}")
            if not select:
                continue
            if damage := stored_files.kept_problem(ledger, store.kept, kept.name):
                yield Failure("STORE_ALTERED", f"{kept.what} {stored_files.with_its_remedy(damage)}")
                return
            ledger.draft.add([StoredFile(name=kept.name, digest=store.kept.stage_copy(kept.name, select, run))])
            cleared.append(kept.what)
        versions = sum(each.versions for each in self.holders)
        places = [f"its {versions:,} stored version{'s' * (versions != 1)}", "the release", *dict.fromkeys(cleared)]
        ledger.draft.note("erasure", f"{self.remedy.person} {self.remedy.in_words}: from {', '.join(places)}")
        for what in dict.fromkeys(in_doubt):
            step = "Look there for a value that another record shares, or that a model worked out, such as a hash"
            ledger.draft.note("erasure", f"perhaps not erased: {what}, where no key proves whose a cell is. {step}")

    def telling_texts(self) -> list[str]:
        """Its values, and the texts that have a part of one."""
        return [*self.traces.telling_values(), *(text for each in self.mentions for text in each.texts)]

    @property
    def _also_in(self) -> list[str]:
        return self.remedy.record.get("also_in", []) if self.remedy.record else []

    def _crossed_in(self, table: Table, signed: Collection[str] = ()) -> dict[str, str]:
        # A key that a standing record has is never emptied.
        held = {*self.dataset.key}.intersection(self._also_in)
        names = self.crossed.intersection(table.types).difference(signed, held)
        return {name: self.traces.is_a_telling_value(table, name) for name in sorted(names)}


def _out_of_reach(ledger: Ledger, catalogue: Catalogue, lost: list[Kept]) -> Iterator[Failure]:
    """Restored later, such a table would bring the values back, and its digest would vouch for it."""
    for kept in (each for each in lost if each.may_be_personal(catalogue)):
        if kept.signoff:
            remedy = f"restore it from a backup or, if it is lost for good, run `crossfoot revoke {kept.signoff}`"
            yield Failure(
                "STORE_ALTERED", f"the copy of {kept.what} is no longer stored, and may hold the record; {remedy}"
            )
        else:
            stored_files.give_up(ledger, kept.name)
            ledger.draft.note("erasure", f"not erased: a lost copy of {kept.what}. Destroy it in any backup")


def prepare(wanted: Wanted, ledger: Ledger, store: Store, catalogue: Catalogue) -> Erasure:
    """Raises before a run has begun, if what is asked cannot be done."""
    if not (dataset := catalogue.datasets.get(wanted.dataset)):
        raise UsageError(f"there is no dataset `{wanted.dataset}`; {suggestion(wanted.dataset, catalogue.datasets)}")
    history, project = History(ledger), catalogue.project
    shapes = [each for each in ledger.deliveries.shapes() if each.dataset == dataset.label]
    personal = {*dataset.personal, *_once_personal(shapes, dataset)}
    if not personal:
        raise UsageError(f"{dataset.label} declares no `personal` column. Set `personal: true` on those that must go")
    key, types = _key(dataset, wanted.key, catalogue), {name: dataset.column(name).data_type for name in dataset.key}
    spared = [column.name for column in dataset.columns if column.name not in personal]
    record = ErasedRecord(key=key, types=types, columns=sorted(personal), spared=spared)
    request = RemedyRequest(catalogue.feed(dataset.feed), project.root, project.roles(), wanted.by, wanted.reason)
    remedy = request.line("erase", dataset.name, record=record)

    store.connection.use_timezone(catalogue.timezone)
    _, schema = store.workspace.place(project.target.place[0], "crossfoot_erasure")
    traces = Traces(store.connection, ledger.db, key, schema)
    declared = {*history.shapes.get(dataset.label, {}).get("columns", ())}
    versions = history.versions_since_a_reread(store.replica, dataset)
    standing = Table(f"({versions})", dataset.record_columns) if versions else None
    had_other_keys = misread.had_other_keys(shapes, dataset)
    others = (
        misread.values_of_the_others(traces, standing, dataset)
        if had_other_keys and standing and dataset.personal
        else None
    )
    parts = store.replica.parts(dataset.table, history.runs(dataset))
    holders = [_holder(traces, part, personal, declared, others) for part in parts]
    if not any(each.versions and each.personal for each in holders):
        named = ", ".join(f"{name} = {value}" for name, value in wanted.key.items())
        raise RefusedError(f"{dataset.label} has stored no record with {named}, so nothing was erased")
    own = [(each.table, each.has_the_key, each.personal) for each in holders if each.versions]
    traces.collect(own, standing, dataset.personal)
    if any(value in only_words(wanted.reason) for value in traces.telling_values()):
        raise UsageError("the reason holds one of the values that are to be erased, and the ledger would keep it")
    stored = list(stored_tables(history, store, catalogue))
    groups = {name for each in catalogue.publications if each.position for name in each.position.by}
    mentions = list(find_mentions(traces, own, stored, groups))
    also_in = {name for each, table in stored for name in traces.columns_holding(table) if name not in each.personal}
    also_in |= {each.column for each in mentions}
    remedy = replace(remedy, record={**record, "also_in": sorted(also_in)})
    crossed = misread.crossed_columns(shapes, dataset)
    return Erasure(remedy, dataset, traces, holders, had_other_keys, crossed, mentions)


def stored_tables(history: History, store: Store, catalogue: Catalogue) -> Iterator[tuple[Dataset, Table]]:
    for dataset in catalogue.datasets.values():
        if versions := history.versions_since_a_reread(store.replica, dataset):
            yield dataset, Table(f"({versions})", {column.name: column.data_type for column in dataset.columns})


def _once_personal(shapes: list[DatasetShape], dataset: Dataset) -> set[str]:
    """What was stored of a column stays when it is no longer declared."""
    ever = {each["name"] for one in shapes for each in one.shape["declaration"]["columns"] if each.get("personal")}
    return ever - {column.name for column in dataset.columns}


def _key(dataset: Dataset, given: Mapping[str, str], catalogue: Catalogue) -> dict[str, str | None]:
    """Each part as the engines write it. A part of a key could be many people's."""
    given = {name.lower(): value.strip() for name, value in given.items()}
    if given.keys() != {*dataset.key}:
        wanted = " ".join(f"--key {name}=VALUE" for name in dataset.key)
        raise UsageError(f"a record of {dataset.label} is named by its whole key: {wanted}")
    key = {}
    with duckdb.connect() as db:
        db.execute(f"set timezone = {literal(catalogue.timezone)}")
        for name in dataset.key:
            kind = dataset.column(name).data_type
            key[name] = db.execute(f"select try_cast(? as {kind})::varchar", [given[name] or None]).fetchall()[0][0]
            # DuckDB would round 4.6 to the key 5.
            if given[name] and (key[name] is None or (kind in ("integer", "bigint") and "." in given[name])):
                raise UsageError(f"{name} is a {kind}, which `{given[name]}` is not")
    return key


def _holder(traces: Traces, part: Part, personal: set[str], declared: set[str], of_others: str | None) -> Holder:
    """`of_others` has the values that show a row with the key to be somebody else's, if a key was ever misread."""
    table = traces.table(part.relation)

    def stored_as(name: str) -> list[str]:
        # On a server, a column that has had two types is two columns.
        others = declared - {name}
        return [each for each in table.types if each not in others and re.fullmatch(rf"{name}(_[0-9a-f]{{6}})?", each)]

    has_the_key = traces.has_the_key(table, {name: stored_as(name) for name in traces.key})
    columns = [each for name in sorted(personal) for each in stored_as(name)]
    for name in columns if of_others else ():
        has_the_key += f" and not coalesce({traces.words(table, name)} in (select words from {of_others}), false)"
    has_the_key = f"({has_the_key})"
    return Holder(part, table, has_the_key, columns, traces.count(table, has_the_key))
