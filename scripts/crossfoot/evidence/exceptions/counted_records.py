"""The records behind a test that returns only a value and a count. An acceptance, or a correction, is of those."""

from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.record_wording import plain
from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import key_among, own_keys_among, personal_in
from crossfoot.store.connection import Connection

VALUE_FIELDS = {"accepted_values": "value_field", "unique": "unique_field", "relationships": "from_field"}
MOST_COUNTED, NAMED = 100, 5


def counted_by(test: Any) -> dict[str, str]:
    """For such a test, each column of its rows that has a value, and the model's column that the value is of."""
    generic = getattr(test, "test_metadata", None)
    if generic and not generic.namespace and generic.name in VALUE_FIELDS:
        return {VALUE_FIELDS[generic.name]: generic.kwargs["column_name"]}
    if generic and generic.name == "unique_business_key":
        key = generic.kwargs.get("key") or generic.kwargs["column_name"]
        return {name.lower(): name for name in ([key] if isinstance(key, str) else key)}
    return {}


def add_counted_records(db: DuckDBPyConnection, connection: Connection, catalogue: Catalogue, test: Any) -> bool:
    """Whether `result` has gained three columns.

    `_members` is a digest of their keys and amounts, `_counted` has one of each key, and `_named` the first few keys.
    """
    values = counted_by(test)
    model = catalogue.nodes.get(test.attached_node) if values else None
    if not (model and model.relation_name and values.keys() <= local.column_types(db, "result").keys()):
        return False
    named = {name.lower(): name for name in connection.columns(model.relation_name)}
    tested = {column.lower().strip('"') for column in values.values()}
    # A `unique` test makes its column look like a key, but a record stays the same one when that value changes.
    own = key_among(catalogue, model.unique_id, named.keys() - tested)
    if not own and any(tested & {*each.key} for each in catalogue.datasets_behind(model.unique_id)):
        own = key_among(catalogue, model.unique_id, named)
    if not (key := ", ".join(identifier(named[name]) for name in own)):
        return False

    columns = [identifier(named[column.lower()]) if column.lower() in named else column for column in values.values()]
    fields, parts = [*map(identifier, values)], [f"_value_{place}" for place in range(len(values))]
    selected = ", ".join(f"{column} as {part}" for column, part in zip(columns, parts, strict=True))
    failing = f"cast({columns[0]} as varchar) in (select cast({fields[0]} as varchar) from {test.relation_name})"
    wanted = f"{failing} and ({test.config.where or 'true'})"
    declared = {
        each.name for one in catalogue.datasets_behind(model.unique_id) for each in one.columns if each.is_money
    }
    amounts = (name for name in sorted(named) if name.endswith("_minor") or name in {*declared, "currency"})
    whole = ", ".join(identifier(named[name]) for name in dict.fromkeys([*own, *amounts]))
    connection.fetch(f"select {selected}, {whole} from {model.relation_name} where {wanted}", db, "members")

    records = f"to_json(row({key}))::varchar as record, to_json(row({whole}))::varchar as whole"
    impersonal = own_keys_among(catalogue, model.unique_id, named) - personal_in(catalogue, model.unique_id)
    label = f"concat_ws(' ', {key})" if {*own} <= impersonal else "null::varchar"
    texts = f"select {', '.join(parts)}, {records}, {label} as label from members"
    more = f"if(count(distinct label) > {NAMED}, format(' and {{:,}} more', count(distinct label) - {NAMED}), '')"
    first = f"array_to_string(list_sort(list(distinct label))[:{NAMED}], ', ')"
    opening = literal("Found in " + plain(" and ".join(own)) + " ")
    few = f"{opening} || nullif({first}, '') || {more} as _named"
    each = f"if(count(*) <= {MOST_COUNTED}, string_agg(left(md5(record), 12), ' ' order by record), '') as _counted"
    every = "md5(string_agg(whole order by whole)) as _members"
    listed = f"select {', '.join(parts)}, {every}, {each}, {few} from ({texts}) group by all"
    same = (f"{part}::varchar is not distinct from {field}::varchar" for part, field in zip(parts, fields, strict=True))
    joined = f"select result.*, _members, _counted, _named from result left join ({listed}) on {' and '.join(same)}"
    db.execute(f"create or replace table result as {joined}; drop table members")
    return True
