"""Taxonomies, rules, the classifier and the review order. No database."""
