"""Did every expected node run, and did every hard gate pass? dbt's exit code answers neither."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from crossfoot.declarations.catalogue import GATES, Catalogue
from crossfoot.declarations.rules import Rule
from crossfoot.failures import Failure
from crossfoot.local import Row
from crossfoot.money import Places

RAN = ("success", "pass", "warn", "fail", "no-op")
ENGINE_TROUBLE = re.compile(
    r"IO Error|Out of Memory|No space left|Read-only file|\[Errno |[Cc]onnection|could not connect|server closed"
)


def status(results: Mapping[str, Any], node: str | None) -> str | None:
    return str(results[node].status) if node and node in results else None


def broken(what: str, message: object) -> Failure:
    text = " ".join(str(message).split())
    return Failure("ENGINE_ERROR" if ENGINE_TROUBLE.search(text) else "BUILD_INCOMPLETE", f"{what}: {text}")


def incomplete(
    catalogue: Catalogue, results: Mapping[str, Any], stopped_by: BaseException | None, explained: set[str]
) -> Iterator[Failure]:
    """`explained` are nodes whose errors another failure already accounts for."""
    if stopped_by is not None:
        yield broken("dbt stopped before it finished", stopped_by)
        return
    expected = [node for node in catalogue.of_type("model", "seed", "snapshot", "test") if not node.is_ephemeral_model]
    expected += catalogue.manifest.functions.values()
    expected += [test for test in catalogue.manifest.unit_tests.values() if test.config.enabled]
    for node, result in results.items():
        is_broken = status(results, node) not in (*RAN, "skipped") or (
            node.startswith("unit_test.") and result.failures
        )
        if is_broken and node not in explained:
            yield broken(f"{result.node.resource_type} {result.node.name} did not complete", result.message)
    # A node skipped after a failure is that failure's doing.
    excusable = ("skipped",) if any(str(result.status) in ("fail", "error") for result in results.values()) else ()
    missing = [n.name for n in expected if status(results, n.unique_id) in {None, "skipped"} - set(excusable)]
    if missing:
        yield Failure(
            "BUILD_INCOMPLETE",
            f"{len(missing)} of {len(expected)} nodes did not run: {', '.join(missing[:10])}. Look for a default "
            "selector in selectors.yml, or DBT_RESOURCE_TYPES or DBT_EXCLUDE_RESOURCE_TYPES in the environment",
        )
    yield from _absent_tests(catalogue)


def _absent_tests(catalogue: Catalogue) -> Iterator[Failure]:
    if not catalogue.rules:
        yield Failure("BUILD_INCOMPLETE", "the project has no feed and no test, so nothing vouches for a release")
    for gate in GATES:
        if catalogue.feeds and gate not in catalogue.nodes:
            yield Failure("BUILD_INCOMPLETE", f"{gate} is disabled, and a project with feeds needs it")
    switched_off = [node for nodes in catalogue.manifest.disabled.values() for node in nodes]
    names = {getattr(node, "source_name", "") + node.name for node in switched_off}
    # dbt drops a test whose ref it cannot resolve, with only a warning.
    for test in catalogue.manifest.nodes.values():
        if test.resource_type == "test" and not test.config.enabled:
            reads = {ref.name for ref in test.refs} | {"".join(source) for source in test.sources}
            tested = (getattr(test, "file_key_name", None) or "").partition(".")[2]
            if tested not in names and not reads - {"crossfoot_delivery_findings"} <= names:
                yield Failure(
                    "BUILD_INCOMPLETE",
                    f"test {test.name} ({test.original_file_path}) was dropped, because it reads something that does "
                    f"not exist or is disabled among: {', '.join(sorted(reads))}",
                )


def _in_words(example: Row, places: Places) -> str:
    if example["delta_minor"] and example["currency"]:
        facts = [f"a difference of {places.format(example['delta_minor'], example['currency'])}"]
    else:
        facts = [f"{side} {example[side]}" for side in ("source", "target") if example[side] is not None]
    told = ", ".join(filter(None, [example["finding"], *facts]))
    return f"{example['what']} ({told})".strip() if told else str(example["what"])


def gate_failure(rule: Rule, outcome: str, findings: int, example: Row | None, places: Places) -> Failure | None:
    """`outcome` is dbt's status for the rule's test."""
    found = f"rule {rule.name} found {findings:,} {'problem' if findings == 1 else 'problems'}"
    if example and (shown := _in_words(example, places)):
        found += f", such as {shown}"
    if outcome == "fail":
        return Failure("GATE_FAILED", found + (f". It claims: {rule.claim}" if rule.claim else ""))
    if outcome == "warn" and not rule.settings.owner:
        return Failure(
            "GATE_FAILED",
            f"{found}. It only warns, but a warning that nobody owns blocks. To make it a soft gate, give it "
            "`config: {severity: warn, meta: {crossfoot: {owner: <role>}}}`",
        )
    return None
