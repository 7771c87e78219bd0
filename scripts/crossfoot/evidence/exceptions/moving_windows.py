"""Signs in a rule's SQL that a finding can go although its own record has not changed."""

import re
from collections.abc import Iterator

from crossfoot.dbt_bridge.catalogue import GATE_MODELS, Catalogue
from crossfoot.dbt_bridge.record_columns import key_among
from crossfoot.declarations.rules import Rule, logic_of
from crossfoot.evidence.exceptions.node_code import WORD, macros_of

BY_AGE = re.compile(
    r"(?i)\b(?:interval|date_?(?:add|diff|sub)|current_(?:date|timestamp)|now|run_started_at)\b|\)\s*-\s*\d"
)
# A condition on the newest value or the clock, or a cut after so many rows, in the test or any model behind it.
KEEPS_THE_LATEST = re.compile(
    r"(?is)\b(?:where|having|qualify)\b(?:(?!\b(?:from|group|order|union)\b).)*?"
    r"(?:\bmax\s*\(|\bcurrent_(?:date|timestamp)\b|\b(?:now|today)\s*\(|\brun_started_at\b)|\blimit\s+[1-9]"
    r"|\bmodules\.datetime\b|(?:rank|row_number)\s*\(\s*\)\s*over\s*\(\s*order\b"
)
# The newest day or the average of a whole table, which any other record can move, however it is then used.
UNGROUPED = r"\s*\((?:(?!\bgroup by\b|\bselect\b).)*+(?!group by)"
YARDSTICK = re.compile(
    rf"(?is)\b(?:(?:arg_?)?(?:max|min)(?:_by)?|avg|median|(?:stddev|quantile|percentile)\w*){UNGROUPED}"
)
GRAND_TOTAL = re.compile(rf"(?is)\b(?:sum|count){UNGROUPED}")
# Within one table, any group's figure or any rank is made of the record's neighbours.
AMONG_OTHERS = re.compile(r"(?i)\b(?:sum|count|max|min)\s*\(|\bover\b")
RANK_OR_AVERAGE = re.compile(
    r"(?i)\b(?:\w*rank|row_number|ntile|cume_dist|arg_?m(?:ax|in)|m(?:ax|in)_by|avg|median"
    r"|(?:stddev|quantile|percentile)\w*)\s*\("
)
CLOCK = r"\b(?:current_(?:date|timestamp)|(?:now|today|utcnow)\s*\(\s*\)|run_started_at)(?!\w)"
# A column that only says when its row was built decides nothing.
STAMP = re.compile(rf"(?i)(?:\bselect|,|\bcast\()[\s'{{]*(?:\w+\.)?{CLOCK}[\s'}}]*(?:::\w+\s+)?as\b")
READS_THE_CLOCK = re.compile(f"(?i){CLOCK}")
STEP_READ = re.compile(r"(?<!distinct )\b(?:from|join) (\w+)(?![\w.(])")
# The outermost lists only, and those that no `group by 1` or `distinct` gives a say.
SELECT_LIST = re.compile(
    r"(?is)(?<!\()(?<!\( )\bselect\b(?! distinct)(?!.*\bgroup by (?:\d|all\b))(?:(?!\bselect\b).)*?\bfrom\b"
)
HANDED_ON = re.compile(r"(?i)(?:^select|,)\s*[\w.]+\s*(?=,(?![^(]*\))|from$)")
INCREMENTAL_PART = re.compile(r"(?s)\{%-?\s*if is_incremental\(\).*?endif")


def has_a_moving_window(catalogue: Catalogue, rule: Rule) -> bool:
    """Whether a test may leave records behind by their age or their rank, with no `window_days` to say which."""
    if not rule.node or rule.settings.window_days is not None:
        return False
    own = f"{rule.sql} {catalogue.nodes[rule.node].config.where or ''}"
    # A test of a grand total is put right by any record. A record's share of one is not.
    is_of_records = key_among(catalogue, rule.node, [name.lower() for name in rule.settings.key])
    signs = [KEEPS_THE_LATEST, READS_THE_CLOCK, YARDSTICK, *([GRAND_TOTAL] if is_of_records else [])]
    if is_of_records and len(catalogue.roots(rule.node)) == 1:
        signs += [AMONG_OTHERS, RANK_OR_AVERAGE]
    queries, is_ranked = _queries_behind(catalogue, rule.node), is_of_records and RANK_OR_AVERAGE.search(own)
    has_a_sign = any(sign.search(STAMP.sub(",", query)) for query in queries for sign in signs)
    return bool(BY_AGE.search(own) or is_ranked or has_a_sign)


def reads_a_table_twice(catalogue: Catalogue, rule: Rule) -> bool:
    """Such as once for its records and once for its latest batch, of which there are too many spellings to list."""
    test, key = rule.node, [name.lower() for name in rule.settings.key]
    if not test or not rule.sql or rule.settings.window_days is not None or not key_among(catalogue, test, key):
        return False
    with_rows = {each.unique_id: each for each in catalogue.of_type("model", "snapshot", "test")}
    nodes = [with_rows[each] for each in with_rows.keys() & {test, *catalogue.ancestors(test)} - {*GATE_MODELS}]
    models = {node.name for node in nodes}
    reads = [ref.name for node in nodes for ref in node.refs if ref.name in models]
    reads += [".".join(source) for node in nodes for source in node.sources]
    steps = (STEP_READ.findall(query.lower()) for query in _queries_behind(catalogue, test))
    return any(len(each) > len({*each}) for each in (reads, *steps))


def only_key(catalogue: Catalogue, rule: Rule) -> str | None:
    """For a test of one dataset, the column that names a record. While that stays as it is, nothing put it right."""
    if not rule.node or rule.settings.window_days is not None or rule.definition["test"] == "relationships":
        return None
    datasets = catalogue.datasets_behind(rule.node)
    return datasets[0].key[0] if len(datasets) == len(catalogue.roots(rule.node)) == 1 else None


def words_that_decide(catalogue: Catalogue, rule: Rule) -> set[str]:
    """Each word of a singular test and its models, but for columns that are only handed on. Another test has none."""
    if not rule.node or not rule.sql:
        return set()
    queries = _queries_behind(catalogue, rule.node)
    nodes = (catalogue.nodes[each] for each in catalogue.nodes.keys() & {rule.node, *catalogue.ancestors(rule.node)})
    own = f"macro.{catalogue.project.name}."
    macros = [sql for node in nodes for name, sql in macros_of(catalogue, node).items() if name.startswith(own)]
    texts = [*(SELECT_LIST.sub(lambda items: HANDED_ON.sub(" ", items[0]), query) for query in queries), *macros]
    return {*WORD.findall(" ".join(texts).lower())}


def _queries_behind(catalogue: Catalogue, test: str) -> Iterator[str]:
    for each in catalogue.nodes.keys() & {test, *catalogue.ancestors(test)} - {*GATE_MODELS}:
        yield " ".join(logic_of(INCREMENTAL_PART.sub("", catalogue.nodes[each].raw_code)))
