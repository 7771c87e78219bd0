"""Figures, times and names as a finance lead reads them."""

import re
import shlex
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from urllib.parse import quote
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError

from crossfoot.base.local import Row
from crossfoot.base.money import Places, is_currency
from crossfoot.base.record_wording import GROUP_PART, RecordWording, plain
from crossfoot.declarations.roles import Holder, Roles
from crossfoot.declarations.rule_wording import spoken_sides

Figure = int | Decimal | str
DEFAULT_LOCALE = "en"


class Wording:
    """Follows a run's recorded settings: its zone, its locale and who held each role."""

    def __init__(self, settings: Row) -> None:
        self.zone = ZoneInfo(settings.get("timezone") or "UTC")
        self.roles = Roles(tuple(Holder(**holder) for holder in settings.get("roles") or []))
        self._places = Places(settings.get("places") or {})
        self._arguments = settings.get("arguments") or []
        self._workbench = settings.get("workbench")
        self.records = RecordWording(self.figure, self.time)
        self.problem = None
        try:
            self.locale = Locale.parse((settings.get("locale") or DEFAULT_LOCALE).replace("-", "_"))
        except (UnknownLocaleError, ValueError):
            self.locale = Locale.parse(DEFAULT_LOCALE)
            self.problem = f"var crossfoot_locale is `{settings['locale']}`, which is not a locale such as en_IN"

    def figure(self, value: Figure | None, currency: str | None = None) -> str:
        """Give a currency only for a figure that is money, in minor units."""
        return "" if value is None else self._places.localize(value, currency, self.locale)

    def places_of(self, currency: str | None) -> int:
        return self._places.of(currency) if currency and is_currency(currency) else 0

    def change(self, value: Figure | None, currency: str | None = None) -> str:
        return "" if value is None else ("+" if Decimal(value) > 0 else "") + self.figure(value, currency)

    def cell(self, row: Row, name: str) -> str:
        """A figure of a position."""
        return self.figure(row[name], currency_of(row))

    def worth(self, values: Iterable[Row]) -> str:
        """Each currency stands alone, and a figure with no currency is not a value."""
        return " and ".join(
            self.figure(each["value_minor"], each["currency"])
            for each in values
            if each["currency"] and each["value_minor"]
        )

    def counted(self, number: int, one: str, many: str | None = None) -> str:
        return f"{self.figure(number)} {one if number == 1 else many or one + 's'}"

    def time(self, moment: datetime | None) -> str:
        local = moment and moment.astimezone(self.zone)
        return f"{day(local)}, {local:%H:%M %Z}" if local else ""

    def span(self, length: timedelta) -> str:
        minutes = max(0, int(length.total_seconds() // 60))
        if minutes < 120:
            return self.counted(minutes, "minute") if minutes else "under a minute"
        return self.counted(minutes // 60, "hour") if minutes < 48 * 60 else self.counted(length.days, "day")

    def holders(self, domain: str, role: str) -> str:
        return ", ".join(self.roles.people(domain, role)) or "a role that nobody holds"

    def in_the_workbench(self, *path: str) -> str | None:
        """A page's address, if the project has said where its workbench is."""
        return self._workbench and "/".join([self._workbench, *(quote(part, safe="") for part in path)])

    def command(self, *arguments: str) -> str:
        """A line to run in the project's folder, against the same target as the run."""
        return shlex.join(["crossfoot", *arguments, *self._arguments])


def currency_of(row: Row) -> str | None:
    currency: str | None = row["currency"] if row["is_money"] else None
    return currency


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def pairs(values: Mapping[str, object]) -> str:
    return ", ".join(f"{plain(name)}: {'(empty)' if value is None else value}" for name, value in values.items())


def group(label: str) -> str:
    """`campus: north` from `campus = 'north'`. A value keeps its quotes where it would be unclear without."""
    return GROUP_PART.sub(
        lambda part: f"{plain(part[1])}: {part[2]}" if re.fullmatch(r"[\w./-]+( [\w./-]+)*", part[2]) else part[0],
        label,
    )


def measure(name: str, is_money: bool, sides: Mapping[str, str] | None = None) -> str:
    """A figure that is not shown as money keeps its `_minor`, so that nobody takes it for major units."""
    side, _, figure = name.removesuffix("_minor").partition("_")
    if sides and side in sides and is_money:
        return f"{'balance of' if figure == 'balance' else 'only in'} {sides[side]}"
    return "rows" if name in ("row_count", "row count") else name.removesuffix("_minor") if is_money else name


def figure_name(figure: Row, sides: Mapping[str, str] | None = None) -> str:
    """A count has no sign to show which currency's rows it is of."""
    name = measure(figure["measure"], figure["is_money"], sides)
    if figure["is_money"] or not figure["currency"]:
        return name
    return f"rows in {figure['currency']}" if name == "rows" else f"{name}, of the rows in {figure['currency']}"


def how_known(line: Row) -> str:
    """What stands behind the name on an entry."""
    if line["authenticated"]:
        return f"signed in by {line['authenticated']}"
    return f"name given at a terminal, by login {line['login']}"


def named_sides(facts: Row) -> dict[str, tuple[str, str]]:
    """For each rule that compares two things, what people call them."""
    return {rule["rule"]: both for rule in facts["rules"]["shown"] if (both := spoken_sides(rule["definition"]))}


def period(name: str) -> str:
    return day(date.fromisoformat(name)) if len(name) > 7 else f"{date.fromisoformat(f'{name}-01'):%B %Y}"
