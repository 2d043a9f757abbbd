"""The catalogue, and a page per category."""

from collections import defaultdict
from typing import Literal

from fastapi import APIRouter, HTTPException, Response

from shelfsort.coding.rules import spell
from shelfsort.web import charts
from shelfsort.web.indices.index import DEFAULT_METHOD
from shelfsort.web.visit import Number, Search, Visit, paged

MAP_TILES = 250
MOST_CHOICES = 8
SHOWN_DOUBTFUL = 8
SHOWN_UNITS = 2

router = APIRouter()


@router.get("/categories")
def catalogue(
    visit: Visit,
    q: Search = "",
    order: Literal["products", "doubtful", "uncoded", "newest"] = "products",
    page: Number = 0,
) -> Response:
    q = q.strip()
    with visit.reading() as tx:
        found = paged(tx, "categories.list_categories", page, text=q, order=order)
        totals = tx.rows("categories.catalogue_totals")[0]
        products = (
            paged(tx, "categories.search_products", page, sku=q, query=word_search(q))
            if q
            else None
        )
        if products and not products.rows and not word_search(q):
            products = None
        tiles = [] if q else tx.rows("categories.largest_tiles", limit=MAP_TILES)
    figure = charts.treemap(tiles, visit.request.scope["root_path"]) if tiles else None
    shown = {"found": found, "products": products, "figure": figure, "tiles": len(tiles)}
    return visit.show("categories", q=q, order=order, totals=totals, **shown)


@router.get("/choices/categories")
def category_choices(visit: Visit, q: Search = "", but: Number = 0) -> Response:
    with visit.database.transaction() as tx:
        found = tx.rows(
            "categories.list_categories",
            text=q.strip(),
            order="label",
            limit=MOST_CHOICES + 1,
            offset=0,
        )
    choices = [
        (row.category_id, row.label, f"{row.products:,} products")
        for row in found
        if row.category_id != but
    ]
    return visit.show("choices", field="into", choices=choices[:MOST_CHOICES])


@router.get("/categories/{category_id}")
def category(visit: Visit, category_id: Number, q: Search = "", page: Number = 0) -> Response:
    about = {"id": category_id}
    with visit.reading() as tx:
        if not (found := tx.rows("categories.category_page", **about)):
            raise HTTPException(404, f"There has never been a category {category_id}.")
        members = paged(tx, "categories.names_of_category", page, text=q.strip(), **about)
        parts = {
            "doubtful": tx.rows("categories.doubtful_names", limit=SHOWN_DOUBTFUL, **about),
            "codes": tx.rows("categories.codes_of_category", **about),
            "history": tx.rows("categories.history_of_category", **about),
        }
        units = defaultdict(list)
        for row in tx.rows("categories.prices_of_category", **about):
            units[row.currency, row.unit].append(row)
        group = {"by": "category", "group": str(category_id), "method": DEFAULT_METHOD}
        months = tx.rows("indices.index_of_group", **group)
    commonest = sorted(units, key=lambda unit: -sum(row.products for row in units[unit]))
    return visit.show(
        "category",
        category=found[0],
        q=q,
        members=members,
        spreads=[(*unit, charts.price_spread(units[unit])) for unit in commonest[:SHOWN_UNITS]],
        index=charts.price_index(months) if months[1:] else None,
        **parts,
    )


def word_search(typed: str) -> str | None:
    """A search for names with all the words, of which the last may be unfinished."""
    if not (words := spell(typed).split()):
        return None
    return " & ".join(f"'{word}'" for word in words) + ":*" * (len(words[-1]) > 2)
