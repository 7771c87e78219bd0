"""A feed: a dbt source with a checkpoint."""

import re
from datetime import date, time
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, model_validator

from crossfoot.base.failures import UsageError
from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.settings import Names, Settings, Zone, meta_of, parse, suggestion

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def _time_of_day(given: object) -> object:
    # Unquoted, YAML reads 23:45 as the number 1425.
    if not isinstance(given, str) or not re.fullmatch(r"\d\d:\d\d(:\d\d)?", given):
        raise ValueError('write the time in quotes, such as "09:00"')
    return given


def inbox_problem(given: str) -> str | None:
    scheme, is_a_url, rest = given.partition("://")
    if not given or (is_a_url and (scheme not in ("s3", "sftp") or not rest.partition("/")[0])):
        return "write a folder, `s3://bucket/prefix` or `sftp://user@host/folder`"
    login = rest.rpartition("@")[0]
    if ":" in login or "?" in rest or (login and scheme == "s3" and "/" not in login):
        return "it would put a credential in the ledger; give that in the environment"
    return None


TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]


class BusinessDay(Settings):
    timezone: Zone | None = None
    cutoff: TimeOfDay | None = None


class Calendar(Settings):
    weekdays: list[Weekday] = Field(["mon", "tue", "wed", "thu", "fri"], min_length=1)
    holidays: str | None = None
    """The name of a seed whose first column is a date."""
    due: TimeOfDay


class Feed(Settings):
    NOT_FOR_USERS = ("name", "datasets", "holiday_dates")

    name: str
    deliveries: str = ""
    """Where Crossfoot makes them itself, they are in its home folder unless this says otherwise."""
    inbox: str | None = None
    settle_seconds: float = Field(60, ge=0)
    waits_for: Literal["checksum", "manifest", "nothing"] | None = None
    """Unless it is given, whatever the sender has ever sent."""
    on_failure: Literal["block", "hold"] = "block"
    timezone: Zone
    stale_after_hours: float | None = Field(None, gt=0)
    calendar: Calendar | None = None
    owner: str = "pipeline_operator"
    domain: str | None = None
    version: int = Field(1, ge=1)
    agreed_by: str | None = None
    """With `version`, these do for its checks and controls what a rule's own do."""
    ignore: Names = []
    """Patterns for the files that no dataset reads."""
    datasets: list[Dataset]
    holiday_dates: frozenset[date] = frozenset()

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.inbox is not None and (problem := inbox_problem(self.inbox)):
            raise ValueError(f"`inbox`: {problem}")
        controls = (control for dataset in self.datasets for control in dataset.controls if self.inbox)
        if pattern := next(
            (each.resource for each in controls if "*" in (each.resource or "") and not each.files), None
        ):
            raise ValueError(f"a control's `resource` is a name, such as `totals`; give `{pattern}` as its `files`")
        if self.is_captured and (self.inbox or not all(each.from_table for each in self.datasets)):
            raise ValueError("a feed with `from_table` has it on every dataset, and has no `inbox`")
        if not (self.deliveries or self.inbox or self.is_captured):
            raise ValueError("`deliveries` is required, unless the feed has an `inbox` or its datasets `from_table`")
        return self

    @property
    def is_captured(self) -> bool:
        return any(each.from_table for each in self.datasets)

    @property
    def is_delivered_in_folders(self) -> bool:
        """Crossfoot makes and replaces the folders of an inbox or a captured table itself."""
        return not self.inbox and not self.is_captured

    @property
    def is_of_snapshots(self) -> bool:
        return all(each.mode == "snapshot" for each in self.datasets)

    def keeps_deliveries_in_its_inbox(self, root: Path) -> bool:
        return bool(self.inbox) and (root / str(self.inbox)).resolve() == (root / self.deliveries).resolve()

    @property
    def own_domain(self) -> str:
        return self.domain or self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def rule(self) -> str:
        """The name under which the checks on its deliveries are catalogued and raise exceptions."""
        return f"{self.name}.deliveries"


def feed_named(name: str, feeds: list[Feed]) -> Feed:
    by_name = {feed.name: feed for feed in feeds}
    if name not in by_name:
        raise UsageError(f"there is no feed `{name}`; {suggestion(name, by_name)}")
    return by_name[name]


def read_feeds(sources: list[Any]) -> list[Feed]:
    """The feeds among dbt's source definitions, by name."""
    tables: dict[str, list[Any]] = {}
    for source in sorted(sources, key=lambda source: source.unique_id):
        meta = _source_meta(source)
        if "crossfoot_feed" in meta:
            tables.setdefault(source.source_name, []).append(source)
        elif "crossfoot" in meta:
            raise UsageError(f"{_where(source)}: it has `crossfoot` settings, but its source has no `crossfoot_feed`")
    datasets = {name: [_read_dataset(source) for source in tables[name]] for name in sorted(tables)}
    known = {"may_name_people": any(each.personal for own in datasets.values() for each in own)}
    datasets = {name: [each.model_copy(update=known) for each in own] for name, own in datasets.items()}
    return [_read_feed(name, tables[name], own) for name, own in datasets.items()]


def _where(source: Any) -> str:
    return f"{source.original_file_path}: source {source.source_name}, table {source.name}"


def _source_meta(source: Any) -> dict[str, Any]:
    return {**source.source_meta, **meta_of(source, _where(source))}


def _read_feed(name: str, sources: list[Any], datasets: list[Dataset]) -> Feed:
    where = f"{sources[0].original_file_path}: source {name}, crossfoot_feed"
    given = _source_meta(sources[0])["crossfoot_feed"]
    if any(_source_meta(source)["crossfoot_feed"] != given for source in sources):
        raise UsageError(f"{where}: its tables disagree about it; declare it once, on the source")
    feed = parse(Feed, given, where, name=name, datasets=datasets)
    if feed.calendar and feed.stale_after_hours:
        raise UsageError(f"{where}: give `calendar` or `stale_after_hours`, not both")
    return feed


def _read_dataset(source: Any) -> Dataset:
    where = _where(source)
    given = meta_of(source, where).get("crossfoot")
    if given is None:
        raise UsageError(f"{where}: a feed's table needs `key` and `controls` under config.meta.crossfoot")
    columns = []
    for column in source.columns.values():
        place = f"{where}, column {column.name}"
        settings = meta_of(column, place).get("crossfoot", {})
        columns.append(parse(Column, settings, place, name=column.name, data_type=column.data_type))
    return parse(Dataset, given, where, feed=source.source_name, name=source.name, columns=columns)
