"""One side against the other: bridges, totals by group, and the release against the records received."""

from decimal import Decimal

from crossfoot.local import Row
from crossfoot.report import wording
from crossfoot.report.document import Block, Cell, Fold, Heading, Section, Table, Text, Tone
from crossfoot.report.facts.comparisons import EXPECTED_ITEMS
from crossfoot.report.waterfall import waterfall
from crossfoot.report.wording import Wording, sides

EXAMPLES_SHOWN = 3
VERDICTS = {
    "agrees": Text("Agrees", "good"),
    "rounding": Text("Within tolerance", "warn"),
    "changed": Text("Differs", "bad"),
    "missing": Text("Only in the source", "bad"),
    "extra": Text("Only in the target", "bad"),
}


def _sides_by_rule(facts: Row) -> dict[str, tuple[str, str]]:
    return {rule["rule"]: both for rule in facts["rules"]["shown"] if (both := sides(rule["definition"]))}


def bridges(facts: Row, words: Wording) -> Section | None:
    listed, known = facts["bridges"], _sides_by_rule(facts)
    blocks: list[Block] = []
    for bridge in listed["shown"]:
        source, target = known.get(bridge["rule"], ("", ""))
        title = f"{bridge['rule']}, {wording.day(bridge['day']) if bridge['day'] else 'undated'}"
        table = _bridge(bridge, words, {"source_total": source, "target_total": target})
        if not blocks or any(bar.tone == "bad" for bar in table.bars):
            blocks += [Heading(title), table]
        else:
            state = "only expected differences" if bridge["differs"] else "both sides agree"
            blocks.append(Fold(Text(title, note=state), [table]))
    if listed["count"] > len(listed["shown"]):
        more = words.counted(listed["count"] - len(listed["shown"]), "more bridge")
        blocks.append(Text(f"For {more}, run: {words.command('bridge', facts['run_id'], '--json')}", "quiet"))
    return Section("From source to target", blocks) if blocks else None


def _bridge(bridge: Row, words: Wording, names: dict[str, str]) -> Table:
    steps, currency = bridge["steps"], bridge["currency"]
    amounts = [Decimal(step["amount_minor"]) for step in steps]
    has_amounts = bool(currency) or any(amounts)
    rows: list[list[Cell]] = []
    tones: list[Tone] = []
    for step in steps:
        is_total, moves = step["item"] in names, bool(step["count"] or step["amount_minor"])
        is_fault = not is_total and step["item"] not in EXPECTED_ITEMS and (moves or step["item"] != "unexplained")
        tone: Tone = "bad" if is_fault else ""
        show = words.figure if is_total else words.change
        label = step["label"] + (f": {names[step['item']]}" if names.get(step["item"]) else "")
        rows.append(
            [
                Text(label, tone, _examples(step["examples"]), is_total),
                Text(show(step["count"]), tone, strong=is_total),
                *[Text(show(step["amount_minor"], currency), tone, strong=is_total)] * has_amounts,
            ]
        )
        tones.append(tone or ("" if is_total else "warn"))
    figures = amounts if any(amounts) else [Decimal(step["count"]) for step in steps]
    amount = "Amount" if currency else "Sum"
    return Table(
        ["Item", "Records", *[amount] * has_amounts], rows, {"Records", amount}, bars=waterfall(figures, tones)
    )


def _examples(examples: list[str]) -> str:
    return "; ".join([*map(wording.group, examples[:EXAMPLES_SHOWN]), *["…"] * (len(examples) > EXAMPLES_SHOWN)])


def totals(facts: Row, words: Wording) -> Section:
    listed, known = facts["totals"], _sides_by_rule(facts)
    blocks: list[Block] = []
    for comparison in listed["shown"]:
        title, (source, target) = comparison["rule"], known.get(comparison["rule"], ("", ""))
        if comparison["control"]:
            feed = comparison["rule"].removesuffix(".deliveries")
            title = f"{feed} {comparison['delivery']}: {comparison['dataset']} against {comparison['control']}"
            source, target = "sender's control", "rows received"
        figures = [f"Source: {source}".strip(": "), f"Target: {target}".strip(": "), "Difference"]
        rows = [_total(line, words) for line in comparison["shown"]]
        table = Table(["Group", "Measure", *figures, "Result"], rows, figures, comparison["count"])
        failed, count = comparison["failed_count"], words.counted(comparison["count"], "figure")
        state = f"{words.figure(failed)} of {count} failed" if failed else f"{count}, none failed"
        blocks.append(Fold(Text(title, "bad" if failed else "", state), [table], bool(failed) or not blocks))
    if listed["count"] > len(blocks):
        more = words.counted(listed["count"] - len(blocks), "more comparison")
        blocks.append(Text(f"The ledger's `totals` has {more}.", "quiet"))
    return Section("Totals on both sides", blocks or [Text("This run compared no totals.", "quiet")])


def _total(line: Row, words: Wording) -> list[Cell]:
    currency = wording.currency_of(line)
    tone: Tone = "bad" if line["failed"] else ""
    is_figure = line["delta_count"] is not None or line["delta_minor"] is not None

    def side(value: str | None) -> str:
        if value is None:
            return "none"
        # The source of `row_count_within` is a band, such as "1 to 600".
        return words.figure(value, currency) if is_figure and " " not in value else value

    delta = line["delta_count"] if line["delta_minor"] is None else line["delta_minor"]
    return [
        wording.group(line["total_group"]),
        wording.measure(line["measure"], line["is_money"]),
        side(line["source_value"]),
        side(line["target_value"]),
        Text(words.change(delta, currency), tone),
        VERDICTS.get(line["verdict"]) or Text(line["verdict"] or "", tone),
    ]


def _tie_scope(tie: Row) -> str:
    return f", by {', '.join(tie['by'])}" * bool(tie["by"]) + f", where {tie['where']}" * bool(tie["where"])


def readbacks(facts: Row, words: Wording) -> Section:
    listed = facts["readbacks"]
    rows: list[list[Cell]] = [
        [
            Text(line["model"], note=f"against {line['dataset']}{_tie_scope(line['tie'])}"),
            wording.measure(line["measure"], bool(line["currency"])),
            words.figure(line["release_value"], line["currency"]),
            words.figure(line["replica_value"], line["currency"]),
            Text(f"Differs in {words.counted(line['mismatches'], 'group')}", "bad")
            if line["mismatches"]
            else VERDICTS["agrees"],
        ]
        for line in listed["shown"]
    ]
    figures = ["In the release", "In the records received"]
    blocks: list[Block] = [Text("Nothing was read back in this run.", "quiet")]
    if rows:
        blocks = [
            Text("Before a release goes live, its figures are worked out again by a second route.", "quiet"),
            Table(["Table", "Measure", *figures, "Result"], rows, figures, listed["count"]),
        ]
    for is_position, what in ((True, "Positions whose sums are"), (False, "Other tables that are")):
        if models := [row["model"] for row in facts["untied"] if row["is_position"] == is_position]:
            blocks.append(Text(f"{what} tied to no dataset, and so not read back: {', '.join(models)}", "warn"))
    return Section("Read-back", blocks)
