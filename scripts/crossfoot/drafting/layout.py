"""A sample file's lines, and the settings that say how to split the next one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from duckdb import DuckDBPyConnection

from crossfoot.base.failures import UsageError
from crossfoot.declarations.layouts import Layout
from crossfoot.drafting import dates, formats, names, vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import Block, Hints
from crossfoot.drafting.premises.owners import names_an_account
from crossfoot.drafting.questions import Interview
from crossfoot.intake.reader import undeclared
from crossfoot.intake.reader.files import DeliveredFile, UndecodableError, UnreadableError

SAMPLE_ROWS = 5_000
USUAL_LEGACY_ENCODING = "windows-1252"
# Western text seldom has four accented letters in a row. Cyrillic or Japanese read as Western has little else.
# Polish has signs within its words, and Turkish has letters that only Icelandic uses.
GARBLED = re.compile(r"[^\x00-\x7f]{4}|[A-Za-z][¹³¿£¥¯ðþýÐÞÝ]+[A-Za-z]")


def sample(
    db: DuckDBPyConnection, file: DeliveredFile, hints: Hints, block: Block, interview: Interview
) -> undeclared.Sample:
    try:
        found = _sample(db, file, hints)
        if hints.encoding:
            block.settings["encoding"] = hints.encoding
    except UndecodableError:
        found = _sample(db, file, replace(hints, encoding=USUAL_LEGACY_ENCODING))
        block.guess(
            "encoding", USUAL_LEGACY_ENCODING, "the file is not UTF-8; check that accented letters come out right"
        )
        texts = [*found.grid.header.names, *(text for _, cells, _ in found.rows for text in cells)]
        if garbled := next((text for text in texts if GARBLED.search(text)), None):
            interview.leave(
                f"What is the file's encoding? As {USUAL_LEGACY_ENCODING} it has `{garbled[:40]}`. Draft it again with "
                "--encoding, such as windows-1250, windows-1251 or shift_jis."
            )
    guess, has_header = found.guess, found.grid.header.exists
    # With no `sheet` the reader takes the only one that has the columns, and refuses a later workbook with two.
    if hints.sheet or guess.twin_sheets or (guess.other_sheets and not has_header):
        block.settings["sheet"] = names.inert(str(guess.dialect.sheet))
    elif names_an_account(guess.sheet_name):
        block.guess("sheet", names.inert(guess.sheet_name), "its name may be an account's, so any other blocks")
    if guess.twin_sheets:
        interview.leave(
            f"Are the rows of the sheet {' and '.join(guess.twin_sheets)} records too? It has the same columns as "
            f"{guess.dialect.sheet}, the only sheet drafted. If so, draft each with --sheet and a --dataset of its own."
        )
    if not has_header:
        block.guess("has_header", False, "the first line looks like a record; if it is not, use --header")
        if found.grid.delimiter:
            block.settings["delimiter"] = "tab" if found.grid.delimiter == "\t" else found.grid.delimiter
    return found


def _sample(db: DuckDBPyConnection, file: DeliveredFile, hints: Hints) -> undeclared.Sample:
    try:
        formats.require_a_table(file, hints.encoding)
        layout = Layout(encoding=hints.encoding, sheet=hints.sheet, has_header=hints.header)
        return undeclared.sample(db, file, layout, SAMPLE_ROWS)
    except UnreadableError as error:
        is_undecodable = isinstance(error, UndecodableError)
        if is_undecodable and not hints.encoding:
            raise
        line = f", line {error.line}" if error.line else ""
        advice = " (here, pass --encoding)" if is_undecodable else ""
        raise UsageError(f"{file.name}{line}: {error}{advice}") from None


def ask_about_titles(titles: Sequence[Line], interview: Interview) -> None:
    """The reader passes over what is above the header, so a second table there would be lost."""
    is_headed, found = False, []
    for line in titles:
        cells = [line[index] for index in line.filled]
        is_summary = any(
            words.occur_in(cell.text) for cell in cells for words in (vocabulary.BALANCE, vocabulary.TOTAL)
        )
        has_amount = any(cell.is_number and re.search("[.,]", cell.digits) for cell in cells)
        if len(cells) > 2 and not any(re.search(r"\d", cell.text) for cell in cells):
            is_headed = not is_summary
        elif len(cells) > 2 and has_amount and any(map(dates.is_written_date, cells)) and not is_summary:
            found.append(line)
            if is_headed or len(found) > 1:
                interview.leave(
                    f"Is line {found[0]} a record? It is above the header, so it is not read. If it is one, have each "
                    "table sent in a file of its own."
                )
                return
