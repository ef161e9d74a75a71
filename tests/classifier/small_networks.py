from dataclasses import replace

from classifier.plans.backbones import BACKBONES


def small_dinov2(size=56):
    """The real weights on smaller inputs: 56 px cost a sixteenth."""
    return replace(BACKBONES["dinov2-small"], input_size=size, options={"img_size": size})
