"""Lines that are drafted as records, though the file gives cause to doubt that they count as the others do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import accumulate, combinations

from crossfoot.drafting import vocabulary
from crossfoot.drafting.amounts import ZERO, Amount
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import DraftColumn
from crossfoot.drafting.table import FileColumn

NOT_SET = {"", "false", "no", "n", "0", "f", "nein", "non"}
COUNTING = (vocabulary.BOOKED, vocabulary.UNDER_WAY, vocabulary.PENDING)
MOST_STATUSES = 10
LONGEST_SUM = 12
AUTHORISATION = "(?i)authori[sz]ation"
VOIDING = "(?i)^(void|cancell?ed|duplicate|storniert|annul[ée]|anulad|cancelad)"
NO_INVOICE = r"(?i)^(pro.?forma|quot(e|ation)|estimate|draft|angebot|devis)[^A-Za-z]*[0-9]"
NESTED_FLAG = re.compile(r'"(\w+)": *(true|false)')
LEAVE_OUT = "As drafted they count. Otherwise leave them out with `pass_over`."


def questions(
    columns: Sequence[FileColumn], records: Sequence[Line], amount: Amount, totals: Sequence[Line]
) -> Iterator[str]:
    has_address = any(column.says(vocabulary.ADDRESS) for column in columns)
    for column in (each for each in columns if each.kind in ("text", "date", "number") and each not in amount.columns):
        if _is_a_mark(column, records):
            yield f"Do the lines with {column} set count? {LEAVE_OUT}"
        elif column.kind != "text":
            continue
        elif flag := _nested_mark(column, records):
            yield f"Do the lines with {flag} set within {column} count? {LEAVE_OUT}"
        elif unknown := _unknown_statuses(column, records, has_address) or _moving_nothing(column, records):
            yield f"Do the lines whose {column} is {' or '.join(unknown)} count? {LEAVE_OUT}"
        elif label := _label_of_subtotals(column, records, amount):
            yield f"Are the lines whose {column} is {label} records? Each is the sum of some above it. {LEAVE_OUT}"
    if _is_made_of(records[-1], totals, amount):
        yield (
            f"Line {records[-1]} is a sum or a difference of the totals above it. Is this a report whose sections go "
            "different ways? As drafted, all its lines are added up. If so, export the transactions instead."
        )


def guards(declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]) -> list[str]:
    """Conditions for `records`."""
    kinds = (_against_authorisations, _against_remarks, _against_nested_flags, _against_quotations)
    return [guard for against in kinds for guard in against(declared, records)]


def _against_nested_flags(declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]) -> list[str]:
    """An object within a line of JSON is read as one text, so a flag in it can have no `values`."""
    found = []
    for column, one in declared.items():
        flags = _nested_flags(column, records)
        for name, value in flags:
            other = "true" if value == "false" else "false"
            words = (vocabulary.VOID, vocabulary.TRIAL) if value == "false" else (vocabulary.BOOKED,)
            if (name, other) not in flags and any(each.occur_in(name) for each in words):
                found.append(f"""not regexp_matches(coalesce({one.name}, ''), '"{name}": *{other}')""")
    return found


def _against_remarks(declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]) -> list[str]:
    """Where there is no status, people void a line in a column that is mostly empty."""
    return [
        f"not regexp_matches(coalesce({one.name}, ''), '{VOIDING}')"
        for column, one in declared.items()
        if column.kind in ("text", "empty") and one.data_type == "varchar" and column.says(vocabulary.REMARK)
        if 2 * len(column.filled(records)) < len(records)
        if not any(map(re.compile(VOIDING).search, column.texts(records)))
    ]


def _against_quotations(declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]) -> list[str]:
    """A pro forma is numbered and priced like an invoice, and is no sale."""
    return [
        f"not regexp_matches(coalesce({one.name}, ''), '{NO_INVOICE}')"
        for column, one in declared.items()
        if all(re.fullmatch(r"[A-Z]{1,8}[-/ ]?\d[-/\d]+", text) for text in column.texts(records))
        if not any(map(re.compile(NO_INVOICE).search, column.texts(records)))
    ]


def _against_authorisations(declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]) -> list[str]:
    """A later file's first authorisation would count beside the payment that follows it."""
    return [
        f"not regexp_matches(coalesce({one.name}, ''), '{AUTHORISATION}')"
        for column, one in declared.items()
        if column.kind == "text" and vocabulary.KIND.are_all_of(vocabulary.EVENT.removed_from(column.label))
        if not column.says(vocabulary.CATEGORY)
        if not any(map(re.compile(AUTHORISATION).search, column.texts(records)))
    ]


def _is_a_mark(column: FileColumn, records: Sequence[Line]) -> bool:
    """Such as `Deleted` or `Cancelled At`, on some lines and not on all."""
    is_set = {text.lower() not in NOT_SET for text in column.texts(records)}
    is_named = any(map(column.says, (vocabulary.VOID, vocabulary.TRIAL)))
    return is_named and not column.is_named_money and is_set == {True, False}


def _nested_flags(column: FileColumn, records: Sequence[Line]) -> list[tuple[str, str]]:
    objects = (text for text in column.texts(records) if text.startswith("{"))
    return sorted({flag for text in objects for flag in NESTED_FLAG.findall(text)})


def _nested_mark(column: FileColumn, records: Sequence[Line]) -> str | None:
    flags = _nested_flags(column, records)
    return next((name for name, value in flags if value == "true" and vocabulary.VOID.occur_in(name)), None)


def _unknown_statuses(column: FileColumn, records: Sequence[Line], has_address: bool) -> list[str]:
    """No list has every word for a line that failed. So where lines differ, only a known word is taken to count."""
    statuses = set(column.texts(records)) - {""}
    if not 1 < len(statuses) <= MOST_STATUSES:
        return []
    known = {text for text in statuses if any(words.occur_in(text) for words in COUNTING)}
    is_a_place = column.says(vocabulary.REGION) and not known and (has_address or max(map(len, statuses)) <= 3)
    if column.says(vocabulary.STATUS) and not column.says(vocabulary.PAYOUT) and not is_a_place:
        return sorted(statuses - known)
    return sorted(filter(vocabulary.TRIAL.are_all_of, statuses)) if known else []


def _moving_nothing(column: FileColumn, records: Sequence[Line]) -> list[str]:
    """Under any header, a cell that says only `VOID` or `Authorisation`, where other lines do not."""
    texts = set(column.texts(records))
    said = {text for text in texts if vocabulary.VOID.are_all_of(text) or vocabulary.STAGE.are_all_of(text)}
    if column.says(vocabulary.KIND):
        said |= set(filter(re.compile(AUTHORISATION).search, texts))
    if (quoted := sorted(filter(re.compile(NO_INVOICE).search, texts))) and len(quoted) < len(texts):
        return quoted[:3]
    is_the_lines_own = not column.says(vocabulary.PAYOUT) and not column.says(vocabulary.IDENTIFIER)
    return sorted(text for text in said if not re.search(r"\d", text)) if said != texts and is_the_lines_own else []


def _label_of_subtotals(column: FileColumn, records: Sequence[Line], amount: Amount) -> str | None:
    values = [amount.value(line) or ZERO for line in records]
    places: dict[str, list[int]] = defaultdict(list)
    for at, text in enumerate(column.texts(records)):
        places[text].append(at)

    def is_a_sum(at: int) -> bool:
        above = [value for value in values[max(at - LONGEST_SUM, 0) : at][::-1] if value]
        return bool(values[at]) and values[at] in [*accumulate(above)][1:]

    # Round amounts that come again and again add up by chance.
    varied = (label for label, own in places.items() if label and len({values[at] for at in own}) > 2)
    return next((label for label in varied if all(map(is_a_sum, places[label]))), None)


def _is_made_of(last: Line, totals: Sequence[Line], amount: Amount) -> bool:
    figures: list[Decimal] = [abs(value) for line in totals[-LONGEST_SUM:] if (value := amount.value(line))]
    made = {each for one, other in combinations(figures, 2) for each in (one + other, abs(one - other))}
    return bool(totals) and last.number > totals[-1].number and abs(amount.value(last) or ZERO) in made - {ZERO}
