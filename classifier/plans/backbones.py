"""Facts about each pretrained network, readable without importing torch.

A stored plan holds only a network's name, so the facts of a released name never change.
"""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from classifier.plans.errors import PlanError
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

Channels = tuple[float, float, float]

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
CENTRED: dict[str, Any] = {"mean": (0.5, 0.5, 0.5), "std": (0.5, 0.5, 0.5)}
INCEPTION: dict[str, Any] = {"input_size": 299, **CENTRED}
H_OPTIMUS: dict[str, Any] = {
    "architecture": "vit_giant_patch14_reg4_dinov2",
    "mean": (0.707223, 0.578729, 0.703617),
    "std": (0.211883, 0.230117, 0.177517),
}
SWIGLU = {"mlp_layer": "SwiGLUPacked", "act_layer": "silu"}
VIRCHOW = {"init_values": 1e-5, "mlp_ratio": 5.3375, **SWIGLU}
NO_DERIVATIVES = "CC-BY-NC-ND-4.0"
OWKIN = gettext_noop("non-commercial")

OWN_FILES = (".safetensors", ".bin")
NEED_THEIR_OWN_CODE = ("chief", "conch", "ctranspath", "hibou-b", "hibou-l", "musk", "prism", "titan")


class Pooling(StrEnum):
    """What a probe takes from a vision transformer. Of any other network, it takes the last map's mean."""

    AUTO = "auto"  # the network's own `pooling`
    LAYERS = "layers"  # the class token and the mean patch token, after each quarter of the layers
    LAST = "last"  # the same two, after the last layer
    CLASS = "class"  # the last layer's class token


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
    pooling: Pooling = Pooling.LAST
    pathology: bool = False  # a foundation model, which learnt from slides
    gated: bool = False  # its publisher grants access, and a download needs a token
    tag: str = ""  # by which its published config.json is known

    @property
    def source(self) -> str:
        return self.hub_id or self.name


def _from_timm(name: str, title: str, tagged: str, licence: str, **facts: Any) -> Backbone:
    return Backbone(
        name=name, title=title, architecture=tagged, hub_id=f"timm/{tagged}", licence=licence, **facts
    )


def _dinov2(size: str) -> Backbone:
    return Backbone(
        name=f"dinov2-{size}",
        title=f"DINOv2-{size}",
        architecture=f"vit_{size}_patch14_dinov2",
        hub_id=f"facebook/dinov2-{size}",
        licence="Apache-2.0",
        options={"img_size": 224},
        from_transformers=True,
        pooling=Pooling.LAYERS,
    )


def _pathology(publisher: str, title: str, licence: str, **facts: Any) -> Backbone:
    """With the arguments, pooling and normalisation of its model card."""
    usual: dict[str, Any] = {"hub_id": f"{publisher}/{title}", "pooling": Pooling.CLASS, "gated": True}
    return Backbone(name=title.lower(), title=title, licence=licence, pathology=True, **usual | facts)


def _open_pathology(hub_id: str, title: str, licence: str, **facts: Any) -> Backbone:
    """Its arguments are read from the config.json that it is published with."""
    published = {"hub_id": hub_id, "architecture": "", "from_transformers": True, "gated": False}
    return _pathology("", title, licence, **published, **facts)


BACKBONES = {
    backbone.name: backbone
    for backbone in (
        _from_timm("resnet18", "ResNet-18", "resnet18.a1_in1k", "Apache-2.0"),
        _from_timm("resnet50", "ResNet-50", "resnet50.a1_in1k", "Apache-2.0"),
        _dinov2("small"),
        _dinov2("base"),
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
        _pathology(
            "MahmoodLab",
            "UNI",
            NO_DERIVATIVES,
            architecture="vit_large_patch16_224",
            options={"init_values": 1e-5},
            tag="uni_mass100k",
        ),
        _pathology(
            "MahmoodLab",
            "UNI2-h",
            NO_DERIVATIVES,
            architecture="vit_giant_patch14_224",
            options={
                "depth": 24,
                "num_heads": 24,
                "embed_dim": 1536,
                "init_values": 1e-5,
                "mlp_ratio": 2.66667 * 2,
                "no_embed_class": True,
                "reg_tokens": 8,
                **SWIGLU,
            },
            tag="uni2-h",
        ),
        _pathology(
            "paige-ai",
            "Virchow",
            "Apache-2.0",
            architecture="vit_huge_patch14_224",
            options=VIRCHOW,
            pooling=Pooling.LAST,
            tag="virchow_v1",
        ),
        _pathology(
            "paige-ai",
            "Virchow2",
            NO_DERIVATIVES,
            architecture="vit_huge_patch14_224",
            options=VIRCHOW | {"reg_tokens": 4},
            pooling=Pooling.LAST,
            tag="virchow_v2",
        ),
        _pathology("bioptimus", "H-optimus-0", "Apache-2.0", options={"img_size": 224}, **H_OPTIMUS),
        _pathology("bioptimus", "H-optimus-1", NO_DERIVATIVES, options={"img_size": 224}, **H_OPTIMUS),
        _pathology(
            "prov-gigapath",
            "Prov-GigaPath",
            "Apache-2.0",
            hub_id="prov-gigapath/prov-gigapath",
            architecture="vit_giant_patch14_dinov2",
            options={"img_size": 224, "patch_size": 16},
        ),
        _open_pathology("owkin/phikon", "Phikon", OWKIN),
        _open_pathology("owkin/phikon-v2", "Phikon-v2", OWKIN),
        _open_pathology("kaiko-ai/midnight", "Midnight", "MIT", pooling=Pooling.LAST, **CENTRED),
    )
}


def backbone_name(text: str) -> str:
    """Only a worker can tell whether timm or the weights folder has it. It is never a path or an address."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}", name := text.strip()):
        raise PlanError(
            _(
                "The backbone '%(name)s' is not available. Choose one of: %(choices)s; or give a timm "
                "name, or the name of a file or a folder in the weights folder."
            )
            % {"name": text, "choices": ", ".join(BACKBONES)}
        )
    if name.lower() in NEED_THEIR_OWN_CODE:
        raise PlanError(
            _("%(name)s is not supported, because it needs its publisher's code. Choose one of: %(choices)s.")
            % {"name": name, "choices": ", ".join(one.name for one in BACKBONES.values() if one.pathology)}
        )
    return name.lower() if name.lower() in BACKBONES else name


def may_have_tokens(name: str) -> bool:
    """Of a network that is not built in, only a worker can tell whether it is a vision transformer."""
    known = BACKBONES.get(name)
    return not known or known.from_transformers or known.architecture.startswith("vit_")


def backbone_title(name: str) -> str:
    return BACKBONES[name].title if name in BACKBONES else without_suffix(name)


def without_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(OWN_FILES) else name
