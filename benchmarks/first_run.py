"""The whole of uk_weekly in one run: time per stage, memory, and the days that are held."""

import logging
import shutil

import pandas as pd

from benchmarks.common import DATA, peak_gigabytes, show
from benchmarks.installation import UK_HOME, installation
from shelfsort.stages.nightly import run_night

STAGES = "SELECT stage, seconds::float FROM shelfsort.run_stage ORDER BY finished_at"
HELD = """
    SELECT retailer, count(*), count(*) FILTER (WHERE status = 'held'),
        string_agg(to_char(observed_on, 'YY-MM-DD'), ' ' ORDER BY observed_on)
            FILTER (WHERE status = 'held')
    FROM pub.feed GROUP BY retailer ORDER BY retailer"""


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("shelfsort").setLevel(logging.INFO)
    shutil.rmtree(UK_HOME, ignore_errors=True)
    with installation(home=UK_HOME) as site:
        run_night(site.start_run(), [str(DATA / "prices/uk_weekly.csv.gz")])
        stages = pd.DataFrame(site.sql(STAGES), columns=["stage", "seconds"]).set_index("stage")
        held = pd.DataFrame(site.sql(HELD), columns=["shop", "days", "held", "which"])
    peak = peak_gigabytes()
    show(f"First run on uk_weekly: {stages['seconds'].sum():.0f} s, peak {peak:.1f} GB", stages)
    show("Held days", held.set_index("shop").fillna(""))


if __name__ == "__main__":
    main()
