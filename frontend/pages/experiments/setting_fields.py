"""A form field for each setting of a plan. A new setting appears by itself, under its own words."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from itertools import product
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from classifier.plans.backbones import BACKBONES
from classifier.plans.presets import DEFAULT_PROBE
from classifier.plans.recipes import (
    SETTINGS,
    Augmentation,
    Kind,
    Plan,
    Recipe,
    SampleKind,
)
from classifier.plans.settings import Setting
from frontend.reporting.plan_words import CHOICES, applies, label_of
from oralsite.projects.models import Project

HINTS = {
    "size": _("For whole slides, this is the size of a tile."),
    "aggregation": _("For whole slides, from the slides of one case."),
    "microns": _("0.5 is about a 20× objective. At 0, samples are read at the usual scale of your images."),
    "stride": _("From one patch to the next, as a share of their size. At 100 they do not overlap."),
    "share": _("A patch is taken if more than this lies inside the outline."),
    "unapproved": _("Where review is on, only approved regions are taken unless this is ticked."),
    "sites": _("Tick none to take all."),
    "labels": _("Tick none to take all."),
    "realisations": _("How often every fold is trained, each time from another random start."),
    "tuning_share": _("Of each fit's patients. They decide when training stops."),
    "unordered": _("For diagnoses that are not steps of one scale. Each then needs two patients or more."),
    "backbone": _("Foundation models are for histology. They are large, and slow without a GPU."),
    "pooling": _("Other networks, such as a ResNet, ignore this."),
    "views": _("From 1 to 4. Each takes as long again."),
    "per_class": _("In one epoch. The paper took 6,000 to 7,000."),
    "jitter": _("Random changes of colour, so that the model leans less on one lab's stain or camera."),
    "seed": _("The same seed puts the same patients into the same folds."),
    "miss_cost": _("In false alarms. At 2, a missed positive counts twice, so the threshold is lower."),
    "calibrated": _("Scores become probabilities at your data's prevalence. The threshold moves with them."),
}
DECIDERS = ("recipe", "samples", "augmentation", "calibrated", "grades")

Group = tuple[Any, list[forms.BoundField]]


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
        offered = [one for one in type(setting.default) if one is not Kind.AUTO]
        return forms.ChoiceField(
            choices=[(one.value, titles.get(one, one.value)) for one in offered], **common
        )
    if name == "backbone":
        return forms.ChoiceField(choices=_networks(), **common)
    if name in CHOICES:
        return forms.ChoiceField(choices=list(CHOICES[name].items()), **common)
    if isinstance(setting.default, bool):
        return forms.BooleanField(**common)
    if setting.limits:
        number: Any = forms.IntegerField if isinstance(setting.default, int) else forms.FloatField
        return number(min_value=setting.limits[0], max_value=setting.limits[1], **common)
    return forms.CharField(max_length=200, **common)


def _networks() -> list[tuple[Any, list[tuple[str, Any]]]]:
    titles = {
        (False, False): _("For any image"),
        (True, False): _("Pathology foundation models"),
        (True, True): _("Foundation models that need permission"),
    }
    return [
        (
            title,
            [(n, CHOICES["backbone"][n]) for n, one in BACKBONES.items() if (one.pathology, one.gated) == of],
        )
        for of, title in titles.items()
    ]


def grouped(form: forms.Form, groups: Iterable[tuple[Any, Iterable[str]]]) -> list[Group]:
    """The form's fields under their titles, without those that have nothing to choose from."""
    offered = [name for name, field in form.fields.items() if getattr(field, "choices", None) != []]
    return [(title, [form[name] for name in names if name in offered]) for title, names in groups]


@cache
def hidden_settings() -> dict[str, list[str]]:
    """By the values of DECIDERS."""
    hidden = {}
    for values in product(Recipe, SampleKind, Augmentation, (False, True), (False, True)):
        given = dict(zip(DECIDERS, values, strict=True))
        if (given["recipe"] is Recipe.SLIDE) != (given["samples"] is SampleKind.SLIDES):
            del given["recipe"]
        plan = Plan(backbone=DEFAULT_PROBE).with_options(**given)
        key = "/".join(map(str, values)).lower()
        hidden[key] = [name for name in SETTINGS if not applies(plan, name)]
    return hidden
