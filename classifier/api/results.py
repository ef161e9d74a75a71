"""Results beyond those that an experiment stores: at another cost, against another, and as it learns."""

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.api.predictors import undefined_results
from classifier.models import Curve, Predictor
from classifier.plans.recipes import SETTINGS
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.by_grade import cohort_by_grade
from classifier.services.evaluation.looks import record_threshold_look
from classifier.services.predictors.comparing import pair
from classifier.services.predictors.operating_points import cost_at
from classifier.services.predictors.origins import provider_of
from oralsite.api.base import valid
from oralsite.projects.access import signed_in
from oralsite.refusal import Refusal


class CostSerializer(serializers.Serializer):
    miss_cost = serializers.FloatField(required=False, help_text="In false alarms; by default the plan's.")


class CurveSerializer(serializers.ModelSerializer):
    class Meta:
        model = Curve
        fields = ["fold", "points"]


class ResultsAtCost(APIView):
    @extend_schema(parameters=[CostSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, experiment_id: int) -> Response:
        finished = Predictor.objects.visible_to(request.user).finished()
        predictor = get_object_or_404(finished, pk=experiment_id)
        provider, asked = provider_of(predictor), valid(CostSerializer(data=request.query_params))
        cohort = next(iter(provider.cohorts()), None)
        threshold = cohort.point.threshold if cohort else predictor.threshold
        cost = fixed = cost_at(predictor, threshold) if provider.takes_costs else None
        if "miss_cost" in asked:
            cost = SETTINGS["miss_cost"].read(asked["miss_cost"])
            if fixed is None:
                raise Refusal(_("This model gave no probabilities, so a cost cannot move its threshold."))
            threshold = threshold if cost == fixed else provider.threshold_at(cost)
        rule: dict[str, object] = {
            "miss_cost": cost,
            "threshold": threshold,
            "chosen_afterwards": cost != fixed,
        }
        if cohort is None:
            return Response(rule | undefined_results(predictor).as_json())
        if cohort.is_locked:
            record_threshold_look(predictor, threshold, cohort.patients, signed_in(request))
        results = cohort.results(threshold)
        if graded := cohort_by_grade(cohort, threshold):
            rule["by_grade"] = graded.as_json()
        return Response(rule | results.as_json() | best_of(cohort, results.units[cohort.unit]).as_json())


class Against(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, experiment_id: int, other_id: int) -> Response:
        """Both on the units that both have called, with the paired difference in balanced accuracy."""
        finished = Predictor.objects.visible_to(request.user).finished()
        one = get_object_or_404(finished, pk=experiment_id)
        other = get_object_or_404(finished, pk=other_id, project=one.project)
        found = pair(one, other)
        facts = {name: getattr(found, name) for name in ("unit", "locked", "same_folds", "unpaired")}
        figures = {name: getattr(found, name).as_json() for name in ("ours", "theirs", "difference")}
        best = {"models_tried": found.tried, "simultaneous": {"difference": found.simultaneous.as_json()}}
        return Response(facts | figures | best)


class Curves(APIView):
    @extend_schema(responses=CurveSerializer(many=True))
    def get(self, request: Request, experiment_id: int) -> Response:
        predictor = get_object_or_404(Predictor.objects.visible_to(request.user), pk=experiment_id)
        return Response(CurveSerializer(Curve.objects.filter(experiment=predictor.pk), many=True).data)
