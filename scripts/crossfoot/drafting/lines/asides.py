"""The lines that are set aside as no records, and what the rest then look like."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from crossfoot.drafting import amounts, balances, table
from crossfoot.drafting.balances import Running
from crossfoot.drafting.cells import Line
from crossfoot.drafting.lines import totals
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.table import FileColumn
from crossfoot.intake.reader.headers import Header

Role = Literal["total", "opening", "closing", "pending", "note"]


@dataclass(frozen=True)
class Aside:
    line: Line
    role: Role
    label: int | None = None
    """The place of the cell that says what it is, by its text or by being empty."""
    is_proved: bool = True
    """False for a total that only its label vouches for."""


class View(NamedTuple):
    records: list[Line]
    columns: list[FileColumn]
    running: Running | None
    moving: list[FileColumn]
    """The columns whose sums mean something."""


@dataclass
class Sorting:
    header: Header
    lines: Sequence[Line]
    unbroken: int
    """How many of them, from the first, follow one another in the file."""
    interview: Interview
    doubtful: list[Line] = field(default_factory=list)
    """Those that are unlike the rest, whether or not they are set aside yet."""
    asides: dict[Line, Aside] = field(default_factory=dict)
    kept: set[Line] = field(default_factory=set)
    """Those that look like totals or balances, and that the user said are records."""
    _view: View | None = None

    @property
    def is_whole(self) -> bool:
        return self.unbroken >= len(self.lines)

    def records(self) -> list[Line]:
        return [line for line in self.lines if line not in self.asides]

    def sure(self) -> list[Line]:
        doubtful = set(self.doubtful)
        return [line for line in self.records() if line not in doubtful]

    def view(self) -> View:
        """The table that the lines which are in no doubt make."""
        records = self.sure()
        if self._view is None or self._view.records != records:
            # A total may still be among them, with its label in a column of numbers.
            columns = table.profile(self.header, records, most=0.5)
            running = balances.find(columns, records)
            named = amounts.as_named(columns, records)
            found = [one for one in named if not one.column.is_named_balance]
            found += [] if running else totals.totalled_balances(named, records, self.doubtful)
            found = [one for one in found if not running or one.column is not running.balance.column]
            money = [one for one in found if amounts.looks_like_money(one, records)]
            self._view = View(records, columns, running, [column for one in money or found for column in one.columns])
        return self._view

    def set_aside(self, line: Line, role: Role, label: int | None = None, is_proved: bool = True) -> None:
        """The last sure line stays, since a draft needs a record to go by."""
        if line in self.doubtful or len(self.lines) - len({*self.doubtful, *self.asides}) > 1:
            self.asides[line] = Aside(line, role, label, is_proved)

    def is_no_record(self, line: Line, what: str) -> bool:
        otherwise = "delete its condition from `controls` or `pass_over`"
        if line not in self.kept and self.interview.ask(
            f"Is line {line} {what} or a record?", [what, "a record"], otherwise
        ):
            self.kept.add(line)
        return line not in self.kept
