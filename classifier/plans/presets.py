"""Named plans, so that nobody has to choose every parameter."""

from dataclasses import dataclass
from typing import Any

from classifier.plans.errors import PlanError
from classifier.plans.recipes import OF_SLIDES, Augmentation, Kind, Plan, Recipe, SampleKind, Trains
from classifier.plans.splitting.protocols import KFold, LeaveOneOut
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

DEFAULT_PRESET = "histology-tiles"
PATCH_PRESET = "photograph-patches"
SLIDE_PRESET = "histology-slides"
DEFAULT_PROBE = "dinov2-small"
USUAL_BACKBONES = {Recipe.PROBE: DEFAULT_PROBE, Recipe.SLIDE: DEFAULT_PROBE, Recipe.FINETUNE: "resnet18"}
# All that a model needs when nothing is chosen. ResNet-18 tells whether an image is familiar to it.
DEFAULT_NETWORKS = (DEFAULT_PROBE, "resnet18")
HISTOLOGY_PAPER: dict[str, Any] = {
    "kind": Kind.HISTOLOGY,
    "samples": SampleKind.CUTOUTS,
    "size": 256,
    "protocol": LeaveOneOut(),
}


@dataclass(frozen=True, kw_only=True)
class Preset:
    """The title and the description are in English: pass them through gettext to show them."""

    name: str
    title: str
    description: str
    plan: Plan

    @property
    def is_published(self) -> bool:
        """The two papers train a network. The other presets only fit a classifier to fixed features."""
        return self.plan.recipe in (Recipe.MLP, Recipe.FINETUNE)

    def plan_with(self, **options: Any) -> Plan:
        """Another recipe brings its usual network, unless the user or the preset's paper names one."""
        if self.plan.recipe is not Recipe.FINETUNE and not options.get("backbone"):
            options["backbone"] = USUAL_BACKBONES.get(options.get("recipe") or self.plan.recipe)
        return self.plan.with_options(**options)


def _photograph_paper(backbone: str, trains: Trains, title: str, description: str) -> Preset:
    plan = Plan(
        recipe=Recipe.FINETUNE,
        backbone=backbone,
        kind=Kind.PHOTOGRAPH,
        samples=SampleKind.PATCHES,
        size=128,
        protocol=KFold(10),
        trains=trains,
        augmentation=Augmentation.PHOTOGRAPH,
        epochs=20,
        patience=10,
        batch=64,
        rate=3e-4,
        head_factor=1,
    )
    return Preset(name=f"photograph-{backbone}", title=title, description=description, plan=plan)


PRESETS = {
    preset.name: preset
    for preset in (
        Preset(
            name="histology-tiles",
            title=gettext_noop("Histology, whole fields"),
            description=gettext_noop(
                "Cuts each image into tiles and learns from the case's diagnosis. Needs no drawing."
            ),
            plan=Plan(backbone=DEFAULT_PROBE, kind=Kind.HISTOLOGY, samples=SampleKind.GRID, size=224),
        ),
        Preset(
            name=SLIDE_PRESET,
            title=gettext_noop("Histology, whole slides"),
            description=gettext_noop(
                "Looks at all the tissue of each slide, and learns from the case's diagnosis where the "
                "disease lies. Needs no drawing."
            ),
            plan=Plan(backbone=DEFAULT_PROBE, kind=Kind.HISTOLOGY, size=224).with_options(**OF_SLIDES),
        ),
        Preset(
            name="histology-cutouts",
            title=gettext_noop("Histology, placed cutouts"),
            description=gettext_noop("Learns from the square cutouts placed along the basal border."),
            plan=Plan(backbone=DEFAULT_PROBE, kind=Kind.HISTOLOGY, samples=SampleKind.CUTOUTS, size=256),
        ),
        Preset(
            name="drawn-regions",
            title=gettext_noop("Drawn regions"),
            description=gettext_noop(
                "Learns from each outlined region, such as a lesion and the normal mucosa beside it."
            ),
            plan=Plan(backbone=DEFAULT_PROBE, samples=SampleKind.REGIONS, size=224),
        ),
        Preset(
            name=PATCH_PRESET,
            title=gettext_noop("Photographs, patches in drawn regions"),
            description=gettext_noop(
                "Learns from small squares that lie more than 80% inside an outlined region."
            ),
            plan=Plan(backbone=DEFAULT_PROBE, kind=Kind.PHOTOGRAPH, samples=SampleKind.PATCHES, size=128),
        ),
        Preset(
            name="whole-images",
            title=gettext_noop("Whole images"),
            description=gettext_noop(
                "Shrinks each image and learns from the case's diagnosis. Suits mouth photographs."
            ),
            plan=Plan(backbone=DEFAULT_PROBE, samples=SampleKind.IMAGES, size=224),
        ),
        Preset(
            name="histology-texture",
            title=gettext_noop("Histology, texture of cutouts"),
            description=gettext_noop(
                "A very small model on the grey texture of each cutout. Needs no pretrained weights."
            ),
            plan=Plan(recipe=Recipe.TEXTURE, kind=Kind.HISTOLOGY, samples=SampleKind.CUTOUTS, size=256),
        ),
        Preset(
            name="histology-mlp",
            title=gettext_noop("Histology paper: MLP"),
            description=gettext_noop(
                "Three layers of 150 on the grey pixels of each cutout, leaving one patient out."
            ),
            plan=Plan(recipe=Recipe.MLP, training_share=70, **HISTOLOGY_PAPER),
        ),
        Preset(
            name="histology-resnet18",
            title=gettext_noop("Histology paper: ResNet-18"),
            description=gettext_noop(
                "Fine-tunes ResNet-18 on grey cutouts, leaving one patient out. Slow without a GPU."
            ),
            plan=Plan(
                recipe=Recipe.FINETUNE, backbone="resnet18", grey=True, training_share=70, **HISTOLOGY_PAPER
            ),
        ),
        _photograph_paper(
            "inception-resnet-v2",
            Trains.HEAD,
            gettext_noop("Photograph paper: Inception-ResNet-v2"),
            gettext_noop("Trains only a new head, on augmented patches."),
        ),
        _photograph_paper(
            "inception-v3",
            Trains.HEAD,
            gettext_noop("Photograph paper: Inception-v3"),
            gettext_noop("Trains only a new head, on augmented patches."),
        ),
        _photograph_paper(
            "resnet101",
            Trains.LATE,
            gettext_noop("Photograph paper: ResNet-101"),
            gettext_noop("Trains the last two stages. Needs a GPU."),
        ),
        _photograph_paper(
            "vgg16",
            Trains.ALL,
            gettext_noop("Photograph paper: VGG-16"),
            gettext_noop("Trains the whole network. Needs a GPU."),
        ),
    )
}


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise PlanError(
            _("The preset '%(name)s' is not available. Choose one of: %(choices)s.")
            % {"name": name, "choices": ", ".join(PRESETS)}
        )
    return PRESETS[name]
