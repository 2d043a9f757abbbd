"""Tonight's changes to the articles. Known products stay put unless they became something else."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shelfsort.matching.contrasts import contrast
from shelfsort.matching.facts import Facts, barcodes
from shelfsort.matching.joining import BY_BARCODE, match, mates
from shelfsort.matching.likeness import SAME_SIZE, Likeness
from shelfsort.matching.search import Search, hashes

# In log odds. A renamed product keeps its article unless it has become quite unlike the others.
STILL_ALIKE = -4.5


@dataclass(frozen=True)
class Outcome:
    members: pd.DataFrame
    """product_id, article_id, partner_id, score and reason of those that get another article."""
    doubts: pd.DataFrame
    usage: pd.DataFrame
    """By hash, what all nights so far have shown of the words that shops leave out."""
    likeness: Likeness


def match_changed(
    products: pd.DataFrame, last_article: int, usage: pd.DataFrame | None, search: Search | None
) -> Outcome:
    """`products` is as `Facts` takes it, with product_id, article_id, is_changed and is_decided.

    It is the whole catalogue, or else the whole articles that `search` found.
    """
    likeness, ids = Likeness(products), products["product_id"].to_numpy()
    keys = hashes(likeness.names.keys)
    before = likeness.trials(ids[:0], ids[:0])[:0] if usage is None else usage.set_index("hash")
    counts = before.reindex(keys, fill_value=0).set_axis(likeness.names.keys)
    if search:
        holders = search.holders.reindex(keys, fill_value=1).to_numpy()
        likeness.weigh(counts.assign(names=holders), search.names)
        pairs = pd.Index(ids).get_indexer(search.pairs.ravel()).reshape(2, -1)
    else:
        likeness.weigh(counts.assign(names=likeness.usage["names"]), len(products))
    facts = Facts(products, likeness)
    known = products["article_id"].mask(_is_free(products, likeness, facts), 0).to_numpy()
    matched = match(likeness, facts, known, np.sort(pairs, axis=0) if search else None)

    members = _members(products, known, matched.articles, matched.joins, last_article)
    left, right = (ids[matched.doubts[side]] for side in ("left", "right"))
    doubts = matched.doubts[["score", "reason"]].assign(product_id=left, other_id=right)
    learnt = (likeness.usage[counts.columns] - counts).set_axis(keys)
    usage = pd.concat([before, learnt[learnt["tried"] > 0]]).groupby(level=0).sum()
    usage = usage.reset_index(names="hash").astype(int)
    return Outcome(members, doubts.reset_index(drop=True), usage, likeness)


def by_barcode(products: pd.DataFrame, last_article: int) -> pd.DataFrame:
    """The members in a catalogue of one shop, whose names need no reading."""
    known, rows = products["article_id"].to_numpy(), pd.Series(np.arange(len(products)))
    codes = pd.Series(barcodes(products["gtin"]))
    ordered = rows[codes >= 0].iloc[np.argsort(known[codes >= 0] == 0, kind="stable")]
    leaders = ordered.groupby(codes).transform("first").reindex(rows).fillna(rows).astype(int)
    leaders = leaders.where(known == 0, rows)
    partners = leaders[leaders != rows]
    joins = pd.DataFrame({"partner": partners, "score": 1.0, "reason": BY_BARCODE})
    return _members(products, known, leaders.to_numpy(), joins, last_article)


def _is_free(products: pd.DataFrame, likeness: Likeness, facts: Facts) -> np.ndarray:
    """Which products are matched as if new: changed ones that are alone, or no longer belong."""
    articles, codes = products["article_id"].to_numpy(), facts.barcodes
    may_move = (products["is_changed"] & ~products["is_decided"]).to_numpy()
    one, other = mates(articles, may_move)
    # If all of an article's products have changed, the first stands for it.
    has_anchor = np.isin(articles, articles[~may_move])
    is_first = ~pd.Series(articles).duplicated().to_numpy()
    is_anchor = np.where(has_anchor, ~may_move, is_first)
    is_held = np.isin(np.arange(len(articles)), one) & is_anchor
    one, other = one[is_anchor[other]], other[is_anchor[other]]
    is_coded = np.minimum(codes[one], codes[other]) >= 0
    is_same = is_coded & (codes[one] == codes[other])
    is_resized = likeness.size_change(one, other) > SAME_SIZE
    differs = ~is_same & (is_coded | is_resized | contrast(likeness, one, other))
    is_held[one[likeness(one, other) > STILL_ALIKE]] = True
    is_held[one[differs]] = False
    spread = pd.Series(articles).groupby(codes).transform("nunique").to_numpy()
    is_held[(codes >= 0) & (spread > 1) & np.isin(codes, codes[~may_move])] = False
    is_held[one[is_same]] = True
    return may_move & ~is_held


def _members(
    products: pd.DataFrame, known: np.ndarray, leaders: np.ndarray, joins: pd.DataFrame, last: int
) -> pd.DataFrame:
    """A new set takes the id of an article that its products have left empty, or else a new one."""
    was, ids = products["article_id"].to_numpy(), products["product_id"].to_numpy()
    by_leader = known.astype(np.int64)
    left = np.flatnonzero((was > 0) & (known[leaders] == 0) & ~np.isin(was, known))
    heirs = pd.DataFrame({"leader": leaders[left], "was": was[left]}).sort_values("was")
    heirs = heirs.drop_duplicates("leader").drop_duplicates("was")
    by_leader[heirs["leader"]] = heirs["was"]
    founders = np.unique(leaders[by_leader[leaders] == 0])
    by_leader[founders] = last + 1 + np.arange(len(founders))
    rows = np.flatnonzero(by_leader[leaders] != was)
    joins = joins.assign(partner=pd.array(ids[joins["partner"].to_numpy(int)], "Int64"))
    members = joins.reindex(rows).rename(columns={"partner": "partner_id"})
    members = members.assign(product_id=ids[rows], article_id=by_leader[leaders[rows]])
    return members.astype({"score": float, "reason": "str"}).reset_index(drop=True)
