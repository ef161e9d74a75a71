"""What a lead can do to an opened study: amend it, look into it, import reads, and remind its raters."""

import dataclasses

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.sheets.table import MAX_COLUMNS
from oralsite.api.fields import MOST_IDS, names
from raters.api.results import InStudy
from raters.api.studies import OfStudies, StudySerializer, design_in
from raters.models import Amendment, ReadImport, Study
from raters.services.closing.visibility import take_interim_look
from raters.services.design import amendments
from raters.services.reading.circumstances import Circumstances
from raters.services.reading.imported_reads import import_uploaded_reads
from raters.services.reading.reminders import send_reminders
from raters.services.reading.sheet_preview import preview_sheet
from raters.stats import AIDED, UNAIDED


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=500, help_text="Name no patient: it goes into the report.")


class ComparisonSerializer(StudySerializer, ReasonSerializer):
    selection = scale = checklist = clinical = raters = None  # type: ignore[assignment]

    class Meta:
        model = Study
        fields = [*amendments.COMPARISON, "reason"]


class AmendmentSerializer(serializers.ModelSerializer):
    class Meta:
        model = Amendment
        fields = ["id", "change", "reason", "after_answers", "before", "after", "author", "at"]


class AdditionSerializer(ReasonSerializer):
    codes = names(MOST_IDS, 255, min_length=1)


class ExclusionSerializer(serializers.Serializer):
    study_case = serializers.IntegerField()
    reason = serializers.CharField(max_length=200)


class SheetOfReadsSerializer(serializers.Serializer):
    sheet = serializers.FileField(write_only=True, help_text="CSV, TSV or xlsx, in long or wide form.")
    columns = names(MAX_COLUMNS, 300, required=False, write_only=True, help_text="Such as rater=reader.")
    encoding = serializers.CharField(
        max_length=30, required=False, write_only=True, help_text="Such as cp1250."
    )

    def validate_columns(self, pairs: list[str]) -> list[tuple[str, str]]:
        return [(role, column) for role, _equals, column in (pair.partition("=") for pair in pairs)]


class ReadImportSerializer(SheetOfReadsSerializer, serializers.ModelSerializer):
    """Each fact that is left out is reported as “not recorded”."""

    made = serializers.CharField(source="source", max_length=120, write_only=True, help_text="How.")
    new_raters = serializers.BooleanField(default=False, write_only=True)
    condition = serializers.ChoiceField(
        [UNAIDED, AIDED],
        required=False,
        write_only=True,
        help_text="Of rows in an aided round that state none.",
    )
    despite_design = serializers.BooleanField(
        allow_null=True,
        required=False,
        write_only=True,
        help_text="Take conditions that contradict their round.",
    )
    added = serializers.IntegerField(read_only=True)
    already_there = serializers.IntegerField(read_only=True)
    notes = names(read_only=True)

    class Meta:
        model = ReadImport
        declared = [one.name for one in dataclasses.fields(Circumstances)]
        fields = [
            *("sheet", "columns", "encoding", "made", "new_raters", "condition", "despite_design"),
            *(*declared, "added", "already_there", "notes"),
        ]
        extra_kwargs = {name: {"write_only": True} for name in declared}


class RemindedSerializer(serializers.Serializer):
    raters = serializers.ListField(child=serializers.IntegerField())


class Amendments(InStudy):
    queryset = Amendment.objects.all()
    serializer_class = AmendmentSerializer

    @extend_schema(request=ComparisonSerializer, responses=StudySerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """Change the primary comparison."""
        study = self.study
        changes = design_in(study.project, self.sent(ComparisonSerializer))
        amendments.amend_comparison(study=study, actor=self.actor, **changes)
        return Response(StudySerializer(study).data)


class AddCases(OfStudies):
    @extend_schema(request=AdditionSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """They go to the end of each rater's list."""
        study = self.get_object()
        amendments.add_cases(study=study, actor=self.actor, **self.sent(AdditionSerializer))
        return self.show(study)


class ExcludeCase(OfStudies):
    @extend_schema(request=ExclusionSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """Nobody is shown it again, and results leave it out. Its reads stay."""
        study, sent = self.get_object(), self.sent(ExclusionSerializer)
        entry = get_object_or_404(study.cases.filter(practice=False), pk=sent["study_case"])
        amendments.exclude_case(entry=entry, reason=sent["reason"], actor=self.actor)
        return self.show(study)


class TakeInterimLook(OfStudies):
    @extend_schema(request=ReasonSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """Let yourself see the answers so far. Every result will say that you looked."""
        study = self.get_object()
        take_interim_look(study=study, actor=self.actor, **self.sent(ReasonSerializer))
        return self.show(study)


class ImportReads(OfStudies):
    serializer_class = ReadImportSerializer
    parser_classes = [MultiPartParser]

    def post(self, request: Request, study_id: int) -> Response:
        """If one row is faulty, nothing is imported."""
        done = import_uploaded_reads(study=self.get_object(), actor=self.actor, **self.sent())
        return Response(self.get_serializer(done).data)


class PreviewReads(OfStudies):
    parser_classes = [MultiPartParser]

    @extend_schema(request=SheetOfReadsSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, study_id: int) -> Response:
        """How the sheet would be read: each column's role, the encodings, and any question."""
        found = preview_sheet(study=self.get_object(), **self.sent(SheetOfReadsSerializer))
        return Response(dataclasses.asdict(found))


class Remind(OfStudies):
    @extend_schema(request=None, responses=RemindedSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """Mail each rater who has a case waiting, at most once an hour."""
        link = request.build_absolute_uri(reverse("reading"))
        reminded = send_reminders(study=self.get_object(), link=link, actor=self.actor)
        return Response({"raters": [rater.pk for rater in reminded]})
