"""The catalogue of rules, with its history."""

from datetime import datetime

from crossfoot.declarations.rules import Rule
from crossfoot.ledger.ledger import Ledger

RECORDED = ("version", "domain", "gate", "owner", "agreed_by", "claim", "definition", "digest", "unversioned")


def record_rules(ledger: Ledger, rules: list[Rule]) -> None:
    before = {row["rule"]: row for row in ledger.rows("from rules")}
    firsts = ledger.rows("select rule, version, arg_min(digest, entry) as digest from rule_changes group by all")
    agreed = {(row["rule"], row["version"]): row["digest"] for row in firsts}
    lines, notices = [], []
    for rule in rules:
        version = rule.settings.version
        line = {
            **{name: getattr(rule, name) for name in ("domain", "gate", "owner", "claim", "definition", "digest")},
            "version": version,
            "agreed_by": rule.settings.agreed_by,
            "unversioned": rule.node is not None and agreed.get((rule.name, version), rule.digest) != rule.digest,
        }
        known = before.pop(rule.name, None)
        if known is None or any(known[name] != line[name] for name in RECORDED):
            lines.append({**line, "rule": rule.name, "change": "changed" if known else "added"})
        if line["unversioned"]:
            message = f"rule {rule.name} has changed and is still version {version}; raise its `version`"
            notices.append({"topic": "unversioned", "message": message})
    lines += [
        {"rule": rule, "change": "removed", **{name: row[name] for name in RECORDED}} for rule, row in before.items()
    ]
    ledger.add("rule_changes", lines)
    ledger.add("notices", notices)


def last_changed(ledger: Ledger, rules: list[Rule], clock: datetime) -> dict[str, datetime]:
    """The clock of the run in which each test's SQL or arguments became what they are now."""
    rows = ledger.rows(
        "select rule, arg_max(digest, entry) as digest, max(clock) as clock from (from rule_changes qualify digest is "
        "distinct from lag(digest) over (partition by rule order by entry)) "
        "inner join (select run_id, clock from run_starts) using (run_id) group by rule"
    )
    since = {(row["rule"], row["digest"]): row["clock"] for row in rows}
    return {rule.name: since.get((rule.name, rule.digest), clock) for rule in rules if rule.node}
