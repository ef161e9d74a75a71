"""Freeze a selection of samples."""

import hashlib
import json
from collections import defaultdict
from dataclasses import asdict, astuple

from django.db import transaction

from annotations.imaging.tissue.tiles import tile_bits
from annotations.services.records.sightings import drawn_unblinded
from annotations.services.tissue.guidance import guided_tissue
from classifier.models import Dataset, Sample
from classifier.models.datasets import DATASET_VERSION
from classifier.plans.domain import Domain
from classifier.services.datasets.cohort import freeze_cohort
from classifier.services.datasets.outliners import origins_of
from classifier.services.datasets.sampling import Selection
from oralsite.projects.models import Project


@transaction.atomic
def freeze(project: Project, selection: Selection) -> Dataset:
    dataset = Dataset.objects.create(
        project=project,
        sha256=_fingerprint(project, selection),
        kind=selection.plan.samples.value,
        size=selection.plan.size,
        microns_per_pixel=selection.microns_per_pixel,
        unit=selection.unit,
        graded_regions=selection.graded_regions,
        scale=project.scale,
        positive=project.positive,
        grades=selection.grades(project.scale),
        domain=asdict(Domain.of(sample.image for sample in selection.samples)),
        left_out={reason.value: count for reason, count in selection.left_out.items() if count},
        guided_unblinded=is_guided_unblinded(project, selection),
        corrected_images=len(_corrected(project, selection)),
        region_origins=origins_of(selection.samples),
        outliner_patients=len(selection.never_tested),
    )
    for outliner in selection.outliners:
        dataset.outliner_links.create(outliner=outliner, carries_diagnosis=outliner.carries_diagnosis)
    for sample in selection.samples:
        sample.dataset = dataset
    Sample.objects.bulk_create(selection.samples, batch_size=1000)
    freeze_cohort(dataset)
    return dataset


def is_guided_unblinded(project: Project, selection: Selection) -> bool:
    regions = (sample.region_id for sample in selection.samples)
    return not drawn_unblinded(project).isdisjoint(regions) or any(_corrected(project, selection))


def _corrected(project: Project, selection: Selection) -> list[bool]:
    """For each image whose corrected tissue chose its tiles, whether that was corrected unblinded."""
    return [unblinded for image, unblinded in guided_tissue(project).items() if image in selection.tiled]


def _tiles_of(sample: Sample) -> list[object]:
    """Nothing but for a whole slide."""
    if not sample.stored_tiling:
        return []
    side, _rows, _columns, bits = tile_bits(sample.stored_tiling)
    return [side, hashlib.sha256(bits).hexdigest()]


def _fingerprint(project: Project, selection: Selection) -> str:
    # By content, not by row ids, so that the same data has the same hash in another installation.
    rows = sorted(
        (
            (sample.case.patient.site.name, sample.case.patient.pseudonym, sample.case.code),
            (sample.image.sha256, astuple(sample.window), *_tiles_of(sample)),
            (sample.label, sample.reference, sample.locked),
        )
        for sample in selection.samples
    )
    plan = selection.plan
    content = [DATASET_VERSION, plan.samples, plan.size, selection.unit, project.positive, rows]
    sharing = defaultdict(set)
    for sample in selection.samples:
        sharing[sample.person].add((sample.case.patient.site.name, sample.case.patient.pseudonym))
    content += sorted(sorted(group) for group in sharing.values() if len(group) > 1)
    untested = {one.case.patient for one in selection.samples if one.trains_only}
    content += sorted(("trains only", one.site.name, one.pseudonym) for one in untested)
    if selection.placing:
        # Weights are named by their content.
        content.append(selection.placing.weights.rpartition("/")[2])
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
