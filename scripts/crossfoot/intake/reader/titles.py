"""What a file's titles say that its lines do not repeat: the account, the currency or the period."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from duckdb import DuckDBPyConnection

from crossfoot.base.money import is_currency
from crossfoot.base.sql import identifier
from crossfoot.base.written_dates import (
    NAMED_MONTH,
    latin,
    month_names,
    periods_in,
    plain_periods_in,
    range_in,
    weekday_names,
)
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.reader import limits
from crossfoot.intake.reader.findings import Findings
from crossfoot.intake.reader.lines import Lines
from crossfoot.intake.reader.wording import quoted

# Beside a statement's own date, such a date ends no range.
SECOND_DATE = re.compile(r"(?i)\b(?:due|fällig\w*|échéance|vencim\w+)\b")
DATE_OR_TIME = re.compile(r"\d{1,4}(?:[-/.]\d{1,4}){2}|\d\d?(?::\d\d)+|(?:\d\d?[-/.])?\b20\d\d\b(?:-\d\d)?")
TO_DATE = re.compile(r"(?<![a-z])(?:f?ytd|qtd|(?:year|quarter)_to_date|[ck]umul|acumul|aufgelaufen)")
SAYS_WHEN = re.compile(r"(?i)as_?(?:of|at)|report|snapshot|stichtag|period|balance_date|^date$|^day$")


def read(lines: Lines, dataset: Dataset) -> list[str]:
    grid = lines.grid
    if not (grid.header_line > 1 or dataset.titles_say or dataset.refuse_other_periods or dataset.is_dated_by_name):
        return []
    cells = ", ".join(f"_c{index}" for index in range(grid.width))
    # With no header to end them, the titles are the first lines that are no records.
    are_titles = f"_line < {grid.header_line}" if grid.header.exists else "_role in ('title', 'passed', 'control')"
    query = f"select concat_ws('|', {cells}) from lines where {are_titles} order by _line limit {limits.TITLE_LINES}"
    return [text for (text,) in lines.db.execute(f"with {lines.sql} {query}").fetchall()]


def problems(titles: Sequence[str], dataset: Dataset, file_name: str, findings: Findings) -> Iterator[str]:
    for text in dataset.titles_say:
        if not _occurs(text, "|".join(titles)):
            yield (
                f"no title says {quoted(text)}, so the file may be another account's or in another currency; "
                "give it a dataset of its own, or correct `titles_say`"
            )
    known = dataset.unread_titles
    for title in filter(states_something, titles) if known is not None else ():
        if first_word(title) not in (known or ()):
            word = "its first word" if findings.withholds else f"`{first_word(title)}`"
            yield (
                f"the title {findings.quote(title.strip('|'))} is new, and may give a total, a count, a page or a "
                "currency that nothing checks; declare it as a control or, if it does not matter, add "
                f"{word} to `unread_titles`"
            )
    if dataset.refuse_other_periods and (problem := other_period(file_name, titles, findings.quote)):
        yield f"{problem}; get the right file or, if this is usual, remove `refuse_other_periods`"


def first_word(title: str) -> str:
    """By which a title is known again, in a file of another month."""
    words = re.findall(r"[^\W\d_]+", title.lower())
    return next((word for word in words if latin(word) not in month_names() | weekday_names()), "#")


def states_something(title: str) -> bool:
    """Whether it has a currency's code, or a number that is no part of a date or a time."""
    rest = DATE_OR_TIME.sub(" ", title)
    if month_names() & {*latin(rest).split("_")}:
        rest = re.sub(r"(?<![\d.,])\d\d?(?![\d.,]\d)", " ", rest)
    return bool(re.search(r"\d", rest)) or any(map(is_currency, re.findall(r"\b[A-Z]{3}\b", title)))


def other_period(file_name: str, titles: Sequence[str], quote: Callable[[str], str] = quoted) -> str | None:
    """Why the figures may not be of just the period in the file's name."""
    named = [period for readings in periods_in(file_name) for period in readings if period]
    is_of_a_month = not any(period.is_a_day for period in named)
    if is_of_a_month and (spanning := next(filter(spans_months, [file_name, *titles]), None)):
        return f"{quote(spanning.strip('|'))} spans several months, so its figures may include those that are stored"
    if is_of_a_month and (so_far := next((title for title in titles if TO_DATE.search(latin(title))), None)):
        return f"{quote(so_far.strip('|'))} is of a longer time, so its figures may include those that are stored"
    titled = {period: title for title in titles for readings in periods_in(title) for period in readings if period}
    if titled and not any(one.meets(other) for one in named for other in titled):
        return f"{quote(min(titled.values()).strip('|'))} is not of the period in the file's name"
    return None


def days_given(titles: Sequence[str], dataset: Dataset) -> Sequence[date]:
    """When the titles say that a file is of: every date of a snapshot, or else a first and a last day."""
    if dataset.mode == "snapshot":
        return sorted(period.last for period in plain_periods_in(titles))
    ranges = filter(None, (range_in(title) for title in titles if not SECOND_DATE.search(title)))
    # A longer one may be the year's so far.
    longest = 100 if dataset.dated_by and not dataset.is_dated_by_name else 31
    return next((days for days in ranges if (days.last - days.first).days <= longest), ())


def days_of_lines(db: DuckDBPyConnection, dataset: Dataset, table: str) -> dict[str, Sequence[date]]:
    """A snapshot may say when it is of on every line instead, as in a column `Report Date`."""
    dates = [each for each in dataset.columns if each.data_type == "date" and not each.personal]
    name = next((identifier(each.name) for each in dates if SAYS_WHEN.search(each.name)), None)
    if dataset.mode != "snapshot" or not name:
        return {}
    query = f"select _file, [min({name})] from {table} group by _file having min({name}) = max({name}) and count(*) > 1"
    return dict(db.execute(query).fetchall())


def spans_months(text: str) -> bool:
    if len({name[:3] for name in NAMED_MONTH.findall(text.lower())}) > 1:
        return True
    months = {(year, int(month)) for year, month in re.findall(r"(?<![\d./-])(20\d\d)[-/.](\d\d?)(?!\d)", text)}
    days = re.findall(r"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.](?:20)?\d\d(?!\d)", text)
    # Whichever part is the month, the first and last days of one month share it.
    return len(months) > 1 or (len(days) == 2 and days[0][0] != days[1][0] and days[0][1] != days[1][1])


def _occurs(text: str, titles: str) -> bool:
    """Whatever its spacing, but not as a part of a longer word or number."""
    spaced = r"\s*".join(map(re.escape, "".join(text.split())))
    before = "[0-9]" if text[:1].isdigit() else "[a-z]"
    after = "[0-9]" if text[-1:].isdigit() else "[a-z]"
    return bool(re.search(f"(?<!{before}){spaced}(?!{after})", titles, re.IGNORECASE))
