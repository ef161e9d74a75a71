"""A form field for each setting of a plan. A new setting appears by itself, under its own words."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from itertools import product
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.plans.backbones import BACKBONES
from classifier.plans.recipes import (
    SETTINGS,
    Augmentation,
    Jitter,
    Judged,
    Loss,
    Plan,
    Recipe,
    SampleKind,
    Trains,
)
from classifier.plans.settings import Setting
from classifier.plans.votes import Aggregation
from classifier.services.experiments import SAMPLE_NAMES
from oralsite.projects.models import Project

LABELS = {
    "recipe": _("Kind of model"),
    "stride": _("Stride of patches (%)"),
    "share": _("Share of a patch in its region (%)"),
    "unapproved": _("Include unapproved regions"),
    "sites": _("Sites"),
    "labels": _("Labels of the regions"),
    "training_share": _("Patients that train (%)"),
    "tuning_share": _("Patients that tune (%)"),
    "unit": _("One call for each"),
    "aggregation": _("Score from several samples"),
    "miss_cost": _("Cost of a miss"),
    "grades": _("Tell all grades apart, not only the two sides"),
    "calibrated": _("Calibrate the scores on tuning patients"),
    "views": _("Mirrored views to average"),
    "tuned_penalty": _("Choose the penalty inside each fold"),
    "trains": _("Part that trains"),
    "per_class": _("Augmented samples of each class"),
    "grey": _("Turn the samples grey"),
    "half_size": _("Also try samples of half the size"),
    "resnet": _("Compare with a fine-tuned ResNet-18"),
    "select_on_test": _("Choose each finalist on the locked patients, as the paper did (optimistic)"),
}
HINTS = {
    "stride": _("From one patch to the next, as a share of their size. At 100 they do not overlap."),
    "share": _("A patch is taken if more than this lies inside the outline."),
    "unapproved": _("Where review is on, only approved regions are taken unless this is ticked."),
    "sites": _("Tick none to take all."),
    "labels": _("Tick none to take all."),
    "realisations": _("How often every fold is trained, each time from another random start."),
    "tuning_share": _("Of each fit's patients. They decide when training stops."),
    "views": _("From 1 to 4. Each takes as long again."),
    "per_class": _("In one epoch. The paper took 6,000 to 7,000."),
    "jitter": _("Random changes of colour, so that the model leans less on one lab's stain or camera."),
    "seed": _("The same seed deals the same patients into the same folds."),
    "miss_cost": _("In false alarms. At 2, a missed positive counts twice, and a score of 0.33 is positive."),
}
# By setting, since the members of different enumerations are equal where their values are.
CHOICES: dict[str, dict[Any, Any]] = {
    "recipe": {
        Recipe.PROBE: _("Frozen network (quick)"),
        Recipe.TEXTURE: _("Texture (smallest)"),
        Recipe.MLP: _("MLP on grey pixels"),
        Recipe.FINETUNE: _("Fine-tuned network (slow)"),
    },
    "samples": {kind: capfirst(name) for kind, name in SAMPLE_NAMES.items()},
    "unit": {
        Judged.AUTO: _("Graded region, or else case"),
        Judged.CASE: _("Case"),
        Judged.IMAGE: _("Image"),
        Judged.REGION: _("Region"),
    },
    "aggregation": {
        Aggregation.MEDIAN: _("Median (majority vote)"),
        Aggregation.MEAN: _("Mean"),
        Aggregation.MAX: _("Highest (focal disease)"),
    },
    "loss": {Loss.CROSS_ENTROPY: _("Cross-entropy"), Loss.MSE: _("Mean squared error")},
    "backbone": {one.name: f"{one.title} ({one.input_size} px, {one.licence})" for one in BACKBONES.values()},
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
DECIDERS = ("recipe", "samples", "augmentation", "calibrated")
OF_REGIONS = ("labels", "unapproved")

Group = tuple[Any, list[forms.BoundField]]


def label_of(name: str, setting: Setting | None = None) -> str:
    return str(LABELS.get(name) or capfirst(gettext((setting or SETTINGS[name]).what)))


def field_for(name: str, project: Project, setting: Setting) -> forms.Field:
    """Left empty, it keeps the preset's value."""
    common: dict[str, Any] = {
        "label": label_of(name, setting),
        "help_text": HINTS.get(name, ""),
        "required": False,
    }
    if name in ("sites", "labels"):
        names = getattr(project, name).values_list("name", flat=True)
        return forms.MultipleChoiceField(
            choices=[(one, one) for one in names], widget=forms.CheckboxSelectMultiple, **common
        )
    if isinstance(setting.default, StrEnum):
        titles = CHOICES.get(name, {})
        return forms.ChoiceField(
            choices=[(one.value, titles.get(one, one.value)) for one in type(setting.default)], **common
        )
    if name in CHOICES:
        return forms.ChoiceField(choices=list(CHOICES[name].items()), **common)
    if isinstance(setting.default, bool):
        return forms.BooleanField(**common)
    if setting.limits:
        number: Any = forms.IntegerField if isinstance(setting.default, int) else forms.FloatField
        return number(min_value=setting.limits[0], max_value=setting.limits[1], **common)
    return forms.CharField(max_length=200, **common)


def grouped(form: forms.Form, groups: Iterable[tuple[Any, Iterable[str]]]) -> list[Group]:
    """The form's fields under their titles, without those that have nothing to choose from."""
    offered = [name for name, field in form.fields.items() if getattr(field, "choices", None) != []]
    return [(title, [form[name] for name in names if name in offered]) for title, names in groups]


def applies(plan: Plan, name: str) -> bool:
    return plan.uses(name) and not (
        name in OF_REGIONS and plan.samples in (SampleKind.GRID, SampleKind.IMAGES)
    )


@cache
def hidden_settings() -> dict[str, list[str]]:
    """By the values of DECIDERS."""
    hidden = {}
    for recipe, samples, augmentation, calibrated in product(Recipe, SampleKind, Augmentation, (False, True)):
        plan = Plan(recipe=recipe, samples=samples, augmentation=augmentation, calibrated=calibrated)
        key = f"{recipe}/{samples}/{augmentation}/{calibrated:d}"
        hidden[key] = [name for name in SETTINGS if not applies(plan, name)]
    return hidden


def described(plan: Plan) -> dict[str, str]:
    """The value of each setting that the plan uses, in words, by its name."""
    words = {}
    for name, setting in SETTINGS.items():
        if applies(plan, name):
            value = getattr(plan, name)
            if isinstance(value, bool):
                words[name] = gettext("Yes") if value else gettext("No")
            elif isinstance(value, tuple):
                words[name] = ", ".join(value) or gettext("All")
            elif isinstance(value, float):
                words[name] = f"{value:g}"
            else:
                words[name] = str(CHOICES.get(name, {}).get(value, setting.write(value)))
    return words
