"""A plan's settings and their values, in words."""

from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.plans.backbones import BACKBONES, Pooling
from classifier.plans.choices import UNDRAWN
from classifier.plans.recipes import (
    SETTINGS,
    Augmentation,
    CallUnit,
    Jitter,
    Kind,
    Loss,
    Plan,
    Recipe,
    SampleKind,
    Trains,
)
from classifier.plans.settings import Setting
from classifier.plans.votes import Aggregation

# By setting, since the members of different enumerations are equal where their values are.
CHOICES: dict[str, dict[Any, Any]] = {
    "recipe": {
        Recipe.PROBE: _("Frozen network (quick)"),
        Recipe.TEXTURE: _("Texture (smallest)"),
        Recipe.MLP: _("MLP on grey pixels"),
        Recipe.FINETUNE: _("Fine-tuned network (slow)"),
        Recipe.SLIDE: _("Frozen network on whole slides"),
    },
    "kind": {Kind.AUTO: _("Any"), Kind.HISTOLOGY: _("Histology"), Kind.PHOTOGRAPH: _("Photographs")},
    "samples": {
        SampleKind.GRID: _("Tiles"),
        SampleKind.CUTOUTS: _("Cutouts"),
        SampleKind.PATCHES: _("Patches"),
        SampleKind.REGIONS: _("Regions"),
        SampleKind.IMAGES: _("Whole images"),
        SampleKind.SLIDES: _("Whole slides"),
    },
    "unit": {
        CallUnit.AUTO: _("Graded region, or else case"),
        CallUnit.CASE: _("Case"),
        CallUnit.IMAGE: _("Image"),
        CallUnit.REGION: _("Region"),
    },
    "aggregation": {
        Aggregation.MEDIAN: _("Median (majority vote)"),
        Aggregation.MEAN: _("Mean"),
        Aggregation.MAX: _("Highest (focal disease)"),
    },
    "loss": {Loss.CROSS_ENTROPY: _("Cross-entropy"), Loss.MSE: _("Mean squared error")},
    "backbone": {one.name: f"{one.title} ({one.input_size} px, {one.licence})" for one in BACKBONES.values()},
    "pooling": {
        Pooling.AUTO: _("The usual ones for this network"),
        Pooling.LAYERS: _("Class token and mean patch token of four layers"),
        Pooling.LAST: _("Class token and mean patch token of the last layer"),
        Pooling.CLASS: _("Class token of the last layer"),
    },
    "trains": {
        Trains.ALL: _("All of it"),
        Trains.LATE: _("The later stages"),
        Trains.HEAD: _("Only a new head"),
    },
    "augmentation": {
        Augmentation.TURNS: _("Four turns"),
        Augmentation.PHOTOGRAPH: _("Flip, shift, turn, sharpen, scale and warp"),
        Augmentation.NONE: _("None"),
    },
    "jitter": {
        Jitter.NONE: _("None"),
        Jitter.COLOUR: _("Colour (photographs)"),
        Jitter.STAIN: _("Stain (H&E)"),
    },
}
SLIDE_LABELS = {
    "size": _("Tile size in pixels"),
    "microns": _("Microns per pixel of a tile"),
    "aggregation": _("Score from several slides"),
}
OF_REGIONS = ("labels", "unapproved")


def label_of(name: str, setting: Setting | None = None) -> str:
    return gettext((setting or SETTINGS[name]).label)


def label_in(plan: Plan, name: str) -> str:
    """A whole slide is not called a sample."""
    return str(SLIDE_LABELS[name]) if plan.of_slides and name in SLIDE_LABELS else label_of(name)


def applies(plan: Plan, name: str) -> bool:
    if name == "recipe":
        return not plan.of_slides
    return plan.uses(name) and not (name in OF_REGIONS and plan.samples in UNDRAWN)


def described(plan: Plan) -> dict[str, str]:
    """The value of each setting that the plan uses, in words, by its name."""
    words = {}
    for name, setting in SETTINGS.items():
        if applies(plan, name):
            value = getattr(plan, name)
            if value is Pooling.AUTO and plan.backbone in BACKBONES:
                value = BACKBONES[plan.backbone].pooling
            if isinstance(value, bool):
                words[name] = gettext("Yes") if value else gettext("No")
            elif isinstance(value, tuple):
                words[name] = ", ".join(value) or gettext("All")
            elif name == "microns" and not value:
                words[name] = gettext("The usual scale of the images")
            elif isinstance(value, float):
                words[name] = f"{value:g}"
            else:
                words[name] = str(CHOICES.get(name, {}).get(value, setting.write(value)))
    return words
