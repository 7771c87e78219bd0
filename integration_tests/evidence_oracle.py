"""What the record should say of two feeds, as data, code and decisions change. It shares no code with Crossfoot."""

from dataclasses import dataclass, field
from itertools import takewhile

STANDING = ("open", "acknowledged", "accepted")


@dataclass
class Shown:
    """What one run showed."""

    rows: dict
    found: dict


@dataclass
class Oracle:
    """Each side maps an id to an amount and a note. The rule compares the amounts of the ids that are not `hidden`."""

    ours: dict = field(default_factory=dict)
    theirs: dict = field(default_factory=dict)
    hidden: frozenset = frozenset()
    renames: int = 0
    version: int = 1
    is_held: bool = False
    exceptions: dict = field(default_factory=dict)
    """The status for each version of the rule and id."""
    runs: list = field(default_factory=list)
    versions: list = field(default_factory=list)
    """The rule's name and version in each run."""
    holds: list = field(default_factory=list)
    """For each run, the rows at which it held the other side, if it did."""
    signoffs: list = field(default_factory=list)
    _hidden_before: frozenset = frozenset()

    def publish(self):
        ours, theirs = (
            {id: row[0] for id, row in side.items() if id not in self.hidden} for side in (self.ours, self.theirs)
        )
        found = {
            (self.version, id): (theirs.get(id), ours.get(id))
            for id in ours.keys() | theirs.keys()
            if ours.get(id) != theirs.get(id)
        }
        before = self.runs[-1].found if self.runs else {}
        for key in before.keys() - found.keys():
            is_the_data = key[0] == self.version and self.hidden == self._hidden_before
            self.exceptions[key] = "resolved_at_source" if is_the_data else "superseded"
        for key, values in found.items():
            if key not in before or (before[key] != values and self.exceptions[key] == "accepted"):
                self.exceptions[key] = "open"
        self._hidden_before = self.hidden
        self.versions.append(self.version)
        self.holds.append({tuple(self.theirs.items())} if self.is_held else set())
        self.runs.append(Shown(dict(self.ours), found))

    def at_stake(self):
        found = self.runs[-1].found
        return sum(
            abs((ours or 0) - (theirs or 0))
            for key, (theirs, ours) in found.items()
            if self.exceptions[key] != "accepted"
        )

    def sign(self, run, has_reason):
        """Returns `moved`, `incomplete`, `again` or `signed`."""
        if self.runs[run] != self.runs[-1]:
            return "moved"
        statuses = {key: status for key, status in self.exceptions.items() if status in STANDING}
        # A new version or an acceptance is something new to sign. A new name or an acknowledgement is not.
        accepted = {key for key, status in statuses.items() if status == "accepted"}
        substance = (self.runs[-1], accepted, self.versions[run])
        holds = self.holds[run] | self.holds[-1]
        signed = (self.runs[-1], statuses, substance, run, holds)
        same = [*takewhile(lambda each: each[2] == substance, reversed(self.signoffs))]
        if same and (same[0][4] == holds or run in (each[3] for each in same)):
            return "again"
        if holds and not has_reason:
            return "incomplete"
        self.signoffs.append(signed)
        return "signed"

    def signoff_statuses(self):
        if not self.signoffs:
            return []
        then, now = self.signoffs[-1][0].rows, self.runs[-1].rows
        totals = [(len(rows), sum(amount for amount, _ in rows.values())) for rows in (then, now)]
        last = "restated" if totals[0] != totals[1] else "records_changed" if then != now else "signed"
        return ["signed_again"] * (len(self.signoffs) - 1) + [last]
