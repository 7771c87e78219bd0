"""A made-up shop that publishes a wrong delivery and wrong units, signs both, and has to erase a customer."""

import duckdb

from harness import column, dataset, money

WHO = ("--by", "asha", "--reason", "agreed")
CUSTOMERS = "id,name,email,born\n"
ZELDA = ["Zelda Quixote", "zq@erased.example", "zelda.q@moved.example", "1987-06-05"]
SALES = "id,customer_id,day,amount\n"


def declare(box, feed, units="minor", id_type="varchar"):
    customers = [column("id", "integer"), *(column(name, personal=True) for name in ("name", "email"))]
    box.feed(f"{feed}_crm", dataset("customers", [*customers, column("born", "date", personal=True)]), domain="shop")
    sales = [column("id", "integer"), column("customer_id", "integer"), column("day", "date"), money()]
    box.feed(feed, dataset("sales", sales), domain="shop")
    amount = column("amount_minor", "bigint", header="amount", currency="INR", units=units)
    box.feed(f"{feed}_fees", dataset("fees", [column("id", id_type), amount]), domain="shop")
    box.current(f"{feed}_crm", "customers")
    box.current(f"{feed}_fees", "fees")
    # Sale 1 is another customer's, and has the id of the customer who is erased.
    box.model(
        "sales",
        "select sales.id, customer_id, day, amount_minor, coalesce(upper(customers.email), 'none') as contact\n"
        f"from {{{{ crossfoot.current_version(source('{feed}', 'sales')) }}}} as sales\n"
        "left join {{ ref('customers') }} as customers on customer_id = customers.id",
        publish=True,
        position={"domain": "shop", "date": "day", "sums": ["amount_minor"]},
    )
    box.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nshop,controller,asha,true\n")
    box.write(
        "snapshots/customer_history.sql",
        "{% snapshot customer_history %}\n"
        "{{ config(unique_key='id', strategy='check', check_cols='all', meta={'crossfoot': {'publish': true}}) }}\n"
        "select * from {{ ref('customers') }}\n{% endsnapshot %}\n",
    )


def customers(email):
    return {"customers": f"{CUSTOMERS}1,Zelda Quixote,{email},1987-06-05\n2,Ravi Made-Up,r{ZELDA[1]},1990-01-01\n"}


def open_shop(box, feed):
    """Delivery 2 is another shop's. It changes sale 1, which delivery 3 does not, and brings sale 4, as 3 does."""
    declare(box, feed)
    box.deliver(f"{feed}_crm", "1", customers(ZELDA[1]))
    box.deliver(f"{feed}_crm", "2", customers(ZELDA[2]))
    box.deliver(f"{feed}_fees", "1", {"fees": "id,amount\n007,120\n"})
    box.deliver(feed, "1", {"sales": SALES + "1,2,2026-09-14,10.00\n2,1,2026-09-14,20.00\n"})
    box.deliver(feed, "2", {"sales": SALES + "1,2,2026-09-14,900.00\n3,2,2026-09-14,800.00\n4,1,2026-09-14,5.00\n"})
    box.deliver(feed, "3", {"sales": SALES + "4,1,2026-09-14,5.00\n"})
    run = box.publish().ok().json["run_id"]
    return run, box.ask("signoff", "shop", "2026-09-14", "--run", run, *WHO)["signoff"]


def withdraw_and_reread(box, feed):
    assert box.ask("withdraw", feed, "2", *WHO)["read_again"] == ["3"]
    declare(box, feed, units="major", id_type="integer")
    box.ask("reread", f"{feed}_fees", *WHO)
    return box.publish().ok().json


def erase(box, feed, **options):
    return box.run("erase", f"{feed}_crm.customers", "--key", "id=1", *WHO, "--json", **options)


def files_with(paths, values):
    """Those that have one of the values, as bytes or, in Parquet and DuckDB files, as any row's text."""
    found = set()
    for path in (path for path in paths if path.is_file()):
        text = path.read_bytes()
        with duckdb.connect() as db:
            if text.startswith(b"PAR1"):
                text += repr(db.execute("select t::varchar from read_parquet(?) as t", [str(path)]).fetchall()).encode()
            elif path.suffix == ".duckdb" and path.name != "evidence.duckdb":
                db.execute(f"attach '{path}' as searched (read_only)")
                for (name,) in db.execute("select table_name from duckdb_tables()").fetchall():
                    text += repr(db.execute(f'select t::varchar from searched."{name}" as t').fetchall()).encode()
        # The other customer's address ends with the first one's.
        text = text.lower().replace(f"r{ZELDA[1]}".encode(), b"")
        found |= {path} if any(value.lower().encode() in text for value in values) else set()
    return found
