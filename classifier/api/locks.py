"""Locked test patients, and the log of looks at them."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.access import whole_projects
from classifier.api.actions import led_by
from classifier.models import Evaluation, Lock
from classifier.services.datasets import locks
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.evaluation.looks import looks_at_locked
from classifier.services.predictors.origins import require_training
from oralsite.api.base import Resource, valid
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE, SEE_RESULTS


class LockSerializer(serializers.ModelSerializer):
    pseudonym = serializers.CharField(source="patient.pseudonym")
    site = serializers.CharField(source="patient.site.name")

    class Meta:
        model = Lock
        fields = ["patient", "pseudonym", "site", "created_at"]


class LockingSerializer(serializers.Serializer):
    percent = serializers.IntegerField(required=False, help_text="A stratified share of those unlocked.")
    site = serializers.CharField(required=False, help_text="The name of a site.")
    patients = serializers.ListField(child=serializers.CharField(), required=False, max_length=10_000)
    locked = serializers.IntegerField(read_only=True, help_text="How many this request locked.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise serializers.ValidationError(_("Give one of percent, site and patients."))
        return attrs


class EvaluationSerializer(serializers.ModelSerializer):
    status = serializers.CharField(source="job.status", allow_null=True)

    class Meta:
        model = Evaluation
        fields = ["id", "experiment", "created_by", "created_at", "patients", "status", "results"]


class TestRequestSerializer(serializers.Serializer):
    known_tests = serializers.IntegerField(
        required=False, min_value=0, help_text="Refuse if this model has more finished tests than these."
    )


class LookSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="test, validation, import, threshold, files or selection.")
    experiment = serializers.IntegerField(source="predictor.pk")
    threshold = serializers.FloatField()
    created_at = serializers.DateTimeField(source="at")
    created_by = serializers.IntegerField(source="by.pk", allow_null=True)
    count = serializers.IntegerField(help_text="What it adds to the project's count.")


class LooksSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    complete = serializers.BooleanField(
        source="is_complete", help_text="False where an earlier version did not log other thresholds."
    )
    log = LookSerializer(many=True)


class Locks(Resource, ListAPIView):
    queryset = Lock.objects.select_related("patient__site").order_by("pk")
    serializer_class = LockSerializer

    @extend_schema(request=LockingSerializer, responses={201: LockingSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Lock more patients."""
        project, actor, given = self.project, self.actor, self.sent(LockingSerializer)
        if "percent" in given:
            count = locks.lock_share(project=project, percent=given["percent"], actor=actor)
        elif "site" in given:
            count = locks.lock_site(site=get_object_or_404(project.sites, name=given["site"]), actor=actor)
        else:
            named = locks.patients_named(project, given["patients"])
            count = locks.lock_patients(project=project, patients=named, actor=actor)
        return Response(given | {"locked": count}, status=201)


class Unlock(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, patient_id: int) -> Response:
        locked = Lock.objects.visible_to(request.user, MANAGE).filter(patient__project=project_id)
        patient = get_object_or_404(locked, patient=patient_id).patient
        locks.unlock_patients(project=patient.project, patients=[patient], actor=signed_in(request))
        return Response(status=204)


class EvaluationLog(Resource, ListAPIView):
    queryset = Evaluation.objects.select_related("job")
    serializer_class = EvaluationSerializer


class LookLog(APIView):
    @extend_schema(responses=LooksSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Every look at the locked patients, newest first, and the count that pages and reports give."""
        project = get_object_or_404(whole_projects(request.user, SEE_RESULTS), pk=project_id)
        return Response(LooksSerializer(looks_at_locked(project)).data)


class Evaluate(APIView):
    @extend_schema(request=TestRequestSerializer, responses={201: EvaluationSerializer})
    def post(self, request: Request, experiment_id: int) -> Response:
        """Queue a test on the locked patients. Every test is logged, and counts as a look."""
        experiment = require_training(led_by(request, experiment_id))
        given = valid(TestRequestSerializer(data=request.data))
        evaluation = evaluate_locked(experiment, signed_in(request), **given)
        return Response(EvaluationSerializer(evaluation).data, status=201)
