"""The default method: MAC's view of the words and A²SNMF's view of the meaning, combined.

See docs/categories.md.
"""

from clustering.auto.estimator import AutoClustering

__all__ = ["AutoClustering"]
