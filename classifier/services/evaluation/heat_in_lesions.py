"""How much of a model's heat falls inside the outlined lesions, against what chance would put there."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import shapely
from django.utils.translation import gettext as _
from shapely.geometry.base import BaseGeometry

from annotations.geometry.repair import from_geojson
from annotations.models import Image, Region, RegionKind
from classifier.metrics import Estimate
from classifier.metrics.clusters import Clusters
from classifier.metrics.mean import mean_of
from classifier.models import Experiment, Learner, Prediction
from classifier.plans.heat import Evidence, evidence_for, heat_inside, stitch, unpack
from classifier.plans.tile_heat import TileHeat
from classifier.plans.windows import Window
from oralsite.batches import rows_at_a_time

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
    rows = mapped.exclude(evidence=None).order_by("sample__image").iterator(rows_at_a_time(Prediction))
    shares, patients = [], []
    for image, group in groupby(rows, lambda p: p.sample.image):
        if image.pk not in lesions:
            continue
        each = list(group)
        maps = [
            (p.sample.window, evidence_for(unpack(p.evidence or b""), dataset.positive_classes)) for p in each
        ]
        if found := _shares(image, maps, shapely.union_all(lesions[image.pk]), experiment.plan.of_slides):
            shares.append(found)
            patients.append(each[0].sample.case.patient_id)
    inside, chance = np.reshape(shares, (-1, 2)).T
    why = _("It takes two patients with a heat map that covers both an outlined lesion and something else.")
    clusters = Clusters.of(patients)
    return HeatInLesions(
        mean_of(inside, clusters, (0, 1), why),
        mean_of(chance, clusters, (0, 1), why),
        mean_of(inside - chance, clusters, (-1, 1), why),
    )


def _shares(
    image: Image, maps: list[tuple[Window, Evidence]], lesion: BaseGeometry, by_tile: bool
) -> tuple[float, float] | None:
    """A cell lies in the lesion if its centre does."""
    if by_tile:
        tiles = TileHeat.over(*maps[0])
        heat, (xs, ys) = tiles.values, tiles.centres()
    else:
        heat = stitch(image.width, image.height, maps, SIDE)
        xs = (np.arange(heat.shape[1]) + 0.5) * image.width / heat.shape[1]
        ys = (np.arange(heat.shape[0]) + 0.5) * image.height / heat.shape[0]
    rows, columns = np.nonzero(~np.isnan(heat))
    return heat_inside(heat[rows, columns], shapely.contains_xy(lesion, xs[columns], ys[rows]))
