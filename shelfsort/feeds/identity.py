"""Which rows are the same product. Stored ids rest on this, so it must never change."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

# A key must be on this share of a shop's rows, and a URL must tell this share of names apart.
ENOUGH = 0.9
PLAIN_PUNCTUATION = str.maketrans("‘’“”‐–—", "''\"\"---")


def fold(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(PLAIN_PUNCTUATION)
    return " ".join(text.casefold().split())


def fold_column(column: pa.ChunkedArray) -> pa.Array:
    encoded = column.combine_chunks().fill_null("").dictionary_encode()
    texts = encoded.dictionary
    # Of ASCII words with single spaces between them, only the case changes.
    is_odd = pc.invert(pc.match_substring_regex(texts, r"^[!-~]+( [!-~]+)*$"))
    odd = pa.array(map(fold, texts.filter(is_odd).to_pylist()), pa.string())
    return pc.replace_with_mask(pc.ascii_lower(texts), is_odd, odd).take(encoded.indices)


def choose_identity(rows: pa.Table) -> str:
    """The kind of key for a shop, from the first rows that it sends."""
    if pc.count(rows["sku"]).as_py() >= ENOUGH * len(rows):
        return "sku"
    if pc.count(rows["url"]).as_py() >= ENOUGH * len(rows):
        urls = len(rows.group_by(["observed_on", "url"]).aggregate([]))
        names = len(rows.group_by(["observed_on", "name", "size"]).aggregate([]))
        if urls >= ENOUGH * names:
            return "url"
    return "name"


def product_keys(rows: pa.Table, identities: pa.Array, is_older: pa.Array) -> pa.ChunkedArray:
    """Each row's key within its shop; null where the row lacks the shop's kind of key.

    A shop from before sizes were found by their cells keeps its keys, which lack such sizes.
    """
    sizes = pc.if_else(pc.and_(is_older, rows["is_size_inferred"]), "", rows["size"])
    by_name = pc.binary_join_element_wise(fold_column(rows["name"]), fold_column(sizes), "\t")
    kinds = pc.make_struct(pc.equal(identities, "sku"), pc.equal(identities, "url"))
    key = pc.case_when(kinds, rows["sku"], rows["url"], by_name)
    return pc.binary_join_element_wise(identities, key, "\t")
