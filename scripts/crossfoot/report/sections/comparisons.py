"""One side against the other: bridges, totals by group, and the release against the records received."""

import re
from decimal import Decimal

from crossfoot.base.local import Row
from crossfoot.declarations.rule_wording import with_names
from crossfoot.evidence.exceptions.bridges import CUT_OFF
from crossfoot.report import wording
from crossfoot.report.document import Block, Cell, Fold, Heading, Section, Table, Text, Tone
from crossfoot.report.facts.comparisons import EXPECTED_ITEMS
from crossfoot.report.sections.backlog import describe
from crossfoot.report.waterfall import waterfall
from crossfoot.report.wording import Wording

EXAMPLES_SHOWN = 3
# The names of the columns that differ end an example.
LAST_UNIT = re.compile(r"_minor(?=(?:, \w+)*$)")
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
VERDICTS = {
    "agrees": Text("Agrees", "good"),
    "rounding": Text("Within tolerance", "warn"),
    "changed": Text("Differs", "bad"),
    "missing": Text("Only in the source", "bad"),
    "extra": Text("Only in the target", "bad"),
}


def bridges(facts: Row, words: Wording, *, is_kept: bool = True) -> Section | None:
    """A check keeps no run, so no command can show the rest of its bridges."""
    listed, known = facts["bridges"], wording.named_sides(facts)
    blocks: list[Block] = []
    has_several_currencies = len({bridge["currency"] for bridge in listed["shown"]}) > 1
    for bridge in listed["shown"]:
        both = known.get(bridge["rule"], ("the source", "the target"))
        title = f"From {both[0]} to {both[1]}, {wording.day(bridge['day']) if bridge['day'] else 'undated'}"
        title += f", in {bridge['currency']}" if has_several_currencies and bridge["currency"] else ""
        table = bridge_table(bridge, facts, words, both)
        if not blocks or any(bar.tone == "bad" for bar in table.bars):
            blocks += [Heading(title), table]
        else:
            state = "only expected differences" if bridge["differs"] else "both agree"
            # Only the target's total is led on to the business day.
            state += ", for the calendar day" if bridge["to_business_day"] else ""
            blocks.append(Fold(Text(title, note=state), [table]))
    if listed["count"] > len(listed["shown"]):
        more = words.counted(listed["count"] - len(listed["shown"]), "more bridge")
        command = words.command("bridge", facts["run_id"], "--json")
        can_ask = is_kept and facts["recorded"]
        blocks.append(Text(f"For {more}, run: {command}" if can_ask else f"Not shown: {more}.", "quiet"))
    return Section("Why the totals differ", blocks) if blocks else None


def bridge_table(bridge: Row, facts: Row, words: Wording, both: tuple[str, str]) -> Table:
    onward, currency = bridge["to_business_day"], bridge["currency"]
    # It leads straight to the business day's total, so that the page has one figure for a table and a day.
    steps = [*bridge["steps"][:-1], *onward] if onward else bridge["steps"]
    amounts = [Decimal(step["amount_minor"]) for step in steps]
    has_amounts = bool(currency) or any(amounts)
    rows: list[list[Cell]] = []
    tones: list[Tone] = []
    for step in steps:
        is_total, moves = step["item"].endswith("_total"), bool(step["count"] or step["amount_minor"])
        is_expected = step["item"] in (*EXPECTED_ITEMS, *CUT_OFF)
        is_fault = not is_total and not is_expected and (moves or step["item"] != "unexplained")
        tone: Tone = "bad" if is_fault else ""
        show = words.figure if is_total else words.change
        rows.append(
            [
                Text(_label(step, both), tone, _about(step, bridge, facts, words, both), is_total),
                Text(show(step["count"]), tone, strong=is_total),
                *([Text(show(step["amount_minor"], currency), tone, strong=is_total)] if has_amounts else []),
            ]
        )
        tones.append(tone or ("" if is_total else "warn"))
    figures = amounts if any(amounts) else [Decimal(step["count"]) for step in steps]
    amount = "Amount" if currency else "Sum"
    return Table(
        ["Item", "Records", *([amount] if has_amounts else [])],
        rows,
        {"Records", amount},
        bars=waterfall(figures, tones),
    )


def _label(step: Row, both: tuple[str, str]) -> str:
    totals = {
        "source_total": f"Total of {both[0]}",
        "target_total": f"Total of {both[1]}",
        "business_day_total": f"Total of {both[1]} for the business day",
        "out_of_scope": "Not compared",
    }
    return totals.get(step["item"]) or with_names(step["label"], both)


def _about(step: Row, bridge: Row, facts: Row, words: Wording, both: tuple[str, str]) -> str:
    """The records behind a step."""
    rule = next((each for each in facts["rules"]["shown"] if each["rule"] == bridge["rule"]), None)
    if step["item"] == "out_of_scope" and rule:
        arguments = rule["definition"]["arguments"]
        scopes = [
            f"{name} where {arguments[setting]}"
            for name, setting in zip(both, ("source_where", "target_where"), strict=True)
            if arguments.get(setting)
        ]
        examples = f"Such as {_examples(step['examples'])}. " if step["examples"] else ""
        return f"{examples}The rule takes only {' and '.join(scopes)}"
    if step["item"] == "source_total" and rule and rule["definition"]["test"].endswith("settlements_match"):
        return "Each batch counts as one record, at its net amount"
    described = {
        wording.pairs(row["subject"]) + ":": f"{words.records.subject(row)}: {describe(row, words, both)}"
        + (" (accepted)" if row["status"] == "accepted" else "")
        for row in facts["bridges"]["changed"]
        if (row["rule"], step["item"]) == (bridge["rule"], "changed")
    }
    records = [
        next((text for start, text in described.items() if wording.group(example).startswith(start)), example)
        for example in (LAST_UNIT.sub("", each) for each in step["examples"])
    ]
    return with_names(_examples(records), both)


def _examples(examples: list[str]) -> str:
    return "; ".join(
        [*map(wording.group, examples[:EXAMPLES_SHOWN]), *(["…"] if len(examples) > EXAMPLES_SHOWN else [])]
    )


def totals(facts: Row, words: Wording) -> Section:
    listed, known = facts["totals"], wording.named_sides(facts)
    blocks: list[Block] = []
    for comparison in listed["shown"]:
        title, (source, target) = comparison["rule"], known.get(comparison["rule"], ("expected", "found"))
        title = f"{target} against {source} ({title})" if comparison["rule"] in known else title
        if comparison["control"]:
            feed = comparison["rule"].removesuffix(".deliveries")
            title = f"{feed} {comparison['delivery']}: {comparison['dataset']} against {comparison['control']}"
            source, target = "sender's control", "rows received"
        figures = [source[:1].upper() + source[1:], target[:1].upper() + target[1:], "Difference"]
        rows = [_total(line, words, (source, target)) for line in comparison["shown"]]
        table = Table(["Group", "Measure", *figures, "Result"], rows, figures, comparison["count"])
        failed, count = comparison["failed_count"], words.counted(comparison["count"], "figure")
        state = f"{words.figure(failed)} of {count} failed" if failed else f"{count}, none failed"
        blocks.append(Fold(Text(title, "bad" if failed else "", state), [table], bool(failed) or not blocks))
    if listed["count"] > len(blocks):
        more = words.counted(listed["count"] - len(blocks), "more comparison")
        blocks.append(Text(f"The ledger's `totals` has {more}.", "quiet"))
    return Section("Totals on both sides", blocks or [Text("This run compared no totals.", "quiet")])


def _total(line: Row, words: Wording, both: tuple[str, str]) -> list[Cell]:
    currency = wording.currency_of(line)
    tone: Tone = "bad" if line["failed"] else ""
    is_figure = line["delta_count"] is not None or line["delta_minor"] is not None

    def side(value: str | None) -> str:
        if value is None:
            return "none"
        # The source of `row_count_within` is a band, such as "1 to 600".
        return words.figure(value, currency) if is_figure and NUMBER.fullmatch(value) else words.records.value(value)

    verdict = VERDICTS.get(line["verdict"]) or Text(line["verdict"] or "", tone)
    delta = line["delta_count"] if line["delta_minor"] is None else line["delta_minor"]
    return [
        wording.group(line["total_group"]),
        wording.measure(line["measure"], line["is_money"]),
        side(line["source_value"]),
        side(line["target_value"]),
        Text(words.change(delta, currency), tone),
        Text(with_names(verdict.text, both), verdict.tone),
    ]


def _tie_scope(tie: Row) -> str:
    return (f", by {', '.join(tie['by'])}" if tie["by"] else "") + (f", where {tie['where']}" if tie["where"] else "")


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
    for is_position, what in ((True, "Positions with a sum that is"), (False, "Other tables that are")):
        if models := [row["model"] for row in facts["untied"] if row["is_position"] == is_position]:
            blocks.append(Text(f"{what} tied to no dataset, and so not read back: {', '.join(models)}", "warn"))
    return Section("Read-back", blocks)
