"""The failures of one reading, cut to a limit for each file."""

import re
from collections import Counter

from crossfoot.base.failures import Failure
from crossfoot.intake.reader import limits
from crossfoot.intake.reader.wording import quoted

# A word among others, an address or a phone's number. `n/a` and `12,50 EUR` are none.
MAY_BE_PERSONAL = re.compile(r"[^\W\d_]{4}[\W_]+\w|\w[\W_]+[^\W\d_]{4}|[^\W\d_]{2}\s+[^\W\d_]{2}|@|(?:\d[-\s()]*){10}")


class Findings:
    def __init__(self, withholds: bool = False, may_name_people: bool = False) -> None:
        self.withholds = withholds
        self._may_name_people = may_name_people
        self._kept: dict[str, dict[str, Failure]] = {}
        self._unlisted: Counter[str] = Counter()

    def add(
        self, code: str, file: str, message: str, line: int | None = None, column: str | None = None, about: str = ""
    ) -> None:
        subject = f"{file}:{line or ''}:{column or about}"
        kept = self._kept.setdefault(file, {})
        if subject in kept:
            return
        if len(kept) >= limits.FAILURES_PER_FILE:
            self._unlisted[file] += 1
            return
        place = file + (f", line {line}" if line else "") + (f", column {quoted(column)}" if column else "")
        kept[subject] = Failure(code, f"{place}: {message}", subject=subject)

    def quote(self, text: str) -> str:
        """A file's own text. Cells may have slipped, so a dataset with any `personal` column shows none."""
        is_withheld = self.withholds or (self._may_name_people and MAY_BE_PERSONAL.search(text))
        return "a text (not shown, since it may be personal)" if is_withheld else quoted(text)

    def add_unlisted(self, file: str, count: int) -> None:
        self._unlisted[file] += count

    def failures(self) -> list[Failure]:
        failures: list[Failure] = []
        for file, kept in self._kept.items():
            failures += kept.values()
            if self._unlisted[file]:
                total = len(kept) + self._unlisted[file]
                message = f"{file}: {total:,} failures in all, of which {len(kept):,} are listed"
                failures.append(Failure(failures[-1].code, message, subject=f"{file}:more"))
        return failures
