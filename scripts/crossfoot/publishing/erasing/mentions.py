"""Texts that name a record's person in part or in another spelling, as `QUILLFEATHER H` does."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from crossfoot.base import local
from crossfoot.base.sql import literal, render
from crossfoot.declarations.datasets import Dataset
from crossfoot.publishing.erasing.traces import Table, Traces, only_words

TEXTS_FOLLOWED = 200


@dataclass(frozen=True)
class Mention:
    dataset: str
    column: str
    keys: list[str]
    """Those of its records, as they are typed, that have none of the values whole."""
    texts: list[str]
    """The words of the first few such cells, by which a copy of one is known."""


def find_mentions(
    traces: Traces,
    own: Sequence[tuple[Table, str, Collection[str]]],
    stored: Iterable[tuple[Dataset, Table]],
    groups: Collection[str],
) -> Iterator[Mention]:
    """`own` is as for `Traces.collect`. A campus that is called like a person is among `groups`, and names nobody."""
    values = (
        f"select {traces.text(table, name)} as secret from {table.relation} as stored where {is_its_row}"
        for table, is_its_row, columns in own
        for name in columns
    )
    is_anothers = f"not is_its_alone or words not in (select words from {traces.values})"
    others = f"select distinct words from {traces.known} where {is_anothers}"
    traces.connection.fetch(" union ".join(values), traces.db, "own_values")
    traces.connection.fetch(others, traces.db, "others_values")
    for dataset, table in stored:
        parts = (f"{literal(f'{name}=')} || coalesce({traces.text(table, name)}, '')" for name in dataset.key)
        key = " || ' ' || ".join(parts)
        has_such_a_key = {*dataset.key} == traces.key.keys()
        is_own = traces.has_the_key(table, {part: [part] for part in dataset.key}) if has_such_a_key else "false"
        texts = [
            f'select {literal(name)} as name, {key} as "key", {traces.text(table, name)} as cell, '
            f"{traces.holds_a_telling_value(table, name)} as is_whole, {is_own} as is_own "
            f"from {table.relation} as stored"
            for name in _free_texts(dataset, groups)
        ]
        if texts:
            traces.connection.fetch(" union all ".join(texts), traces.db, "texts")
            found = local.rows(traces.db, render("publishing/erasing/mentions.sql"))
            for name, group in groupby(found, lambda row: row["name"]):
                rows = [row for row in group if not row["is_whole"]]
                cells = sorted({only_words(cell) for row in rows for cell in row["cells"]})
                yield Mention(dataset.label, name, [row["key"] for row in rows], cells[:TEXTS_FOLLOWED])


def _free_texts(dataset: Dataset, groups: Collection[str]) -> list[str]:
    named = {*dataset.key, *dataset.personal, *groups, *(each.currency_column for each in dataset.columns)}
    texts = (each.name for each in dataset.columns if each.data_type == "varchar" and not each.values)
    return [name for name in texts if name not in named]
