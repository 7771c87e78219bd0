"""What people sign: a day or a month."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from crossfoot.base.failures import UsageError

# Dates outside these years stand for `unknown` or `never`.
YEARS = range(1900, 3000)


@dataclass(frozen=True)
class Period:
    name: str
    first: date
    last: date

    @classmethod
    def parse(cls, name: str) -> "Period":
        try:
            if re.fullmatch(r"\d{4}-\d\d-\d\d", name):
                return cls(name, date.fromisoformat(name), date.fromisoformat(name))
            first = date.fromisoformat(f"{name}-01")
        except ValueError:
            raise UsageError(f"a period is a day such as 2026-09-14 or a month such as 2026-09, not `{name}`") from None
        return cls(name, first, first.replace(day=calendar.monthrange(first.year, first.month)[1]))
