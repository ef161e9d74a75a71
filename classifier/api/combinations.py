"""Combine models and fields, validate the combination, and read what each part adds."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.services.follow_up.at_risk import Endpoint
from classifier.access import whole_projects
from classifier.api.validations import ValidationRequestSerializer
from classifier.models import Combination, CombinedCohort
from classifier.services.combining import documents
from classifier.services.combining.requests import request_by_name, version_named
from classifier.services.combining.starting import MOST_PARTS, start_combination
from classifier.services.combining.validating import resume_cohort, validate_combination
from oralsite.api.base import strictly_valid
from oralsite.jobs.models import Status
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, max_length=100, **options)


class CombinationRequestSerializer(serializers.Serializer):
    """With a `horizon` it predicts the risk, and otherwise the diagnosis."""

    experiments = serializers.ListField(
        child=serializers.IntegerField(), required=False, max_length=MOST_PARTS
    )
    sites = _names(help_text="By default, all.")
    name = serializers.CharField(required=False, allow_blank=True, max_length=120)
    horizon = serializers.FloatField(required=False, help_text="In years.")
    endpoint = serializers.ChoiceField(Endpoint.choices, required=False)
    window = serializers.FloatField(required=False, help_text="In months; by default 6.")
    carcinoma = _names(help_text="The grades that are not at risk; by default those whose names say so.")
    follow_up = serializers.CharField(required=False, help_text="A named version; by default as it is now.")

    def get_fields(self) -> dict[str, Any]:
        # `fields` is also the name of a serializer's own attribute.
        return super().get_fields() | {"fields": _names(help_text="Names of fields or of extra columns.")}


class CombinedValidationRequestSerializer(ValidationRequestSerializer):
    follow_up = serializers.CharField(
        default="", help_text="For a risk: a named version; by default as it is now."
    )


class CombinedCohortSerializer(serializers.ModelSerializer):
    experiment = serializers.IntegerField(source="combination_id")
    cohort = serializers.CharField(source="key", help_text="Names it in `scores.csv?cohort=`.")
    status = serializers.CharField(source="job.status", default=Status.DONE)
    error = serializers.CharField(source="job.error", default="")

    class Meta:
        model = CombinedCohort
        fields = [
            *(
                "id",
                "experiment",
                "cohort",
                "is_validation",
                "name",
                "threshold",
                "left_out",
                "locked_patients",
            ),
            *("follow_up_version", "created_at", "finished_at", "job", "status", "error"),
        ]


class Combinations(APIView):
    @extend_schema(request=CombinationRequestSerializer, responses={201: CombinedCohortSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Freeze the cases and queue the fitting. Answers with the cohort of its folds."""
        project = get_object_or_404(whole_projects(request.user, MANAGE), pk=project_id)
        asked = request_by_name(project, **strictly_valid(CombinationRequestSerializer(data=request.data)))
        started = start_combination(project=project, request=asked, actor=signed_in(request))
        return Response(CombinedCohortSerializer(started.development).data, 201)


class Cohorts(APIView):
    @extend_schema(responses=CombinedCohortSerializer(many=True))
    def get(self, request: Request, combination_id: int) -> Response:
        """That of its folds, then its validations."""
        combination = get_object_or_404(Combination.objects.visible_to(request.user), pk=combination_id)
        return Response(CombinedCohortSerializer(combination.cohorts.select_related("job"), many=True).data)

    @extend_schema(request=CombinedValidationRequestSerializer, responses={201: CombinedCohortSerializer})
    def post(self, request: Request, combination_id: int) -> Response:
        """Validate it. The same request on the same data gives the validation that there is."""
        combination = get_object_or_404(
            Combination.objects.visible_to(request.user, MANAGE), pk=combination_id
        )
        asked, project = CombinedValidationRequestSerializer(data=request.data), combination.project
        sent = strictly_valid(asked)
        cohort = validate_combination(
            combination=combination,
            wanted=asked.wanted(project),
            version=version_named(project, sent["follow_up"]),
            name=sent["name"],
            actor=signed_in(request),
        )
        return Response(CombinedCohortSerializer(cohort).data, 201)


class Results(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, cohort_id: int) -> Response:
        """As `combine --json` gives them."""
        cohort = get_object_or_404(CombinedCohort.objects.visible_to(request.user).finished(), pk=cohort_id)
        return Response(documents.as_json(documents.figures_of(cohort)))


class Resume(APIView):
    @extend_schema(request=None, responses=CombinedCohortSerializer)
    def post(self, request: Request, cohort_id: int) -> Response:
        led = CombinedCohort.objects.visible_to(request.user, MANAGE)
        resume_cohort(cohort=get_object_or_404(led, pk=cohort_id), actor=signed_in(request))
        return Response(CombinedCohortSerializer(led.get(pk=cohort_id)).data)
