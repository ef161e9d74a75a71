"""Which models can stand beside a study's raters."""

from collections.abc import Sequence

from classifier.models import Experiment
from raters.models import Study

MODELS_AT_FIRST = 5


def available_models(study: Study) -> list[Experiment]:
    return list(study.project.experiments.finished().select_related("dataset", "split").order_by("pk"))


def default_models(study: Study, available: Sequence[Experiment]) -> set[int]:
    """The study's own, and the earliest few that were tested."""
    tested = [one.pk for one in available if one.split.fold_count or one.evaluations.exists()]
    return {pk for pk in (study.model_id, *tested[:MODELS_AT_FIRST]) if pk}
