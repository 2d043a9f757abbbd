"""Model-written word lists that sharpen English labels. Other languages do without them."""


def _listed(text: str, separator: str | None = None) -> list[str]:
    return [item.strip() for item in text.split(separator)]


FILLER = """flavour flavours flavoured flavor flavors flavored flv scent scented fragrance style
    pack packs packet multipack bottle bottles can cans jar box boxes tub carton pouch pouches tray
    sachet sachets refill refills case size each per piece pieces pc pcs count approx typically
    serves original classic premium regular assorted variety selection collection new extra ultra
    super plus value special deluxe finest best essential essentials edition brand free no added
    all large medium small mini jumbo sq ft"""

# Nouns that name a form, and so say little without a modifier
_FORMS = frozenset(
    _listed(
        """bag ball bar beverage capsule chip chunk cream cube drink fillet food formula gel halve
        kit liquid mix pad paper paste pod powder remover roll set slice spray stick tablet tissue
        towel treat wash wipe wrap"""
    )
)
_ADJECTIVES = frozenset(
    _listed(
        """black white blue brown green grey gray pink purple red silver gold yellow organic fresh
        frozen natural light mild dry whole plain ready zero sweet spicy hot soft sensitive"""
    )
)
_SUFFIXES = frozenset(_listed("free style scent scented flavour flavoured flavor flavored"))

FAMILIES = _listed(
    """Fruit; Vegetables; Meat; Fish and seafood; Dairy products; Pasta; Bakery products;
    Baking ingredients; Herbs and spices; Sauces and condiments; Nuts and seeds; Snacks;
    Confectionery; Desserts; Ready meals; Breakfast cereals; Soft drinks; Hot drinks; Wine; Beer;
    Spirits; Tobacco products; Baby food; Baby products; Pet food; Cleaning products;
    Laundry products; Paper products; Toiletries; Skin care; Hair care; Cosmetics; Medicines;
    Vitamins and supplements; Kitchenware; Home textiles; Furniture; Household appliances; Tools;
    Flowers and plants; Electronics; Computer accessories; Stationery; Toys; Sports equipment;
    Clothing; Footwear; Jewellery""",
    ";",
)
"""Titles for a group so varied that three kinds of product do not cover half of it."""


def is_form(word: str) -> bool:
    return word.removesuffix("s") in _FORMS


def only_describes(word: str, following: str) -> bool:
    """As "frozen", "smoked" and the first word of "gluten free" do."""
    participle = len(word) > 5 and word.endswith("ed") and not word.endswith("eed")
    return participle or word in _ADJECTIVES or following in _SUFFIXES
