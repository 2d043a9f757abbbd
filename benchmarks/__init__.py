"""Benchmarks: quality on labelled data, and speed as a ratio to a peer in the same run."""
