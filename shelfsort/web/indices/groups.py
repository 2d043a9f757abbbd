"""Groups of products: each category's MARS, its groups, and one group's prices."""

from fastapi import APIRouter, HTTPException, Response

from shelfsort.web.visit import Number, Visit, paged

router = APIRouter()


@router.get("/groups")
def groups(visit: Visit, category: Number = 0, page: Number = 0) -> Response:
    query = "indices.groups_of_category" if category else "indices.group_mars"
    with visit.reading() as tx:
        found = paged(tx, query, page, category=category)
        label = tx.value("indices.label_of_grouped_category", category=category)
    return visit.show("groups/groups", found=found, category=category, label=label)


@router.get("/groups/{group}")
def one_group(visit: Visit, group: Number, page: Number = 0) -> Response:
    with visit.reading() as tx:
        if not (titles := tx.rows("indices.group_titles", groups=[group])):
            raise HTTPException(404, f"There is no group {group}.")
        products = tx.value("indices.products_of_group", group=group)
        found = paged(tx, "indices.prices_of_group", page, group=group, products=products)
    return visit.show("groups/group", found=found, title=titles[0].title)
