"""Run a frozen backbone once over samples; every fold then reuses the features."""

from collections.abc import Iterable, Iterator

import numpy as np

from classifier.engine.arrays import FeatureMap, Features, Pixels
from classifier.engine.backbones.networks import FrozenNetwork
from classifier.engine.batching import Batching


def feature_maps(
    network: FrozenNetwork, samples: Iterable[Pixels], *, batch_size: int | None = None
) -> Iterator[FeatureMap]:
    batching = Batching(batch_size) if batch_size else Batching.for_scoring(network.device)
    return batching.map(lambda batch: network.feature_maps(batch).cpu().numpy(), samples)


def pool(feature_map: FeatureMap) -> Features:
    """What a probe sees of one sample."""
    return feature_map.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
