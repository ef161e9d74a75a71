"""From a predictor to what its origin provides."""

from django.utils.translation import gettext as _

from classifier.models import Experiment, Origin, Predictor
from classifier.plans.recipes import Plan
from classifier.services.predictors.combined import Combined
from classifier.services.predictors.imported import Imported
from classifier.services.predictors.loaded import Loaded
from classifier.services.predictors.provider import Provider
from classifier.services.predictors.trained import Trained
from classifier.services.training.final_fit import FinalFit
from oralsite.projects.models import Project
from oralsite.refusal import Refusal

PROVIDERS: dict[str, type[Provider]] = {
    Origin.TRAINED: Trained,
    Origin.LOADED: Loaded,
    Origin.IMPORTED: Imported,
    Origin.COMBINED: Combined,
}


def provider_of(predictor: Predictor) -> Provider:
    return PROVIDERS[predictor.origin](predictor)


def training_of(predictor: Predictor) -> Experiment | None:
    return predictor.experiment if predictor.origin == Origin.TRAINED else None


def require_training(predictor: Predictor) -> Experiment:
    """For what only a training has: a job, folds and held-out results."""
    if experiment := training_of(predictor):
        return experiment
    raise Refusal(
        _("“%(name)s” was not trained here, so it has no folds and no held-out results.")
        % {"name": predictor}
    )


def require_fit(predictor: Predictor) -> FinalFit:
    if fit := provider_of(predictor).final_fit():
        return fit
    raise Refusal(
        _("“%(name)s” has no weights, so it cannot be run, copied or downloaded.") % {"name": predictor}
    )


def plan_of(predictor: Predictor) -> Plan:
    """To train a copy with."""
    return (training_of(predictor) or require_fit(predictor)).plan


def predictor_named(project: Project, wanted: str) -> Predictor:
    """By its number or its name."""
    predictors = list(project.predictors.all())
    if not predictors:
        raise Refusal(
            _("“%(wanted)s” does not name one experiment of %(project)s. It has none yet.")
            % {"wanted": wanted, "project": project}
        )
    matches = [one for one in predictors if str(one.pk) == wanted]
    matches = matches or [one for one in predictors if one.name == wanted]
    if len(matches) != 1:
        known = ", ".join(f"{one.pk} ({one.name})" for one in predictors)
        raise Refusal(
            _("“%(wanted)s” does not name one experiment of %(project)s. Experiments: %(known)s.")
            % {"wanted": wanted, "project": project, "known": known}
        )
    return matches[0]
