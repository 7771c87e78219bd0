"""What has moved since a period was prepared or signed: for the workbench and for the evidence file."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from crossfoot.base.local import Row
from crossfoot.base.record_wording import plain
from crossfoot.evidence.positions.review import Review
from crossfoot.evidence.positions.signed_periods import NOT_DECLARED, SignoffAccount
from crossfoot.intake.feed_receipt import first_few
from crossfoot.ledger.signoffs import Preparation, RestatedRecord
from crossfoot.report import wording
from crossfoot.report.document import Block, Cell, Section, Table, Text, as_text
from crossfoot.report.period_sections import ROWS_SHOWN, as_listed, crossing_table, exception_tables
from crossfoot.report.sections.signed_periods import (
    may_be_redated,
    moved_record,
    raised_since,
    sides_of,
)
from crossfoot.report.wording import Wording


def moved_since_prepared(prepared: Preparation, review: Review, words: Wording) -> Section:
    def by_cell(totals: list[Row]) -> dict[str, Row]:
        return {str([each[name] for name in ("model", "group", "currency", "measure")]): each for each in totals}

    then, now = by_cell(prepared.totals or []), by_cell([vars(each) for each in review.totals])
    rows: list[list[Cell]] = []
    for name, cell in (then | now).items():
        was, is_now = (Decimal(side[name]["value"]) if name in side else Decimal(0) for side in (then, now))
        if was != is_now:
            currency, sides = wording.currency_of(cell), sides_of(review.grain.get(cell["model"], {}))
            rows.append(
                [
                    Text(wording.pairs(cell["group"]) or "all rows", note=plain(cell["model"])),
                    wording.figure_name(cell, sides),
                    words.figure(was, currency),
                    words.figure(is_now, currency),
                    Text(words.change(is_now - was, currency), "bad"),
                ]
            )
    figures = ["Prepared", "Now", "Difference"]
    same = Text("Its totals are the same. Its records, or the exceptions that were found in it, are not.")
    return Section(
        "What has moved since it was prepared", [Table(["Group", "Measure", *figures], rows, figures) if rows else same]
    )


def _by_record(lines: list[RestatedRecord]) -> list[list[Row]]:
    """The largest change first. A record that was corrected has two lines."""
    records: dict[object, list[Row]] = {}
    for line in sorted(lines, key=lambda line: (-(line.size or 0), line.side != "signed")):
        records.setdefault((line.entry, line.record_key or id(line)), []).append(vars(line))
    return [*records.values()]


def what_has_moved(
    account: SignoffAccount,
    words: Wording,
    address_of_run: Callable[[str], str],
    address_of_match: Callable[[str, str], str] | None = None,
) -> list[Section]:
    """`address_of_match` takes a match model and the key of an item."""
    grain, figures = account.signoff.grain, ["Signed", "Since", "Difference"]
    rows: list[list[Cell]] = [
        [
            Text(wording.pairs(each.group) or "all rows", note=plain(each.model)),
            wording.figure_name(vars(each), sides_of(grain[each.model])),
            words.cell(vars(each), "signed"),
            words.cell(vars(each), "current") or NOT_DECLARED,
            Text(words.change(each.delta, wording.currency_of(vars(each))), "bad"),
            Text(each.run_id, address=address_of_run(each.run_id)),
        ]
        for each in account.restatements
    ]
    blocks: list[Block] = [Table(["Group", "Measure", *figures, "Last moved by run"], rows, figures)] if rows else []
    for model, lines in account.records.items():
        records, shown = _by_record(lines), []
        for own in records[:ROWS_SHOWN]:
            change, record = moved_record(own, grain[model], words)
            has_left = "statement" in grain[model] and own[-1]["side"] == "signed"
            if address_of_match and has_left and (key := own[0]["record"].get("key")):
                change = Text(f"{as_text(change).text}: look for its match", address=address_of_match(model, key))
            shown.append([change, record])
        blocks += [Table(["Change", f"Record of {plain(model)}"], shown, total=len(records))] if shown else []
        blocks += may_be_redated(shown)
    if earlier := [run for run in account.moved_in if run not in {each.run_id for each in account.restatements}]:
        blocks.append(Text(f"Signed totals also moved, or went back, in run {first_few(earlier)}.", "warn"))
    for model, lines in account.earlier_records.items():
        records = _by_record(lines)
        undone: list[list[Cell]] = [
            [*moved_record(own, grain[model], words), Text(own[0]["run_id"], address=address_of_run(own[0]["run_id"]))]
            for own in records[:ROWS_SHOWN]
        ]
        headings = ["Earlier change, since undone or replaced", f"Record of {plain(model)}", "First in run"]
        blocks += [Table(headings, undone, total=len(records))] if undone else []
    blocks += crossing_table(account.crossings_since, account.signoff, words)
    blocks += [Text(each, "warn") for each in account.remedies_since]
    if since := account.signoff.exceptions_since:
        described = {each.key for each in account.exceptions_since}
        others = [key for key in since if key not in described]
        blocks.append(Text(f"{raised_since(len(since), words)}.", "warn", first_few(others) if others else ""))
        named = (
            replace(each, rule=account.signed_names.get(each.rule, each.rule)) for each in account.exceptions_since
        )
        listed = [as_listed(vars(each), account.signoff) for each in named]
        blocks += exception_tables(listed, words, lambda key: "") if listed else []
    if account.signoff.status == "signed_again":
        stops = Text("All this is as it stood at the period's next sign-off, which shows what came after.", "quiet")
        return [Section("What had moved when it was signed again", [stops, *blocks])]
    if account.signoff.status == "revoked" and blocks:
        stops = Text(
            "Nothing is compared with a revoked sign-off, so its totals and exceptions are not set against today's.",
            "quiet",
        )
        return [Section("What had happened to its records", [stops, *blocks])]
    return [Section("What has moved since", blocks)] if blocks else []
