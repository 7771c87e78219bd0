"""Lines that give an opening or a closing balance."""

import re
from difflib import SequenceMatcher

from crossfoot.drafting import vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.lines import totals
from crossfoot.drafting.lines.asides import Role, Sorting
from crossfoot.intake.reader import summaries

STEM_LETTERS = 5
LINKING_WORDS = vocabulary.Words(summaries.LINKING)


def by_their_labels(sorting: Sorting) -> None:
    records, columns, _, moving = sorting.view()
    identifiers = [column for column in columns if column.says(vocabulary.KEY)]
    for line in (*records, *sorting.doubtful):
        # A journal entry may be called "Opening balance", but it has a number.
        is_entry = line not in sorting.doubtful and any(re.search("[1-9]", line[one.index].text) for one in identifiers)
        # With no figure or date of its own it heads a block, whose figures must be accounted for.
        if not is_entry and any(re.search(r"\d", cell.text) for cell in line.cells):
            for index in line.filled:
                if role := _balance_role(line[index].text):
                    sorting.set_aside(line, role, index)
    opening = [line for line, aside in sorting.asides.items() if aside.role == "opening"]
    opening = [line for line in opening if line not in sorting.doubtful and any(one.number(line) for one in moving)]
    # A statement opens once for each time that it closes. A ledger's opening entries are records.
    is_ledger = len(opening) > 1 and not any(aside.role == "closing" for aside in sorting.asides.values())
    if is_ledger and not sorting.is_no_record(opening[0], "a balance"):
        for line in opening:
            del sorting.asides[line]
        sorting.kept.update(opening)


def by_their_difference(sorting: Sorting) -> None:
    """A last line that equals the sum is a closing balance, and no total, where the first is named like it."""
    records, columns, _, moving = sorting.view()
    with_amounts = [line for line in sorting.lines if any(column.number(line) for column in moving)]
    if len(with_amounts) < 3 or with_amounts[0] is not records[0]:
        return
    first, *between, last = with_amounts
    if not totals.adds_up(last, [first, *between], moving):
        return
    for at in (column.index for column in columns if column.kind == "text"):
        labels = first[at].text, last[at].text
        stem = _common_part(*labels)
        is_alike = len(stem) >= STEM_LETTERS and not any(stem in line[at].text.casefold() for line in between)
        is_doubtful = is_alike and last not in records and totals.label(last, is_dated=False) is None
        if all(map(_mentions_balance, labels)) or (is_doubtful and sorting.is_no_record(first, "an opening balance")):
            sorting.set_aside(first, "opening", at)
            sorting.set_aside(last, "closing", at)
            return


def by_their_place(sorting: Sorting) -> None:
    """A first or last line that has only a balance is no record. One that speaks of a balance may be none."""
    records, _, running, moving = sorting.view()
    ends: dict[Role, Line] = {"opening": records[0], "closing": records[-1]} if len(records) > 1 else {}
    for role, line in ends.items():
        # What every line says, as `balance_transaction`, labels none of them.
        own = [at for at in line.filled if any(other[at].text != line[at].text for other in records)]
        label = next((at for at in own if _mentions_balance(line[at].text)), None)
        is_bare = not any(line[column.index].text for column in moving)
        if is_bare and (label is not None or (running and running.stands_still(line))):
            is_balance = True
        else:
            # A line with only a balance may be an opening one in any language, or may have lost its amount.
            has_only_balance = is_bare and running and running.is_proved and running.balance.value(line) is not None
            is_doubtful = has_only_balance or (label is not None and not (running and running.counts(line)))
            is_balance = bool(is_doubtful) and sorting.is_no_record(line, "a balance")
        if is_balance:
            sorting.set_aside(line, role, label)


def _balance_role(text: str) -> Role | None:
    if len(text) > 50:
        return None
    label = LINKING_WORDS.removed_from(text)
    if vocabulary.OPENING.are_all_of(text) or vocabulary.OPENING.are_all_of(label):
        return "opening"
    return "closing" if vocabulary.CLOSING.are_all_of(text) or vocabulary.CLOSING.are_all_of(label) else None


def _mentions_balance(text: str) -> bool:
    is_named = any(words.occur_in(text) for words in (vocabulary.BALANCE, vocabulary.OPENING))
    is_named = is_named or vocabulary.END_BALANCE.are_all_of(text)
    return is_named and len(vocabulary.fold(re.sub(r"\d", "", text)).split()) <= 4


def _common_part(one: str, other: str) -> str:
    one, other = one.casefold()[:60], other.casefold()[:60]
    match = SequenceMatcher(None, one, other).find_longest_match()
    return one[match.a : match.a + match.size].strip()
