"""What the first release stored and this one works out anew. Every command runs this, so it imports late."""

import logging

from django.db import transaction
from django.db.models import Q

from classifier.models import Experiment, FamiliarityCheck, LoadedModel, Run, Unchecked
from oralsite.jobs.services import enqueue

logger = logging.getLogger(__name__)


def upgrade_experiments() -> None:
    unfinished = Q(stored_results__isnull=True, stored_plan__calibrated=True, dataset__erased_patients=0)
    for experiment in Experiment.objects.filter(Q(stored_results__version=1) | unfinished):
        if not experiment.stored_results and experiment.threshold != experiment.plan.threshold:
            continue
        from classifier.services.evaluation.rescoring import move_threshold, upgrade_results

        try:
            (upgrade_results if experiment.stored_results else move_threshold)(experiment)
        except (LookupError, ValueError):
            # One damaged experiment must not keep oralsite from starting. It still opens as it was stored.
            logger.exception("The results of experiment %d could not be upgraded.", experiment.pk)


def upgrade_loaded_models() -> None:
    unsettled = LoadedModel.objects.filter(calibration__has_key="offsets")
    for loaded in unsettled.exclude(calibration__has_key="threshold"):
        from classifier.services.predictors.loaded import settle_threshold

        try:
            settle_threshold(loaded)
        except (LookupError, TypeError, ValueError):
            logger.exception("The threshold of model %d could not be upgraded.", loaded.pk)


def upgrade_runs() -> None:
    """The first release kept no threshold, and gave a side the name of its mildest grade."""
    for run in Run.objects.filter(threshold=None).select_related("predictor"):
        predictor, called = run.predictor, run.findings.called()
        model = Experiment.objects.filter(pk=predictor.pk).first() or predictor.loadedmodel
        positive = Q(call__in=[*predictor.positive, predictor.side(True)])
        # That release called at the plan's threshold, even where a calibration had moved the scores.
        reached = Q(score__gte=model.plan.threshold)
        run.threshold = predictor.threshold if called.filter(positive ^ reached) else model.plan.threshold
        run.unchecked = Unchecked.EARLIER
        with transaction.atomic():
            if not predictor.grades:
                called.exclude(positive).update(call=predictor.side(False))
                called.filter(positive).update(call=predictor.side(True))
            run.save(update_fields=["threshold", "unchecked"])


def queue_checks() -> None:
    """For the models that were trained before there was a check for unfamiliar images."""
    for experiment in Experiment.objects.finished().filter(familiarity_check=None):
        with transaction.atomic():
            pending = {"unchecked": Unchecked.PENDING}
            check, is_new = FamiliarityCheck.objects.get_or_create(predictor=experiment, defaults=pending)
            if is_new:
                check.job = enqueue("familiarity", project=experiment.project, actor=None)
                check.save(update_fields=["job"])
