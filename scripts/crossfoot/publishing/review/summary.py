"""A review as a page for the pull request."""

from crossfoot.evidence.positions import statement_rows
from crossfoot.ledger.exceptions import ExceptionMove
from crossfoot.ledger.positions import FigureMove
from crossfoot.publishing.review.figures import TableFigure
from crossfoot.publishing.review.review import Review
from crossfoot.report import wording
from crossfoot.report.document import Block, Bullets, Cell, Document, Section, Table, Text
from crossfoot.report.sections.comparisons import bridges
from crossfoot.report.wording import Wording

EFFECTS = {
    "removed": Text("Removed", "bad"),
    "weaker": Text("Weaker", "bad"),
    "unclear": Text("Needs reading"),
    "ownership": Text("Changes hands"),
    "stronger": Text("Stronger"),
    "added": Text("Added"),
}
CHANGES_SHOWN, NOTICES_SHOWN = 200, 50
NO_BASELINE = (
    "There is no release to compare with, so this check cannot say whether a rule was weakened or a figure would "
    "move. Set the var crossfoot_read_from to production's home, or publish the base branch first."
)


def summarize(review: Review) -> Document:
    words, outcome = Wording(review.facts["settings"]), review.outcome
    verdict = "Crossfoot check: passed" if outcome.ok else "Crossfoot check: blocked"
    sections = [
        _failures(review),
        _safeguards(review),
        _exceptions(review, words),
        _moves("Signed figures", review.signed, "Signed", words),
        _tables(review, words),
        _moves("Positions", review.positions, "Now", words, is_by_day=True),
        None if outcome.ok else bridges(review.facts, words, is_kept=False),
        _notices(outcome.notices),
    ]
    return Document(
        title=verdict,
        byline=f"This change {'would publish' if outcome.ok else 'may not go in as it is'}. Nothing was committed.",
        verdict=Text(verdict, "good" if outcome.ok else "bad"),
        lead=[Bullets(findings(review))],
        sections=[section for section in sections if section],
    )


def findings(review: Review) -> list[str]:
    """The review in a few sentences."""
    if not review.baseline:
        return [NO_BASELINE]
    if review.changes is None:
        return ["The project cannot be read, so nothing was compared."]
    words, baseline = Wording(review.facts["settings"]), review.baseline
    lines = [f"Compared with the release of run {baseline.run_id}, {words.time(baseline.finished_at)}."]
    weaker = {change.subject for change in review.changes if change.effect in ("removed", "weaker")}
    others = sum(c.effect in ("unclear", "ownership") for c in review.changes if c.subject not in weaker)
    if weaker:
        lines.append(f"Weakened or removed: {', '.join(sorted(weaker))}.")
    if others:
        lines.append(f"Needing a reader: {words.counted(others, 'change')} to rules, ties or roles.")
    if not weaker and not others:
        lines.append("No rule is weakened or removed in its own text, settings or limits.")
    for effect, count in {row.effect: row.of_its_kind for row in review.exceptions or []}.items():
        lines.append(f"{words.counted(count, 'exception')} would be {effect}.")
    if review.tables is not None:
        differing = [f"{each.model} ({each.state})" for each in review.tables if each.state != "unchanged"]
        lines.append(f"Published tables: {', '.join(differing)}." if differing else "No published table would change.")
    if review.signed is None:
        unknown = "ties, positions and signed figures is not known, nor which of the release's exceptions it would hide"
        lines.append(f"The run is blocked, so what it would do to {unknown}.")
    elif review.signed and all(each.delta == 0 and each.in_all == len(review.signed) for each in review.signed):
        lines.append(f"{words.counted(len(review.signed), 'figure')} would return to what was signed.")
    elif review.signed:
        lines.append(f"{words.counted(review.signed[0].in_all, 'signed figure')} would move.")
    else:
        is_signed = review.facts["signoffs"]["count"]
        lines.append("No signed figure would move." if is_signed else "The baseline has no sign-off to compare with.")
    for period in review.unsettled or []:
        lines.append(f"{period} would have its signed totals but other records, and need signing again.")
    if review.outcome.deliveries:
        pending = words.counted(len(review.outcome.deliveries), "pending delivery", "pending deliveries")
        lines.append(f"The figures include {pending}. With `check --code-only` they show a change of code alone.")
    return lines


def _notices(notices: list[str]) -> Section | None:
    more = [f"And {len(notices) - NOTICES_SHOWN:,} more."] if len(notices) > NOTICES_SHOWN else []
    return Section("Notices", [Bullets([*notices[:NOTICES_SHOWN], *more])]) if notices else None


def _failures(review: Review) -> Section | None:
    outcome = review.outcome
    rows = [[failure.code, failure.failure_class, failure.message] for failure in outcome.failures]
    table = Table(["Code", "Class", "Message"], rows, total=outcome.failure_count)
    blocks: list[Block] = [table]
    if skipped := [rule.rule for rule in review.results if rule.result == "not_evaluated"]:
        blocks.append(Text(f"Not evaluated ({len(skipped):,}): {', '.join(skipped)}"))
    return Section("Failed gates", blocks) if rows else None


def _safeguards(review: Review) -> Section | None:
    changes = review.changes or []
    rows: list[list[Cell]] = [[each.subject, EFFECTS[each.effect], each.what] for each in changes[:CHANGES_SHOWN]]
    return Section("Rules", [Table(["Rule", "Effect", "Change"], rows, total=len(changes))]) if rows else None


def _exceptions(review: Review, words: Wording) -> Section | None:
    moves = review.exceptions or []
    rows: list[list[Cell]] = [
        [
            Text(row.effect.capitalize(), "bad" if row.effect == "hidden" else "", row.cause or ""),
            Text(wording.pairs(row.subject) or "all rows", note=row.rule),
            row.owner,
            Text(
                words.figure(row.delta_minor, row.currency),
                note=_formerly(row, words),
            ),
        ]
        for row in moves
    ]
    total = sum({row.effect: row.of_its_kind for row in moves}.values())
    return (
        Section("Exceptions", [Table(["Would be", "Record", "Owner", "Value"], rows, {"Value"}, total)])
        if rows
        else None
    )


def _formerly(row: ExceptionMove, words: Wording) -> str:
    if row.effect != "changed":
        return ""
    if (row.former_delta_minor, row.former_currency) == (row.delta_minor, row.currency):
        return "as before, between other values"
    return f"was {words.figure(row.former_delta_minor, row.former_currency) or 'not known'}"


def _figures(row: FigureMove | TableFigure, words: Wording, *, is_by_day: bool = False) -> list[Cell]:
    name = wording.figure_name(vars(row))
    # A statement's figures are balances, and each day holds only what it adds to them.
    if is_by_day and row.measure in statement_rows.MEASURES:
        name = f"the day's movement in {name}"
    is_back = isinstance(row, FigureMove) and row.person and row.delta == 0
    is_restated = isinstance(row, FigureMove) and row.restated not in (None, row.before)
    return [
        name,
        Text(words.cell(vars(row), "before"), note=f"now {words.cell(vars(row), 'restated')}" if is_restated else ""),
        words.cell(vars(row), "after"),
        "back as signed" if is_back else words.change(row.delta, wording.currency_of(vars(row))),
    ]


def _moves(
    title: str, moves: list[FigureMove] | None, before: str, words: Wording, *, is_by_day: bool = False
) -> Section | None:
    if not moves:
        return None
    rows = [
        [
            f"{row.domain} {row.period}" + (f", signed by {row.person}" if row.person else ""),
            Text(wording.pairs(row.position_group) or "all rows", note=row.model),
            *_figures(row, words, is_by_day=is_by_day),
        ]
        for row in moves
    ]
    figures = [before, "With this change", "Difference"]
    return Section(title, [Table(["Period", "Group", "Measure", *figures], rows, figures, moves[0].in_all)])


def _tables(review: Review, words: Wording) -> Section | None:
    differing = [table for table in review.tables or [] if table.state != "unchanged"]
    rows = [[table.model, *_figures(figure, words)] for table in differing for figure in table.figures]
    notes = []
    for table in differing:
        is_still = table.state == "changed" and not any(figure.delta for figure in table.figures)
        said = [*table.notes, *(["Its contents differ, and no total shown does."] if is_still else [])]
        if said or table.state != "changed":
            notes.append(" ".join([f"{table.model}: {table.state}.", *said]))
    figures = ["Now", "With this change", "Difference"]
    blocks: list[Block] = [Bullets(notes)] if notes else []
    blocks += [Table(["Table", "Measure", *figures], rows[:CHANGES_SHOWN], figures, len(rows))] if rows else []
    return Section("Published tables", blocks) if blocks else None
