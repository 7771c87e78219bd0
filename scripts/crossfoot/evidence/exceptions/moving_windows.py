"""Signs in a rule's SQL that a finding can go although its own record has not changed."""

import re
from collections.abc import Iterator

from crossfoot.dbt_bridge.catalogue import GATE_MODELS, Catalogue
from crossfoot.dbt_bridge.record_columns import key_among
from crossfoot.declarations.rules import Rule, logic_of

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
