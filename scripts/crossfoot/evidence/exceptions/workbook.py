"""Exceptions as a workbook with a decision column, and the decisions read back from it."""

from decimal import Decimal
from pathlib import Path
from typing import cast

from crossfoot.base.failures import UsageError
from crossfoot.base.record_wording import RecordWording
from crossfoot.declarations.rule_wording import claim_of, spoken_sides, with_names
from crossfoot.evidence.exceptions.decisions import Action, Decision, revision
from crossfoot.evidence.spreadsheets import MAX_EXACT, MAX_ROWS, in_major_units, new_workbook
from crossfoot.ledger.exceptions import ExceptionRecord
from crossfoot.ledger.ledger import Ledger

TO_FILL = ("decision", "reason", "assign_to")
ACTIONS = ("acknowledge", "accept", "assign")
SHOWN = (
    "amount",
    "difference",
    "subject",
    "detail",
    "source",
    "source_value",
    "target",
    "target_value",
    "owner",
    "status",
    "rule",
    "claim",
    "domain",
)
COLUMNS = ("key", *TO_FILL, *SHOWN, "event_date", "first_seen", "delta_count", "currency", "revision")
MAX_BYTES = 200 * 2**20


def write_workbook(path: Path, exceptions: list[ExceptionRecord], ledger: Ledger) -> None:
    if len(exceptions) > MAX_ROWS:
        raise UsageError(
            f"a sheet holds {MAX_ROWS:,} rows and there are {len(exceptions):,} exceptions; narrow the filter"
        )
    places, zone, rules = ledger.currencies.places(), ledger.runs.zone(), ledger.rules.current()
    sides = {each.rule: spoken_sides(each.definition) for each in rules}
    claims = {each.rule: claim_of(each.claim, each.definition) for each in rules}
    with new_workbook(path) as book:
        sheet = book.add_worksheet("Exceptions")
        to_fill = book.add_format({"bg_color": "#FFF8DC", "num_format": "@"})
        sheet.set_column(0, len(COLUMNS) - 1, 20, book.add_format({"num_format": "@"}))
        sheet.set_column(1, len(TO_FILL), 24, to_fill)
        sheet.write_row(0, 0, COLUMNS, book.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, len(exceptions), len(COLUMNS) - 1)
        sheet.data_validation(1, 1, max(len(exceptions), 1), 1, {"validate": "list", "source": list(ACTIONS)})
        whole = book.add_format({"num_format": "0"})
        amount = book.add_format({"num_format": "#,##0.00#"})
        words = RecordWording(places.format, lambda moment: f"{moment.astimezone(zone):%Y-%m-%d %H:%M %Z}")
        for row, exception in enumerate(exceptions, 1):
            source, target = words.sides(vars(exception))
            both = sides.get(exception.rule)
            cells = vars(exception) | dict.fromkeys(TO_FILL) | {
                "amount": places.format(exception.delta_minor, exception.currency),
                "difference": in_major_units(exception.delta_minor, exception.currency, places),
                "subject": words.subject(vars(exception)),
                "detail": exception.detail and with_names(words.message(exception.detail), both),
                "source": both and both[0],
                "source_value": source,
                "target": both and both[1],
                "target_value": target,
                "claim": claims.get(exception.rule),
                "first_seen": exception.first_seen.astimezone(zone).date(),
                "revision": revision(exception),
            }  # fmt: skip
            for column, value in enumerate(cells[name] for name in COLUMNS):
                if isinstance(value, int) and abs(value) < MAX_EXACT:
                    sheet.write_number(row, column, value, whole)
                elif isinstance(value, Decimal):
                    sheet.write_number(row, column, value, amount)
                elif value is not None:
                    # Never `write`, which takes text that starts with = for a formula.
                    sheet.write_string(row, column, str(value))


def read_decisions(path: Path) -> list[Decision]:
    from python_calamine import CalamineError, CalamineWorkbook

    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is larger than {MAX_BYTES // 2**20} MiB")
    try:
        book = CalamineWorkbook.from_path(path)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise UsageError(f"{path} cannot be read as a workbook; save it as .xlsx ({error})") from None
    decisions: list[Decision] = []
    has_header = False
    for name, sheet in sheets.items():
        header: list[str] = []
        for number, cells in enumerate(sheet, 1):
            texts = [str(cell).strip() for cell in cells]
            if {"key", "decision", "revision"} <= {text.lower() for text in texts}:
                header, has_header = [text.lower() for text in texts], True
            elif header and (
                decision := _decision(dict(zip(header, texts, strict=True)), f"{path}, sheet {name}, row {number}")
            ):
                decisions.append(decision)
    if not has_header:
        raise UsageError(
            f"{path} has no row with the headings key, decision and revision, as `exceptions export` writes"
        )
    return decisions


def _decision(row: dict[str, str], where: str) -> Decision | None:
    if not any(row.get(name) for name in TO_FILL):
        return None
    action = row["decision"].lower()
    action = {"accepted": "accept", "acknowledged": "acknowledge", "assigned": "assign"}.get(action, action)
    if action not in ACTIONS:
        raise UsageError(
            f"{where}: the decision is `{row['decision']}`; write accept, acknowledge or assign. Nothing was recorded"
        )
    return Decision(row["key"], cast(Action, action), row.get("reason") or None, row.get("assign_to"), row["revision"])
