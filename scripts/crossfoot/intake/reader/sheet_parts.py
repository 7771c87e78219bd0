"""A workbook's own XML, for what Calamine does not give."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from crossfoot.intake.reader.files import UnreadableError

Place = tuple[int, int]
"""A row and a column, each from 1."""

REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")


@dataclass(frozen=True)
class Parts:
    archive: zipfile.ZipFile
    book: ElementTree.Element
    sheet: str
    styles: str | None
    """The names of those parts in the archive."""


@contextmanager
def opened(path: Path, sheet: str) -> Iterator[Parts]:
    with zipfile.ZipFile(path) as archive:
        names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        try:
            book = ElementTree.fromstring(archive.read(names["xl/workbook.xml"]))
            links = ElementTree.fromstring(archive.read(names["xl/_rels/workbook.xml.rels"]))
            yield Parts(archive, book, names[_sheet_part(book, links, sheet)], names.get("xl/styles.xml"))
        except (KeyError, ElementTree.ParseError, expat.ExpatError) as error:
            raise UnreadableError(f"the workbook is damaged ({str(error)[:200]})") from None


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper()[:8])))


def places(reference: str) -> list[Place]:
    return [(int(row), column_number(letters)) for letters, row in REFERENCE.findall(reference)]


def _sheet_part(book: ElementTree.Element, links: ElementTree.Element, name: str) -> str:
    sheets = {sheet.get("name"): sheet.attrib for sheet in book.iterfind("{*}sheets/{*}sheet")}
    link = {key.rpartition("}")[2]: value for key, value in sheets[name].items()}["id"]
    target = {one.get("Id"): one.get("Target", "") for one in links}[link].lower().replace("\\", "/")
    return posixpath.normpath(target if target.startswith(("/", "xl/")) else f"xl/{target}").lstrip("/")
