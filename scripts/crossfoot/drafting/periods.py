"""Files whose lines do not say when they are of: a list for each period, or a report of how things stand on a day."""

import re
from collections.abc import Sequence
from datetime import timedelta

from crossfoot.base.written_dates import last_period_in, periods_in, range_in, with_english_months
from crossfoot.drafting import dates, names, vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.columns import Columns
from crossfoot.drafting.drafts import Block, DraftColumn
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.table import FileColumn
from crossfoot.intake.gate_terms import CREATION
from crossfoot.intake.reader.titles import other_period, spans_months

MONTHS = {
    r"(?<!\d)(?<!\d[-_.])20\d\d[-_.]?(?:0[1-9]|1[0-2])(?![-_.]?\d)": ["%Y{}%m"],
    r"(?<!\d)(?<!\d[-_.])(?:0[1-9]|1[0-2])[-_.]20\d\d(?!\d|(?:[-_.]\d\d){2}(?!\d))": ["%m{}%Y"],
    r"(?<![^\W\d_])[^\W\d_]{3,}(?:[-_. ]de)?[-_. ]?20\d\d(?!\d)": ["%b{}%Y", "%B{}%Y", "%bt{}%Y"],
}
"""Each way of naming a month, and the formats that read it, given its punctuation. `%bt` is for `Sept`."""
# A value date or a payout follows its line by no more than this.
LONGEST_CLEARING = timedelta(days=7)
# No ordinary export of events is spread so thinly, or lies so far from the date in its name.
OVER_A_YEAR, OVER_A_QUARTER = timedelta(days=400), timedelta(days=100)
DAYS = (r"(?<!\d)20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?!\d)", r"(?<!\d)[0-3]\d[-_.]?[0-3]\d[-_.]?20\d\d(?!\d)")


def declare_snapshot(
    block: Block, file_name: str, titles: Sequence[Line], columns: Columns, interview: Interview, has_period: bool
) -> bool:
    """Whether each file replaces the one before. Otherwise an item that has been settled would stay for ever."""
    headings = [line[line.filled[0]].text for line in titles if len(line.filled) == 1]
    labels = [column.label for column in columns.found if column.kind == "number"]
    has_only_balances = all(one.amount.column.is_named_balance for one in columns.money)
    is_undated = not any(column.kind == "date" for column in columns.found)
    is_as_of = any(re.match(r"(?i)as (of|at|on)\b", heading) for heading in headings)
    is_named = any(map(vocabulary.STANDING.occur_in, (file_name, *headings, *labels)))
    is_named = is_named or (is_undated and any(map(vocabulary.STOCK.occur_in, (file_name, *headings, *labels))))
    is_named = is_named or all(one.amount.column.says(vocabulary.OWED) for one in columns.money)
    # A customer's balance is not of the day on which the customer was made.
    dates = [column for column in columns.found if column.kind == "date"]
    is_as_of = is_as_of or any(column.says(vocabulary.AS_OF) for column in dates)
    has_no_own_day = all(column.says(vocabulary.LIFE_EVENT) or CREATION.search(column.label) for column in dates)
    if is_named or is_as_of or (has_no_own_day and has_only_balances) or _lists_what_is_owed(file_name, columns):
        question = "Does each file list all that stands on its day, so that a line which it lacks is gone?"
    elif _is_cumulative(file_name, titles, columns):
        question = "Are the figures cumulative, as for the year to date, so that each file includes the one before?"
    else:
        return False
    otherwise = "replace `mode: snapshot` with `immutable: true`"
    if has_period:
        otherwise += ", add `period` to `key`, and write `overlap: {by: [period]}`"
    elif is_undated:
        otherwise = "put the period in each file's name, as in `pay_2026-09.csv`, and draft again"
    if interview.ask(
        question,
        ["yes, each file replaces the one before", "no, each file adds lines"],
        otherwise,
    ):
        return False
    _make_a_snapshot(block)
    return True


def _lists_what_is_owed(file_name: str, columns: Columns) -> bool:
    """In any language: named for one day, with weeks of lines that fall due after it, or with an amount that is due."""
    found = [column for column in columns.found if column.kind == "date"]
    named = last_period_in([file_name])
    if not named or not any(may_be_a_list(file_name, column, columns.records) for column in found):
        return False
    last_days = [max(filter(None, dates.days(column.filled(columns.records))), default=named.last) for column in found]
    falls_due = min(last_days) <= named.last < max(last_days) - LONGEST_CLEARING
    return falls_due or any(one.amount.column.says(vocabulary.OWED) for one in columns.money)


def _make_a_snapshot(block: Block) -> None:
    block.settings["mode"] = "snapshot"
    block.settings.pop("immutable", None)
    block.guesses.pop("immutable", None)


def _is_cumulative(file_name: str, titles: Sequence[Line], columns: Columns) -> bool:
    dates = [column for column in columns.found if column.kind == "date" and not column.says(vocabulary.LIFE_EVENT)]
    is_to_date = [vocabulary.TO_DATE.occur_in(one.amount.label) for one in columns.money]
    # A payslip has its own pay beside that of the year, and a list of a year's transactions has many days.
    if dates:
        is_of_one_day = all(len(set(column.texts(columns.records))) == 1 for column in dates)
        return all(is_to_date) or (is_of_one_day and vocabulary.CUMULATIVE.occur_in(file_name))
    if any(is_to_date):
        return True
    texts = [" ".join(line[at].text for at in line.filled) for line in titles]
    headers = [column.label for column in columns.found]
    is_named = any(map(vocabulary.CUMULATIVE.occur_in, (file_name, *texts, *headers)))
    return is_named or any(map(spans_months, texts)) or spans_months(file_name)


def may_be_a_list(file_name: str, date: FileColumn, records: Sequence[Line]) -> bool:
    """Weeks of lines, under a name that says when they end and not when they start, may be all that is unpaid."""
    named = [readings for readings in periods_in(file_name) if any(each and each.is_a_day for each in readings)]
    days = [day for day in dates.days(date.filled(records)) if day]
    has_times = any(re.search(r"\d:\d\d", text) for text in date.texts(records))
    return len(named) == 1 and not has_times and bool(days) and (max(days) - min(days)).days > 7


def is_of_a_life(date: FileColumn, records: Sequence[Line], file_name: str) -> bool:
    """In any language: the day on which a lease or a job began or ends, which next month's list has again."""
    days = [day for day in dates.days(date.filled(records)) if day]
    if not days or date.says(vocabulary.LIFE_EVENT):
        return True
    span = max(days) - min(days)
    is_a_history = days in (sorted(days), sorted(days, reverse=True)) and len(days) > span.days / 31
    if span > OVER_A_YEAR and not is_a_history:
        return True
    named = last_period_in([file_name])
    if not named or named.is_a_day or range_in(file_name):
        return False
    return 2 * sum(named.first - OVER_A_QUARTER <= day <= named.last + OVER_A_QUARTER for day in days) < len(days)


def name_column(columns: Columns) -> DraftColumn:
    column = DraftColumn(name=names.plain("file_name", "", [one.name for one in columns.drafted]))
    why = (
        "an equal line in a file of another name blocks; delete this if it is a repeat, or add it to `key` if it is new"
    )
    column.guess("from_file_name", r"^(.+?)(?:\.[A-Za-z]+)*$", why)
    return column


def declare_own_period(block: Block, columns: Columns) -> bool:
    """Where the lines say which month they are of, that outranks the file's name, which anyone may change."""
    for found, one in columns.declared.items():
        texts = set(found.texts(columns.records))
        is_month = all(len(text) <= 20 and len(periods_in(text)) == 1 for text in texts)
        if one.data_type == "varchar" and is_month and len(texts) <= 12 and found.says(vocabulary.PERIOD):
            block.settings["key"] = list(dict.fromkeys([*block.settings["key"], one.name]))
            block.guess("overlap", {"by": [one.name]}, "a period that is sent again must hold all its stored lines")
            return True
    return False


def in_name(file_name: str) -> str | None:
    """The pattern of the one month or day that the name gives."""
    for pattern in (*MONTHS, *DAYS):
        written = set(re.findall(pattern, file_name))
        if len(written) == 1 and (not any(map(str.isalpha, min(written))) or _names_a_month(min(written), file_name)):
            return pattern
    return None


def _names_a_month(words: str, file_name: str) -> bool:
    """`marzo_2026` does, unless it ends `15_de_marzo_2026`."""
    return bool(periods_in(words)) and periods_in(words)[0] in periods_in(file_name)


def declare_period(
    block: Block, file_name: str, titles: Sequence[Line], columns: Columns, interview: Interview, *, is_sure: bool
) -> list[DraftColumn]:
    """The column that keeps next month's equal line from being taken for a repeat, where the file's name gives one."""
    question = "The lines have no date of their own. Is an equal line in a later file a new record?"
    pattern = in_name(file_name)
    if pattern is None:
        interview.leave(
            f"{question} As drafted, it is a repeat and adds nothing. If it is new, put the period in each file's "
            "name, as in `pay_2026-09.csv`, and draft again."
        )
        return []
    period = column(file_name, columns)
    # A day in a name may be only the day of the download.
    choices = [
        "yes, if the file's name has another date",
        "no, it is a repeat",
        "no, each file replaces the one before",
    ]
    otherwise = (
        f"delete `{period.name}` and `overlap`. If each file replaces the one before, as a list of stock does, also "
        "replace `immutable: true` with `mode: snapshot`"
    )
    if (pattern in DAYS or not is_sure) and (answer := interview.ask(question, choices, otherwise)):
        if answer == 2:
            _make_a_snapshot(block)
        return []
    block.settings["key"] = [*block.settings["key"], period.name]
    block.guess("overlap", {"by": [period.name]}, "a period that is sent again must hold all its stored lines")
    _refuse_other_periods(block, file_name, titles)
    return [period]


def are_dated(titles: Sequence[Line]) -> bool:
    return any(periods_in(cell.text) for line in titles for cell in line.cells)


def declare_own_titles(block: Block, file_name: str, titles: Sequence[Line]) -> None:
    """A month's or a snapshot's file may be an old one under a new name."""
    named = in_name(file_name)
    if are_dated(titles) and named and (named in MONTHS or block.settings.get("mode") == "snapshot"):
        _refuse_other_periods(block, file_name, titles)


def _refuse_other_periods(block: Block, file_name: str, titles: Sequence[Line]) -> None:
    if not other_period(file_name, ["|".join(cell.text for cell in line.cells) for line in titles]):
        block.guess("refuse_other_periods", True, "a file whose titles are of another period blocks")


def column(file_name: str, columns: Columns) -> DraftColumn:
    """For a name that gives a period."""
    pattern = str(in_name(file_name))
    period = DraftColumn(name=names.plain("period", "", [one.name for one in columns.drafted]))
    written = with_english_months(re.findall(pattern, file_name)[0])
    # One period must not have two spellings: a month is read as a date, and a day must keep its punctuation.
    if pattern in MONTHS:
        period.data_type = "date"
        period.settings["format"] = [one.format(re.sub(r"[^-_. ]", "", written)) for one in MONTHS[pattern]]
    else:
        pattern = rf"(?<!\d){re.sub('[0-9]', '[0-9]', re.escape(written))}(?!\d)"
    # An extra pay run may equal the month's own. Under its other name it must block, and not pass for a repeat.
    words = re.findall(r"[^\W\d_]+", start := re.split(pattern, file_name)[0])
    if words and not re.search(r"\d", start):
        pattern = rf"(?i)^[\W_]*{'[-_. ]*'.join(words)}[\W_]*({pattern})"
    period.guess("from_file_name", pattern, "the lines have no date, so the file's period tells them from the next")
    return period
