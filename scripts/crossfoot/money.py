"""Showing minor units to people."""

from decimal import Decimal

from babel.numbers import get_currency_precision


def format_amount(minor: int | Decimal | str | None, currency: str | None) -> str:
    """`INR 12,500.00` from 1250000. With no currency the number is shown as it is."""
    if minor is None:
        return ""
    if not currency:
        return f"{Decimal(minor):,f}"
    digits = get_currency_precision(currency)
    return f"{currency} {Decimal(f'{Decimal(minor):f}e-{digits}'):,.{digits}f}"


def plain_number(value: Decimal) -> int | str:
    """A figure for JSON: an integer where it is whole, otherwise its digits as text, and never a float."""
    return int(value) if value == value.to_integral_value() else f"{value:f}".rstrip("0")
