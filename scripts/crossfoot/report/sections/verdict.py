"""What happened, what readers see, and what needs somebody."""

from crossfoot.base.local import Row
from crossfoot.base.record_wording import plain
from crossfoot.declarations.rule_wording import claim_of
from crossfoot.report import wording
from crossfoot.report.document import Block, Bullets, Text
from crossfoot.report.sections.failure_codes import MEANINGS
from crossfoot.report.wording import Wording

BLOCKED_BY = {
    "transfer": "a delivery did not arrive as it was sent",
    "data": "a delivery cannot be taken as it is",
    "pipeline": "the run failed on our side",
}
OF_FIGURES = ("GATE_FAILED", "CONTROL_MISMATCH", "DATA_WITHOUT_CONTROL", "CONTROL_WITHOUT_DATA", "BALANCE_BREAK")
# Where the class of a failure would mislead.
BLOCKED_BY_CODE = dict.fromkeys(OF_FIGURES, "the figures do not reconcile") | {
    "SEQUENCE_GAP": "some data may be missing",
    "DELIVERY_OUT_OF_ORDER": "a delivery is out of its order",
    "FILE_UNREAD": "a file has come that nothing reads",
}
RULES_NAMED = 5


def headline(facts: Row, words: Wording) -> Text:
    readers = _readers(facts, words)
    if facts["outcome"] == "interrupted":
        return Text("Not published: the run was interrupted", "bad", readers)
    if not facts["recorded"]:
        return Text("The run failed, and could not be recorded", "bad", readers)
    if facts["outcome"] == "blocked":
        return Text(f"Not published: {_blocked_by(facts)}", "bad", readers)
    if facts["delayed"]:
        return Text("Committed, but readers do not have it yet", "bad", readers)
    if facts["rejections"]:
        return Text("Published, but without a source that was rejected", "bad", readers)
    concerns = {
        "a signed period has moved": facts["restatements"]["count"],
        "what had been imported has been changed": _remedies(facts),
        "a change to the project has ended exceptions": _notices(facts, "hidden"),
        "a rule has changed without a new version": _agreed_and_changed(facts),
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


def _blocked_by(facts: Row) -> str:
    first = facts["failures"]["shown"][0]
    compared = wording.named_sides(facts)
    if first["code"] == "GATE_FAILED" and not any(
        rule["result"] == "failed" and rule["rule"] in compared for rule in facts["rules"]["shown"]
    ):
        return "a check has failed"
    return BLOCKED_BY_CODE.get(first["code"], BLOCKED_BY[first["class"]])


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
        items += (
            _failed_rules(facts, words, found["failures"]) if found["of_rules"] else [_failure(found, facts, words)]
        )
    return items


def _failure(found: Row, facts: Row, words: Wording) -> Text:
    meaning, step = MEANINGS[found["code"]]
    where = " ".join(filter(None, [found["feed"] and plain(found["feed"]), found["delivery"]]))
    times = f" ({words.counted(found['failures'], 'case')})" if found["failures"] > 1 else ""
    where += f" and {words.figure(found['deliveries'] - 1)} more" if found["deliveries"] > 1 else ""
    rule = next((each for each in facts["rules"]["shown"] if each["rule"] == f"{found['feed']}.deliveries"), None)
    domain, role = (rule["domain"], rule["owner"]) if rule else (facts["settings"]["project"], "pipeline_operator")
    people = words.roles.people(domain, role) or sorted({h.person for h in words.roles.holders if h.role == role})
    who = f"{', '.join(people)} ({plain(role)})" if people else f"the {plain(role)}"
    # Digests tell a reader nothing. They are under Failures.
    has_digests = found["code"] in ("DIGEST_MISMATCH", "DELIVERY_CHANGED")
    return Text(
        f"{meaning}{f': {where}' if where else ''}{times}. Next, for {who}: {step}.",
        note="" if has_digests else words.records.message(found["example"]),
    )


def _failed_rules(facts: Row, words: Wording, count: int) -> list[Text]:
    backlog, named = {row["rule"]: row for row in facts["exceptions"]["by_rule"]["shown"]}, wording.named_sides(facts)
    failed = [r for r in facts["rules"]["shown"] if r["result"] == "failed" and r["definition"]["test"] != "deliveries"]
    owners = dict.fromkeys(
        f"{words.holders(rule['domain'], owner)} ({plain(owner).replace(':', ', ')})"
        for rule in failed
        for owner in backlog.get(rule["rule"], {}).get("owners", [])
    )
    items = []
    if owners:
        worth = words.worth(facts["exceptions"]["blocking"]["values"])
        people = ", ".join(list(owners)[:3]) + (" and others" if len(owners) > 3 else "")
        items.append(
            Text(f"{f'{worth} is in question' if worth else 'What blocks is open'}, with {people}.", strong=True)
        )
    elif failed:
        people = ", ".join(dict.fromkeys(words.holders(rule["domain"], rule["owner"]) for rule in failed))
        items.append(
            Text(f"What has been accepted still blocks. The data or the rule must change: see {people}.", strong=True)
        )
    for rule in failed[:RULES_NAMED]:
        if both := named.get(rule["rule"]):
            said = f"{words.counted(rule['findings'], 'difference')} between {both[0]} and {both[1]}."
            claim = rule["claim"]
        else:
            said = f"A check fails in {words.counted(rule['findings'], 'case')}."
            claim = claim_of(rule["claim"], rule["definition"])
        items.append(Text(said, note=f"The rule, {rule['rule']}{': ' + claim if claim else ''}"))
    if count > len(failed[:RULES_NAMED]):
        items.append(Text(f"{words.counted(count - len(failed[:RULES_NAMED]), 'more rule')} failed."))
    return items


def _concerns(facts: Row, words: Wording) -> list[Text]:
    items = [
        Text(
            f"{moved['domain']}, {wording.period(moved['period'])}, "
            f"{'has moved' if moved['count'] else 'has the same totals but other records'} since {moved['person']} "
            f"signed it on {words.time(moved['signed_at'])}. It needs signing again."
        )
        for moved in facts["restatements"]["shown"]
    ]
    items += [
        Text(
            f"{each['domain']}, {wording.period(each['period'])}, has the figures that {each['person']} signed, and "
            f"{words.counted(each['count'], 'open exception')} raised or changed since."
            + (f" A difference of {words.worth([each['large']])} is among them." if each["large"] else ""),
            note="New ones with no date are not counted here",
        )
        for each in facts["contradicted"]["shown"]
    ]
    if more := sum(facts[kind]["count"] - len(facts[kind]["shown"]) for kind in ("restatements", "contradicted")):
        items.append(Text(f"For {words.counted(more, 'more signed period')}, run: {words.command('signoffs')}"))
    for feed in facts["feeds"]:
        if feed["stale"]:
            items.append(Text(f"{feed['feed']} is late: newer data was due by {words.time(feed['stale_at'])}."))
        if feed["held"]:
            items.append(Text(f"{feed['feed']} was held back, so nothing newer from it is in these figures."))
    items += [_failure(each, facts, words) for each in facts["rejections"]]
    items += [Text(f"{said}.") for said in (*_remedies(facts), *_notices(facts, "hidden"))]
    items += [
        Text(f"{each['domain']}, {wording.period(each['period'])}, was signed with {each['count']:,} of those.")
        for each in facts["hidden_since_signing"]
    ]
    items += [
        Text(
            f"{plain(rule['rule']).capitalize()} is marked as agreed by {rule['agreed_by']}, "
            f"and is not as its version first was.",
            note="Signing needs a reason until its version is raised, or the change is undone",
        )
        for rule in _agreed_and_changed(facts)[:RULES_NAMED]
    ]
    items += [
        Text(f"{each['person']} {each['in_words']} of {plain(each['feed'])}.", note=each["reason"])
        for each in facts["waivers"]["shown"]
        if each["is_new"]
    ]
    if facts["delayed"]:
        items.append(Text("The last step of the run failed.", note=facts["delayed"]))
    return items


def _remedies(facts: Row) -> list[str]:
    """Those that this run carried out. A notice starts with the feed's name."""
    erasures = (each for each in facts["remedies"]["shown"] if each["action"] == "erase")
    erased = [f"{each['person']} {each['in_words']}" for each in erasures if each["run_id"] == facts["run_id"]]
    return [*(each.partition(": ")[2] for each in _notices(facts, "remedy")), *erased]


def _notices(facts: Row, topic: str) -> list[str]:
    return [each["message"] for each in facts["notices"]["shown"] if each["topic"] == topic]


def _agreed_and_changed(facts: Row) -> list[Row]:
    return [rule for rule in facts["rules"]["shown"] if rule["unversioned"] and rule["agreed_by"]]


def tiles(facts: Row, words: Wording) -> list[tuple[str, Text]]:
    results, backlog = facts["rules"]["results"], facts["exceptions"]
    others = {"failed": "failed", "raised": "with exceptions", "not_evaluated": "not evaluated"}
    rules = Text(
        f"{words.figure(results.get('passed', 0))} of {words.figure(facts['rules']['count'])} passed",
        "bad" if "failed" in results else "",
        ", ".join(f"{words.figure(results[name])} {label}" for name, label in others.items() if name in results),
    )
    worth = words.worth(backlog["values"])
    # The verdict gives what blocks, and a second, larger figure beside it would be taken for the same.
    if blocking := backlog["blocking"]["count"]:
        worth = f"{words.figure(blocking)} of them {'blocks' if blocking == 1 else 'block'} the release"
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
