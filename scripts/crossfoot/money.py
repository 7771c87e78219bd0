"""How many decimal places each currency has, and showing minor units to people."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal, localcontext

from babel import Locale
from babel.numbers import format_currency, format_decimal

# ISO 4217's list of 1 January 2026, and withdrawn codes as they last stood. Every other code has 2 places.
UNUSUAL_PLACES = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF ADP BYR ESP ITL LUF MGF TRL",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
ISO_4217 = {code: places for places, codes in UNUSUAL_PLACES.items() for code in codes.split()}


@dataclass(frozen=True)
class Places:
    """A project's decimal places: ISO 4217's, except that a currency keeps those that it was first stored with."""

    stored: Mapping[str, int] = field(default_factory=dict)

    def of(self, currency: str) -> int:
        return self.stored.get(currency, ISO_4217.get(currency, 2))

    def format(self, minor: int | Decimal | str | None, currency: str | None) -> str:
        """`INR 12,500.00` from 1250000. With no currency the number is shown as it is."""
        if minor is None:
            return ""
        if not currency:
            return f"{Decimal(minor):,f}"
        digits = self.of(currency)
        return f"{currency} {Decimal(f'{Decimal(minor):f}e-{digits}'):,.{digits}f}"

    def localize(self, minor: int | Decimal | str, currency: str | None, locale: Locale) -> str:
        """`₹12,500.00` from 1250000, with no digit rounded away. With no currency the number is shown as it is."""
        # Babel works in the current context, whose 28 digits would round a large total.
        with localcontext(prec=80):
            if not currency:
                return format_decimal(Decimal(minor), locale=locale, decimal_quantization=False)
            digits = self.of(currency)
            # Babel's own places are a custom of display, so the locale's pattern is given these instead.
            pattern = locale.currency_formats["standard"].pattern.replace("0.00", f"0.{'0' * digits}".rstrip("."))
            major = Decimal(minor).scaleb(-digits)
            return format_currency(major, currency, pattern, locale, currency_digits=False, decimal_quantization=False)


def plain_number(value: Decimal) -> int | str:
    """A figure for JSON: an integer where it is whole, otherwise its digits as text, and never a float."""
    return int(value) if value == value.to_integral_value() else f"{value:f}".rstrip("0")
