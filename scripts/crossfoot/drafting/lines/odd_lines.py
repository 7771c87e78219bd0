"""Lines that are not shaped like the records, and what accounts for each."""

import re
from collections import defaultdict
from decimal import Decimal

from crossfoot.drafting import balances, dates, table, vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.lines import totals
from crossfoot.drafting.lines.asides import Sorting

RULED = re.compile(r"[*=_-]{4,}")


def find(sorting: Sorting) -> list[Line]:
    """The lines that lack the records' date or width, or that call themselves totals."""
    width = table.usual_width(sorting.lines)
    full = [line for line in sorting.lines if len(line.cells) >= width]
    full = [line for line in full if any(cell.is_number for cell in line.cells)] or full
    columns = table.profile(sorting.header, full, most=0.5)
    dated = [column.index for column in columns if column.kind == "date"]
    dated = dated if any(sum(bool(line[at].text) for line in full) * 2 >= len(full) for at in dated) else []
    identifiers = [column.index for column in columns if column.says(vocabulary.KEY)]

    def is_unlike(line: Line) -> bool:
        texts = [line[index].text for index in line.filled]
        if all(map(RULED.fullmatch, texts)) or (sorting.header.names and texts == sorting.header.names):
            return True
        if len(texts) == 1 and width > 2 and re.match(r"#\D", texts[0]):
            return True
        has_date = any(dates.is_any_date(line[index]) for index in dated)
        has_identifier = any(table.shape(line[index].text) == "coded" for index in identifiers)
        if totals.label(line, is_dated=has_date) is not None and not has_identifier:
            return True
        if len(line.cells) < width:
            # A record that lost a cell stays one, for the reader to refuse.
            is_first = line.number < full[0].number
            return not (has_date or has_identifier) or (is_first and len(texts) < width - 1)
        if len(texts) == 1 and width > 2 and line.number > full[-1].number and not (has_date or has_identifier):
            return True
        has_bad_date = any(re.match(r"\d+\W\w+\W\d", line[index].text) for index in dated)
        return bool(dated) and not (has_date or has_identifier or has_bad_date)

    return list(filter(is_unlike, sorting.lines))


def set_aside_pending(sorting: Sorting) -> None:
    """Lines that say that they are not booked, and have no date or no balance to say otherwise."""
    records, columns, _, _ = sorting.view()
    for line in sorting.doubtful:
        for column in columns:
            if column.kind == "date" and vocabulary.PENDING.begin(line[column.index].text):
                sorting.set_aside(line, "pending", column.index)
    balance = next((column for column in columns if column.is_named_balance and column.kind == "number"), None)
    if balance is None:
        return
    bare = [line for line in records if balance.number(line) is None]
    for line in bare:
        for column in columns:
            text = line[column.index].text
            is_void = column.says(vocabulary.STATUS) and vocabulary.VOID.are_all_of(text)
            if is_void or vocabulary.PENDING.are_all_of(text):
                sorting.set_aside(line, "pending", column.index)


def explain(sorting: Sorting) -> None:
    """A line with an amount is left out only where arithmetic or its label accounts for it."""
    odd = [line for line in sorting.doubtful if line not in sorting.asides]
    if not odd:
        return
    records, columns, running, moving = sorting.view()
    with_them = balances.find(columns, sorting.records())
    sums = totals.Sums(records, columns, moving)
    width = table.usual_width(records)
    figures: dict[Line, list[Decimal]] = defaultdict(list)
    for line in odd:
        figures[line] = totals.figures(line, moving, is_narrow=len(line.cells) < width)
    unexplained = []
    for line in odd:
        is_before, is_after = line.number < records[0].number, line.number > records[-1].number
        label = totals.label(line, is_dated=False)
        balance = next((at for at in line.filled if vocabulary.END_BALANCE.occur_in(line[at].text)), None)
        has_balance = bool(running and running.balance.value(line) is not None)
        is_garbled = any(re.search(r"\d", line[one.index].text) and one.number(line) is None for one in moving)
        if is_garbled and not (is_before or is_after):
            unexplained.append(line)
        elif not figures[line]:
            sorting.set_aside(line, ("opening" if is_before else "closing") if has_balance else "note", balance)
        elif with_them and with_them.counts(line) and with_them.balance.value(line) is not None:
            continue
        elif balance is not None and (is_before or is_after):
            sorting.set_aside(line, "opening" if is_before else "closing", balance)
        elif not sorting.is_whole and is_after:
            sorting.set_aside(line, "total", label, is_proved=False)
        elif sums.explain(line, figures[line], is_labelled=label is not None):
            sorting.set_aside(line, "total", label)
        elif label is not None:
            sorting.set_aside(line, "total", label, is_proved=False)
        elif (is_before or is_after) and sums.bridge(line, figures):
            sorting.set_aside(line, "opening" if is_before else "closing")
        elif (is_before or is_after) and running and running.is_proved:
            sorting.set_aside(line, "note")
        else:
            unexplained.append(line)
    if unexplained:
        others = f", as do {len(unexplained) - 1} more" if len(unexplained) > 1 else ""
        question = f"Line {unexplained[0]} has an amount but is unlike the records{others}. Is it one?"
        if not sorting.interview.ask(question, ["no, pass over it", "yes"], "delete its condition from `pass_over`"):
            for line in unexplained:
                sorting.set_aside(line, "note")
        else:
            sorting.kept.update(unexplained)


def ask_about_headings(sorting: Sorting) -> None:
    """A heading such as Withdrawals or Pending changes the meaning of the lines below it, as no setting can."""
    records = sorting.records()
    is_signed = any((cell.by_point or cell.by_comma or 0) < 0 for line in records for cell in line.cells)
    for line in sorting.asides:
        if len(line.filled) == 1 and line.number < records[-1].number:
            text = line[line.filled[0]].text
            if vocabulary.UNBOOKED.begin(text) or (vocabulary.OUT.begin(text) and not is_signed):
                sorting.interview.leave(
                    f"Do the lines under line {line} count as they are written? They are drafted like the rest. "
                    "If not, have each part sent in a file of its own."
                )
                return
