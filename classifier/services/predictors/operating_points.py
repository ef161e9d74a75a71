"""Adopt a cost of a miss for a model's new calls. What was called before keeps its threshold."""

from django.db import transaction
from django.utils.translation import gettext as _

from classifier.models import OperatingPoint, Predictor
from classifier.plans.recipes import SETTINGS
from classifier.plans.votes import odds
from classifier.services.predictors.origins import provider_of
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


def cost_at(predictor: Predictor, threshold: float) -> float:
    """The cost of a miss that gives this threshold."""
    return round(odds(provider_of(predictor).threshold_at(1)) / odds(threshold), 6)


def adopt_point(*, predictor: Predictor, name: str, miss_cost: float, actor: User | None) -> OperatingPoint:
    provider, name, cost = (
        provider_of(predictor),
        " ".join(name.split()),
        SETTINGS["miss_cost"].read(miss_cost),
    )
    if not name:
        raise Refusal(_("Give the operating point a name, such as “Screening”."))
    if not predictor.is_finished:
        raise Refusal(_("“%(name)s” has not finished training.") % {"name": predictor})
    if not provider.takes_costs:
        raise Refusal(_("This model gave no probabilities, so a cost cannot move its threshold."))
    wanted = OperatingPoint(name=name, threshold=provider.threshold_at(cost), miss_cost=cost)
    return _put_in_force(predictor, wanted, actor)


def return_to_planned(*, predictor: Predictor, actor: User | None) -> OperatingPoint:
    return _put_in_force(predictor, predictor.planned_point, actor)


@transaction.atomic
def _put_in_force(predictor: Predictor, point: OperatingPoint, actor: User | None) -> OperatingPoint:
    # Two requests at once take turns, so that a button pressed twice adopts once.
    predictor = Predictor.objects.select_for_update().get(pk=predictor.pk)
    before = predictor.operating_point()
    if (before.name, before.threshold) == (point.name, point.threshold):
        return before
    others = predictor.operating_points.exclude(name="").exclude(threshold=point.threshold)
    if point.name.casefold() in {one.name.casefold() for one in others}:
        raise Refusal(
            _("“%(name)s” already names another threshold of this model. Choose another name.")
            % {"name": point.name}
        )
    point.predictor, point.created_by = predictor, actor
    point.save()
    facts = {"name": point.name, "threshold": point.threshold, "threshold_before": before.threshold}
    audit.record(
        "experiment.point_adopted", project=predictor.project, actor=actor, target=predictor, **facts
    )
    return point
