"""The thresholds that a model has made its new calls at."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.api.actions import led_by
from classifier.api.predictors import OperatingPointSerializer
from classifier.models import Predictor
from classifier.services.predictors.operating_points import adopt_point, return_to_planned
from oralsite.api.base import valid
from oralsite.projects.access import signed_in


class NewPointSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=80)
    miss_cost = serializers.FloatField(help_text="In false alarms.")


class OperatingPoints(APIView):
    @extend_schema(responses=OperatingPointSerializer(many=True))
    def get(self, request: Request, experiment_id: int) -> Response:
        """The one in force comes first, and the planned one last."""
        predictor = get_object_or_404(Predictor.objects.visible_to(request.user), pk=experiment_id)
        points = [*predictor.operating_points.all(), predictor.planned_point]
        return Response(OperatingPointSerializer(points, many=True).data)

    @extend_schema(request=NewPointSerializer, responses={201: OperatingPointSerializer})
    def post(self, request: Request, experiment_id: int) -> Response:
        predictor = led_by(request, experiment_id)
        wanted = valid(NewPointSerializer(data=request.data))
        point = adopt_point(predictor=predictor, actor=signed_in(request), **wanted)
        return Response(OperatingPointSerializer(point).data, status=201)

    @extend_schema(responses={200: OperatingPointSerializer})
    def delete(self, request: Request, experiment_id: int) -> Response:
        """Go back to the planned threshold. The earlier points stay in the list."""
        point = return_to_planned(predictor=led_by(request, experiment_id), actor=signed_in(request))
        return Response(OperatingPointSerializer(point).data)
