"""Pair a model of regions or cutouts with an outliner, which then says where new images are sampled."""

from contextlib import suppress

from django.db import transaction
from django.utils.translation import gettext as _

from classifier.models import Outliner, Predictor, Unit
from classifier.services.predictors.origins import provider_of, require_fit
from classifier.services.training.final_fit import FinalFit
from classifier.services.training.fitting_outliners import labels_to_sample
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


def fitting_outliners(predictor: Predictor) -> list[Outliner]:
    """Newest first. Its own stays among them, even if a label has been renamed since."""
    fit, found = require_fit(predictor), []
    for outliner in predictor.project.outliners.taught():
        with suppress(Refusal):
            if outliner != predictor.outliner:
                _labels(predictor, fit, outliner)
            found.append(outliner)
    return found


@transaction.atomic
def pair_with(*, predictor: Predictor, outliner: Outliner | None, actor: User | None) -> None:
    """None unpairs it. Held-out results, validations and earlier runs stay as they are."""
    fit = require_fit(predictor)
    if outliner == predictor.outliner:
        return
    if outliner and outliner.project_id != predictor.project_id:
        raise Refusal(_("That outliner belongs to another project."))
    if outliner and not outliner.weights:
        raise Refusal(_("The outliner “%(name)s” has not been taught yet.") % {"name": outliner})
    predictor.outliner_labels = _labels(predictor, fit, outliner) if outliner else []
    predictor.outliner = outliner
    Predictor.objects.filter(pk=predictor.pk).update(**predictor.pairing)
    action = "experiment.paired" if outliner else "experiment.unpaired"
    audit.record(
        action, project=predictor.project, actor=actor, target=predictor, outliner=predictor.outliner_id
    )


def by_worst_region(predictor: Predictor) -> bool:
    """As in training: where regions had grades of their own, a normal one must not outvote a lesion."""
    if datasets := provider_of(predictor).datasets():
        return datasets[0].graded_regions
    stated = require_fit(predictor).samples.graded_regions
    return predictor.unit == Unit.REGION if stated is None else stated


def _labels(predictor: Predictor, fit: FinalFit, outliner: Outliner) -> list[int]:
    learnt = fit.samples.labels or fit.plan.labels
    return labels_to_sample(outliner, predictor.domain["kinds"], fit.plan.samples, learnt)
