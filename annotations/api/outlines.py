"""Importing the outline files of an upload, and undoing that."""

from dataclasses import asdict

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations import models
from annotations.api.imports import OfBatches
from annotations.formats.outlines import MAX_CLASS_LENGTH
from annotations.formats.roboflow import Resizing
from annotations.models import Batch
from annotations.services.outlines import outline_jobs, undoing
from annotations.services.outlines.importer import changes_of
from annotations.services.outlines.placing import common_classes
from annotations.services.outlines.plan import OutlinePlan, PlannedFile
from annotations.services.outlines.report import Decision, OutlineChoices
from oralsite.api.base import Resource
from oralsite.projects.roles import CURATE
from oralsite.refusal import Refusal


class OutlineChoicesSerializer(serializers.Serializer):
    labels = serializers.DictField(
        child=serializers.CharField(max_length=MAX_CLASS_LENGTH, allow_blank=True, allow_null=True),
        default=dict,
        help_text="Each class's label, if not of its own name: empty for none, null to leave its shapes out.",
    )
    images = serializers.DictField(
        child=serializers.CharField(max_length=255),
        default=dict,
        help_text="The image's name, by file, or by FILE/NAME for a picture that a file lists.",
    )
    unrotated = serializers.BooleanField(
        default=False, help_text="The tool showed turned photographs sideways or upside down."
    )
    resized = serializers.ChoiceField(
        [way.value for way in Resizing],
        allow_blank=True,
        default="",
        help_text="How the tool brought the pictures to other proportions: `fit` adds bars, `fill` crops.",
    )
    decisions = serializers.DictField(
        child=serializers.ChoiceField([one.value for one in Decision]),
        default=dict,
        help_text="What to do about each of the `changes`, by its `key`.",
    )
    accept = serializers.BooleanField(
        default=False, help_text="Make the other changes, and do not hold them."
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
    changes = serializers.ListField(
        child=serializers.JSONField(), required=False, help_text="To regions that are there already."
    )
    job = serializers.IntegerField(required=False)
    report = serializers.JSONField(required=False)


class OutlineImport(OfBatches):
    serializer_class = OutlineImportSerializer

    def get(self, request: Request, batch_id: int) -> Response:
        """The `classes`, `files` and `changes` that await import, or else its `job` and `report`."""
        batch = self.get_object()
        if job := outline_jobs.active_or_done_job(batch):
            return Response(self.get_serializer({"job": job.pk, "report": job.result}).data)
        plan = self._plan(batch, {})
        changes = [asdict(change.line) for change in changes_of(plan, OutlineChoices())]
        waiting = {"classes": common_classes(plan), "files": plan.files, "changes": changes}
        return Response(self.get_serializer(waiting).data)

    @extend_schema(request=OutlineChoicesSerializer)
    def post(self, request: Request, batch_id: int) -> Response:
        batch, sent = self.get_object(), self.sent(OutlineChoicesSerializer)
        otherwise = Decision.ACCEPT if sent.pop("accept") else Decision.HOLD
        choices = OutlineChoices(**sent, otherwise=otherwise)
        if job := outline_jobs.active_or_done_job(batch):
            if OutlineChoices(**job.payload["choices"]) != choices:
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
    matches = {match.key: match for match in plan.matches}
    for name in choices.images:
        if name not in matches:
            raise Refusal(_("“%(name)s” is not a file with the outlines of one image.") % {"name": name})
        if matches[name].problem:
            raise Refusal(matches[name].problem)
    plan.require_any_placed()


class PastOutlineImportSerializer(serializers.ModelSerializer):
    created_by = serializers.CharField(allow_null=True, help_text="Null for the command line.")

    class Meta:
        model = models.OutlineImport
        fields = ["id", "created_at", "created_by", "batch", "undone_at"]


class PastOutlineImports(Resource, ListAPIView):
    """Those that added or changed a region, the newest first."""

    queryset = models.OutlineImport.objects.select_related("created_by")
    serializer_class = PastOutlineImportSerializer


class OutlineUndoSerializer(serializers.Serializer):
    removed = serializers.IntegerField(help_text="Regions that undoing would remove now.")
    restored = serializers.IntegerField(help_text="Regions that would return to their earlier state.")
    kept = serializers.IntegerField(help_text="Regions that something has built on.")
    job = serializers.IntegerField(allow_null=True, help_text="The last undoing.")


class Undo(Resource):
    queryset = models.OutlineImport.objects.all()
    serializer_class = OutlineUndoSerializer
    lookup_url_kwarg = "outline_import_id"
    writers = CURATE

    def get(self, request: Request, outline_import_id: int) -> Response:
        source = self.get_object()
        job, forecast = undoing.last_undo(source), undoing.forecast_undo(source, self.actor)
        return Response(self.get_serializer({**asdict(forecast), "job": job and job.pk}).data)

    @extend_schema(request=None)
    def post(self, request: Request, outline_import_id: int) -> Response:
        """Undo the import, in a job."""
        undoing.start_undo(source=self.get_object(), actor=self.actor)
        return self.get(request, outline_import_id)
