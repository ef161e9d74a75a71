"""Which models can stand beside a study's raters."""

from collections.abc import Sequence

from classifier.models import Predictor
from classifier.services.predictors.origins import provider_of
from raters.models import Study

MODELS_AT_FIRST = 5


def available_models(study: Study) -> list[Predictor]:
    return list(
        study.project.predictors.finished()
        .select_related("experiment__dataset", "experiment__split")
        .order_by("pk")
    )


def default_models(study: Study, available: Sequence[Predictor]) -> set[int]:
    """The study's own, and the earliest few that were tested."""
    tested = [one.pk for one in available if provider_of(one).is_tested]
    return {pk for pk in (study.model_id, *tested[:MODELS_AT_FIRST]) if pk}
