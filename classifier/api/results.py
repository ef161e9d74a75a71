"""Results beyond those that an experiment stores: at another cost, against another, and as it learns."""

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.api.predictors import undefined_results
from classifier.models import Curve, Predictor
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.comparing import pair
from classifier.services.evaluation.looks import record_threshold_look
from classifier.services.evaluation.performance import results_at, tested_on_locked
from classifier.services.predictors.origins import plan_of, provider_of, require_training, training_of
from oralsite.api.base import valid
from oralsite.projects.access import signed_in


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
        planned, experiment = plan_of(predictor), training_of(predictor)
        plan = planned.with_options(**valid(CostSerializer(data=request.query_params)))
        rule = {
            "miss_cost": plan.miss_cost,
            "threshold": provider_of(predictor).threshold_at(plan.miss_cost),
            "chosen_afterwards": plan != planned,
        }
        if experiment is None:
            return Response(rule | undefined_results(predictor).as_json())
        if tested_on_locked(experiment):
            record_threshold_look(experiment, rule["threshold"], None, signed_in(request))
        results = results_at(experiment, plan.miss_cost)
        best = best_of(experiment, results.units[experiment.unit], locked=tested_on_locked(experiment))
        return Response(rule | results.as_json() | best.as_json())


class Against(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, experiment_id: int, other_id: int) -> Response:
        """Both on the units that both have called, with the paired difference in balanced accuracy."""
        finished = Predictor.objects.visible_to(request.user).finished()
        one = get_object_or_404(finished, pk=experiment_id)
        other = get_object_or_404(finished, pk=other_id, project=one.project)
        found = pair(require_training(one), require_training(other))
        facts = {name: getattr(found, name) for name in ("unit", "locked", "same_folds", "unpaired")}
        figures = {name: getattr(found, name).as_json() for name in ("ours", "theirs", "difference")}
        best = {"models_tried": found.tried, "simultaneous": {"difference": found.simultaneous.as_json()}}
        return Response(facts | figures | best)


class Curves(APIView):
    @extend_schema(responses=CurveSerializer(many=True))
    def get(self, request: Request, experiment_id: int) -> Response:
        predictor = get_object_or_404(Predictor.objects.visible_to(request.user), pk=experiment_id)
        return Response(CurveSerializer(Curve.objects.filter(experiment=predictor.pk), many=True).data)
