"""The part of a network that trained, as safetensors."""

from torch import Tensor

from classifier.engine.errors import EngineError
from classifier.engine.finetune.network import Classifier
from classifier.engine.recipes import FORMATS
from classifier.engine.tensor_files import pack, unpack
from classifier.plans.recipes import Recipe
from oralsite.translation import gettext as _

FORMAT = FORMATS[Recipe.FINETUNE]


def to_bytes(network: Classifier, *, halved: bool) -> bytes:
    # Running variances can pass the range of half precision, so only parameters are halved.
    narrow = dict(network.named_parameters()).keys() if halved else ()
    state = network.trained_state()
    return pack({name: one.half() if name in narrow else one for name, one in state.items()}, FORMAT)


def from_bytes(data: bytes) -> dict[str, Tensor]:
    tensors = unpack(data, FORMAT)
    if "head.bias" not in tensors:
        raise EngineError(_("The model file does not hold a fine-tuned network. Restore it, or train again."))
    return tensors


def restore(network: Classifier, tensors: dict[str, Tensor]) -> None:
    expected = network.trained_state()
    if {name: one.shape for name, one in tensors.items()} != {n: one.shape for n, one in expected.items()}:
        raise EngineError(
            _(
                "The model file does not hold a fine-tuned %(network)s. Use the backbone that it was "
                "trained with."
            )
            % {"network": network.pretrained.backbone.title}
        )
    network.load_state_dict(tensors, strict=False)
