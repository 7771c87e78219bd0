"""Rows that go to an engine in bulk, and come back, are the same rows."""

from crossfoot.base import local
from crossfoot.base.sql import identifier
from crossfoot.dbt_bridge.project import Project
from crossfoot.store import opened

TYPES = {
    "text": "varchar",
    "whole": "bigint",
    "small": "integer",
    "exact": "decimal(38,10)",
    "rough": "double",
    "flag": "boolean",
    "day": "date",
    "wall": "timestamp",
    "instant": "timestamptz",
}
EARLY = ("0001-01-01", "1582-10-10 00:00:00.000001", "1850-06-01 12:00:00.5+00")
LATE = ("9999-12-31", "2025-03-09 02:30:00", "2025-11-02 08:30:00.999999+00")
ROWS = [
    ("", -(2**63), -(2**31), "-" + "9" * 28 + "." + "9" * 10, 0.1 + 0.2, True, *EARLY),
    ('"\r,\r\n\\.\n \\N', 2**63 - 1, 0, "0.0000000001", 1e-300, False, *LATE),
    ("é" * 1_200_000, *[None] * 8),
    (None,) * 9,
]


def test_load_and_fetch_keep_every_value_and_type(shop, monkeypatch):
    for name, value in shop.env.items():
        monkeypatch.setenv(name, value)
    project = Project(shop.root, None, shop.engine, getattr(shop, "variables", {}))
    given = local.as_select(TYPES, [dict(zip(TYPES, row, strict=True)) for row in ROWS])
    with opened(project) as store, local.connect(store.scratch / "back") as db:
        connection, workspace = store.connection, store.workspace
        connection.use_timezone("Asia/Kolkata")
        schema = workspace.place(*project.target.place)[1]
        table, other = identifier(schema, "sent"), identifier(schema, "other")
        workspace.load(table, given)

        for columns in ("*", "text"):
            connection.fetch(f"select {columns} from {table}", db, "back")
            sent = f"select {columns} from ({given})"
            assert local.column_types(db, "back") == local.column_types(db, sent)
            assert db.sql(f"(from back except all {sent}) union all ({sent} except all from back)").fetchall() == []
        twice = f"(select whole from {table} union all select whole from {table}) as twice"
        connection.fetch(f"select {connection.total('whole')} as total from {twice} where whole > 0", db, "back")
        assert db.sql("from back").fetchall() == [(2**64 - 2,)]

        workspace.load(other, f"select * replace (nullif(text, '') as text) from ({given})")
        before = connection.fingerprint(table)
        connection.use_timezone("UTC")
        assert connection.fingerprint(table) == before != connection.fingerprint(other)
