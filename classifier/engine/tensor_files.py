"""Tensors as safetensors, under the name and version of their format."""

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from classifier.engine.errors import EngineError
from classifier.engine.linear.head import stored_format
from oralsite.translation import gettext as _


def pack(tensors: dict[str, Tensor], format_name: str) -> bytes:
    on_cpu = {name: tensor.cpu().contiguous().clone() for name, tensor in tensors.items()}
    return safetensors.torch.save(on_cpu, metadata={"format": format_name})


def unpack(data: bytes, format_name: str) -> dict[str, Tensor]:
    try:
        tensors = safetensors.torch.load(data)
    except SafetensorError as error:
        raise EngineError(
            _("The model file is damaged (%(error)s). Restore it, or train again.") % {"error": error}
        ) from error
    if stored_format(data) != format_name:
        raise EngineError(
            _("The model file was not saved by this version of oralsite. Update oralsite, or train again.")
        )
    return tensors
