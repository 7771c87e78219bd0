"""The catalogue of rules, with its history."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from crossfoot.declarations.rules import Rule
from crossfoot.ledger.exceptions import STANDING
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.rules import RuleChange, RuleDefinition, RuleTerms
from crossfoot.ledger.runs import Notice
from crossfoot.ledger.tables import Line, columns_of

OWN_TEXT = "its own text"
SEVERITY = "its severity"
SOURCES = "the sources that it reads"
SHARED = "the sources that both its sides read"


@dataclass(frozen=True)
class RuleNames:
    first: dict[str, str]
    """The name that each rule first had, by which its exceptions are known."""
    renamed: dict[str, str]
    """Each old name that this run has given up, and the new one."""


def has_same_logic(one: RuleChange, other: RuleChange) -> bool:
    # Format 1 recorded only the digest, which a comment changes too.
    return bool(one.digest == other.digest or (one.logic and one.logic == other.logic))


def has_same_place(one: RuleChange, other: RuleChange) -> bool:
    """dbt names a test by its arguments, so the same test of the same column may be the same rule."""

    def place(rule: RuleChange) -> list[object]:
        definition = rule.definition
        return [definition["test"], definition.get("reads"), definition.get("arguments", {}).get("column_name")]

    return "reads" in one.definition and place(one) == place(other)


def lost_sources(then: Mapping[str, str], now: Mapping[str, str], declared: Collection[str]) -> list[str]:
    """Those that a rule's terms no longer have. One that has left the project for another was only renamed."""
    if SOURCES not in then or SOURCES not in now:
        return []
    was, is_now = ({*json.loads(terms[SOURCES])} for terms in (then, now))
    return sorted(each for each in was - is_now if each in declared or len(is_now) < len(was))


def newly_shared(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """A side that takes rows from the other's source may agree with it, whatever its own source says."""
    if SHARED not in then or SHARED not in now:
        return []
    was, is_now = ({*json.loads(terms[SHARED])} for terms in (then, now))
    return sorted(is_now - was) if len(is_now) > len(was) else []


def record_rules(
    ledger: Ledger, rules: list[Rule], terms: Mapping[str, dict[str, str]], sources: Collection[str]
) -> RuleNames:
    head = ledger.chain.head()[0]
    before, agreed = ledger.rules.as_of(head), ledger.rules.as_first_given()
    current = {rule.name: _as_added(rule, agreed) for rule in rules}
    renamed = _renamed(before, current)
    first_names = {
        renamed.get(name, name): old.first_name or name for name, old in before.items() if name in (*current, *renamed)
    }
    former = {new: old for old, new in renamed.items()}
    # A rule that is put back is known by its old first name, unless another has gone on under that.
    once = ledger.rules.first_names()
    for name in current:
        if name not in first_names:
            first = once.get(name, name)
            first_names[name] = f"{name} {head}" if first in first_names.values() else first
    gone = [old for name, old in before.items() if name not in (*current, *renamed)]
    new = [line for name, line in current.items() if name not in (*before, *former)]
    claimed = _agreements_taken_over(gone, new, first_names)
    moved, since_agreed = _record_terms(ledger, rules, terms, first_names, claimed, sources)
    lines: list[Line] = []
    for name, added in current.items():
        known = before.get(name)
        line = replace(added, unversioned=added.unversioned or name in since_agreed)
        differs = known and any(getattr(known, each) != getattr(line, each) for each in columns_of(RuleDefinition))
        if known is None or differs or name in moved:
            named = replace(line, first_name=first_names[name], former_name=former.get(name))
            lines.append(replace(named, change="changed") if known else named)
        if line.unversioned:
            where = (
                f", in {' and '.join(since_agreed[name])}," if since_agreed.get(name, [OWN_TEXT]) != [OWN_TEXT] else ""
            )
            message = f"rule {name} has changed{where} and is still version {line.version}; raise its `version`"
            lines.append(Notice(topic="unversioned", message=message))
    lines += [
        replace(old, change="renamed" if name in renamed else "removed")
        for name, old in before.items()
        if name not in current
    ]
    ledger.draft.add(lines)
    return RuleNames(first_names, renamed)


def _agreements_taken_over(
    gone: list[RuleChange], new: list[RuleChange], first_names: Mapping[str, str]
) -> list[RuleTerms]:
    """A rule that is renamed and altered at once still says `agreed_by`. What was agreed is the text of the old one."""
    return [
        RuleTerms(first_name=first_names[line.rule], version=line.version, terms={OWN_TEXT: str(old.logic)})
        for old in gone
        for line in new
        if line.agreed_by and line.version <= old.version and has_same_place(old, line)
    ]


def _record_terms(
    ledger: Ledger,
    rules: list[Rule],
    terms: Mapping[str, dict[str, str]],
    first_names: Mapping[str, str],
    claimed: list[RuleTerms],
    sources: Collection[str],
) -> tuple[set[str], dict[str, list[str]]]:
    """Returns the rules whose terms have moved since the last run, and the terms that their versions began without."""
    recorded = [*ledger.rules.terms(), *claimed]
    last = {each.first_name: each for each in recorded}
    first: dict[tuple[str, int], dict[str, str]] = {}
    for each in recorded:
        first[each.first_name, each.version] = each.terms | first.get((each.first_name, each.version), {})
    moved, since_agreed, lines = set(), {}, [*claimed]
    # A feed's checks are edited freely until somebody agrees them.
    ever_agreed = ledger.rules.ever_agreed()
    for rule in (each for each in rules if each.node or each.settings.agreed_by or each.name in ever_agreed):
        # A test's own text is among them, so that a new name clears no flag.
        own = terms[rule.name] | ({OWN_TEXT: str(rule.logic), SEVERITY: rule.gate} if rule.node else {})
        line = RuleTerms(first_name=first_names[rule.name], version=rule.settings.version, terms=own)
        if line != (before := last.get(line.first_name)):
            lines.append(line)
        if before and _differing(own, before.terms):
            moved.add(rule.name)
        agreed = first.get((line.first_name, line.version), {})
        # To block on what was only raised, or to read one more source, lets nothing more through.
        is_weaker = {
            SEVERITY: rule.gate == "soft",
            SOURCES: bool(lost_sources(agreed, own, sources)),
            SHARED: bool(newly_shared(agreed, own)),
        }
        if names := [name for name in _differing(own, agreed) if is_weaker.get(name, True)]:
            since_agreed[rule.name] = names
    ledger.draft.add(lines)
    return moved, since_agreed


def _differing(now: Mapping[str, str], then: Mapping[str, str]) -> list[str]:
    return sorted(name for name, value in now.items() if then.get(name, value) != value)


def rename_exceptions(ledger: Ledger, names: RuleNames) -> None:
    """A rule's new name holds whatever becomes of the run."""
    for old, new in names.renamed.items():
        ledger.draft.add(each.moved_on("renamed", None, rule=new) for each in ledger.exceptions.of_rule(old, STANDING))


def _as_added(rule: Rule, agreed: Mapping[tuple[str, int], RuleChange]) -> RuleChange:
    version = rule.settings.version
    added = RuleChange(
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
        unversioned=False,
    )
    first = agreed.get((rule.name, version), added)
    return replace(added, unversioned=bool(rule.node) and not has_same_logic(first, added))


def _renamed(before: Mapping[str, RuleChange], current: Mapping[str, RuleChange]) -> dict[str, str]:
    """Each test that has gone, and the one new test that does just the same."""
    gone = [old for name, old in before.items() if name not in current and "datasets" not in old.definition]
    new = [line for name, line in current.items() if name not in before]
    pairs = [(old.rule, line.rule) for old in gone for line in new if has_same_logic(old, line)]
    names = [name for pair in pairs for name in pair]
    return {old: new for old, new in pairs if names.count(old) == names.count(new) == 1}
