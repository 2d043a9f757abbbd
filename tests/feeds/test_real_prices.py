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
    assert day_one < everything
    assert office.one("SELECT sum(rows_read) FROM pub.feed") == len(rows)
    assert office.one("SELECT avg((status = 'held')::int) FROM pub.feed") < 0.01
    office.assert_rows_add_up()

    assert "Nothing new" in office("run", first, rest).out
    assert set(office.sql(assignments)) == everything
