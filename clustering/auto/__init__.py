"""The default method: MAC's view of the words and A²SNMF's view of the meaning, combined.

See docs/categories.md.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clustering.auto.estimator import AutoClustering

__all__ = ["AutoClustering"]


def __getattr__(name: str) -> type:
    """Placing a few names needs no estimator, and so no slow import of scikit-learn."""
    if name != "AutoClustering":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from clustering.auto.estimator import AutoClustering

    return AutoClustering
