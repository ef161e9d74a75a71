"""Critical values for two-sided 95% intervals, from scipy.special: scipy.stats is slow to import."""

from scipy.special import ndtri, stdtrit

Z95 = float(ndtri(0.975))


def t95(degrees_of_freedom: float) -> float:
    return float(stdtrit(degrees_of_freedom, 0.975))
