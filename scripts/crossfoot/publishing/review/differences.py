"""Whether a change to a setting lets more through. What cannot be shown to be harmless is left for a person."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any, Literal

Effect = Literal["removed", "weaker", "unclear", "ownership", "stronger", "added"]
# The most alarming first.
EFFECTS: tuple[Effect, ...] = ("removed", "weaker", "unclear", "ownership", "stronger", "added")

# Lists of what is checked, where each entry is a check; and lists where each entry is an excuse.
CHECKED = (
    *("columns", "sums", "by", "compare_columns"),
    *("sums_to_zero", "sums_to_zero_by", "adds_up", "titles_say", "closed_lists"),
)
EXCUSED = ("ignore", "values", "exclude_columns", "optional", "either", "combination_of_columns")
TESTS_WITH_KNOWN_LISTS = (
    *("accepted_values", "equality", "unique_combination_of_columns"),
    *("records_match", "totals_match", "control_totals", "unique_business_key", "parent_exists"),
    *("settlements_match", "balance_rolls_forward", "reference_is_open", "signs_hold"),
    # Only a match model's own rule is singular and has arguments.
    "singular",
)
# Limits that are no limit when absent, and allowances whose default is the test's own business.
CEILINGS = ("max", "max_value", "percent", "max_change_percent", "stale_after_hours")
FLOORS = ("min", "min_value", "window_days")
ALLOWANCES = ("carry_days", "within_days", "ahead_days")
FILTERS = ("where", "source_where", "target_where", "model_where", "covers", "records", "pass_over", "from_condition")
# Each switch's default, and the value at which it checks more.
SWITCHES = {"allow_empty": (False, False), "by_day": (False, True), "time_range": (True, True)}
SWITCHES |= dict.fromkeys(("refuse_summary_lines", "refuse_other_periods", "refuse_cut_lines"), (False, True))
SWITCHES |= dict.fromkeys(("refuse_garbled_text", "use_balances", "ties_to_balances"), (True, True))
SAFEGUARDS = (
    *("signs", "row_count_band", "consecutive", "balance", "overlap"),
    *("version", "changed_at", "immutable", "replaces_by", "deleted"),
    *("calendar", "waits_for"),
)
# The one value of a setting at which it checks least.
LOOSEST = {"waits_for": "nothing", "on_failure": "hold"}


@dataclass(frozen=True)
class Change:
    subject: str
    effect: Effect
    what: str
    needs_agreeing: bool = False
    """Whether it may let more through a gate, and nobody is named as having agreed to that."""


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[tuple[Effect, str]]:
    """Each setting that differs, and which way."""
    for name in sorted(before.keys() | after.keys()):
        old, new = before.get(name), after.get(name)
        if old == new:
            continue
        if name == "tolerance":
            yield from _tolerances(old or {}, new or {})
        elif name == "row_count_band" and old and new:
            yield from ((effect, f"row_count_band {what}") for effect, what in differences(old, new))
        elif name in (*CHECKED, *EXCUSED) and _lists_entries(name, old, new):
            yield from _entries(name, _as_list(old), _as_list(new))
        else:
            yield _effect(name, old, new), f"{name}: {_shown(old)} → {_shown(new)}"


def differences_of_arguments(
    test: str, before: Mapping[str, Any], after: Mapping[str, Any]
) -> Iterator[tuple[Effect, str]]:
    """A list means what its test makes of it. The `values` of `not_accepted_values` are checks, and no excuses."""
    is_known = test.removeprefix("crossfoot.").removeprefix("dbt_utils.") in TESTS_WITH_KNOWN_LISTS
    for effect, what in differences(before, after):
        is_of_a_list = what.partition(":")[0] in (*CHECKED, *EXCUSED)
        yield "unclear" if is_of_a_list and not is_known else effect, what


def _lists_entries(name: str, old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict) and any(old[key] != new[key] for key in old.keys() & new.keys()):
        return False
    # With no list of columns, all of them are compared.
    return not name.endswith("columns") or name == "exclude_columns" or bool(old and new)


def _as_list(value: Any) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list | dict) else [] if value is None else [value])]


def _entries(name: str, old: list[str], new: list[str]) -> Iterator[tuple[Effect, str]]:
    if dropped := [item for item in old if item not in new]:
        yield "weaker" if name in CHECKED else "stronger", f"{name}: drops {', '.join(dropped)}"
    if added := [item for item in new if item not in old]:
        yield "stronger" if name in CHECKED else "weaker", f"{name}: adds {', '.join(added)}"


def _tolerances(old: Any, new: Any) -> Iterator[tuple[Effect, str]]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        yield _rise(old or 0, new or 0), f"tolerance: {_shown(old or 0)} → {_shown(new or 0)}"
        return
    for name in sorted(old.keys() | new.keys()):
        was, now = old.get(name, 0), new.get(name, 0)
        if str(was) != str(now):
            yield _rise(was, now), f"tolerance of {name}: {was} → {now}"


def _effect(name: str, old: Any, new: Any) -> Effect:
    if name in ("warn_if", "error_if"):
        return _rise(_allowed(old), _allowed(new))
    if name in LOOSEST and LOOSEST[name] in (old, new):
        return "weaker" if new == LOOSEST[name] else "stronger"
    if name in SWITCHES:
        default, strict = SWITCHES[name]
        was, now = (default if value is None else value for value in (old, new))
        return "unclear" if was == now else "stronger" if now == strict else "weaker"
    if name == "count" and (False in (old, new) or (new is None and isinstance(old, str))):
        return "stronger" if old is False else "weaker"
    if name in FILTERS and not (old and new):
        return "weaker" if new else "stronger"
    if name in (*CEILINGS, *FLOORS, *SAFEGUARDS) and new is None:
        return "stronger" if name == "window_days" else "weaker"
    if name in (*CEILINGS, *FLOORS, *SAFEGUARDS) and old is None:
        return "weaker" if name == "window_days" else "stronger"
    if name in (*CEILINGS, *ALLOWANCES):
        return _rise(old, new)
    if name in FLOORS:
        return _rise(new, old)
    if name.endswith("columns") and not (old and new):
        return "weaker" if new else "stronger"
    return "unclear"


def _allowed(condition: Any) -> int | None:
    """How many failures a dbt threshold lets pass, if it has a usual form."""
    text = str(condition).replace(" ", "")
    if text in ("!=0", "<>0"):
        return 0
    found = re.fullmatch(r"(>=?)(\d+)", text)
    return int(found[2]) - (found[1] == ">=") if found else None


def _rise(old: Any, new: Any) -> Effect:
    """A higher number is a weaker rule."""
    try:
        was, now = Decimal(str(old)), Decimal(str(new))
        return "weaker" if now > was else "stronger" if now < was else "unclear"
    except InvalidOperation:
        return "unclear"


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "not set" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
