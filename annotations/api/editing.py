"""One patient, case or image at a time: add, read, correct and remove."""

from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.records import CaseSerializer, ImageSerializer, PatientSerializer
from annotations.models import Case, Image, Patient, Record
from annotations.services.records import editing
from annotations.services.records.erasure import erase_patient
from annotations.services.records.facts import defined_facts
from annotations.services.records.sightings import record_sightings
from annotations.services.records.validation import EXTRA, InvalidValues
from annotations.services.records.writing import value_of
from oralsite.api.base import Resource
from oralsite.projects import audit
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import CURATE


class MovablePatientSerializer(PatientSerializer):
    site = serializers.IntegerField(source="site_id")


class MovableImageSerializer(ImageSerializer):
    case = serializers.IntegerField(source="case_id")


class OfRecords(Resource):
    writers = CURATE

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, InvalidValues):
            exc = serializers.ValidationError({name: [problem] for name, problem in exc.problems.items()})
        return super().handle_exception(exc)

    def edit(self, record: Record, wanted: dict[str, Any]) -> None:
        seen = {name: value_of(record, name) for name in wanted}
        editing.edit_record(record=record, seen=seen, wanted=wanted, actor=self.actor)

    def less_the_patients(self, patient: Patient, values: dict[str, Any]) -> dict[str, Any]:
        """A case shows its patient's own fields, so it takes them too, and they are saved here."""
        theirs = {EXTRA + fact.name for fact in defined_facts(patient.project) if fact.of_patient}
        if theirs := theirs & values.keys():
            self.edit(patient, {name: values[name] for name in theirs})
        return {name: value for name, value in values.items() if name not in theirs}


class RecordDetail(OfRecords):
    def get(self, request: Request, **ids: int) -> Response:
        return self.show(self.get_object())

    @transaction.atomic
    def patch(self, request: Request, **ids: int) -> Response:
        record = self.get_object()
        wanted = flattened(self.sent(partial=True), record.project, record)
        self.site_in(record.project, wanted.get("site_id"))
        if "case_id" in wanted:
            cases = Case.objects.visible_to(self.actor, CURATE)
            get_object_or_404(cases, project=record.project, pk=wanted["case_id"])
        self.edit(
            record, self.less_the_patients(record.patient, wanted) if isinstance(record, Case) else wanted
        )
        return self.show(record)


def flattened(values: dict[str, Any], project: Project, record: Record | None = None) -> dict[str, Any]:
    """With each extra field under a name of its own, as the services take them.

    A script may send back all that it read. So a typed value counts only if it differs from the record's.
    """
    own = values.pop("own_fields", {})
    facts = {fact.name: fact for fact in defined_facts(project)} if own else {}
    if unknown := own.keys() - facts.keys():
        raise serializers.ValidationError(
            {EXTRA + name: [_("The project has no such field.")] for name in unknown}
        )
    extra = values.pop("extra", {})
    for name, value in own.items():
        fact = facts[name]
        holder = record.patient if isinstance(record, Case) and fact.of_patient else record
        stored = fact.value_in(holder) if isinstance(holder, Patient | Case) else None
        if value == "" or not fact.is_same(fact.text(value), fact.text(stored)):
            extra[name] = fact.text(value)
    return values | {EXTRA + name: text for name, text in extra.items()}


class PatientDetail(RecordDetail):
    queryset = Patient.objects.all()
    serializer_class = MovablePatientSerializer
    lookup_url_kwarg = "patient_id"

    @extend_schema(parameters=[OpenApiParameter("pseudonym", str, required=True)])
    def delete(self, request: Request, patient_id: int) -> Response:
        """Erase the patient for good. Their pseudonym confirms it."""
        erase_patient(patient=self.get_object(), typed=request.GET.get("pseudonym", ""), actor=self.actor)
        return Response(status=204)


class CaseDetail(RecordDetail):
    queryset = Case.objects.all()
    serializer_class = CaseSerializer
    lookup_url_kwarg = "case_id"

    def show(self, row: Case, status: int = 200) -> Response:
        record_sightings(self.actor, [row])
        audit.record("case.viewed", project=row.project, actor=self.actor, target=row)
        return super().show(row, status)


class ImageDetail(RecordDetail):
    queryset = Image.objects.all()
    serializer_class = MovableImageSerializer
    lookup_url_kwarg = "image_id"

    def get_object(self) -> Image:
        # An annotator who is hidden from the diagnosis may see an image, but not its name.
        image = super().get_object()
        get_object_or_404(Case.objects.visible_to(self.request.user), pk=image.case_id)
        return image

    def delete(self, request: Request, image_id: int) -> Response:
        editing.remove_image(image=self.get_object(), actor=self.actor)
        return Response(status=204)


class NewPatient(OfRecords):
    queryset = Site.objects.all()
    serializer_class = PatientSerializer
    lookup_url_kwarg = "site_id"

    @extend_schema(responses={201: PatientSerializer})
    def post(self, request: Request, site_id: int) -> Response:
        site = self.get_object()
        return self.show(
            editing.add_patient(
                project=site.project,
                values=flattened(self.sent(), site.project) | {"site_id": site.pk},
                actor=self.actor,
            ),
            201,
        )


class NewCase(OfRecords):
    queryset = Patient.objects.all()
    serializer_class = CaseSerializer
    lookup_url_kwarg = "patient_id"

    @extend_schema(responses={201: CaseSerializer})
    @transaction.atomic
    def post(self, request: Request, patient_id: int) -> Response:
        patient = self.get_object()
        values = self.less_the_patients(patient, flattened(self.sent(), patient.project))
        return self.show(editing.add_case(patient=patient, values=values, actor=self.actor), 201)
