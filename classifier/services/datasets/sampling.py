"""Which samples a plan takes from a project as it is now, and what gives none."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from django.db.models import Prefetch, Q, QuerySet
from django.utils.translation import gettext as _

from annotations.geometry.patches import PatchRule, patch_corners
from annotations.geometry.repair import from_geojson
from annotations.models import Image, Region, RegionKind
from annotations.services.tissue.masks import tissue_of
from classifier.models import LeftOut, Outliner, Sample, Unit
from classifier.models.datasets import UNPLACED
from classifier.plans.choices import ONE_SCALE
from classifier.plans.errors import PlanError
from classifier.plans.recipes import MIN_SIZE, CallUnit, Kind, Plan, SampleKind
from classifier.plans.windows import Window, covering, side_at, square_around
from classifier.services.datasets.locks import link_numbers, locked_patients
from classifier.services.datasets.no_samples import why_nothing
from classifier.services.datasets.outliners import diagnoses_learnt, outliners_behind
from classifier.services.datasets.slide_samples import (
    is_too_coarse,
    packed_tilings,
    require_slides_within_limits,
    usual_scale,
)
from classifier.services.datasets.tissue_samples import TissueGrid, refuse_blank_cutouts, require_tissue
from oralsite.projects.models import Project

MAX_SAMPLES = 100_000
DRAWN = {
    SampleKind.CUTOUTS: RegionKind.CUTOUT,
    SampleKind.PATCHES: RegionKind.POLYGON,
    SampleKind.REGIONS: RegionKind.POLYGON,
}
SQUARES = (SampleKind.GRID, SampleKind.CUTOUTS, SampleKind.PATCHES)


@dataclass
class Selection:
    """Samples that are not saved yet."""

    plan: Plan
    microns_per_pixel: float | None = None
    unlabelled: bool = False  # samples need no grade, as where a model is only run
    in_a_form: bool = False  # a person can watch a job and try again, which a script cannot
    samples: list[Sample] = field(default_factory=list)
    left_out: Counter[LeftOut] = field(default_factory=Counter)
    small_regions: list[Region] = field(default_factory=list)
    tiled: set[int] = field(default_factory=set)  # images whose tissue chose their tiles, even if none
    outliners: list[Outliner] = field(default_factory=list)  # whose proposals decided where samples lie
    never_tested: frozenset[int] = frozenset()  # patients whose diagnosis those learnt
    placing: Outliner | None = None  # will place the samples that stand-ins wait for

    @property
    def graded_regions(self) -> bool:
        outlines = DRAWN.get(self.plan.samples) == RegionKind.POLYGON
        return outlines and any(_own_grade(sample.region) for sample in self.samples)

    @property
    def unit(self) -> Unit:
        """A region with a grade of its own is judged by it; otherwise regions only speak for their case."""
        if self.plan.unit is CallUnit.AUTO:
            return Unit.REGION if self.graded_regions else Unit.CASE
        return Unit(self.plan.unit.value)

    def grades(self, scale: Iterable[str]) -> list[str]:
        """Two grades are just the two sides, so they give none."""
        present = {sample.label for sample in self.samples if not sample.locked}
        return [grade for grade in scale if grade in present] if self.plan.grades and len(present) > 2 else []

    def side_on(self, image: Image) -> int:
        return side_at(self.plan.size, self.microns_per_pixel, image.microns_per_pixel)


def select_samples(
    project: Project, plan: Plan, patients: set[int] | None = None, *, in_a_form: bool = False
) -> Selection:
    """With `patients`, only those and the locked ones give samples."""
    selection = Selection(plan, in_a_form=in_a_form)
    images = _images(project, selection, None if patients is None else patients | locked_patients(project))
    if plan.samples in ONE_SCALE:
        selection.microns_per_pixel = plan.microns or usual_scale(images)
    take_samples(project, selection, images)
    # They may neither train nor be tested.
    if useless := {one.case_id for one in selection.samples if one.locked and one.trains_only}:
        selection.samples = [one for one in selection.samples if one.case_id not in useless]
        selection.left_out[LeftOut.OUTLINER] = len(useless)
    if not selection.samples:
        raise PlanError(why_nothing(plan, selection.left_out, list(images)))
    return selection


def take_samples(project: Project, selection: Selection, images: QuerySet[Image]) -> None:
    """Add the samples of these images, at the selection's scale, whatever their site or kind."""
    if selection.plan.of_slides:
        require_slides_within_limits(selection.plan, images)
    if selection.plan.samples in ONE_SCALE:
        require_tissue(project, images)
    grids, slides, tiles = [], [], 0
    for image in _with_regions(project, selection, images.select_related("case__patient__site")):
        for found in _samples_of(image, selection):
            if isinstance(found, Sample):
                selection.samples.append(found)
            elif isinstance(found, Image):
                slides.append(found)
                selection.tiled.add(image.pk)
            elif isinstance(found, TissueGrid):
                grids.append((image, found))
                selection.tiled.add(image.pk)
                tiles += found.count
                selection.left_out[LeftOut.BLANK] += found.kept.size - found.count
            else:
                selection.left_out[found] += 1
        if len(selection.samples) + tiles > MAX_SAMPLES:
            message = _(
                "That makes more than %(most)d samples of tissue. "
                "Learn from whole slides instead, or choose a larger sample size."
            )
            raise PlanError(message % {"most": MAX_SAMPLES})
    selection.samples += [_sample(image, window) for image, grid in grids for window in grid.windows()]
    _take_slides(selection, slides)
    if selection.plan.samples is SampleKind.CUTOUTS:
        refuse_blank_cutouts(selection.samples)
    regions = {sample.region_id for sample in selection.samples}
    selection.outliners = outliners_behind(project, regions, selection.tiled)
    _mark_patients(project, selection)


def take_stand_ins(outliner: Outliner, selection: Selection, images: QuerySet[Image]) -> None:
    """Add one sample for each image, until a job has let the outliner place the real ones."""
    for image in images.filter(kind=outliner.kind).select_related("case__patient__site"):
        if not _why_unfit(image, selection):
            selection.samples.append(stand_in := _sample(image, Window(0, 0, image.width, image.height)))
            stand_in.proposed_region, selection.placing = UNPLACED, outliner
    if selection.placing and outliner not in selection.outliners:
        selection.outliners.append(outliner)
    _mark_patients(outliner.project, selection)


def _mark_patients(project: Project, selection: Selection) -> None:
    selection.never_tested = diagnoses_learnt(project, selection.outliners)
    locked, links = locked_patients(project), link_numbers(project)
    for sample in selection.samples:
        sample.locked, sample.link = sample.case.patient_id in locked, links.get(sample.case.patient_id)
        sample.trains_only = sample.case.patient_id in selection.never_tested


def window_of(region: Region) -> Window:
    return covering(*from_geojson(region.geometry).bounds)


def _images(project: Project, selection: Selection, patients: set[int] | None) -> QuerySet[Image]:
    plan, left_out = selection.plan, selection.left_out
    _require_known(plan.sites, project.sites.values_list("name", flat=True))
    _require_known(plan.labels, project.labels.values_list("name", flat=True))
    cases = project.cases.all()
    for reason, wanted in (
        (LeftOut.OTHER_SITE, Q(patient__site__name__in=plan.sites) if plan.sites else Q()),
        (LeftOut.EXCLUDED, Q(pk__in=project.cases.included())),
    ):
        left_out[reason] = cases.count() - cases.filter(wanted).count()
        cases = cases.filter(wanted)
    left_out[LeftOut.NO_IMAGE] = cases.filter(images=None).count()

    images = project.images.filter(case__in=cases)
    if plan.kind is not Kind.AUTO:
        left_out[LeftOut.OTHER_KIND] = images.exclude(kind=plan.kind).count()
        images = images.filter(kind=plan.kind)
    if patients is not None:
        outside = images.exclude(case__patient__in=patients)
        left_out[LeftOut.NOT_IN_SPLIT] = cases.filter(pk__in=outside.values("case")).count()
        images = images.filter(case__patient__in=patients)
    return images


def _with_regions(project: Project, selection: Selection, images: QuerySet[Image]) -> list[Image]:
    plan, left_out = selection.plan, selection.left_out
    if plan.samples not in DRAWN:
        return list(images)
    regions = Region.objects.present().filter(kind=DRAWN[plan.samples]).select_related("label")
    if plan.labels:
        left_out[LeftOut.OTHER_LABEL] = (
            regions.filter(image__in=images).exclude(label__name__in=plan.labels).count()
        )
        regions = regions.filter(label__name__in=plan.labels)
    if project.review_required and not plan.unapproved:
        left_out[LeftOut.UNAPPROVED] = regions.filter(image__in=images).unapproved().count()
        regions = regions.approved()
    return list(images.prefetch_related(Prefetch("regions", regions)))


def _require_known(chosen: Iterable[str], names: Iterable[str]) -> None:
    if unknown := sorted(set(chosen) - set(names)):
        raise PlanError(
            _("This project has no “%(name)s”. Choose from: %(names)s.")
            % {"name": unknown[0], "names": ", ".join(names)}
        )


def _samples_of(image: Image, selection: Selection) -> Iterator[Sample | TissueGrid | Image | LeftOut]:
    """A whole slide gives itself, to be tiled with the others."""
    plan, side = selection.plan, selection.side_on(image)
    if unfit := _why_unfit(image, selection):
        yield unfit
    elif plan.samples in DRAWN:
        yield from _drawn_samples(image, selection, side)
    elif not (image.case.reference or selection.unlabelled):
        yield LeftOut.NO_REFERENCE
    elif plan.of_slides:
        yield image
    elif plan.samples is SampleKind.GRID:
        yield TissueGrid.of(tissue_of(image), side)
    else:
        yield _sample(image, Window(0, 0, image.width, image.height))


def _why_unfit(image: Image, selection: Selection) -> LeftOut | None:
    plan = selection.plan
    if plan.microns and not image.microns_per_pixel:
        return LeftOut.NO_SCALE
    if plan.microns and is_too_coarse(image.microns_per_pixel or 0, plan.microns):
        return LeftOut.COARSE
    in_squares = plan.samples in SQUARES or plan.of_slides
    too_small = in_squares and selection.side_on(image) > min(image.width, image.height)
    return LeftOut.SMALL_IMAGE if too_small else None


def _take_slides(selection: Selection, slides: list[Image]) -> None:
    sides = {image.pk: selection.side_on(image) for image in slides}
    tilings = packed_tilings(slides, sides, in_a_form=selection.in_a_form)
    for image in slides:
        side, (packed, count) = sides[image.pk], tilings[image.pk]
        if count:
            sample = _sample(image, Window(0, 0, image.width // side * side, image.height // side * side))
            sample.stored_tiling, sample.tiles = packed, count
            selection.samples.append(sample)
        else:
            selection.left_out[LeftOut.NO_TISSUE] += 1


def _drawn_samples(image: Image, selection: Selection, side: int) -> Iterator[Sample | LeftOut]:
    plan = selection.plan
    cutouts = plan.samples is SampleKind.CUTOUTS
    if not image.regions.all():
        yield LeftOut.NO_CUTOUT if cutouts else LeftOut.NO_POLYGON
    for region in image.regions.all():
        window = window_of(region)
        if not (_own_grade(region) or image.case.reference or selection.unlabelled):
            yield LeftOut.NO_GRADE
        elif cutouts:
            yield _sample(image, square_around(window, side, image.width, image.height), region)
        elif plan.samples is SampleKind.PATCHES and (patches := _patches(image, region, plan)):
            yield from patches
        elif plan.samples is SampleKind.REGIONS and min(window.width, window.height) >= MIN_SIZE:
            yield _sample(image, window, region)
        else:
            selection.small_regions.append(region)
            yield LeftOut.SMALL_REGION


def _patches(image: Image, region: Region, plan: Plan) -> list[Sample]:
    rule = PatchRule(plan.size, plan.stride, plan.share)
    corners = patch_corners(from_geojson(region.geometry), rule, image.width, image.height)
    return [_sample(image, Window(x, y, plan.size, plan.size), region) for x, y in corners]


def _sample(image: Image, window: Window, region: Region | None = None) -> Sample:
    return Sample(
        case=image.case,
        image=image,
        region=region,
        region_version=region.version if region else None,
        label=_own_grade(region) or image.case.reference,
        reference=image.case.reference,
        reference_version=image.case.reference_version,
        **vars(window),
    )


def _own_grade(region: Region | None) -> str:
    return region.label.grade if region and region.label else ""
