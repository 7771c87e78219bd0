"""What a feed's deliveries should come to, worked out one row at a time. It shares no code with Crossfoot."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

# What each kind of damage is, whatever the rows hold. The first are met before the order is looked at.
BROKEN = {"digest": "DIGEST_MISMATCH", "lost file": "FILE_MISSING", "cut manifest": "MANIFEST_INVALID"}
UNREADABLE = {"row count": "ROW_COUNT_MISMATCH", "lost column": "SCHEMA_MISMATCH", "fraction": "VALUE_INVALID"}


OUT_OF_ORDER = {"DELIVERY_OUT_OF_ORDER"}


class Row(NamedTuple):
    id: str | None
    part: str | None
    version: int | None
    branch: str | None
    amount: int
    note: str | None


class Version(NamedTuple):
    row: Row
    number: int
    deleted: bool
    delivery: str
    predates_note: bool
    change: str


@dataclass
class Declaration:
    key: str
    """single, compound or optional"""
    versioned: bool
    mode: str
    """changes, snapshot or replaces_by"""
    scopes: tuple
    allow_empty: bool
    band: tuple | None
    has_note: bool = False

    def key_of(self, row):
        return (row.id,) if self.key == "single" else (row.id, row.part)

    def can_place(self, row):
        needed = [row.id, *[row.part] * (self.key == "compound"), *[row.version] * self.versioned]
        return None not in [*needed, *[row.branch] * (self.mode == "replaces_by")]


@dataclass
class Delivery:
    name: str
    rows: list
    claims: dict
    """For each scope of control, each branch's count and sum."""
    created: int | None
    sequence: int | None
    damage: str | None = None
    is_mislabelled: bool = False
    """Its `created` or `sequence` is not its true one."""

    @property
    def exact_bytes(self):
        return repr(self)


def place(name):
    return name[0], int(name[1:])


def rows_read(declared, delivery):
    if delivery.created is None and delivery.sequence is None:
        return Counter(row if declared.has_note else row[:-1] for row in delivery.rows)
    return None


def totals(rows):
    counts, sums = Counter(row.branch for row in rows), Counter()
    for row in rows:
        sums[row.branch] += row.amount
    return {branch: (count, sums[branch]) for branch, count in counts.items()}


@dataclass
class Replica:
    versions: dict = field(default_factory=dict)
    imported: list = field(default_factory=list)
    lacked_note: bool = False
    """Whether some version was stored before the note was declared."""
    before: "Replica | None" = None
    """As it stood before the last delivery."""
    rows_read: Counter | None = None

    def next(self):
        versions = {key: list(history) for key, history in self.versions.items()}
        return Replica(versions, list(self.imported), self.lacked_note, self)

    def current(self):
        return {key: history[-1].row for key, history in self.versions.items() if not history[-1].deleted}

    def size(self):
        return sum(map(len, self.versions.values()))

    def apply(self, declared, delivery):
        """Add the delivery's versions, right or wrong, and return the codes of those that are wrong."""
        codes, before = set(), self.current()
        rows = {declared.key_of(row): row for row in delivery.rows if declared.can_place(row)}
        for key, row in rows.items():
            codes |= self._receive(declared, key, row if declared.has_note else row._replace(note=None), delivery.name)
        replaced = {row.branch for row in rows.values()} if declared.mode == "replaces_by" else ()
        for key, row in before.items():
            if key not in rows and (declared.mode == "snapshot" or row.branch in replaced):
                last = self.versions[key][-1]
                number = last.number + (not declared.versioned)
                self.versions[key].append(Version(row, number, True, delivery.name, self.lacked_note, "deleted"))
        self.imported.append(delivery)
        self.rows_read = rows_read(declared, delivery)
        return codes

    def _receive(self, declared, key, row, name):
        history = self.versions.setdefault(key, [])
        last = history[-1] if history else None
        if last and not last.deleted and last.row == row:
            return set()
        same = bool(last) and last.row in (row, row._replace(note=None) if last.predates_note else row)
        change = "new" if not last else "returned" if last.deleted else "filled" if same else "changed"
        number = row.version if declared.versioned else (last.number if last else 0) + (change != "filled")
        self.lacked_note |= not declared.has_note
        history.append(Version(row, number, False, name, not declared.has_note, change))
        if declared.versioned and last and number < last.number:
            return {"VERSION_REGRESSION"}
        if declared.versioned and last and number == last.number and not same:
            return {"VERSION_CONFLICT"}
        return set()


@dataclass
class Verdict:
    replica: Replica
    """With every sound delivery before the first bad one."""
    delivery: str | None = None
    codes: set = field(default_factory=set)
    added: int = 0
    late: str | None = None
    """The first delivery that goes before an imported one."""

    @property
    def is_exact(self):
        """Rows that cannot be placed leave positions, deletions and versions undefined, so more may be found."""
        return not self.codes & {"KEY_MISSING", "DUPLICATE_KEY"}


@dataclass
class Feed:
    declared: Declaration
    replica: Replica = field(default_factory=Replica)
    folders: dict = field(default_factory=dict)
    skipped: set = field(default_factory=set)
    allowed: set = field(default_factory=set)

    def pending(self, through=None):
        done = self.skipped | {delivery.name for delivery in self.replica.imported}
        names = sorted(self.folders.keys() - done, key=place)
        return [self.folders[name] for name in names if through is None or place(name) <= place(through)]

    def judge(self, through=None):
        replica = self.replica
        for delivery in replica.imported:
            if self.folders.get(delivery.name, delivery) != delivery and delivery.name not in self.skipped:
                return Verdict(replica, delivery.name, {"DELIVERY_CHANGED"})
        pending = self.pending(through)
        while pending and pending[-1].damage == "no manifest":
            pending.pop()
        late = [each for each in pending if replica.imported and place(each.name) < place(replica.imported[-1].name)]
        agreed = [each for each in late if (each.exact_bytes, "DELIVERY_OUT_OF_ORDER") in self.allowed]
        again = [each for each in replica.imported if agreed and place(each.name) > place(agreed[0].name)]
        if any(self.folders.get(each.name) != each for each in again):
            return Verdict(replica, agreed[0].name, {"DELIVERY_OUT_OF_ORDER"}, late=agreed[0].name)
        for _ in again:
            replica = replica.before
        # One that nobody has let in is met after all that is imported.
        queue = sorted([*again, *agreed], key=lambda each: place(each.name))
        queue += [each for each in pending if each not in agreed]
        kept, first_late = replica.size(), agreed[0].name if agreed else None
        for delivery in queue:
            after = replica.next()
            if codes := self._faults(delivery, replica, after):
                return Verdict(replica, delivery.name, codes, late=first_late)
            replica = after
        return Verdict(replica, added=replica.size() - kept, late=first_late)

    def _faults(self, delivery, before, after):
        waived = {code for exact_bytes, code in self.allowed if exact_bytes == delivery.exact_bytes}
        if delivery.damage == "no manifest":
            return {"SEQUENCE_GAP"}
        if delivery.damage in BROKEN:
            return {BROKEN[delivery.damage]}
        if delivery not in self.replica.imported and (codes := self._order(delivery, before.imported, waived)):
            return codes
        if delivery.damage:
            return {UNREADABLE[delivery.damage]}
        if (
            delivery not in self.replica.imported
            and self._is_saved_again(delivery, before)
            and not waived & OUT_OF_ORDER
        ):
            return OUT_OF_ORDER
        if codes := self._keys(delivery.rows):
            return codes
        codes = after.apply(self.declared, delivery) | self._size(delivery, before, after)
        for scope, claimed in delivery.claims.items():
            found = totals(delivery.rows if scope == "delivery" else after.current().values())
            codes |= {"CONTROL_WITHOUT_DATA" for branch in claimed.keys() - found.keys()}
            codes |= {"DATA_WITHOUT_CONTROL" for branch in found.keys() - claimed.keys()}
            codes |= {
                "CONTROL_MISMATCH" for branch in found.keys() & claimed.keys() if found[branch] != claimed[branch]
            }
        return codes - waived

    def _order(self, delivery, earlier, waived):
        if not earlier:
            return set()
        last = earlier[-1]
        numbered = next((each for each in reversed(earlier) if each.sequence is not None), None)
        has_sequence = delivery.sequence is not None and numbered is not None
        if (
            place(delivery.name) < place(last.name)
            or (delivery.created is not None and delivery.created < last.created)
            or (has_sequence and delivery.sequence < numbered.sequence)
        ):
            return {"DELIVERY_OUT_OF_ORDER"}
        again, gap = False, False
        newer = delivery.created is not None and delivery.created > last.created
        if has_sequence:
            again = delivery.sequence == numbered.sequence and delivery.rows != numbered.rows
            newer |= delivery.sequence > numbered.sequence
            names = self.skipped | {each.name for each in earlier}
            between = sum(place(numbered.name) < place(name) < place(delivery.name) for name in names)
            gap = delivery.sequence > numbered.sequence + between + 1
        files = [each.rows for each in earlier if each.rows]
        # A file that is damaged is not the same file, unless only its manifest is wrong.
        if delivery.damage in (None, "row count") and not newer:
            again |= delivery.rows in files and delivery.rows != files[-1]
        return {code for code, found in (("DELIVERY_OUT_OF_ORDER", again), ("SEQUENCE_GAP", gap)) if found} - waived

    def _is_saved_again(self, delivery, before):
        """Whether it has the rows of a superseded delivery, in any order, and nothing to show that it is newer."""
        readings = []
        while before.imported:
            readings += [before.rows_read] if before.imported[-1].rows else []
            before = before.before
        own = rows_read(self.declared, delivery)
        return own is not None and own in readings[1:] and own != readings[0]

    def _keys(self, rows):
        keys = [self.declared.key_of(row) for row in rows if self.declared.can_place(row)]
        faults = (("KEY_MISSING", len(keys) < len(rows)), ("DUPLICATE_KEY", len(set(keys)) < len(keys)))
        return {code for code, found in faults if found}

    def _size(self, delivery, before, after):
        declared, count = self.declared, len(delivery.rows)
        if not count and not declared.allow_empty and before.versions:
            return {"EMPTY_DATASET"}
        is_outside = bool(declared.band) and not declared.band[0] <= count <= declared.band[1]
        wipes = declared.mode == "snapshot" and any(each.rows for each in before.imported)
        is_odd = is_outside and bool(count or wipes or not declared.allow_empty)
        held = before.current().keys()
        is_vouched = any(delivery.claims.values()) or (declared.band and declared.band[0] * 2 >= len(held))
        if declared.mode == "snapshot" and not is_vouched:
            is_odd |= len(held - after.current().keys()) * 10 > len(held)
        return {"ROW_COUNT_OUT_OF_BAND"} if is_odd else set()
