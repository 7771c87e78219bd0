"""A bank's own format needs no guess: it has the same columns and controls whoever wrote it."""

import re
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

import webencodings

from crossfoot.base.failures import UsageError
from crossfoot.drafting import names
from crossfoot.drafting.drafts import Block, DraftColumn, Hints
from crossfoot.drafting.layout import USUAL_LEGACY_ENCODING
from crossfoot.intake.reader import banks
from crossfoot.intake.reader.banks.statements import Balances, TotalsError
from crossfoot.intake.reader.files import DeliveredFile, UndecodableError, UnreadableError, unpacked

HEAD_BYTES = 8192
SIGNATURES = {
    "camt.053": r"\A\s*<[\s\S]*[<:]BkToCstmr",
    "ofx": r"(?i)\A\s*(OFXHEADER|(<[?!][\s\S]*)?<OFX>)",
    "mt940": r"(?m)\A\s*:(2[058]|6[0-5]|86)[A-Z]?:|(^|\{4:)\x01?:(20|25):.*\n(.*\n){0,8}:(28C?|60[FM]|34F):",
    "bai2": r"\A\s*01,.*(,2/|\n\s*(88,.*\n)*02,.*\n\s*(88,.*\n)*03,)",
}


def format_of(file: DeliveredFile) -> str | None:
    head = _head(file)
    return next((name for name, signature in SIGNATURES.items() if re.search(signature, head)), None)


def declare(file: DeliveredFile, bank_format: str, hints: Hints, block: Block) -> list[DraftColumn]:
    block.settings["bank_format"] = bank_format
    # The accounts are listed, so the names need not tell one file from another's.
    block.settings["files"] = "*" + re.sub(r"[^\w.]|\d+$", "*", PurePath(file.name).suffix.lower())
    block.guesses.pop("files", None)
    says_so = bank_format == "ofx" and re.search(r"(?i)CHARSET:\s*(1252|ISO-8859)|encoding=.(windows|iso)", _head(file))
    if encoding := hints.encoding or (USUAL_LEGACY_ENCODING if says_so and _is_ascii(file) else None):
        block.settings["encoding"] = encoding
    try:
        statements = _statements(file, bank_format, encoding or "utf-8", may_be_legacy=not encoding)
    except UndecodableError:
        block.guess(
            "encoding", USUAL_LEGACY_ENCODING, "the file is not UTF-8; check that accented letters come out right"
        )
        statements = _statements(file, bank_format, USUAL_LEGACY_ENCODING, may_be_legacy=False)
    if statements and all(each.closing is None for each in statements):
        block.guess("use_balances", False, "the sample states none; ask the bank for files that do")
    account = DraftColumn(name="account")
    if accounts := sorted({names.inert(each.account) for each in statements}):
        account.guess("values", accounts, "an entry of any other account blocks until it is listed")
    money = {"header": "amount", "currency_column": "currency", "units": "major"}
    return [
        DraftColumn(name="id"),
        account,
        *(DraftColumn(name=name, data_type="date") for name in ("booked_on", "value_on")),
        DraftColumn(money, name="amount_minor", data_type="bigint", is_summed=True),
        *(DraftColumn(name=name) for name in ("currency", "reference", "counterparty", "narrative")),
    ]


def _head(file: DeliveredFile) -> str:
    with TemporaryDirectory(dir=file.path.parent) as folder, unpacked(file.path, Path(folder)).open("rb") as stream:
        return re.sub(r"\r\n?", "\n", webencodings.decode(stream.read(HEAD_BYTES), "utf-8")[0])


def _is_ascii(file: DeliveredFile) -> bool:
    """A header that names a code page is believed only where the bytes cannot tell, since many are untrue."""
    with file.path.open("rb") as stream:
        return all(line.isascii() for line in stream)


def _statements(file: DeliveredFile, bank_format: str, encoding: str, *, may_be_legacy: bool) -> list[Balances]:
    try:
        with TemporaryDirectory(dir=file.path.parent) as folder:
            items = banks.read(unpacked(file.path, Path(folder)), bank_format, encoding, Path(folder))
            return [item for item in items if isinstance(item, Balances)]
    except TotalsError:
        # The trial of the draft says so, as it does for any sample that fails its controls.
        return []
    except UnreadableError as error:
        if isinstance(error, UndecodableError) and may_be_legacy:
            raise
        raise UsageError(f"{file.name}{f', line {error.line}' if error.line else ''}: {error}") from None
