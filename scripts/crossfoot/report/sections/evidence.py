"""What the verdict rests on: each source's freshness, the rules, the notices and the ledger."""

from crossfoot.base.local import Row
from crossfoot.base.record_wording import plain
from crossfoot.declarations.rule_wording import claim_of
from crossfoot.declarations.rules import sides
from crossfoot.report.document import Block, Bullets, Cell, Command, Heading, Section, Table, Text
from crossfoot.report.wording import Wording

REJECTED = Text("Failed", "bad", "so this run went on without that feed's new deliveries")


def freshness(facts: Row, words: Wording) -> Section | None:
    rows: list[list[Cell]] = []
    for feed in facts["feeds"]:
        offered = [each["id"] for each in facts["deliveries"] if each["feed"] == feed["feed"]]
        taken = ", ".join(offered) if len(offered) < 4 else f"{len(offered):,}, {offered[0]} to {offered[-1]}"
        age = feed["delivery_time"] and f"{words.span(facts['finished_at'] - feed['delivery_time'])} old"
        notes = ["not published"] if offered and facts["outcome"] != "published" else []
        notes += [f"{name} is still arriving" for name in feed["waiting"] or []]
        rows.append(
            [
                feed["feed"],
                feed["delivery"] or "none",
                Text(words.time(feed["delivery_time"]), note=age or ""),
                Text(taken or ("not looked at" if feed["held"] else "nothing new"), note="; ".join(notes)),
                _state(feed, words),
            ]
        )
    headings = ["Feed", "Last imported", "Data as of", "In this run", "State"]
    return Section("Freshness", [Table(headings, rows)]) if rows else None


def _state(feed: Row, words: Wording) -> Text:
    due = words.time(feed["stale_at"])
    if feed["stale"]:
        return Text("Late and held" if feed["held"] else "Late", "bad", f"was due by {due}")
    if feed["held"]:
        return Text("Held", "warn")
    if not feed["delivery"]:
        return Text("Nothing imported yet", "warn")
    return Text("Fresh", "good", f"next due by {due}") if due else Text("No due time is declared", "quiet")


def rules(facts: Row, words: Wording) -> Section:
    listed = facts["rules"]
    rejected = {f"{each['feed']}.deliveries" for each in facts["rejections"]}
    still_open = {group["rule"]: group["count"] for group in facts["exceptions"]["by_rule"]["shown"]}
    rows: list[list[Cell]] = [
        [
            Text(claim_of(rule["claim"], rule["definition"]) or "No claim is written.", note=_scope(rule)),
            "Yes" if rule["gate"] == "hard" else "No",
            rule["owner"],
            rule["agreed_by"] or Text("nobody named", "quiet"),
            REJECTED if rule["rule"] in rejected else _result(rule, still_open.get(rule["rule"], 0), words),
        ]
        for rule in listed["shown"]
    ]
    table = Table(["Claim", "Blocks", "Owner", "Agreed by", "Result"], rows, total=listed["count"])
    blocks: list[Block] = [table if rows else Text("No rule is known.", "quiet")]
    if listed["removed"]:
        blocks.insert(0, Text(f"Removed since the run before: {', '.join(listed['removed'])}", "warn"))
    return Section("Rules", blocks)


def _scope(rule: Row) -> str:
    definition = rule["definition"]
    arguments = definition.get("arguments", {})
    parts = [f"{rule['rule']}, version {rule['version']}"]
    if both := sides(definition):
        parts.append(f"{both[1]} against {both[0]}")
    elif reads := [name for name in definition.get("reads", []) if name != "crossfoot_delivery_findings"]:
        parts.append(f"on {', '.join(reads)}")
    grain = arguments.get("key") or arguments.get("by") or arguments.get("column_name") or []
    if names := [*(grain if isinstance(grain, list) else [grain]), *(["day"] if arguments.get("by_day") else [])]:
        parts.append(f"by {', '.join(map(str, names))}")
    if tolerance := arguments.get("tolerance"):
        parts.append(f"tolerance {_tolerances(tolerance)}")
    for name, dataset in definition.get("datasets", {}).items():
        parts.append(f"{name} by {', '.join(dataset['key'])}")
    return " · ".join(parts)


def _tolerances(given: object) -> str:
    """A rule may compare several currencies, so an amount stays in minor units, and says so."""
    if not isinstance(given, dict):
        return str(given)
    return ", ".join(
        f"{limit}{' minor units' if name.endswith('_minor') else ''} in {plain(name.removesuffix('_minor'))}"
        for name, limit in given.items()
    )


def _result(rule: Row, still_open: int, words: Wording) -> Text:
    notes = [f"{words.figure(rule['findings'])} found"] if rule["findings"] else []
    # A hole, or a record that has left the rule's window, stays open though this run found nothing.
    if still_open and rule["result"] == "passed":
        notes.append(f"{words.counted(still_open, 'earlier exception')} still open")
    if rule["unversioned"]:
        notes.append("changed without a new version")
    note = "; ".join(notes)
    return {
        "passed": Text("Passed", "warn" if notes else "good", note),
        "raised": Text("Raised exceptions", "warn", note),
        "failed": Text("Failed", "bad", note),
    }.get(rule["result"], Text("Not evaluated", "warn", note))


def notices(facts: Row, words: Wording) -> Section | None:
    listed, waivers = facts["notices"], facts["waivers"]
    messages = [
        words.records.message(row["message"]) if row["topic"] == "rejected" else row["message"]
        for row in listed["shown"]
    ]
    messages += [words.problem] if words.problem else []
    if listed["count"] > len(listed["shown"]):
        messages.append(f"… and {listed['count'] - len(listed['shown']):,} more, in the ledger's `notices`")
    blocks: list[Block] = [Bullets(messages)] if messages else []
    rows: list[list[Cell]] = [
        [
            f"{row['feed']} {row['delivery']}",
            "Skipped" if row["action"] == "skip" else f"Allowed past {row['code']}",
            Text(row["person"], note=words.time(row["recorded_at"])),
            row["reason"],
        ]
        for row in waivers["shown"]
    ]
    if rows:
        blocks += [Heading("Waivers"), Table(["Delivery", "Waiver", "By", "Reason"], rows, total=waivers["count"])]
    rows = [
        [Text(row["person"], note=words.time(row["recorded_at"])), row["in_words"], row["reason"]]
        for row in facts["remedies"]["shown"]
    ]
    if rows:
        blocks += [Heading("Remedies"), Table(["Who", "What", "Reason"], rows, total=facts["remedies"]["count"])]
    return Section("Notices", blocks) if blocks else None


def failures(facts: Row, words: Wording) -> Section | None:
    listed = facts["failures"]
    rows = [
        [Text(words.records.message(row["message"]), note=f"{row['code']} ({row['class']})")] for row in listed["shown"]
    ]
    table = Table(["What went wrong"], rows, total=listed["count"])
    return Section("Failures", [table]) if rows else None


def record(facts: Row, words: Wording) -> Section:
    head, run_id = facts["ledger_head"], facts["run_id"]
    started = f"Run {run_id} was started {words.time(facts['started_at'])} by login {facts['login']}"
    blocks: list[Block] = [Text(f"{started}, and stored {words.counted(facts['rows_added'], 'new version')}.")]
    if not facts["recorded"]:
        blocks.append(Text("It is not in the ledger, so this report is its only record.", "bad"))
    if head:
        blocks += [
            Text(f"The ledger's head is entry {head['entry']}. To prove later that nothing up to it has changed:"),
            Command(words.command("verify", "--head", head["hash"])),
        ]
    if facts["recorded"] and facts["rules"]["results"].keys() - {"not_evaluated"}:
        blocks += [Text("To see whether this run reproduces:"), Command(words.command("replay", run_id))]
    return Section("Record", blocks)
