"""Read and write follow-up. It is given out as durations, since dates identify people."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Case, FollowUp, FollowUpVersion, Treatment
from annotations.services.follow_up.recording import Course, Stale, record_follow_up
from annotations.sheets.follow_up.course import ImpossibleCourse
from oralsite.api.base import Resource
from oralsite.projects.roles import CURATE, SEE_RESULTS


class FollowUpSerializer(serializers.ModelSerializer):
    code = serializers.CharField(source="case.code", read_only=True)
    patient = serializers.IntegerField(source="case.patient_id", read_only=True)

    class Meta:
        model = FollowUp
        fields = [
            *("case", "code", "patient", "revision", "at"),
            *("days", "transformation", "recurrence", "death", "treatment"),
        ]


class CourseSerializer(serializers.Serializer):
    days = serializers.FloatField(help_text="From the start to the last contact.")
    transformation = serializers.FloatField(default=None, allow_null=True, help_text="Days from the start.")
    recurrence = serializers.FloatField(default=None, allow_null=True, help_text="Days from the start.")
    death = serializers.FloatField(default=None, allow_null=True, help_text="Days from the start.")
    treatment = serializers.ChoiceField(Treatment.choices, default="", allow_blank=True)
    start = serializers.DateField(required=False, allow_null=True, help_text="Left out, it stays as it is.")
    revision = serializers.IntegerField(
        default=None, min_value=0, help_text="The one you last read, 0 for none. After a later one: 409."
    )


class FollowUpFilter(django_filters.FilterSet):
    version = django_filters.NumberFilter(method="as_it_is", help_text="The number of a named version.")
    site = django_filters.NumberFilter("case__patient__site")

    def as_it_is(self, rows: QuerySet[FollowUp], name: str, value: Any) -> QuerySet[FollowUp]:
        """The view has chosen the revisions."""
        return rows


class FollowUpList(Resource, ListAPIView):
    queryset = FollowUp.objects.select_related("case").order_by("case")
    serializer_class = FollowUpSerializer
    filterset_class = FollowUpFilter

    def filter_queryset(self, queryset: Any) -> Any:
        rows: Any = super().filter_queryset(queryset)
        number = self.request.query_params.get("version")
        versions = FollowUpVersion.objects.filter(project=self.project)
        return rows.as_of(get_object_or_404(versions, number=int(float(number))).at if number else None)


class OfCase(Resource):
    queryset = Case.objects.all()
    serializer_class = FollowUpSerializer
    lookup_url_kwarg = "case_id"
    readers = SEE_RESULTS
    writers = CURATE
    pagination_class = None


class CaseFollowUp(OfCase):
    def get(self, request: Request, case_id: int) -> Response:
        """404 for a case that has none."""
        return self.show(get_object_or_404(FollowUp.objects.filter(case=self.get_object()).as_of()))

    @extend_schema(request=CourseSerializer)
    def put(self, request: Request, case_id: int) -> Response:
        """Record a new revision, unless it says the same as the last."""
        case, sent = self.get_object(), self.sent(CourseSerializer)
        last = case.follow_ups.order_by("revision").last()
        seen, kept = sent.pop("revision"), {"start": last and last.start}
        try:
            record_follow_up(case=case, course=Course(**kept | sent), actor=self.actor, seen=seen)
        except ImpossibleCourse as fault:
            raise serializers.ValidationError({fault.part: [str(fault)]}) from fault
        except Stale as stale:
            return Response({"detail": str(stale)}, status=409)
        return self.get(request, case_id)

    def delete(self, request: Request, case_id: int) -> Response:
        """Withdraw it. Its revisions stay, and so do the named versions."""
        record_follow_up(case=self.get_object(), course=None, actor=self.actor)
        return Response(status=204)


class Revisions(OfCase):
    @extend_schema(responses=FollowUpSerializer(many=True))
    def get(self, request: Request, case_id: int) -> Response:
        """Newest first. One without `days` is a withdrawal."""
        return Response(
            FollowUpSerializer(self.get_object().follow_ups.order_by("-revision"), many=True).data
        )
