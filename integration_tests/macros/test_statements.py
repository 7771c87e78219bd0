"""Statements are proved by their balances or, with none, by their agreement with the stored lines."""

import pytest

from harness import Sandbox
from statement_cases import CASES, check, play

pytestmark = pytest.mark.stories


@pytest.fixture(scope="module")
def judged(request, tmp_path_factory):
    """One build for all the cases that were asked for."""
    asked = [item.callspec.params["feed"] for item in request.session.items if item.module is request.module]
    box = Sandbox(tmp_path_factory.mktemp("statements"))
    failures = play(box, {feed: CASES[feed] for feed in asked})
    return failures, {feed: (n, total) for feed, n, total in box.published("from totals")}


@pytest.mark.parametrize("feed", CASES)
def test_the_statement(judged, feed):
    check(CASES[feed], judged[0].get(feed, []), judged[1][feed])
