"""Random deliveries, changes of code, decisions and sign-offs, with the record held to an oracle after every run."""

import random
from collections import Counter

import pytest

from crossfoot.declarations.feeds import Feed
from crossfoot.exceptions.decisions import Decision, decide
from crossfoot.failures import RefusedError
from crossfoot.ledger.ledger import for_writing
from crossfoot.positions.periods import Period
from crossfoot.positions.signoff import list_signoffs, sign
from crossfoot.project.project import Project
from evidence_oracle import Books
from harness import column, dataset, money

SIDES = ("ours", "theirs")
IDS = "abcde"
MONTH = Period.parse("2026-09")


def declare(box, name, books):
    for side in SIDES:
        box.feed(f"{name}_{side}", dataset("lines", ["id", column("day", "date"), money(), "note"]))
        rows = f"select * from {{{{ crossfoot.current_version(source('{name}_{side}', 'lines')) }}}}"
        hidden = ", ".join(repr(id) for id in ["", *sorted(books.hidden)])
        box.model(f"{name}_{side}_compared", f"{rows} where id not in ({hidden})")
    box.current(f"{name}_ours", "lines", name, position={"domain": name, "date": "day", "sums": ["amount_minor"]})
    arguments = {"compare_to": f"ref('{name}_theirs_compared')", "key": ["id"], "columns": ["amount_minor"]}
    config = {
        "severity": "warn",
        "meta": {"crossfoot": {"owner": "lead", "domain": f"{name}_rules", "version": books.version}},
    }
    test = {"crossfoot.records_match": {"name": f"{name}_{books.renames}", "arguments": arguments, "config": config}}
    box.write(f"models/{name}_rule.yml", {"models": [{"name": f"{name}_ours_compared", "data_tests": [test]}]})


def change(box, name, books, day, chance):
    """One day's deliveries and changes of code."""
    books.is_held = bool(day) and chance.random() < 0.15
    for side in SIDES[: 1 if books.is_held else 2]:
        rows, other = getattr(books, side), getattr(books, SIDES[side == "ours"])
        if day and chance.random() < 0.45:
            continue
        sent = {}
        for id in chance.sample(IDS, 1 if day else 4):
            amounts = [chance.randint(1, 3), *(each[id][0] for each in (rows, other, other) if id in each)]
            sent[id] = (chance.choice(amounts), f"note {day}")
        rows.update(sent)
        lines = [[id, "2026-09-14", f"0.0{amount}", note] for id, (amount, note) in sent.items()]
        box.deliver(f"{name}_{side}", f"d{day}", {"lines": [["id", "day", "amount", "note"], *lines]})
    code = chance.choice(["", "", "", "filter", "rename", "version"]) if day else ""
    books.hidden ^= {chance.choice(IDS)} if code == "filter" else set()
    books.renames += code == "rename"
    books.version += code == "version"
    declare(box, name, books)


def act(ledger, name, books, run_ids, chance):
    """People decide and sign. Returns what came of the signing."""
    roles = ledger.engine.project.roles()
    for row in ledger.rows("from exceptions where domain = ? and status = 'open' order by key", f"{name}_rules"):
        if action := chance.choice([None, "accept", "accept", "acknowledge"]):
            decide(ledger, roles, "Lena", [Decision(row["key"], action, "agreed")])
            books.exceptions[row["rule_version"], row["subject"]["id"]] = {"accept": "accepted"}.get(
                action, "acknowledged"
            )
    feeds = [
        Feed(name=f"{name}_{side}", deliveries=f"deliveries/{name}_{side}", timezone="UTC", datasets=[])
        for side in SIDES
    ]
    for _ in range(chance.choice([0, 1, 2])):
        run, reason = chance.randrange(max(0, len(run_ids) - 2), len(run_ids)), chance.choice([None, "asked"])
        try:
            signed = sign(ledger, feeds, roles, name, MONTH, "Lena", run_ids[run], reason)
            outcome = "again" if signed["already_signed"] else "signed"
        except RefusedError as refusal:
            outcome = (
                "moved"
                if "has moved since" in str(refusal)
                else "incomplete"
                if "was held" in str(refusal)
                else refusal
            )
        assert outcome == books.sign(run, bool(reason)), name
        if outcome == "signed":
            listed = {each["subject"]["id"]: each["status"] for each in signed["exceptions"]}
            assert listed == {id: status for (_, id), status in books.signoffs[-1][1].items()}, name
        yield outcome


def compare(ledger, name, books, run_id):
    domain = f"{name}_rules"
    found = ledger.rows("from exceptions where domain = ?", domain)
    assert {(row["rule_version"], row["subject"]["id"]): row["status"] for row in found} == books.exceptions, name
    stakes = ledger.rows("from exception_totals where run_id = ? and domain = ?", run_id, domain)
    assert sum(row["value_minor"] for row in stakes) == books.at_stake(), name
    assert [each["status"] for each in list_signoffs(ledger, name)] == books.signoff_statuses(), name


@pytest.mark.parametrize(
    ("seed", "pairs", "days"),
    [pytest.param(1, 6, 6, marks=pytest.mark.stories), pytest.param(2, 10, 12, marks=pytest.mark.soak)],
)
def test_the_record_agrees_with_the_oracle(sandbox, seed, pairs, days):
    chance, everyones = random.Random(seed), {f"books{number}": Books() for number in range(pairs)}
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    run_ids, seen = [], Counter()
    for day in range(days):
        for name, books in everyones.items():
            change(sandbox, name, books, day, chance)
            books.publish()
        held = [f"--hold={name}_theirs" for name, books in everyones.items() if books.is_held]
        run_ids.append(sandbox.publish(*held).ok().json["run_id"])
        with for_writing(Project(sandbox.root)) as ledger:
            for name, books in everyones.items():
                compare(ledger, name, books, run_ids[-1])
                seen.update([*books.exceptions.values(), *books.signoff_statuses()])
                seen.update(act(ledger, name, books, run_ids, chance))
    endings = {"resolved_at_source", "superseded", "accepted", "restated", "records_changed", "moved", "again"}
    assert endings <= seen.keys()
    assert sandbox.ask("verify")["ok"]
