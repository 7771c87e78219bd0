"""Where personal values have got to in a published model, by ways that its SQL does not show to a reader of words."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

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
    """Those of a position's text columns with a new value that is somebody's. One word may be a place's too."""
    if catalogue.ancestors(node).isdisjoint(catalogue.personal):
        return []
    found = []
    for name in groups:
        may_be_one = f"{identifier(name)} like '% %' or {identifier(name)} like '%@%'"
        query = f"select distinct {identifier(name)} as v from {catalogue.nodes[node].relation_name} where {may_be_one}"
        values = {row["v"] for row in connection.query(query)}
        new = values and values - {*released(), *_listed_values(catalogue, node)}
        if _personal_among(connection, catalogue, node, sorted(new)[:ROWS_SAMPLED]):
            found.append(name)
    return found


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


def _personal_among(connection: Connection, catalogue: Catalogue, node: str, texts: Iterable[str]) -> set[str]:
    listed, found = ", ".join(literal(_spelled(text)) for text in texts), set[str]()
    for unique_id in {node, *catalogue.ancestors(node)} & {*catalogue.personal} if listed else ():
        relation = catalogue.named(unique_id).relation_name
        for column in connection.columns(relation) if relation else ():
            if column.lower() in catalogue.personal[unique_id]:
                value = f"replace(lower(cast({identifier(column)} as varchar)), ' ', '_')"
                rows = connection.query(f"select distinct {value} as v from {relation} where {value} in ({listed})")
                found.update(row["v"] for row in rows)
    return found
