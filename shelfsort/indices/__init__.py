"""Price index formulas, aggregation, and the search for relaunches. No database."""

METHODS = ("jevons", "chained-jevons", "geks-jevons", "tpd")
GROUPINGS = ("all", "category", "code")
