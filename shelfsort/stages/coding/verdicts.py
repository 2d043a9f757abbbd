"""A person gives a code to a name, a product, a category or whatever a rule picks.

An answer is a code, "out of scope" or "unsure". `seen` is the release at which the person was
shown the item: see `releases.conflicts`.
"""

import json
import logging
from collections.abc import Collection, Sequence
from typing import Any

from shelfsort.coding.answers import Answers
from shelfsort.coding.rules import Rule
from shelfsort.coding.taxonomy import OUTCOMES, UNSURE
from shelfsort.errors import ShelfsortError
from shelfsort.stages.categories.edits import names_of_same_products
from shelfsort.stages.categories.lookup import find_category
from shelfsort.stages.releases import conflicts
from shelfsort.stages.releases.codes import end_category_codes, name_key, note_lost_codes
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release
from shelfsort.store.database import Database, Row, Transaction

log = logging.getLogger(__name__)


def code_name(
    database: Database,
    name: str,
    answer: str,
    who: str,
    seen: int | None = None,
    in_audit: bool = False,
) -> Decision:
    """Every product of this name, in any shop, now or later."""
    target = {"name_key": name_key(name), "name": name}
    with deciding(database) as tx:
        offers = tx.rows("coding.listings_of_name_key", name_key=target["name_key"])
        conflicts.check_codes(tx, seen, [offer.listing_id for offer in offers])
        if in_audit and read_answer(tx, answer) == UNSURE:
            decision = record(tx, "code name", f"left '{name}' unjudged in the audit", who)
            tx.run("coding.abstain", keys=[target["name_key"]], decision_id=decision.decision_id)
            return decision
        own = ", ".join(sorted({offer.retailer for offer in offers if offer.has_own_code}))
        note = f"; the product at {own} keeps a code of its own" * bool(own)
        return _decide(tx, "name", f"'{name}'", target, answer, who, note)


def code_product(
    database: Database, product_id: int, answer: str, who: str, seen: int | None = None
) -> Decision:
    """One product of one shop, whatever it is called. This outranks a decision on its name."""
    with deciding(database) as tx:
        found = tx.rows("coding.product_to_code", product_id=product_id)
        if not found:
            raise ShelfsortError(f"There is no product {product_id}; pub.product lists them.")
        conflicts.check_codes(tx, seen, [found[0].listing_id])
        what = f"product {product_id}, '{found[0].name}',"
        return _decide(tx, "product", what, {"product_id": product_id}, answer, who)


def category_members(
    database: Database, category: str | int, answer: str, sure: int = 0, most: int | None = None
) -> Sequence[Row]:
    """What `code_category` would cover or leave out: `name_id`, `name` and `is_stray`.

    The name `sure` is no stray and comes first, then the least typical. `most` caps the strays and
    the others each, and `total` counts a row's kind in full.
    """
    with database.transaction() as tx:
        return _members(tx, find_category(tx, category), read_answer(tx, answer), sure, most)


def code_category(
    database: Database,
    category: str | int,
    answer: str,
    who: str,
    left_out: Collection[int] | None = None,
    seen: int | None = None,
    listed: int | None = None,
    ticked: Collection[int] | None = None,
) -> Decision:
    """Its names and those that join it. `left_out` holds name ids; by default, the strays.

    With `ticked`, the strays that are not in it are left out as well. `listed` is the release at
    which the names were shown, if that was later than `seen`.
    """
    with deciding(database) as tx:
        conflicts.check_category(tx, listed or seen, category)
        found = find_category(tx, category)
        conflicts.check_codes(tx, seen, [], found.category_id)
        members = _members(tx, found, read_answer(tx, answer))
        # A product's code is shared by all its names.
        skipped = set(names_of_same_products(tx, left_out or ()))
        if left_out is None or ticked is not None:
            skipped |= {member.name_id for member in members if member.is_stray} - {*(ticked or ())}
        names = [member.name_id for member in members if member.name_id not in skipped]
        what = f"{len(names):,} of the {len(members):,} names in '{found.label}'"
        note = note_lost_codes(tx, skipped, found.category_id)
        target = {"category_id": found.category_id}
        return _decide(tx, "category", what, target, answer, who, note, names, skipped)


def preview_rule(database: Database, rule: Rule, answer: str) -> list[dict[str, Any]]:
    """Each product that the rule picks, with its code now and the `effect` of the rule on it."""
    with database.transaction() as tx:
        answer = read_answer(tx, answer)
        rows = tx.rows("coding.rule_preview", **_rule_target(tx, rule))

    def effect(row: Row) -> str:
        if (row.code or row.status) == answer:
            return "same"
        return "kept" if row.source == "person" else "changed" if row.source else "new"

    return [row._asdict() | {"effect": effect(row)} for row in rows]


def add_rule(database: Database, rule: Rule, answer: str, who: str) -> Decision:
    """It applies to later products too. Where rules disagree, the latest holds."""
    with deciding(database) as tx:
        return _decide(tx, "rule", f"products {rule}", _rule_target(tx, rule), answer, who)


def answers(tx: Transaction) -> Answers:
    codes = [code for code, _ in tx.rows("coding.titles")]
    return Answers([*codes, *OUTCOMES], tx.rows("coding.active_taxonomy")[0].name)


def read_answer(tx: Transaction, typed: str) -> str:
    try:
        return answers(tx).read(typed)
    except ValueError as error:
        said = str(error)
        raise ShelfsortError(
            f"{said[0].upper()}{said[1:]}; `shelfsort taxonomy search` finds codes."
        ) from None


def apply_verdicts(tx: Transaction, decision: Decision, verdicts: list[dict[str, Any]]) -> None:
    """Verdicts on names, from a file. It may be an audit's, where "unsure" takes no code away."""
    unsure = [verdict["name_key"] for verdict in verdicts if verdict["answer"] == UNSURE]
    audited = {key for (key,) in tx.rows("coding.names_under_audit", keys=unsure)}
    if audited:
        tx.run("coding.abstain", keys=list(audited), decision_id=decision.decision_id)
        log.info("Unsure answers to an audit, whose codes stand: %s.", f"{len(audited):,}")
    _store(tx, decision, [verdict for verdict in verdicts if verdict["name_key"] not in audited])


def _store(
    tx: Transaction, decision: Decision, verdicts: list[dict[str, Any]], names: Sequence[int] = ()
) -> None:
    ids = {"decision_id": decision.decision_id}
    tx.run("coding.add_verdicts", verdicts=json.dumps(verdicts), **ids)
    if names:
        tx.run("coding.add_verdict_members", names=list(names), release=decision.release, **ids)
    if len(verdicts) > 1 or names:
        tx.run("store.analyse_grown")
    finish_release(tx, decision.release)


def _decide(
    tx: Transaction,
    kind: str,
    what: str,
    target: dict[str, Any],
    answer: str,
    who: str,
    note: str = "",
    names: Sequence[int] = (),
    skipped: Collection[int] = (),
) -> Decision:
    answer = read_answer(tx, answer)
    decision = record(tx, f"code {kind}", f"coded {what} as {answer}{note}", who)
    if skipped:
        end_category_codes(tx, decision.release, skipped, target["category_id"])
    _store(tx, decision, [target | {"answer": answer}], names)
    return decision


def _members(
    tx: Transaction, category: Row, answer: str, sure: int = 0, most: int | None = None
) -> Sequence[Row]:
    return tx.rows(
        "coding.category_names", id=category.category_id, answer=answer, sure=sure, most=most
    )


def _rule_target(tx: Transaction, rule: Rule) -> dict[str, Any]:
    shops = {name_key(shop): number for shop, number in tx.rows("coding.retailer_ids")}
    if rule.retailer and name_key(rule.retailer) not in shops:
        raise ShelfsortError(f"There is no shop '{rule.retailer}'; pub.feed lists them.")
    return rule.patterns() | {"retailer_id": shops.get(name_key(rule.retailer or ""))}
