"""Real pretrained networks, loaded once for all the tests."""

from functools import cache

import numpy as np
import torch

from classifier.engine.backbones.networks import load_network
from classifier.engine.probe.features import pool
from classifier.plans.backbones import BACKBONES

# Those whose pretrained weights can be downloaded for tests, and the width of their features.
PRETRAINED = {"resnet18": 512, "resnet50": 2048, "dinov2-small": 768}


@cache
def pretrained(name):
    return load_network(BACKBONES[name], device=torch.device("cpu"))


def noise(seed, height=224, width=224):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), dtype=np.uint8)


def extract_features(network, samples, **options):
    return np.array([pool(one) for one in network.feature_maps(samples, **options)])
