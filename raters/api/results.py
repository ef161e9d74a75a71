"""What a closed study found, and its adjudication."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.functional import cached_property
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.services.records.sightings import record_sightings
from oralsite.api.base import Resource
from oralsite.projects.roles import REVIEW
from raters.api.studies import OfStudies
from raters.models import Consensus, Read, Ruling, Study, StudyCase
from raters.services.closing.adjudication import (
    adopt_consensus,
    disputed,
    form_consensus,
    latest_rulings,
    record_ruling,
)


class InStudy(Resource, ListAPIView):
    study_path = "study"

    @cached_property
    def study(self) -> Study:
        studies = Study.objects.visible_to(self.request.user, self.roles)
        return get_object_or_404(studies, pk=self.kwargs["study_id"])

    def get_queryset(self) -> QuerySet[Any]:
        if "study_id" not in self.kwargs:
            return super().get_queryset()
        return super().get_queryset().filter(**{self.study_path: self.study})


class StudyCaseSerializer(serializers.ModelSerializer):
    class Meta:
        model = StudyCase
        fields = [
            "id",
            "case",
            "image",
            "region",
            "reference",
            "reference_version",
            "practice",
            "exclusion_reason",
        ]


class Cases(InStudy):
    queryset = StudyCase.objects.select_related("case")
    serializer_class = StudyCaseSerializer

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset)
        record_sightings(self.actor, [entry.case for entry in page or []])
        return page


class ReadSerializer(serializers.ModelSerializer):
    study_case = serializers.IntegerField(source="assignment.study_case_id")
    rater = serializers.IntegerField(source="assignment.rater_id")
    round = serializers.IntegerField(source="assignment.round.number")
    repeat = serializers.IntegerField(source="assignment.repeat")
    imported_from = serializers.CharField(help_text="Empty if it was made here.")

    class Meta:
        model = Read
        exclude = ["assignment"]


class ReadFilter(django_filters.FilterSet):
    rater = django_filters.NumberFilter("assignment__rater", min_value=0, max_value=2**31)
    study_case = django_filters.NumberFilter("assignment__study_case", min_value=0, max_value=2**31)
    aided = django_filters.BooleanFilter()


class Reads(InStudy):
    """Empty until the study is closed."""

    queryset = Read.objects.select_related("assignment__round", "read_import").order_by("pk")
    serializer_class = ReadSerializer
    filterset_class = ReadFilter
    study_path = "assignment__rater__study"


class RulingSerializer(serializers.ModelSerializer):
    grade = serializers.CharField(allow_blank=True, help_text="Empty for “cannot assess”.")

    class Meta:
        model = Ruling
        fields = ["id", "grade", "note", "at"]


class Rulings(Resource):
    queryset = StudyCase.objects.scored()
    serializer_class = RulingSerializer
    lookup_url_kwarg = "entry_id"
    writers = REVIEW

    @extend_schema(responses={201: RulingSerializer})
    def post(self, request: Request, entry_id: int) -> Response:
        entry, sent = self.get_object(), self.sent()
        return self.show(
            record_ruling(
                entry=entry, grade=sent["grade"] or None, note=sent.get("note", ""), actor=self.actor
            ),
            201,
        )


class DisputeSerializer(serializers.Serializer):
    study_case = serializers.IntegerField()
    ruling = RulingSerializer(allow_null=True)


class Disputes(OfStudies):
    queryset = Study.objects.closed()
    readers = REVIEW

    @extend_schema(responses=DisputeSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """The cases to adjudicate, most disagreement first, each with its latest ruling."""
        rulings = latest_rulings(study := self.get_object())
        rows = [{"study_case": entry.pk, "ruling": rulings.get(entry.pk)} for entry in disputed(study)]
        return self.get_paginated_response(DisputeSerializer(self.paginate_queryset(rows), many=True).data)


class ConsensusSerializer(serializers.ModelSerializer):
    grades = serializers.SerializerMethodField(help_text="By the id of the study's case.")

    class Meta:
        model = Consensus
        fields = ["version", "method", "at", "adopted_at", "grades"]
        read_only_fields = ["version", "adopted_at"]

    def get_grades(self, consensus: Consensus) -> dict[str, str]:
        return {str(pk): grade for pk, grade in consensus.grades.values_list("study_case", "grade")}


class Consensuses(InStudy):
    queryset = Consensus.objects.all()
    serializer_class = ConsensusSerializer
    writers = REVIEW

    @extend_schema(responses={201: ConsensusSerializer})
    def post(self, request: Request, study_id: int) -> Response:
        study = self.study
        return self.show(form_consensus(study=study, method=self.sent()["method"], actor=self.actor), 201)


class Adopt(OfStudies):
    serializer_class = ConsensusSerializer

    @extend_schema(request=None)
    def post(self, request: Request, study_id: int, version: int) -> Response:
        """Make it the cases' reference from now on. Earlier results keep the one they had."""
        consensus = get_object_or_404(self.get_object().consensuses, version=version)
        adopt_consensus(consensus=consensus, actor=self.actor)
        return self.show(consensus)
