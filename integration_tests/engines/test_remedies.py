"""Each remedy, on each engine."""

from pathlib import Path

import way_back_story as story
from harness import column, dataset
from sites import Site
from way_back_story import WHO, ZELDA, files_with


def stored_files(site):
    if site.engine == "postgres":
        site.sql("checkpoint")
        ((folder,),) = site.sql("show data_directory")
        own = "relnamespace::regnamespace::text like '" + site.name + "%' and relkind = 'r'"
        return [
            Path(folder, path) for (path,) in site.sql(f"select pg_relation_filepath(oid) from pg_class where {own}")
        ]
    ((table,),) = site.sql('select min("$path") from {ledger}.lines')
    warehouse = next(each for each in Path(table.partition(":")[2]).parents if each.name.startswith(site.name)).parent
    return [path for folder in warehouse.glob(f"{site.name}*") for path in folder.rglob("*")]


def test_withdraw_reread_and_erase(server, tmp_path):
    site = Site(tmp_path, *server)
    first, _ = story.open_shop(site, site.name)
    story.withdraw_and_reread(site, site.name)
    assert site.published("select id, amount_minor from {published}.sales") == [(1, 1000), (2, 2000), (4, 500)]
    assert site.published("select id, amount_minor from {published}.fees") == [(7, 12000)]
    assert site.evidence("select delivery from {ledger}.deliveries where number = 2") == [("2",), ("3",)]

    assert files_with(stored_files(site), ZELDA[:3])
    story.erase(site, site.name).ok()
    assert site.published("select id, email from {published}.customer_history") == [(1, None), (2, f"r{ZELDA[1]}")]
    assert not files_with([*stored_files(site), *site.home.rglob("*")], ZELDA)
    assert site.ask("verify")["ok"]
    assert site.private_schemas() == set()
    if site.engine == "postgres":
        site.deliver(f"{site.name}_crm", "3", story.customers("zelda.q@third.example"))
        assert site.publish().ok().json["rows_added"] == 0
        assert site.run("replay", first, "--json").json["data_differs"] == [
            f"what asha erased of {site.name}_crm.customers"
        ]


def test_a_misread_key_and_a_counted_value(server, tmp_path):
    site = Site(tmp_path, *server)

    def declare(header):
        site.feed(site.name, dataset("visits", [column("id", header=header), "kind", column("name", personal=True)]))

    declare("line")
    site.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,clerk,asha,true\n")
    site.current(site.name, "visits")
    owned = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
    test = {"accepted_values": {"arguments": {"values": ["day"]}, "config": owned}}
    site.write(
        "models/kinds.yml", {"models": [{"name": "visits", "columns": [{"name": "kind", "data_tests": [test]}]}]}
    )
    site.deliver(site.name, "1", {"visits": "line,member,kind,name\n1,2,day,Annika\n2,1,free,Boris\n"})
    site.publish().ok()
    (free,) = site.ask("exceptions", "list")
    site.ask("exceptions", "accept", free["key"], *WHO)
    declare("member")
    site.ask("reread", site.name, *WHO)
    site.publish().ok()
    assert [each["status"] for each in site.ask("exceptions", "list")] == ["open"]

    site.ask("erase", f"{site.name}.visits", "--key", "id=2", *WHO)
    (table,), *_ = site.evidence("select name from {ledger}.stored_files where of_run is not null")
    assert site.sql(f"select name from {{replica}}.{table} where name is not null") == [("Boris",), ("Boris",)]
