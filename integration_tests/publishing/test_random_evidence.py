"""Random deliveries, changes of code, decisions and sign-offs, with the record held to an oracle after every run."""

import random
from collections import Counter

import pytest

from crossfoot.base.failures import RefusedError
from crossfoot.ledger.exceptions import STATUSES
from evidence_oracle import Oracle
from fault_hooks import compact_eagerly
from harness import column, dataset, money

SIDES = ("ours", "theirs")
IDS = "abcde"
REFUSALS = {"has moved since": "moved", "was held": "incomplete"}


def declare(box, name, oracle):
    for side in SIDES:
        box.feed(f"{name}_{side}", dataset("lines", ["id", column("day", "date"), money(), "note"]))
        rows = f"select * from {{{{ crossfoot.current_version(source('{name}_{side}', 'lines')) }}}}"
        hidden = ", ".join(repr(id) for id in ["", *sorted(oracle.hidden)])
        box.model(f"{name}_{side}_compared", f"{rows} where id not in ({hidden})")
    box.current(f"{name}_ours", "lines", name, position={"domain": name, "date": "day", "sums": ["amount_minor"]})
    arguments = {"compare_to": f"ref('{name}_theirs_compared')", "key": ["id"], "columns": ["amount_minor"]}
    config = {
        "severity": "warn",
        "meta": {"crossfoot": {"owner": "lead", "domain": f"{name}_rules", "version": oracle.version}},
    }
    test = {"crossfoot.records_match": {"name": f"{name}_{oracle.renames}", "arguments": arguments, "config": config}}
    box.write(f"models/{name}_rule.yml", {"models": [{"name": f"{name}_ours_compared", "data_tests": [test]}]})


def change(box, name, oracle, day, chance):
    """One day's deliveries and changes of code."""
    oracle.is_held = bool(day) and chance.random() < 0.15
    for side in SIDES[: 1 if oracle.is_held else 2]:
        rows, other = getattr(oracle, side), getattr(oracle, SIDES[side == "ours"])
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
    oracle.hidden ^= {chance.choice(IDS)} if code == "filter" else set()
    oracle.renames += code == "rename"
    oracle.version += code == "version"
    declare(box, name, oracle)


def act(books, name, oracle, run_ids, chance):
    """People decide and sign. Returns what came of the signing."""
    for found in sorted(books.exceptions(domain=f"{name}_rules", status="open"), key=lambda found: found.key):
        if status := chance.choice([None, "accepted", "accepted", "acknowledged"]):
            (books.accept if status == "accepted" else books.acknowledge)(found.key, by="Lena", reason="agreed")
            oracle.exceptions[found.rule_version, found.subject["id"]] = status
    for _ in range(chance.choice([0, 1, 2])):
        run, reason = chance.randrange(max(0, len(run_ids) - 2), len(run_ids)), chance.choice([None, "asked"])
        try:
            signed = books.signoff(name, "2026-09", by="Lena", run=run_ids[run], reason=reason)
            outcome = "again" if signed.already_signed else "signed"
        except RefusedError as refusal:
            outcome = next((why for words, why in REFUSALS.items() if words in str(refusal)), refusal)
        assert outcome == oracle.sign(run, bool(reason)), name
        if outcome == "signed":
            listed = {each.subject["id"]: each.status for each in signed.exceptions}
            assert listed == {id: status for (_, id), status in oracle.signoffs[-1][1].items()}, name
        yield outcome


def compare(box, name, oracle, run_id):
    domain = f"{name}_rules"
    found = box.books.exceptions(domain=domain, status=STATUSES)
    assert {(each.rule_version, each.subject["id"]): each.status for each in found} == oracle.exceptions, name
    stakes = box.evidence(f"select value_minor from exception_totals where run_id = '{run_id}' and domain = '{domain}'")
    assert sum(value for (value,) in stakes) == oracle.at_stake(), name
    assert [each.status for each in box.books.signoffs(name)] == oracle.signoff_statuses(), name


@pytest.mark.parametrize(
    ("seed", "pairs", "days"),
    [pytest.param(1, 6, 6, marks=pytest.mark.stories), pytest.param(2, 10, 12, marks=pytest.mark.soak)],
)
def test_the_record_agrees_with_the_oracle(sandbox, seed, pairs, days):
    chance, everyones = random.Random(seed), {f"books{number}": Oracle() for number in range(pairs)}
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    sandbox.before = compact_eagerly if seed % 2 else None
    run_ids, seen = [], Counter()
    for day in range(days):
        for name, oracle in everyones.items():
            change(sandbox, name, oracle, day, chance)
            oracle.publish()
        held = [f"--hold={name}_theirs" for name, oracle in everyones.items() if oracle.is_held]
        run_ids.append(sandbox.publish(*held).ok().json["run_id"])
        for name, oracle in everyones.items():
            compare(sandbox, name, oracle, run_ids[-1])
            seen.update([*oracle.exceptions.values(), *oracle.signoff_statuses()])
            seen.update(act(sandbox.books, name, oracle, run_ids, chance))
    endings = {"resolved_at_source", "superseded", "accepted", "restated", "records_changed", "moved", "again"}
    assert endings <= seen.keys()
    assert sandbox.ask("verify")["ok"]
