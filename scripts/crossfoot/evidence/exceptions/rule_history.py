"""The catalogue of rules, with its history."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from crossfoot.declarations.rules import Rule
from crossfoot.ledger.exceptions import STANDING
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.rules import RuleChange, RuleDefinition
from crossfoot.ledger.runs import Notice
from crossfoot.ledger.tables import Line, columns_of


@dataclass(frozen=True)
class RuleNames:
    first: dict[str, str]
    """The name that each rule first had, by which its exceptions are known."""
    renamed: dict[str, str]
    """Each old name that this run has given up, and the new one."""


def has_same_logic(one: RuleChange, other: RuleChange) -> bool:
    # Format 1 recorded only the digest, which a comment changes too.
    return bool(one.digest == other.digest or (one.logic and one.logic == other.logic))


def record_rules(ledger: Ledger, rules: list[Rule]) -> RuleNames:
    head = ledger.chain.head()[0]
    before, agreed = ledger.rules.as_of(head), ledger.rules.first_digests()
    current = {rule.name: _as_added(rule, agreed) for rule in rules}
    renamed = _renamed(before, current)
    first_names = {
        renamed.get(name, name): old.first_name or name for name, old in before.items() if name in (*current, *renamed)
    }
    former = {new: old for old, new in renamed.items()}
    lines: list[Line] = []
    for name, line in current.items():
        if name not in first_names:
            first_names[name] = f"{name} {head}" if name in first_names.values() else name
        known = before.get(name)
        if known is None or any(getattr(known, each) != getattr(line, each) for each in columns_of(RuleDefinition)):
            named = replace(line, first_name=first_names[name], former_name=former.get(name))
            lines.append(replace(named, change="changed") if known else named)
        if line.unversioned:
            message = f"rule {name} has changed and is still version {line.version}; raise its `version`"
            lines.append(Notice(topic="unversioned", message=message))
    lines += [
        replace(old, change="renamed" if name in renamed else "removed")
        for name, old in before.items()
        if name not in current
    ]
    ledger.draft.add(lines)
    return RuleNames(first_names, renamed)


def rename_exceptions(ledger: Ledger, names: RuleNames) -> None:
    """A rule's new name holds whatever becomes of the run."""
    for old, new in names.renamed.items():
        ledger.draft.add(each.moved_on("renamed", None, rule=new) for each in ledger.exceptions.of_rule(old, STANDING))


def _as_added(rule: Rule, agreed: Mapping[tuple[str, int], str]) -> RuleChange:
    version = rule.settings.version
    return RuleChange(
        rule=rule.name,
        change="added",
        version=version,
        domain=rule.domain,
        gate=rule.gate,
        owner=rule.owner,
        agreed_by=rule.settings.agreed_by,
        claim=rule.claim,
        definition=rule.definition,
        digest=rule.digest,
        logic=rule.logic,
        unversioned=rule.node is not None and agreed.get((rule.name, version), rule.digest) != rule.digest,
    )


def _renamed(before: Mapping[str, RuleChange], current: Mapping[str, RuleChange]) -> dict[str, str]:
    """Each test that has gone, and the one new test that does just the same."""
    gone = [old for name, old in before.items() if name not in current and "datasets" not in old.definition]
    new = [line for name, line in current.items() if name not in before]
    pairs = [(old.rule, line.rule) for old in gone for line in new if has_same_logic(old, line)]
    names = [name for pair in pairs for name in pair]
    return {old: new for old, new in pairs if names.count(old) == names.count(new) == 1}
