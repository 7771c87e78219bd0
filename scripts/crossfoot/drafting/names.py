"""Names that every engine takes, and a file's own text in a form that dbt will not render."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from pathlib import PurePath

import duckdb


@cache
def _reserved() -> frozenset[str]:
    with duckdb.connect() as db:
        words = db.execute("select keyword_name from duckdb_keywords() where keyword_category = 'reserved'").fetchall()
    return frozenset({"user", *(word for (word,) in words)})


def plain(text: str, otherwise: str, taken: Collection[str] = ()) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    name = re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", letters).lower())[:40].strip("_")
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


def pattern(file_name: str) -> str:
    """What the names of the file's successors are likely to match."""
    wild = re.sub(r"[\d{}\[\]?*%#]+", "*", stem(file_name).lower()) + "*"
    return re.sub(r"\*(?:[-_. ]*\*)+", "*", wild) + re.sub(r"[^\w.]", "*", file_name[len(stem(file_name)) :].lower())


def inert(header: str) -> str:
    """dbt renders Jinja in YAML. Headers and sheets match whatever their spacing, so a space disarms a brace."""
    return re.sub(r"(?<=\{)(?=[{%#])|(?<=[}%#])(?=\})", " ", " ".join(header.split()))
