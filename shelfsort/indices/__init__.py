"""Price index formulas, aggregation, and the search for relaunches. No database."""
