"""Formats that are not tables, known by their content. Read as delimited text, they would give rows of nonsense."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import webencodings

from crossfoot.intake.reader.files import DeliveredFile, UnreadableError, unpacked
from crossfoot.intake.reader.splitting import format_of

HEAD_BYTES = 8192
SIGNATURES = {
    b"%PDF": "a PDF",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file, such as xls",
    b"PK\x03\x04": "a zip archive, or a workbook whose name does not end in .xlsx",
    b"PAR1": "a Parquet file whose name does not end in .parquet",
    b"SQLite format": "a SQLite database",
    b"{\\rtf": "an RTF document",
}
TEXT_FORMATS = {
    r"\A\s*<(\?xml|!|[\w:]+(\s[^<>]*)?>\s*<)": "XML or HTML",
    r"(?i)\A\s*!(type:|account|option:)": "a QIF file",
    r"\A!(TRNS|HDR|ACCNT)\t": "an IIF file",
    r"\A(UNA:|UNB\+|ISA\*)": "an EDI message",
    r"\A\s*-----BEGIN PGP": "encrypted",
    r"\A\s*(\[\s*[\[{\]]|\{\s*\n)": "a JSON document, and not JSON Lines with one object on each line",
    r"\A(\S[^,;|\t\n]{78,}\n){3}": "fixed-width text",
}
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x19]")


def require_a_table(file: DeliveredFile, encoding: str | None) -> None:
    kind = format_of(file)
    if kind in ("workbook", "parquet"):
        return
    with TemporaryDirectory(dir=file.path.parent) as folder, unpacked(file.path, Path(folder)).open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    text = webencodings.decode(head, encoding or "utf-8")[0].replace("\r\n", "\n").replace("\r", "\n")
    found = [name for signature, name in SIGNATURES.items() if head.startswith(signature)]
    if kind == "delimited" and re.match(r'\s*\{\s*"[^"\n]*"\s*:', text):
        found.append("JSON under a name that does not end in .jsonl")
    if kind == "delimited" or not re.match(r'\s*\{ *"', text):
        found += [name for pattern, name in TEXT_FORMATS.items() if re.search(pattern, text)]
    if len(CONTROL_CHARACTERS.findall(text)) * 20 > len(text):
        found.append("binary, or UTF-16 that needs --encoding")
    if found:
        raise UnreadableError(
            f"it is {found[0]}, which is not read; send CSV, xlsx, Parquet, JSON Lines, camt.053, MT940, BAI2 or OFX"
        )
