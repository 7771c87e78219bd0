"""From each opening figure to its closing one: the stored position, and the sender's balances."""

from crossfoot.base.local import Row
from crossfoot.report import wording
from crossfoot.report.document import Block, Cell, Heading, Section, Table, Text
from crossfoot.report.wording import Wording

STEPS = {
    "opening": "Opening",
    "delivered": "Delivered",
    "repeated": "Less repeats",
    "replaced": "Less replaced",
    "deleted": "Less deleted",
    "closing": "Closing",
}
BALANCES = {"closing_before": "Closing before", "added": "Added", "closing": "Closing stated"}
VERDICTS = {
    "first": Text("The first balance", "quiet"),
    "follows": Text("Follows", "good"),
    "precedes": Text("Leads to the stored lines", "good"),
    "resent": Text("Sent before", "good"),
    "broken": Text("Does not follow", "bad"),
}


def roll_forward(facts: Row, words: Wording) -> Section | None:
    rolled, balances = facts["roll_forwards"], facts["balances"]
    if not rolled["shown"]:
        return None
    blocks: list[Block] = []
    if facts["outcome"] != "published":
        blocks.append(Text("The run did not publish, so none of this was stored.", "warn"))
    if rolled["read_again"]:
        again = f"After a withdrawal or a reread, deliveries of {', '.join(rolled['read_again'])} were read again"
        blocks.append(
            Text(f"{again}. Each opens from those that stand before it, so it may differ from earlier reports.")
        )
    figures = list(STEPS.values())
    rows = [_rolled(line, words) for line in rolled["shown"]]
    blocks.append(Table(["Measure", *figures], rows, figures, rolled["count"]))
    if balances["shown"]:
        figures = list(BALANCES.values())
        rows = [_balance(line, words) for line in balances["shown"]]
        blocks += [Heading("Balances"), Table(["Statement", *figures, "Result"], rows, figures, balances["count"])]
    return Section("What the deliveries changed", blocks)


def _rolled(line: Row, words: Wording) -> list[Cell]:
    currency = line["currency"]
    note = f"{line['feed']} {line['delivery']}, {line['dataset']}"
    if not currency:
        fates = [f"{words.figure(line['new'])} new", words.counted(int(line["revised"]), "new version")]
        note += f": {', '.join(fates)}, {words.counted(int(line['repeated']), 'repeat')}"
    label = wording.measure(line["measure"], bool(currency))
    first = Text(f"{label} does not add up", "bad", note) if line["failed"] else Text(label, note=note)
    return [first, *(words.figure(line[step], currency) for step in STEPS)]


def _balance(line: Row, words: Wording) -> list[Cell]:
    group = "" if line["balance_group"] == "all rows" else wording.group(line["balance_group"])
    return [
        Text(f"{line['feed']} {line['delivery']}, {line['dataset']}", note=group),
        *(words.figure(line[name], line["currency"]) for name in BALANCES),
        VERDICTS[line["verdict"]],
    ]
