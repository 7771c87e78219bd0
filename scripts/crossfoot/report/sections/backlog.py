"""Open exceptions, by owner, age and rule."""

from collections.abc import Callable
from dataclasses import replace

from crossfoot.base.local import Row
from crossfoot.base.privacy import WITHHELD
from crossfoot.declarations.rule_wording import claim_of, spoken_sides, with_names
from crossfoot.evidence.exceptions.counted_records import VALUE_FIELDS
from crossfoot.evidence.exceptions.worklist import AGES
from crossfoot.report.document import Block, Cell, Fold, Heading, Link, Section, Table, Text, Trend
from crossfoot.report.sections.failure_codes import MEANINGS
from crossfoot.report.wording import Wording

CURRENCIES_CHARTED = 5
# Up to this many are shown unfolded.
FEW = 25


def exceptions(facts: Row, words: Wording) -> Section:
    backlog = facts["exceptions"]
    if not backlog["count"]:
        state = "No exception is open." if facts["recorded"] else "No open exception is known here."
        return Section("Open exceptions", [Text(state), *trends(backlog["trend"], words)])

    def age(first_seen: object) -> str:
        return words.span(facts["finished_at"] - first_seen)

    def summary(heading: str, listed: Row, name: Callable[[Row], Cell]) -> Table:
        rows = [
            [
                name(row),
                words.figure(row["count"]),
                _value_of(row, words),
                age(row["oldest"]),
            ]
            for row in listed["shown"]
        ]
        return Table([heading, "Open", "Value", "Oldest"], rows, {"Open", "Value", "Oldest"}, listed["count"])

    def owner(row: Row) -> Text:
        return Text(row["owner"], note=f"{words.holders(row['domain'], row['owner'])}, in {row['domain']}")

    oldest, worth = backlog["oldest"], words.worth(backlog["values"])
    rules = {rule["rule"]: rule for rule in facts["rules"]["shown"]}

    def each(found: list[Row], total: int) -> Table:
        rows: list[list[Cell]] = [
            [
                replace(
                    described_record(row, rules.get(row["rule"], {}), words),
                    address=words.in_the_workbench("exceptions", row["key"]) or "",
                ),
                Text(words.holders(row["domain"], row["owner"]), note=f"{row['status']}, {row['key']}, {row['rule']}"),
                difference(row, words),
                age(row["first_seen"]),
            ]
            for row in sorted(found, key=lambda row: (not row["blocks"], -abs(row["delta_minor"] or 0)))
        ]
        return Table(["Record", "With", "Difference", "Age"], rows, {"Difference", "Age"}, total)

    blocks: list[Block] = []
    if blocking := backlog["blocking"]["count"]:
        blocks += [Heading("Blocking the release"), each([row for row in backlog["shown"] if row["blocks"]], blocking)]
        blocks.append(Heading("All that are open"))
    blocks += [
        Text(
            f"{words.figure(backlog['count'])} open{f', worth {worth}' if worth else ''}. The oldest was found on "
            f"{words.time(oldest['first_seen'])}, and is with {words.holders(oldest['domain'], oldest['owner'])}.",
            note="Opposite differences do not cancel. A record that two rules find under the same key counts once, "
            "and a total only for what the open and accepted records do not explain.",
        ),
        summary("Owner", backlog["by_owner"], owner),
    ]
    for group in backlog["by_owner"]["shown"]:
        own = [row for row in backlog["shown"] if (row["domain"], row["owner"]) == (group["domain"], group["owner"])]
        title = Text(
            f"Owner: {words.holders(group['domain'], group['owner'])}", note=f"{group['owner']}, in {group['domain']}"
        )
        blocks.append(Fold(title, [each(own, group["count"])], is_open=not blocking and backlog["count"] <= FEW))
    is_whole = backlog["count"] == len(backlog["shown"])
    if is_whole and backlog["by_owner"]["count"] > len(backlog["by_owner"]["shown"]):
        listed = {(group["domain"], group["owner"]) for group in backlog["by_owner"]["shown"]}
        others = [row for row in backlog["shown"] if (row["domain"], row["owner"]) not in listed]
        blocks.append(Fold(Text("Other owners"), [each(others, 0)]))
    if not is_whole:
        blocks.append(Link(f"All {words.figure(backlog['count'])}, by owner, for a spreadsheet", "exceptions.csv"))
    by_kind: list[Block] = [
        summary("Age", backlog["by_age"], lambda row: AGES[row["age"]]),
        summary("Rule", backlog["by_rule"], lambda row: row["rule"]),
        Text("A rule's value leaves out money that is counted under another rule.", "quiet"),
    ]
    blocks += [
        Fold(Text("By age, by rule and over time"), [*by_kind, *trends(backlog["trend"], words)]),
    ]
    if address := words.in_the_workbench("exceptions"):
        blocks.append(Link("Decide on them in the workbench", address))
    else:
        command = words.command("exceptions", "export", "exceptions.xlsx")
        blocks.append(Text(f"To decide on them in a workbook, run: {command}", "quiet"))
    return Section("Open exceptions", blocks)


def _value_of(group: Row, words: Wording) -> Cell:
    if not (worth := words.worth(group["values"])):
        return Text("none", note="it nets out, or is counted elsewhere") if group["found_money"] else ""
    return Text(worth, note="more nets out, or is counted elsewhere") if group["is_partly_elsewhere"] else worth


def described_record(row: Row, rule: Row, words: Wording) -> Text:
    """A comparison's values say what is wrong. Those of any other test need its claim beside them."""
    definition = rule.get("definition", {})
    both, column = spoken_sides(definition), definition.get("arguments", {}).get("column_name")
    claim = "" if both or row["rule"].endswith(".deliveries") else claim_of(rule.get("claim", ""), definition)
    # dbt's own tests call the column by their own names for it.
    own = dict.fromkeys(VALUE_FIELDS.values(), column) if column else {}
    subject = {own.get(name, name): value for name, value in (row["subject"] or {}).items()}
    notes = [describe(row, words, both), claim and f"The rule: {claim}"]
    return Text(words.records.subject(row | {"subject": subject}) or "all rows", note=". ".join(filter(None, notes)))


def describe(row: Row, words: Wording, both: tuple[str, str] | None) -> str:
    """What is wrong with a record, and what each side has for it."""
    is_of_a_file = row["rule"].endswith(".deliveries")
    if is_of_a_file and row["finding"] == "DIGEST_MISMATCH":
        return MEANINGS[row["finding"]][0]
    detail = with_names(words.records.message(row["detail"] or ""), both)
    detail = "The rule's own words are not shown, since they may be personal" if detail == WITHHELD else detail
    names = both or ("expected", "found")
    values = [f"{name}: {value}" for name, value in zip(names, words.records.sides(row), strict=True) if value]
    return ". ".join(filter(None, [detail, "" if is_of_a_file else "; ".join(values)]))


def difference(row: Row, words: Wording) -> Cell:
    if row["delta_minor"]:
        return Text(
            words.figure(row["delta_minor"], row["currency"]), note="" if row["currency"] else "no currency is known"
        )
    return "" if not row["delta_count"] else f"{words.change(row['delta_count'])} in count"


def trends(runs: list[Row], words: Wording) -> list[Trend]:
    if len(runs) < 2:
        return []
    values = [{each["currency"]: each["value_minor"] for each in run["values"]} for run in runs]
    currencies = list(dict.fromkeys(currency for run in reversed(values) for currency in run))[:CURRENCIES_CHARTED]
    series = {None: [run["count"] for run in runs]} | {c: [run.get(c, 0) for run in values] for c in currencies}
    return [
        Trend(
            f"{f'Value in {currency}' if currency else 'Number open'}, last {len(runs)} runs",
            [
                (words.time(run["recorded_at"]), words.figure(figure, currency), float(figure / max(figures)))
                for run, figure in zip(runs, figures, strict=True)
            ],
        )
        for currency, figures in series.items()
        if any(figures)
    ]
