"""Words for colours, which a successor seldom shares and a price seldom follows. Model-written.

Gold and silver are left out, as they may be what a thing is made of.
"""

import regex

_WORDS = {
    "en": "black white red blue green yellow pink purple orange brown gr[ae]y beige navy olive "
    "khaki cream burgundy maroon teal turquoise charcoal lilac multicolou?r(ed)?",
    "de": "(hell|dunkel)?(schwarz|weiss|rot|blau|grün|gelb|braun|grau)(e[nrs]?)? lila",
    "nl": "zwarte? witte wit rood rode blauwe? groene? geel gele bruine? grijs grijze roze paars",
    "sv": "svart vit röd blå grön gul brun grå",
    "fr": "noire?s? blanc(he)?s? rouges? bleue?s? verte?s? jaunes? marron grise?s? violet(te)?",
    "es": "(negr|blanc|roj|amarill|morad)[oa]s? azul(es)? verdes? rosa marrón",
    "pt": "(pret|branc|vermelh|amarel|castanh|cinzent|rox)[oa]s? cinza",
    "it": "(ner|bianc|ross|giall|grigi|azzurr)[oa] blu marrone viola",
    "ro": "negru neagră albă? roșu roșie albastru albastră galbenă? maro gri roz",
    "pl": "(czarn|biał|czerwon|zielon|żółt|szar|brązow|różow|granatow|beżow)[yae] niebiesk(i|a|ie)",
    "cs": "(čern|bíl|červen|modr|zelen|žlut|šed|hněd|růžov)[ýáé]",
    "hr": "(crn|bijel|crven|plav|zelen|žut|siv|smeđ)[iaeo]",
    "hu": "fekete fehér piros kék zöld sárga szürke barna rózsaszín",
    "ru": "(ч[её]рн|бел|красн|син|голуб|зел[её]н|ж[её]лт|сер|коричнев|розов|бежев)"
    "([ыио]й|[ая]я|[оеыи]е)",
    "el": "(μαύρ|κόκκιν|πράσιν|κίτριν)[οηα] λευκ[όήά] μπλε γκρι ροζ μπεζ",
    "tr": "siyah beyaz kırmızı mavi yeşil sarı pembe kahverengi lacivert bej mor",
    "id": "hitam putih merah biru hijau kuning ungu",
    "ar": "أسود أبيض أحمر أزرق أخضر أصفر رمادي بني وردي",
    "ja": "ブラック ホワイト レッド ブルー グリーン "
    "イエロー ピンク グレー ブラウン ベージュ ネイビー",
}
_HAN = "[黑黒白紅红赤藍蓝青綠绿緑黃黄粉紫灰棕]"
_ANY = "|".join(" ".join(_WORDS.values()).split())

COLOUR = regex.compile(rf"\b(?:light |dark )?(?:{_ANY}|{_HAN})\b|{_HAN}色")
