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
    """The study's own, and the earliest few that were tested: of the diagnosis, and of the risk."""
    tested = [one for one in available if provider_of(one).is_tested]
    diagnoses, risks = ([one.pk for one in tested if one.predicts_risk == kind] for kind in (False, True))
    return {pk for pk in (study.model_id, *diagnoses[:MODELS_AT_FIRST], *risks[:MODELS_AT_FIRST]) if pk}
