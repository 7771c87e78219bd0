"""The school fees story, from the command line: blocked and explained, redelivered, then moved by a late record."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from crossfoot.drafting.samples import fees
from harness import REPO, Result, Sandbox

pytestmark = pytest.mark.stories

FEEDS = ("bank", "fee_ledger", "gateway")
POSITION = (
    "select cast(paid_on as varchar), count(*), sum(amount_minor) // 100 from fee_collections group by 1 order by 1"
)


@dataclass
class Stage:
    run: Result
    bridges: list[dict[str, Any]]
    exceptions: list[dict[str, Any]]
    position: list[tuple[Any, ...]] | None

    def bridge(self, rule: str, day: str = "2026-09-14") -> dict[str, tuple[int, float]]:
        """Each item's count and rupees."""
        (found,) = [bridge for bridge in self.bridges if (bridge["rule"], bridge["day"]) == (rule, day)]
        return {step["item"]: (step["count"], step["amount_minor"] / 100) for step in found["steps"]}

    def raised(self, rule: str, *fields: str) -> list[tuple[Any, ...]]:
        return sorted(tuple(each[field] for field in fields) for each in self.exceptions if each["rule"] == rule)


@pytest.fixture(scope="module")
def story(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Stage]:
    school = Sandbox(tmp_path_factory.mktemp("fees"), example=True)
    stages = {}
    for stage in fees.STAGES:
        fees.write(school.root / "deliveries", stage)
        run = school.publish()
        position = school.published(POSITION) if (school.home / "published.duckdb").exists() else None
        stages[stage] = Stage(run, school.ask("bridge"), school.ask("exceptions", "list", "--all"), position)
    return stages


def files_under(deliveries: Path) -> dict[Path, bytes]:
    paths = [path for feed in FEEDS for path in (deliveries / feed).rglob("*") if path.is_file()]
    return {path.relative_to(deliveries): path.read_bytes() for path in paths}


def test_the_committed_deliveries_are_the_generators(tmp_path):
    for stage in ("late_record", "lost_page", "redelivered"):
        fees.write(tmp_path, stage)
    assert files_under(tmp_path) == files_under(REPO / "deliveries") != {}


def test_a_lost_page_blocks_and_the_bridge_explains_the_whole_difference(story):
    blocked = story["lost_page"]
    assert (blocked.run.code, set(blocked.run.codes), blocked.position) == (1, {"GATE_FAILED"}, None)
    assert blocked.bridge("ledger_matches_gateway") == {
        "source_total": (412, 1_946_000),
        "late": (-2, -7_500),
        "missing": (-2, -8_500),
        "out_of_scope": (1, 3_500),
        "unexplained": (0, 0),
        "target_total": (409, 1_933_500),
    }
    assert "23:51" in str(blocked.bridges)
    assert "23:58" in str(blocked.bridges)


def test_the_lost_receipts_go_to_their_campus_and_resolve_on_redelivery(story):
    assert story["lost_page"].raised("ledger_matches_gateway", "delta_minor", "currency", "owner", "status") == [
        (-600_000, "INR", "campus_accountant:north", "open"),
        (-250_000, "INR", "campus_accountant:north", "open"),
    ]
    assert story["redelivered"].raised("ledger_matches_gateway", "status") == [("resolved_at_source",)] * 2


def test_the_redelivered_day_publishes_with_only_the_closed_fee_head_open(story):
    day = story["redelivered"]
    day.run.ok()
    assert day.position == [("2026-09-14", 411, 1_942_000)]
    still_open = [(each["rule"], each["owner"]) for each in day.exceptions if each["status"] == "open"]
    assert still_open == [("fee_head_is_open", "campus_accountant:south")] * 3


def test_the_evening_batch_is_carried_until_the_bank_credits_it(story):
    assert story["redelivered"].bridge("bank_settles_gateway", "2026-09-15")["not_due"][0] == -1
    assert "not_due" not in story["late_record"].bridge("bank_settles_gateway", "2026-09-15")


def test_the_next_day_clears_the_late_payments_and_moves_the_first_days_position(story):
    later = story["late_record"]
    later.run.ok()
    assert "late" not in later.bridge("ledger_matches_gateway")
    assert later.position == [("2026-09-14", 412, 1_949_500), ("2026-09-15", 162, 751_500)]


def test_no_bridge_leaves_anything_unexplained(story):
    steps = [step for stage in story.values() for bridge in stage.bridges for step in bridge["steps"]]
    assert {(step["count"], step["amount_minor"]) for step in steps if step["item"] == "unexplained"} == {(0, 0)}
