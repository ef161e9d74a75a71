"""How much of a model's heat falls inside the drawn lesions, against what chance would put there."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import shapely
from django.utils.translation import gettext as _

from annotations.geometry.repair import from_geojson
from annotations.models import Region, RegionKind
from classifier.metrics import Estimate
from classifier.metrics.clusters import Clusters
from classifier.metrics.mean import mean_of
from classifier.models import Experiment, Learner, Prediction
from classifier.plans.heat import evidence_for, heat_inside, stitch, unpack

SIDE = 160


@dataclass(frozen=True)
class HeatInLesions:
    """Means over images."""

    inside: Estimate
    chance: Estimate
    excess: Estimate


def heat_in_lesions(experiment: Experiment) -> HeatInLesions:
    """By the outlines as they are now. A lesion is a polygon that is positive by its label or its case."""
    dataset, lesions = experiment.dataset, defaultdict(list)
    polygons = Region.objects.present().filter(image__project=experiment.project, kind=RegionKind.POLYGON)
    if experiment.project.review_required and not experiment.plan.unapproved:
        polygons = polygons.approved()
    for image, geometry, grade, reference in polygons.values_list(
        "image", "geometry", "label__grade", "image__case__reference"
    ):
        if (grade or reference) in dataset.positive:
            lesions[image].append(from_geojson(geometry))

    mapped = Prediction.objects.held_out().filter(fit__experiment=experiment, fit__learner=Learner.MODEL)
    mapped = mapped.filter(sample__image__in=polygons.values("image")).select_related(
        "sample__image", "sample__case"
    )
    shares, patients = [], []
    for image, group in groupby(
        mapped.exclude(evidence=None).order_by("sample__image"), lambda p: p.sample.image
    ):
        if image.pk not in lesions:
            continue
        each = list(group)
        maps = [
            (p.sample.window, evidence_for(unpack(p.evidence or b""), dataset.positive_classes)) for p in each
        ]
        heat = stitch(image.width, image.height, maps, SIDE)
        rows, columns = np.indices(heat.shape) + 0.5
        places = columns * image.width / heat.shape[1], rows * image.height / heat.shape[0]
        if found := heat_inside(heat, shapely.contains_xy(shapely.union_all(lesions[image.pk]), *places)):
            shares.append(found)
            patients.append(each[0].sample.case.patient_id)
    inside, chance = np.reshape(shares, (-1, 2)).T
    why = _("It takes two patients with a heat map that covers both a drawn lesion and something else.")
    clusters = Clusters.of(patients)
    return HeatInLesions(
        mean_of(inside, clusters, (0, 1), why),
        mean_of(chance, clusters, (0, 1), why),
        mean_of(inside - chance, clusters, (-1, 1), why),
    )
