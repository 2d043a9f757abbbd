"""Wilson's score interval for a share."""

from typing import Any


def wilson(right: Any, total: Any, z: float = 1.96) -> tuple[Any, Any]:
    """For numbers or arrays. The default is two-sided at 95%."""
    centre = right + z**2 / 2
    spread = z * (right * (total - right) / total + z**2 / 4) ** 0.5
    return (centre - spread) / (total + z**2), (centre + spread) / (total + z**2)
