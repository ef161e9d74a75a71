"""Build a backbone's architecture, and fill it with a checkpoint that fits it exactly."""

from collections.abc import Collection
from functools import partial
from typing import Any

import timm
import torch

from classifier.engine.backbones import transformers_layout
from classifier.engine.errors import EngineError
from classifier.plans.backbones import Backbone
from oralsite.translation import gettext as _

MLP_LAYERS = {"Mlp": timm.layers.Mlp, "SwiGLU": timm.layers.SwiGLU, "SwiGLUPacked": timm.layers.SwiGLUPacked}
HEADS = ("head", "head_dist", "AuxLogits")  # beside the classifier that timm names for each architecture
NAMES_SHOWN = 3


class Misfit(Exception):
    """Says in words how a checkpoint differs from the network."""


def build(backbone: Backbone, checkpoint: dict[str, torch.Tensor]) -> Any:
    """Only the head that it came with may be left over: any other weight means that it is another network."""
    if backbone.from_transformers:
        checkpoint = transformers_layout.to_timm(checkpoint, backbone.input_size)
    model = _create(backbone)
    needed = model.state_dict()
    if missing := needed.keys() - checkpoint.keys():
        raise Misfit(_("Missing weights: %(names)s.") % _some(missing))
    stated = model.pretrained_cfg.get("classifier") or ()
    heads = tuple(f"{one}." for one in (*HEADS, *([stated] if isinstance(stated, str) else stated)))
    # Some checkpoints hold tables that the network computes for itself.
    unknown = checkpoint.keys() - needed.keys() - dict(model.named_buffers()).keys()
    if surplus := [name for name in unknown if not name.startswith(heads)]:
        raise Misfit(_("Weights that its architecture has no place for: %(names)s.") % _some(surplus))
    if resized := [name for name, tensor in needed.items() if tensor.shape != checkpoint[name].shape]:
        raise Misfit(_("Weights of another size: %(names)s.") % _some(resized))
    model.load_state_dict({name: checkpoint[name] for name in needed})
    return model


def outline(backbone: Backbone) -> Any:
    """Its layers without any weights, which costs no memory."""
    with torch.device("meta"):
        return _create(backbone)


def same_network(one: Backbone, other: Backbone) -> bool:
    """Whether the same weights would give the same output in both."""

    def facts(backbone: Backbone) -> object:
        model = outline(backbone)
        shapes = {name: tensor.shape for name, tensor in model.state_dict().items()}
        # A layer prints its kind and its settings, but not its number of attention heads.
        layers = [repr(part) for part in model.modules() if not any(part.children())]
        heads = [part.num_heads for part in model.modules() if hasattr(part, "num_heads")]
        acting = [layer for layer in layers if not layer.startswith(("Drop", "Identity"))]
        return backbone.input_size, backbone.mean, backbone.std, shapes, acting, heads

    return facts(one) == facts(other)


def _create(backbone: Backbone) -> Any:
    options: dict[str, Any] = backbone.options | {"num_classes": 0}
    try:
        if "mlp_layer" in options:
            options["mlp_layer"] = MLP_LAYERS[options["mlp_layer"].rpartition(".")[2]]
        if "norm_eps" in options and backbone.from_transformers:
            options["norm_layer"] = partial(torch.nn.LayerNorm, eps=options.pop("norm_eps"))
        return timm.create_model(backbone.architecture, **options)
    except (AssertionError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise EngineError(
            _("%(network)s is not supported: timm cannot build it with its config's arguments (%(error)s).")
            % {"network": backbone.title, "error": error}
        ) from error


def _some(names: Collection[str]) -> dict[str, str]:
    first = sorted(names)[:NAMES_SHOWN]
    return {"names": ", ".join(first + ["…"] * (len(names) > NAMES_SHOWN))}
