"""Random senders, careless now and then, and an operator who clears what they block."""

import itertools
import random
from dataclasses import dataclass, field, replace

from history_oracle import BROKEN, UNREADABLE, Declaration, Delivery, Feed, Row, place, totals

# Chosen so that a careless join of the parts would confuse some keys.
IDS, PARTS = ["1", "01", "1-", "a", "A", "1:1|1", "o'x", "b"], ["2", "-2", "1|1:2"]
BRANCHES, NOTES = ["x", "y", "z"], [None, "n", "m"]
SHAPES = list(
    itertools.product(["changes", "snapshot", "replaces_by"], [True, False], ["single", "compound", "optional"])
)
MISHAPS = [
    *BROKEN, *UNREADABLE, "no manifest", "no key", "twice", "older version", "same version", "empty", "wrong total",
    "extra total", "lost total", "replay", "old file", "dated earlier", "sequence gap", "sequence back",
    "changed since", "late", "late", "late", "late",
]  # fmt: skip
ALLOWABLE = {"DELIVERY_OUT_OF_ORDER", "SEQUENCE_GAP", "ROW_COUNT_OUT_OF_BAND", "EMPTY_DATASET"}


class Sender:
    def __init__(self, chance, mode, versioned, key):
        self.chance = chance
        scopes = chance.choice([(), (), ("delivery",), ("position",), ("delivery", "position")])
        band = chance.choice([None, None, None, (2, 6)])
        self.feed = Feed(Declaration(key, versioned, mode, scopes, chance.random() < 0.3, band))
        self.is_dated, self.is_numbered = chance.random() < 0.4, chance.random() < 0.4
        # From 8, so that d10 has to come after d8. The odd numbers are for deliveries that come late.
        self.numbers = itertools.count(8, 2)
        self.used = set()

    def send(self, mishap=None, name=None):
        """Put a delivery in the feed's folder, which would follow the sound ones so far but for the mishap."""
        chance, feed = self.chance, self.feed
        known = feed.judge(name).replica
        if mishap == "changed since" and (there := [d for d in feed.replica.imported if d.name in feed.folders]):
            victim = chance.choice(there)
            feed.folders[victim.name] = replace(victim, rows=[*victim.rows, self._new_row()])
            return
        gaps = [f"d{place(each.name)[1] + 1}" for each in feed.replica.imported[:-1] if place(each.name)[1] % 2 == 0]
        if mishap == "late" and (
            free := [gap for gap in gaps if gap not in {*feed.folders, *feed.skipped, *self.used}]
        ):
            name = chance.choice(free)
        name = name or f"d{next(self.numbers)}"
        self.used.add(name)
        while known.imported and place(known.imported[-1].name) > place(name):
            known = known.before
        earlier = [d.sequence for d in (*known.imported, *feed.folders.values()) if place(d.name) < place(name)]
        step = {"sequence gap": 3, "sequence back": -1, "replay": 0}.get(mishap, 1)
        created = place(name)[1] - 5 * (mishap == "dated earlier")
        sequence = max(filter(None, earlier), default=10) + step
        if place(name)[1] % 2:
            created, sequence = known.imported[-1].created, None
        delivery = Delivery(
            name,
            self._spoil(self._rows(known), mishap, known),
            {},
            created if self.is_dated else None,
            sequence if self.is_numbered else None,
            mishap if mishap in (*BROKEN, *UNREADABLE, "no manifest") else None,
            mishap in ("dated earlier", "sequence back"),
        )
        after = known.next()
        after.apply(feed.declared, delivery)
        for scope in feed.declared.scopes:
            delivery.claims[scope] = totals(delivery.rows if scope == "delivery" else after.current().values())
        self._misstate(delivery.claims, mishap)
        feed.folders[name] = delivery

    def _new_row(self):
        chance, declared = self.chance, self.feed.declared
        parts = {"single": [None], "compound": PARTS, "optional": [None, None, *PARTS]}[declared.key]
        branch = chance.choice(BRANCHES + [None] * (declared.mode != "replaces_by"))
        version = chance.randint(1, 3) if declared.versioned else None
        amount = chance.choice([0, 100, chance.randint(-5000, 10**12)])
        return Row(chance.choice(IDS), chance.choice(parts), version, branch, amount, chance.choice(NOTES))

    def _rows(self, known):
        chance, declared = self.chance, self.feed.declared
        rows = {}
        for key, history in known.versions.items():
            last = history[-1]
            if chance.random() < (0.3 if last.deleted else 0.85 if declared.mode == "snapshot" else 0.5):
                row = last.row
                if chance.random() < 0.35:
                    # Going back to an earlier content is a change like any other.
                    row = chance.choice([self._new_row(), history[0].row, row])._replace(id=row.id, part=row.part)
                    row = row._replace(version=last.number + chance.randint(1, 2) if declared.versioned else None)
                elif last.predates_note and row.note is None:
                    row = row._replace(note=chance.choice(NOTES))
                rows[key] = row
        for _ in range(chance.randint(0, 2) if rows else 4):
            row = self._new_row()
            if declared.key_of(row) not in known.versions:
                rows[declared.key_of(row)] = row
        found = list(rows.values()) or [history[-1].row for history in known.versions.values()]
        return chance.sample(found, len(found))

    def _spoil(self, rows, mishap, known):
        chance, declared = self.chance, self.feed.declared
        if mishap in ("replay", "old file") and known.imported:
            return list((known.imported[-1] if mishap == "replay" else chance.choice(known.imported)).rows)
        if mishap in ("older version", "same version") and known.versions and declared.versioned:
            key, history = chance.choice(list(known.versions.items()))
            row = history[-1].row
            row = row._replace(version=row.version - 1) if mishap == "older version" else row._replace(amount=7)
            return [*(other for other in rows if declared.key_of(other) != key), row]
        if mishap == "no key":
            return [*rows, self._new_row()._replace(**{chance.choice(["id", "id", "part", "version"]): None})]
        if mishap == "twice":
            return [*rows, rows[0]._replace(amount=chance.choice([rows[0].amount, 7]))]
        return [] if mishap == "empty" else rows

    def _misstate(self, claims, mishap):
        claimed = self.chance.choice(list(claims.values()) or [{}])
        branch = self.chance.choice(list(claimed) or ["w"])
        count, amount = claimed.get(branch, (1, 0))
        if mishap == "wrong total":
            claimed[branch] = self.chance.choice([(count + 1, amount), (count, amount - 1)])
        elif mishap == "extra total":
            claimed["w"] = (1, 100)
        elif mishap == "lost total":
            claimed.pop(branch, None)


@dataclass
class Run:
    feeds: dict
    hold: set = field(default_factory=set)
    through: dict = field(default_factory=dict)
    waivers: list = field(default_factory=list)
    """Each is a feed, a delivery, and the code to allow or None to skip it. They come before the run."""

    def verdicts(self):
        return {name: feed.judge(self.through.get(name)) for name, feed in self.feeds.items() if name not in self.hold}


def _clear(chance, run, name, sender):
    """Take one way out after another until the feed would pass."""
    feed = sender.feed
    while name not in run.hold and (verdict := feed.judge(run.through.get(name))).codes:
        if verdict.late and (
            verdict.delivery == verdict.late or verdict.delivery not in (d.name for d in feed.pending())
        ):
            # It cannot be let in, or what follows it no longer holds.
            feed.skipped.add(verdict.late)
            run.waivers.append((name, verdict.late, None))
            continue
        bad, ways = feed.folders[verdict.delivery], ["skip", "skip", "hold"]
        sound = [d.name for d in feed.pending() if place(d.name) < place(bad.name)]
        if verdict.codes == {"DELIVERY_CHANGED"}:
            ways += ["archive"]
        elif all(waiver[:2] != (name, bad.name) for waiver in run.waivers):
            ways += ["send again"] * 3 + ["through"] * 2 * bool(sound)
        if verdict.codes & ALLOWABLE and not bad.damage and not bad.is_mislabelled:
            ways += ["allow"] * 8
        match chance.choice(ways):
            case "hold":
                run.hold.add(name)
            case "through":
                run.through[name] = sound[-1]
            case "archive":
                del feed.folders[bad.name]
            case "send again":
                del feed.folders[bad.name]
                sender.send(name=bad.name)
            case "skip":
                feed.skipped.add(bad.name)
                run.waivers.append((name, bad.name, None))
            case "allow":
                code = min(verdict.codes & ALLOWABLE)
                feed.allowed.add((bad.exact_bytes, code))
                run.waivers.append((name, bad.name, code))


def runs(seed, feeds, rounds):
    """Each round brings deliveries, a run that takes all of them, and one after the operator has cleared the way."""
    chance = random.Random(seed)
    shapes = chance.sample(SHAPES, len(SHAPES))
    senders = {f"f{number}": Sender(chance, *shapes[number % len(shapes)]) for number in range(feeds)}
    everything = {name: sender.feed for name, sender in senders.items()}
    mishaps = itertools.cycle(chance.sample(MISHAPS, len(MISHAPS)))
    for round in range(rounds):
        for sender in senders.values():
            sender.feed.declared.has_note |= chance.random() < (0.5 if round else 0.2)
            for _ in range(chance.choice([0, 1, 2, 3, 4, 5])):
                sender.send(next(mishaps) if round and chance.random() < 0.35 else None)
        if round:
            yield from _committed(Run(everything))
        cleared = Run(everything)
        for name, sender in senders.items():
            _clear(chance, cleared, name, sender)
        yield from _committed(cleared)


def _committed(run):
    yield run
    verdicts = run.verdicts()
    if not any(verdict.codes for verdict in verdicts.values()):
        for name, verdict in verdicts.items():
            run.feeds[name].replica = verdict.replica
