"""What shows that a file is cut short, or has lines among its records that are none."""

import re
from collections.abc import Mapping, Sequence

from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import Block, DraftColumn
from crossfoot.drafting.premises import TOO_MANY_FOR_CHANCE
from crossfoot.drafting.table import FileColumn
from crossfoot.intake.reader import summaries


def declare_least_rows(block: Block, count: int) -> None:
    """A payroll has much the same people each month. With no total, only its length shows that half are missing."""
    if count >= TOO_MANY_FOR_CHANCE and "by" in block.settings["overlap"] and block.settings.get("mode") != "snapshot":
        block.guess("row_count_band", {"min": count * 2 // 3}, "a list that is far shorter than the sample may be cut")


def declare_no_summaries(block: Block, records: Sequence[Line]) -> None:
    """Unless such a line is one of the sample's records, as a ledger's opening entry is."""
    texts = {cell.text for line in records for cell in line.cells if not cell.is_number}
    if not any(map(re.compile(summaries.PATTERN).fullmatch, texts)):
        block.settings["refuse_summary_lines"] = True


def declare_whole_lines(block: Block, declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]) -> None:
    """A file that stops inside its last cell may read as well as a whole one, and no total is there to tell."""
    last = max(declared, key=lambda column: column.index)
    # The reader itself misses the decimals of an amount that always has as many.
    places = {len(cell.digits.partition(last.mark or ".")[2]) for cell in last.filled(records)}
    if last.kind != "date" and (last.kind != "number" or len(places) > 1 or 0 in places):
        block.guess("refuse_cut_lines", True, "the sample ends its last line, so a file that does not is cut short")
