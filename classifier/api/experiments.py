from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.services.records.sightings import record_sightings
from classifier.api.plan_requests import ExperimentRequestSerializer, experiment_requested
from classifier.api.predictors import PredictorSerializer
from classifier.models import Learner, Outliner, Predictor, Unit
from classifier.services.evaluation.calls import UnitCall, UnitId
from classifier.services.evaluation.held_out import held_out_calls
from classifier.services.predictors.deletion import delete_predictor
from classifier.services.predictors.origins import provider_of, training_of
from classifier.services.predictors.pairing import pair_with
from classifier.services.training.experiments import start_experiment
from oralsite.api.base import Resource, valid
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE


class HeldOutCallSerializer(serializers.Serializer):
    case = serializers.IntegerField(source="case.pk")
    fold = serializers.IntegerField(allow_null=True, help_text="Null for a locked patient, or without folds.")
    score = serializers.FloatField()
    positive = serializers.BooleanField(source="called")
    reference = serializers.CharField()
    reference_version = serializers.IntegerField()


class PairingSerializer(serializers.Serializer):
    outliner = serializers.IntegerField(
        allow_null=True, min_value=1, max_value=2**31, help_text="Null unpairs it."
    )


class ExperimentList(Resource, ListAPIView):
    queryset = Predictor.objects.select_related("experiment__job", "experiment__dataset").prefetch_related(
        "operating_points"
    )
    serializer_class = PredictorSerializer
    filterset_fields = ["name"]

    @extend_schema(request=ExperimentRequestSerializer, responses={201: PredictorSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Freeze the data and queue the training."""
        requested = experiment_requested(request, self.project)
        return self.show(start_experiment(project=self.project, actor=self.actor, **vars(requested)), 201)


class ExperimentDetail(APIView):
    @extend_schema(responses=PredictorSerializer)
    def get(self, request: Request, experiment_id: int) -> Response:
        predictor = get_object_or_404(Predictor.objects.visible_to(request.user), pk=experiment_id)
        return Response(PredictorSerializer(predictor).data)

    @extend_schema(request=PairingSerializer, responses=PredictorSerializer)
    def patch(self, request: Request, experiment_id: int) -> Response:
        """Pair it with an outliner, which then says where new images are sampled."""
        predictor = get_object_or_404(Predictor.objects.visible_to(request.user, MANAGE), pk=experiment_id)
        wanted, outliner = valid(PairingSerializer(data=request.data))["outliner"], None
        if wanted:
            outliner = get_object_or_404(
                Outliner.objects.visible_to(request.user), project=predictor.project, pk=wanted
            )
        pair_with(predictor=predictor, outliner=outliner, actor=signed_in(request))
        return Response(PredictorSerializer(predictor).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, experiment_id: int) -> Response:
        predictor = get_object_or_404(Predictor.objects.visible_to(request.user, MANAGE), pk=experiment_id)
        delete_predictor(predictor=predictor, actor=signed_in(request))
        return Response(status=204)


class HeldOutCases(Resource):
    queryset = Predictor.objects.finished()
    serializer_class = HeldOutCallSerializer
    lookup_url_kwarg = "experiment_id"

    @extend_schema(responses=HeldOutCallSerializer(many=True))
    def get(self, request: Request, experiment_id: int) -> Response:
        """Each case's score and call: from the fit that never saw its patient, or else from a cohort."""
        calls = self.paginate_queryset(_case_calls(self.get_object())) or []
        record_sightings(request.user, [call.case for call in calls])
        return self.get_paginated_response(HeldOutCallSerializer(calls, many=True).data)


def _case_calls(predictor: Predictor) -> list[UnitCall]:
    if experiment := training_of(predictor):
        return held_out_calls(experiment, Unit.CASE)
    found: dict[UnitId, UnitCall] = {}
    for cohort in provider_of(predictor).cohorts():
        for call in cohort.calls(Unit.CASE, cohort.point.threshold)[Learner.MODEL]:
            found.setdefault(call.key, call)
    return list(found.values())
