"""Newcombe's score interval for an AUC. Like Wilson's, it takes its variance at the limit, not the data."""

from classifier.metrics.quantiles import Z95


def auc_score_limits(auc: float, positives: float, negatives: float) -> tuple[float, float]:
    """Every AUC that the observed one lies within 1.96 standard errors of. The counts need not be whole."""

    def plausible(candidate: float) -> bool:
        # Hanley and McNeil's variance, with the mean class size in both terms so that it is symmetric.
        shape = (1 - candidate) / (2 - candidate) + candidate / (1 + candidate)
        pairs = 1 + ((positives + negatives) / 2 - 1) * shape
        variance = candidate * (1 - candidate) * pairs / (positives * negatives)
        return (auc - candidate) ** 2 <= Z95**2 * variance

    def limit(outside: float) -> float:
        # Plain bisection spares the web process the import of scipy.optimize.
        inside = auc
        for _ in range(50):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if plausible(middle) else (inside, middle)
        return inside

    return limit(0.0), limit(1.0)
