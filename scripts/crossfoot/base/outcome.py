"""The result of a run, as `publish --json` prints it and `crossfoot.publish()` returns it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from crossfoot.base.failures import Failure

FAILURES_SHOWN = 100


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)


class DeliveryId(_Frozen):
    feed: str
    id: str


class RunFailure(_Frozen):
    code: str
    failure_class: Literal["transfer", "data", "pipeline"] = Field(alias="class")
    dataset: str | None
    message: str
    feed: str | None
    delivery: str | None

    @classmethod
    def of(cls, failure: Failure) -> "RunFailure":
        return cls.model_validate(vars(failure) | {"class": failure.failure_class})


class Outcome(_Frozen):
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
