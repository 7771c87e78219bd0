"""Names that every engine takes, and a file's own text in a form that dbt will not render."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from datetime import date
from functools import cache
from pathlib import PurePath

import duckdb

from crossfoot.base.written_dates import NAMED_MONTH, latin, month_names

YEAR = r"(?:19|20)\d\d"
MONTH, DAY, CLOCK = r"(?:0[1-9]|1[0-2])", r"(?:[0-2]\d|3[01])", r"[0-2]\d[0-5]\d(?:[0-5]\d\d*)?"
MOMENT = re.compile(
    rf"{YEAR}(?:{MONTH}(?:{DAY}(?:{CLOCK})?)?)?|(?:{DAY}{MONTH}|{MONTH}{DAY})(?:{YEAR}|\d\d)|\d\d{MONTH}{DAY}|1[5-9]\d{{8}}(?:\d{{3}})?"
)
AFTER_A_DAY = re.compile(rf"{YEAR}\W?{MONTH}\W?{DAY}[-_ t]$")
# Some banks end each download's name with a few hexadecimal digits. An account's number has no letters after a digit.
RANDOM = re.compile(r"(?<=[-_])(?=[0-9a-f]*[0-9][a-f])[0-9a-f]{6,}$")
ACCOUNT = re.compile(r"(?:acct?|account|a_c|card|konto|compte|cuenta|conta|iban|x{2,})[-_ #]*(?:no|nr)?[-_ .]*$")

PLACE = re.compile(r"(?:store|shop|branch|site|warehouse|depot|outlet|filiale|entity|company)[-_ #]*(?:no|nr)?[-_ .]*$")
REST_OF_A_DATE = re.compile(rf"[-_. ]?(?:\d\d?[-_.]\d|{YEAR}(?![-_.]?\d)|\*)")


@cache
def _reserved() -> frozenset[str]:
    with duckdb.connect() as db:
        query = "select keyword_name from duckdb_keywords() where keyword_category in ('reserved', 'type_function')"
        words = db.execute(query).fetchall()
    return frozenset({"user", *(word for (word,) in words)})


def plain(text: str, otherwise: str, taken: Collection[str] = ()) -> str:
    name = latin(text)[:40].strip("_")
    if not name[:1].isalpha():
        name = f"{otherwise}_{name}".rstrip("_")
    if name in _reserved():
        name += "_value"
    return next(one for one in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if one not in taken)


def stem(file_name: str) -> str:
    return PurePath(re.sub(r"(?i)\.gz$", "", file_name)).stem


def of_file(file_name: str) -> str:
    """A dataset's name: the file's, without the dates and numbers that change from one delivery to the next."""
    return plain(re.sub(r"\d+", " ", stem(file_name)), "records")


def pattern(file_name: str, days: Iterable[date] = (), batches: Collection[str] = ()) -> str:
    """What the names of the file's successors are likely to match. Another account's file must not."""
    name = RANDOM.sub("*", NAMED_MONTH.sub("*", _without_months(stem(file_name)).lower()))
    name = re.sub(r"\d+", lambda number: "*" if number[0] in batches else number[0], name)
    # 0726 could be an account, unless the lines are of July 2026.
    months = {day.strftime(form) for day in days for form in ("%m%y", "%y%m", "%m%Y")}
    name = re.sub(r"\d+", lambda n: "*" if n[0] in months and not ACCOUNT.search(n.string[: n.start()]) else n[0], name)
    wild = re.sub(r"[{}\[\]?*%#]+", "*", re.sub(r"\d+(?:-\d\d-\d\d(?!\d))?", _kept, name)) + "*"
    return re.sub(r"\*(?:[-_. ]*\*)+", "*", wild) + re.sub(r"[^\w.]", "*", file_name[len(stem(file_name)) :].lower())


def _without_months(name: str) -> str:
    """Beside a number, a month may be in any of these languages, and joined to the next word by its capital."""

    def replaced(word: re.Match[str]) -> str:
        before, after = name[: word.start()], name[word.end() :]
        is_dated = re.search(r"\d[-_. ]?$", before) or re.match(r"(?:[-_. ]de)?[-_. ]?\d", after)
        return "*" if is_dated and latin(word[0]) in month_names() else word[0]

    return re.sub(r"[A-Z]?[^\W\dA-Z_]+|[^\W\da-z_]+", replaced, unicodedata.normalize("NFC", name))


def _kept(number: re.Match[str]) -> str:
    """A date, a time or a short serial number changes from file to file. Any other number may be the account's."""
    digits, before = number[0].replace("-", ""), number.string[: number.start()]
    is_moment = bool(MOMENT.fullmatch(digits) or (AFTER_A_DAY.search(before) and re.fullmatch(CLOCK, digits)))
    if re.fullmatch(YEAR, digits) and re.match(rf"[-_.]{MONTH}(?!\d)", number.string[number.end() :]):
        return "*"
    if ACCOUNT.search(before) and len(digits) > 2 and not (is_moment and len(digits) > 4):
        return number[0]
    if PLACE.search(before) and not is_moment and not REST_OF_A_DATE.match(number.string, number.end()):
        return number[0]
    return "*" if is_moment or len(digits) < 4 or re.fullmatch(r"00\d{2,4}", digits) else number[0]


def inert(header: str) -> str:
    """dbt renders Jinja in YAML. Headers and sheets match whatever their spacing, so a space disarms a brace."""
    return re.sub(r"(?<=\{)(?=[{%#])|(?<=[}%#])(?=\})", " ", " ".join(header.split()))
