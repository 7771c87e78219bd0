"""How the rules, controls, ties, positions and signers differ from those of the release."""

from collections.abc import Collection, Iterator

from crossfoot.declarations.catalogue import Catalogue
from crossfoot.declarations.publishing import Tie
from crossfoot.exceptions.rule_history import has_same_logic, rules_at
from crossfoot.failures import Failure, UsageError
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.report.wording import sides
from crossfoot.review.differences import EFFECTS, Change, Effect, differences
from crossfoot.runs.attempt import Attempt

Found = Iterator[tuple[Effect, str]]
# A run resolves these. They are not settings that a change could weaken.
WORKED_OUT = {"money": None, "currencies": None}
WAS_A_GATE = "was a"
RETIRED = "crossfoot_retired"
# A change whose direction cannot be told may be any of the others.
LOOSENING = ("removed", "weaker", "unclear")
AGREEMENT = ("version:", "agreed_by:")
SETTINGS_OF = {"deliveries": "its `crossfoot_feed`", "ties": "the tie"}
CONTROL_IDENTITY = ("resource", "trailer", "title", "closing_line", "sheet", "scope")


def changes(attempt: Attempt, live: Row, catalogue: Catalogue) -> list[Change]:
    ledger = attempt.ledger
    then, now = live["last_entry"], ledger.head()[0]
    before, rules = _rules(ledger, then), _rules(ledger, now)
    retired = _retired(ledger)
    present = {node.split(".", 2)[2] for node in (*catalogue.nodes, *catalogue.manifest.sources)}
    found = [*rule_changes(before, rules, retired, present), *_signers(ledger, then, now)]
    found += _no_longer_personal(ledger, then, catalogue)
    found += _beneath(ledger, catalogue, then, now, before, rules)
    if attempt.outputs.tables or ledger.run(attempt.run_id)["outcome"] == "published":
        found += [*_ties(attempt, then, catalogue, retired), *_positions(ledger, then, now)]
    return sorted(found, key=lambda change: EFFECTS.index(change.effect))


def _rules(ledger: Ledger, entry: int) -> dict[str, Row]:
    used = {row["rule"]: row["settings_digest"] for row in ledger.rows("from rule_results where entry = ?", entry)}
    return {name: rule | {"settings_digest": used.get(name)} for name, rule in rules_at(ledger, entry).items()}


def unagreed(found: list[Change]) -> Iterator[Failure]:
    for name in dict.fromkeys(change.subject for change in found if change.needs_agreeing):
        own = [change for change in found if change.subject == name and change.needs_agreeing]
        where = SETTINGS_OF.get(name.rpartition(".")[2], "its `meta.crossfoot`")
        remedy = f"In {where}, raise `version` and say who agreed in `agreed_by`"
        problem = f"may now let more through ({'; '.join(change.what for change in own)})"
        if own[0].what.startswith(WAS_A_GATE):
            problem, remedy = "is removed", f"Say who agreed in the var `{RETIRED}: {{{name}: PERSON}}`"
        yield Failure("GATE_FAILED", f"rule {name} {problem}. {remedy}")


def _retired(ledger: Ledger) -> dict[str, str]:
    given = ledger.engine.project.variables.get(RETIRED) or {}
    if not isinstance(given, dict) or not all(isinstance(who, str) and who.strip() for who in given.values()):
        raise UsageError(f"var {RETIRED} must give, for each rule that is removed, who agreed to that")
    return given


def rule_changes(
    before: dict[str, Row], after: dict[str, Row], retired: dict[str, str], present: Collection[str]
) -> Iterator[Change]:
    """`present` names the project's models, seeds and sources."""
    new = {name: after[name] for name in sorted(after.keys() - before.keys())}
    for name, old in sorted(before.items()):
        rule = after.get(name)
        if rule is None:
            if (twin := _twin(old, new)) is None:
                yield _removal(old, retired.get(name), present)
                continue
            rule = new.pop(twin)
            fate = "keeps" if has_same_logic(old, rule) and "datasets" not in old["definition"] else "supersedes"
            yield Change(name, "unclear", f"renamed to {twin}, which {fate} its exceptions")
        for effect, what in _logic(old, rule):
            yield Change(name, effect, what, needs_agreeing=effect in LOOSENING and not _is_agreed(old, rule))
        yield from (Change(name, effect, what) for effect, what in _rule(old, rule))
    yield from (Change(name, "added", f"a {rule['gate']} gate. {rule['claim']}".strip()) for name, rule in new.items())


def _twin(old: Row, new: dict[str, Row]) -> str | None:
    """dbt names a test by its arguments, so the same test of the same column is the same rule."""

    def place(rule: Row) -> list[object]:
        definition = rule["definition"]
        return [definition["test"], definition.get("reads"), definition.get("arguments", {}).get("column_name")]

    same = [name for name, rule in new.items() if has_same_logic(old, rule)]
    alike = [name for name, rule in new.items() if place(rule) == place(old) and "reads" in old["definition"]]
    return next(iter(same or alike), None)


def _removal(old: Row, agreed_by: str | None, present: Collection[str]) -> Change:
    reads = set(old["definition"].get("reads", [])) - {"crossfoot_delivery_findings"}
    # A test that goes with all that it read leaves nothing unchecked.
    leaves_a_gap = not reads or not reads.isdisjoint(present)
    what = (
        f"{WAS_A_GATE} {old['gate']} gate{f', retired as agreed by {agreed_by}' if agreed_by else ''}. {old['claim']}"
    )
    return Change(old["rule"], "removed", what.strip(), needs_agreeing=leaves_a_gap and not agreed_by)


def _logic(old: Row, new: Row) -> Found:
    """The changes to what it lets through."""
    if old["gate"] != new["gate"]:
        yield ("weaker", "no longer blocks: hard → soft") if new["gate"] == "soft" else ("stronger", "now blocks")
    was, now = dict(old["definition"]), dict(new["definition"])
    if was == now and not has_same_logic(old, new):
        yield "unclear", "its SQL has changed"
    elif was == now and len({old["settings_digest"], new["settings_digest"]} - {None}) > 1:
        yield "unclear", "a var or a macro that it uses has changed"
    yield from _datasets(was.pop("datasets", {}), now.pop("datasets", {}))
    arguments = was.pop("arguments", {}), now.pop("arguments", {})
    yield from differences(was, now)
    yield from differences(*arguments)


def _rule(old: Row, new: Row) -> Found:
    for name in ("owner", "agreed_by", "domain"):
        if old[name] != new[name]:
            yield "ownership", f"{name}: {old[name] or 'nobody'} → {new[name] or 'nobody'}"
    is_feed = "datasets" in old["definition"]
    if old["version"] != new["version"]:
        yield "unclear", f"version {old['version']} → {new['version']}, which supersedes its exceptions"
    elif old["digest"] != new["digest"] and not is_feed:
        yield "unclear", f"changed, and is still version {new['version']}"
    if old["claim"] != new["claim"] and not is_feed:
        yield "unclear", f"now claims: {new['claim'] or 'nothing'}"


def _datasets(before: dict[str, Row], after: dict[str, Row]) -> Found:
    yield from (("added", f"dataset {name}") for name in sorted(after.keys() - before.keys()))
    for name, old in before.items():
        if name not in after:
            yield "removed", f"dataset {name}"
            continue
        was, now = dict(old), dict(after[name])
        found = [*_controls(was.pop("controls"), now.pop("controls"))]
        yield from ((effect, f"{name}, {what}") for effect, what in [*found, *differences(was, now)])


def _controls(before: list[Row], after: list[Row]) -> Found:
    for old, new in _paired(before, after, CONTROL_IDENTITY):
        control = f"control {_place(old or new or {}, CONTROL_IDENTITY)}"
        if old and new:
            yield from ((effect, f"{control}, {what}") for effect, what in differences(old, new))
        else:
            yield "removed" if old else "added", control


def _paired(before: list[Row], after: list[Row], identity: tuple[str, ...]) -> Iterator[tuple[Row | None, Row | None]]:
    """The members that differ between two lists. They have no names, so those found in the same place are paired."""
    left = [member for member in after if member not in before]
    for old in (member for member in before if member not in after):
        new = next((member for member in left if _place(member, identity) == _place(old, identity)), None)
        if new is not None:
            left.remove(new)
        yield old, new
    yield from ((None, member) for member in left)


def _place(member: Row, identity: tuple[str, ...]) -> str:
    return " ".join(str(member[name]) for name in identity if member.get(name))


def _ties(attempt: Attempt, then: int, catalogue: Catalogue, retired: dict[str, str]) -> Iterator[Change]:
    rows = attempt.ledger.rows("select distinct model, tie from readbacks where entry = ? order by all", then)
    declared = {publication.name: publication.ties for publication in catalogue.publications}
    for model, ties in attempt.outputs.ties.items():
        before = [Tie.model_validate(row["tie"]) for row in rows if row["model"] == model]
        yield from tie_changes(f"{model}.ties", before, ties, bool(declared[model]), retired)


def tie_changes(
    name: str, before: list[Tie], after: list[Tie], is_declared: bool, retired: dict[str, str]
) -> Iterator[Change]:
    """A tie that nobody declared follows the model's columns, so only its loss needs agreeing."""
    was, now = ([tie.model_dump() | WORKED_OUT for tie in ties] for ties in (before, after))
    for old, new in _paired(was, now, ("dataset",)):
        if old and new:
            for effect, what in differences(old, new):
                needs = (
                    is_declared and effect in LOOSENING and not _is_agreed(old, new) and not what.startswith(AGREEMENT)
                )
                yield Change(name, effect, f"tie to {old['dataset']}, {what}", needs_agreeing=needs)
        elif old:
            yield Change(name, "removed", f"{WAS_A_GATE} tie to {old['dataset']}", needs_agreeing=name not in retired)
        elif new:
            yield Change(name, "added", f"tie to {new['dataset']}")


def _positions(ledger: Ledger, then: int, now: int) -> Iterator[Change]:
    query = "from outputs where entry = ? and position is not null order by model"
    before, after = ({row["model"]: row["position"] for row in ledger.rows(query, entry)} for entry in (then, now))
    for model, old in before.items():
        if model not in after:
            yield Change(model, "removed", f"its position, which is signed in {old['domain']}")
        else:
            found = differences(old | WORKED_OUT, after[model] | WORKED_OUT)
            yield from (Change(model, effect, f"position, {what}") for effect, what in found)


def _signers(ledger: Ledger, then: int, now: int) -> Iterator[Change]:
    def held(entry: int) -> set[tuple[str, str]]:
        settings = ledger.rows("select roles from run_settings where entry <= ? order by entry desc limit 1", entry)
        holders = [holder for row in settings for holder in row["roles"]]
        roles = {(each["person"], f"holds {each['role']} in {each['domain']}") for each in holders}
        return roles | {(each["person"], f"signs {each['domain']}") for each in holders if each["may_sign"]}

    before, after = held(then), held(now)
    for person, right in sorted(before ^ after):
        yield Change("Roles", "ownership", f"{person} {'now' if (person, right) in after else 'no longer'} {right}")


def _no_longer_personal(ledger: Ledger, then: int, catalogue: Catalogue) -> Iterator[Change]:
    for row in ledger.rows("select personal from run_settings where entry = ? and personal is not null", then):
        for node in sorted(row["personal"].keys() & {*catalogue.nodes, *catalogue.manifest.sources}):
            for column in sorted({*row["personal"][node]} - {*catalogue.personal.get(node, ())}):
                what = f"{column} is no longer declared `personal`, so its values may reach the ledger and reports"
                yield Change(node.split(".", 2)[2], "weaker", what)


def _beneath(
    ledger: Ledger, catalogue: Catalogue, then: int, now: int, before: dict[str, Row], rules: dict[str, Row]
) -> Iterator[Change]:
    """What can weaken a rule and leave its definition alone: a macro, a var, or a seed or a model that it reads."""
    changed = ledger.rows(
        "select role, name from input_changes where entry <= $2 group by role, name "
        "having arg_max_null(digest, entry) <> arg_max_null(digest, entry) filter (entry <= $1) order by all",
        then, now,
    )  # fmt: skip
    for name in (row["name"] for row in changed if row["role"] == "code"):
        if name == "vars" or name.startswith("macros of "):
            yield Change(name.capitalize(), "unclear", "changed, which may alter any model that uses them")
    sources = {row["name"].removeprefix("model ") for row in changed if row["name"].startswith("model ")}
    sources |= {row["name"].rpartition(".")[2] for row in changed if row["role"] == "seed"}
    for rule in catalogue.rules:
        old, new = before.get(rule.name), rules.get(rule.name)
        if not (old and new and rule.node):
            continue
        if (both := sides(new["definition"])) and both[0] in sources:
            yield Change(rule.name, "unclear", f"{both[0]}, which it compares with, has changed")
        for part in sorted(_own_parts(catalogue, rule.node) & sources):
            what = f"{part}, which only singular tests read, has changed"
            yield Change(rule.name, "unclear", what, needs_agreeing=not _is_agreed(old, new))


def _own_parts(catalogue: Catalogue, test: str) -> set[str]:
    """The seeds and models behind a singular test that serve only such tests. They hold a part of its logic."""
    if hasattr(catalogue.nodes[test], "test_metadata"):
        return set()
    compared = [each for each in catalogue.of_type("test") if getattr(each, "test_metadata", None)]
    users = [each.node for each in catalogue.publications]
    users += [each.unique_id for each in compared if each.test_metadata.namespace == "crossfoot"]
    in_use = {*users, *(each for user in users for each in catalogue.ancestors(user))}
    return {catalogue.nodes[each].name for each in catalogue.nodes.keys() & catalogue.ancestors(test) - in_use}


def _is_agreed(old: Row, new: Row) -> bool:
    return bool(new["version"] > old["version"] and new["agreed_by"])
