"""From a frozen backbone's map to the features that every fold reuses."""

import numpy as np

from classifier.engine.arrays import FeatureMap, Features


def pool(feature_map: FeatureMap) -> Features:
    """What a probe sees of one sample."""
    return feature_map.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
