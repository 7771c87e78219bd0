"""Each match model's statement, and how its items were matched."""

from datetime import date

from crossfoot.base.local import Row
from crossfoot.base.record_wording import plain
from crossfoot.evidence.matches.layout import steps_of, title_of
from crossfoot.evidence.matches.statements import Statement, StatementItem
from crossfoot.report import wording
from crossfoot.report.document import Block, Cell, Fold, Heading, Section, Table, Text
from crossfoot.report.wording import Wording

STATEMENTS_SHOWN = 12
LISTS = ("source_only", "target_only", "difference_items")


def statements(facts: Row, words: Wording) -> Section | None:
    blocks: list[Block] = []
    for model in facts["reconciliations"]:
        blocks += [Heading(plain(model["model"])), Text(_summary(model["counts"], words))]
        shown = [_restored(each) for each in model["statements"][:STATEMENTS_SHOWN]]
        blocks += [statement_fold(each, words, is_open=each.as_at == shown[0].as_at) for each in shown]
        if more := len(model["statements"]) - len(shown):
            blocks.append(Text(f"Not shown: {words.counted(more, 'more statement')}.", "quiet"))
        commands = f"{words.command('matches', 'list', model['model'])}; {words.command('statement', model['model'])}"
        blocks.append(Text(f"Every match and its reason, and any account or period: {commands} PERIOD", "quiet"))
    return Section("Reconciliation statements", blocks) if blocks else None


def _summary(counts: list[Row], words: Wording) -> str:
    def items(**wanted: object) -> str:
        return words.figure(sum(each["items"] for each in counts if wanted.items() <= each.items()))

    alone = items(status="matched", is_on_amount_alone=True)
    return (
        f"Of {items()} items, {items(status='matched')} are matched, {alone} of them on "
        f"amount and date alone. Suggested, for a person: {items(status='suggested')}. Open: {items(status='open')}."
    )


def _restored(stored: Row) -> Statement:
    items = {
        name: [StatementItem(**each | {"day": date.fromisoformat(each["day"])}) for each in stored[name]]
        for name in LISTS
    }
    return Statement(**stored | items | {"as_at": date.fromisoformat(stored["as_at"])})


def statement_fold(statement: Statement, words: Wording, is_open: bool) -> Fold:
    rows: list[list[Cell]] = []
    for step in steps_of(statement):
        part = f"The largest {len(step.items)} of {step.count:,} are shown" if step.count > len(step.items) else ""
        figure = Text(words.figure(step.amount_minor, statement.currency), strong=step.is_balance)
        rows.append([Text(step.label, note=part, strong=step.is_balance), "", figure])
        for item in step.items:
            facts = f"{wording.day(item.day)}, {words.counted(item.age_days, 'day')} old, {item.key}"
            amount = Text(words.figure(item.amount_minor, statement.currency), "quiet")
            rows.append([Text(item.narrative or item.key, "quiet", facts), amount, ""])
    title = Text(f"{title_of(statement)}, at the end of {wording.day(statement.as_at)}", strong=True)
    table = Table(["Line", "Item", "Amount"], rows, ["Item", "Amount"])
    return Fold(title, [table, *(Text(note, "quiet") for note in statement.notes)], is_open)
