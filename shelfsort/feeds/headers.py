"""The usual headers for each field, in the main European languages."""

import re
import unicodedata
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
    "prodotto articolo produto artigo produktu produs produsului towar towaru zboží vare vara "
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
    "descrizione descrição beschreibung omschrijving opis περιγραφή",
    "currency": "currency currencycode pricecurrency offerspricecurrency ccy währung devise "
    "monnaie moneda divisa valuta moeda waluta měna valuutta pénznem валюта νόμισμα 货币 貨幣",
    "retailer": "retailer retailername shop shopname store storename supermarket chain händler "
    "supermarkt geschäft laden enseigne magasin supermarché supermercado tienda cadena "
    "supermercato negozio insegna loja winkel sklep obchod butik kauppa üzlet magazin магазин "
    "κατάστημα 商店 超市 merchant",
    "observed_on": "observedon observedat observationdate scrapedat scrapedon scrapedate "
    "scrapeddate datescraped crawledat crawldate collectedat collectiondate datecollected "
    "capturedat fetchedat extractedat pricedate snapshotdate date datum fecha data dato päivämäärä "
    "tarih дата ημερομηνία 日期 日付 timestamp datetime scrapetime scrapetimestamp crawltime "
    "zeitstempel day time",
    "sku": "sku skuid skucode +id +code +number +no +nummer +nr +código +codice +kod artnr артикул "
    "asin référence referencia ean ean13 gtin gtin13 upc barcode id",
    "url": "url link href pageurl lien enlace odkaz ссылка",
    "brand": "brand brandname marke marque marca merk marka značka märke mærke merkki бренд марка "
    "μάρκα 品牌 manufacturer hersteller fabricante producent",
    "size": "size packsize packagesize unitsize sellingsize netcontent netweight größe grösse "
    "inhalt füllmenge gebinde taille contenance conditionnement tamaño formato contenido tamanho "
    "inhoud gramatura rozmiar velikost storlek размер фасовка 规格 規格 weight volume "
    "gewicht poids peso waga hmotnost вес объем quantity qty q menge quantité cantidad quantità "
    "quantidade ilość množství",
    "size_unit": "unit units uom unitofmeasure sizeunit weightunit quantityunit einheit unité "
    "unidad unità unidade eenheid jednostka",
    "retailer_category": "retailercategory category categoryname kategorie catégorie categoría "
    "kategoria kategori категория категорія κατηγορία 分类 分類 categories subcategory "
    "warengruppe department aisle rayon sección reparto breadcrumb breadcrumbs",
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
_PRICE_WORD = re.compile(rf"(?:\b|(?<=[a-z]{{3}}))(?:{_PRICE})\d*\b|\b(?:ar|pvp)\b|[价價価]格")
_MAYBE_PRICE = {"cost", "amount", "стоимость", "betrag", "importe", "montant"}
_NEVER_PRICE = re.compile(
    r"\b(?:"
    + _either(
        "old was previous prev before alt alter ancien anterior precedente vecchio stara старая "
        "currency id date change diff difference type history shipping delivery saving savings "
        "range drop url valid has is index"
    )
    + r")\b|^old|^streich"
)
_UNIT_PRICE = re.compile(
    r"\b(?:per|pro|par|por|za|al|je|kg|kilo|l|litre|liter|100 ?g|100 ?ml|uom|measure|reference|"
    r"referencia|bulk)\b|\b(?:unit|unid|jedn|grund|kilo|einheit|jamfor)"
)
_SECOND_PRICE = re.compile(
    r"\b(?:regular|normal|list|original|full|base|rrp|msrp|uvp|compare|loyalty|member|club|"
    r"clubcard|nectar|card)\b"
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
    text = " ".join(parts)
    if _PRICE_WORD.search(text) and not _NEVER_PRICE.search(text):
        return "price", 2 if _UNIT_PRICE.search(text) else 1 if _SECOND_PRICE.search(text) else 0
    return ("price", 3) if core in _MAYBE_PRICE else None


def is_plain_price(header: str) -> bool:
    """Whether the header says "price" and nothing that narrows it."""
    core = "".join(word for word in _without_remarks(header) if not currency_code(word))
    return bool(re.fullmatch(rf"(?:{_PRODUCT}|current)?(?:{_PRICE})", core))


def is_vague_size(header: str) -> bool:
    """Whether a size header may also mean stock, sales or an index weight."""
    found = recognise(header)
    return found is not None and found[1] > _RANKS["weight"][1] - 1


def is_label(header: str) -> bool:
    return re.fullmatch(r"label(?: \(\d+\))?", header.casefold()) is not None


def _without_remarks(header: str) -> list[str]:
    parts = words(re.sub(r"[(\[][^()\[\]]*[)\]]", " ", plain_text(header[:200])))
    return parts[:-1] if len(parts) > 1 and parts[-1] in {*METRIC, "utc"} else parts
