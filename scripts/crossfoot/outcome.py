"""The result of a run, as `publish --json` prints it and `crossfoot.publish()` returns it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

FAILURES_SHOWN = 100


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)


class DeliveryId(Record):
    feed: str
    id: str


class RunFailure(Record):
    code: str
    failure_class: Literal["transfer", "data", "pipeline"] = Field(alias="class")
    dataset: str | None
    message: str
    feed: str | None
    delivery: str | None


class Outcome(Record):
    run_id: str
    outcome: Literal["published", "passed", "blocked"]
    """Only `check` says `passed`."""
    exit_code: int
    deliveries: list[DeliveryId]
    rows_added: int
    failures: list[RunFailure]
    """The first hundred, by class."""
    failure_count: int
    notices: list[str]
    open_exceptions: int
    published: str | None
    report: str | None

    @property
    def ok(self) -> bool:
        return self.outcome != "blocked"
