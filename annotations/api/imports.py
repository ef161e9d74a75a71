"""What becomes of uploaded files: images with their sheet, or a project archive."""

from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import RetrieveAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Batch
from annotations.services.archiving.uploaded import start_archive_import
from annotations.services.importing import batches, uploads
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.past_changes import record_references_seen
from annotations.services.importing.planning.forecast import forecast
from annotations.services.importing.stored_sheets import encodings_of
from annotations.sheets.columns import likely_patients, sizes_without_unit
from oralsite.api.base import Resource
from oralsite.jobs.models import Job
from oralsite.projects.roles import CURATE
from oralsite.refusal import Refusal


class MappingSerializer(serializers.Serializer):
    columns = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="Our field, and the sheet's column that holds it: empty for none. The rest are proposed.",
    )
    values = serializers.DictField(
        child=serializers.DictField(child=serializers.CharField(allow_blank=True)),
        required=False,
        help_text="For each field, what the sheet's words stand for.",
    )
    accept = serializers.ListField(
        child=serializers.CharField(max_length=40),
        required=False,
        help_text="Of the preview's `held`: each `key` or `reason` that is to go through, or `all`.",
    )


class StartSerializer(MappingSerializer):
    fingerprint = serializers.CharField(
        required=False, help_text="The preview's. The import is refused if it would now change anything else."
    )


class ImportSerializer(serializers.ModelSerializer):
    report = serializers.JSONField(source="job.result", allow_null=True)

    class Meta:
        model = Batch
        fields = ["id", "kind", "site", "created_at", "survey", "job", "columns", "values", "report"]


class SheetSerializer(serializers.Serializer):
    sheet = serializers.FileField(required=False, help_text="Omit it to read the same in another encoding.")
    encoding = serializers.CharField(
        required=False, max_length=30, help_text="Such as cp1250. The preview shows each under `encodings`."
    )


class OfBatches(Resource):
    queryset = Batch.objects.all()
    serializer_class: type[serializers.BaseSerializer] = ImportSerializer
    lookup_url_kwarg = "batch_id"
    writers = CURATE

    def choices_for(self, batch: Batch, sent: dict[str, Any]) -> dict[str, Any]:
        """Those that are not sent stay as they were."""
        stored = {"columns": batch.columns, "values": batch.values, "accept": set(batch.accepted)}
        sent = stored | sent | {"accept": set(sent.get("accept", batch.accepted))}
        if batch.job and sent != stored:
            raise Refusal(_("This import has begun with other choices. Send the sheet again to change them."))
        return sent

    def map_sheet(self, batch: Batch, choices: dict[str, Any]) -> SheetMapping | None:
        batches.require_idle(batch)
        if not (batches.contents_of(batch).images or batch.sheet_name or batch.sheet_problem):
            raise Refusal(_("The survey found no image and no sheet in this upload."))
        batches.choose(batch=batch, columns=choices["columns"], values=choices["values"])
        batches.accept(batch=batch, keys=choices["accept"])
        return batches.mapping_of(batch)


class Preview(OfBatches):
    @extend_schema(request=MappingSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, batch_id: int) -> Response:
        """What an import would add, change and refuse, and how it reads the sheet. The choices are kept."""
        batch = self.get_object()
        mapping = self.map_sheet(batch, self.choices_for(batch, self.sent(MappingSerializer)))
        plan = batches.plan_of(batch, mapping)
        record_references_seen(self.actor, plan.lines)
        found: dict[str, Any] = {
            "planned": asdict(forecast(plan)),
            **plan.diff_as_json(),
            "fingerprint": plan.fingerprint,
            "refused": [asdict(one) for one in plan.refused],
        }
        if mapping:
            found |= {
                "columns": mapping.columns,
                "values": {
                    name: {one.source: one.target for one in terms.values()}
                    for name, terms in mapping.terms.items()
                },
                "questions": [asdict(one) for one in mapping.questions],
                "unfit": [asdict(one) for one in mapping.unfit],
                "encodings": encodings_of(batch),
                "likely_patient_columns": list(likely_patients(mapping.sheet, mapping.columns)),
                "sizes_without_unit": sizes_without_unit(mapping.sheet, mapping.columns),
            }
        return Response(found)


class ReplaceSheet(OfBatches):
    parser_classes = [MultiPartParser]

    @extend_schema(request=SheetSerializer)
    def put(self, request: Request, batch_id: int) -> Response:
        """Use another sheet with the files that are here. A new `survey` job reads it."""
        batch = self.get_object()
        batches.replace_sheet(batch=batch, actor=self.actor, **self.sent(SheetSerializer))
        return self.show(batch)


class Reopen(OfBatches):
    @extend_schema(request=None)
    def post(self, request: Request, batch_id: int) -> Response:
        """Return to the preview, to accept what was held back. A new `survey` job looks at the files."""
        batch = self.get_object()
        batches.try_again(batch=batch, actor=self.actor)
        return self.show(batch)


class Import(OfBatches, RetrieveAPIView):
    @extend_schema(request=StartSerializer)
    def post(self, request: Request, batch_id: int) -> Response:
        """Import the images and sheet, once the `survey` job is done. A failed import is tried again."""
        batch, sent = self.get_object(), self.sent(StartSerializer)
        shown = sent.pop("fingerprint", None)
        choices = self.choices_for(batch, sent)
        if batch.job is None or batch.job.status in Job.UNSUCCESSFUL:
            mapping = self.map_sheet(batch, choices)
            likely = likely_patients(mapping.sheet, mapping.columns) if mapping else {}
            # A script has nobody to read a warning, and one person in two folds flatters a model.
            if likely and "patient" not in batch.columns:
                text = _("“%(column)s” may hold the patient. Set columns.patient to it, or to an empty text.")
                raise Refusal(text % {"column": next(iter(likely))})
            if mapping:
                mapping.require_answers()
            batches.start_import(
                batch=batch, plan=batches.plan_of(batch, mapping), actor=self.actor, shown=shown
            )
        return self.show(batch)

    def delete(self, request: Request, batch_id: int) -> Response:
        """Discard the files that have not been imported."""
        uploads.abandon(batch=self.get_object(), actor=self.actor)
        return Response(status=204)


class ArchiveImport(OfBatches):
    @extend_schema(request=None)
    def post(self, request: Request, batch_id: int) -> Response:
        """Fill an empty project from the batch's one file, once the `survey` job is done."""
        batch = self.get_object()
        if not batches.contents_of(batch).archives:
            raise Refusal(_("No project archive has been found in this upload."))
        start_archive_import(batch=batch, actor=self.actor)
        return self.show(batch)
