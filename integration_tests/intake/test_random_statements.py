"""Random statements against their banks' books: the release is the truth, or a run blocks on a fault that is there."""

import itertools
import random

import pytest

from harness import as_csv, column, dataset
from history_banks import STYLES, Bank

QUICK, LONG = (1, 8, 1), [(2, 24, 4), (3, 24, 4)]
FAULTS = ["late", "reworded", "lost line", "another account"]
CAUSES = {"BALANCE_BREAK", "OVERLAP_MISMATCH", "CONTROL_MISMATCH", "VERSION_CONFLICT"}


def declare(box, feed, bank):
    def amount(name):
        return column(f"{name}_minor", "bigint", header=name, currency_column="currency", units="major")

    pair = {"resource": "balances", "sums": ["amount_minor"], "opening": "opening", "closing": "closing"}
    settings = {"opening and closing": {"controls": [pair]}, "none": {}}.get(
        bank.balances, {"balance": {"column": "balance_minor", "of": "amount_minor"}}
    )
    columns = [column("date", "date"), "details", "currency", amount("amount"), amount("balance")]
    key = ["date", "details", "currency", "amount_minor"]
    box.feed(feed, dataset(feed, columns, key=key, occurrence=True, **settings))


def draft(box, feed, bank):
    """Declare it as a user would who answers nothing and edits nothing."""
    sample = box.write(f"samples/{feed}.csv", as_csv(bank.file(bank.downloads[0])))
    said = box.ask("add", sample, "--feed", feed, "--dataset", feed)
    assert (said["problems"], said["questions"]) == ([], []), said


def deliver(box, banks):
    for feed, bank in banks.items():
        for download in bank.delivered():
            files = {feed: bank.file(download)}
            if bank.balances == "opening and closing":
                files["balances"] = bank.control(download)
            box.deliver(feed, download.name, files, created=f"2026-09-01T10:{download.number:02}:00Z")


def publish_the_truth(box, banks):
    deliver(box, banks)
    box.publish().ok()
    found = {feed: {} for feed in banks}
    for feed, currency, *figures in box.published("from totals"):
        found[feed][currency] = tuple(figures)
    assert found == {feed: bank.truth() for feed, bank in banks.items()}


@pytest.mark.parametrize(
    "size",
    [pytest.param(QUICK, marks=pytest.mark.stories), *(pytest.param(size, marks=pytest.mark.soak) for size in LONG)],
    ids=str,
)
def test_the_release_is_the_truth_or_the_cause_is_there(sandbox, size):
    seed, count, rounds = size
    chance, banks = random.Random(seed), {}
    for number, style in zip(range(count), itertools.cycle(STYLES)):
        bank = banks[f"bank{number}"] = Bank(chance, *style, chance.choice([["USD"], ["USD", "JPY", "KWD"]]))
        bank.download()
        is_drafted = bank.balances != "opening and closing" and (number == 1 or number >= len(STYLES) * 2)
        (draft if is_drafted else declare)(sandbox, f"bank{number}", bank)
        bank.send_some()
    totals = (
        f"select '{feed}' as feed, currency, count(*), sum(amount_minor), sum(least(amount_minor, 0)) "
        f"from {{{{ crossfoot.current_version(source('{feed}', '{feed}')) }}}} group by currency"
        for feed in banks
    )
    sandbox.model("totals", " union all ".join(totals), publish=True)
    publish_the_truth(sandbox, banks)

    for turn in range(rounds):
        for number, bank in enumerate(banks.values()):
            bank.send_some()
            bank.go_wrong(FAULTS[(number + number // len(FAULTS) + turn) % len(FAULTS)])
        deliver(sandbox, banks)
        run_id = sandbox.publish().json["run_id"]
        found = {*sandbox.evidence(f"select feed, delivery, code from failures where run_id = '{run_id}'")}
        last = {feed: bank.downloads[-1] for feed, bank in banks.items()}
        pauses = found & {(feed, each.name, "SEQUENCE_GAP") for feed, each in last.items() if each.follows_a_pause}
        found -= pauses
        sandbox.waive(pauses)
        faulty = {feed: each for feed, each in last.items() if each.fault}
        assert {(feed, name) for feed, name, _ in found} == {(feed, each.name) for feed, each in faulty.items()}
        assert {code for *_, code in found} <= CAUSES

        sandbox.waive([(feed, each.name, "BALANCE_BREAK") for feed, each in faulty.items() if each.fault == "gap"])
        for download in faulty.values():
            download.written = download.lines
        publish_the_truth(sandbox, banks)

        late = [(feed, bank.withheld.name, "DELIVERY_OUT_OF_ORDER") for feed, bank in banks.items() if bank.withheld]
        for bank in banks.values():
            bank.withheld = None
        deliver(sandbox, banks)
        sandbox.waive(late)
        publish_the_truth(sandbox, banks)
