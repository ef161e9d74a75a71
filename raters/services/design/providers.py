"""Which of a model's predictions reach a study."""

from classifier.models import Predictor
from classifier.services.predictors.origins import provider_of
from classifier.services.predictors.provider import Provider
from raters.models import Study


def provider_in(study: Study, model: Predictor) -> Provider:
    """Later validations do not move what a study had of a model when it closed.

    A model that had no prediction for it then is an addition, and brings all that it has.
    """
    provider = provider_of(model)
    if study.closed_at is None or model.created_at > study.closed_at or not model.validations.exists():
        return provider
    then = provider.as_of(study.closed_at)
    scored = then.scores(study.unit)
    return then if any(entry.unit_id in scored for entry in study.cases.scored()) else provider


def validated_too_late(study: Study, model: Predictor) -> int:
    """How many of a closed study's cases the model has scored since, which its results leave out."""
    then = provider_in(study, model)
    if then.at is None or not model.validations.filter(finished_at__gt=then.at).exists():
        return 0
    later = provider_of(model).scores(study.unit).keys() - then.scores(study.unit).keys()
    return sum(entry.unit_id in later for entry in study.cases.scored())
