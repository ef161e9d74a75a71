"""A frozen network with each batch normalisation folded into the convolution before it."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import pairwise
from typing import Any

import torch
from timm.layers import BatchNormAct2d, ConvNormAct
from timm.models.resnet import BasicBlock, Bottleneck, ResNet
from torch import nn

# Only in these is it certain that a normalisation, and nothing else, takes its convolution's output.
NUMBERED = [(f"conv{number}", f"bn{number}") for number in (1, 2, 3)]
PAIRS: dict[type, list[tuple[str, str]]] = {
    ResNet: NUMBERED,
    BasicBlock: NUMBERED,
    Bottleneck: NUMBERED,
    ConvNormAct: [("conv", "bn")],
}


@torch.inference_mode(False)
@torch.no_grad()
def folded(model: nn.Module) -> nn.Module:
    """A copy for inference, which shares every weight that stays the same."""
    copy = deepcopy(model, {id(one): one for one in (*model.parameters(), *model.buffers())})
    for block in list(copy.modules()):
        for first, second in _pairs(block):
            convolution = getattr(block, first, None)
            norm: Any = getattr(block, second, None)
            if type(convolution) is not nn.Conv2d or type(norm) not in (nn.BatchNorm2d, BatchNormAct2d):
                continue
            if norm.running_mean is not None and norm.affine:
                statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
                convolution.weight, convolution.bias = nn.utils.fuse_conv_bn_weights(
                    convolution.weight, convolution.bias, *statistics
                )
                setattr(block, second, getattr(norm, "act", nn.Identity()))
    return copy


def _pairs(block: nn.Module) -> Iterator[tuple[str, str]]:
    if type(block) is nn.Sequential:
        return pairwise([name for name, _ in block.named_children()])
    return iter(PAIRS.get(type(block), ()))
