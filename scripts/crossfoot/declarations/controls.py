"""A control: the sender's own totals for a dataset."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from crossfoot.declarations.layouts import Layout
from crossfoot.declarations.settings import Names


class Control(Layout):
    resource: str | None = None
    by: Names = []
    count: str | None = None
    sums: Names = []
    scope: Literal["delivery", "position"] = "delivery"
    headers: dict[str, Names] = {}
    where: str | None = None
    """Which of the control file's lines count."""
    covers: str | None = None
    """Which of the dataset's rows the control is a total of."""
    lines: Literal["single", "summed"] = "single"
    tolerance: dict[str, Annotated[Decimal, Field(ge=0)]] = {}
    agreed_by: str | None = None

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not self.count and not self.sums:
            raise ValueError("a control needs `count` or `sums`")
        if self.tolerance and not self.agreed_by:
            raise ValueError("`tolerance` needs `agreed_by`")
        if stray := sorted(self.tolerance.keys() - set(self.sums)):
            raise ValueError(f"`tolerance` names `{stray[0]}`, which is not in `sums`")
        return self
