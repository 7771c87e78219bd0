"""Open exceptions, by owner, age and rule."""

from collections.abc import Callable

from crossfoot.local import Row
from crossfoot.report import wording
from crossfoot.report.document import Block, Cell, Fold, Heading, Section, Table, Text, Trend
from crossfoot.report.facts.backlog import AGES
from crossfoot.report.wording import Wording

CURRENCIES_CHARTED = 5


def exceptions(facts: Row, words: Wording) -> Section:
    backlog = facts["exceptions"]
    if not backlog["count"]:
        state = "No exception is open." if facts["recorded"] else "No open exception is known here."
        return Section("Open exceptions", [Text(state), *_trends(backlog["trend"], words)])

    def age(first_seen: object) -> str:
        return words.span(facts["finished_at"] - first_seen)

    def summary(heading: str, listed: Row, name: Callable[[Row], Cell]) -> Table:
        rows = [
            [name(row), words.figure(row["count"]), words.worth(row["values"]), age(row["oldest"])]
            for row in listed["shown"]
        ]
        return Table([heading, "Open", "Value", "Oldest"], rows, {"Open", "Value", "Oldest"}, listed["count"])

    def owner(row: Row) -> Text:
        return Text(row["owner"], note=f"{words.holders(row['domain'], row['owner'])}, in {row['domain']}")

    oldest, worth = backlog["oldest"], words.worth(backlog["values"])
    each: list[list[Cell]] = [
        [
            Text(wording.pairs(row["subject"]) or row["rule"], note=row["detail"] or _values(row)),
            Text(row["rule"], note=f"{row['key']}, {row['status']}"),
            Text(row["owner"], note=words.holders(row["domain"], row["owner"])),
            _delta(row, words),
            age(row["first_seen"]),
        ]
        for row in backlog["shown"]
    ]
    largest = Table(["Record", "Rule and key", "Owner", "Value", "Age"], each, {"Value", "Age"}, backlog["count"])
    blocks: list[Block] = [
        Text(
            f"{words.figure(backlog['count'])} open{f', worth {worth}' if worth else ''}. The oldest is "
            f"{oldest['key']}, with {oldest['owner']} since {words.time(oldest['first_seen'])}.",
            note="Opposite differences do not cancel, and money that two rules both raise counts under each.",
        ),
        *_trends(backlog["trend"], words),
        Heading("By owner"),
        summary("Owner", backlog["by_owner"], owner),
        Heading("By age"),
        summary("Age", backlog["by_age"], lambda row: AGES[row["age"]]),
        Heading("By rule"),
        summary("Rule", backlog["by_rule"], lambda row: row["rule"]),
        Fold(Text("Each exception, the largest first"), [largest], is_open=True),
        Text(f"For all of them, run: {words.command('exceptions', 'export', 'exceptions.xlsx')}", "quiet"),
    ]
    return Section("Open exceptions", blocks)


def _values(row: Row) -> str:
    """Verbatim, since a rule's values need not be amounts."""
    found = [f"{side} {row[f'{side}_value']}" for side in ("source", "target") if row[f"{side}_value"] is not None]
    return f"As stored: {', '.join(found)}" if found else ""


def _delta(row: Row, words: Wording) -> Cell:
    if row["delta_minor"] is not None:
        return Text(words.figure(row["delta_minor"], row["currency"]), note="" if row["currency"] else "no currency")
    return "" if row["delta_count"] is None else f"{words.change(row['delta_count'])} in count"


def _trends(runs: list[Row], words: Wording) -> list[Trend]:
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
