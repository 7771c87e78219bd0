"""Made-up bank lines and book lines, with the truth about which belong together.

Of the true groups, 84% are one to one and 65% share a run of 7 to 12 digits. Most larger groups repeat one
amount, and a few split it. Payees and their amounts are much repeated, and 2% of the lines are on one side only.
"""

import csv
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import accumulate, product
from pathlib import Path
from typing import NamedTuple

FIRST_DAY = date(2025, 1, 1)
LAGS = {-1: 3, 0: 45, 1: 28, 2: 12, 3: 8, 4: 3, 5: 1}
SHAPES = {"one to one": 82, "repeated": 12, "split": 4, "bank only": 1, "books only": 1}
ROUND_AMOUNTS = [500, 1000, 2000, 2500, 5000, 7500, 10000, 15000, 20000, 25000, 50000, 100000]
SYLLABLES = [
    "al",
    "bar",
    "cor",
    "den",
    "el",
    "fen",
    "gal",
    "har",
    "ist",
    "jor",
    "kel",
    "lin",
    "mor",
    "nor",
    "os",
    "pen",
]
NAMES = ["".join(parts) for parts in product(SYLLABLES, repeat=4)]


class Item(NamedTuple):
    id: str
    day: date
    amount_minor: int
    narrative: str
    group: int
    payee: str
    """Empty where its narrative does not name one."""
    has_reference: bool


@dataclass
class Books:
    bank: list[Item] = field(default_factory=list)
    books: list[Item] = field(default_factory=list)

    def write(self, folder: Path) -> None:
        for name, items in (("bank", self.bank), ("books", self.books)):
            with (folder / f"{name}.csv").open("w", newline="") as file:
                csv.writer(file).writerows([Item._fields[:4], *(item[:4] for item in items)])

    def groups(self) -> list[list[Item]]:
        found = defaultdict(list)
        for item in (*self.bank, *self.books):
            found[item.group].append(item)
        return [items for items in found.values() if len(items) > 1]


def generate(seed: int, size: int, days: int = 365) -> Books:
    """About `size` lines a side."""
    chance, made = random.Random(seed), Books()
    payees = chance.sample(NAMES, min(max(size // 10, 5), len(NAMES)))
    # A few payees have most of the lines.
    weights = list(accumulate(1 / place**0.8 for place in range(1, len(payees) + 1)))
    usual = {name: [_amount(chance) for _ in range(3)] for name in payees}
    group = 0
    while len(made.bank) < size:
        group += 1
        (payee,) = chance.choices(payees, cum_weights=weights)
        amount = chance.choice(usual[payee]) if chance.random() < 0.5 else _amount(chance)
        _add_group(made, chance, group, payee, amount, FIRST_DAY + timedelta(chance.randrange(days)))
    return made


def _amount(chance: random.Random) -> int:
    size = chance.choice(ROUND_AMOUNTS) if chance.random() < 0.25 else 100 + int(chance.lognormvariate(9, 1.3))
    return chance.choice([1, -1, -1]) * size


def _add_group(made: Books, chance: random.Random, group: int, payee: str, amount: int, day: date) -> None:
    (shape,), (lag,) = (
        chance.choices(list(SHAPES), list(SHAPES.values())),
        chance.choices(list(LAGS), list(LAGS.values())),
    )
    parts = [_amount(chance) for _ in range(chance.randint(2, 4))]
    parts = [abs(part) if amount > 0 else -abs(part) for part in parts]
    copies = [amount] * chance.choice([2, 2, 2, 3, 4])
    on_bank, in_books = {
        "one to one": ([amount], [amount]),
        "repeated": (copies, copies),
        "split": ([sum(parts)], parts),
        "bank only": ([amount], []),
        "books only": ([], [amount]),
    }[shape]
    digits = chance.randint(7, 12)
    number = str(chance.randrange(10 ** (digits - 1), 10**digits)) if chance.random() < 0.65 else ""
    named = payee if chance.random() < 0.85 else ""
    # Each side also has numbers of its own, which the other never shows.
    trace = f" T{chance.randrange(10**13, 10**14)}" if chance.random() < 0.3 else ""
    said = chance.choice(
        ["FPS {0} {1}", "NEFT/{1}/{0}", "CARD {0} REF{1}", "{0} LTD 000{1}"] if number else ["POS {0}"]
    )
    journal = f" JE{chance.randrange(10**4, 10**5)}" if chance.random() < 0.3 else ""
    written = chance.choice([f"inv {number}", f"#{number[:3]}-{number[3:]}", f"ref. {number}"]) if number else ""
    for each in on_bank:
        narrative = said.format(payee.upper(), number) + trace
        made.bank.append(Item(f"b{len(made.bank)}", day + timedelta(lag), each, narrative, group, payee, bool(number)))
    for each in in_books:
        narrative = f"{named.title() or 'Entry'} {written}{journal}".strip()
        made.books.append(Item(f"c{len(made.books)}", day, each, narrative, group, named, bool(number)))


def provable(made: Books) -> set[str]:
    """The items that a careful person could match: by a reference, or where no look-alike lies within five days."""
    nearby: dict[tuple[int, date], list[Item]] = defaultdict(list)
    for item in (*made.bank, *made.books):
        if not item.has_reference:
            nearby[item.amount_minor, item.day].append(item)

    def look_alikes(item: Item, payee: str) -> Iterator[Item]:
        near = (
            other for days in range(-5, 6) for other in nearby.get((item.amount_minor, item.day + timedelta(days)), [])
        )
        return (other for other in near if other.group != item.group and (not payee or other.payee in ("", payee)))

    found = set()
    for items in made.groups():
        payee = min(item.payee for item in items)
        is_a_nameless_split = not payee and len({item.amount_minor for item in items}) > 1
        if items[0].has_reference or not (is_a_nameless_split or any(any(look_alikes(each, payee)) for each in items)):
            found |= {item.id for item in items}
    return found


def score(made: Books, matches: Iterable[Iterable[str]]) -> tuple[float, float, float]:
    """The shares that are rightly matched: of the provable items, of all true ones, and of all that were matched.

    A match is right if each true group's part of it balances, so any two of a group of equal items may be paired.
    """
    items = {item.id: item for item in (*made.bank, *made.books)}
    right: set[str] = set()
    matched = 0
    for match in map(list, matches):
        sums: dict[int, int] = defaultdict(int)
        for name in match:
            sums[items[name].group] += items[name].amount_minor * (1 if name[0] == "b" else -1)
        matched += len(match)
        right |= set() if any(sums.values()) else set(match)
    could = provable(made)
    return len(right & could) / len(could), len(right) / sum(map(len, made.groups())), len(right) / max(matched, 1)
