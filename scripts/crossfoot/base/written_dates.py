"""The days and months that a folder's name, a file's name or a title gives."""

import re
import unicodedata
from calendar import monthrange
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from itertools import product
from typing import Literal, NamedTuple

from babel.dates import get_day_names, get_month_names

YEAR, GAP = r"((?:19|20)\d\d)", r"[-_. ]"
NAMED_MONTH = re.compile(
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
# Captures the three letters that `%b` reads.
MONTH = rf"(?={NAMED_MONTH.pattern})([a-z]{{3}})[a-z]*"
# The patterns for a day or a month in a name, each with the strptime codes that it may stand for.
DATES = (
    (rf"{YEAR}{GAP}?(\d\d){GAP}?(\d\d)", "%Y %m %d"),
    (rf"(\d\d?){GAP}(\d\d?){GAP}{YEAR}", "%d %m %Y", "%m %d %Y"),
    (rf"(\d\d)(\d\d){YEAR}(?!\d)", "%d %m %Y", "%m %d %Y"),
    (rf"(\d\d?){GAP}?{MONTH}{GAP}?{YEAR}", "%d %b %Y"),
    (rf"{MONTH}{GAP}?(\d\d?),?{GAP}{YEAR}", "%b %d %Y"),
    (rf"{YEAR}{GAP}?{MONTH}{GAP}?(\d\d?)(?!\d)", "%Y %b %d"),
    (rf"(\d\d){GAP}(\d\d){GAP}(\d\d)(?!\d)", "%d %m %y", "%m %d %y", "%y %m %d"),
    (r"(\d\d)(\d\d)(\d\d)(?!\d)", "%d %m %y", "%m %d %y", "%y %m %d"),
    (rf"{MONTH}{GAP}?{YEAR}", "%b %Y"),
    (rf"{YEAR}{GAP}?{MONTH}", "%Y %b"),
    (rf"(?<!\d{GAP})(\d\d){GAP}{YEAR}(?!{GAP}?\d)", "%m %Y"),
)
YEAR_AND_MONTH = (rf"{YEAR}{GAP}?(0[1-9]|1[0-2]|(?<=_)[1-9])(?!{GAP}?\d)", "%Y %m")
# With any `de` around it, as in `30 de agosto de 2026`.
WORD_OF_A_DATE = re.compile(rf"(?:{GAP}de(?={GAP}))?(?P<gap>{GAP}?)(?P<word>[^\W\d_]+)(?:{GAP}de(?={GAP}))?")
_TO, _NAME, _DAY = r" ?(?:-|\u2013|to) ?", rf"(?i:({NAMED_MONTH.pattern}))", r"(?<![\d/.-])(\d\d?)"
# Titles such as `September 1-30, 2026` give their year, or their month, only once.
SHORT_RANGES = {
    rf"{_NAME} (\d\d?){_TO}(\d\d?), (20\d\d)": r"\1 \2, \4 to \1 \3, \4",
    rf"{_NAME} (\d\d?){_TO}{_NAME} (\d\d?), (20\d\d)": r"\1 \2, \5 to \3 \4, \5",
    rf"{_DAY}{_TO}(\d\d?) {_NAME} (20\d\d)": r"\1 \3 \4 to \2 \3 \4",
    rf"{_DAY} {_NAME}{_TO}(\d\d?) {_NAME} (20\d\d)": r"\1 \2 \5 to \3 \4 \5",
}
LANGUAGES = ("en", "fr", "de", "es", "pt", "it", "nl", "sv", "da", "nb", "pl", "tr", "id")

WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")


class Period(NamedTuple):
    first: date
    last: date

    @property
    def is_a_day(self) -> bool:
        return self.first == self.last

    def meets(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last


@lru_cache(maxsize=50_000)
def periods_in(text: str) -> tuple[tuple[Period | None, ...], ...]:
    """Each date with a full year, as each of its pattern's readings gives it. None is a reading that is no date."""
    if not re.search(YEAR, text):
        return ()
    found, rest = [], with_english_months(text.lower()).replace("/", "-")
    for pattern, *codes in (entry for entry in (*DATES, YEAR_AND_MONTH) if "%Y" in entry[1]):
        for match in list(re.finditer(rf"(?<!\d){pattern}", rest)):
            readings = tuple(_period(" ".join(match.groups()), code) for code in codes)
            if any(readings):
                found.append(readings)
                rest = rest.replace(match[0], "|")
    return tuple(found)


def plain_periods_in(texts: Iterable[str]) -> list[Period]:
    """Empty unless every date reads only one way."""
    mentions = [set(filter(None, readings)) for text in texts for readings in periods_in(text)]
    return [min(periods) for periods in mentions] if all(len(periods) == 1 for periods in mentions) else []


def last_period_in(texts: Iterable[str]) -> Period | None:
    return max(plain_periods_in(texts), default=None)


def range_in(text: str) -> Period | None:
    """The days from one date in a name or a title to the next. Of two readings, only the days that both give count."""
    for short, whole in SHORT_RANGES.items():
        text = re.sub(short, whole, text)
    mentions = periods_in(text)
    ranges = []
    for reading in range(2):
        periods = sorted({period for readings in mentions if (period := readings[reading % len(readings)])})
        # A third date is that of the download, and so is a day beside a month.
        if len(periods) == len(mentions) > 1 and periods[0].is_a_day == periods[1].is_a_day:
            ranges.append(Period(periods[0].first, periods[1].last))
    if not ranges or not ranges[0].meets(ranges[-1]):
        return None
    return Period(max(each.first for each in ranges), min(each.last for each in ranges))


def week_in(text: str) -> Period | None:
    """The ISO week of `2026-W37` or `week_37_2026`."""
    year = re.search(rf"(?<!\d){YEAR}(?!\d)", text)
    week = re.search(rf"(?i)(?<![a-z])(?:w|wk|kw|week){GAP}?([0-5]?\d)(?!\d)", text)
    if not year or not week:
        return None
    first = date.fromisocalendar(int(year[0]), 1, 1) + timedelta(weeks=int(week[1]) - 1)
    return Period(first, first + timedelta(days=6))


def latin(text: str) -> str:
    """In lower-case Latin letters and digits, with an underscore between its words."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", letters).lower())


@cache
def month_names() -> frozenset[str]:
    return _in_every_language(get_month_names)


@cache
def month_numbers() -> dict[str, int]:
    """Each name of a month, whole or short, that means one month in all the languages."""
    meanings: dict[str, set[int]] = defaultdict(set)
    for width, context, code in product(WIDTHS, CONTEXTS, LANGUAGES):
        for number, name in get_month_names(width, context, code).items():
            meanings[latin(name.upper()).strip("_")].add(number)
    return {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}


@cache
def weekday_names() -> frozenset[str]:
    return _in_every_language(get_day_names)


def with_english_months(text: str) -> str:
    """`september_2026`, for `septiembre_de_2026`."""

    def in_english(found: re.Match[str]) -> str:
        month = _english_months().get(latin(found["word"]))
        return found["gap"] + month if month else found[0]

    return WORD_OF_A_DATE.sub(in_english, unicodedata.normalize("NFC", text))


@cache
def _english_months() -> dict[str, str]:
    """Only whole names: `set` and `out` are Portuguese for two months, and English for other things."""
    english = get_month_names("wide", locale="en")
    forms = [get_month_names("wide", context, code) for context, code in product(CONTEXTS, LANGUAGES)]
    return {latin(name): english[number].lower() for form in forms for number, name in form.items()}


def _in_every_language(names: Callable[..., Mapping[int, str]]) -> frozenset[str]:
    forms = [names(width, locale=code) for width in WIDTHS for code in LANGUAGES]
    return frozenset(latin(name).strip("_") for form in forms for name in form.values()) - {""}


def _period(text: str, codes: str) -> Period | None:
    try:
        first = datetime.strptime(text, codes).date()
    except ValueError:
        return None
    return Period(first, first if "%d" in codes else first.replace(day=monthrange(first.year, first.month)[1]))
