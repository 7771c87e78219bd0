"""A control: the sender's own totals for a dataset."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from crossfoot.declarations.layouts import Expression, Layout
from crossfoot.declarations.settings import Names


class Control(Layout):
    resource: str | None = None
    by: Names = []
    count: str | None = None
    sums: Names = []
    scope: Literal["delivery", "position"] = "delivery"
    headers: dict[str, Names] = {}
    where: Expression | None = None
    """Which of the control file's lines count."""
    trailer: Expression | None = None
    """Which lines of the dataset's own files hold the control."""
    title: Expression | None = None
    """The same, for lines above the header."""
    opening: Names = []
    closing: Names = []
    """The headers of two balances, whose difference is the one sum."""
    opening_line: Expression | None = None
    closing_line: Expression | None = None
    continues: bool = True
    """Whether each opening balance is the closing balance before it."""
    sides: Literal["each", "net"] = "each"
    """Whether its debit and credit columns total each side of the rows, or give only their net."""
    units: Literal["major", "minor"] | None = None
    """Where the control's money is in other units than the rows'."""
    covers: str | None = None
    """Which of the dataset's rows the control is a total of."""
    only: Literal["positive", "negative"] | None = None
    """The sign of the amounts that it totals, as a line for money in or money out does."""
    lines: Literal["single", "summed"] = "single"
    tolerance: dict[str, Annotated[Decimal, Field(ge=0)]] = {}
    agreed_by: str | None = None

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not self.count and not self.sums:
            raise ValueError("a control needs `count` or `sums`")
        if self.only and (self.count or self.closing):
            raise ValueError("`only` is for `sums`; give a count or two balances a control of their own")
        if self.tolerance and not self.agreed_by:
            raise ValueError("`tolerance` needs `agreed_by`")
        if stray := sorted(self.tolerance.keys() - set(self.sums)):
            raise ValueError(f"`tolerance` names `{stray[0]}`, which is not in `sums`")
        return self

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if self.opening and not self.closing:
            raise ValueError("`opening` and `closing` go together")
        if self.is_only_a_closing and (not (self.title or self.trailer) or self.count or self.scope != "delivery"):
            raise ValueError("`opening` and `closing` go together, unless `closing` is alone on a `title` or `trailer`")
        if self.closing and len(self.sums) != 1:
            raise ValueError("`opening` and `closing` claim one sum, so `sums` names one column")
        if bool(self.opening_line) != bool(self.closing_line) or (self.opening_line and not self.opening):
            raise ValueError("`opening_line` and `closing_line` go together, with `opening` and `closing`")
        if not self.continues and not self.opening:
            raise ValueError("`continues` is for a control with `opening` and `closing`")
        places = [name for name in ("resource", "trailer", "title", "closing_line") if getattr(self, name)]
        if len(places) > 1:
            raise ValueError(f"give `{places[0]}` or `{places[1]}`, not both")
        if not places and not self.sheet:
            raise ValueError("say where the control is: `resource`, `trailer`, `title`, `closing_line` or `sheet`")
        if self.files and not self.resource:
            raise ValueError("`files` needs `resource`")
        if self.is_among_rows:
            for name, setting in Layout.model_fields.items():
                if name != "decimal_mark" and getattr(self, name) != setting.default:
                    raise ValueError(f"`{name}` belongs on the dataset, since the control is in the dataset's file")
            if self.where:
                raise ValueError(f"`where` is for a control file; put the condition in `{places[0]}`")
        return self

    @property
    def proves_continuity(self) -> bool:
        return bool(self.closing) and self.continues and self.scope == "delivery"

    @property
    def is_of_all_rows(self) -> bool:
        return not self.covers and not self.only and not self.is_only_a_closing

    @property
    def is_only_a_closing(self) -> bool:
        """Whether it claims no sum, so that only the closing balance before it can prove its lines."""
        return bool(self.closing) and not self.opening

    @property
    def is_among_rows(self) -> bool:
        return bool(self.trailer or self.title or self.closing_line)
