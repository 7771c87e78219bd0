"""Statements are proved by their balances or, with none, by their agreement with the stored lines."""

import pytest

from harness import Sandbox
from statement_cases import CASES, check, play

pytestmark = pytest.mark.stories


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("statements"))
    failures = play(box, CASES)
    return failures, {feed: (n, total) for feed, n, total in box.published("from totals")}


@pytest.mark.parametrize("feed", CASES)
def test_the_statement(judged, feed):
    check(CASES[feed], judged[0].get(feed, []), judged[1][feed])
