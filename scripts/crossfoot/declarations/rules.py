"""A rule: any dbt test, with who owns what it finds."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from crossfoot.base.failures import UsageError
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.matching import Matching
from crossfoot.declarations.settings import Names, Settings, meta_of, parse

NO_LOGIC = re.compile(r"--[^\n]*|/\*.*?\*/|\{#.*?#\}|\{\{-?\s*config\(.*?\)\s*-?\}\}|('[^']*')", re.DOTALL)
KEYWORD = re.compile(
    r"""('[^']*'|"[^"]*")|\b(?:select|distinct|from|where|group|order|by|having|qualify|limit|with|as|on|using|join"""
    r"|inner|left|right|full|outer|cross|union|except|all|and|or|not|in|is|null|like|between|exists|case|when|then"
    r"|else|end|over|partition|asc|desc|cast|coalesce|sum|count|min|max|abs|true|false)\b",
    re.IGNORECASE,
)


# A dataset's settings that decide which deliveries pass.
DATASET_CHECKS = {
    *("key", "version", "mode", "replaces_by", "immutable", "changed_at", "consecutive", "deleted"),
    *("controls", "use_balances", "balance", "overlap", "allow_empty", "row_count_band"),
    *("signs", "sums_to_zero", "sums_to_zero_by", "adds_up"),
    *("records", "pass_over", "starts_after", "changed_after", "titles_say"),
    *("refuse_summary_lines", "refuse_other_periods", "refuse_cut_lines", "refuse_garbled_text"),
}
# A feed's settings that decide when it is late, and what becomes of a delivery that is incomplete or fails.
DUE_TIMES = {"stale_after_hours", "calendar"}
FEED_CHECKS = {"ignore", "waits_for", "on_failure", *DUE_TIMES}
# A match model's settings that decide what it finds.
MATCHING_CHECKS = {"by", "passes", "carry_days", "ties_to_balances"}


class RuleSettings(Settings):
    domain: str | None = None
    owner: str | None = None
    owner_by: str | None = None
    version: int = Field(1, ge=1)
    key: Names = []
    agreed_by: str | None = None
    claim: str | None = None
    """For a singular test with no YAML to hold a `description`."""
    window_days: int | None = Field(None, ge=0)
    """For a singular test that looks back only so far: older exceptions are then not taken for resolved."""


@dataclass(frozen=True)
class Rule:
    name: str
    node: str | None
    """The dbt test, or nothing for the checks on a feed's deliveries."""
    settings: RuleSettings
    domain: str
    owner: str
    gate: str
    claim: str
    definition: dict[str, Any]
    """Arguments and thresholds: what can weaken a rule without a change to its SQL."""
    sql: str = ""

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.sql, self.definition], sort_keys=True).encode()).hexdigest()

    @property
    def logic(self) -> str:
        """A digest that its comments, its layout and its owner do not change."""
        return hashlib.sha256(json.dumps([logic_of(self.sql), self.definition], sort_keys=True).encode()).hexdigest()[
            :16
        ]


def logic_of(sql: str) -> list[str]:
    """Its words, with keywords in lower case. The spaces within a quoted text are a part of it."""
    bare = NO_LOGIC.sub(lambda found: re.sub(r"\s", lambda space: f"\0{ord(space[0])}", found[1] or "") or " ", sql)
    return KEYWORD.sub(lambda found: found[1] or found[0].lower(), bare).split()


def rule_for_test(test: Any, name: str, feeds: list[Feed], project: str, matching: Matching | None = None) -> Rule:
    """`feeds` are those upstream of the test; they give its domain and owner when it names none.

    `matching` is that of the model whose own rule this is.
    """
    where = f"{test.original_file_path}: test {test.name}"
    settings = parse(RuleSettings, meta_of(test, where).get("crossfoot", {}), where)
    if settings.owner_by and not settings.owner:
        raise UsageError(f"{where}: `owner_by` needs `owner`")
    domains = {feed.own_domain for feed in feeds}
    owners = {feed.owner for feed in feeds}
    generic = getattr(test, "test_metadata", None)
    arguments = {name: value for name, value in generic.kwargs.items() if name != "model"} if generic else {}
    config = test.config
    definition = {
        "test": ".".join(filter(None, [generic.namespace, generic.name])) if generic else "singular",
        "arguments": matching.model_dump(include=MATCHING_CHECKS) if matching else arguments,
        "reads": sorted(node.split(".", 2)[2] for node in test.depends_on.nodes),
        "where": config.where,
        "fail_calc": config.fail_calc,
        "warn_if": config.warn_if,
        "error_if": config.error_if,
    }
    return Rule(
        name=name,
        node=test.unique_id,
        settings=settings,
        domain=settings.domain or (domains.pop() if len(domains) == 1 else project),
        owner=settings.owner or (owners.pop() if len(owners) == 1 else "pipeline_operator"),
        gate="soft" if config.severity.lower() == "warn" and settings.owner else "hard",
        claim=settings.claim or test.description,
        definition=json.loads(json.dumps(definition, default=str)),
        sql="" if generic else test.raw_code,
    )


def rule_for_feed(feed: Feed) -> Rule:
    controls = [control for dataset in feed.datasets for control in dataset.controls]
    agreed = sorted(set(filter(None, [feed.agreed_by, *(control.agreed_by for control in controls)])))
    proofs = ["Its rows add up to the sender's controls."] if controls else []
    proofs += ["Its lines agree with the sender's balances."] if any(each.balance for each in feed.datasets) else []
    return Rule(
        name=feed.rule,
        node=None,
        settings=RuleSettings(version=feed.version, agreed_by=", ".join(agreed) or None),
        domain=feed.own_domain,
        owner=feed.owner,
        gate="hard",
        claim=f"Each delivery from {feed.name} matches its manifest, arrives in order and holds each record once. "
        + (" ".join(proofs) or "The sender gives no controls."),
        definition={
            "test": "deliveries",
            **feed.model_dump(mode="json", include=FEED_CHECKS, exclude_defaults=True),
            "datasets": {dataset.name: _checks_of(dataset) for dataset in feed.datasets},
        },
    )


def _checks_of(dataset: Dataset) -> dict[str, Any]:
    """One more listed value or column is a day's work, so only whether there is such a list counts."""
    lists = [name for name in ("unread_columns", "unread_titles") if getattr(dataset, name) is not None]
    lists += [
        f"{column.name}.{name}"
        for column in dataset.columns
        for name in ("values", "unsigned_values")
        if getattr(column, name)
    ]
    settings = dataset.model_dump(mode="json", include=DATASET_CHECKS, exclude_defaults=True)
    return settings | ({"closed_lists": lists} if lists else {})


def sides(definition: dict[str, Any]) -> tuple[str, str] | None:
    """The source and the target of a rule that compares two."""
    source = ".".join(re.findall(r"""['"]([^'"]+)['"]""", str(definition.get("arguments", {}).get("compare_to"))))
    targets = [name for name in definition.get("reads", []) if name not in (source, "crossfoot_delivery_findings")]
    return (source, targets[0]) if source and len(targets) == 1 else None
