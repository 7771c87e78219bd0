"""Positions to sign, sign-offs, and restatements."""

from dataclasses import replace
from functools import partial
from itertools import groupby

from crossfoot.base.local import Row
from crossfoot.base.record_wording import plain
from crossfoot.declarations.matching import SIDES
from crossfoot.evidence.positions.signed_periods import NOT_DECLARED
from crossfoot.evidence.positions.statement_rows import MEASURES
from crossfoot.report import wording
from crossfoot.report.document import Block, Bullets, Cell, Command, Fold, Heading, Link, Section, Table, Text
from crossfoot.report.wording import Wording

STATES = {
    "signed": Text("Stands", "good"),
    "restated": Text("Restated", "bad"),
    "records_changed": Text("Same totals, other records", "bad"),
    "signed_again": Text("Signed again since", "quiet"),
    "revoked": Text("Revoked", "bad"),
}
SIGNERS_SHOWN = 3
ADDED, GONE = "Added", "No longer in the period"


def restatements(facts: Row, words: Wording) -> Section | None:
    listed = facts["restatements"]
    blocks: list[Block] = []
    for moved in listed["shown"]:
        rows: list[list[Cell]] = [
            [
                Text(wording.pairs(row["position_group"]) or "all rows", note=row["model"]),
                wording.figure_name(row, sides_of(moved["grain"][row["model"]])),
                words.cell(row, "signed"),
                words.cell(row, "current") or NOT_DECLARED,
                Text(words.change(row["delta"], wording.currency_of(row)), "bad"),
                row["run_id"],
            ]
            for row in moved["shown"]
        ]
        figures = ["Signed", "Now", "Difference"]
        signed = f"{moved['person']} signed it on {words.time(moved['signed_at'])}"
        which = (
            "these records are not"
            if moved["records"]["count"]
            else "its signed copy must be restored to show which records are not"
        )
        blocks += [
            Heading(f"{moved['domain']}, {wording.period(moved['period'])}"),
            Text(f"{signed}." if rows else f"{signed}. Its totals are the same, and {which}."),
            *(
                [Table(["Group", "Measure", *figures, "Last moved by run"], rows, figures, moved["count"])]
                if rows
                else []
            ),
        ]
        lines = groupby(moved["records"]["shown"], lambda line: (line["model"], line["place"]))
        has_several = len(moved["grain"]) > 1
        records = [
            [*moved_record(list(own), moved["grain"][model], words), *([plain(model)] if has_several else [])]
            for (model, _), own in lines
        ]
        headings = ["Change", "Record, the largest change first", *(["In"] if has_several else [])]
        blocks += [Table(headings, records, total=moved["records"]["count"])] if records else []
        blocks += may_be_redated(records)
    if not blocks:
        return None
    periods = words.counted(listed["count"], "restated period")
    return Section("Restatements", [*blocks, Text(f"{periods} in all: {words.command('restatements')}", "quiet")])


def may_be_redated(records: list[list[Cell]]) -> list[Block]:
    """Only the period's own records are compared with those signed."""
    has_one = any(isinstance(change, str) and change.startswith((ADDED, GONE)) for change, *_ in records)
    return [Text("A record that has come or gone may only have been given another date.", "quiet")] if has_one else []


def moved_record(lines: list[Row], position: Row, words: Wording) -> list[Cell]:
    """One line, or the two of a record that was corrected."""
    said = partial(words.records.of_a_position, position)
    was, now = lines[0]["record"], lines[-1]["record"]
    if "statement" in position:
        return _moved_line_of_a_statement(lines, position, words)
    if len(lines) == 1:
        times = f", {lines[0]['copies']} times" if lines[0]["copies"] > 1 else ""
        return [(ADDED if lines[0]["side"] == "now" else GONE) + times, said(now, list(now))]
    differing = [name for name in now if was.get(name) != now[name]]
    others = [plain(name) for name in lines[0]["differs"] if name not in now]
    notes = [differing and f"Was {said(was, differing)}", others and f"{', '.join(others)} changed"]
    return ["Corrected", Text(said(now, list(now)), note="; ".join(str(note) for note in notes if note))]


def _moved_line_of_a_statement(lines: list[Row], position: Row, words: Wording) -> list[Cell]:
    was, now = lines[0]["record"], lines[-1]["record"]
    what, currency = statement_line(now, position), now.get("currency")
    amount = words.figure(now["amount_minor"], currency)
    if len(lines) > 1:
        return ["Moved", Text(f"{what}, {amount}", note=f"Was {words.figure(was['amount_minor'], currency)}")]
    change = "Now in the statement" if lines[0]["side"] == "now" else "Since matched, undone or withdrawn"
    return [change, f"{what}, {amount}"]


def statement_line(row: Row, position: Row) -> str:
    """Such as `Only in bank: BRITISH GAS, B188, 13 Oct 2026`."""
    label = wording.measure(row["line"], True, position["statement"]["names"])
    about = [row.get("narrative"), row.get("key"), row.get("key") and wording.period(str(row["day"]))]
    about += [row.get(name) for name in position["by"]]
    return ": ".join(filter(None, [label[:1].upper() + label[1:], ", ".join(filter(None, about))]))


def signoffs(facts: Row, words: Wording) -> Section:
    blocks: list[Block] = []
    if facts["outcome"] != "published":
        release = facts["release"]
        blocks.append(Text("This run cannot be signed."))
        if release:
            blocks.append(Link("The last report that can be", f"../{release['run_id']}/report.html"))
    elif not facts["to_sign"]:
        blocks.append(Text("No position is waiting to be signed."))
    for _, periods in groupby(facts["to_sign"], lambda period: period["domain"]):
        blocks += [_to_sign(period, facts, words, index == 0) for index, period in enumerate(periods)]
    if facts["to_sign"] and not words.in_the_workbench():
        advice = "Run the command in the project's folder. It records these figures and the period's exceptions."
        advice += " It asks for a reason if a part is missing or was not compared."
        if any(words.roles.preparers(period["domain"]) for period in facts["to_sign"]):
            advice += " Where a period is prepared first, it refuses a signer who prepared it, accepted an exception of"
            advice += " it or matched its items by hand."
        blocks.append(Text(advice, "quiet"))
    return Section("Sign-off", blocks + _signed(facts, words))


def _to_sign(period: Row, facts: Row, words: Wording, is_first: bool) -> Fold:
    domain, name, groups = period["domain"], period["period"], period["groups"]
    blocks: list[Block] = []
    for model, own in groupby(period["totals"], lambda total: total["model"]):
        shown = [row for row in groups["shown"] if row["model"] == model]
        has_total = model not in facts["without_a_total"]
        blocks.append(position_table(model, list(own), shown, words, has_total, _sides_in_this_run(model, facts)))
    if groups["count"] > len(groups["shown"]):
        part = f"Showing {len(groups['shown'])} of {words.counted(groups['count'], 'group')}"
        blocks.append(Text(f"{part}. A total is of them all.", "quiet"))
    signers, preparers = words.roles.signers(domain), words.roles.preparers(domain)
    if address := words.in_the_workbench("periods", domain, name):
        blocks.append(Link("Review it in the workbench", address))
    else:
        blocks += [
            Command(words.command(command, domain, name, "--by", person, "--run", facts["run_id"]))
            for command, people in (("prepare", preparers), ("signoff", signers))
            for person in people[:SIGNERS_SHOWN]
        ]
    if not signers:
        blocks.append(Text(f"Nobody may sign {domain}: give a role `may_sign` in seeds/crossfoot_roles.csv.", "warn"))
    state = {
        "restated": "changed since it was signed",
        "day": f"{words.counted(period['of_its_kind'], 'day')} unsigned in all",
        "month": "the month has ended",
    }[period["why"]]
    if (days := period["days"])["in_all"] > 1 and days["first"]:
        span = f"{wording.day(days['first'])} to {wording.day(days['last'])}"
        state += f"; {days['with_records']} of its {days['in_all']} days have records, {span}"
    return Fold(Text(f"To sign: {domain}, {wording.period(name)}", note=state, strong=True), blocks, is_first)


def sides_of(position: Row) -> Row | None:
    names: Row | None = position.get("statement", {}).get("names")
    return names


def _sides_in_this_run(model: str, facts: Row) -> Row | None:
    own = (statement for each in facts["reconciliations"] if each["model"] == model for statement in each["statements"])
    return next(({str(side): statement[f"{side}_name"] for side in SIDES} for statement in own), None)


def position_table(
    model: str, totals: list[Row], groups: list[Row], words: Wording, has_total: bool, names: Row | None
) -> Table:
    """`names` are those of a statement's sides."""
    is_money = {total["measure"]: total["is_money"] for total in totals}
    measures = MEASURES if names else sorted(is_money, key=lambda name: name != "row_count")
    by_currency: dict[str | None, list[Row]] = {}
    for total in totals:
        by_currency.setdefault(total["currency"], []).append(total)

    def line(label: str, currency: str | None, figures: list[Row], strong: bool) -> list[Cell]:
        shown = {each["measure"]: words.cell(each | {"currency": currency}, "value") for each in figures}
        label += f" ({currency})" if len(by_currency) > 1 else ""
        return [Text(text, strong=strong) for text in (label, *(shown.get(name, "") for name in measures))]

    rows = [
        line(wording.pairs(row["position_group"]), row["currency"], row["figures"], False)
        for row in groups
        if row["position_group"]
    ]
    rows += [line("Total", currency, figures, True) for currency, figures in by_currency.items() if has_total]
    headings = [wording.measure(name, is_money.get(name, False), names) for name in measures]
    return Table([plain(model), *headings], rows, headings)


def raised_since(count: int, words: Wording) -> str:
    return f"{words.counted(count, 'exception')} raised or changed since, of the period or of no day" if count else ""


def _which(signoff: Row) -> str:
    return "its first sign-off" if signoff["number"] == 1 else f"signed {signoff['number']} times by then"


def _signed(facts: Row, words: Wording) -> list[Block]:
    listed = facts["signoffs"]
    if not listed["count"]:
        return [Text("Nothing has been signed.", "quiet")]
    rows: list[list[Cell]] = []
    reasons = []
    for signoff in listed["shown"]:
        period = f"{signoff['domain']}, {wording.period(signoff['period'])}"
        without_a_total, grain = signoff["without_a_total"], signoff["grain"]
        shown = [t for t in signoff["totals"] if t["model"] not in without_a_total or t["measure"] == "row_count"]
        parts = [(part, list(own)) for part, own in groupby(shown, lambda total: (total["model"], total["currency"]))]
        figures = "; ".join(
            (f"{plain(model)}{f' in {currency}' if currency else ''}: " if len(parts) > 1 else "")
            + ", ".join(
                f"{wording.measure(t['measure'], t['is_money'], sides_of(grain[model]))} {words.cell(t, 'value')}"
                for t in own
            )
            for (model, currency), own in parts
        )
        left = f"exceptions: {signoff['accepted_count']:,} accepted, {signoff['open_count']:,} left open"
        if carried := sum(item["records"] for item in signoff["carried"] or []):
            left += f"; {words.counted(carried, 'record')} still carried"
        reach = [
            f"{plain(each['source'])} to {wording.period(each['through'])}"
            for each in signoff["sources"] or []
            if each["through"]
        ]
        left += f"; data from {', '.join(reach)}" if reach else ""
        rows.append(
            [
                Text(period, note=f"{_which(signoff)}, receipt {signoff['signoff']}, run {signoff['run_id']}"),
                Text(signoff["person"], note=f"{words.time(signoff['signed_at'])}, {wording.how_known(signoff)}"),
                Text(figures, note=left),
                replace(STATES[signoff["status"]], note=raised_since(signoff["exceptions_since"], words)),
            ]
        )
        period += f", receipt {signoff['signoff']}" + (" (revoked)" if signoff["status"] == "revoked" else "")
        if signoff["reason"]:
            reasons.append(
                Text(f"{period}, signed with a reason: {signoff['reason']}", note="; ".join(signoff["missing"]))
            )
        for each in signoff["accepted"]:
            about = [period, words.records.subject(each)]
            about += [words.figure(each["delta_minor"], each["currency"])] if each["currency"] else []
            reasons.append(Text(f"Accepted by {each['person']}: {each['reason']}", note=", ".join(filter(None, about))))
    blocks: list[Block] = [
        Heading("Signed"),
        Table(["Period", "Signed by", "What was recorded", "State"], rows, total=listed["count"]),
    ]
    if reasons:
        note = f"all are in: {words.command('signoffs')}"
        blocks.append(Fold(Text("Reasons, as they stood at signing", note=note), [Bullets(reasons)]))
    return blocks
