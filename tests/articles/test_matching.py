"""The matcher on files, and shops' price levels."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.articles import judge
from shelfsort.matching.levels import price_levels
from tests.office import assert_refused, command

# Two shops' names for each article, if they sell it.
NAMES = [
    ("Heinz Baked Beans 415g", "HEINZ baked beans 415 g"),
    ("Heinz Baked Beans 200g", None),
    (None, "Heinz Baked Beans 4 x 415g"),
    ("Danone Activia Fresa 120 g", None),
    (None, "Danone Activia Vainilla 120 g"),
    ("Молоко Простоквашино 3,2% 930 мл", "Простоквашино молоко 3.2% 0,93 л"),
    ("維他奶 原味豆奶 250毫升", "維他奶原味豆奶 250ml"),
    ("حليب المراعي كامل الدسم 1 لتر", "المراعي حليب كامل الدسم ١ لتر"),
    ("香蕉", "香蕉"),
    ("Cadbury Wispa Duo bar 47.4g", "Cadbury Wispa Duo bar 47g"),
    ("Panasonic Lumix DMC-FS3 camera", "Panasonic DMCFS3 Digital Camera"),
    ("Sony Bravia KDL-40W4100 TV", None),
    (None, "Sony Bravia KDL-46W4100 TV"),
]
# Model-written. Each is two articles.
CONTRASTS = [
    ("Чипсы Lays со вкусом сыра 140 г", "Чипсы Lays со вкусом краба 140 г"),
    ("Творожок Тёма с клубникой 95 г", "Тёма творожок детский с черникой 95г"),
    ("Кефир Домик в деревне 1% 900 г", "Домик в деревне кефир 3,2% бутылка 900г"),
    ("Zentis Konfitüre Erdbeeren 230g", "Zentis Frühstücks-Konfitüre Himbeeren 230 g"),
    ("Persil Universal Gel 20 WL", "Persil Waschmittel Universal Gel 40 WL"),
    ("乐事薯片黄瓜味70克", "乐事薯片番茄味70克"),
    ("金龙鱼东北大米5斤", "金龙鱼东北大米10斤"),
    ("カルビー ポテトチップス うすしお味 60g", "カルビー ポテトチップス のりしお味 60g"),
    ("Samsung Galaxy S24 128GB", "Galaxy S24 5G smartphone Samsung 256 GB"),
    ("Levi's 501 Original Jeans W32 L32", "Levi's 501 Original Jeans W34 L32"),
    ("Nike Club Fleece Hoodie Size M", "Nike Club Fleece Hoodie Size L"),
    ("Coca-Cola Zero Sugar Lime 8 x 330ml", "Coca-Cola Zero Sugar 8 x 330ml"),
]


def matched(rows, folder):
    rows.to_csv(folder / "in.csv", index=False)
    outcome = command("match", folder / "in.csv", "--output", folder / "out.csv")
    assert outcome.code == 0, outcome.err
    return pd.read_csv(folder / "out.csv")


def test_a_file_is_matched_in_any_script_and_any_order(tmp_path):
    rows = pd.DataFrame(
        [(shop, name, at) for at, names in enumerate(NAMES) for shop, name in zip("ab", names, strict=True) if name],
        columns=["retailer", "name", "truth"],
    )  # fmt: skip
    for given in (rows, rows[::-1]):
        found = matched(given, tmp_path)
        assert list(found["name"]) == list(given["name"])
        assert list(found["article_id"] - 1) == list(pd.factorize(found["truth"])[0])
    assert found["match_reason"].notna().sum() == found["match_score"].notna().sum() == 14


def test_two_flavours_or_sizes_stay_apart_in_any_script(tmp_path):
    rows = pd.DataFrame(CONTRASTS, columns=["a", "b"]).melt(var_name="retailer", value_name="name")
    found = matched(rows, tmp_path)
    assert list(found["name"][found["article_id"].duplicated()]) == []


def test_barcodes_decide_unless_they_are_invalid_or_a_shops_own(tmp_path):
    rows = [
        ("a", "Kettle", "4006381333931"),
        ("b", "Wasserkocher", "04006381333931"),
        ("a", "Acme Cola 1l", "5000112637922"),
        ("b", "Acme Cola 1l", "5449000000996"),
        ("a", "Ham", "2000000000015"),
        ("b", "Cheese", "2000000000015"),
        ("a", "Soap", "4006381333932"),
        ("b", "Rice", "4006381333932"),
        ("a", "Pen", "5000470000000"),  # rounded by a spreadsheet, yet its check digit fits
        ("b", "Hat", "5000470000000"),
        ("a", "Cup", "9999999999994"),
        ("b", "Oil", "9999999999994"),
    ]
    found = matched(pd.DataFrame(rows, columns=["retailer", "name", "gtin"]), tmp_path)
    assert list(found["article_id"]) == [1, *range(1, 12)]


def test_one_shops_file_has_nothing_to_join(tmp_path):
    found = matched(pd.DataFrame({"retailer": "a", "name": ["Tea", "Rice", "Tea"]}), tmp_path)
    assert list(found["article_id"]) == [1, 2, 1]
    path = tmp_path / "in.csv"
    assert_refused(command("match", path, "--output", path), "overwrite")


def test_real_electronics_are_matched(shared_data, tmp_path):
    rows = pd.read_csv(shared_data / "matches/abt_buy.csv.gz", dtype=str)
    found = matched(rows.drop(columns="same_product"), tmp_path)
    figures = judge(rows.assign(article_id=found["article_id"]), rows["name"].notna())
    assert figures["F1"] >= 0.91


def test_levels_are_those_of_the_regression_on_dummies():
    rng = np.random.default_rng(0)
    article, shop = np.nonzero(rng.random((40, 4)) < 0.6)
    logs = rng.normal(size=40)[article] + 0.1 * shop + rng.normal(0, 0.1, len(shop))
    prices = pd.DataFrame({"article_id": article, "retailer_id": shop, "log_price": logs})
    # These two share an article only with each other.
    apart = pd.DataFrame({"article_id": 99, "retailer_id": [7, 8], "log_price": 0.0})
    found = price_levels(pd.concat([prices, apart]).assign(category_id=0, currency="EUR"))
    effects = np.linalg.lstsq(np.c_[np.eye(4)[shop], np.eye(40)[article]], logs)[0][:4]
    assert list(found["level"]) == pytest.approx(100 * np.exp(effects - effects.mean()), abs=0.01)
