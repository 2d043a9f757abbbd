"""Slow, literal versions of the methods, for tests and benchmarks to compare with."""
