from dataclasses import replace

from classifier.plans.backbones import BACKBONES


def small_dinov2():
    """The real weights on inputs of 56 px, which cost a sixteenth."""
    return replace(BACKBONES["dinov2-small"], input_size=56, options={"img_size": 56})
