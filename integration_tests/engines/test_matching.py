"""A server matches as DuckDB does."""

import match_story
from match_cases import CASES, check, declare, write_cases
from sites import Site


def test_the_same_matches(server, tmp_path):
    found = []
    for site in (Site(tmp_path / "duckdb", "duckdb", {}), Site(tmp_path / "server", *server)):
        write_cases(site, CASES)
        declare(site)
        site.publish().ok()
        found.append(site.ask("matches", "list", "cash"))
    for name, case in CASES.items():
        check(name, case, found[1])
    assert found[0] == found[1]


def test_matches_last_and_their_statement_is_signed(server, tmp_path):
    site = Site(tmp_path, *server)
    assert len(list(match_story.play(site, site.name))) == 3
    assert site.private_schemas() == set()
