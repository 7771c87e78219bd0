"""A table that another loader overwrites, captured on each engine."""

from contextlib import closing
from pathlib import Path

import duckdb
import yaml

from sites import Site


class Loader:
    def __init__(self, site):
        self.site, self.table = site, f"{site.name}_app.orders"
        self.run(f"create schema {site.name}_app")
        moment = "timestamp(6) with time zone" if site.engine == "trino" else "timestamptz"
        self.run(
            f"create table {self.table} (id bigint, note varchar, currency varchar, amount decimal(12, 2), "
            f"_fivetran_deleted boolean, _fivetran_synced {moment})"
        )

    def run(self, sql):
        if self.site.engine != "duckdb":
            self.site.sql(sql)
            return
        (self.site.root / "target").mkdir(exist_ok=True)
        with closing(duckdb.connect(self.site.root / "target/dev.duckdb")) as db:
            db.execute(sql)

    def add(self, numbers, day):
        at = f"timestamp '2026-09-{day} 08:00:00 +00:00'" if self.site.engine == "trino" else f"'2026-09-{day} 08:00Z'"
        rows = (
            f"({n}, 'Order {n} ', '{'JPY' if n % 2 else 'USD'}', {f'{n}.00' if n % 2 else f'{n}.25'}, false, {at})"
            for n in numbers
        )
        self.run(f"insert into {self.table} values {', '.join(rows)}")


def meet_what_counts_and_sums_cannot_show(site, loader, totals):
    # A restored backup, which a person allows. The loader then goes on before the next run.
    loader.run(f"update {loader.table} set amount = 0, _fivetran_synced = '2026-09-01' where id > 20")
    assert site.publish().codes == ["DELIVERY_OUT_OF_ORDER"]
    site.ask("allow", site.name, "000004", "DELIVERY_OUT_OF_ORDER", "--by", "Asha", "--reason", "Restored on purpose")
    loader.run(f"update {loader.table} set amount = 100 where id = 44")
    site.publish().ok()
    assert totals() == [("JPY", 18, 96), ("USD", 22, 21025)]

    loader.add([99], 19)
    site.publish().ok()
    loader.run(f"delete from {loader.table} where id = 99")
    assert site.publish().ok().json["rows_added"] == 1

    loader.run(f"alter table {loader.table} add column deleted_at date")
    loader.run(f"update {loader.table} set deleted_at = '2026-09-20' where id = 44")
    assert "`deleted: deleted_at`" in site.publish().json["failures"][0]["message"]
    loader.run(f"alter table {loader.table} drop column deleted_at")

    loader.run(f"alter table {loader.table} alter amount type bigint using amount * 100")
    assert site.publish().codes == ["SCHEMA_MISMATCH"]


def test_a_table_is_captured_as_it_changes(engine, tmp_path):
    site = Site(tmp_path, *engine)
    loader, feed = Loader(site), site.name
    loader.add(range(1, 41), 14)
    site.write(
        "models/app.yml", {"sources": [{"name": "app", "schema": f"{feed}_app", "tables": [{"name": "orders"}]}]}
    )
    added = site.ask("add", "app.orders", "--feed", feed)
    drafted = yaml.safe_load((site.root / added["written"][0]).read_text())["sources"][0]["tables"][0]
    assert drafted["config"]["meta"]["crossfoot"] == {
        "from_table": loader.table, "deleted": "_fivetran_deleted", "changed_at": "_fivetran_synced", "key": ["id"]
    }  # fmt: skip

    def totals():
        return site.published("select currency, count(*), sum(amount_minor) from {published}.orders group by currency")

    assert site.publish().ok().json["rows_added"] == 40
    assert totals() == [("JPY", 20, 400), ("USD", 20, 42500)]
    assert site.run("status", "--json").json["feeds"][0]["stale"]
    assert site.publish().ok().json["deliveries"] == []

    # None of these moves `changed_at` on: a hard deletion, a soft one, an edit, and a row that commits late.
    loader.run(f"delete from {loader.table} where id = 1")
    loader.run(f"update {loader.table} set _fivetran_deleted = true where id = 3")
    loader.run(f"update {loader.table} set amount = null where id = 2")
    loader.add([42], 13)
    changed = site.publish().ok().json
    assert (changed["rows_added"], totals()) == (4, [("JPY", 18, 396), ("USD", 21, 46500)])
    sent = Path(site.home, "deliveries", feed, "000002/orders.parquet")
    assert duckdb.sql(f"select id from '{sent}'").fetchall() == [(2,), (42,)]

    # The rest asks nothing new of Trino, where a run takes half a minute.
    if engine[0] == "trino":
        return
    loader.run(f"delete from {loader.table} where id > 20")
    assert site.publish().codes == ["ROW_COUNT_OUT_OF_BAND"]
    loader.add([*range(21, 41), 42, 44], 15)
    assert (site.publish().ok().json["rows_added"], site.ask("exceptions", "list")) == (1, [])
    assert site.ask("replay", changed["run_id"])["identical"]
    assert site.ask("verify")["ok"]
    if engine[0] == "duckdb":
        meet_what_counts_and_sums_cannot_show(site, loader, totals)
    loader.run(f"delete from {loader.table}")
    assert site.publish().codes == ["EMPTY_DATASET"]
