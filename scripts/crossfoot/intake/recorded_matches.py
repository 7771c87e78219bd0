"""Land what the ledger says of matches, where `crossfoot.match` reads it."""

from crossfoot.base import local
from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import personal_in
from crossfoot.ledger.ledger import Ledger
from crossfoot.store import Store

TABLE = "matches"


def land_matches(store: Store, catalogue: Catalogue, ledger: Ledger, schema: str, is_erasing: bool = False) -> None:
    """To be called once any deliveries are landed in that schema."""
    if not catalogue.matchings:
        return
    if not catalogue.feeds:
        store.workspace.reset_schema(schema)
    file, files, copy = store.scratch / "matches.parquet", store.connection.files, identifier(f"{schema}_files", TABLE)
    # The ledger withholds what such a reason quotes. So must the run that makes it, or the next would change it.
    private = [
        {"model": catalogue.nodes[node].alias, "standing": "private"}
        for node in catalogue.matchings
        if "narrative" in personal_in(catalogue, node)
    ]
    marks = local.as_select({"model": "varchar", "standing": "varchar"}, private)
    lines = f"({ledger.matches.for_a_build()}) union all by name ({marks})"
    recorded = f"select *, {is_erasing} as text_may_change from ({lines})"
    ledger.db.execute(f"copy ({recorded}) to {literal(file)}")
    files.execute(f"create schema if not exists {identifier(f'{schema}_files')}")
    files.execute(f"create or replace table {copy} as from {local.parquet([file])}")
    file.unlink()
    store.workspace.load(identifier(schema, TABLE), f"select * from {copy}")
