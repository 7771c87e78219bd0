"""Lines that are not booked yet. Keyed by its content, such a line would count again once it is."""

import re
from collections.abc import Mapping, Sequence

from crossfoot.drafting import vocabulary
from crossfoot.drafting.balances import Running
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import DraftColumn
from crossfoot.drafting.lines.asides import Aside
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.table import FileColumn


def find(
    columns: Sequence[FileColumn],
    records: Sequence[Line],
    running: Running | None,
    interview: Interview,
    *,
    has_identifier: bool,
) -> list[Aside]:
    """The lines to leave out until they are booked."""
    # A line that moves the balance counts, whatever it calls itself.
    found = [] if running else _by_their_words(columns, records, has_identifier=has_identifier)
    if not found and (running or not has_identifier):
        found = _by_their_gaps(columns, records, running)
    if not found:
        return []
    if len(found) == len(records):
        interview.leave("No line of the sample is booked. What marks those that are booked? Say so in `records`.")
        return []
    answer = interview.ask(
        f"Line {found[0].line} seems not to be booked. Do such lines count?",
        ["no, pass over them", "yes"],
        "delete their condition from `pass_over`",
    )
    return [] if answer else found


def _by_their_words(columns: Sequence[FileColumn], records: Sequence[Line], *, has_identifier: bool) -> list[Aside]:
    found: dict[Line, Aside] = {}
    for column in (column for column in columns if column.kind == "text" and not column.says(vocabulary.PAYOUT)):
        texts = set(column.texts(records))
        is_status = column.says(vocabulary.STATUS) or any(map(vocabulary.BOOKED.are_all_of, texts))
        marked = set(filter(vocabulary.VOID.are_all_of, texts)) if is_status else set()
        if column.says(vocabulary.STATUS):
            marked |= {text for text in texts if vocabulary.VOID.occur_in(text) and not re.search(r"\d", text)}
        if column.says(vocabulary.BALANCE):
            marked |= set(filter(vocabulary.NO_EFFECT.are_all_of, texts))
        # A gateway's pending record keeps its identifier, and conflicts when it changes. A bank's may get a new one.
        if not has_identifier or any(map(vocabulary.BOOKING.are_all_of, texts)):
            marked |= set(filter(vocabulary.PENDING.occur_in if is_status else vocabulary.UNBOOKED.begin, texts))
        found |= {line: Aside(line, "pending", column.index) for line in records if line[column.index].text in marked}
    return list(found.values())


def _by_their_gaps(columns: Sequence[FileColumn], records: Sequence[Line], running: Running | None) -> list[Aside]:
    """The lines at one end that lack the balance, or the day of booking, that all the rest have."""
    booked = [column for column in columns if column.kind == "date" and column.says(vocabulary.BOOKING)]
    for column in [running.balance.column] if running else booked:
        bare = [line for line in records if not line[column.index].text]
        is_at_an_end = bare in (list(records[: len(bare)]), list(records[-len(bare) :]))
        if bare and is_at_an_end and not (running and _ends_a_day(columns, records, bare)):
            return [Aside(line, "pending", column.index) for line in bare]
    return []


def _ends_a_day(columns: Sequence[FileColumn], records: Sequence[Line], bare: Sequence[Line]) -> bool:
    """Whether the file may give a balance only once a day."""
    dated = next((column for column in columns if column.kind == "date"), None)
    days = dated.texts([line for line in records if line not in bare]) if dated else []
    return bool(dated and len(set(days)) == len(days) and set(dated.texts(bare)) <= set(days))


def guards(declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]) -> list[str]:
    """Conditions for `records`, so that a later line that is not booked blocks."""
    found = []
    for column, one in declared.items():
        is_later_date = column.kind == "date" and column is not next(
            other for other in declared if other.kind == "date"
        )
        if is_later_date and column.says(vocabulary.BOOKING) and all(column.texts(records)):
            found.append(f"{one.name} is not null")
    return found
