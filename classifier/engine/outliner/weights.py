"""What an outliner's weights hold, and whether they can be used. It needs no torch."""

from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from classifier.engine.errors import EngineError
from classifier.engine.linear.head import stored_format
from classifier.plans.outlining import Settings
from oralsite.translation import gettext as _

FORMAT = "outliner/1"
LAYERS = (3, 6, 9, 12)
FEATURES = 384 * len(LAYERS)
CELLS = 2  # along each side of a token of a photograph
LARGEST = 1e6  # no fit comes near it, and scores cannot overflow below it

Arrays = dict[str, NDArray[Any]]


def pack(arrays: Arrays) -> bytes:
    plain = {name: np.ascontiguousarray(one, np.float32) for name, one in arrays.items()}
    return safetensors.numpy.save(plain, metadata={"format": FORMAT})


def unpack(weights: bytes, settings: Settings) -> Arrays:
    damaged = EngineError(_("The weights of this outliner are damaged. Download the model again."))
    try:
        arrays = safetensors.numpy.load(weights)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged from error
    shapes = {name: one.shape for name, one in arrays.items()}
    if stored_format(weights) != FORMAT or shapes != _shapes(settings):
        raise EngineError(_("These weights are not those of this outliner. Download the model again."))
    if not all(one.dtype == np.float32 and (np.abs(one) < LARGEST).all() for one in arrays.values()):
        raise damaged
    return arrays


def require_usable(weights: bytes, settings: Settings) -> None:
    unpack(weights, settings)


def has_rim(settings: Settings) -> bool:
    """Whether it also scores the rim of the first label along the second, such as the basal layer."""
    return settings.histology and settings.labels == 2


def _shapes(settings: Settings) -> dict[str, tuple[int, ...]]:
    classes = settings.labels + 1
    if not settings.histology:
        return _of_head("whole", classes * CELLS**2) | _of_head("close", classes * CELLS**2)
    return _of_head("whole", classes + has_rim(settings)) | {"least_area": (1,)}


def _of_head(name: str, scores: int) -> dict[str, tuple[int, ...]]:
    return {f"{name}.weights": (FEATURES, scores), f"{name}.bias": (scores,)}
