"""How the rules, controls, ties, positions and signers differ from those of the release."""

from collections.abc import Collection, Iterator
from dataclasses import field

from crossfoot.base.failures import Failure, UsageError
from crossfoot.base.local import Row
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.matching import rule_of
from crossfoot.declarations.publishing import Tie
from crossfoot.declarations.rules import sides
from crossfoot.evidence.exceptions.agreed_terms import has_agreed_parts, own_parts, unpublished_behind
from crossfoot.evidence.exceptions.rule_history import has_same_logic, has_same_place, lost_sources, newly_shared
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.releases import Inputs
from crossfoot.ledger.rules import RuleChange
from crossfoot.ledger.runs import Run, RunSettings
from crossfoot.publishing.attempt import Attempt
from crossfoot.publishing.build.source_freshness import promise_of
from crossfoot.publishing.review.differences import EFFECTS, Change, Effect, differences, differences_of_arguments

Found = Iterator[tuple[Effect, str]]
# A run resolves these. They are not settings that a change could weaken.
WORKED_OUT = {"money": None, "currencies": None, "statement": None}
WAS_A_GATE = "was a"
NOT_PERSONAL = "is no longer declared `personal`, so its values may reach the ledger and reports"
RETIRED = "crossfoot_retired"
BUSINESS_DAY = "business day"
# A change whose direction cannot be told may be any of the others.
LOOSENING = ("removed", "weaker", "unclear")
AGREEMENT = ("version:", "agreed_by:")
SETTINGS_OF = {"deliveries": "its `crossfoot_feed`", "ties": "the tie"}
REMOVED_FRESHNESS: tuple[Effect, str] = ("removed", "it may now be of any age")
CONTROL_IDENTITY = ("resource", "trailer", "title", "closing_line", "sheet", "scope")


class RuleAsRun(RuleChange):
    settings_digest: str | None = None
    terms: dict[str, str] = field(default_factory=dict)


def changes(attempt: Attempt, live: Run, catalogue: Catalogue) -> list[Change]:
    ledger, run = attempt.ledger, attempt.ledger.runs.named(attempt.run_id)
    before, rules = _rules(ledger, live), _rules(ledger, run)
    then, now = (ledger.runs.settings(each.last_entry) for each in (live, run))
    retired = _retired(catalogue.project)
    present = {node.split(".", 2)[2] for node in (*catalogue.nodes, *catalogue.manifest.sources)}
    inputs = ledger.releases.inputs(live.last_entry), ledger.releases.inputs()
    has_a_new_model = any(name.startswith("model ") for _, name in inputs[1].keys() - inputs[0].keys())
    found = [
        *rule_changes(before, rules, retired, present, has_a_new_model),
        *_signers(then, now),
        *_business_day(then, catalogue, retired),
        *_no_longer_personal(then, catalogue, retired),
        *_freshness(ledger, live, catalogue, retired),
    ]
    found += _beneath(catalogue, *inputs, before, rules, ledger.exceptions.hidden_by(run.last_entry))
    if attempt.outputs.tables or run.outcome == "published":
        found += [*_ties(attempt, live, catalogue, retired), *_positions(ledger, live, run, catalogue, retired)]
    return sorted(found, key=lambda change: EFFECTS.index(change.effect))


def _rules(ledger: Ledger, run: Run) -> dict[str, RuleAsRun]:
    used = {each.rule: each.settings_digest for each in ledger.rules.results(run.last_entry)}
    terms = {each.first_name: each.terms for each in ledger.rules.terms() if each.entry <= run.last_entry}
    return {
        name: RuleAsRun(**vars(rule), settings_digest=used.get(name), terms=terms.get(rule.first_name or name, {}))
        for name, rule in ledger.rules.as_of(run.last_entry).items()
    }


def unagreed(found: list[Change]) -> Iterator[Failure]:
    for name in dict.fromkeys(change.subject for change in found if change.needs_agreeing):
        own = [change for change in found if change.subject == name and change.needs_agreeing]
        of_a_test = "its model's `matching`" if name.endswith(rule_of("")) else "its `meta.crossfoot`"
        where = SETTINGS_OF.get(name.rpartition(".")[2], of_a_test)
        remedy = f"In {where}, raise `version` and say who agreed in `agreed_by`"
        what = "; ".join(change.what for change in own)
        to_retire = f"Say who agreed in the var `{RETIRED}: {{{name}: PERSON}}`"
        if own[0].what == NOT_PERSONAL:
            yield Failure("GATE_FAILED", f"column {name} {NOT_PERSONAL}. {to_retire}")
        elif own[0].what.startswith(WAS_A_GATE):
            yield Failure("GATE_FAILED", f"rule {name} is removed. {to_retire}")
        elif name.endswith(".freshness"):
            yield Failure("GATE_FAILED", f"{name} may now let an older table be signed ({what}). {to_retire}")
        elif name.endswith(".position") or name.startswith(BUSINESS_DAY):
            yield Failure("GATE_FAILED", f"{name} changes what is signed ({what}). {to_retire}")
        else:
            yield Failure("GATE_FAILED", f"rule {name} may now let more through ({what}). {remedy}")


def _retired(project: Project) -> dict[str, str]:
    given = project.variables.get(RETIRED) or {}
    if not isinstance(given, dict) or not all(isinstance(who, str) and who.strip() for who in given.values()):
        raise UsageError(f"var {RETIRED} must give, for each rule that is removed, who agreed to that")
    return given


def rule_changes(
    before: dict[str, RuleAsRun],
    after: dict[str, RuleAsRun],
    retired: dict[str, str],
    present: Collection[str],
    has_a_new_model: bool = False,
) -> Iterator[Change]:
    """`present` names the project's models, seeds and sources. A new model may be an old one, renamed."""
    new = {name: after[name] for name in sorted(after.keys() - before.keys())}
    for name, old in sorted(before.items()):
        rule = after.get(name)
        if rule is None:
            if (twin := _twin(old, new, [before[each] for each in before.keys() - after.keys()])) is None:
                is_left_behind = has_a_new_model and not any(_is_alike(old, each) for each in new.values())
                yield _removal(old, retired.get(name), present, is_left_behind)
                continue
            rule = new.pop(twin)
            fate = "keeps" if has_same_logic(old, rule) and "datasets" not in old.definition else "supersedes"
            yield Change(name, "unclear", f"renamed to {twin}, which {fate} its exceptions")
        for effect, what in _logic(old, rule):
            yield Change(name, effect, what, needs_agreeing=effect in LOOSENING and not _is_agreed(old, rule))
        yield from (Change(name, effect, what) for effect, what in _rule(old, rule))
    yield from (Change(name, "added", f"a {rule.gate} gate. {rule.claim}".strip()) for name, rule in new.items())


def _twin(old: RuleAsRun, new: dict[str, RuleAsRun], gone: list[RuleAsRun]) -> str | None:
    same = [name for name, rule in new.items() if has_same_logic(old, rule)]
    unclaimed = {name: rule for name, rule in new.items() if not any(has_same_logic(each, rule) for each in gone)}
    alike = [name for name, rule in unclaimed.items() if has_same_place(old, rule)]
    return next(iter(same or alike), None)


def _is_alike(old: RuleAsRun, new: RuleAsRun) -> bool:
    """The same test, whatever it reads. A singular one keeps its name when its model is renamed."""
    was, now = (each.definition | {"reads": None} for each in (old, new))
    return old.gate == new.gate and was == now and (was["test"] != "singular" or bool(was["arguments"]))


def _removal(old: RuleAsRun, agreed_by: str | None, present: Collection[str], is_left_behind: bool) -> Change:
    reads = set(old.definition.get("reads", [])) - {"crossfoot_delivery_findings"}
    # A test that goes with all that it read leaves nothing unchecked.
    leaves_a_gap = is_left_behind or not reads or not reads.isdisjoint(present)
    what = f"{WAS_A_GATE} {old.gate} gate{f', retired as agreed by {agreed_by}' if agreed_by else ''}. {old.claim}"
    return Change(old.rule, "removed", what.strip(), needs_agreeing=leaves_a_gap and not agreed_by)


def _logic(old: RuleAsRun, new: RuleAsRun) -> Found:
    """The changes to what it lets through."""
    if old.gate != new.gate:
        yield ("weaker", "no longer blocks: hard → soft") if new.gate == "soft" else ("stronger", "now blocks")
    was, now = dict(old.definition), dict(new.definition)
    if was == now and not has_same_logic(old, new):
        yield "unclear", "its SQL has changed"
    elif was == now and len({old.settings_digest, new.settings_digest} - {None}) > 1:
        yield "unclear", "a var or a macro that it uses has changed"
    yield from _datasets(was.pop("datasets", {}), now.pop("datasets", {}))
    arguments = was.pop("arguments", {}), now.pop("arguments", {})
    yield from differences(was, now)
    yield from differences_of_arguments(now["test"], *arguments)


def _rule(old: RuleAsRun, new: RuleAsRun) -> Found:
    for name in ("owner", "agreed_by", "domain"):
        if (was := getattr(old, name)) != (now := getattr(new, name)):
            yield "ownership", f"{name}: {was or 'nobody'} → {now or 'nobody'}"
    is_feed = "datasets" in old.definition
    if old.version != new.version:
        yield "unclear", f"version {old.version} → {new.version}, which supersedes its exceptions"
    elif not has_same_logic(old, new) and not is_feed:
        yield "unclear", f"changed, and is still version {new.version}"
    if old.claim != new.claim and not is_feed:
        yield "unclear", f"now claims: {new.claim or 'nothing'}"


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


def _ties(attempt: Attempt, live: Run, catalogue: Catalogue, retired: dict[str, str]) -> Iterator[Change]:
    released = attempt.ledger.releases.ties(live)
    declared = {publication.name: publication.ties for publication in catalogue.publications}
    for model, ties in attempt.outputs.ties.items():
        before = [Tie.model_validate(tie) for own, tie in released if own == model]
        numbers = attempt.outputs.money.get(model, {})
        yield from tie_changes(f"{model}.ties", before, ties, bool(declared[model]), retired, numbers)


def tie_changes(
    name: str, before: list[Tie], after: list[Tie], is_declared: bool, retired: dict[str, str], numbers: Collection[str]
) -> Iterator[Change]:
    """An undeclared tie follows the model's columns. Its loss needs agreeing, as does that of a sum in `numbers`."""
    was, now = ([tie.model_dump() | WORKED_OUT for tie in ties] for ties in (before, after))
    for old, new in _paired(was, now, ("dataset",)):
        if old and new:
            is_agreed = new["version"] > old["version"] and new["agreed_by"]
            untied = [each for each in old["sums"] if each not in new["sums"] and each.lower() in numbers]
            if untied and not is_declared:
                what = f"{WAS_A_GATE} tie of {', '.join(untied)} to {old['dataset']}"
                yield Change(name, "removed", what, needs_agreeing=name not in retired)
            for effect, what in differences(old, new):
                needs = is_declared and effect in LOOSENING and not is_agreed and not what.startswith(AGREEMENT)
                yield Change(name, effect, f"tie to {old['dataset']}, {what}", needs_agreeing=needs)
        elif old:
            yield Change(name, "removed", f"{WAS_A_GATE} tie to {old['dataset']}", needs_agreeing=name not in retired)
        elif new:
            yield Change(name, "added", f"tie to {new['dataset']}")


def _positions(ledger: Ledger, live: Run, run: Run, catalogue: Catalogue, retired: dict[str, str]) -> Iterator[Change]:
    before, after = (
        {model: each.position for model, each in sorted(ledger.releases.outputs(own).items()) if each.position}
        for own in (live, run)
    )
    declared = {each.name for each in catalogue.publications if each.position}
    for model, old in before.items():
        name = f"{model}.position"
        if model in after:
            for effect, what in differences(old | WORKED_OUT, after[model] | WORKED_OUT):
                if effect == "weaker" or what.startswith("date:"):
                    yield Change(name, effect, what, needs_agreeing=name not in retired)
                else:
                    yield Change(model, effect, f"position, {what}")
        # One that is declared and cannot be totalled has its own failure.
        elif model not in declared:
            what = f"{WAS_A_GATE} position, which is signed in {old['domain']}"
            yield Change(name, "removed", what, needs_agreeing=name not in retired)


def _signers(then: RunSettings | None, now: RunSettings | None) -> Iterator[Change]:
    def held(settings: RunSettings | None) -> set[tuple[str, str]]:
        holders = settings.roles if settings else []
        roles = {(each["person"], f"holds {each['role']} in {each['domain']}") for each in holders}
        for each in holders:
            rights = {
                "may_sign": f"signs {each['domain']}",
                "may_prepare": f"prepares {each['domain']}",
                "signs_in_as": f"signs in as {each.get('signs_in_as')}",
            }
            roles |= {(each["person"], right) for column, right in rights.items() if each.get(column)}
        return roles

    before, after = held(then), held(now)
    for person, right in sorted(before ^ after):
        yield Change("Roles", "ownership", f"{person} {'now' if (person, right) in after else 'no longer'} {right}")


def _no_longer_personal(then: RunSettings | None, catalogue: Catalogue, retired: dict[str, str]) -> Iterator[Change]:
    personal = (then.personal if then else None) or {}
    for node in sorted(personal.keys() & {*catalogue.nodes, *catalogue.manifest.sources}):
        for column in sorted({*personal[node]} - {*catalogue.personal.get(node, ())}):
            name = f"{node.split('.', 2)[2]}.{column}"
            yield Change(name, "weaker", NOT_PERSONAL, needs_agreeing=name not in retired)


def _business_day(then: RunSettings | None, catalogue: Catalogue, retired: dict[str, str]) -> Iterator[Change]:
    """The old one is what is retired, so that one agreement does not cover the next change too."""
    if then and (then.timezone, then.cutoff or catalogue.cutoff) != (catalogue.timezone, catalogue.cutoff):
        name = f"{BUSINESS_DAY} {then.timezone} {then.cutoff or catalogue.cutoff}"
        what = f"now ends at {catalogue.cutoff} in {catalogue.timezone}"
        yield Change(name, "unclear", what, needs_agreeing=name not in retired)


def _freshness(ledger: Ledger, live: Run, catalogue: Catalogue, retired: dict[str, str]) -> Iterator[Change]:
    """A sign-off needs a reason for a stale source, so how old one may be is a gate too."""
    released = ledger.releases.source_states(live)
    for source in catalogue.manifest.sources.values():
        label = f"{source.source_name}.{source.name}"
        if label in released and (promise := released[label].promise):
            name, now = f"{label}.freshness", promise_of(source)
            for effect, what in differences(promise, now) if now else [REMOVED_FRESHNESS]:
                yield Change(name, effect, what, needs_agreeing=effect in LOOSENING and name not in retired)


def _beneath(
    catalogue: Catalogue,
    then: Inputs,
    now: Inputs,
    before: dict[str, RuleAsRun],
    rules: dict[str, RuleAsRun],
    hiding: list[str],
) -> Iterator[Change]:
    """What can weaken a rule and leave its definition alone: a macro, a var, or a seed or a model that it reads."""
    changed = sorted(each for each in then.keys() & now.keys() if then[each] != now[each])
    for role, name in changed:
        if role == "code" and (name == "vars" or name.startswith("macros of ")):
            yield Change(name.capitalize(), "unclear", "changed, which may alter any model that uses them")
    sources = {name.removeprefix("model ") for _, name in changed if name.startswith("model ")}
    sources |= {name.rpartition(".")[2] for role, name in changed if role == "seed"}
    for rule in catalogue.rules:
        new = rules.get(rule.name)
        old = before.get(rule.name) or before.get(str(new and new.former_name))
        if not (old and new and rule.node):
            continue
        for source in lost_sources(old.terms, new.terms, catalogue.manifest.sources):
            yield Change(rule.name, "weaker", f"no longer reads {source.split('.', 2)[2]}", not _is_agreed(old, new))
        for source in newly_shared(old.terms, new.terms):
            yield Change(
                rule.name, "weaker", f"both its sides now read {source.split('.', 2)[2]}", not _is_agreed(old, new)
            )
        if (both := sides(new.definition)) and both[0] in sources:
            yield Change(rule.name, "unclear", f"{both[0]}, which it compares with, has changed")
        needs_agreeing = (has_agreed_parts(catalogue, rule) or bool(old.agreed_by)) and not _is_agreed(old, new)
        parts = own_parts(catalogue, rule.node)
        # What a comparison reads may be data, such as rates. A seed that hides its exceptions is a list of excuses.
        if rule.name in hiding:
            parts |= {each for each in unpublished_behind(catalogue, rule.node) if each.startswith("seed.")}
        for part in sorted({catalogue.nodes[each].name for each in parts} & sources):
            yield Change(rule.name, "unclear", f"{part}, which serves only tests, has changed", needs_agreeing)


def _is_agreed(old: RuleAsRun, new: RuleAsRun) -> bool:
    return bool(new.version > old.version and new.agreed_by)
