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
    if not all(one.dtype == np.float32 and np.isfinite(one).all() for one in arrays.values()):
        raise damaged
    return arrays


def require_usable(weights: bytes, settings: Settings) -> None:
    unpack(weights, settings)


def _shapes(settings: Settings) -> dict[str, tuple[int, ...]]:
    classes = settings.labels + 1
    return {"whole.weights": (FEATURES, classes), "whole.bias": (classes,)}
