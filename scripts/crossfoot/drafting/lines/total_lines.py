"""Totals that are shaped like records."""

from crossfoot.drafting import table, vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.lines import totals
from crossfoot.drafting.lines.asides import Sorting

FOOT_LINES = 20


def subtotals(sorting: Sorting) -> bool:
    records, columns, _, moving = sorting.view()
    unbroken = len(records) if sorting.is_whole else sorting.unbroken - len(sorting.lines) + len(records)
    found = totals.subtotals(records, columns, moving, unbroken)
    for line in found:
        sorting.set_aside(line, "total", is_proved=sorting.is_whole)
    return bool(found)


def at_the_ends(sorting: Sorting, has_subtotals: bool) -> None:
    """A first or last line that is a total and looks like a record, in whatever language."""
    records, columns, running, moving = sorting.view()
    if running and running.is_proved and running.balance.value(records[-1]) is not None:
        return
    for end in (-1, 0):
        if len(records := sorting.sure()) < 2:
            return
        line, rest = records[end], records[:-1] if end else records[1:]
        verdict = totals.judge(line, rest, columns, moving, is_last=bool(end))
        adds_up = totals.adds_up(line, rest, moving)
        # Below subtotals a sum is no chance. The sample of a long file cannot prove one, so the gates are left to.
        if (has_subtotals and end and adds_up) or (verdict == "doubtful" and not sorting.is_whole):
            verdict = "total"
        if verdict == "total" or (verdict == "doubtful" and sorting.is_no_record(line, "a total")):
            sorting.set_aside(line, "total", is_proved=adds_up)


def in_a_column_of_its_own(sorting: Sorting) -> None:
    """A first or last line with no amount, that has the others' sum where they have nothing."""
    lines = sorting.records()
    columns = table.profile(sorting.header, lines, most=0.5)
    numbers = [column for column in columns if column.kind == "number"]
    # A journal's one credit is the sum of its debits.
    no_sides = [column for column in numbers if not (column.says(vocabulary.OUT) or column.says(vocabulary.IN))]
    for line, rest in ((lines[0], lines[1:]), (lines[-1], lines[:-1])) if len(lines) > 2 else ():
        stated = {value for own in no_sides if not own.filled(rest) and (value := own.number(line))}
        sums = {sum(other.numbers(rest)) for other in numbers if not line[other.index].text}
        if stated & sums:
            sorting.set_aside(line, "total")


def above_a_footer(sorting: Sorting) -> list[Line]:
    """A total with more lines below it, such as tax or a note. Returns those that are unlike the records."""
    records, columns, running, moving = sorting.view()
    for place in range(max(len(records) - FOOT_LINES, 2), len(records) - 1):
        line, above = records[place], records[:place]
        if not totals.adds_up(line, above, moving) or (running and running.counts(line)):
            continue
        verdict = totals.judge(line, above, columns, moving, is_last=False)
        usual = [column.index for column in columns if all(column.texts(above))]
        unlike = [below for below in records[place + 1 :] if not all(below[at].text for at in usual)]
        is_sure = verdict == "total" and unlike == records[place + 1 :]
        if is_sure or (verdict != "record" and sorting.is_no_record(line, "a total")):
            sorting.set_aside(line, "total")
            return unlike
    return []
