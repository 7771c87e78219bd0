"""Made-up projects that have already run, so that tests of what people do with them start no dbt.

`write_stored_state.py` plays each of these, and keeps the result in `stored_state`.
"""

import json
from datetime import timedelta
from pathlib import Path

from crossfoot.base.machine import now
from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.opening import for_reading
from harness import Sandbox, column, dataset, money

HOSTILE = "<script>alert(1)</script> | [x](http://example.test) <img src=x> `a` **b** @all {{ 7 * 7 }}"
SIGNER = "Mary O'Brien; $(id)"
RULE = """{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'domain': 'sales', 'key': ['id', 'shop']}})
}}
select id, shop, amount_minor as delta_minor, currency from {{ ref('sales') }} where abs(amount_minor) >= 1000"""
HEADER = ["id", "shop", "day", "currency", "amount", "memo"]
ROWS = [
    ["1", HOSTILE, "2026-09-14", "INR", "1250000.50", ""],
    ["2", "kyoto", "2026-09-14", "JPY", "1200", ""],
    ["3", "kuwait", "2026-09-14", "KWD", "1.234", ""],
    ["4", "delhi", "2026-09-14", "INR", "-100.00", ""],
]
RECEIPTS = "id,campus,day,amount\n"
FORMULA = '=HYPERLINK("x","y")'
ROLES = """domain,role,person,may_sign
*,clerk,Cleo,false
*,clerk:north,Nita,false
*,lead,Lena,true
*,engineer,Eli,false
other,lead,Omar,true
"""


def play_shop(shop):
    """One late run, with three currencies and text that would like to be markup."""
    amount = column("amount_minor", "bigint", header="amount", currency_column="currency", units="major")
    columns = ["id", "shop", column("day", "date"), "currency", amount]
    shop.feed("till", dataset("receipts", columns), stale_after_hours=26)
    position = {"domain": "sales", "date": "day", "by": ["shop"], "sums": ["amount_minor"]}
    shop.current("till", "receipts", "sales", position=position)
    shop.model("doubled", "select day, 2 as units from {{ ref('sales') }}", publish=True,
               position={"domain": "stock", "date": "day", "sums": ["units"], "quantities": ["units"]})  # fmt: skip
    shop.write("tests/sale_is_small.sql", RULE)
    shop.write("seeds/crossfoot_roles.csv", f"domain,role,person,may_sign\nsales,lead,{SIGNER},true\n")
    shop.deliver("till", "1", {"receipts": [HEADER, *ROWS]}, created=(now() - timedelta(hours=30)).isoformat())
    shop.options = ["--target", "duckdb", "--vars", "{crossfoot_locale: en_IN, password: hunter2}"]
    shop.publish().ok()


def play_school(box):
    """Three feeds, each a domain: one promises nothing, one has a calendar, and one is due every 26 hours."""
    box.write("seeds/crossfoot_roles.csv", ROLES)
    box.write("seeds/holidays.csv", "day,name\n2026-09-16,Founders' day\n")
    promises = {
        "fees": {},
        "daily": {"calendar": {"due": "20:00", "holidays": "holidays"}},
        "steady": {"stale_after_hours": 26},
    }
    for feed, promise in promises.items():
        box.feed(feed, dataset("receipts", ["id", "campus", column("day", "date"), money()]), **promise)
        position = {"domain": feed, "date": "day", "by": ["campus"], "sums": ["amount_minor"]}
        box.current(feed, "receipts", f"{feed}_receipts", position=position)

    def deliver(feed, name, created, *days):
        rows = "".join(f"e{day},north,2026-09-{day},50.00\n" for day in days)
        box.deliver(feed, name, {"receipts": RECEIPTS + rows}, created=f"2026-09-{created}T18:00:00+05:30")

    for name, created, day in (("d1", 15, 15), ("d2", 18, 17), ("d4", 21, 21)):
        deliver("daily", name, created, day)
    for name, created, days in (("d1", 15, [15]), ("d2", 16, [16, 17]), ("d3", 19, [19, 20])):
        deliver("steady", name, created, *days)
    small = [["a", "south", "5.00"], ["b", "south", "4.00"], ["c", "north", "3.00"], [FORMULA, "south", "2.00"]]
    rows = [[id, campus, "2026-09-14", amount] for id, campus, amount in [*small, ["d", "north", "100.00"]]]
    box.deliver("fees", "d1", {"receipts": [RECEIPTS.strip().split(","), *rows]}, created="2026-10-01T08:00:00+05:30")
    meta = {"crossfoot": {"owner": "clerk", "owner_by": "campus", "key": ["id"]}}
    box.write(
        "tests/small.sql",
        f"{{{{ config(severity='warn', meta={meta}) }}}} select id, campus, day as event_date, '=1+1' as source_value, "
        "amount_minor as delta_minor, 'INR' as currency from {{ ref('fees_receipts') }} where amount_minor < 1000",
    )
    box.ask("skip", "daily", "d3", "--by", "Lena", "--reason", "lost")
    box.publish().ok()


def stored(folder, name):
    box = Sandbox(folder)
    box.restore(name)
    # The views name their folder, so they are not among what is stored.
    with for_reading(Project(box.root)) as (ledger, _):
        ledger.expose()
    report = box.books.report()
    box.first = {"run_id": report.run_id, "report": str(report.page)}
    return box


def stored_shop(folder):
    return stored(folder, "shop")


def twins(page):
    page = Path(page)
    return page.read_text(), page.with_suffix(".md").read_text(), json.loads(page.with_suffix(".json").read_text())
