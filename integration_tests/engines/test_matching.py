"""A server matches as DuckDB does."""

import match_story
from match_cases import CASES, check, declare, write_cases
from sites import Site


def matched_and_signed(site):
    write_cases(site, CASES)
    declare(site)
    site.publish().ok()
    yield (listed := site.ask("matches", "list", "cash"))
    (suggested,) = [each for each in listed if each["group"]["account"] == "less_a_fee"]
    site.ask("matches", "confirm", "cash", suggested["match_id"], "--by", "Asha", "--reason", "A fee")
    run = site.publish().ok().json["run_id"]
    yield site.ask("matches", "list", "cash")
    yield site.ask("statement", "cash", "2026-09")
    yield site.ask("signoff", "treasury", "2026-09", "--by", "Meera", "--run", run)["totals"]


def test_the_same_matches_and_statements(server, tmp_path):
    found = list(matched_and_signed(Site(tmp_path / "server", *server)))
    for name, case in CASES.items():
        check(name, case, found[0])
    assert found == list(matched_and_signed(Site(tmp_path / "duckdb", "duckdb", {})))


def test_a_month_on_postgres(postgres_env, tmp_path):
    site = Site(tmp_path, "postgres", postgres_env)
    match_story.play(site, site.name)
    assert site.private_schemas() == set()
