"""Which of a model's predictions reach a study."""

from classifier.models import Predictor
from classifier.services.predictors.origins import provider_of
from classifier.services.predictors.provider import Provider
from raters.models import Study


def provider_in(study: Study, model: Predictor) -> Provider:
    """Later validations and accepted sites do not move what a study had of a model when it closed.

    A model that had no prediction for it then is an addition, as of the first validation that gave it one.
    """
    provider = provider_of(model)
    if study.closed_at is None:
        return provider
    if times := [at for at in provider.validated_at() if at > study.closed_at]:
        units = {entry.unit_id for entry in study.cases.scored()}
        for then in map(provider.as_of, (study.closed_at, *times)):
            if not units.isdisjoint(then.scores(study.unit)):
                return then
    return provider.as_of(study.closed_at)
