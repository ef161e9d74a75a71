"""The outliners that decided where samples lie, and the patients that they keep from testing a model.

An outliner whose labels carry the diagnosis hands what it learnt of a patient on, in every region that it
proposes. So no model of such regions can be tested on that patient, whoever's regions they are.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from uuid import UUID

from annotations.models import TissueCorrection
from annotations.services.records.shared_pictures import linked_patients
from classifier.models import Dataset, Outliner, Proposal, Sample
from oralsite.linking import with_linked
from oralsite.projects.models import Project


def outliners_behind(
    project: Project, regions: Collection[UUID | None], tiled: Collection[int] = ()
) -> list[Outliner]:
    """Newest first. `tiled` are images whose tissue chose their tiles, which regions can have limited."""
    columns = ("outliner", "image", "on_drawing", "regions", "regions__label__name")
    accepted = Proposal.objects.filter(image__project=project, regions__isnull=False)
    if not (rows := list(accepted.values_list(*columns))):
        return []
    corrections = TissueCorrection.objects.filter(image__project=project).newest().filter(limit__isnull=False)
    limits = dict(corrections.values_list("image", "limit_labels"))
    # Cutouts that were added to an image's outlines follow whatever proposed those.
    followed = {image for _pk, image, on_drawing, region, _label in rows if on_drawing and region in regions}
    behind = {
        outliner
        for outliner, image, on_drawing, region, label in rows
        if region in regions
        or (image in followed and not on_drawing)
        or (image in tiled and image in limits and label in (limits[image] or [label]))
    }
    return list(project.outliners.filter(pk__in=behind))


def diagnoses_learnt(project: Project, outliners: Iterable[Outliner]) -> frozenset[int]:
    """The patients whose diagnosis these outliners learnt, with those who share a picture with one."""
    return _patients_of(project, [one for one in outliners if one.carries_diagnosis])


def diagnostic_outliners(datasets: Iterable[Dataset]) -> list[Outliner]:
    """Those behind these datasets whose labels carried the diagnosis at the time."""
    links = {"dataset_links__dataset__in": list(datasets), "dataset_links__carries_diagnosis": True}
    return list(Outliner.objects.filter(**links))


def never_tested(project: Project, datasets: Iterable[Dataset]) -> frozenset[int]:
    """As the records are now, so with copies that were found after the freezing."""
    return _patients_of(project, diagnostic_outliners(datasets))


def origins_of(samples: Iterable[Sample]) -> dict[str, int]:
    """How many regions gave these samples, by their origin now."""
    return dict(Counter({one.region_id: str(one.region.origin) for one in samples if one.region}.values()))


def _patients_of(project: Project, outliners: Collection[Outliner]) -> frozenset[int]:
    seen = [patient for one in outliners for patient in one.patients_seen()]
    return with_linked(seen, linked_patients(project)) if seen else frozenset()
