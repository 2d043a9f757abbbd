"""People's joins and splits. `seen` is the release that a page showed them."""

from shelfsort.errors import ShelfsortError
from shelfsort.stages.releases import conflicts
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release
from shelfsort.store.database import Database, Row, Transaction


def join(database: Database, one: int, other: int, who: str, seen: int | None = None) -> Decision:
    """The older article takes in the other. Joining two of one article confirms them."""
    with deciding(database) as tx:
        kept, gone = sorted(_pair(tx, one, other, seen), key=lambda row: row.article_id)
        decision = record(tx, "join", f"joined {_named(kept)} and {_named(gone)}", who)
        _say(tx, decision, one, [other], is_same=True)
        if kept.article_id != gone.article_id:
            articles = {"kept": kept.article_id, "gone": gone.article_id}
            products = {"partner": kept.product_id, "product": gone.product_id}
            tx.run("articles.merge", release=decision.release, **articles, **products)
        finish_release(tx, decision.release)
    return decision


def reject(database: Database, one: int, other: int, who: str, seen: int | None = None) -> Decision:
    with deciding(database) as tx:
        first, second = _pair(tx, one, other, seen)
        if first.article_id == second.article_id:
            raise ShelfsortError(
                f"Products {one} and {other} are one article; split one of them off."
            )
        summary = f"declined to join {_named(first)} and {_named(second)}"
        decision = record(tx, "no join", summary, who)
        _say(tx, decision, one, [other], is_same=False)
        finish_release(tx, decision.release)
    return decision


def split(database: Database, product: int, who: str, seen: int | None = None) -> Decision:
    """The product gets an article of its own."""
    with deciding(database) as tx:
        (found,) = _products(tx, [product], seen)
        members = tx.rows("articles.members", article=found.article_id)
        if not (others := [row.product_id for row in members if row.product_id != product]):
            raise ShelfsortError(f"Product {product} is alone in its article already.")
        summary = f"split {_named(found)} from article {found.article_id}"
        decision = record(tx, "article split", summary, who)
        _say(tx, decision, product, others, is_same=False)
        at = {"product": product, "article": found.article_id}
        tx.run("articles.split", release=decision.release, **at)
        finish_release(tx, decision.release)
    return decision


def _pair(tx: Transaction, one: int, other: int, seen: int | None) -> list[Row]:
    if one == other:
        raise ShelfsortError(f"Both products are {one}; give two different ones.")
    first, second = _products(tx, [one, other], seen)
    if parted := tx.value("articles.parted_by", one=first.article_id, other=second.article_id):
        raise ShelfsortError(f"Decision {parted} says that these articles differ; undo it first.")
    return [first, second]


def _products(tx: Transaction, ids: list[int], seen: int | None) -> list[Row]:
    found: list[Row] = []
    for product in ids:
        if not (rows := tx.rows("articles.product", id=product)):
            raise ShelfsortError(
                f"There is no product {product} with an article; pub.product lists them."
            )
        found += rows
    if seen:
        articles = [row.article_id for row in found]
        release = tx.value("articles.changed_since", articles=articles, seen=seen)
        conflicts.refuse(tx, release, "the article")
    return found


def _say(
    tx: Transaction, decision: Decision, product: int, others: list[int], is_same: bool
) -> None:
    about = {"product": product, "others": others, "is_same": is_same}
    tx.run("articles.add_pair_verdicts", decision_id=decision.decision_id, **about)


def _named(product: Row) -> str:
    return f"'{product.name}' ({product.retailer})"
