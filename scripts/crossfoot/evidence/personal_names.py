"""A pivot makes values into the names of columns, which the ledger records."""

import re
from collections.abc import Collection

from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.store.connection import Connection


def has_personal_names(connection: Connection, catalogue: Catalogue, node: str, columns: Collection[str]) -> bool:
    behind = {node, *catalogue.ancestors(node)}
    holders = {
        each: catalogue.nodes.get(each) or catalogue.manifest.sources[each] for each in behind & {*catalogue.personal}
    }
    # A name that somebody wrote or declared is no value, whoever happens to be called so.
    code = " ".join(catalogue.nodes[each].raw_code for each in behind & catalogue.nodes.keys()) if holders else ""
    written = {*re.findall(r"\w+", code.lower()), *(name.lower() for each in holders.values() for name in each.columns)}
    names = ", ".join(literal(name.lower().replace(" ", "_")) for name in columns if name.lower() not in written)
    for unique_id, holder in holders.items():
        for column in connection.columns(holder.relation_name) if names and holder.relation_name else ():
            value = f"replace(lower(cast({identifier(column)} as varchar)), ' ', '_')"
            found = f"select 1 as found from {holder.relation_name} where {value} in ({names}) limit 1"
            if column.lower() in catalogue.personal[unique_id] and connection.query(found):
                return True
    return False
