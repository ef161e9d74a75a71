"""What the first release stored and this one works out anew. Every command runs this, so it imports late."""

import logging

from django.db.models import Q

from classifier.models import Experiment, LoadedModel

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
