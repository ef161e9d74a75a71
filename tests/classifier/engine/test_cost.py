import numpy as np
import pytest

from classifier.engine.cost import measure
from classifier.engine.linear.head import LinearHead
from classifier.engine.probe.recipe import Probe
from classifier.plans.recipes import Plan
from tests.classifier.engine.networks import noise, pretrained


def probe(name):
    network = pretrained(name)
    return Probe(network, LinearHead(np.zeros(network.feature_width), 0))


def test_a_resnet_costs_the_same_whatever_the_size_of_its_sample():
    cost = measure(Plan(size=128), probe("resnet18"))
    assert cost.flops == pytest.approx(3.63e9, rel=0.002)
    assert cost.parameters == 11_176_512 + 513


def test_attention_is_counted():
    tokens, width = 16**2 + 1, 384
    block = 12 * tokens * width**2 + 2 * tokens**2 * width
    embedding = 224**2 * 3 * width
    assert probe("dinov2-small").flops(noise(0)) == 2 * (12 * block + embedding + 2 * width)
