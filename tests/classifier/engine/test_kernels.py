from copy import deepcopy

import pytest
import timm
import torch
from torch import nn

from classifier.engine.flops import count_flops
from classifier.engine.kernels import transforms
from classifier.engine.kernels.folding import folded
from classifier.engine.kernels.winograd import Winograd, use_winograd


def close(found, expected):
    torch.testing.assert_close(found, expected, rtol=0, atol=5e-5 * expected.abs().max().item())


def pair():
    torch.manual_seed(0)
    direct = nn.Conv2d(64, 80, 3, padding=1)
    fast = deepcopy(direct)
    fast.__class__ = Winograd
    return direct, fast


@pytest.mark.parametrize("shape", [(1, 7, 7), (3, 9, 14), (transforms.TILES_AT_ONCE // 4 + 1, 8, 8)])
def test_winograd_gives_a_convolutions_outputs_and_gradients(shape):
    layers, maps = pair(), torch.randn(shape[0], 64, *shape[1:], requires_grad=True)
    weights = torch.randn(shape[0], 80, *shape[1:])
    expected, found = (
        (output := one(maps), *torch.autograd.grad(output, [maps, *one.parameters()], weights))
        for one in layers
    )
    for each in zip(found, expected, strict=True):
        close(*each)


@torch.no_grad()
def test_winograd_follows_new_weights_and_counts_the_published_operations():
    (direct, fast), maps = pair(), torch.randn(2, 64, 8, 8)
    close(fast(maps), direct(maps))
    direct.reset_parameters()
    fast.load_state_dict(direct.state_dict())
    close(fast(maps), direct(maps))
    assert count_flops(lambda: fast(maps)) == 2 * 2 * 8 * 8 * 9 * 64 * 80


@pytest.mark.parametrize("architecture", ["resnet18", "resnet26", "inception_v3"])
@torch.no_grad()
def test_a_rearranged_network_gives_the_same_maps_and_leaves_the_original_alone(architecture):
    torch.manual_seed(0)
    model, batch = timm.create_model(architecture, num_classes=0).eval(), torch.randn(2, 3, 80, 80)
    for norm in (one for one in model.modules() if isinstance(one, nn.BatchNorm2d)):
        for values in (norm.weight, norm.running_var):
            values.uniform_(0.5, 1.5)
        for values in (norm.bias, norm.running_mean):
            values.normal_(0, 0.2)
    expected = model.forward_features(batch)
    use_winograd(fast := folded(model))
    assert not any(isinstance(one, nn.BatchNorm2d) for one in fast.modules())
    close(fast.forward_features(batch), expected)
    assert torch.equal(model.forward_features(batch), expected)
