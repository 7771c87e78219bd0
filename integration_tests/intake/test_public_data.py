"""Real deliveries that nobody here wrote."""

import shutil

import pytest

from crossfoot.intake.pack import pack
from harness import Sandbox, column, dataset, public_data

SP500_CHANGES = {
    "2026-05-11": {"changed": ["CCL"]},
    "2026-05-22": {"new": ["BNY"], "deleted": ["BK"]},
    "2026-06-05": {"new": ["FDXF"], "deleted": ["EPAM"]},
    "2026-06-20": {"new": ["FLEX", "MRVL"], "deleted": ["CPB", "POOL"]},
    "2026-06-25": {"new": ["ECHO"], "deleted": ["SATS"]},
    "2026-07-01": {"new": ["HONA"], "changed": ["HON"], "deleted": ["CAG"]},
    "2026-07-10": {"changed": ["GNRC"]},
    "2026-07-22": {"changed": ["NCLH", "NOC"]},
    "2026-08-06": {"deleted": ["EA"]},
    "2026-08-07": {"new": ["FERG"]},
    "2026-08-08": {"changed": ["APP", "DD", "XOM"]},
}


def copy_deliveries(box, name, feed):
    for folder in public_data(name).glob("20*"):
        target = box.root / "deliveries" / feed / folder.name
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            (target / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target / file.relative_to(folder))
        yield target


def sp500(root):
    box = Sandbox(root)
    columns = [
        "symbol",
        "security",
        column("sector", header="GICS Sector"),
        column("industry", header="GICS Sub-Industry"),
    ]
    columns += ["headquarters_location", "date_added", "cik", "founded"]
    control = {"resource": "sector_counts", "by": ["sector"], "count": "count"}
    box.feed("sp500", dataset("constituents", columns, key=["symbol"], mode="snapshot", controls=[control]))
    box.current("sp500", "constituents")
    for folder in copy_deliveries(box, "sp500-sector-counts", "sp500"):
        pack(folder, None, None, {})
    return box


def skip_the_first_two(box):
    for day in ("2026-04-10", "2026-04-20"):
        assert box.ask("skip", "sp500", day, "--by", "Operator", "--reason", "stale control file")["hole"] is None


@pytest.mark.stories
def test_sp500(tmp_path):
    batch, single = sp500(tmp_path / "batch"), sp500(tmp_path / "single")
    blocked = batch.blocked(1, "--through", "2026-04-10")
    assert blocked.codes == ["CONTROL_MISMATCH"] * 2
    assert "sector = 'Health Care': row count claimed 60, found 58" in blocked.messages()
    assert "sector = 'Information Technology': row count claimed 71, found 73" in blocked.messages()

    skip_the_first_two(batch)
    assert len(batch.publish().ok().json["deliveries"]) == 12
    assert batch.published("select count(*) from constituents") == [(503,)]
    changes = {}
    kind = "case when _deleted then 'deleted' when _revision = 1 then 'new' else 'changed' end"
    for day, change, symbol in batch.replica("sp500", "constituents", f"_delivery, {kind}, symbol"):
        changes.setdefault(day, {}).setdefault(change, []).append(symbol)
    assert len(changes.pop("2026-05-08")["new"]) == 503
    assert changes == SP500_CHANGES
    assert batch.ask("exceptions", "list") == []

    skip_the_first_two(single)
    for day in ["2026-05-08", *SP500_CHANGES]:
        single.publish("--through", day).ok()
    # With no `created`, a delivery's time is that of its import.
    everything = "* exclude (_as_of)"
    assert single.replica("sp500", "constituents", everything) == batch.replica("sp500", "constituents", everything)


@pytest.mark.stories
def test_oil_prices_import_from_their_publishers_manifests(sandbox):
    names = [f"{oil}_{step}" for oil in ("brent", "wti") for step in ("daily", "week", "month", "year")]
    columns = [column("date", "date"), column("price", "bigint", currency="USD", units="major")]
    sandbox.feed("oil", *(dataset(name, columns, key=["date"], mode="snapshot") for name in names), timezone="UTC")
    sandbox.current("oil", "wti_daily")
    assert len(list(copy_deliveries(sandbox, "frictionless-oil-prices", "oil"))) == 3

    assert sandbox.publish().ok().json["rows_added"] == 25314 + 2
    assert sandbox.published("select count(*), sum(price), min(price) from wti_daily") == [(10195, 49437671, -3698)]
    revised = [
        (name, day, price)
        for name in names
        for revision, day, price in sandbox.replica("oil", name, "_revision, date::varchar, price")
        if revision > 1
    ]
    assert revised == [("brent_month", "2026-06-15", 8540), ("wti_month", "2026-06-15", 8481)]
