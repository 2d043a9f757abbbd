"""The words for units of mass, volume and count."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Size(NamedTuple):
    quantity: float
    unit: str  # kg, l or item
    pieces: float | None = None
    drained: float | None = None  # kg; shops base the price per kg on it


_METRIC = {
    Size(1, "kg"): "kg kgs kilo kilos kilogram kilograms kilogramm kilogramme kilogrammes "
    "kilogramo kilogramos кг κιλό κιλά κιλο 公斤 千克 キロ 킬로 كجم كغ كيلو किलो किग्रा กก",
    Size(0.1, "kg"): "hg etto etti",
    Size(0.01, "kg"): "dag dkg",
    Size(
        0.001, "kg"
    ): "g gr grs gm gms grm grms gram grams gramm gramme grammes grammi gramo gramos "
    "gramas gramów г гр грамм γρ 克 公克 グラム 그램 جم جرام غرام غ ग्राम กรัม גרם",
    Size(1, "l"): "l lt lts ltr ltrs litre litres liter liters litro litros litri litr litra "
    "litry л литр литра λίτρο λίτρα λτ 升 公升 リットル 리터 لتر लीटर ลิตร ליטר",
    Size(0.1, "l"): "dl",
    Size(0.01, "l"): "cl",
    Size(0.001, "l"): "ml mls millilitre millilitres milliliter milliliters мл 毫升 مل मिली มล",
}
# Each in the UK, in the US, and where the currency does not tell.
_IMPERIAL: dict[str, tuple[str, list[float]]] = {
    "oz ounce ounces 安士 盎司": ("kg", [0.028349523125] * 3),
    "lb lbs pound pounds 磅": ("kg", [0.45359237] * 3),
    "floz": ("l", [0.0284130625, 0.0295735295625, 0.0295735295625]),
    "pt pint pints": ("l", [0.56826125, 0.473176473, 0.56826125]),
    "qt quart quarts": ("l", [1.1365225, 0.946352946, 0.946352946]),
    "gal gallon gallons": ("l", [4.54609, 3.785411784, 3.785411784]),
}
METRIC = {word: size for size, words in _METRIC.items() for word in words.split()}
_MEASURES = {
    currency: METRIC
    | {
        word: Size(sizes[at], unit)
        for words, (unit, sizes) in _IMPERIAL.items()
        for word in words.split()
    }
    for at, currency in enumerate(["GBP", "USD", None])
}

_PIECES = (
    "pc pcs pce piece pieces pièce pièces item items unit units unité unités ct count u ud uds un "
    "und unid unidad unidades pz pezzo pezzi st stk stück stuk stuks ks szt sztuk sztuki kpl db "
    "buc kom vnt tk gab adet шт бр τεμ 個 个 件 片 粒 枚 隻 只 개"
)
_PACKS = (
    "pack packs pk pck pak er-pack erpack multipack cans tins bottles "
    "cartons pots pouches latas lattine botellas bottiglie bricks briks bouteilles "
    "canettes dosen flaschen 罐 支 樽 瓶 盒 包 本"
)
_PORTIONS = (
    "bags teabags bars boxes capsules caplets tablets tabs pods rolls sachets sticks slices wipes "
    "each ea bunch "
    "sheets pills plasters nappies diapers pads liners tampons lozenges pastilles softgels "
    "sobres bolsitas cápsulas capsulas rollos pastillas monodosis bustine filtri "
    "capsule rotoli compresse rouleaux dosettes beutel kapseln rollen tabletten "
    "blatt φύλλα comprimidos comprimés tableta "
    "torebek saszetek kapsułek tabletek rolek пак пакетиков 卷 條 条 袋 杯"
)
PIECES = frozenset(_PIECES.split())
PACKS = frozenset(_PACKS.split())  # a measure beside these may be for one of them or for all
COUNTS = PIECES | PACKS | frozenset(_PORTIONS.split()) | {"tea bags"}

FLUID_OUNCE = re.compile(r"(?<![a-z])(?:fl|fluid)\.? ?(?:oz|ounces?)\b", re.IGNORECASE)
# Chinese, Japanese and Thai put no space after a word, so their letters do not extend one.
SPACED_LETTER = r"[^\W\d_\u0e00-\U0010ffff]"


def measures(currency: str | None) -> dict[str, Size]:
    """Unit words and their sizes; the currency tells UK pints and gallons from US ones."""
    return _MEASURES.get(currency, _MEASURES[None])


def any_word(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


MEASURE = any_word(measures(None))
