"""What a person is about to sign, or signed: for the workbench and for the evidence file."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal, localcontext
from itertools import count, groupby

from crossfoot.base.local import Row
from crossfoot.base.record_wording import plain
from crossfoot.declarations.matching import rule_of
from crossfoot.declarations.rule_wording import spoken
from crossfoot.evidence.positions.review import Review
from crossfoot.evidence.positions.signed_periods import SignedFigure, Signoff
from crossfoot.intake.feed_receipt import first_few
from crossfoot.ledger.exceptions import OPEN
from crossfoot.report import wording
from crossfoot.report.document import Block, Bullets, Cell, Fold, Section, Table, Text
from crossfoot.report.sections.backlog import describe, difference
from crossfoot.report.sections.signed_periods import (
    position_table,
    sides_of,
    statement_line,
)
from crossfoot.report.wording import Wording

ROWS_SHOWN, UNFOLDED = 200, 12
RESULTS = {
    "passed": Text("Passed", "good"),
    "raised": Text("Found differences", "warn"),
    "failed": Text("Failed", "bad"),
    "not_evaluated": Text("Did not run", "bad"),
}
RAISED_ELSEWHERE = Text("No exception in this period", "good", "It has found differences in others")
FATES = {"accepted": ("accepted",), "left open": OPEN, "ended": ("resolved_at_source", "superseded")}
STATUSES = {
    "open": "Open",
    "acknowledged": "In hand",
    "accepted": "Accepted",
    "resolved_at_source": "Put right at source",
    "superseded": "Superseded",
}


def what_is_signed(
    signed: Review | Signoff, without_a_total: list[str], words: Wording, address_of: Callable[[str], str]
) -> list[Section]:
    """`address_of` gives an exception's, or nothing."""
    narrowed = [
        Text(f"{plain(each['rule']).capitalize()} looks only at records where {' and '.join(each['only_where'])}.")
        for each in signed.rules or []
        if each.get("only_where")
    ]
    narrowed += [
        Text(
            f"Since {each['agreed_by']} agreed {plain(each['rule'])}, what it reads has been rewritten, in "
            f"{first_few(each['changed_models'])}. A record that is left out there is never compared.",
            "warn",
        )
        for each in signed.rules or []
        if each.get("changed_models")
    ]
    gaps = [Text(f"{gap}.", "warn") for gap in signed.missing]
    unchecked = _stopping_early(signed)
    unchecked += [Bullets(gaps) if gaps else _without_a_gap(signed, bool(narrowed)), *narrowed]
    with_exceptions = {each.rule for each in signed.exceptions}
    listed = [as_listed(vars(each), signed) for each in signed.exceptions]
    crossing = crossing_table(signed.crossings or [], signed, words)
    rules = _rules(signed.rules, with_exceptions) if signed.rules else Text("No rule bears on these figures.", "warn")
    return [
        Section("Figures", [*_figures(signed, without_a_total, words)] or [Text("The period has no records.")]),
        Section("What was not checked", [*unchecked, *_carried(signed.carried or [], words)]),
        Section("Exceptions", exception_tables(listed, words, address_of, signed.at_stake)),
        *([Section("Across the month's end", crossing)] if crossing else []),
        *([] if signed.rules is None else [Section("What was checked", [rules, *_sources(signed.sources or [])])]),
    ]


def _stopping_early(signed: Review | Signoff) -> list[Block]:
    """A feed that has sent one or two deliveries may have no more to send, so this needs no reason."""
    last = signed.last_day if isinstance(signed, Signoff) else signed.period.last
    early = [
        f"{plain(each['source'])} on {_day(each['through'])}"
        for each in signed.sources or []
        if each["delivery"] and each["through"] and str(each["through"]) < str(last)
    ]
    return [Text(f"Deliveries stop before the period ends: {', '.join(early)}.", "warn")] if early else []


def _without_a_gap(signed: Review | Signoff, is_narrowed: bool) -> Text:
    if signed.rules is None:
        return Text("Crossfoot 0.1.0 did not record what it had compared.", "warn")
    was = "was" if isinstance(signed, Signoff) else "is"
    said = f"No delivery of the period {was} known to be missing or held back"
    if any(each.get("waivers") for each in signed.sources or []):
        said += ", beyond what is listed with its source below"
    return Text(
        f"{said}." if is_narrowed or signed.carried else f"{said}. Nothing {was} waiting to be compared.", "good"
    )


def _figures(signed: Review | Signoff, without_a_total: list[str], words: Wording) -> Iterator[Table]:
    for model, of_model in groupby(signed.totals, lambda each: each.model):
        own = list(of_model)
        groups = [
            {"position_group": group, "currency": currency, "figures": [vars(each) for each in figures]}
            for (group, currency), figures in groupby(own, lambda each: (each.group, each.currency))
        ]
        has_total = model not in without_a_total
        yield position_table(model, _summed(own), groups, words, has_total, sides_of(signed.grain[model]))


def _summed(figures: Sequence[SignedFigure]) -> list[Row]:
    totals: dict[tuple[str | None, str], Row] = {}
    with localcontext(prec=60):
        for each in figures:
            totals.setdefault((each.currency, each.measure), vars(each) | {"value": Decimal(0)})["value"] += each.value
    return list(totals.values())


def _carried(carried: list[Row], words: Wording) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            Text(plain(each["rule"]), note=", ".join(map(wording.group, each["examples"][:3]))),
            _day(each["event_date"]),
            words.figure(each["records"]),
            words.figure(each["amount_minor"], each["currency"]) if each["currency"] else "",
        ]
        for each in carried
    ]
    return (
        [Table(["Still waiting to be compared", "Day", "Records", "Amount"], rows, {"Records", "Amount"})]
        if rows
        else []
    )


def crossing_table(found: list[Row], signed: Review | Signoff, words: Wording) -> list[Block]:
    sides = {each["rule"]: spoken(each.get("sides")) or ("the source", "the target") for each in signed.rules or []}
    rows: list[list[Cell]] = [
        [
            Text(plain(each["rule"]), note=", ".join(map(wording.group, each["examples"][:3]))),
            "; ".join(
                f"{_day(each[day])} in {name}"
                for name, day in zip(sides[each["rule"]], ("source_day", "target_day"), strict=True)
            ),
            words.figure(each["records"]),
            words.figure(each["amount_minor"], each["currency"]) if each["currency"] else "",
        ]
        for each in found
    ]
    said = Text("These are in different months on the two sides. Their rule does not count that as a fault.", "warn")
    table = Table(["Rule", "Dated", "Records", "Amount"], rows, {"Records", "Amount"})
    return [said, table] if rows else []


def _day(day: date | str) -> str:
    return wording.period(str(day))


def as_listed(exception: Row, signed: Review | Signoff) -> Row:
    """With the `sides` that its rule compares. An item that has not cleared is named by its side."""
    grain, rule = signed.grain, next((each for each in signed.rules or [] if each["rule"] == exception["rule"]), {})
    # Format 1 recorded no rule and no day.
    is_undated = not exception["event_date"] and rule.get("test") not in (None, "deliveries")
    exception = exception | {"sides": spoken(rule.get("sides")), "is_undated": is_undated}
    names = next((sides_of(position) for model, position in grain.items() if rule_of(model) == exception["rule"]), None)
    if not names or "side" not in exception["subject"]:
        return exception
    return exception | {"subject": {f"only in {names[exception['subject']['side']]}": exception["subject"]["key"]}}


def exception_tables(
    found: list[Row], words: Wording, address_of: Callable[[str], str], at_stake: dict[str, Row] | None = None
) -> list[Block]:
    if not found:
        return [Text("None is open or accepted.", "good")]
    worth = {
        name: words.worth({"currency": code, "value_minor": value} for code, value in stakes.items())
        for name, stakes in (at_stake or {}).items()
    }
    blocks: list[Block] = []
    if worth.get("accepted") and worth.get("open"):
        blocks.append(Text(f"{worth['together']} is at stake in all, counted once."))
    for fate, statuses in FATES.items():
        own = [row for row in found if row["status"] in statuses]
        rows: list[list[Cell]] = [
            [
                Text(
                    words.records.subject(row) or "all rows",
                    note=". ".join(
                        filter(
                            None,
                            [
                                describe(row, words, row["sides"]),
                                plain(row["rule"]).capitalize(),
                                row["is_undated"] and "Its rule gives it no date, so it is listed with every period",
                            ],
                        )
                    ),
                    address=address_of(row["key"]),
                ),
                _state_of(row, words),
                difference(row, words),
            ]
            for row in _largest(own)
        ]
        stake = worth.get(statuses[0], "")
        title = Text(f"{words.figure(len(own))} {fate}", note=stake and f"{stake} at stake", strong=True)
        table = Table(["Record", "State", "Difference"], rows, {"Difference"}, len(own))
        blocks += [Fold(title, [table], is_open=len(own) <= UNFOLDED)] if own else []
    return blocks


def _largest(exceptions: list[Row]) -> list[Row]:
    """Currencies take turns at the places, since an amount in one says nothing of an amount in another."""
    by_size = sorted(exceptions, key=lambda row: -abs(row["delta_minor"] or 0))
    turns: defaultdict[str | None, Iterator[int]] = defaultdict(count)
    chosen = {row["key"] for row in sorted(by_size, key=lambda row: next(turns[row["currency"]]))[:ROWS_SHOWN]}
    return [row for row in by_size if row["key"] in chosen]


def _state_of(exception: Row, words: Wording) -> Text:
    if exception["status"] == "accepted":
        when = f" on {words.time(at)}" if (at := exception.get("accepted_at")) else ""
        return Text(f"Accepted by {exception['person'] or 'its owner'}{when}", note=exception["reason"] or "")
    note = f"with {plain(exception['owner'])}" if exception["status"] in OPEN else exception.get("cause") or ""
    return Text(STATUSES[exception["status"]], "warn", note)


def _rules(rules: list[Row], with_exceptions: set[str]) -> Table:
    rows: list[list[Cell]] = []
    for each in rules:
        note = " ".join(filter(None, [each.get("claim"), f"({_version_of(each)})"]))
        rows.append([Text(plain(each["rule"]), note=note), _result(each, each["rule"] in with_exceptions)])
    return Table(["Rule", "Result"], rows)


def _result(rule: Row, has_exceptions: bool) -> Text:
    if rule["result"] == "raised" and not has_exceptions:
        return RAISED_ELSEWHERE
    if rule["result"] in ("raised", "failed"):
        return RESULTS[rule["result"]]
    is_idle = rule["result"] == "not_evaluated" and rule["test"] == "deliveries"
    result = Text("That run took no delivery of it", "quiet") if is_idle else RESULTS[rule["result"]]
    return replace(result, tone="warn", note="Its earlier exceptions are listed above") if has_exceptions else result


def _version_of(rule: Row) -> str:
    return f"version {rule['version']}" + (f", agreed by {rule['agreed_by']}" if rule.get("agreed_by") else "")


def _sources(sources: list[Row]) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            plain(each["source"]),
            Text(each["delivery"] or "", note=_doubts_of_a_source(each)),
            _day(each["through"]) if each["through"] else Text("It has no date of its own", "warn"),
        ]
        for each in sources
    ]
    waivers = [
        Text(f"In {plain(each['source'])}, {one}", "warn") for each in sources for one in each.get("waivers", [])
    ]
    return [Table(["Source", "Last delivery", "Its date"], rows), *waivers] if rows else []


def _doubts_of_a_source(source: Row) -> str:
    packed = source.get("packed") and f"the sender gave no digest for {source['packed']:,} of its deliveries"
    return "; ".join(filter(None, [source["held"] and "held back", packed]))


def signed_statements(items: dict[str, list[Row]], signoff: Signoff, words: Wording) -> list[Section]:
    return [
        Section(
            f"The items of {plain(model)}, as signed",
            [
                Table(
                    ["Item", "Amount"],
                    [
                        [statement_line(row, signoff.grain[model]), words.figure(row["amount_minor"], row["currency"])]
                        for row in rows
                    ],
                    {"Amount"},
                    rows[0]["in_all"],
                )
            ],
        )
        for model, rows in items.items()
        if rows
    ]
