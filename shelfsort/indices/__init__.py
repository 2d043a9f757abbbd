"""Price index formulas and aggregation. No database."""

METHODS = ("jevons", "chained-jevons", "geks-jevons", "tpd")
GROUPINGS = ("all", "category", "code")
THIN = 5
"""With fewer matched products, one that comes or goes can move a group by several percent."""
