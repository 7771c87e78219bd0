"""What each rule's findings rest on, so that one which goes can be put down to the data or to the code."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from crossfoot.base.local import Row
from crossfoot.base.records import digest
from crossfoot.dbt_bridge.catalogue import GATE_MODELS, Catalogue
from crossfoot.dbt_bridge.record_columns import key_among, own_sql
from crossfoot.declarations.rules import Rule, logic_of
from crossfoot.evidence.inputs import PLACES
from crossfoot.intake.landing import Landing
from crossfoot.ledger.releases import Inputs

# They describe a node or say where it goes, and change none of its rows.
NO_BEARING = ("meta", "tags", "docs", "grants", "persist_docs", "group", "access", "alias", "schema", "database")
# These let a delivery in or keep it out, and change none of its rows.
ONLY_REFUSE: dict[str, Any] = dict.fromkeys(
    (
        *("immutable", "consecutive", "allow_empty", "row_count_band", "signs", "adds_up", "balance"),
        *("sums_to_zero", "sums_to_zero_by", "titles_say", "unread_columns", "unread_titles", "changed_after"),
        *("refuse_summary_lines", "refuse_other_periods", "refuse_cut_lines", "refuse_garbled_text"),
    ),
    True,
) | {"columns": {"__all__": {"values", "unsigned_values"}}}
BY_AGE = re.compile(
    r"(?i)\b(?:interval|date_?(?:add|diff|sub)|current_(?:date|timestamp)|now|run_started_at)\b|\)\s*-\s*\d"
)
# A condition on the newest value or the clock, or a cut after so many rows, in the test or any model behind it.
KEEPS_THE_LATEST = re.compile(
    r"(?is)\b(?:where|having|qualify)\b(?:(?!\b(?:from|group|order|union)\b).)*?"
    r"(?:\bmax\s*\(|\bcurrent_(?:date|timestamp)\b|\b(?:now|today)\s*\(|\brun_started_at\b)|\blimit\s+[1-9]"
    r"|\bmodules\.datetime\b"
)
# The newest day or the average of a whole table, which any other record can move, however it is then used.
UNGROUPED = r"\s*\((?:(?!\bgroup by\b|\bselect\b).)*+(?!group by)"
YARDSTICK = re.compile(rf"(?is)\b(?:max|min|avg|median|(?:stddev|quantile|percentile)\w*){UNGROUPED}")
GRAND_TOTAL = re.compile(rf"(?is)\b(?:sum|count){UNGROUPED}")
# Within one table, any group's figure or any rank is made of the record's neighbours.
AMONG_OTHERS = re.compile(r"(?i)\b(?:sum|count|max|min)\s*\(|\bover\b")
RANK_OR_AVERAGE = re.compile(
    r"(?i)\b(?:\w*rank|row_number|ntile|cume_dist|avg|median|(?:stddev|quantile|percentile)\w*)\s*\("
)
READS_A_FILE = re.compile(r"(?i)\b(?:read_\w+|\w+_scan)\s*\(|\b(?:from|join)\s+'[^']*\.\w+'")
INCREMENTAL_PART = re.compile(r"(?s)\{%-?\s*if is_incremental\(\).*?endif")
ADDS_UP = re.compile(r"(?i)\bsum\s*\(")
CREATED_FUNCTION = re.compile(r"\b(?:macro|function)\s+(?:if not exists\s+)?(?:\S+\.)?(\w+)")
WORD = re.compile(r"\w+")
VAR = re.compile(r"""var\(\s*(?:\\?["'](\w+)\\?["']\s*[,)])?""")


def code_behind(catalogue: Catalogue, inputs: Inputs) -> dict[str, str]:
    """A digest for each rule. To be read before the project is isolated, which rewrites parts of it."""
    project = catalogue.project
    variables = {**project.declared_variables, **project.cli_vars, **project.variables}
    nodes: dict[str, str] = {}

    def of_node(unique_id: str) -> str:
        if unique_id not in nodes:
            nodes[unique_id] = digest([*_facts(catalogue, unique_id, inputs, variables)])
        return nodes[unique_id]

    found = {
        feed.rule: digest([each.model_dump() for each in feed.datasets] + [feed.ignore]) for feed in catalogue.feeds
    }
    # What they create, any node may use, and dbt does not know which.
    hooks = [of_node(each.unique_id) for each in _starting_hooks(catalogue)]
    for rule in catalogue.rules:
        if rule.node:
            behind = sorted(catalogue.ancestors(rule.node) - {*GATE_MODELS})
            own = [rule.logic, rule.settings.key, *_named(catalogue, catalogue.nodes[rule.node], inputs, variables)]
            found[rule.name] = digest([own, variables.get("crossfoot_business_day"), *map(of_node, behind), *hooks])
    return found


def settings_used(catalogue: Catalogue, rule: Rule) -> str | None:
    """A digest of the project's own macros that a test calls, and of the vars in dbt_project.yml that they name."""
    if not rule.node:
        return None
    macros, names = _own_settings(catalogue, rule.node)
    return digest(
        [macros, {name: value for name, value in catalogue.project.declared_variables.items() if name in names}]
    )


def own_parts(catalogue: Catalogue, test: str) -> set[str]:
    """The seeds and models behind a test that no published model and no comparison uses. They hold its limits."""
    generic = [each for each in catalogue.of_type("test") if getattr(each, "test_metadata", None)]
    comparisons = [each.unique_id for each in generic if each.test_metadata.namespace == "crossfoot"]
    return unpublished_behind(catalogue, test).difference(*map(catalogue.ancestors, comparisons))


def unpublished_behind(catalogue: Catalogue, test: str) -> set[str]:
    """The seeds and models behind a test that no published model uses."""
    published = [each.node for each in catalogue.publications if not each.node.startswith("seed.")]
    behind = catalogue.nodes.keys() & catalogue.ancestors(test) - {*GATE_MODELS}
    return behind.difference(published, *map(catalogue.ancestors, published))


def has_agreed_parts(catalogue: Catalogue, rule: Rule) -> bool:
    """A list behind a plain `relationships` test changes every week, and nobody has put their name to it."""
    return bool(rule.node and (rule.settings.agreed_by or not hasattr(catalogue.nodes[rule.node], "test_metadata")))


def terms_of(catalogue: Catalogue, rule: Rule, inputs: Inputs) -> dict[str, str]:
    """A digest of each thing outside a rule's own text that decides what it lets through."""
    if not rule.node:
        return {}
    terms = {"a var or a macro": str(settings_used(catalogue, rule))}
    for name in _own_settings(catalogue, rule.node)[1] & {*catalogue.manifest.env_vars}:
        terms[f"the environment variable {name}"] = str(inputs.get(("code", f"environment variable {name}")))
    for part in own_parts(catalogue, rule.node) if has_agreed_parts(catalogue, rule) else ():
        node = catalogue.nodes[part]
        terms[node.name] = digest([logic_of(node.raw_code), inputs.get(("seed", part))])
    return terms


def overrides(catalogue: Catalogue) -> Iterator[str]:
    """What was agreed is in the project, so a var that is given with the command may be another threshold."""
    for rule in catalogue.rules:
        behind = {rule.node, *catalogue.ancestors(rule.node)} if rule.node and rule.settings.agreed_by else set()
        nodes = catalogue.nodes.keys() & behind - {*GATE_MODELS}
        names = {name for node in nodes for name in _own_settings(catalogue, node)[1]}
        for name in sorted(names & catalogue.project.cli_vars.keys()):
            value = catalogue.project.cli_vars[name]
            # A text could be a secret.
            shown = f" = {value}" if isinstance(value, int | float) else ""
            if value != catalogue.project.declared_variables.get(name):
                yield (
                    f"rule {rule.name} is agreed by {rule.settings.agreed_by}, and this run took its var "
                    f"`{name}`{shown} from the command line"
                )


def _own_settings(catalogue: Catalogue, test: str) -> tuple[dict[str, str], set[str]]:
    node = catalogue.nodes[test]
    macros = {
        name: sql
        for name, sql in _macros(catalogue, node).items()
        if name.startswith(f"macro.{catalogue.project.name}.")
    }
    called = set(WORD.findall(" ".join([node.raw_code, str(_arguments(node)), *macros.values()]).lower()))
    for hook in _starting_hooks(catalogue):
        texts = {hook.unique_id: hook.raw_code, **_macros(catalogue, hook)}
        if called & {*CREATED_FUNCTION.findall(" ".join(texts.values()).lower())}:
            macros |= texts
    return macros, _words(node, macros) - {*PLACES}


def _starting_hooks(catalogue: Catalogue) -> list[Any]:
    return [each for each in catalogue.of_type("operation") if "on-run-start" in each.tags]


def _arguments(node: Any) -> object:
    return getattr(getattr(node, "test_metadata", None), "kwargs", "")


def has_a_moving_window(catalogue: Catalogue, rule: Rule) -> bool:
    """Whether a test may leave records behind by their age or their rank, with no `window_days` to say which."""
    if not rule.node or rule.settings.window_days is not None:
        return False
    own = f"{rule.sql} {catalogue.nodes[rule.node].config.where or ''}"
    # A test of a grand total is put right by any record. A record's share of one is not.
    is_of_records = key_among(catalogue, rule.node, [name.lower() for name in rule.settings.key])
    signs = [KEEPS_THE_LATEST, YARDSTICK, *([GRAND_TOTAL] if is_of_records else [])]
    if is_of_records and len(catalogue.roots(rule.node)) == 1:
        signs += [AMONG_OTHERS, RANK_OR_AVERAGE]
    queries, is_ranked = _queries_behind(catalogue, rule.node), is_of_records and RANK_OR_AVERAGE.search(own)
    return bool(BY_AGE.search(own) or is_ranked) or any(sign.search(query) for query in queries for sign in signs)


def reads_a_file(catalogue: Catalogue, rule: Rule) -> bool:
    """Whether it rests on a file that is no source or seed, whose changes no run records."""
    return rule.node is not None and any(map(READS_A_FILE.search, _queries_behind(catalogue, rule.node)))


def _queries_behind(catalogue: Catalogue, test: str) -> Iterator[str]:
    for each in catalogue.nodes.keys() & {test, *catalogue.ancestors(test)} - {*GATE_MODELS}:
        yield " ".join(logic_of(INCREMENTAL_PART.sub("", catalogue.nodes[each].raw_code)))


def data_behind(catalogue: Catalogue, rule: Rule, landing: Landing, inputs: Inputs) -> str | None:
    """A digest of the deliveries and the other loaders' tables that a test read."""
    if not rule.node:
        return None
    receipts = [landing.receipt(feed.name) for feed in catalogue.feeds_behind(rule.node)]
    deliveries = [[each.digest for each in receipt.imported + receipt.landed] for receipt in receipts]
    tables = [inputs.get(("data", f"source {label}")) for label in sorted(catalogue.tables_behind(rule.node))]
    return digest([deliveries, tables])


def what_it_compares(catalogue: Catalogue, test: str) -> Row:
    """What tells whether two rules have found the same money."""
    node, roots = catalogue.nodes[test], catalogue.roots(test)
    key = [name.lower() for name in next(rule for rule in catalogue.rules if rule.node == test).settings.key]
    adds_up = not hasattr(node, "test_metadata") and ADDS_UP.search(own_sql(node))
    return {
        "roots": sorted(roots),
        "seeds": sorted(each for each in catalogue.ancestors(test) if each.startswith("seed.")),
        "compares_totals": bool(adds_up and len(roots) > 1 and not key_among(catalogue, test, key)),
    }


def _facts(catalogue: Catalogue, unique_id: str, inputs: Inputs, variables: Mapping[str, Any]) -> Iterator[object]:
    if source := catalogue.manifest.sources.get(unique_id):
        dataset = catalogue.datasets.get(f"{source.source_name}.{source.name}")
        yield (
            [dataset.model_dump(exclude=ONLY_REFUSE), catalogue.feed(dataset.feed).timezone]
            if dataset
            else source.relation_name
        )
    elif node := catalogue.nodes.get(unique_id) or catalogue.manifest.functions.get(unique_id):
        yield {name: value for name, value in node.config.to_dict().items() if name not in NO_BEARING}
        yield (
            logic_of(node.raw_code) if getattr(node, "language", None) == "sql" else node.raw_code,
            inputs.get(("seed", unique_id)),
        )
        yield from _named(catalogue, node, inputs, variables)


def _named(catalogue: Catalogue, node: Any, inputs: Inputs, variables: Mapping[str, Any]) -> Iterator[object]:
    """The macros that it calls, and the vars and environment variables that it or they name."""
    macros = _macros(catalogue, node)
    yield macros
    own = [*logic_of(node.raw_code), *(sql for name, sql in macros.items() if name.split(".")[1] == node.package_name)]
    if any("meta" in text for text in own):
        yield {name: value for name, value in (node.config.get("meta") or {}).items() if name != "crossfoot"}
    words = _words(node, macros)
    if isinstance(of_its_package := variables.get(node.package_name), dict):
        variables = {**variables, **of_its_package}
    given = {name: variables[name] for name in words & variables.keys() - {*PLACES, "crossfoot", node.package_name}}
    yield given
    words |= _variables_in(str(given))
    yield {
        name: inputs.get(("code", f"environment variable {name}")) for name in words & {*catalogue.manifest.env_vars}
    }


def _macros(catalogue: Catalogue, node: Any) -> dict[str, str]:
    found: dict[str, str] = {}
    waiting = list(node.depends_on.macros)
    while waiting:
        if (macro := catalogue.manifest.macros.get(waiting.pop())) and macro.unique_id not in found:
            found[macro.unique_id] = macro.macro_sql
            waiting += macro.depends_on.macros
    return found


def _words(node: Any, macros: Mapping[str, str]) -> set[str]:
    return _variables_in(" ".join([node.raw_code, str(_arguments(node)), *macros.values()]))


def _variables_in(code: str) -> set[str]:
    """The vars and environment variables that it reads. Where a name is worked out, any of its words may be one."""
    names = set(VAR.findall(code))
    return set(WORD.findall(code)) if "" in names else names
