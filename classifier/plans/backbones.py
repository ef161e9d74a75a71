"""Facts about each pretrained network, readable without importing torch."""

import re
from dataclasses import dataclass, field
from typing import Any

from classifier.plans.errors import PlanError
from oralsite.translation import gettext as _

Channels = tuple[float, float, float]

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
INCEPTION: dict[str, Any] = {"input_size": 299, "mean": (0.5, 0.5, 0.5), "std": (0.5, 0.5, 0.5)}
OWN_FILE = ".safetensors"


@dataclass(frozen=True, kw_only=True)
class Backbone:
    name: str
    title: str
    architecture: str  # as timm names it
    hub_id: str  # empty for a team's own file
    licence: str
    input_size: int = 224
    mean: Channels = IMAGENET_MEAN
    std: Channels = IMAGENET_STD
    options: dict[str, Any] = field(default_factory=dict, hash=False)  # for `timm.create_model`
    from_transformers: bool = False  # its checkpoint is in that library's layout

    @property
    def source(self) -> str:
        return self.hub_id or self.name


def _from_timm(name: str, title: str, tagged: str, licence: str, **facts: Any) -> Backbone:
    return Backbone(
        name=name, title=title, architecture=tagged, hub_id=f"timm/{tagged}", licence=licence, **facts
    )


BACKBONES = {
    backbone.name: backbone
    for backbone in (
        _from_timm("resnet18", "ResNet-18", "resnet18.a1_in1k", "Apache-2.0"),
        _from_timm("resnet50", "ResNet-50", "resnet50.a1_in1k", "Apache-2.0"),
        Backbone(
            name="dinov2-small",
            title="DINOv2-small",
            architecture="vit_small_patch14_dinov2",
            hub_id="facebook/dinov2-small",
            licence="Apache-2.0",
            options={"img_size": 224},
            from_transformers=True,
        ),
        _from_timm(
            "inception-resnet-v2",
            "Inception-ResNet-v2",
            "inception_resnet_v2.tf_in1k",
            "Apache-2.0",
            **INCEPTION,
        ),
        _from_timm("inception-v3", "Inception-v3", "inception_v3.tf_in1k", "Apache-2.0", **INCEPTION),
        _from_timm("resnet101", "ResNet-101", "resnet101.tv_in1k", "BSD-3-Clause"),
        _from_timm("vgg16", "VGG-16", "vgg16.tv_in1k", "BSD-3-Clause"),
    )
}


def backbone_name(text: str) -> str:
    """Only a worker can tell whether timm or the weights folder has it. It is never a path or an address."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}", name := text.strip()):
        raise PlanError(
            _(
                "The backbone '%(name)s' is not available. Choose one of: %(choices)s; or give a timm "
                "name, or the name of a %(suffix)s file in the weights folder."
            )
            % {"name": text, "choices": ", ".join(BACKBONES), "suffix": OWN_FILE}
        )
    return name


def backbone_title(name: str) -> str:
    return BACKBONES[name].title if name in BACKBONES else name.removesuffix(OWN_FILE)
