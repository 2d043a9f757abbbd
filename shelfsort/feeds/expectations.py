"""The Great Expectations suite that accepts or rejects each row."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds.gx import great_expectations, table_batches
from shelfsort.feeds.values.dates import FIRST_DAY

MAX_PRICE = 1e12
MAX_SHOP_LENGTH = 200
UNREADABLE = "the row can be read"
BAD_SHOP = f"the shop's name has more than {MAX_SHOP_LENGTH} characters"
BAD_DAY = f"the date is before {FIRST_DAY.year} or in the future"
# Expectation name: why a row that fails it is rejected. The first that fails gives the reason.
REASONS = {
    UNREADABLE: "",
    "the row has a name": "the name is empty",
    "the shop is plausible": BAD_SHOP,
    "the day is plausible": BAD_DAY,
    "the price is above zero": "the price is zero or negative",
    "the price is plausible": "the price is too large to be one",
    "the row has its shop's key": "the SKU or URL by which this shop's products are known is "
    "empty (the shop's `identity` setting chooses the key)",
}


class Validator:
    """Runs named expectations on tables."""

    def __init__(self, expectations: Mapping[str, Any]) -> None:
        self._batches = table_batches()
        self._suite = great_expectations().ExpectationSuite(
            "shelfsort", [each.copy(update={"description": n}) for n, each in expectations.items()]
        )

    def failures(self, table: pd.DataFrame) -> dict[str, np.ndarray]:
        """For each expectation, the index labels of the rows that fail it."""
        batch = self._batches.get_batch({"dataframe": table})
        report = batch.validate(
            self._suite,
            result_format={
                "result_format": "COMPLETE",
                "partial_unexpected_count": 0,
                "return_unexpected_index_query": False,
            },
        )
        failed = {}
        for outcome in report.results:
            name = str(outcome.expectation_config and outcome.expectation_config.description)
            # An expectation that could not run has an empty result, which must not pass as clean.
            rows = outcome.result.get("unexpected_index_list")
            if rows is None or len(rows) != outcome.result["unexpected_count"]:
                raise RuntimeError(f"Could not check that {name}: {outcome.exception_info}")
            failed[name] = np.asarray(rows, dtype=np.int64)
        return failed


@dataclass(frozen=True)
class RowResults:
    reasons: pa.Array  # null where the row is accepted
    failures: dict[str, int]


class RowChecks:
    def __init__(self, today: datetime.date) -> None:
        self._today = today

    @cached_property
    def _validator(self) -> Validator:
        expect, epoch = great_expectations().expectations, datetime.date(1970, 1, 1)
        # Tomorrow has begun in some time zones.
        first, last = (FIRST_DAY - epoch).days, (self._today - epoch).days + 1
        checks = [
            expect.ExpectColumnValuesToBeNull(column="problem"),
            expect.ExpectColumnValuesToNotBeNull(column="name"),
            expect.ExpectColumnValuesToBeBetween(column="shop_length", max_value=MAX_SHOP_LENGTH),
            expect.ExpectColumnValuesToBeBetween(column="day", min_value=first, max_value=last),
            expect.ExpectColumnValuesToBeBetween(column="price", min_value=0, strict_min=True),
            expect.ExpectColumnValuesToBeBetween(column="price", max_value=MAX_PRICE),
            expect.ExpectColumnValuesToNotBeNull(column="key"),
        ]
        return Validator(dict(zip(REASONS, checks, strict=True)))

    def judge(self, rows: pa.Table) -> RowResults:
        """Rows are the reader's records, with a `key` column added."""
        # Only whether these are empty is checked, and numbers are far quicker to hand over.
        numbers = {x: pc.binary_length(rows[x]) for x in ("problem", "name", "key")}
        numbers["shop_length"] = pc.utf8_length(rows["retailer"])
        numbers |= {"day": rows["observed_on"].cast(pa.int32()), "price": rows["price"]}
        # Great Expectations checks a narrower type one value at a time.
        table = pa.table({name: values.cast("float64") for name, values in numbers.items()})
        failed = self._validator.failures(table.to_pandas())
        reasons = np.full(len(rows), None, dtype=object)
        for name, reason in reversed(REASONS.items()):
            reasons[failed[name]] = reason
        said = pa.array(reasons, pa.string())
        return RowResults(
            pc.if_else(pc.equal(said, ""), rows["problem"].combine_chunks(), said),
            {name: len(failed[name]) for name in REASONS},
        )
