"""Wilson's score interval for a proportion."""

import math

from classifier.metrics.quantiles import Z95


def wilson(share: float, n: float) -> tuple[float, float]:
    """The 95% limits of a share seen among `n` independent units; `n` need not be whole."""
    pull = Z95**2 / n
    centre = (share + pull / 2) / (1 + pull)
    half = Z95 * math.sqrt(share * (1 - share) / n + pull / (4 * n)) / (1 + pull)
    # Rounding would otherwise leave the limit of "none" or "all" a hair off 0 or 1.
    return (centre - half if share > 0 else 0.0, centre + half if share < 1 else 1.0)
