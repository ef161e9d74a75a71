"""A seeded bootstrap of patients, for any statistic of sums over patients."""

import math

import numpy as np
import scipy

from classifier.metrics.arrays import Floats
from classifier.metrics.quantiles import t95

RESAMPLES = 4000
SEED = 0


def resampled_sums(per_patient: Floats) -> Floats:
    """Column sums of a table with one row per patient, in each of RESAMPLES draws with replacement."""
    # Patients with equal rows are interchangeable, so one multinomial draw over the distinct rows does it:
    # the cost barely grows with the cohort, and neither names nor row order can change the result.
    # As `np.unique(axis=0)` would find them, in a tenth of its time.
    ordered, patients = per_patient[np.lexsort(per_patient.T[::-1])], len(per_patient)
    starts = np.flatnonzero(np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)])
    rows, copies = ordered[starts], np.diff(starts, append=patients)
    drawn = np.random.default_rng(SEED).multinomial(patients, copies / patients, size=RESAMPLES)
    return drawn @ rows


def percentile_limits(resampled: Floats, patients: int) -> tuple[float, float]:
    """Hesterberg's expanded percentiles: the plain 2.5 and 97.5 are too close together for few patients."""
    tail = float(scipy.special.ndtr(-math.sqrt(patients / (patients - 1)) * t95(patients - 1)))
    low, high = np.nanquantile(resampled, [tail, 1 - tail])
    return float(low), float(high)
