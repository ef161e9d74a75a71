"""Whether a final refit's weights can be used, as far as that shows without torch or the backbone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from classifier.engine.errors import EngineError
from classifier.engine.linear import head
from classifier.engine.recipes import FORMATS
from classifier.engine.slide.scorer import is_scorer
from classifier.plans.recipes import Plan, Recipe
from oralsite.translation import gettext as _


def require_usable(weights: bytes, plan: Plan, classes: int) -> None:
    damaged = EngineError(_("The weights in this model file are damaged. Download the model again."))
    try:
        tensors = safetensors.numpy.load(weights)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged from error
    if not all(one.size and np.isfinite(one).all() for one in tensors.values()):
        raise damaged
    if head.stored_format(weights) != FORMATS[plan.recipe] or not _fit(tensors, plan, classes):
        raise EngineError(_("The weights in this model file are of another model. Download the model again."))


def _fit(tensors: Mapping[str, NDArray[Any]], plan: Plan, classes: int) -> bool:
    shapes = {name: one.shape for name, one in tensors.items()}
    if plan.recipe is Recipe.SLIDE:
        return is_scorer(tensors, classes)
    if plan.recipe is Recipe.FINETUNE:
        return shapes.get("head.bias") == shapes.get("head.weight", ())[:1] == (classes,)
    if plan.recipe is Recipe.MLP:
        upper = (plan.width + 1) * (plan.width * (plan.layers - 1) + classes)
        return shapes == {"weights": (plan.size**2, plan.width), "biases": (plan.width,), "upper": (upper,)}
    width = shapes.get("weights", ())[:1]
    if plan.recipe is Recipe.TEXTURE:
        # It loads OpenCV, which a page seldom needs.
        from classifier.engine.texture.patterns import CODERS

        width = (sum(one.bins for coders in CODERS for one in coders),)
    columns = (classes,) if classes > 2 else ()
    return bool(width) and shapes == {"weights": width + columns, "bias": columns or (1,)}
