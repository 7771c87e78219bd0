"""The catalogue of rules, with its history."""

from collections.abc import Mapping

from crossfoot.declarations.rules import Rule
from crossfoot.exceptions.decisions import event
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row

RECORDED = ("version", "domain", "gate", "owner", "agreed_by", "claim", "definition", "digest", "unversioned")


def rules_at(ledger: Ledger, entry: int) -> dict[str, Row]:
    rows = ledger.rows(
        "from rule_changes where entry <= ? qualify row_number() over (partition by rule order by entry desc) = 1",
        entry,
    )
    return {row["rule"]: row for row in rows if row["change"] not in ("removed", "renamed")}


def has_same_logic(one: Row, other: Row) -> bool:
    # Format 1 recorded only the digest, which a comment changes too.
    return bool(one["digest"] == other["digest"] or (one["logic"] and one["logic"] == other["logic"]))


def record_rules(ledger: Ledger, rules: list[Rule]) -> dict[str, str]:
    """Returns the name that each rule first had, by which its exceptions are known."""
    before = rules_at(ledger, ledger.head()[0])
    firsts = ledger.rows("select rule, version, arg_min(digest, entry) as digest from rule_changes group by all")
    agreed = {(row["rule"], row["version"]): row["digest"] for row in firsts}
    current = {rule.name: _line(rule, agreed) for rule in rules}
    renamed = _renamed(before, current)
    first_names = {
        renamed.get(name, name): row["first_name"] or name
        for name, row in before.items()
        if name in (*current, *renamed)
    }
    former = {new: old for old, new in renamed.items()}
    lines, notices = [], []
    for name, line in current.items():
        if name not in first_names:
            first_names[name] = f"{name} {ledger.head()[0]}" if name in first_names.values() else name
        known = before.get(name)
        if known is None or any(known[field] != line[field] for field in RECORDED):
            names = {"first_name": first_names[name], "former_name": former.get(name)}
            lines.append({**line, **names, "change": "changed" if known else "added"})
        if line["unversioned"]:
            message = f"rule {name} has changed and is still version {line['version']}; raise its `version`"
            notices.append({"topic": "unversioned", "message": message})
    lines += [
        row | {"change": "renamed" if name in renamed else "removed"}
        for name, row in before.items()
        if name not in current
    ]
    ledger.add("rule_changes", lines)
    ledger.add("notices", notices)
    for old, new in renamed.items():
        found = ledger.rows("from exceptions where rule = ? and status in ('open', 'acknowledged', 'accepted')", old)
        ledger.add("exception_events", [event(each, "renamed", rule=new, login=None) for each in found])
    return first_names


def _line(rule: Rule, agreed: Mapping[tuple[str, int], str]) -> Row:
    version = rule.settings.version
    return {
        **{name: getattr(rule, name) for name in ("domain", "gate", "owner", "claim", "definition", "digest", "logic")},
        "rule": rule.name,
        "version": version,
        "agreed_by": rule.settings.agreed_by,
        "unversioned": rule.node is not None and agreed.get((rule.name, version), rule.digest) != rule.digest,
    }


def _renamed(before: Mapping[str, Row], current: Mapping[str, Row]) -> dict[str, str]:
    """Each test that has gone, and the one new test that does just the same."""
    gone = [row for name, row in before.items() if name not in current and "datasets" not in row["definition"]]
    new = [line for name, line in current.items() if name not in before]
    pairs = [(old["rule"], line["rule"]) for old in gone for line in new if has_same_logic(old, line)]
    names = [name for pair in pairs for name in pair]
    return {old: new for old, new in pairs if names.count(old) == names.count(new) == 1}
