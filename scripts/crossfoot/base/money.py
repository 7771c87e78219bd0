"""How many decimal places each currency has, and showing minor units to people."""

import re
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

CURRENT_CODES = """
    AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BHD BIF BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE CHF
    CHW CLF CLP CNY COP COU CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD
    HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD
    MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN
    PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD
    TWD TZS UAH UGX USD USN UYI UYU UYW UZS VED VES VND VUV WST XAD XAF XAG XAU XBA XBB XBC XBD XCD XCG XDR XOF XPD
    XPF XPT XSU XTS XUA XXX YER ZAR ZMW ZWG
"""
# Withdrawn codes, and a few that the Unicode CLDR adds, such as CNH for the offshore yuan.
OTHER_CODES = """
    ADP AFA ALK ANG AOK AON AOR ARA ARL ARM ARP ATS AZM BAD BAN BEC BEF BEL BGL BGM BGN BGO BOL BOP BRB BRC BRE BRN
    BRR BRZ BUK BYB BYR CLE CNH CSD CSK CUC CYP DDM DEM ECS ECV EEK ESA ESB ESP FIM FRF GEK GHC GNS GQE GRD GWE GWP
    HRD HRK IEP ILP ILR ISJ ITL KRH KRO LTL LTT LUC LUF LUL LVL LVR MAF MCF MDC MGF MKN MLF MRO MTL MTP MVP MXP MZE
    MZM NIC NLG PEI PES PLZ PTE RHD ROL RUR SDD SDP SIT SKK SLL SRG STD SUR TJR TMM TPE TRL UAK UGS USS UYP VEB VEF
    VNN XEU XFO XFU XRE YDD YUD YUM YUN YUR ZAL ZMK ZRN ZRZ ZWD ZWL ZWR
"""
CODES = frozenset((CURRENT_CODES + OTHER_CODES).split())


def is_currency(code: str) -> bool:
    return code in CODES


@dataclass(frozen=True)
class Places:
    """A project's decimal places: ISO 4217's, except that a currency keeps those that it was first stored with."""

    stored: Mapping[str, int] = field(default_factory=dict)
    is_provisional: bool = False
    """Whether these are format 1's for every currency, because no run has yet looked which of them it stored."""
    assumed: frozenset[str] = frozenset()
    """The stored currencies whose places could not be proved."""

    def of(self, currency: str) -> int:
        code = currency.strip().upper()
        return self.stored.get(code, ISO_4217.get(code, 2))

    def differs_from_iso(self, currency: str) -> bool:
        return self.of(currency) != Places().of(currency)

    def format(self, minor: int | Decimal | str | None, currency: str | None) -> str:
        """`INR 12,500.00` from 1250000. With no currency the number is shown as it is."""
        if minor is None:
            return ""
        if not currency:
            return f"{Decimal(minor):,f}"
        if not is_currency(currency.strip().upper()):
            return _in_unknown_units(f"{Decimal(minor):,f}", currency)
        digits = self.of(currency)
        return f"{currency} {Decimal(f'{Decimal(minor):f}e-{digits}'):,.{digits}f}"

    def localize(self, minor: int | Decimal | str, currency: str | None, locale: Locale) -> str:
        """`₹12,500.00` from 1250000, with no digit rounded away. With no currency the number is shown as it is."""
        # Babel works in the current context, whose 28 digits would round a large total.
        with localcontext(prec=80):
            if not currency:
                return format_decimal(Decimal(minor), locale=locale, decimal_quantization=False)
            code = currency.strip().upper()
            if not is_currency(code):
                return _in_unknown_units(self.localize(minor, None, locale), currency)
            digits = self.of(code)
            # Babel's own places are a custom of display, so the locale's pattern is given these instead.
            pattern = locale.currency_formats["standard"].pattern.replace("0.00", f"0.{'0' * digits}".rstrip("."))
            major = Decimal(minor).scaleb(-digits)
            return format_currency(major, code, pattern, locale, currency_digits=False, decimal_quantization=False)


def _in_unknown_units(number: str, label: str) -> str:
    """A seed or a model may give any text as a currency. Its decimal places cannot be known, so none are shown."""
    return f"{number} minor units of {label}"


def plain_number(value: Decimal) -> int | str:
    """A figure for JSON: an integer where it is whole, otherwise its digits as text, and never a float."""
    return int(value) if value == value.to_integral_value() else f"{value:f}".rstrip("0")


def typed_amount(word: str) -> Decimal | None:
    """The size, in major units, of what somebody searches for, such as 5,500.00 or -12,50."""
    found = re.fullmatch(r"\W{0,2}([0-9][0-9,.']{0,20}?)(?:[.,]([0-9]{1,2}))?", word)
    return Decimal(f"{re.sub(r'[^0-9]', '', found[1])}.{found[2] or 0}") if found else None
