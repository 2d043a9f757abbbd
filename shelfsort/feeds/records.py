"""The one shape that every feed is read into."""

import pyarrow as pa

SCHEMA = pa.schema(
    [
        ("line", pa.int64()),  # the physical line or sheet row where the row starts
        ("retailer", pa.string()),
        ("observed_on", pa.date32()),
        ("name", pa.string()),
        ("sku", pa.string()),
        ("url", pa.string()),
        ("brand", pa.string()),
        ("size", pa.string()),
        ("retailer_category", pa.string()),
        ("code", pa.string()),  # the office's own, of the active taxonomy
        ("code_is_number", pa.bool_()),
        ("price", pa.string()),  # a plain decimal for the whole pack, at most 6 places
        ("currency", pa.string()),
        ("quantity", pa.float64()),
        ("unit", pa.string()),  # kg, l or item
        ("unit_price", pa.float64()),
        ("is_multibuy", pa.bool_()),
        ("problem", pa.string()),  # why the row cannot be read, or null
        (
            "store",
            pa.string(),
        ),  # null if the file has no stores, and empty if only the row has none
        ("gtin", pa.string()),
        ("regular_price", pa.string()),  # before a discount, in the form of `price`
        ("shop_unit_price", pa.float64()),  # per kg, l or item, if the file says per what
        ("is_size_inferred", pa.bool_()),  # `size` is from a column whose header does not say so
        ("raw", pa.string()),  # the row as a JSON object
    ]
)
