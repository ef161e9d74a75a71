"""Results beyond those that an experiment stores: at another cost, against another, and as it learns."""

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.models import Curve, Experiment
from classifier.services.evaluation.comparing import pair
from classifier.services.evaluation.performance import results_at
from oralsite.api.base import valid


class CostSerializer(serializers.Serializer):
    miss_cost = serializers.FloatField(required=False, help_text="In false alarms; by default the plan's.")


class CurveSerializer(serializers.ModelSerializer):
    class Meta:
        model = Curve
        fields = ["fold", "points"]


class ResultsAtCost(APIView):
    @extend_schema(parameters=[CostSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, experiment_id: int) -> Response:
        experiment = get_object_or_404(
            Experiment.objects.visible_to(request.user).finished(), pk=experiment_id
        )
        query = valid(CostSerializer(data=request.query_params))
        plan = experiment.choices.with_options(**query)
        rule = {
            "miss_cost": plan.miss_cost,
            "threshold": plan.threshold,
            "chosen_afterwards": plan != experiment.choices,
        }
        return Response(rule | results_at(experiment, plan.miss_cost).as_json())


class Against(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, experiment_id: int, other_id: int) -> Response:
        """Both on the units that both have called, with the paired difference in balanced accuracy."""
        finished = Experiment.objects.visible_to(request.user).finished()
        experiment = get_object_or_404(finished, pk=experiment_id)
        found = pair(experiment, get_object_or_404(finished, pk=other_id, project=experiment.project))
        facts = {name: getattr(found, name) for name in ("unit", "locked", "same_folds", "unpaired")}
        figures = {name: getattr(found, name).as_json() for name in ("ours", "theirs", "difference")}
        return Response(facts | figures)


class Curves(APIView):
    @extend_schema(responses=CurveSerializer(many=True))
    def get(self, request: Request, experiment_id: int) -> Response:
        experiment = get_object_or_404(Experiment.objects.visible_to(request.user), pk=experiment_id)
        return Response(CurveSerializer(experiment.curves.all(), many=True).data)
