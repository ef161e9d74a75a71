"""From a few choices, or none, to a whole plan that suits the project."""

from collections.abc import Sequence
from statistics import mode
from typing import Any

from django.db.models import Q

from annotations.models import Region, RegionKind
from classifier.plans.presets import DEFAULT_PRESET, PATCH_PRESET, PRESETS, SLIDE_PRESET, Preset, find_preset
from classifier.plans.recipes import SETTINGS, Kind, Plan, Recipe, SampleKind
from classifier.services.datasets.kinds import images_of, settle_kind
from classifier.services.datasets.sampling import window_of
from classifier.services.datasets.slide_samples import readable_at, slides_among
from oralsite.projects.models import Project, Site

# A few trial drawings must not shrink the dataset to the images that have them.
MOST_IMAGES = 0.8
DRAWN_PRESETS = {RegionKind.CUTOUT: "histology-cutouts", RegionKind.POLYGON: "drawn-regions"}


def suggest_preset(project: Project, kind: Kind) -> Preset:
    images = images_of(project, kind)
    regions = Region.objects.present().approved() if project.review_required else Region.objects.present()
    total, checked = images.count(), Q(proposals__checked_at__isnull=False)
    for shape, name in DRAWN_PRESETS.items():
        drawn = Q(pk__in=regions.filter(kind=shape).values("image"))
        # An image whose proposal was checked is finished, even if it was left without that shape.
        finished = images.filter(drawn | checked).distinct().count()
        if finished >= MOST_IMAGES * total and 2 * images.filter(drawn).count() > total:
            return find_preset(name)
    return undrawn_preset(project, kind)


def undrawn_preset(project: Project, kind: Kind) -> Preset:
    """Whole slides where the histology is scanned, and otherwise tiles, where they fit."""
    images, tiles = images_of(project, kind), find_preset(DEFAULT_PRESET)
    if slides_among(images).count() >= max(1, MOST_IMAGES * images.count()):
        return find_preset(SLIDE_PRESET)
    fitting = images.filter(width__gte=tiles.plan.size, height__gte=tiles.plan.size)
    if kind is Kind.HISTOLOGY and fitting.count() >= max(1, MOST_IMAGES * images.count()):
        return tiles
    return find_preset("whole-images")


def make_plan(project: Project, preset: str | None = None, **options: Any) -> Plan:
    """`options` are those of `Plan.with_options`; None leaves a choice to the preset."""
    base = find_preset(preset) if preset else None
    kind = kind_for(project, base.plan.kind if base else Kind.AUTO, options)
    samples = SampleKind.SLIDES if options.get("recipe") == Recipe.SLIDE else options.get("samples")
    for_samples = (one for one in PRESETS.values() if one.plan.samples == samples)
    base = base or next(for_samples, None) or suggest_preset(project, kind)
    plan = base.plan_with(**options | {"kind": kind})
    if plan.of_slides and options.get("microns") is None:
        images = images_of(project, kind)
        # The preset's scale must not leave most slides out.
        suits = 2 * readable_at(images, plan.microns).count() >= max(1, images.count())
        return plan if suits else plan.with_options(microns=0)
    if plan.samples is SampleKind.PATCHES and options.get("size") is None:
        return plan.with_options(size=find_preset(PATCH_PRESET).plan.size)
    if plan.samples is SampleKind.CUTOUTS and options.get("size") is None:
        placed = Region.objects.present().filter(image__in=images_of(project, kind), kind=RegionKind.CUTOUT)
        if sizes := [window_of(cutout).width for cutout in placed]:
            return plan.with_options(size=mode(sizes))
    return plan


def copy_plan(project: Project, original: Plan, learnt_from: Sequence[str], **options: Any) -> Plan:
    """A plan of the first release names no kind, so the kinds that its model `learnt_from` stand in."""
    usual = Kind(learnt_from[0]) if len(learnt_from) == 1 and learnt_from[0] in list(Kind) else original.kind
    plan = original.with_options(sites=[_name_now(project, one) for one in original.sites]).with_options(
        **options
    )
    return plan.with_options(kind=kind_for(project, usual, options | {"sites": plan.sites}))


def _name_now(project: Project, site: str) -> str:
    """It may have been renamed or merged since."""
    found = Site.with_retired.filter(project=project, name=site).order_by("retired", "-pk").first()
    return (found and found.merged_into) or site


def kind_for(project: Project, usual: Kind, options: dict[str, Any]) -> Kind:
    """`usual` is that of the preset, or of the model that is copied."""
    chosen = SETTINGS["kind"].read(options.get("kind") or Kind.AUTO)
    return settle_kind(project, chosen, usual, options.get("sites") or ())
