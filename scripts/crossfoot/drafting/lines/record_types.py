"""Files whose first cell says what each line is: a header, a record, a trailer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from crossfoot.drafting.cells import Line
from crossfoot.intake.reader.headers import Header

CODE = re.compile(r"[A-Z]{1,7}|\d{1,3}|[A-Z]\d\d?")


@dataclass(frozen=True)
class RecordTypes:
    code: str
    records: list[Line]
    others: dict[str, list[Line]]


def find(header: Header, titles: Sequence[Line], lines: Sequence[Line]) -> RecordTypes | None:
    if not all(CODE.fullmatch(line[0].text) for line in lines):
        return None
    by_code: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        by_code[line[0].text].append(line)
    code = max(by_code, key=lambda code: sum(len(line.filled) ** 2 for line in by_code[code]))
    records = by_code.pop(code)
    is_headed = bool(header.names and titles) and all(
        CODE.fullmatch(text) for text in (header.names[0], *(title[0].text for title in titles))
    )

    def is_unlike(line: Line) -> bool:
        if len(line.cells) != len(records[0].cells):
            return True
        # A spreadsheet pads every line to one width.
        is_outside = not records[0].number < line.number < records[-1].number
        is_emptier = len(line.filled) < min(len(record.filled) for record in records)
        return is_outside and is_emptier and code.isalpha() and (is_headed or not header.exists)

    others = [line for group in by_code.values() for line in group]
    is_typed = bool(others) and (len(records) > 1 or len(others) > 1)
    if (is_headed or is_typed) and all(map(is_unlike, others)):
        return RecordTypes(code, records, dict(by_code))
    return None
