"""The currencies that a symbol or a code could stand for."""

import re
from functools import cache

from babel.numbers import is_currency, list_currencies

from crossfoot.drafting import vocabulary
from crossfoot.intake.reader import currencies

USUAL = {"$": "USD", "£": "GBP", "€": "EUR", "₹": "INR", "RS": "INR", "¥": "JPY", "R$": "BRL", "₩": "KRW", "円": "JPY"}
# Many codes are also words, such as ALL and TOP, so only these are believed where no header says "currency".
TRADED = (
    "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP GHS HKD HUF IDR ILS INR ISK JOD JPY KES KRW "
    "KWD KZT LKR MXN MYR NGN NOK NPR NZD OMR PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
TRADED_CODES = frozenset(TRADED.split())


@cache
def currencies_of(symbol: str) -> tuple[str, ...]:
    """The usual one first. Empty for text that is no symbol."""
    symbol = symbol.upper().rstrip(".")
    if symbol in USUAL and symbol not in ("$", "¥", "RS"):
        return (USUAL[symbol],)
    if is_currency(symbol):
        return (symbol,)
    # A letter or two before digits is far more often an identifier's prefix.
    if re.fullmatch(r"[A-Z]+", symbol) and symbol not in ("RS", "KR", "FR", "RM", "RP", "FT", "LEI", "KSH", "TL"):
        return ()
    if len(symbol) > 4 or " " in symbol:
        return ()
    found = [code for code in sorted(TRADED_CODES) if symbol in currencies.symbols(code)]
    if not found and len(symbol) == 1:
        found = [code for code in sorted(list_currencies()) if symbol in currencies.symbols(code)]
    return tuple(sorted(found, key=lambda code: code != USUAL.get(symbol)))


def codes_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", text)) & TRADED_CODES


def named_in(text: str) -> dict[str, str]:
    """The code of each currency that titles name, by how they write it: `EUR`, or the `Rp` of `Mata Uang: Rp`."""
    found = {code: code for code in codes_in(text)}
    for label, written in re.findall(r"(?=(?<!\w)((?:\w+ )?\w+) *[:\uff1a] *(\S+))", text):
        codes = ("CNY",) if written == "人民币" else currencies_of(written)
        if vocabulary.CURRENCY.occur_in(label) and len(codes) == 1:
            found[written] = codes[0]
    return found


def in_header(label: str) -> set[str]:
    """The codes and symbols in an amount's header. The letters before a dollar sign belong to it, as in `R$`."""
    found = codes_in(label) | set(re.findall("[£€₹¥₩円]", label))
    found |= {sign if currencies_of(sign) else "$" for sign in re.findall(r"(?:\b[A-Z]{1,2})?\$", label)}
    return found or ({"EUR"} if re.search(r"(?i)\beuros?\b", label) else set())
