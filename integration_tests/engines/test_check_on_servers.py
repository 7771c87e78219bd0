def test_check_says_how_the_published_figures_would_move(server_shop):
    shop = server_shop.opened()
    shop.sell()
    shop.set(crossfoot_read_from="a/home/that/this/host/lacks")
    checked = shop.ask("check")
    moves = {
        (table["model"], figure["measure"]): (figure["before"], figure["after"])
        for table in checked["tables"]
        for figure in table["figures"]
    }
    assert moves == {
        ("sales", "row_count"): (1, 2),
        ("sales", "amount_minor"): (100, 300),
        ("takings", "row_count"): (1, 1),
        ("takings", "amount_minor"): (100, 300),
    }
    assert (checked["outcome"], shop.totals(), shop.outcomes()) == ("passed", [(100, 100)], ["published"])
    assert not (shop.root / "a").exists()


def test_a_model_named_by_its_schema_is_this_builds_and_only_a_release_lets_a_hook_write(server_shop):
    shop, dev = server_shop, server_shop.env["CROSSFOOT_SCHEMA"]
    shop.sell()
    shop.sql(f"create schema {dev}")
    shop.sql(f"create table {dev}.takings as select -1 as amount_minor")
    shop.sql(f"create table {dev}.log (amount_minor bigint)")
    shop.model(
        "named",
        "{{ config(post_hook='insert into {{ target.schema }}.log select hard_coded from {{ this }}') }}"
        "-- depends_on: {{ ref('takings') }}\n"
        "select a.amount_minor as hard_coded, b.amount_minor as looked_up, '{{ this.schema }}' as label "
        "from {{ target.schema }}.takings as a, "
        "{{ adapter.get_relation(target.database, target.schema, 'takings') }} as b",
        publish=True,
    )
    assert shop.ask("check")["outcome"] == "passed"
    assert shop.sql(f"select * from {dev}.log") == []
    shop.publish().ok()
    assert shop.published("select * from {published}.named") == [(100, 100, dev)]
    assert shop.sql(f"select * from {dev}.log") == [(100,)]

    search = f"select table_name from information_schema.tables where table_schema = '{dev}' and table_name like 'tak%'"
    shop.model("searching", f"-- depends_on: {{{{ ref('takings') }}}}\n{search}")
    assert f"searches the database's catalogue for {dev}.takings" in shop.publish().messages("BUILD_INCOMPLETE")
    assert shop.sql(f"select * from {dev}.log") == [(100,)]
