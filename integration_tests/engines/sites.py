"""A project on one of the engines, in schemas of its own, and a small shop to publish from it."""

import json
import secrets
import shutil
import threading
from contextlib import closing, contextmanager
from copy import copy
from datetime import UTC, datetime

from harness import Sandbox, dataset, money

SERVERS = ("postgres", "trino")
PARTS = ("published", "ledger", "replica")


def connect(engine, env):
    where = {"host": env["CROSSFOOT_HOST"], "port": int(env["CROSSFOOT_PORT"]), "user": env["CROSSFOOT_USER"]}
    if engine == "trino":
        import trino

        return trino.dbapi.connect(**where, catalog=env["CROSSFOOT_DATABASE"], timezone="UTC")
    import psycopg2

    connection = psycopg2.connect(
        **where, password=env["DBT_ENV_SECRET_CROSSFOOT_PASSWORD"], dbname=env["CROSSFOOT_DATABASE"]
    )
    connection.autocommit = True
    return connection


def ask(connection, sql):
    cursor = connection.cursor()
    cursor.execute(sql)
    return [tuple(row) for row in cursor.fetchall()] if cursor.description else []


def comparable(rows):
    return sorted((tuple(v.astimezone(UTC) if _is_instant(v) else v for v in row) for row in rows), key=repr)


def _is_instant(value):
    return isinstance(value, datetime) and value.tzinfo


class Site(Sandbox):
    """In its queries, `{published}`, `{ledger}` and `{replica}` stand for its schemas."""

    def __init__(self, root, engine, env, example=False, **variables):
        super().__init__(root, example)
        self.engine, self.name = engine, f"t{secrets.token_hex(4)}"
        self.schemas = {part: "main" if engine == "duckdb" else f"{self.name}_{part}" for part in PARTS}
        if engine != "duckdb":
            self.home = self.root / "warehouse" / engine
            self.env = {**env, "CROSSFOOT_SCHEMA": f"{self.name}_dev"}
            self.variables = {f"crossfoot_{part}_schema": name for part, name in self.schemas.items()}
            self.set(**variables)

    def set(self, **variables):
        self.variables = self.variables | variables
        self.options = ["-t", self.engine, "--vars", json.dumps(self.variables)]
        return self

    def on_another_host(self, root):
        """The same project and database, with a home and a lock file of its own."""
        other = copy(self)
        other.root = shutil.copytree(self.root, root, ignore=shutil.ignore_patterns("warehouse"))
        other.home, other.env = other.root / "warehouse" / self.engine, dict(self.env)
        return other

    def connect(self):
        return closing(connect(self.engine, self.env))

    def sql(self, sql):
        with self.connect() as connection:
            return ask(connection, sql.format(**self.schemas))

    def published(self, sql):
        return comparable(super().published(sql.format(**self.schemas)) if self.engine == "duckdb" else self.sql(sql))

    def evidence(self, sql):
        return comparable(super().evidence(sql.format(**self.schemas)) if self.engine == "duckdb" else self.sql(sql))

    def schema_names(self):
        return {name for (name,) in self.sql("select schema_name from information_schema.schemata")}

    def private_schemas(self):
        return {name for name in self.schema_names() if name.startswith("crossfoot_")}

    def outcomes(self):
        return [outcome for _, outcome in self.evidence("select run_id, outcome from {ledger}.runs")]


class Shop(Site):
    """On day N it delivers sale N, of N rupees. Two published tables must always agree on the total."""

    TOTALS = "select (select sum(amount_minor) from {published}.sales), (select amount_minor from {published}.takings)"

    def __init__(self, *arguments, **variables):
        super().__init__(*arguments, **variables)
        self.day = 0
        # A source's name is its schema for a bare dbt build, so each shop needs its own.
        self.feed(self.name, dataset("sales", ["id", money()]))
        self.current(self.name, "sales")
        self.takings()

    def takings(self, before=""):
        total = "cast(sum(amount_minor) as bigint) as amount_minor"
        self.model("takings", f"select {before} {total} from {{{{ ref('sales') }}}}", publish=True)

    def sell(self, copies=1):
        """Deliver the next day. Returns the totals once it is published."""
        self.day += 1
        self.deliver(self.name, str(self.day), {"sales": [["id", "amount"], *[[self.day, self.day]] * copies]})
        return [(50 * self.day * (self.day + 1),) * 2]

    def opened(self):
        assert self.sell() == [(100, 100)]
        self.publish().ok()
        return self

    def totals(self):
        return self.published(self.TOTALS)

    def checkpoint(self):
        return self.evidence("select max(number) from {ledger}.deliveries")[0][0]


@contextmanager
def reader(shop):
    """Read both tables in one query, over and over. Gives the list of what was seen: totals, or an error's text."""
    seen, done = [], threading.Event()

    def read():
        try:
            seen.extend(shop.totals())
        except Exception as error:
            seen.append(str(error))

    def loop():
        # A query costs Trino a good part of a core.
        while not done.wait(3 if shop.engine == "trino" else 0.05):
            read()

    thread = threading.Thread(target=loop)
    read()
    thread.start()
    try:
        yield seen
    finally:
        done.set()
        thread.join()
        read()
