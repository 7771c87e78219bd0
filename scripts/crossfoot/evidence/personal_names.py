"""Where personal values have got to in a published model, by ways that its SQL does not show to a reader of words."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import product

from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import accounted_for
from crossfoot.store.connection import Connection

VALUES_TRIED = 20
ROWS_SAMPLED = 1000


def has_personal_names(connection: Connection, catalogue: Catalogue, node: str, columns: Collection[str]) -> bool:
    """A pivot makes values into the names of columns, which the ledger records."""
    behind = {node, *catalogue.ancestors(node)}
    if behind.isdisjoint(catalogue.personal):
        return False
    # A name that somebody wrote or declared is no value, whoever happens to be called so.
    code = " ".join(catalogue.nodes[each].raw_code for each in behind & catalogue.nodes.keys())
    declared = (name.lower() for each in behind & {*catalogue.personal} for name in catalogue.named(each).columns)
    written = {*re.findall(r"\w+", code.lower()), *declared}
    return bool(_personal_among(connection, catalogue, node, (name for name in columns if name.lower() not in written)))


def columns_of_personal_values(
    connection: Connection, catalogue: Catalogue, node: str, types: Mapping[str, str]
) -> set[str]:
    """Text columns of no known origin, of whose sampled values most are somebody's."""
    if catalogue.ancestors(node).isdisjoint(catalogue.personal):
        return set()
    known, relation = accounted_for(catalogue, node), catalogue.nodes[node].relation_name
    unknown = [name for name, kind in types.items() if kind == "VARCHAR" and name.lower() not in known]
    samples = {name: {*_sample(connection, relation, name)} for name in unknown}
    found = _personal_among(connection, catalogue, node, (text for each in samples.values() for text in each))
    return {name.lower() for name, texts in samples.items() if 2 * len(texts & found) > len(texts)}


def groups_that_name_somebody(
    connection: Connection, catalogue: Catalogue, node: str, groups: Iterable[str], released: Callable[[], list[str]]
) -> list[str]:
    """Those of a position's text columns with a new value that seems somebody's. One word may be a place's too."""
    if catalogue.ancestors(node).isdisjoint(catalogue.personal):
        return []
    found = []
    for name in groups:
        query = f"select distinct {identifier(name)} as v from {catalogue.nodes[node].relation_name}"
        known = {*released(), *_listed_values(catalogue, node)}
        new = sorted({row["v"] for row in connection.query(query) if row["v"]} - known)
        phrases = [value for value in new if " " in value or "@" in value][:ROWS_SAMPLED]
        if _personal_among(connection, catalogue, node, phrases) or (
            new and known and _has_changed_places(connection, catalogue, node, new[:ROWS_SAMPLED], known)
        ):
            found.append(name)
    return found


def _has_changed_places(
    connection: Connection, catalogue: Catalogue, node: str, new: list[str], known: Collection[str]
) -> bool:
    """Whether a new group's records have a known group in a personal column, and no other record has it there."""
    listed, groups = ", ".join(literal(_spelled(value)) for value in new), {*map(_spelled, known)}
    for dataset in catalogue.datasets_behind(node):
        source = catalogue.sources[dataset.label].relation_name
        texts = [each.name for each in dataset.columns if each.data_type == "varchar"]
        personal = [name for name in texts if name in dataset.personal]
        for pair in product((name for name in texts if name not in personal), personal):
            group, cell = map(_spelled_in_sql, pair)
            beside = f"select {cell} as v from {source} where {group} in ({listed})"
            elsewhere = f"select {cell} from {source} where not coalesce({group} in ({listed}), false)"
            if groups.intersection(row["v"] for row in connection.query(f"{beside} except {elsewhere}")):
                return True
    return False


def _listed_values(catalogue: Catalogue, node: str) -> Iterator[str]:
    """What somebody has written down as a value is no secret, whoever happens to be called so."""
    for dataset in catalogue.datasets_behind(node):
        yield from (str(value) for column in dataset.columns for value in column.values or ())
    for test in catalogue.of_type("test"):
        generic = getattr(test, "test_metadata", None)
        if generic and generic.name == "accepted_values" and test.attached_node == node:
            yield from map(str, generic.kwargs["values"])


def _sample(connection: Connection, relation: str, name: str) -> Iterator[str]:
    some = f"select {identifier(name)} as v from {relation} where length({identifier(name)}) > 3 limit {ROWS_SAMPLED}"
    rows = connection.query(f"select distinct v from ({some}) as sampled order by 1 limit {VALUES_TRIED}")
    return (_spelled(row["v"]) for row in rows)


def _spelled(text: str) -> str:
    return text.lower().replace(" ", "_")


def _spelled_in_sql(column: str) -> str:
    return f"replace(lower(cast({identifier(column)} as varchar)), ' ', '_')"


def _personal_among(connection: Connection, catalogue: Catalogue, node: str, texts: Iterable[str]) -> set[str]:
    listed, found = ", ".join(literal(_spelled(text)) for text in texts), set[str]()
    for unique_id in {node, *catalogue.ancestors(node)} & {*catalogue.personal} if listed else ():
        relation = catalogue.named(unique_id).relation_name
        for column in connection.columns(relation) if relation else ():
            if column.lower() in catalogue.personal[unique_id]:
                value = _spelled_in_sql(column)
                rows = connection.query(f"select distinct {value} as v from {relation} where {value} in ({listed})")
                found.update(row["v"] for row in rows)
    return found
