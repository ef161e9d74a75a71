"""A closed study's adjudicators, rulings and consensus."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.services.records.sightings import record_sightings
from oralsite.api.base import Resource
from oralsite.projects.models import User
from oralsite.projects.roles import MANAGE, REVIEW
from raters.api.results import InStudy
from raters.api.studies import OfStudies
from raters.models import Adjudicator, Consensus, Ruling, Study, StudyCase
from raters.services.closing.adjudication import disputes, form_consensus, record_ruling
from raters.services.closing.adjudicators import (
    name_adjudicator,
    named_for,
    open_to_rulings_by,
    remove_adjudicator,
)
from raters.services.closing.adoption import adopt_consensus, preview_adoption


class AdjudicatorSerializer(serializers.Serializer):
    user = serializers.IntegerField(source="user_id", min_value=0, max_value=2**31)
    name = serializers.CharField(source="user", read_only=True)


class Adjudicators(InStudy):
    queryset = Adjudicator.objects.select_related("user")
    serializer_class = AdjudicatorSerializer

    @extend_schema(responses={201: AdjudicatorSerializer})
    def post(self, request: Request, study_id: int) -> Response:
        """Let a member who has the adjudicator role rule in this study."""
        study = self.study
        user = get_object_or_404(User, memberships__project=study.project, pk=self.sent()["user_id"])
        return self.show(name_adjudicator(study=study, user=user, actor=self.actor), 201)


class RemoveAdjudicator(OfStudies):
    def delete(self, request: Request, study_id: int, user_id: int) -> Response:
        """Their rulings stay."""
        named = get_object_or_404(self.get_object().adjudicators, user=user_id)
        remove_adjudicator(named=named, actor=self.actor)
        return Response(status=204)


class RulingSerializer(serializers.ModelSerializer):
    grade = serializers.CharField(allow_blank=True, help_text="Empty for “cannot assess”.")

    class Meta:
        model = Ruling
        fields = ["id", "grade", "note", "blinding", "at"]
        read_only_fields = ["blinding"]


class Rulings(Resource):
    queryset = StudyCase.objects.scored()
    serializer_class = RulingSerializer
    lookup_url_kwarg = "entry_id"
    writers = REVIEW

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset() | StudyCase.objects.scored().filter(study__in=named_for(self.actor))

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
    study_case = serializers.IntegerField(source="entry.pk")
    tied = serializers.BooleanField(help_text="No grade has more than half of the votes.")
    ruling = RulingSerializer(allow_null=True)


class Disputes(OfStudies):
    queryset = Study.objects.closed()

    @extend_schema(responses=DisputeSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """The cases to adjudicate, most disagreement first, each with its latest ruling."""
        rows = self.paginate_queryset(
            disputes(get_object_or_404(open_to_rulings_by(self.actor), pk=study_id))
        )
        return self.get_paginated_response(DisputeSerializer(rows, many=True).data)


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


class NewReferenceSerializer(serializers.Serializer):
    case = serializers.IntegerField(source="case.pk")
    old, new = serializers.CharField(), serializers.CharField()


class AdoptionSerializer(serializers.Serializer):
    changes = NewReferenceSerializer(many=True, read_only=True)
    fingerprint = serializers.CharField(required=False, help_text="Send it back to get only these changes.")


class Adopt(OfStudies):
    serializer_class = ConsensusSerializer
    readers = MANAGE

    @extend_schema(responses=AdoptionSerializer)
    def get(self, request: Request, study_id: int, version: int) -> Response:
        """The cases whose reference it would change."""
        preview = preview_adoption(get_object_or_404(self.get_object().consensuses, version=version))
        record_sightings(self.actor, [one.case for one in preview.references])
        return Response(AdoptionSerializer(preview).data)

    @extend_schema(request=AdoptionSerializer)
    def post(self, request: Request, study_id: int, version: int) -> Response:
        """Make it the cases' reference from now on. Earlier results keep the one they had."""
        consensus = get_object_or_404(self.get_object().consensuses, version=version)
        shown = self.sent(AdoptionSerializer).get("fingerprint")
        adopt_consensus(consensus=consensus, actor=self.actor, shown=shown)
        return self.show(consensus)
