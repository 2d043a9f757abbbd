import pytest

HEADER = ("sku", "name", "price", "gtin")
# The letter of a SKU is its shop, and the rest its article.
SHOPS = {
    "alpha": [
        ("a-beans", "Heinz Baked Beans 415g", "1.00", ""),
        ("a-small", "Heinz Baked Beans 200g", "0.70", ""),
        ("a-cola", "Coca-Cola Zero Sugar 1.5l", "2.00", ""),
        ("a-straw", "Müller Corner Strawberry Yogurt 136g", "0.80", ""),
        ("a-code", "Kettle, steel", "20.00", "4006381333931"),
        ("a-tea", "Yorkshire Tea 80 bags", "3.00", ""),
    ],
    "beta": [
        ("b-beans", "HEINZ baked beans in tomato sauce 415 g", "1.10", ""),
        ("b-cola", "Coca Cola Zero Sugar 1500ml", "2.20", ""),
        ("b-cherry", "Müller Corner Cherry Yogurt 136g", "0.80", ""),
        ("b-code", "Wasserkocher WK-17", "22.00", "04006381333931"),
        ("b-brew", "Taylors proper brew", "3.30", ""),
        ("b-soap", "<b>Dove</b> soap 90g", "1.00", ""),
    ],
}


def articles(office):
    return dict(office.sql("SELECT sku, article_id FROM pub.product"))


def products(office):
    return dict(office.sql("SELECT sku, product_id FROM pub.product"))


def joined(office):
    shared = "SELECT string_agg(sku, ' ' ORDER BY sku) FROM pub.product GROUP BY article_id"
    return set(office.column(f"{shared} HAVING count(*) > 1"))


@pytest.fixture(scope="session")
def _shops_template(new_office):
    with new_office(name="articles") as office:
        for shop, rows in SHOPS.items():
            office.load(rows, shop=shop, header=HEADER)
    return "articles"


@pytest.fixture
def shops(new_office, _shops_template):
    """An office that has loaded one shop, and then the other."""
    with new_office(_shops_template) as office:
        yield office
