"""Every product name and brand here is model-written."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering.lexicon.lexicon import open_lexicon
from clustering.text import clean
from shelfsort.categories.labels import Describer
from shelfsort.demo.shops import truth, write_feeds

BRANDS = ["Acme", "Borvo", "Calda Vale", "Dunmore"]
BREAD = [f"{brand} {kind} Bread 800g" for brand in BRANDS for kind in ("Rye", "Spelt", "Seeded")]


def describe(names, ids, **options):
    return Describer(names, open_lexicon()).describe(ids, **options)


def described(*groups, **options):
    names = [name for group in groups for name in group]
    ids = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return describe(names, ids, **options)


def labels(*groups, **options):
    return [found.label for found in described(*groups, **options).values()]


def branded(*products):
    return [f"{brand} {product} 250g" for brand in BRANDS for product in products]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    paths = write_feeds(tmp_path_factory.mktemp("shops"))
    rows = pd.concat(pd.read_csv(path, dtype=str) for path in paths).dropna()
    rows = rows.drop_duplicates("name")
    kinds = truth().kinds
    ids, titles = pd.factorize(
        np.array([kinds[key] for key in zip(rows.retailer, rows.sku, strict=True)])
    )
    return list(rows.name), ids, titles


def test_the_demo_kinds_get_their_own_titles(demo):
    names, ids, titles = demo
    found = describe(names, ids)
    words = [
        set(clean(found[n].label).replace("s ", " ").removesuffix("s").split())
        for n in range(len(titles))
    ]
    named = [
        bool({word.removesuffix("s") for word in clean(title).split()} & own)
        for title, own in zip(titles, words, strict=True)
    ]
    assert np.mean(named) > 0.85, [
        (t, found[n].label) for n, t in enumerate(titles) if not named[n]
    ]


def test_row_order_and_group_numbers_do_not_matter(demo):
    names, ids, _ = demo
    order = np.random.default_rng(0).permutation(len(names))
    shuffled = describe([names[row] for row in order], 7 * ids[order] + 100)
    assert list(shuffled.values()) == list(describe(names, ids).values())


def test_a_varied_group_gets_a_broad_title_or_a_list():
    fruit = ["Apples", "Bananas", "Mangoes", "Peaches", "Oranges", "Melons", "Raspberries", "Leeks"]
    odd = ["Apples", "Socks", "Hammers", "Shampoo", "Beer", "Pencils", "Kettles", "Sofas"]
    first, second = described(fruit, odd).values()
    assert (first.label, first.section) == ("Fruit and vegetables", "Food")
    assert second.label.endswith("…")


def test_a_brand_that_fills_a_group_is_not_its_label():
    coffee = [f"Lunaro {roast} Ground Coffee 250g" for roast in ("Rossa", "Oro", "Crema", "Nero")]
    found = described(coffee, BREAD)[0]
    assert found.label == "Ground coffee"
    assert found.keywords[:2] == ["coffee", "ground"]


def test_an_own_brand_is_no_label_even_for_a_group_that_has_nothing_else_in_common():
    products = ["Waffles", "Pancakes", "Crumpets", "Muffins", "Bagels", "Scones", "Pies", "Tarts"]
    before = [f"Everyday by Acme 6 {product}" for product in products]
    after = [f"Acme {product}, Taste the Sunshine 200g" for product in products]
    for label in labels(before, BREAD) + labels(after, BREAD):
        assert not {"everyday", "acme", "taste", "sunshine"} & set(clean(label).split())


@pytest.mark.parametrize(
    ("products", "label"),
    [
        (["Dijon Mustard", "Hot Mustard", "Mustard", "Real Mayonnaise", "Mayonnaise"], "Mustard and mayonnaise"),
        (["Tuna in Spring Water", "Tuna in Water", "Tuna in Brine"], "Canned tuna"),
        (["Noodles - Beef Flavour", "Noodles Beef Flavour"], "Noodles"),
        (["Coca-Cola Zero Sugar Cherry", "Pepsi Max", "Coca-Cola Original Taste"], "Cola"),
        (["Cherry Yogurt", "Peach Yogurt", "Plain Yoghurt"], "Yoghurt"),
    ],
)  # fmt: skip
def test_english_labels(products, label):
    assert labels(branded(*products), BREAD) == [label, "Bread"]


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        (
            [
                [f"Crema de manos {kind} Borvo" for kind in ("nutritiva", "con aloe", "suave")],
                ["Mostaza fina Borvo", "Mostaza con miel Acme", "Mostaza picante Borvo",
                 "Mayonesa ligera Borvo", "Mayonesa sin huevo Acme"],
            ],
            ["Crema de manos", "Mostaza y mayonesa"],
        ),
        (
            [
                ["Acme Kawa mielona łagodna 250 g", "Borvo - kawa mielona", "Kawa mielona z Kenii"],
                ["Acme Masło świeże 200 g", "Masło z solą", "Borvo - masło osełkowe"],
            ],
            ["Kawa mielona", "Masło"],
        ),
        (
            [
                ["金山牌 純正花生油 900毫升", "金山牌 特香花生油 5公升", "銀河 濃花生油 2公升"],
                ["銀河 美白牙膏 100克", "金山牌 薄荷牙膏 90克", "白鷺 兒童牙膏 50克",
                 "白鷺 軟毛牙刷 2支", "銀河 電動牙刷 1支"],
            ],
            ["花生油", "口腔护理"],
        ),
        (
            [["Молоко топлёное 4% 1 л", "Молоко отборное 930 мл"], ["Рис круглый 5 шт х 200г"]],
            ["Молоко", "Рис круглозерный"],
        ),
        (
            [["Acme Süßer Senf 200 ml", "Borvo Senf mit Honig", "Calda Senf", "Acme Ketchup",
              "Borvo Ketchup für Kinder"]],
            ["Senf und Würzsaucen"],
        ),
        ([["ताज़ा दूध", "गाय का दूध"], ["चीनी"]], ["दूध", "चीनी"]),
        ([["大米"], ["烏龍茶"], ["醬油"]], ["大米", "乌龙茶", "酱油"]),
        ([["milk 1l", "milk 2l", "milk 4l"]], ["Milk"]),
        ([["5012345678900", "42"], ["  "]], ["Unnamed products", "Unnamed products 2"]),
    ],
)  # fmt: skip
def test_other_languages_and_tiny_groups(groups, expected):
    assert labels(*groups) == expected


def test_a_label_in_use_gives_way_to_a_meaningful_one():
    milk = branded("Whole Milk", "Skimmed Milk")
    assert labels(milk, BREAD)[0] == "Milk"
    assert labels(milk, BREAD, taken=["MILK"])[0] == "Whole milk and low-fat milk"


def test_the_same_list_in_another_order_counts_as_in_use():
    sauces = branded("Mustard", "Hot Mustard", "Mayonnaise")
    assert labels(sauces) == ["Mustard and mayonnaise"]
    assert labels(sauces, taken=["Mayonnaise and mustard"]) != ["Mustard and mayonnaise"]


def test_only_the_wanted_groups_are_described():
    names = [*branded("Jam"), *BREAD, "Stray Honey"]
    ids = np.array([40] * 4 + [7] * len(BREAD) + [-1])
    assert list(describe(names, ids)) == [7, 40]
    assert describe(names, ids, only={40, 99, -1}) == {40: describe(names, ids)[40]}
    assert describe([], np.array([], int)) == {}


def test_examples_are_repaired_and_varied():
    sizes = [f"Acme Iced Tea Maker {size}L" for size in range(1, 9)]
    found = described([*sizes, "Mr. BorvoÂ® Tea Maker", "Ben &amp; Calda's  Tea\0Maker"])[0]
    assert len(found.examples) == 5
    assert {"Mr. Borvo® Tea Maker", "Ben & Calda's Tea Maker"} < set(found.examples)


ODD = ["M&S", "V 8", "NA", '=HYPERLINK("x")', "<script>", "'); DROP TABLE x;--", "{{ ds }}",
       "\ud800", "a" * 5000, "de", "&", "by", "(", "-", "free", "İß", "米", "ー", "1l",
       "100%", "milk", "Milk", "\0", "ł", "with", "x2", "...", "\u0301"]  # fmt: skip
NAMES = st.lists(st.sampled_from(ODD) | st.text(max_size=8), max_size=6).map(" ".join)


@given(st.dictionaries(NAMES, st.integers(-1, 4), max_size=14), st.lists(NAMES, max_size=3))
def test_any_names_get_distinct_labels(groups, taken):
    found = describe(list(groups), np.array(list(groups.values()), int), taken=taken)
    assert set(found) == set(groups.values()) - {-1}
    folded = [description.label.casefold() for description in found.values()]
    assert len(set(folded)) == len(folded)
    assert not set(folded) & {label.casefold() for label in taken}
    for description in found.values():
        assert description.label.strip() and len(description.label) <= 200
        shown = [description.label, *description.keywords, *description.examples]
        assert b"\0" not in "".join(shown).encode()


@pytest.mark.parametrize(
    ("data", "least"), [("prices/hongkong_daily", 0.75), ("names/mercadona", 0.7)]
)
def test_real_labels_share_a_word_with_the_publishers_title(shared_data, data, least):
    rows = pd.read_csv(shared_data / f"{data}.csv.gz", dtype=str, usecols=["name", "label"])
    rows = rows.drop_duplicates("name").groupby("label").filter(lambda own: len(own) >= 10)
    ids, titles = pd.factorize(rows.label)
    found = describe(list(rows.name), ids)

    def stems(text):
        return {word.removesuffix("s")[:5] for word in clean(text).split() if len(word) > 2}

    hits = [bool(stems(title) & stems(found[n].label) - {"and"}) for n, title in enumerate(titles)]
    assert np.mean(hits) >= least
