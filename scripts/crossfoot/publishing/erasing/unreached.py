"""Where an erased record's values may still be. What can be searched is searched."""

from collections.abc import Iterator, Mapping

from crossfoot.base import local
from crossfoot.base.sql import identifier
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.feed_receipt import first_few
from crossfoot.intake.history import History
from crossfoot.ledger.ledger import Ledger
from crossfoot.publishing.erasing.erasure import Erasure, stored_tables
from crossfoot.publishing.erasing.kept import kept_tables
from crossfoot.publishing.erasing.recorded import lines_holding
from crossfoot.publishing.erasing.traces import Table, Traces, only_words
from crossfoot.store import Store


def note_the_unreached(
    erasure: Erasure, ledger: Ledger, store: Store, catalogue: Catalogue, built: Mapping[str, str]
) -> None:
    """`built` has the relation of each table of the new release."""
    found = [
        *_in_tables(erasure, ledger, store, catalogue, built),
        *_in_the_record(erasure, ledger, catalogue),
        *_out_of_sight(erasure, catalogue),
    ]
    for place in found:
        ledger.draft.note("erasure", f"not erased: {place}")


def _in_tables(
    erasure: Erasure, ledger: Ledger, store: Store, catalogue: Catalogue, built: Mapping[str, str]
) -> Iterator[str]:
    traces, history = erasure.traces, History(ledger)
    if shared := traces.count_of_shared_values():
        yield f"any copy elsewhere of {shared:,} of its values, which are too short or too common to search for"
    if twins := traces.records_with_all_its_values():
        step = f"If they are the same person's, erase {first_few([*map(_as_typed, twins)])}"
        yield f"{erasure.dataset.label} has all the same values in other records. {step}"
    stored = list(stored_tables(history, store, catalogue))
    yield from (said for each in stored if each[0] != erasure.dataset for said in _referring_to_it(traces, *each))
    telling = traces.telling_values()
    for each in (each for each in erasure.mentions if each.keys):
        # The ledger keeps this notice, and a key may itself be the value.
        named = [key for key in each.keys if not any(value in only_words(key) for value in telling)]
        yield (
            f"{each.dataset} has a part or another spelling of one of its values in {each.column}. If it is the same "
            f"person's, declare {each.column} `personal`, and erase {first_few(named) or 'those records'}"
        )
    if not telling:
        return
    for dataset, table in stored:
        yield from _in_a_dataset(traces, dataset, table)
    yield from _in_former_versions(erasure, history, store)
    there = store.kept.names()
    tables = [(f"the published table {name}", relation) for name, relation in built.items()]
    tables += [
        (each.what, store.kept.relation(each.name)) for each in kept_tables(ledger, catalogue) if each.name in there
    ]
    held = ((what, traces.columns_holding(traces.table(relation))) for what, relation in tables)
    yield from dict.fromkeys(
        f"one of its values is in {', '.join(columns)} of {what}" for what, columns in held if columns
    )


def _in_former_versions(erasure: Erasure, history: History, store: Store) -> Iterator[str]:
    """A reread that has mended two swapped headers leaves the first reading stored."""
    dataset, traces = erasure.dataset, erasure.traces
    if not history.last_reread_in(dataset.feed):
        return
    versions = history.versions_since_a_reread(store.replica, dataset)
    parts = store.replica.parts(dataset.table, history.runs(dataset))
    held = {name for part in parts for name in traces.columns_holding(traces.table(part.relation))}
    named_already = traces.columns_holding(Table(f"({versions})", dataset.record_columns)) if versions else []
    if columns := sorted(held.difference(named_already)):
        yield f"one of its values is in {', '.join(columns)} of the versions from before a reread of {dataset.label}"


def _in_a_dataset(traces: Traces, dataset: Dataset, table: Table) -> Iterator[str]:
    if not (columns := traces.columns_holding(table)):
        return
    undeclared = [name for name in columns if name not in dataset.personal]
    first = f"declare {', '.join(undeclared)} `personal`, and " if undeclared else ""
    holds = " or ".join(traces.holds_a_telling_value(table, name) for name in columns)
    # The ledger keeps this notice, and a key may itself be the value.
    named = [] if {*columns} & {*dataset.key} else _keys_where(traces, dataset, table, holds)
    yield (
        f"{dataset.label} has one of its values in {', '.join(columns)}. If they are the same person's, {first}erase "
        + (first_few(named) or "those records")
    )


def _referring_to_it(traces: Traces, dataset: Dataset, table: Table) -> Iterator[str]:
    """A receipt of that patient may have her name in a spelling that no search finds. Any dataset has an `id`."""
    if not dataset.personal or not all("_" in part and part in table.types for part in traces.key):
        return
    filled = " or ".join(f"stored.{identifier(name)} is not null" for name in dataset.personal)
    is_its = traces.has_the_key(table, {part: [part] for part in traces.key})
    if keys := _keys_where(traces, dataset, table, f"{is_its} and ({filled})"):
        yield (
            f"{dataset.label} has personal values in records with the same {', '.join(traces.key)}. If they are the "
            f"same person's, erase {first_few(keys)}"
        )


def _keys_where(traces: Traces, dataset: Dataset, table: Table, condition: str) -> list[str]:
    parts = ", ".join(f"{traces.text(table, name)} as {identifier(name)}" for name in dataset.key)
    query = f"select distinct {parts} from {table.relation} as stored where {condition} order by 1"
    return [*map(_as_typed, traces.connection.query(query))]


def _as_typed(key: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in key.items())


def _in_the_record(erasure: Erasure, ledger: Ledger, catalogue: Catalogue) -> Iterator[str]:
    values = erasure.telling_texts()
    if entries := list(dict.fromkeys(str(row["entry"]) for row in lines_holding(ledger, values))):
        yield (
            f"entries {first_few(entries)} of the ledger, which is never rewritten, have one of its values. It "
            "may have been typed there or in a seed, sent in another column, or recorded before it was `personal`"
        )
    home = catalogue.project.home
    files = (
        path for part in ("reports", "unsent", "dbt") for path in sorted((home / part).rglob("*")) if path.is_file()
    )
    texts = ((path, only_words(path.read_text("utf-8", "replace"))) for path in files)
    holding = (path for path, text in texts if any(value in text for value in values))
    if reports := [str(path.relative_to(home)) for path in holding]:
        yield f"{first_few(reports)} in the home folder has one of its values, and can be deleted"
    if local.rows(ledger.db, "from comments where file_digest is not null limit 1"):
        yield "the files that people have attached, which were not searched"


def _out_of_sight(erasure: Erasure, catalogue: Catalogue) -> Iterator[str]:
    dataset, project = erasure.dataset, catalogue.project
    feed = catalogue.feed(dataset.feed)
    origin = dataset.from_table or (feed.inbox and "its inbox") or "the sender's own copies"
    yield (
        f"the delivered files in {feed.deliveries}, and {origin}. A delivery's folder can be deleted, but `withdraw` "
        "and `reread` need it"
    )
    if project.target.adapter == "duckdb":
        path = str(project.target.settings.get("path", ":memory:"))
        bare_builds = path if (project.root / path).is_file() else None
    else:
        bare_builds = f"schema {project.target.place[1]} and the schemas beside it"
        yield "the server's own logs, and any earlier versions that its file storage keeps"
    if bare_builds:
        yield f"whatever a bare `dbt build` has made in {bare_builds}"
    yield "backups, exports, reports that were sent, and readers' own copies"
