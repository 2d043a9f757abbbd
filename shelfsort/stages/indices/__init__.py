"""Prices to indices: monthly prices, freezes, links, weights and exports."""
