"""How many clusters to look for when nobody says."""

import math


def default_cluster_count(n_distinct: int) -> int:
    """A rule of thumb: 2 for 10 distinct names, 22 for 1,000 and 224 for 100,000."""
    return max(1, round(math.sqrt(n_distinct / 2)))
