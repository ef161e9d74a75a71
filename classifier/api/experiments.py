from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.services.records.sightings import record_sightings
from classifier.api.orders import OrderSerializer, order_in
from classifier.models import Dataset, Experiment, Unit
from classifier.services.evaluation.held_out import verdicts
from classifier.services.training.deletion import delete_experiment
from classifier.services.training.experiments import start_experiment
from oralsite.api.base import Resource
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE


class DatasetSerializer(serializers.ModelSerializer):
    class Meta:
        model = Dataset
        fields = ["sha256", "kind", "size", "unit", "scale", "positive", "left_out", "guided_unblinded"]


class ExperimentSerializer(serializers.ModelSerializer):
    status = serializers.CharField(source="job.status")
    progress = serializers.FloatField(source="job.progress")
    error = serializers.CharField(source="job.error")
    dataset = DatasetSerializer()

    class Meta:
        model = Experiment
        fields = [
            *("id", "project", "name", "created_at", "status", "progress", "error"),
            *("plan", "dataset", "results", "environment"),
        ]


class VerdictSerializer(serializers.Serializer):
    case = serializers.IntegerField(source="first_sample.case_id")
    fold = serializers.IntegerField(allow_null=True, help_text="Null for a locked patient.")
    score = serializers.FloatField()
    positive = serializers.BooleanField(source="called")
    reference = serializers.CharField()
    reference_version = serializers.IntegerField(source="first_sample.reference_version")


class ExperimentList(Resource, ListAPIView):
    queryset = Experiment.objects.select_related("job", "dataset")
    serializer_class = ExperimentSerializer
    filterset_fields = ["name"]

    @extend_schema(request=OrderSerializer, responses={201: ExperimentSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Freeze the data and queue the training."""
        order = order_in(request, self.project)
        return self.show(start_experiment(project=self.project, actor=self.actor, **vars(order)), 201)


class ExperimentDetail(APIView):
    @extend_schema(responses=ExperimentSerializer)
    def get(self, request: Request, experiment_id: int) -> Response:
        experiment = get_object_or_404(Experiment.objects.visible_to(request.user), pk=experiment_id)
        return Response(ExperimentSerializer(experiment).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, experiment_id: int) -> Response:
        experiment = get_object_or_404(Experiment.objects.visible_to(request.user, MANAGE), pk=experiment_id)
        delete_experiment(experiment=experiment, actor=signed_in(request))
        return Response(status=204)


class HeldOutCases(Resource):
    queryset = Experiment.objects.finished()
    serializer_class = VerdictSerializer
    lookup_url_kwarg = "experiment_id"

    @extend_schema(responses=VerdictSerializer(many=True))
    def get(self, request: Request, experiment_id: int) -> Response:
        """Each case's score and call, from the fit that never saw its patient."""
        calls = self.paginate_queryset(verdicts(self.get_object(), Unit.CASE)) or []
        record_sightings(request.user, [call.first_sample.case for call in calls])
        return self.get_paginated_response(VerdictSerializer(calls, many=True).data)
