"""Rough figures for a network that has not yet embedded a tile here."""

from typing import NamedTuple

from classifier.plans.backbones import BACKBONES, Pooling, may_have_tokens


class Cost(NamedTuple):
    multiply_adds: float  # for a tile, in thousands of millions
    width: int  # of its last map, or of one token


COSTS = {
    "resnet18": Cost(1.8, 512),
    "resnet50": Cost(4.1, 2048),
    "resnet101": Cost(7.8, 2048),
    "inception-v3": Cost(5.7, 2048),
    "inception-resnet-v2": Cost(13, 1536),
    "vgg16": Cost(15, 512),
    "dinov2-small": Cost(6.1, 384),
    "dinov2-base": Cost(23, 768),
    "phikon": Cost(18, 768),
    "phikon-v2": Cost(62, 1024),
    "uni": Cost(62, 1024),
    "uni2-h": Cost(185, 1536),
    "virchow": Cost(167, 1280),
    "virchow2": Cost(170, 1280),
    "prov-gigapath": Cost(228, 1536),
    "h-optimus-0": Cost(304, 1536),
    "h-optimus-1": Cost(304, 1536),
    "midnight": Cost(299, 1536),
}
UNKNOWN = Cost(20, 1024)
# Thousands of millions of multiply-adds in a second: of a small server, and of a modest GPU.
CPU_SPEED, GPU_SPEED = 80, 5000
MOST_TILES_READ = 1500  # in a second
TOKENS = {Pooling.CLASS: 1, Pooling.LAST: 2, Pooling.LAYERS: 8}


def rough_rate(backbone: str, views: int, *, on_gpu: bool) -> float:
    """Tiles in a second."""
    work = COSTS.get(backbone, UNKNOWN).multiply_adds * views
    return min((GPU_SPEED if on_gpu else CPU_SPEED) / work, MOST_TILES_READ)


def rough_width(backbone: str, pooling: str) -> int:
    """How many features it gives for a tile."""
    width = COSTS.get(backbone, UNKNOWN).width
    if not may_have_tokens(backbone):
        return width
    own = BACKBONES[backbone].pooling if backbone in BACKBONES else Pooling.CLASS
    return width * TOKENS[own if pooling == Pooling.AUTO else Pooling(pooling)]
