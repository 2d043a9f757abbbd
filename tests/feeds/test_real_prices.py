"""Three months of real daily prices."""

import pandas as pd


def test_hong_kong_loads_whole_and_day_one_stays_put(office, shared_data):
    rows = pd.read_csv(shared_data / "prices/hongkong_daily.csv.gz", dtype=str)
    is_first = rows["observed_on"] == rows["observed_on"].min()
    rows[is_first].to_csv(first := office.home / "first.csv", index=False)
    rows[~is_first].to_csv(rest := office.home / "rest.csv", index=False)
    assignments = "SELECT product_id, category_id, category_label FROM pub.product"

    office("run", first)
    day_one = set(office.sql(assignments))
    office("run", rest)
    everything = set(office.sql(assignments))
    assert office.one("SELECT count(to_release) FROM pub.assignment_history") == 0
    # Two products of a shop that come to share a name must share its category too.
    sharing = "SELECT unnest(array_agg(product_id)) FROM pub.product GROUP BY retailer, name HAVING count(*) > 1"
    assert {product for product, *_ in day_one - everything} <= set(office.column(sharing))
    assert len(day_one - everything) < 5 < len(everything - day_one)
    assert office.one("SELECT sum(rows_read) FROM pub.feed") == len(rows)
    assert office.one("SELECT avg((status = 'held')::int) FROM pub.feed") < 0.01
    office.assert_rows_add_up()

    assert "Nothing new" in office("run", first, rest).out
    assert set(office.sql(assignments)) == everything
