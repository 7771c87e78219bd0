"""Currencies as the reader needs them: their exponents, and the symbols that may stand beside an amount."""

import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol

from crossfoot.base.money import CODES

CUSTOMARY = {
    **dict.fromkeys(("INR", "PKR", "LKR", "NPR"), "RS"),
    **{"CHF": "FR", "JPY": "円", "CNY": "元", "KRW": "원", "USD": "US$", "TRY": "TL", "RUB": "РУБ", "UAH": "ГРН"},
}


def grouped(power: Callable[[str], int]) -> dict[int, list[str]]:
    """The codes under each power of ten that `power` gives them, the commonest first."""
    groups: dict[int, list[str]] = {}
    for code in sorted(CODES):
        groups.setdefault(power(code), []).append(code)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


@cache
def symbols(code: str) -> frozenset[str]:
    """The code and its symbols, abroad and at home, in upper case and without points."""
    abroad = get_currency_symbol(code, "en")
    found = {code, abroad, CUSTOMARY.get(code, code)}
    with suppress(UnknownLocaleError, ValueError):
        found.add(get_currency_symbol(code, Locale.parse(f"und_{code[:2]}")))
    if code != "BRL" and unicodedata.category(abroad[-1]) == "Sc":
        found.add(abroad[-1])
    found |= {unicodedata.normalize("NFKC", symbol) for symbol in found}
    return frozenset(symbol.upper().rstrip(".") for symbol in found)
