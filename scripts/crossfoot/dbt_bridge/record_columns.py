"""Which of a node's columns name a record, hold what is `personal` or are random, under any later name."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from crossfoot.dbt_bridge.aliases import Alias, aliases_in, names_by_place, tables_in
from crossfoot.dbt_bridge.catalogue import GATE_MODELS, Catalogue
from crossfoot.declarations.matching import Matching

# The tests that say what a model's key is, and the argument that names it.
KEY_ARGUMENTS = {
    "unique": "column_name",
    "unique_business_key": "key",
    "unique_combination_of_columns": "combination_of_columns",
}
# After this, a column may hold anything under its old name.
REPLACES = re.compile(r"(?i)[*)]\s*replace\s*\(")
BY_CHANCE = ("uuid", "uuidv4", "uuidv7", "gen_random_uuid", "uuid_generate_v4", "random", "rand", "nextval")


def key_among(catalogue: Catalogue, node: str, columns: Collection[str]) -> list[str]:
    """Those of these lower-case columns that are a whole key of a dataset or a model behind the node."""
    return _whole_keys(catalogue, node, columns, [*_impersonal_keys(catalogue, node), *_model_keys(catalogue, node)])


def impersonal_key_among(catalogue: Catalogue, node: str, columns: Collection[str]) -> list[str]:
    """A model's own key may be made of anything, so it counts only where nothing behind the node is `personal`."""
    if not personal_in(catalogue, node):
        return key_among(catalogue, node, columns)
    return _whole_keys(catalogue, node, columns, _impersonal_keys(catalogue, node))


def own_keys_among(catalogue: Catalogue, node: str, columns: Collection[str]) -> set[str]:
    """Where a receipt names a pupil's key, anything may have been typed, such as the pupil's name."""
    others = (each.name for one in catalogue.datasets_behind(node) for each in one.columns if each.name not in one.key)
    return {*impersonal_key_among(catalogue, node, columns)} - made_from(catalogue, node, others)


def _whole_keys(catalogue: Catalogue, node: str, columns: Collection[str], keys: Iterable[list[str]]) -> list[str]:
    copies = [alias for alias in _aliases(catalogue, node) if alias.is_a_copy]
    found: list[str] = []
    for key in keys:
        parts = [sorted(_followed([part], copies).intersection(columns), key=lambda n: n != part) for part in key]
        if all(parts):
            found += [names[0] for names in parts]
    return list(dict.fromkeys(found))


def personal_in(catalogue: Catalogue, node: str) -> set[str]:
    declared = [name for each in (node, *catalogue.ancestors(node)) for name in catalogue.personal.get(each, ())]
    declared += catalogue.found_personal.get(node, ())
    return _followed([*declared, *_made_of_anything(catalogue, node)], _aliases(catalogue, node)) if declared else set()


def accounted_for(catalogue: Catalogue, node: str) -> set[str]:
    """The names of delivered and personal columns, and of those that are plainly made of them."""
    delivered = {column.name.lower() for dataset in catalogue.datasets_behind(node) for column in dataset.columns}
    behind = catalogue.nodes.keys() & {node, *catalogue.ancestors(node)} - {*GATE_MODELS}
    if any(REPLACES.search(own_sql(catalogue.nodes[each])) for each in behind):
        delivered = set()
    return made_from(catalogue, node, delivered) | personal_in(catalogue, node)


def made_from(catalogue: Catalogue, node: str, names: Iterable[str]) -> set[str]:
    """These columns, and all that the node or any behind it makes of them."""
    return _followed(names, _aliases(catalogue, node))


def copies_in(catalogue: Catalogue, node: str, name: str) -> set[str]:
    """This column, under each name that it is given on its way to the node."""
    return _followed([name], [alias for alias in _aliases(catalogue, node) if alias.is_a_copy])


def _made_of_anything(catalogue: Catalogue, node: str) -> Iterator[str]:
    """Named by its place, or made of a whole row. A name that is also a column's is taken to mean that column."""
    for each in catalogue.nodes.keys() & {node, *catalogue.ancestors(node)} - {*GATE_MODELS, *catalogue.matchings}:
        # A test's rows are searched for the values themselves.
        if not each.startswith("test.") and catalogue.personal.keys() & catalogue.ancestors(each):
            delivered = {
                column.name.lower() for dataset in catalogue.datasets_behind(each) for column in dataset.columns
            }
            sql = own_sql(catalogue.nodes[each])
            yield from names_by_place(sql) - delivered
            rows = {*tables_in(sql), "columns"} - delivered - {alias.name for alias in _aliases(catalogue, each)}
            yield from (alias.name for alias in aliases_in(sql) if alias.unqualified & rows)


def made_by_chance(catalogue: Catalogue, node: str) -> set[str]:
    """The columns that two builds of the same records need not agree on."""
    return _followed(BY_CHANCE, _aliases(catalogue, node)) - {*BY_CHANCE}


def own_sql(node: Any) -> str:
    """As it ran, without the ephemeral models that dbt wrote into it."""
    sql = str(getattr(node, "compiled_code", None) or node.raw_code)
    for injected in getattr(node, "extra_ctes", []):
        sql = sql.replace(injected.sql.strip(), "")
    return sql


def _aliases(catalogue: Catalogue, node: str) -> list[Alias]:
    behind = catalogue.nodes.keys() & {node, *catalogue.ancestors(node)} - {*GATE_MODELS}
    written = (aliases_in(own_sql(catalogue.nodes[each])) for each in behind - catalogue.matchings.keys())
    matched = (_of_a_match(catalogue.matchings[each]) for each in behind & catalogue.matchings.keys())
    return [alias for aliases in (*written, *matched) for alias in aliases]


def _of_a_match(matching: Matching) -> tuple[Alias, ...]:
    """On a server, its SQL reads stored steps, which say nothing of where a column came from."""
    days = [*matching.date.values()] if isinstance(matching.date, dict) else [matching.date]
    made_from = {"narrative": matching.text, "reason": matching.text, "key": matching.key, "day": days}
    return tuple(Alias(name, frozenset(matching.columns(given)), is_a_copy=False) for name, given in made_from.items())


def _followed(names: Iterable[str], aliases: list[Alias]) -> set[str]:
    found = set(names)
    while more := {alias.name for alias in aliases if alias.made_from & found} - found:
        found |= more
    return found


def _impersonal_keys(catalogue: Catalogue, node: str) -> Iterator[list[str]]:
    yield from (dataset.key for dataset in catalogue.datasets_behind(node))
    if {node, *catalogue.ancestors(node)} & catalogue.matchings.keys():
        yield ["side", "key"]


def _model_keys(catalogue: Catalogue, node: str) -> Iterator[list[str]]:
    behind = {node, *catalogue.ancestors(node)}
    for other in catalogue.of_type("model", "snapshot", "test"):
        generic, key = getattr(other, "test_metadata", None), None
        if generic and other.attached_node in behind and generic.name in KEY_ARGUMENTS:
            key = generic.kwargs.get(KEY_ARGUMENTS[generic.name]) or generic.kwargs.get("column_name")
        elif other.unique_id in behind:
            key = other.config.get("unique_key")
        if key:
            yield [str(name).strip('"').lower() for name in ([key] if isinstance(key, str) else key)]
