"""The groups that keep a tie's currencies apart, and the currency in which each of its sums is shown."""

import re
from dataclasses import dataclass, field

from crossfoot.base.sql import literal
from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.publishing import Money, Tie


@dataclass(frozen=True)
class Group:
    name: str
    """The model's column."""
    origin: str
    """The dataset's column, or SQL over its columns."""
    constant: str | None = None
    """SQL that stands in for the model's column."""


@dataclass
class TiedCurrencies:
    groups: list[Group] = field(default_factory=list)
    of_sum: dict[str, str | Group | None] = field(default_factory=dict)
    """A code, or the group that holds it. A sum that is not money has neither."""


def tied_currencies(tie: Tie, dataset: Dataset, model_columns: set[str]) -> TiedCurrencies:
    tied = TiedCurrencies()
    holders = {
        column.currency_column: tie.money[name].currency_column
        for name, expression in tie.sums.items()
        for column in dataset.columns
        if column.name == expression.lower() and name in tie.money
    }
    for name, expression in tie.sums.items():
        money = tie.money.get(name, Money())
        words = re.findall(r"\w+", expression.lower())
        amounts = [column for column in dataset.columns if column.is_money and column.name in words]
        if len(amounts) == len(words) == 1:
            currency = _of_plain_sum(tie, money, amounts[0], _label(name, model_columns))
            groups = [currency] if isinstance(currency, Group) else []
        else:
            origins = dict.fromkeys(column.currency_column for column in amounts if column.currency_column)
            holder = money.currency_column if len(origins) == 1 else None
            groups = [_group(tie, origin, holder or holders.get(origin)) for origin in origins]
            if money.currency or not (money.is_money or money.problem):
                # SQL that converts, picks out one currency or counts leaves the model no need of a column.
                groups = [group for group in groups if group.name.lower() in model_columns]
            shown = money.currency or next((group for group in groups if group.name == money.currency_column), None)
            currency = shown if money.is_money else None
        tied.groups += groups
        tied.of_sum[name] = currency
    return tied


def _of_plain_sum(tie: Tie, money: Money, amount: Column, label: str | None) -> str | Group | None:
    """The model's figure is the dataset's, so it must be in the dataset's currency too."""
    origin = amount.currency_column or _text(amount.currency)
    if money.is_money and money.currency_column:
        return Group(money.currency_column, origin)
    if money.is_money and money.currency != amount.currency:
        return Group("currency", origin, _text(money.currency))
    if money.problem and amount.currency and label:
        # Lineage cannot tell, so it is the column beside the amount that readers will believe.
        return Group(label, origin)
    return amount.currency or _group(tie, origin, None)


def _label(name: str, model_columns: set[str]) -> str | None:
    stem = name.lower().removesuffix("_minor")
    return next((one for one in (f"{stem}_currency", f"{stem}_ccy", "currency") if one in model_columns), None)


def _group(tie: Tie, origin: str, holder: str | None) -> Group:
    declared = next((name for name, each in tie.by.items() if each == origin), origin)
    return Group(holder or declared, origin)


def _text(code: str | None) -> str:
    return f"cast({literal(code)} as varchar)"
