"""The same project gives the same published rows, exception keys and totals on every engine."""

import shutil
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

import statement_cases
from crossfoot.drafting.samples import fees
from crossfoot.intake.pack import pack
from harness import column, dataset, public_data
from sites import Site

EVIDENCE = {
    "exceptions": 'select "key", rule, status, owner, finding, detail, source_value, target_value, delta_count, '
    "delta_minor, currency, event_date from {ledger}.exceptions",
    "totals": "select rule, dataset, delivery, control, total_group, measure, source_value, target_value, delta_count, "
    "delta_minor, currency, verdict, failed from {ledger}.totals",
    "bridges": 'select rule, "day", currency, item, records, amount_minor from {ledger}.bridges',
    "rules": "select rule, result, findings, digest from {ledger}.rule_results",
    "versions": "select feed, dataset, delivery, change, versions from {ledger}.version_counts",
    "positions": 'select domain, model, "day", currency, measure, "value" from {ledger}.positions',
    "restatements": 'select domain, period, measure, signed, "current", delta from {ledger}.restatements',
    "rolled": "select feed, delivery, measure, currency, opening, delivered, repeated, replaced, deleted, closing, "
    "failed from {ledger}.roll_forwards",
    "balances": "select feed, delivery, closing_before, opening, closing, added, verdict from {ledger}.balances",
    "checkpoints": "select feed, delivery, number from {ledger}.deliveries",
}


def verdict(result):
    return result.code, result.json["rows_added"], sorted((f["code"], f["message"]) for f in result.json["failures"])


def state(site):
    found = {name: site.evidence(sql) for name, sql in EVIDENCE.items()}
    for (model,) in site.evidence("select distinct model from {ledger}.outputs"):
        found[f"published {model}"] = site.published(f"select * from {{published}}.{model}")
    found["labels"] = site.published("select feed, delivery, held from {published}.crossfoot_release")
    return found


@pytest.fixture(scope="module")
def on_duckdb():
    return {}


@pytest.fixture
def play(engine, on_duckdb, tmp_path):
    """Play a story on the engine, check that all it yields is as on DuckDB, and return that."""

    def compare(story, example=False):
        if story not in on_duckdb:
            on_duckdb[story] = dict(story(Site(tmp_path / "reference", "duckdb", {}, example)))
        expected = on_duckdb[story]
        found = expected if engine[0] == "duckdb" else dict(story(Site(tmp_path, *engine, example)))
        for name in expected.keys() | found.keys():
            assert found.get(name) == expected.get(name), name
        return found

    return compare


def school_fees(site):
    # test_matching.py has that, and it takes Trino over a minute in each run.
    shutil.rmtree(site.root / "models/cash")
    for stage in fees.STAGES:
        fees.write(site.root / "deliveries", stage)
        result = site.publish()
        yield stage, verdict(result)
        if stage == "redelivered":
            signed = site.ask(
                "signoff", "fees", "2026-09-14", "--by", "meera.iyer", "--run", result.ok().json["run_id"]
            )
            yield "signed", signed["totals"]
    yield from state(site).items()
    yield "moved", [{**each, "run_id": None} for each in site.ask("restatements")]
    yield "verified", site.ask("verify")["ok"]


def test_the_demo_story(play):
    found = play(school_fees, example=True)
    assert [found[stage][0] for stage in fees.STAGES] == [1, 0, 0]
    assert [each["delta"] for each in found["moved"] if each["measure"] == "amount_minor"] == [750_000]
    assert len(found["published fee_collections"]) == 574
    assert len(found["exceptions"]) >= 5


def sp500(site):
    columns = ["symbol", "security", column("sector", header="GICS Sector"), "headquarters_location", "cik"]
    columns += [column("industry", header="GICS Sub-Industry"), column("date_added", "date"), "founded"]
    control = {"resource": "sector_counts", "by": ["sector"], "count": "count"}
    site.feed("sp500", dataset("constituents", columns, key=["symbol"], mode="snapshot", controls=[control]))
    site.current("sp500", "constituents")
    history = "crossfoot.history(source('sp500', 'constituents'), reason='to compare replicas')"
    site.model("versions", f"select symbol, _version, _deleted, _delivery from {{{{ {history} }}}}", publish=True)
    for original in public_data("sp500-sector-counts").glob("20*"):
        folder = site.root / "deliveries" / "sp500" / original.name
        folder.mkdir()
        for file in original.iterdir():
            shutil.copyfile(file, folder / file.name)
        pack(folder, None, None, {})
    yield "first", verdict(site.publish("--through", "2026-04-10"))
    for day in ("2026-04-10", "2026-04-20"):
        site.ask("skip", "sp500", day, "--by", "Operator", "--reason", "stale control file")
    yield "half", verdict(site.publish("--through", "2026-06-25"))
    yield "rest", verdict(site.publish())
    yield from state(site).items()


def test_the_sp500_deliveries(play):
    found = play(sp500)
    assert "sector = 'Health Care': row count claimed 60, found 58" in found["first"][2][0][1]
    assert (found["half"], found["rest"]) == ((0, 514, []), (0, 11, []))
    assert len(found["published constituents"]) == 503


NOTES = ['it\'s 100% \\ "{{ odd }}" %s ?', "two\nlines,\n\\.\nनमस्ते 🙂", "\\N"]
LARGEST = 2**63 - 1
ODD_RULE = """
{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['seen_at', 'rate', 'blank', 'absent']}}) }}
select seen_at, rate, '' as blank, cast(null as varchar) as absent, note as source_value, local_time as target_value
from {{ ref('readings') }}
"""


def awkward_values(site):
    def declare(*more):
        columns = [column("seen_at", "timestamptz"), "note", column("version", "integer"), column("big", "bigint")]
        columns += [column("local_time", "timestamp"), column("rate", "decimal(38,10)"), column("order", "boolean")]
        control = {"resource": "totals", "count": "lines", "by": ["seen_at"]}
        readings = dataset("readings", [*columns, *more], key=["seen_at"], version="version", controls=[control])
        site.feed("meter", readings)

    def deliver(name, rows, *more):
        header = ["seen_at", "note", "version", "big", "local_time", "rate", "order", *more]
        totals = [["seen_at", "lines"], *([row[0], 1] for row in rows)]
        site.deliver("meter", name, {"readings": [header, *rows], "totals": totals})

    rows = [
        ["2025-01-01T02:00:00+08:00", NOTES[0], 1, LARGEST, "1901-02-03 04:05:06.000007", "0.0000000001", "true"],
        ["2025-06-30T23:59:59.12Z", NOTES[1], 1, LARGEST, "2025-03-09 02:30:00", "-" + "9" * 27 + ".5", "false"],
        ["1969-12-31T23:59:59.999999Z", NOTES[2], 1, -1, "", "", ""],
    ]
    declare()
    site.current("meter", "readings", ties=[{"dataset": "meter.readings", "sums": ["big"], "count": True}])
    site.write("tests/odd.sql", ODD_RULE)
    deliver("1", rows)
    yield "first", verdict(site.publish())
    deliver("2", [[*rows[0][:4], "2025-01-01 10:00:00.5", *rows[0][5:]]])
    yield "conflict", verdict(site.publish())
    declare(column("day", "date"))
    deliver("2", [[*rows[0], "1999-12-31"]], "day")
    last = site.publish()
    yield "widened", verdict(last)
    yield from state(site).items()
    yield "readback", site.evidence("select distinct release_value from {ledger}.readbacks where measure = 'big'")
    yield "replayed", site.ask("replay", last.json["run_id"])["identical"]


def test_awkward_values_and_a_column_added_later(play):
    found = play(awkward_values)
    assert (found["first"], found["widened"]) == ((0, 3, []), (0, 1, []))
    ((code, message),) = found["conflict"][2]
    assert code == "VERSION_CONFLICT"
    assert "seen_at = '2024-12-31 23:30:00+05:30' again" in message
    assert "was 1901-02-03 04:05:06.000007, is now 2025-01-01 10:00:00.5" in message
    assert {row[1] for row in found["published readings"]} == set(NOTES)
    first = (datetime(2024, 12, 31, 18, tzinfo=UTC), NOTES[0], 1, LARGEST, datetime(1901, 2, 3, 4, 5, 6, 7))
    assert (*first, Decimal("1e-10"), True, date(1999, 12, 31)) in found["published readings"]
    assert found["readback"] == [(2 * LARGEST - 1,)]
    assert found["replayed"]


def late_and_withdrawn(site):
    controls = [{"resource": "totals", "by": ["batch"], "count": "lines"}, {"trailer": "id = 'Total'", "sums": ["n"]}]
    columns = ["id", "batch", column("n", "integer")]
    site.feed("erp", dataset("lines", columns, files="part*", replaces_by=["batch"], controls=controls))
    site.current("erp", "lines")

    def deliver(name, totals, *parts):
        files = {f"part{number}": f"id,batch,n\n{part}\n" for number, part in enumerate(parts)}
        site.deliver("erp", name, files | {"totals": f"batch,lines\n{totals}\n"})

    deliver("1", "Z,1", "z,Z,1\nTotal,,1")
    deliver("3", "X,1", "a,X,3\nTotal,,3")
    yield "first", verdict(site.publish())
    deliver("2", "X,2\nZ,0", "a,X,2\nTotal,,1", "b,X,1\nTotal,,2")
    site.ask("allow", "erp", "2", "DELIVERY_OUT_OF_ORDER", "--by", "Ann", "--reason", "it was held up")
    yield "late", verdict(site.publish())
    then = "crossfoot.current_version(source('erp', 'lines'), as_of_delivery='2')"
    site.model("earlier", f"select * from {{{{ {then} }}}}", publish=True)
    deliver("2", "X,2", "a,X,2\nTotal,,2", "b,X,1\nTotal,,1")
    site.ask("allow", "erp", "2", "DELIVERY_OUT_OF_ORDER", "--by", "Ann", "--reason", "it was held up")
    yield "in its place", verdict(site.publish())
    yield from state(site).items()
    yield "verified", site.ask("verify")["ok"]


def test_a_late_delivery_a_withdrawn_batch_and_trailers_that_cancel(play):
    found = play(late_and_withdrawn)
    assert found["first"] == (0, 2, [])
    assert sorted(code for code, _ in found["late"][2]) == ["CONTROL_MISMATCH", "CONTROL_MISMATCH", "EMPTY_DATASET"]
    assert (found["published lines"], found["verified"]) == ([("a", "X", 3), ("z", "Z", 1)], True)
    assert found["published earlier"] == [("a", "X", 2), ("b", "X", 1), ("z", "Z", 1)]


STATEMENTS = ("newest_first", "lost_line", "statement_skipped", "reworded_with_no_balance", "immutable_changes")
STATEMENTS += ("closing_alone_after_a_gap", "lost_on_one_side", "identifiers_rewritten", "resent_with_other_days")
STATEMENTS += ("backdated_line_alone", "voided_and_passed_over", "changed_back", "corrected_among_parts")
STATEMENTS += ("stops_before_its_day", "another_kind_of_file", "old_export_undoes", "created_again", "does_not_cancel")
STATEMENTS += ("line_removed", "signs_turned", "key_in_another_case", "journals_swap_a_line", "does_not_add_up")
STATEMENTS += ("subtotals", "started_again", "last_years")


def statements(site):
    sided = column("amount_minor", "bigint", debit="out", credit="in", currency="GBP", units="major")
    site.feed("sides", dataset("lines", ["id", sided], controls=[{"trailer": "id = 'T'", "sums": ["amount_minor"]}]))
    site.feed("shrunk", dataset("lines", ["id"], mode="snapshot", row_count_band=[0, 99]))
    site.deliver("shrunk", "d0", {"lines": "id\na\nb\n"})

    copy = "{{ config(materialized='incremental', unique_key='id') }} select * from "
    copy += (
        "{{ crossfoot.current_version(source('shrunk', 'lines')) }} {% if is_incremental() %} where false {% endif %}"
    )
    day = "id, {{ crossfoot.business_date(\"case when id <> '' then date '2026-09-14' end\") }} as booked_on"
    site.model("copied", copy.replace("*", day), publish=True, position={"domain": "shop", "date": "booked_on"})

    def spoil():
        site.deliver("sides", "d1", {"lines": "id,out,in\na,,10\nT,5,15\n"})
        site.deliver("shrunk", "d1", {"lines": "id\na\n"})

    failures = statement_cases.play(site, {name: statement_cases.CASES[name] for name in STATEMENTS}, spoil)
    yield "failures", failures
    yield from state(site).items()


def test_the_proofs_of_statements(play):
    found = play(statements)
    published = {feed: (n, total) for feed, n, total in found["published totals"]}
    for name in STATEMENTS:
        statement_cases.check(statement_cases.CASES[name], found["failures"].get(name, []), published[name])
    assert "debits of amount_minor" in found["failures"]["sides"][0]["message"]
    assert "would delete 1 of 2" in found["failures"]["shrunk"][0]["message"]
    assert any(row[0] == "newest_first" and row[-2:] == (69700, False) for row in found["rolled"])
