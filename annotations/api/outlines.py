"""Importing the outline files of an upload."""

from dataclasses import asdict

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.imports import OfBatches
from annotations.formats.outlines import MAX_CLASS_LENGTH
from annotations.models import Batch
from annotations.services.outlines import outline_jobs
from annotations.services.outlines.importer import OutlineChoices, common_classes
from annotations.services.outlines.plan import OutlinePlan, PlannedFile
from oralsite.refusal import Refusal


class OutlineChoicesSerializer(serializers.Serializer):
    labels = serializers.DictField(
        child=serializers.CharField(max_length=MAX_CLASS_LENGTH, allow_blank=True, allow_null=True),
        default=dict,
        help_text="Each class's label, if not of its own name: empty for none, null to leave its shapes out.",
    )
    images = serializers.DictField(
        child=serializers.CharField(max_length=255), default=dict, help_text="The image's name, by file."
    )
    unrotated = serializers.BooleanField(
        default=False, help_text="The tool showed turned photographs sideways or upside down."
    )


class OutlineFileSerializer(serializers.Serializer):
    name = serializers.CharField()
    shapes = serializers.IntegerField(source="shape_count")
    problems = serializers.SerializerMethodField()

    def get_problems(self, file: PlannedFile) -> list[str]:
        return [file.problem] if file.problem else [match.problem for match in file.unplaced]


class OutlineImportSerializer(serializers.Serializer):
    classes = serializers.DictField(child=serializers.IntegerField(), required=False)
    files = OutlineFileSerializer(many=True, required=False)
    job = serializers.IntegerField(required=False)
    report = serializers.JSONField(required=False)


class OutlineImport(OfBatches):
    serializer_class = OutlineImportSerializer

    def get(self, request: Request, batch_id: int) -> Response:
        """The `classes` and `files` that await import, or else the import's `job` and its `report`."""
        batch = self.get_object()
        if job := outline_jobs.active_or_done_job(batch):
            return Response(self.get_serializer({"job": job.pk, "report": job.result}).data)
        plan = self._plan(batch, {})
        return Response(self.get_serializer({"classes": common_classes(plan), "files": plan.files}).data)

    @extend_schema(request=OutlineChoicesSerializer)
    def post(self, request: Request, batch_id: int) -> Response:
        batch, choices = self.get_object(), OutlineChoices(**self.sent(OutlineChoicesSerializer))
        if job := outline_jobs.active_or_done_job(batch):
            if job.payload["choices"] != asdict(choices):
                raise Refusal(_("These outlines have already been imported with other choices."))
        else:
            _require_fitting(choices, self._plan(batch, choices.images))
            outline_jobs.start_outline_import(batch=batch, choices=choices, actor=self.actor)
        return self.get(request, batch_id)

    def _plan(self, batch: Batch, images: dict[str, str]) -> OutlinePlan:
        if not outline_jobs.is_ready(batch):
            raise Refusal(_("Wait for the survey, and import the upload's images and sheet first."))
        return outline_jobs.plan_of(batch, self.actor, images)


def _require_fitting(choices: OutlineChoices, plan: OutlinePlan) -> None:
    if unknown := choices.labels.keys() - plan.classes.keys():
        raise Refusal(_("No shape has the class “%(name)s”.") % {"name": min(unknown)})
    single = {file.name: file for file in plan.files if file.takes_one_image}
    for name in choices.images:
        if name not in single:
            raise Refusal(_("“%(name)s” is not a file with the outlines of one image.") % {"name": name})
        if unplaced := single[name].unplaced:
            raise Refusal(unplaced[0].problem)
    plan.require_any_placed()
