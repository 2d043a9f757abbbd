"""A product: its prices, and why it has its category and code."""

from fastapi import APIRouter, HTTPException, Response

from shelfsort.stages.categories.explain import explain, how
from shelfsort.web import charts
from shelfsort.web.visit import Number, Visit

MOST_PRICES = 800

router = APIRouter()


@router.get("/products/{product_id}")
def product(visit: Visit, product_id: Number) -> Response:
    with visit.reading() as tx:
        if not (found := tx.rows("categories.product_page", id=product_id)):
            raise HTTPException(404, f"No published feed has a product {product_id}.")
        prices = tx.rows("categories.prices_of_product", id=product_id, limit=MOST_PRICES)
        namesakes = tx.rows("categories.namesakes", id=product_id, name_id=found[0].name_id)
        why = explain(tx, found[0].name_id)
    return visit.show(
        "product",
        product=found[0],
        latest=prices[0] if prices else None,
        figure=charts.product_prices(prices[::-1]),
        namesakes=namesakes,
        why=why,
        how=how,
    )
