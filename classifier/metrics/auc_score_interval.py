"""Newcombe's score interval for an AUC. Like Wilson's, it takes its variance at the limit, not the data."""

from collections.abc import Callable

from classifier.metrics.quantiles import Z95


def auc_score_limits(auc: float, positives: float, negatives: float) -> tuple[float, float]:
    """The counts need not be whole."""

    def variance(candidate: float) -> float:
        # Hanley and McNeil's, with the mean class size in both terms so that it is symmetric.
        shape = (1 - candidate) / (2 - candidate) + candidate / (1 + candidate)
        pairs = 1 + ((positives + negatives) / 2 - 1) * shape
        return candidate * (1 - candidate) * pairs / (positives * negatives)

    return score_limits(auc, variance)


def score_limits(observed: float, variance: Callable[[float], float]) -> tuple[float, float]:
    """Every value between 0 and 1 that the observed one lies within 1.96 standard errors of."""

    def limit(outside: float) -> float:
        # Plain bisection spares the web process the import of scipy.optimize.
        inside = observed
        for _ in range(50):
            middle = (inside + outside) / 2
            plausible = (observed - middle) ** 2 <= Z95**2 * variance(middle)
            inside, outside = (middle, outside) if plausible else (inside, middle)
        return inside

    return limit(0.0), limit(1.0)
