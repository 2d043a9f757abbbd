"""Currency signs and the ISO codes that they stand for."""

import re

from babel.numbers import list_currencies

from shelfsort.feeds.values.numerals import plain_text

_SIGNS = {
    "EUR": "€ euro euros eura евро ευρώ",
    "GBP": "£ p pence",
    "USD": "us$",
    "AED": "د.إ",
    "ALL": "lek lekë",
    "AMD": "֏",
    "AUD": "a$ au$",
    "AZN": "₼",
    "BAM": "km",
    "BDT": "৳",
    "BGN": "лв",
    "BRL": "r$",
    "CAD": "c$ ca$",
    "CHF": "sfr",
    "CNY": "rmb",
    "CRC": "₡",
    "CZK": "kč kc",
    "GEL": "₾",
    "GHS": "₵",
    "HKD": "hk$",
    "HUF": "ft",
    "IDR": "rp",
    "ILS": "₪",
    "INR": "₹",
    "JPY": "円",
    "KRW": "₩ 원",
    "KGS": "сом",
    "KZT": "₸ тг",
    "MKD": "ден",
    "MNT": "₮",
    "MXN": "mx$",
    "MYR": "rm",
    "NGN": "₦",
    "NZD": "nz$",
    "PEN": "s/",
    "PHP": "₱",
    "PLN": "zł zl",
    "PYG": "₲",
    "RON": "lei",
    "RSD": "дин din",
    "RUB": "₽ руб р рублей",
    "SAR": "ر.س",
    "SGD": "s$",
    "THB": "฿ บาท",
    "TRY": "₺ tl",
    "TWD": "nt$",
    "UAH": "₴ грн",
    "UZS": "сум",
    "VND": "₫ đ",
    None: "$ ¥ 元 kr rs fr r dh dhs ksh ¢ c ct cent cents",  # shared by several currencies
}
_CODE_OF = {sign: code for code, signs in _SIGNS.items() for sign in signs.split()}
_OTHER_POUNDS = {"EGP", "FKP", "GIP", "LBP", "SHP", "SSP", "SYP"}
_CODES = frozenset(list_currencies())

HUNDREDTHS = {"p", "pence", "¢", "c", "ct", "cent", "cents"}
LETTER = r"[^\W\d_]"
_SPELT_EXACTLY = {"km": "(?-i:KM)", "c": r"c(?!\$)"}  # not a distance, nor the start of "C$"


def _sign_pattern(sign: str) -> str:
    # "actual price£2.85" has no space before its sign, but "2 pack" holds no "p".
    is_word = sign[0].isalpha() and sign[0] < "\u0e00"
    start = f"(?<!{LETTER})" if is_word else ""
    end = rf"(?!{LETTER})\.?" if is_word and sign.isalpha() else ""
    return start + _SPELT_EXACTLY.get(sign, re.escape(sign)) + end


_WORDS = sorted({*_CODE_OF, "eur", "gbp", "usd", "chf", "pln", "czk"}, key=lambda x: (-len(x), x))
_ISO = rf"(?-i:(?<![A-Z])(?=[A-Z]{{3}})(?:{'|'.join(sorted(_CODES))}))(?!{LETTER})"
SIGN = "|".join([_ISO, *(_sign_pattern(x) for x in _WORDS if x not in HUNDREDTHS)])
HUNDREDTH_SIGN = "|".join(_sign_pattern(x) for x in _WORDS if x in HUNDREDTHS)


def currency_code(sign: str) -> str | None:
    """The code for a sign or code; None if it is unknown or several currencies share it."""
    sign = plain_text(sign).strip().rstrip(".")
    return sign.upper() if sign.upper() in _CODES else _CODE_OF.get(sign.casefold())


def settle_currency(in_price: str | None, stated: str | None) -> str | None:
    """What the price itself says outranks what is stated for its row, column or shop."""
    return stated if in_price == "GBP" and stated in _OTHER_POUNDS else in_price or stated
