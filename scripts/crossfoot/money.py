"""Showing minor units to people."""

from decimal import Decimal, localcontext

from babel import Locale
from babel.numbers import format_currency, format_decimal, get_currency_precision


def format_amount(minor: int | Decimal | str | None, currency: str | None) -> str:
    """`INR 12,500.00` from 1250000. With no currency the number is shown as it is."""
    if minor is None:
        return ""
    if not currency:
        return f"{Decimal(minor):,f}"
    digits = get_currency_precision(currency)
    return f"{currency} {Decimal(f'{Decimal(minor):f}e-{digits}'):,.{digits}f}"


def localized_amount(minor: int | Decimal | str, currency: str | None, locale: Locale) -> str:
    """`₹12,500.00` from 1250000, with no digit rounded away. With no currency the number is shown as it is."""
    # Babel works in the current context, whose 28 digits would round a large total.
    with localcontext(prec=80):
        if not currency:
            return format_decimal(Decimal(minor), locale=locale, decimal_quantization=False)
        major = Decimal(minor).scaleb(-get_currency_precision(currency))
        return format_currency(major, currency, locale=locale, decimal_quantization=False)


def plain_number(value: Decimal) -> int | str:
    """A figure for JSON: an integer where it is whole, otherwise its digits as text, and never a float."""
    return int(value) if value == value.to_integral_value() else f"{value:f}".rstrip("0")
