"""What happened, what readers see, and what needs somebody."""

from crossfoot.local import Row
from crossfoot.report.document import Block, Bullets, Text
from crossfoot.report.wording import Wording

BLOCKED_BY = {
    "transfer": "Not published: a delivery did not arrive as it was sent",
    "data": "Not published: the figures do not reconcile",
    "pipeline": "Not published: the run failed on our side",
}
MEANINGS = {
    "MANIFEST_INVALID": "A delivery's list of contents cannot be read",
    "FILE_MISSING": "A file is missing from a delivery",
    "DIGEST_MISMATCH": "A file was changed or cut short on its way",
    "ROW_COUNT_MISMATCH": "A file holds a different number of rows than its sender says",
    "SEQUENCE_GAP": "An earlier delivery has not arrived",
    "DELIVERY_CHANGED": "A delivery was changed after it was imported",
    "DELIVERY_OUT_OF_ORDER": "A delivery is older than one already imported",
    "SCHEMA_MISMATCH": "A file does not have the expected columns",
    "VALUE_INVALID": "A value cannot be read exactly",
    "KEY_MISSING": "A record has no identifier",
    "DUPLICATE_KEY": "A delivery holds a record twice",
    "VERSION_REGRESSION": "A record came in an older version than the one held",
    "VERSION_CONFLICT": "A record changed and kept its version",
    "EMPTY_DATASET": "A file is empty",
    "ROW_COUNT_OUT_OF_BAND": "A delivery is unusually large or small",
    "CONTROL_MISMATCH": "The rows do not add up to the sender's own totals",
    "DATA_WITHOUT_CONTROL": "There are rows for which the sender gives no total",
    "CONTROL_WITHOUT_DATA": "The sender gives a total for which there are no rows",
    "GATE_FAILED": "A blocking rule failed",
    "UNGUARDED_READ": "A model may count old versions of records",
    "READBACK_MISMATCH": "The figures to publish differ from the records received",
    "BUILD_INCOMPLETE": "Not every check could be run",
    "ENGINE_ERROR": "The database or the disk failed",
}
RULES_NAMED = 5


def headline(facts: Row, words: Wording) -> Text:
    readers = _readers(facts, words)
    if facts["outcome"] == "interrupted":
        return Text("Not published: the run was interrupted", "bad", readers)
    if not facts["recorded"]:
        return Text("The run failed, and could not be recorded", "bad", readers)
    if facts["outcome"] == "blocked":
        return Text(BLOCKED_BY[facts["failures"]["shown"][0]["class"]], "bad", readers)
    if facts["delayed"]:
        return Text("Committed, but readers do not have it yet", "bad", readers)
    concerns = {
        "a signed period has moved": facts["restatements"]["count"],
        "a source is late": any(feed["stale"] for feed in facts["feeds"]),
        "a source is held back": any(feed["held"] for feed in facts["feeds"]),
        # A feed that has a due time and is not late may have a quiet day.
        "nothing new arrived": not facts["deliveries"] and any(not feed["stale_at"] for feed in facts["feeds"]),
    }
    if concern := next((text for text, applies in concerns.items() if applies), None):
        return Text(f"Published, but {concern}", "warn", readers)
    if count := facts["exceptions"]["count"]:
        return Text(f"Published, with {words.counted(count, 'exception')} open", "warn", readers)
    if "raised" in facts["rules"]["results"]:
        return Text("Published: every difference has been accepted", "good", readers)
    return Text("Published: every check passed", "good", readers)


def _readers(facts: Row, words: Wording) -> str:
    release = facts["release"]
    published = release and words.time(release["published_at"])
    if not facts["recorded"]:
        known = f"The last release known here is of {published}." if release else "No release is known here."
        return f"What readers see could not be checked. {known} The rest of this page may be out of date."
    if facts["delayed"]:
        return "Readers keep the release before this one until the next run puts this one in its place."
    if not release:
        return "Readers see nothing yet: no run has published."
    if facts["outcome"] == "published":
        return f"Readers see this run's figures, published {published}."
    age = words.span(facts["finished_at"] - release["published_at"])
    return f"Readers still see the release of {published}, whole and unchanged. It was {age} old when this run ended."


def reasons(facts: Row, words: Wording) -> list[Block]:
    items = [*_failures(facts, words), *_concerns(facts, words)]
    return [Bullets(items)] if items else []


def _failures(facts: Row, words: Wording) -> list[Text]:
    if facts["outcome"] == "interrupted":
        return [Text(found["example"]) for found in facts["failures"]["by_code"]]
    items = []
    for found in facts["failures"]["by_code"]:
        if found["of_rules"]:
            items += _failed_rules(facts, words, found["failures"])
        else:
            times = f" ({words.counted(found['failures'], 'case')})" * (found["failures"] > 1)
            items.append(Text(f"{MEANINGS.get(found['code'], found['code'])}{times}.", note=found["example"]))
    return items


def _failed_rules(facts: Row, words: Wording, count: int) -> list[Text]:
    backlog = {row["rule"]: row for row in facts["exceptions"]["by_rule"]["shown"]}
    failed = [r for r in facts["rules"]["shown"] if r["result"] == "failed" and r["definition"]["test"] != "deliveries"]
    items = []
    for rule in failed[:RULES_NAMED]:
        found = f"{rule['rule']} found {words.counted(rule['findings'], 'difference')}"
        if raised := backlog.get(rule["rule"]):
            worth = words.worth(raised["values"])
            named = [f"{words.holders(rule['domain'], owner)} ({owner})" for owner in raised["owners"]]
            owners = ", ".join(named[:3]) + " and others" * (len(named) > 3)
            found += f": {worth} is open with {owners}" if worth else f", open with {owners}"
        items.append(Text(f"{found}.", note=rule["claim"] and f"The rule: {rule['claim']}"))
    if count > len(items):
        items.append(Text(f"{words.counted(count - len(items), 'more rule')} failed."))
    return items


def _concerns(facts: Row, words: Wording) -> list[Text]:
    items = [
        Text(f"{moved['domain']} {moved['period']} has moved since it was signed, and needs signing again.")
        for moved in facts["restatements"]["shown"]
    ]
    for feed in facts["feeds"]:
        if feed["stale"]:
            items.append(Text(f"{feed['feed']} is late: newer data was due by {words.time(feed['stale_at'])}."))
        if feed["held"]:
            items.append(Text(f"{feed['feed']} was held back, so nothing newer from it is in these figures."))
    if facts["delayed"]:
        items.append(Text("The last step of the run failed.", note=facts["delayed"]))
    return items


def tiles(facts: Row, words: Wording) -> list[tuple[str, Text]]:
    results, backlog = facts["rules"]["results"], facts["exceptions"]
    others = {"failed": "failed", "raised": "with exceptions", "not_evaluated": "not evaluated"}
    rules = Text(
        f"{words.figure(results.get('passed', 0))} of {words.figure(facts['rules']['count'])} passed",
        "bad" if "failed" in results else "",
        ", ".join(f"{words.figure(results[name])} {label}" for name, label in others.items() if name in results),
    )
    worth = words.worth(backlog["values"])
    if worth and backlog["by_rule"]["count"] > 1:
        worth += f" over {backlog['by_rule']['count']:,} rules, which may overlap"
    first = backlog["oldest"]
    oldest = Text("None")
    if first:
        people = ", ".join(words.roles.people(first["domain"], first["owner"])) or first["owner"]
        oldest = Text(words.span(facts["finished_at"] - first["first_seen"]).capitalize(), note=f"with {people}")
    return [
        ("Readers' oldest source", _age_of_data(facts, words)),
        ("Rules", rules),
        ("Open exceptions", Text(words.figure(backlog["count"]), note=worth)),
        ("Oldest exception", oldest),
    ]


def _age_of_data(facts: Row, words: Wording) -> Text:
    if not facts["recorded"] or facts["delayed"]:
        return Text("Not known", "bad")
    if not facts["release"]:
        return Text("No data yet")
    delivered = [feed for feed in facts["feeds"] if feed["delivery_time"]]
    if not delivered:
        return Text("Not known", note="no feed has delivered")
    feed = min(delivered, key=lambda feed: feed["delivery_time"])
    age = words.span(facts["finished_at"] - feed["delivery_time"]).capitalize()
    return Text(f"{age} old", "bad" if feed["stale"] else "", f"{feed['feed']}, {words.time(feed['delivery_time'])}")
