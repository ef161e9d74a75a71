"""What a set of samples is like: their centre, their main axes, and how far other patients lie from those.

Each patient weighs the same, and there are fewer than half as many axes as patients. So a summary holds
no patient's own features, and can leave the building.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from classifier.engine.arrays import Features
from classifier.engine.errors import EngineError
from classifier.engine.linear.head import stored_format
from classifier.plans.familiarity import LEAST_PATIENTS
from oralsite.translation import gettext as _

FORMAT = "familiarity/1"
WIDTH = 128 + 256  # features
MOST_AXES = 16
MOST_SAMPLES = 32  # of one patient. A slide's further tiles add time, and little else.
QUANTILE = 0.99
MOST_MEDIANS = 3  # Among few patients, one stray picture would set that quantile alone.
LEAST_VARIANCE = 1e-6  # far below that of any tissue; samples that are all alike have none

Patients = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Summary:
    centre: Features
    axes: Features  # axes x features
    variances: Features  # along each axis, and last along every other direction
    limit: float = 1

    def distances(self, features: Features) -> NDArray[np.float64]:
        """Squared Mahalanobis distances, in units of the limit."""
        offsets = features.astype(np.float64) - self.centre
        along = np.square(offsets @ self.axes.T)
        across = (np.square(offsets).sum(axis=1) - along.sum(axis=1)).clip(min=0)
        return ((along / self.variances[:-1]).sum(axis=1) + across / self.variances[-1]) / self.limit

    def to_bytes(self) -> bytes:
        tensors = {name: np.ascontiguousarray(value, np.float32) for name, value in vars(self).items()}
        return safetensors.numpy.save(tensors, metadata={"format": FORMAT})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        damaged = EngineError(_("The model's summary of its training samples is damaged. Download it again."))
        try:
            tensors = safetensors.numpy.load(data)
            summary = cls(tensors["centre"], tensors["axes"], tensors["variances"], tensors["limit"].item())
            count = len(summary.axes)
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise damaged from error
        shapes = (summary.centre.shape, summary.axes.shape, summary.variances.shape)
        if (
            stored_format(data) != FORMAT
            or shapes != ((WIDTH,), (count, WIDTH), (count + 1,))
            or not all(np.isfinite(one).all() for one in tensors.values())
            or min(summary.limit, summary.variances.min()) <= 0
        ):
            raise damaged
        return summary


def summarise(features: Features, patients: Patients) -> Summary | None:
    """None for too few patients. The limit is what patients reach against a summary of the others."""
    distinct, patients = np.unique(patients, return_inverse=True)
    if len(distinct) < LEAST_PATIENTS:
        return None
    each = (np.flatnonzero(patients == one) for one in range(len(distinct)))
    kept = np.concatenate([rows[:: -(-len(rows) // MOST_SAMPLES)] for rows in each])
    features, patients = features[kept], patients[kept]
    distances = np.empty(len(features))
    for part in range(LEAST_PATIENTS):
        out = patients % LEAST_PATIENTS == part
        distances[out] = _spread(features[~out], patients[~out]).distances(features[out])
    median, high = np.quantile(distances, [0.5, QUANTILE], weights=_weights(patients), method="inverted_cdf")
    # WIDTH is the mean distance that the variances themselves foretell.
    limit = max(min(high, MOST_MEDIANS * median), WIDTH)
    return replace(_spread(features, patients), limit=float(limit))


def nearest_rows(wanted: Features, features: Features, patients: Patients, count: int) -> list[int]:
    """The rows of `features` that are most like the samples `wanted`, each of another patient."""
    order = np.argsort(-(features @ wanted.mean(axis=0)), kind="stable")
    firsts = np.unique(patients[order], return_index=True)[1]
    return order[np.sort(firsts)[:count]].tolist()


def _weights(patients: Patients) -> NDArray[np.float64]:
    weights = 1 / np.bincount(patients)[patients]
    return weights / weights.sum()


def _spread(features: Features, patients: Patients) -> Summary:
    weights, count = _weights(patients), min(MOST_AXES, (len(np.unique(patients)) - 1) // 2)
    centre = weights @ features
    offsets = (features - centre) * np.sqrt(weights)[:, None]
    if len(offsets) < WIDTH:
        _rows, roots, axes = np.linalg.svd(offsets, full_matrices=False)
        variances = roots**2
    else:
        rising, columns = np.linalg.eigh(offsets.T @ offsets)
        variances, axes = rising[::-1], columns.T[::-1]
    kept = np.append(variances[:count], variances[count:].sum() / (WIDTH - count)).clip(min=LEAST_VARIANCE)
    return Summary(centre.astype(np.float32), axes[:count].astype(np.float32), kept.astype(np.float32))
