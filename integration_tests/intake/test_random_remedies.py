"""Random withdrawals, corrections, rereads and erasures, against an oracle that replays the surviving deliveries."""

import random
from dataclasses import dataclass, field

import pytest

from fault_hooks import compact_eagerly
from harness import column, dataset

MODES = {
    "changes": {},
    "snapshot": {"mode": "snapshot"},
    "groups": {"replaces_by": ["branch"]},
    "versions": {"version": "v"},
}
QUICK, LONG = (1, 8, 3), [(2, 16, 7), (3, 16, 7)]
WORD = {"by": "asha", "reason": "agreed"}


@dataclass
class Feed:
    name: str
    mode: str
    chance: random.Random
    units: str = "minor"
    id_type: str = "varchar"
    deliveries: dict = field(default_factory=dict)
    """Each by its number, with its rows by their ids."""
    withdrawn: set = field(default_factory=set)
    erased: set = field(default_factory=set)

    def declare(self, box, as_of=None):
        columns = [column("id", self.id_type), "branch", column("v", "integer"), column("email", personal=True)]
        amount = column("amount_minor", "bigint", header="amount", currency="INR", units=self.units)
        control = {"resource": "totals", "count": "n", "sums": ["amount_minor"]}
        box.feed(self.name, dataset("sales", [*columns, amount], controls=[control], **MODES[self.mode]))
        box.current(self.name, "sales", alias=self.name)
        earlier = f"crossfoot.current_version(source('{self.name}', 'sales'), as_of='2026-01-{as_of or 1:02}')"
        box.model(f"{self.name}_then", f"select * from {{{{ {earlier} }}}}", publish=True)

    def deliver(self, box, number, is_a_correction=False):
        """Few values, so that a delivery often repeats what a withdrawn one first brought."""
        rows = {}
        for id in self.chance.sample(range(1, 7), self.chance.randint(2, 5)):
            v = number // 2 if self.mode == "versions" else self.chance.randint(1, 2)
            rows[id] = ("xy"[id % 2], v, f"{self.name}.{id}.{v}@made-up.example", id * 10 + v)
        self.deliveries[number] = rows
        files = {
            "sales": [["id", "branch", "v", "email", "amount"], *([id, *row] for id, row in rows.items())],
            "totals": [["n", "amount"], [len(rows), sum(row[-1] for row in rows.values())]],
        }
        created = f"2026-01-{number:02}T{12 + is_a_correction}:{self.chance.randrange(60):02}:00Z"
        box.deliver(self.name, f"{number:03}", files, created=created)
        return rows

    def remedy(self, box, imported):
        """Returns what it did."""
        standing = sorted(imported - self.withdrawn)
        deeds = ["reread", *["withdraw"] * 3 * bool(standing), *["undo", "correct"] * 2 * bool(self.withdrawn)]
        deed = self.chance.choice(deeds)
        if deed == "reread":
            self.units, self.id_type = (
                self.chance.choice(["minor", "major"]),
                self.chance.choice(["varchar", "integer"]),
            )
            box.books.reread(self.name, **WORD)
            return deed
        number = self.chance.choice(standing if deed == "withdraw" else sorted(self.withdrawn))
        self.withdrawn ^= {number}
        if deed == "correct":
            self.deliver(box, number, is_a_correction=True)
            imported.discard(number)
        else:
            box.books.withdraw(self.name, f"{number:03}", undo=deed == "undo", **WORD)
        return deed

    def replayed(self, through=99):
        held = {}
        for rows in (rows for n, rows in sorted(self.deliveries.items()) if n not in self.withdrawn and n <= through):
            branches = {"snapshot": "xy", "groups": [row[0] for row in rows.values()]}.get(self.mode, ())
            held = {id: row for id, row in held.items() if row[0] not in branches} | rows
        scale = 100 if self.units == "major" else 1
        return [(id, None if id in self.erased else row[2], row[3] * scale) for id, row in sorted(held.items())]


def compare(box, feeds, days):
    for feed in feeds:
        for table, expected in ((feed.name, feed.replayed()), (f"{feed.name}_then", feed.replayed(days[feed.name]))):
            assert box.published(f"select id::integer, email, amount_minor from {table} order by 1") == expected, table
    holes = {(each.rule, each.subject["delivery"]) for each in box.books.exceptions()}
    assert holes == {(f"{feed.name}.deliveries", f"{number:03}") for feed in feeds for number in feed.withdrawn}


@pytest.mark.parametrize(
    "size",
    [pytest.param(QUICK, marks=pytest.mark.stories), *(pytest.param(s, marks=pytest.mark.soak) for s in LONG)],
    ids=str,
)
def test_the_release_is_what_the_surviving_deliveries_give(sandbox, size):
    seed, count, rounds = size
    sandbox.before = compact_eagerly if seed % 2 else None
    chance, done = random.Random(seed), set()
    feeds = [Feed(f"f{n}", [*MODES][n % len(MODES)], chance) for n in range(count)]
    for round in range(rounds):
        for feed in feeds:
            imported = {*feed.deliveries}
            for _ in range(chance.randint(1, 2) if round else 0):
                done.add(feed.remedy(sandbox, imported))
            for _ in range(chance.randint(0, 2) if round else 4):
                feed.deliver(sandbox, len(feed.deliveries) + 1)
        days = {feed.name: chance.randint(1, len(feed.deliveries)) for feed in feeds}
        for feed in feeds:
            feed.declare(sandbox, days[feed.name])
        sandbox.publish().ok()
        compare(sandbox, feeds, days)
        if round % 3 == 0:
            feed = chance.choice([each for each in feeds if each.replayed()])
            feed.erased.add(id := chance.choice(feed.replayed())[0])
            sandbox.ask("erase", f"{feed.name}.sales", "--key", f"id={id}", "--by", "asha", "--reason", "asked")
            compare(sandbox, feeds, days)
    assert done == {"withdraw", "undo", "correct", "reread"}
    assert sandbox.ask("verify")["ok"]
