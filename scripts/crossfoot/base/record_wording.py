"""A record's stored values as people read them: money in its currency, and times on their own clock."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from crossfoot.base.local import Row

WHOLE = re.compile(r"-?\d+(?:\.0+)?")
INSTANT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?[+-]\d\d(?::\d\d)?")
# One column and its value, as the macro `group_text` writes them.
GROUP_PART = re.compile(r"(\w+) = '((?:[^']|'')*)'")
# How a gate says that the bare numbers of a sentence are money. Those within a key are not.
IN_MINOR_UNITS = re.compile(r" \(([A-Z]{3}) minor units\)")
AFTER_A_VERB = re.compile(
    r"\w+ = '(?:[^']|'')*'|\b(?P<verb>claimed|found|with|it,|the|make|add|opening|delivered|repeats|replaced|deleted"
    r"|is|hold|was|now) (?P<figure>-?\d+)\b(?![.:-]\w)"
)
NAMES_OF_DBT = dict.fromkeys(("value_field", "unique_field", "from_field"), "value") | {"n_records": "records"}


@dataclass(frozen=True)
class RecordWording:
    money: Callable[[str, str], str]
    """Takes minor units and a currency."""
    time: Callable[[datetime], str]

    def fields(self, values: Mapping[str, str | None], currency: str | None = None, money: Collection[str] = ()) -> str:
        labelled = self.labelled(values, currency, money)
        return ", ".join(text if label == "measure" else f"{label}: {text}" for label, text in labelled)

    def of_a_position(self, position: Row, record: Row, names: Iterable[str]) -> str:
        """Each of its sums may have a currency of its own."""
        parts = []
        for name in names:
            own = position.get("currencies", {}).get(name, position)
            currency = record.get(own["currency_column"]) or own["currency"]
            parts.append(self.fields({name: record[name]}, currency, position["money"]))
        return ", ".join(parts)

    def labelled(
        self, values: Mapping[str, str | None], currency: str | None, money: Collection[str]
    ) -> Iterator[tuple[str, str]]:
        """`money` names the amounts, beyond those that end in `_minor`."""
        currency = values.get("currency") or currency
        for name, value in values.items():
            is_amount = (name in money or name.endswith("_minor")) and value is not None and WHOLE.fullmatch(value)
            if name == "measure" and value:
                yield name, "number of records" if value == "row_count" else plain(value.removesuffix("_minor"))
            elif is_amount and currency:
                label = name.removesuffix("_minor")
                yield plain(name if label in values.keys() - {name} else label), self.money(str(value), currency)
            else:
                yield plain(name), self.value(value)

    def value(self, text: str | None) -> str:
        if text and INSTANT.fullmatch(text):
            with suppress(ValueError, OverflowError):
                return self.time(datetime.fromisoformat(text))
        return "(empty)" if text is None else text

    def subject(self, exception: Row) -> str:
        subject = exception["subject"] or {}
        if exception["rule"].endswith(".deliveries"):
            return ", ".join(filter(None, [f"delivery {subject.get('delivery') or 'folder'}", subject.get("dataset")]))
        named = {NAMES_OF_DBT.get(name, name): value and str(value) for name, value in subject.items()}
        return self.fields(named, exception["currency"])

    def sides(self, exception: Row) -> tuple[str | None, str | None]:
        """The source's value and the target's."""
        source, target = (
            ", ".join(f"{label}: {text}" if label else text for label, text in side.items()) or None
            for side in self.side_fields(exception)
        )
        return source, target

    def side_fields(self, exception: Row) -> tuple[dict[str, str], dict[str, str]]:
        """Each by its label, which a lone value lacks. A number is money if the two differ by the exception's value."""
        source, target = (_parsed(exception[name]) for name in ("source_value", "target_value"))
        currency, delta = exception["currency"], exception["delta_minor"]
        money = [
            name
            for name in {*source, *target}
            if currency and delta is not None and _differ_by(source.get(name), target.get(name), delta)
        ]
        return dict(self.labelled(source, currency, money)), dict(self.labelled(target, currency, money))

    def message(self, text: str) -> str:
        """A failure's message, with each figure that it gives in minor units as money."""

        def as_money(part: str) -> str:
            if not (unit := IN_MINOR_UNITS.search(part)):
                # Beside a figure, a column's name is all that says which units it is in.
                return part if re.search(r"\d", part) else part.replace("_minor", "")

            def converted(found: re.Match[str]) -> str:
                return f"{found['verb']} {self.money(found['figure'], unit[1])}" if found["verb"] else found[0]

            return AFTER_A_VERB.sub(converted, IN_MINOR_UNITS.sub("", part).replace("_minor", ""))

        return "; ".join(map(as_money, text.split("; ")))


def plain(name: str) -> str:
    return name.replace("_", " ")


def searched_words(text: str) -> list[str]:
    """A name is parted at its apostrophe, which a phone and a bank write differently."""
    return re.sub(r"(?<=[^\W\d])['\u2019](?=\w)", " ", text).lower().split()


def _parsed(value: str | None) -> dict[str, str | None]:
    """Several columns come as a JSON object, and one as its text, which gets no name."""
    with suppress(ValueError):
        found = json.loads(value or "")
        if isinstance(found, dict) and all(isinstance(each, str | None) for each in found.values()):
            return found
    return {} if value is None else {"": value}


def _differ_by(source: str | None, target: str | None, delta: int) -> bool:
    if not all(WHOLE.fullmatch(each) for each in (source, target) if each is not None):
        return False
    was, now = (int((each or "0").partition(".")[0]) for each in (source, target))
    # In another currency, all of the source's amount is missing.
    return delta in (now - was, -was) and bool(was or now)
