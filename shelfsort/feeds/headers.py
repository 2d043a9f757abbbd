"""The usual headers for each field, in the main European languages."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache

from shelfsort.feeds.values.currencies import currency_code
from shelfsort.feeds.values.numerals import plain_text
from shelfsort.feeds.values.units import METRIC


def words(header: str) -> list[str]:
    """The header's words without case or accents: "productName" gives product, name."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain_text(header[:200])).casefold()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced))
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare))


def _either(text: str) -> str:
    return "|".join("".join(words(word)) for word in text.split())


_PRODUCT = _either(
    "product products item items prod article produkt artikel produit producto productos artículo "
    "prodotto articolo produto artigo produktu produs produsului proizvod proizvoda "
    "towar towaru zboží vare vara "
    "tuote tuotteen termék ürün товар товара товару продукт продукта προϊόν προϊόντος "
    "商品 产品 產品"
)
_LINK = "de|del|du|do|da|di|of"
# Earlier words outrank later ones. PRODUCT is a word such as "product" alone.
_WORDS = {
    "name": "name names nom nombre nome naam nazwa název namn navn nimi név nume naziv adı "
    "название наименование назва име όνομα ονομασία 名称 名稱 名 品名 "
    "displayname fullname bezeichnung libellé désignation denominación denominazione denumire "
    "megnevezés title titel titre título titolo tytuł PRODUCT description desc descripción "
    "descrizione descrição beschreibung omschrijving opis περιγραφή fulltitle",
    "currency": "currency currencycode pricecurrency offerspricecurrency ccy währung devise "
    "monnaie moneda divisa valuta moeda waluta měna valuutta pénznem валюта νόμισμα 货币 貨幣",
    "retailer": "retailer retailername shop shopname store storename supermarket chain händler "
    "supermarkt geschäft laden enseigne magasin supermarché supermercado tienda cadena "
    "supermercato negozio insegna loja winkel sklep obchod butik kauppa üzlet magazin магазин "
    "κατάστημα 商店 超市 merchant",
    "store": "storeid storecode storenumber storeno shopid branch branchid branchname outlet "
    "outletid station stationid locationid filiale filialnummer marktid sucursal idsucursal "
    "sucursalid filial puntovendita poslovnica prodavaonica prodejna şube филиал 分店",
    "observed_on": "observedon observedat observationdate scrapedat scrapedon scrapedate "
    "scrapeddate datescraped crawledat crawldate collectedat collectiondate datecollected "
    "capturedat fetchedat extractedat pricedate snapshotdate date datum fecha data dato päivämäärä "
    "tarih дата ημερομηνία 日期 日付 timestamp datetime scrapetime scrapetimestamp crawltime "
    "zeitstempel day time",
    "sku": "sku skuid skucode +id +code +number +no +nummer +nr +código +codice +kod artnr артикул "
    "asin référence referencia ean ean13 gtin gtin13 upc barcode id "
    "variantsku offerid šifra +šifra",
    "gtin": "gtin14 gtin12 gtin8 eancode variantbarcode barkod strichcode codebarres "
    "codigodebarras штрихкод",
    "url": "url link href pageurl lien enlace odkaz ссылка",
    "brand": "brand brandname marke marque marca merk marka značka märke mærke merkki бренд марка "
    "μάρκα 品牌 manufacturer hersteller fabricante producent vendor",
    "size": "unitpricingmeasure unitpricingmeasurevalue "
    "size packsize packagesize unitsize sellingsize netcontent netweight größe grösse "
    "inhalt füllmenge gebinde taille contenance conditionnement tamaño formato contenido tamanho "
    "inhoud gramatura rozmiar velikost storlek размер фасовка 规格 規格 weight volume "
    "gewicht poids peso waga hmotnost вес объем quantity qty q menge quantité cantidad quantità "
    "quantidade ilość množství količina netokoličina packagequantity",
    "size_unit": "unit units uom unitofmeasure sizeunit weightunit quantityunit einheit unité "
    "unidad unità unidade eenheid jednostka unitpricingmeasureunit",
    "retailer_category": "retailercategory category categoryname kategorie catégorie categoría "
    "kategoria kategori категория категорія κατηγορία 分类 分類 categories subcategory "
    "warengruppe department aisle rayon sección reparto breadcrumb breadcrumbs +type",
    "sale_period": "salepriceeffectivedate",
    "sale_start": "datesalepricestarts dateonsalefrom",
    "sale_end": "datesalepriceends dateonsaleto",
    "multipack": "multipack",
}
_RANKS: dict[str, tuple[str, int]] = {}
for _field, _text in _WORDS.items():
    for _rank, _word in enumerate(_text.split()):
        _key = _word if _word == "PRODUCT" else "+" * _word.startswith("+") + "".join(words(_word))
        _RANKS.setdefault(_key, (_field, _rank))

_AFFIXED = [
    re.compile(rf"(?:{product})(.+)|(.+?)(?:{_LINK})?(?:{product})")
    for product in _PRODUCT.split("|")
]
_PRICE = _either(
    "price prices preis prix precio prezzo preço prijs cena ceny pris hinta preț cijena kaina "
    "hind fiyat цена ціна τιμή 价格 價格 価格 售價 售价"
)
_PRICE_WORD = re.compile(
    rf"(?:\b|(?<=[a-z]{{3}}))(?:{_PRICE})\d*\b|\b(?:ar|pvp|mpc|rrp|msrp|uvp|mrp)\b|[价價価]格"
)
_MAYBE_PRICE = {"cost", "amount", "стоимость", "betrag", "importe", "montant"}
_GTIN = re.compile(rf"(?:{_PRODUCT}|offers)?(?:gtin|ean|upc|barcode)\d*")


class Role(IntEnum):
    """What a price column holds, by its header. The earlier, the likelier it is the price."""

    PLAIN = 0
    OTHER = 1  # a price, with a word that is not known
    SALE = 2
    REGULAR = 3
    MEMBER = 4
    UNIT = 5
    VAGUE = 6  # the lowest of several, or some part of a nested price
    MAYBE = 7  # "cost" or "amount"
    OLD = 8


def _any_of(whole: str, starts: str = "") -> re.Pattern[str]:
    return re.compile(
        rf"\b(?:{_either(whole)})\b" + (rf"|\b(?:{_either(starts)})" if starts else "")
    )


_NEVER_PRICE = _any_of(
    "id date change diff difference type history shipping delivery saving savings range drop url "
    "has is index factor count cost purchase wholesale deposit pfand lowest 30 average avg",
    "currency valid percent einkauf sidren anchor najniž najniższ nejnižší niedrigst omnibus",
)
# The first that fits gives the role.
_ROLES = {
    Role.UNIT: _any_of(
        "per kg kilo l litre liter 100g 100ml 100 uom measure reference referencia bulk",
        "unit unid jedn jedin grund kilo einheit jämför comparison",
    ),
    Role.OLD: _any_of(
        "was previous prev before alt alter ancien anterior antes precedente vecchio stara старая "
        "compare crossed deleted barré původní",
        "old streich strike statt",
    ),
    Role.MEMBER: _any_of("loyalty member club clubcard nectar card"),
    Role.SALE: _any_of(
        "sale final current actual now new special offer deal reduced oferta offerta soldé",
        "promo discount aktion angebot akci akční posebn scont акци скидк indirim",
    ),
    Role.REGULAR: _any_of(
        "list full base initial rrp msrp uvp mrp listino", "regul normal origin redovn běžná"
    ),
    Role.VAGUE: _any_of("min max low high from"),
}
_PER = _any_of("pro par por za al je")
_NEUTRAL = re.compile(
    rf"{_PRODUCT}|{_PRICE}|pvp|mpc|variants?|offers|specification|value|amount|gross|ttc|retail"
)


@lru_cache(maxsize=10_000)
def recognise(header: str) -> tuple[str, float] | None:
    """The field that a header names and its rank among rivals, lowest first."""
    parts = words(header)
    if not parts or len(parts) > 8:
        return None
    core = "".join(_without_remarks(header))
    if re.fullmatch(_PRODUCT, core):
        return _RANKS["PRODUCT"]
    for pattern in _AFFIXED:
        if affixed := pattern.fullmatch(core):
            rest = affixed[1] or affixed[2]
            if found := _RANKS.get("+" + rest) or _RANKS.get(rest):
                return found[0], found[1] - 0.5
    if found := _RANKS.get(core):
        return found
    if "." in header and parts[-1] == "currency":
        return "currency", len(_RANKS)
    if (role := _role(header, core)) is None:
        return None
    return "regular_price" if role == Role.OLD else "price", role


def _role(header: str, core: str) -> Role | None:
    header = header.replace("hasVariant", "variant")
    text = " ".join(words(header))
    if not _PRICE_WORD.search(text):
        return Role.MAYBE if core in _MAYBE_PRICE else None
    leaf = words(header.rpartition(".")[2]) if re.search(r"\w\.[^\W\d]", header) else []
    if _NEVER_PRICE.search(text):
        return None
    role = next((role for role, pattern in _ROLES.items() if pattern.search(text)), None)
    if role in (Role.UNIT, Role.OLD):
        return role
    if leaf and not any(_PRICE_WORD.search(x) or _NEUTRAL.fullmatch(x) for x in leaf):
        is_only_role = role is not None and len(leaf) == 1 and _ROLES[role].fullmatch(leaf[0])
        return role if is_only_role and leaf != ["discount"] else Role.VAGUE
    if role is not None or _PER.search(text):
        return role or Role.UNIT
    rest = [x for x in _without_remarks(header) if not (_NEUTRAL.fullmatch(x) or currency_code(x))]
    return Role.OTHER if rest else Role.PLAIN


def is_price(header: str) -> bool:
    """Whether the header may be that of the price that is paid."""
    found = recognise(header)
    return found is not None and found[0] == "price" and found[1] <= Role.REGULAR


def mentions_field(header: str) -> bool:
    return bool(recognise(header) or is_label(header) or is_about_price(header))


def is_about_price(header: str) -> bool:
    return _PRICE_WORD.search(" ".join(words(header))) is not None


def is_gtin(header: str) -> bool:
    found = recognise(header)
    return bool(_GTIN.fullmatch("".join(words(header))) or (found and found[0] == "gtin"))


def is_vague_size(header: str) -> bool:
    """Whether a size header may also mean stock, sales or an index weight."""
    found = recognise(header)
    return found is not None and found[1] > _RANKS["weight"][1] - 1


def is_label(header: str) -> bool:
    return re.fullmatch(r"label(?: \(\d+\))?", header.casefold()) is not None


def _without_remarks(header: str) -> list[str]:
    parts = words(re.sub(r"[(\[][^()\[\]]*[)\]]", " ", plain_text(header[:200])))
    return parts[:-1] if len(parts) > 1 and parts[-1] in {*METRIC, "utc"} else parts
