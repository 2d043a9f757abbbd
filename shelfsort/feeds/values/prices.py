"""Price cells: signs, pence, prices per kg, multi-buys, and the words around them."""

import re
from decimal import Decimal
from typing import NamedTuple

from shelfsort.feeds.values.currencies import HUNDREDTH_SIGN, LETTER, SIGN, currency_code
from shelfsort.feeds.values.numerals import POINT, Unreadable, decimal_mark, plain_text, read_number
from shelfsort.feeds.values.units import FLUID_OUNCE, MEASURE, PIECES, Size, any_word, measures

LONGEST_CELL = 200
HIGHEST_PRICE = 10**12

_UNIT = rf"(?:{MEASURE}|{any_word(PIECES)})(?!{LETTER})"
_NUMBER = (
    rf"\d{{1,3}}(?:[ ']\d{{3}}(?!\d))+(?! ?{_UNIT})(?:[.,{POINT}]\d+)?"
    rf"|\d+(?:[.,{POINT}]\d+)*|(?<![\w.,])[.,]\d+"
)
_PER = r"(?:/|\b(?:per|pro|je|par|por|za|за|al|a|le|la|el|il)\b|\b(?:all|l)')"
_BASIS = rf"(?:(?:\d+(?:[.,]\d+)? ?)?{_UNIT}|\d+ ?ea(?:ch)?\b)"
_FOR = r"(?:for|für|pour|por|per|voor|för|za|за)"
_OFFER = re.compile(
    rf"(?:(?P<count>\d{{1,2}}) ?(?:{_UNIT}\.? )?(?:{_FOR} |/ ?(?={SIGN}))"
    rf"|(?P<lead>{_BASIS}) ?[=:] ?)?"
    rf"(?P<minus>-)?(?:(?P<before>{SIGN})\s*)?(?P<minus2>-)?(?P<number>{_NUMBER})"
    rf"(?(before)|(?:\s*(?:(?P<cents>{HUNDREDTH_SIGN})|(?P<after>{SIGN})))?)"
    rf"(?:\s*(?:{_PER}\s*(?P<basis>{_BASIS})|(?P<measure>(?:kg|l|lb)\b)"
    rf"|for (?P<count2>\d\d?)\b(?! ?{_UNIT})"
    rf"|(?P<each>(?:each|ea|cad|l'un)\b|(?:/|per )\s*\d* ?{LETTER}+\d?)))?",
    re.IGNORECASE,
)
_SUPERSCRIPT_CENTS = re.compile(r"(?<=\d)[.,]?(?=[⁰¹²³⁴-⁹]{2})")
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"</?[a-z][^<>]*>|[-+]?\d+(?:[.,]\d+)? ?%|[^\S\n]+|\*", " "),
        (r"(?<=\d)([.,])-+", r"\g<1>00"),  # 12,-
        (r"(?<=\d):-", f"{POINT}00"),
        (r"(?<=\d):(?=\d\d ?kr)", POINT),
        (r"(?<![\d.,])(\d+) ?€(\d\d)(?![\d.,])", rf"\1{POINT}\2 €"),  # 3€50
        # Cents that the page set apart, in a cell with no other number.
        (r"^(\D*\d[\d.,]*[.,])\s+(\d\d\D*)$", r"\1\2"),  # $119. 95
        (r"^(\d+) ?([€$£])\s*(\d\d)$", rf"\1{POINT}\3 \2"),  # 35€ 99
        (r"\b(?-i:(US|AU|CA|NZ|HK|MX|NT|C|R)) \$", r"\1$"),
        (rf"^({SIGN}) ?(/ ?{_BASIS}) ({_NUMBER})$", r"\1\3\2"),  # €/kg 3,16
        (r"^\(([^()]*)\)$|^([^-]*\d)-$", r"-\1\2"),  # an accountant's minus
        (FLUID_OUNCE.pattern, "floz"),
    ]
]
_NOT_THE_PRICE = re.compile(
    r"\b(?:was|save|saving|rrp|msrp|uvp|statt|vorher|antes|ahorra|avant|prima|anziché|było|"
    r"(?:old|original|previous|list) price|pfand|deposit|delivery|shipping|"
    r"over|above|under|up to|spend|orders?(?: of)?)\W*$",
    re.IGNORECASE,
)
_NOT_THE_PRICE_AFTER = re.compile(
    r" ?(?:off|pfand|deposit|delivery|shipping)\b(?!:)", re.IGNORECASE
)
_MAGNITUDE = re.compile(r" ?(?:(?:k|m|mio|mln|million|lakh|тыс|млн)\b|[万萬千만])", re.IGNORECASE)
_FROM = re.compile(r"\b(?:from|ab|desde|dès|partire? d[ae]|od|vanaf|от)\W*$", re.IGNORECASE)
_AND_UP = re.compile(r"\+\W*$| (?:and up|or more)\b", re.IGNORECASE)
_PLAIN_WORDS = re.compile(
    r"price|now|only|sale|actual|current|preis|prix|precio|prezzo|preço|prijs|cena|цена|ttc|"
    r"inc|in[ck]l\w*|with|con|com|mit|met|sa?|z|was|"
    r"tax|taxes|vat|gst|hst|iva|tva|mwst|ust|btw|pdv|ddv|dph|moms|mva|alv|kdv|áfa|φπα|ндс",
    re.IGNORECASE,
)


class Price(NamedTuple):
    amount: Decimal
    currency: str | None = None
    per: Size | None = None  # what the amount buys, if the cell says so
    is_multibuy: bool = False
    has_sign: bool = False
    decimal: str | None = None  # the decimal mark that the cell proves


def parse_price(text: str, decimal: str | None = None, currency: str | None = None) -> Price | None:
    """None if the cell holds no number. Raises `Unreadable` rather than pick between readings."""
    if not any(map(str.isdigit, text)):
        return None
    if len(text) > LONGEST_CELL:
        raise Unreadable("is too long for a price")
    price = _parse(text, decimal, currency)
    if abs(price.amount) >= HIGHEST_PRICE:
        raise Unreadable("is too large for a price")
    return price


def _parse(text: str, decimal: str | None, currency: str | None) -> Price:
    if re.fullmatch(r"-?[0-9]+(?:[.,][0-9]+)?", text):
        number = text.lstrip("-")
        amount = read_number(number, decimal)
        return Price(amount if number == text else -amount, decimal=decimal_mark(number))
    if re.fullmatch(r"-?[0-9](?:[.,][0-9]+)?[eE][-+]?[0-9]{1,2}", text):
        return Price(Decimal(text.replace(",", ".")))
    text = plain_text(_SUPERSCRIPT_CENTS.sub(POINT, text))
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text).strip()
    offers = _offers(text)
    if not offers:
        raise Unreadable("holds no current price")
    # Beside a plain price, a price per kg, per piece or in a multi-buy is a footnote.
    first_rank = min(map(_rank, offers))
    prices = [_read(x, decimal, currency) for x in offers if _rank(x) == first_rank]
    if len({(price.amount, price.per) for price in prices}) > 1:
        raise Unreadable("holds more than one price")
    code = re.search(r"(?<=\d) ?([A-Z]{3})\b", text)  # "$3.99 CAD"
    return prices[0]._replace(currency=prices[0].currency or (code and currency_code(code[1])))


def _offers(text: str) -> list[re.Match[str]]:
    offers, done = [], 0
    for offer in _OFFER.finditer(text):
        before, done = text[done : offer.start()], offer.end()
        has_sign = offer["before"] or offer["after"] or offer["cents"]
        if not has_sign and (offer["measure"] or re.match(rf" ?{_UNIT}", text[done:], re.I)):
            continue  # a pack size
        if _NOT_THE_PRICE.search(before) or _NOT_THE_PRICE_AFTER.match(text, done):
            continue
        if _MAGNITUDE.match(text, offer.end("number")):
            raise Unreadable("is in thousands or millions: write it in full")
        if before.endswith(("..", ",,", ".,", ",.")):
            raise Unreadable("is not a number")
        if _FROM.search(before) or _AND_UP.match(text, done):
            raise Unreadable("is only a starting price")
        if not has_sign and not _is_bare_price(offer, text):
            raise Unreadable("holds a number that may not be the price")
        offers.append(offer)
    return offers


def _is_bare_price(offer: re.Match[str], text: str) -> bool:
    """Without a currency sign, "Only 3 left" and "3 for 2" must not pass for prices."""
    if (offer["count"] or offer["count2"]) and offer["number"].isdigit():
        return False
    words = re.findall(f"{LETTER}+", _OFFER.sub(" ", text))
    return all(_PLAIN_WORDS.fullmatch(word) for word in words)


def _rank(offer: re.Match[str]) -> int:
    if offer["count"] or offer["count2"]:
        return 2
    basis = _basis(offer)
    if basis and read_basis(basis, None).unit != "item":
        return 3
    return 1 if basis or offer["each"] else 0


def _basis(offer: re.Match[str]) -> str | None:
    return offer["basis"] or offer["lead"] or offer["measure"]


def read_basis(text: str, currency: str | None) -> Size:
    """The size that a price is quoted for: 0.1 kg for "100g", one item for "pz"."""
    word = text.lstrip("0123456789., ")
    number = text.removesuffix(word).strip() or "1"
    unit = measures(currency).get(word.lower(), Size(1, "item"))
    if unit.quantity <= 0.001:
        number = re.sub(r"[.,](?=000$)", "", number)
    if not (quantity := round(float(number.replace(",", ".")) * unit.quantity, 9)):
        raise Unreadable("is a price for nothing")
    return Size(quantity, unit.unit)


def _read(offer: re.Match[str], decimal: str | None, currency: str | None) -> Price:
    sign = offer["before"] or offer["after"] or offer["cents"]
    code = currency_code(sign) if sign else None
    count = int(offer["count"] or offer["count2"] or 1)
    if not count:
        raise Unreadable("is a price for nothing")
    amount = read_number(offer["number"], decimal) / count / (100 if offer["cents"] else 1)
    basis = _basis(offer)
    return Price(
        -amount if offer["minus"] or offer["minus2"] else amount,
        code,
        read_basis(basis, code or currency) if basis else None,
        count > 1,
        bool(sign),
        decimal_mark(offer["number"]),
    )


def basis_in_header(header: str) -> Size | None:
    """What a header such as "price_per_kg" or "Preis (€/100 g)" says that its prices buy."""
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z\d])", " ", plain_text(header)).lower()
    basis = re.search(rf"(?:{_PER}| )\s*((?:1|10|100)? ?(?:{MEASURE}))\W*$", words)
    return read_basis(basis[1].strip(), None) if basis else None
