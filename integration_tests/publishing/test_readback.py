"""Figures are read from the release itself, and compared with a second path from the replica."""

import pytest

from harness import Sandbox, column, dataset, money

SALES = "{{ crossfoot.current_version(source('shop', 'sales')) }}"
TIE = {"dataset": "shop.sales", "by": ["agent"], "sums": {"total_minor": "amount_minor"}}
MART = f"""select agent, sum(amount_minor) as total_minor
from {SALES} left join {{{{ ref('teams') }}}} using (agent) group by 1"""

STALE = {
    "mirror": "they differ in day, amount_minor",
    "agents": "they differ in day",
    "joined": "they differ in day, amount_minor",
    "appended": "it has 5 rows, and would have 3",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("readback"))
    abroad = column("amount_minor", "bigint", header="amount", currency_column="ccy", units="major")
    box.feed(
        "shop",
        dataset("sales", ["id", "agent", column("day", "date"), money()]),
        dataset("exports", ["id", "ccy", abroad]),
    )
    exports = "id,ccy,amount\n1,USD,1.00\n2,JPY,100\n"
    box.deliver(
        "shop", "d1", {"sales": "id,agent,day,amount\n1,x,2026-09-14,10.00\n2,y,2026-09-14,5.00\n", "exports": exports}
    )
    box.deliver("shop", "d2", {"sales": "id,agent,day,amount\n1,x,2026-09-14,12.00\n", "exports": exports})
    box.write("seeds/teams.csv", "agent,team\nx,north\n")
    box.model(
        "staged", f"with s as (select * from {SALES}) select id, amount_minor as paise, upper(agent) as who from s"
    )
    box.model("renamed", "select * from {{ ref('staged') }}", publish=True)
    box.model("filtered", f"select * from {SALES} where agent = 'x'", publish=True)
    box.model("doubled", f"select * replace (amount_minor * 2 as amount_minor) from {SALES}", publish=True)
    unpivoted = f"(select id, amount_minor as a, amount_minor as b from {SALES}) unpivot (paise for part in (a, b))"
    box.model("unpivoted", f"select * from {unpivoted}", publish=True)
    box.model("counted", f"select count(*) as n from {SALES}", publish=True)
    box.model("untied", f"select day, sum(amount_minor) as amount_minor from {SALES} group by 1", publish=True,
              position={"domain": "shop", "date": "day", "sums": ["amount_minor"]})  # fmt: skip
    box.current("shop", "exports")
    relabelled = "select 'EUR' as ccy, amount_minor as paid, ccy as paid_in from {{ ref('passing') }}"
    box.write("models/passing.sql", "{{ config(materialized='ephemeral') }} select * from {{ ref('exports') }}")
    sums = {"paid": "amount_minor", "positive": "case when amount_minor > 0 then 1 else 0 end"}
    box.model("relabelled", f"select *, 1 as positive from ({relabelled}) where paid <> 0", publish=True,
              ties=[{"dataset": "shop.exports", "sums": sums}])  # fmt: skip
    rule = {"compare_to": "ref('passing')", "key": "id"}
    tests = [{"crossfoot.records_match": {"arguments": rule, "config": {"where": "id <> ''"}}}]
    tests.append({"crossfoot.row_count_within": {"arguments": {"min": 1, "max": 600}}})
    box.write("models/rules.yml", {"models": [{"name": "passing", "data_tests": tests}]})
    copy = "{{ config(materialized='incremental', unique_key='%s') }} select * from " + SALES
    newer = " {% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}"
    box.write("macros/newer.sql", "{% macro newer() %}" + newer + "{% endmacro %}")
    box.model("mirror", copy % "id" + " {{ newer() }}", publish=True)
    box.model(
        "of_one_agent", copy.replace(SALES, f"(select * from {SALES} where agent = 'x')") % "id" + newer, publish=True
    )
    tidied = "cast(id as varchar) as id, trim(agent) as agent, {{ crossfoot.business_date('day') }} as day from"
    tidied = f"{copy.replace('* from', tidied) % 'id'} where true {newer.replace('where', 'and')}"
    box.model("agents", tidied, publish=True, position={"domain": "shop", "date": "day"})
    box.model("lowered", "select lower(ccy) as ccy, amount_minor from {{ ref('exports') }}", publish=True,
              ties=[{"dataset": "shop.exports", "sums": ["amount_minor"]}])  # fmt: skip
    unseen = "{% if is_incremental() %} anti join {{ this }} using (id) {% endif %}"
    box.model("joined", f"{copy % 'id'} {unseen}")
    box.model("appended", f"{{{{ config(materialized='incremental') }}}} select id from {SALES}")
    box.model("logged", f"{{{{ config(materialized='incremental') }}}} select id from {SALES}", remembers=True)
    tidy = "{{ config(post_hook=\"delete from {{ this }} where id = '2'\") }}"
    box.model("tidied", f"{tidy} {copy % 'id'}")
    stamps = "*, now() as built_at, '{{ invocation_id }}' as run_id, uuid() as row_id from"
    unchanged = "{% if is_incremental() %} where id <> '1' {% endif %}"
    box.model("stamped", f"{copy.replace('* from', stamps) % 'id'} {unchanged}")
    box.model("mart", MART, publish=True, ties=[TIE])
    return box, box.publish().ok().json


def test_current_views_are_read_back_unasked_and_only_they(shop):
    box, first = shop
    read = (
        "select model, measure, currency, release_value::int, replica_value::int from readbacks "
        f"where run_id = '{first['run_id']}' order by all"
    )
    assert box.evidence(read) == [
        ("doubled", "row count", None, 2, 2),
        ("exports", "amount_minor", "JPY", 100, 100),
        ("exports", "amount_minor", "USD", 100, 100),
        ("exports", "row count", None, 2, 2),
        ("lowered", "amount_minor", "JPY", 100, 100),
        ("lowered", "amount_minor", "USD", 100, 100),
        ("lowered", "row count", None, 2, 2),
        ("mart", "total_minor", "INR", 1700, 1700),
        ("mirror", "amount_minor", "INR", 1700, 1700),
        ("mirror", "row count", None, 2, 2),
        ("relabelled", "paid", "JPY", 100, 100),
        ("relabelled", "paid", "USD", 100, 100),
        ("relabelled", "positive", None, 2, 2),
        ("renamed", "paise", "INR", 1700, 1700),
        ("renamed", "row count", None, 2, 2),
    ]


def test_the_report_shows_a_band_of_rows_and_each_tie_in_its_currency(shop):
    box, first = shop
    report = (box.home / "reports" / first["run_id"] / "report.md").read_text()
    assert "| 1 to 600 | 2 |" in report
    assert "| paid | ¥100 | ¥100 |" in report
    assert "| positive | 2 | 2 |" in report


def test_untied_positions_and_first_corrections_are_called_out(shop):
    notices = "\n".join(shop[1]["notices"])
    assert "the position of untied has sums that tie to no dataset" in notices
    assert "delivery d2 is the first to bring shop.sales second versions" in notices
    assert "shop.exports" not in notices


def test_an_incremental_model_must_hold_what_a_full_refresh_gives(shop):
    box, _ = shop
    sales = "id,agent,day,amount\n2,y,2026-09-13,6.00\n3,y,2026-09-15,1.00\n"
    box.deliver("shop", "d3", {"sales": sales, "exports": "id,ccy,amount\n3,USD,1.00\n"})
    result = box.blocked(4)
    said = {
        line.split()[3]: line.partition("give it: ")[2].partition(". ")[0] for line in result.messages().splitlines()
    }
    assert (set(result.codes), said) == ({"READBACK_MISMATCH"}, STALE)


def test_what_every_test_passes_is_still_read_back(shop):
    box, _ = shop
    both = f"select 1 as part, 'USD' as currency, amount_minor from {SALES} "
    both += "union all select 2, ccy, amount_minor from {{ ref('exports') }}"
    box.model("both_shops", both, publish=True,
              ties=[{"dataset": "shop.sales", "sums": ["amount_minor"], "model_where": "part = 1"}])  # fmt: skip
    box.write("seeds/teams.csv", "agent,team\nx,north\nx,south\n")
    for stale in STALE:
        (box.root / f"models/{stale}.sql").unlink()
    sales = "id,agent,day,amount\n2,y,2026-09-13,6.00\n3,y,2026-09-15,1.00\n"
    box.deliver("shop", "d3", {"sales": sales, "exports": "id,ccy,amount\n3,USD,1.00\n"})
    result = box.blocked(4)
    assert set(result.codes) == {"READBACK_MISMATCH"}
    assert (
        "mart against shop.sales: for agent = 'x', total_minor is 2400 in the release and 1200 in the replica"
        in result.messages()
    )
    assert "both_shops against shop.sales: for currency = 'USD', amount_minor is 1900" in result.messages()
    assert not list(box.home.glob("staged/*"))
