"""Critical values for two-sided 95% intervals.

This package reaches `scipy.special` through `scipy`, which loads it at first use: every command and job
imports the package, and few of them calculate.
"""

import scipy

Z95 = 1.959963984540054


def t95(degrees_of_freedom: float) -> float:
    return float(scipy.special.stdtrit(degrees_of_freedom, 0.975))
