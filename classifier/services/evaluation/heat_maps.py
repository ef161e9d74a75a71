"""The heat maps that an image got from fits that never saw its patient."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet

from annotations.models import Image
from classifier.models import Experiment, Learner, Prediction, Validation
from classifier.plans.heat import Evidence, colour_limit, evidence_for, unpack
from classifier.plans.tile_heat import HIGHEST_COLOUR
from classifier.plans.windows import Window
from oralsite.batches import rows_at_a_time


def held_out_maps(
    experiment: Experiment, image: Image, within: Window | None = None
) -> list[tuple[Window, Evidence]]:
    predictions = Prediction.objects.held_out().filter(
        fit__experiment=experiment, fit__learner=Learner.MODEL, sample__image=image
    )
    return _maps(predictions, within)


def validated_maps(
    validations: Sequence[Validation], image: Image, within: Window | None = None
) -> list[tuple[Window, Evidence]]:
    """Those of the first validation. Later ones add only the regions that it did not have."""
    maps, regions = [], set[Any]()
    for validation in validations:
        if validation.dataset.kind == validations[0].dataset.kind and None not in regions:
            scores = validation.scores.filter(sample__image=image).exclude(sample__region__in=regions)
            maps += _maps(scores, within)
            regions = regions | set(scores.values_list("sample__region", flat=True))
    return maps


def heat_limit_of(experiment: Experiment) -> float:
    """The evidence at which its colours saturate."""
    if experiment.plan.of_slides:
        return HIGHEST_COLOUR
    mapped = Prediction.objects.filter(fit__experiment=experiment).exclude(evidence=None)
    stored = mapped.values_list("evidence", flat=True).iterator(rows_at_a_time(Prediction))
    return colour_limit(
        evidence_for(unpack(one), experiment.dataset.positive_classes) for one in stored if one
    )


def _maps(predictions: QuerySet[Any], within: Window | None) -> list[tuple[Window, Evidence]]:
    if within:
        predictions = predictions.filter(
            sample__x__range=(within.x - F("sample__width") + 1, within.x + within.width - 1),
            sample__y__range=(within.y - F("sample__height") + 1, within.y + within.height - 1),
        )
    return [(p.sample.window, unpack(p.evidence)) for p in predictions.select_related("sample") if p.evidence]
