"""D, the figure of merit of the histology method."""

import math

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Floats

# Guessing puts a rater on the line Se + Sp = 1: D runs from "always one answer" to "a fair coin".
D_CHANCE_BAND = (math.sqrt(0.5), 0.75)


def figure_of_merit(sensitivity: ArrayLike, specificity: ArrayLike) -> Floats:
    """The mean of how far the point (Se, Sp) lies from the origin, and how near it lies to the diagonal.

    Works element by element. The origin has no direction, so it gives NaN.
    """
    distance = np.hypot(sensitivity, specificity)
    balance = np.cos(np.pi / 4 - np.arctan2(specificity, sensitivity))
    return np.where(distance > 0, (distance / math.sqrt(2) + balance) / 2, np.nan)
