"""Articles: the night's joins, people's joins and splits, and shops' price levels."""
