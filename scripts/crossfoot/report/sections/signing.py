"""Positions to sign, sign-offs, and restatements."""

from itertools import groupby

from crossfoot.local import Row
from crossfoot.positions.restatements import NOT_DECLARED
from crossfoot.report import wording
from crossfoot.report.document import Block, Bullets, Cell, Command, Fold, Heading, Section, Table, Text
from crossfoot.report.wording import Wording

STATES = {
    "signed": Text("Stands", "good"),
    "restated": Text("Restated", "bad"),
    "signed_again": Text("Signed again since", "quiet"),
}
SIGNERS_SHOWN = 3


def restatements(facts: Row, words: Wording) -> Section | None:
    listed = facts["restatements"]
    blocks: list[Block] = []
    for moved in listed["shown"]:
        rows: list[list[Cell]] = [
            [
                Text(wording.pairs(row["position_group"]) or "all rows", note=row["model"]),
                wording.measure(row["measure"], row["is_money"]),
                words.cell(row, "signed"),
                words.cell(row, "current") or NOT_DECLARED,
                Text(words.change(row["delta"], wording.currency_of(row)), "bad"),
                row["run_id"],
            ]
            for row in moved["shown"]
        ]
        figures = ["Signed", "Now", "Difference"]
        records = [
            [
                ("Added" if row["side"] == "now" else "No longer there")
                + f", {row['copies']} times" * (row["copies"] > 1),
                wording.pairs(row["record"]),
            ]
            for row in moved["records"]["shown"]
        ]
        blocks += [
            Heading(f"{moved['domain']} {moved['period']}, since sign-off {moved['signoff']}"),
            Table(["Group", "Measure", *figures, "Moved by run"], rows, figures, moved["count"]),
            Table(["Change", "Record, as stored"], records, total=moved["records"]["count"]),
        ]
    if not blocks:
        return None
    periods = words.counted(listed["count"], "restated period")
    return Section("Restatements", [*blocks, Text(f"{periods} in all: {words.command('restatements')}", "quiet")])


def signoffs(facts: Row, words: Wording) -> Section:
    blocks: list[Block] = []
    if facts["outcome"] != "published":
        release = facts["release"]
        last = f" The last position that can be is in the report of run {release['run_id']}." if release else ""
        blocks.append(Text(f"This run cannot be signed.{last}"))
    elif not facts["to_sign"]:
        blocks.append(Text("No position is waiting to be signed."))
    for _, periods in groupby(facts["to_sign"], lambda period: period["domain"]):
        blocks += [_to_sign(period, facts["run_id"], words, index == 0) for index, period in enumerate(periods)]
    if facts["to_sign"]:
        advice = "Run the command in the project's folder. It records these figures and the period's exceptions."
        blocks.append(Text(f"{advice} It asks for a reason if a delivery is missing.", "quiet"))
    return Section("Sign-off", blocks + _signed(facts["signoffs"], words))


def _to_sign(period: Row, run_id: str, words: Wording, is_first: bool) -> Fold:
    domain, name, groups = period["domain"], period["period"], period["groups"]
    blocks: list[Block] = []
    for model, own in groupby(period["totals"], lambda total: total["model"]):
        blocks.append(_position(model, list(own), [row for row in groups["shown"] if row["model"] == model], words))
    if groups["count"] > len(groups["shown"]):
        shown = f"Showing {len(groups['shown'])} of {words.counted(groups['count'], 'group')}"
        blocks.append(Text(f"{shown}. The totals are of them all.", "quiet"))
    signers = words.roles.signers(domain)
    blocks += [
        Command(words.command("signoff", domain, name, "--by", person, "--run", run_id))
        for person in signers[:SIGNERS_SHOWN]
    ]
    if not signers:
        blocks.append(Text(f"Nobody may sign {domain}: give a role `may_sign` in seeds/crossfoot_roles.csv.", "warn"))
    state = {
        "restated": "restated since it was signed",
        "day": f"{words.counted(period['of_its_kind'], 'day')} unsigned in all",
        "month": "the month has ended",
    }[period["why"]]
    return Fold(Text(f"To sign: {domain} {name}", note=state, strong=True), blocks, is_first)


def _position(model: str, totals: list[Row], groups: list[Row], words: Wording) -> Table:
    is_money = {total["measure"]: total["is_money"] for total in totals}
    measures = sorted(is_money, key=lambda name: name != "row_count")
    by_currency: dict[str | None, list[Row]] = {}
    for total in totals:
        by_currency.setdefault(total["currency"], []).append(total)

    def line(label: str, currency: str | None, figures: list[Row], strong: bool) -> list[Cell]:
        shown = {each["measure"]: words.cell(each | {"currency": currency}, "value") for each in figures}
        label += f" ({currency})" * (len(by_currency) > 1)
        return [Text(text, strong=strong) for text in (label, *(shown.get(name, "") for name in measures))]

    rows = [
        line(wording.pairs(row["position_group"]), row["currency"], row["figures"], False)
        for row in groups
        if row["position_group"]
    ]
    rows += [line("Total", currency, figures, True) for currency, figures in by_currency.items()]
    headings = [wording.measure(name, is_money[name]) for name in measures]
    return Table([model, *headings], rows, headings)


def _signed(listed: Row, words: Wording) -> list[Block]:
    if not listed["count"]:
        return [Text("Nothing has been signed.", "quiet")]
    rows: list[list[Cell]] = []
    reasons = []
    for signoff in listed["shown"]:
        period = f"{signoff['domain']} {signoff['period']}"
        several = len({total["model"] for total in signoff["totals"]}) > 1
        figures = "; ".join(
            f"{total['model']} " * several
            + f"{wording.measure(total['measure'], total['is_money'])} {words.cell(total, 'value')}"
            for total in signoff["totals"]
        )
        left = f"exceptions: {signoff['accepted_count']:,} accepted, {signoff['open_count']:,} left open"
        rows.append(
            [
                Text(period, note=f"sign-off {signoff['signoff']}, run {signoff['run_id']}"),
                Text(signoff["person"], note=f"{words.time(signoff['signed_at'])}, login {signoff['login']}"),
                Text(figures, note=left),
                STATES[signoff["status"]],
            ]
        )
        if signoff["reason"]:
            reasons.append(
                Text(f"{period}, signed with a reason: {signoff['reason']}", note="; ".join(signoff["missing"]))
            )
        for each in signoff["accepted"]:
            about = [f"sign-off {signoff['signoff']}", wording.pairs(each["subject"])]
            about += [words.figure(each["delta_minor"], each["currency"])] if each["currency"] else []
            reasons.append(Text(f"Accepted by {each['person']}: {each['reason']}", note=", ".join(filter(None, about))))
    blocks: list[Block] = [
        Heading("Signed"),
        Table(["Period", "Signed by", "What was recorded", "State"], rows, total=listed["count"]),
    ]
    if reasons:
        note = f"all are in: {words.command('signoffs')}"
        blocks.append(Fold(Text("Reasons on record", note=note), [Bullets(reasons)]))
    return blocks
