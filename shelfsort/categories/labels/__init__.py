"""A label, keywords and examples for each group of product names. See docs/labels.md."""

from shelfsort.categories.labels.describing import Description, describe

__all__ = ["Description", "describe"]
