"""From a few choices, or none, to a whole plan that suits the project."""

from statistics import mode
from typing import Any

from annotations.models import ImageKind, Region, RegionKind
from classifier.plans.presets import DEFAULT_PRESET, PATCH_PRESET, PRESETS, Preset, find_preset
from classifier.plans.recipes import Plan, SampleKind
from classifier.services.datasets.sampling import window_of
from oralsite.projects.models import Project

# A few trial drawings must not shrink the dataset to the images that have them.
MOST_IMAGES = 0.8


def suggest_preset(project: Project) -> Preset:
    images = project.images.filter(case__in=project.cases.included())
    regions = Region.objects.present().approved() if project.review_required else Region.objects.present()
    tiles = find_preset(DEFAULT_PRESET)
    candidates = (
        ("histology-cutouts", images.filter(regions__in=regions.filter(kind=RegionKind.CUTOUT))),
        ("drawn-regions", images.filter(regions__in=regions.filter(kind=RegionKind.POLYGON))),
        (
            tiles.name,
            images.filter(kind=ImageKind.HISTOLOGY, width__gte=tiles.plan.size, height__gte=tiles.plan.size),
        ),
    )
    enough = max(1, MOST_IMAGES * images.count())
    return find_preset(
        next((name for name, suited in candidates if suited.distinct().count() >= enough), "whole-images")
    )


def make_plan(project: Project, preset: str | None = None, **options: Any) -> Plan:
    """`options` are those of `Plan.with_options`; None leaves a choice to the preset."""
    if preset:
        base = find_preset(preset)
    else:
        for_samples = (one for one in PRESETS.values() if one.plan.samples == options.get("samples"))
        base = next(for_samples, None) or suggest_preset(project)
    plan = base.plan.with_options(**options)
    if plan.samples is SampleKind.PATCHES and options.get("size") is None:
        return plan.with_options(size=find_preset(PATCH_PRESET).plan.size)
    if plan.samples is SampleKind.CUTOUTS and options.get("size") is None:
        placed = Region.objects.present().filter(image__project=project, kind=RegionKind.CUTOUT)
        if sizes := [window_of(cutout).width for cutout in placed]:
            return plan.with_options(size=mode(sizes))
    return plan
