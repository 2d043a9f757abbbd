"""One article across shops, the shops' price levels, and the pairs that wait for a person."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Response

from shelfsort.stages.articles import edits
from shelfsort.stages.articles.levels import store_levels
from shelfsort.stages.releases.conflicts import Overtaken
from shelfsort.web import charts
from shelfsort.web.categories.catalogue import word_search
from shelfsort.web.forms import Sent, too_late
from shelfsort.web.visit import UPCOMING, Number, Search, Skipped, Visit, paged

MOST_PRICES = 400
MOST_SHOPS = 12

router = APIRouter()


@router.get("/articles")
def shared(
    visit: Visit, q: Search = "", category: Number | None = None, page: Number = 0
) -> Response:
    with visit.reading() as tx:
        found = paged(tx, "articles.shared_articles", page, query=word_search(q), category=category)
    return visit.show("articles/shared", q=q, category=category, found=found)


@router.get("/articles/levels")
def levels(visit: Visit, page: Number = 0) -> Response:
    with visit.reading() as tx:
        store_levels(tx)
        found = paged(tx, "articles.levels_by_category", page)
    shops = list(dict.fromkeys(shop for row in found.rows for shop in row.shops))
    return visit.show("articles/levels", found=found, shops=shops[:MOST_SHOPS], count=len(shops))


@router.get("/articles/{article_id}")
def article(visit: Visit, article_id: Number) -> Response:
    with visit.reading() as tx:
        if not (found := tx.rows("articles.article", id=article_id)):
            if heir := tx.value("articles.heir", id=article_id):
                return visit.go(f"/articles/{heir}")
            raise HTTPException(404, f"No published product is in article {article_id}.")
        products = tx.rows("articles.products_of_article", id=article_id)
        prices = tx.rows("articles.prices_of_article", id=article_id, limit=MOST_PRICES)
    currency = found[0].currency or (prices[-1].currency if prices else None)
    shown = [row for row in prices if row.currency == currency]
    units = {row.unit for row in shown}
    unit = units.pop() if len(units) == 1 else None
    return visit.show(
        "articles/article",
        article=found[0],
        products=products,
        figure=charts.shop_prices(shown, "unit_price" if unit else "price") if shown else None,
        drawn={"unit": unit, "currency": currency, "left_out": len(prices) - len(shown)},
    )


@router.get("/review/articles")
def doubtful_pairs(visit: Visit, skip: Skipped = 0) -> Response:
    with visit.reading() as tx:
        pairs = tx.rows("articles.suggestions", offset=skip, limit=1 + UPCOMING)
    return visit.show("articles/review", pairs=pairs, skip=skip)


class Edit(Sent):
    action: Literal["join", "reject", "split"]
    product: Number
    other: Number = 0


@router.post("/articles")
def edit_article(visit: Visit, form: Annotated[Edit, Form()]) -> Response:
    by = visit.person.name, form.seen
    try:
        if form.action == "split":
            made = edits.split(visit.database, form.product, *by)
        else:
            decide = edits.join if form.action == "join" else edits.reject
            made = decide(visit.database, form.product, form.other, *by)
    except Overtaken as late:
        return too_late(visit, form.back, late.change)
    return visit.go(form.back, made.decision_id)
