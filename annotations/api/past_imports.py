"""Earlier imports of images and sheets: what each changed, and undoing it."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Import
from annotations.services.importing.past_changes import added_by, changes_by, line_of, record_references_seen
from annotations.services.importing.undo import plan_undo, reversal_as_json, start_undo
from oralsite.api.base import Resource
from oralsite.projects.access import signed_in
from oralsite.projects.roles import CURATE


class PastImportSerializer(serializers.ModelSerializer):
    class Meta:
        model = Import
        fields = ["id", "at", "author", "site", "batch", "undoing", "undone_at", "undone_by"]


class PastChangesSerializer(PastImportSerializer):
    added = serializers.SerializerMethodField()
    changes = serializers.SerializerMethodField()

    class Meta(PastImportSerializer.Meta):
        fields = [*PastImportSerializer.Meta.fields, "added", "changes"]

    def get_added(self, source: Import) -> dict[str, int]:
        return added_by(source, signed_in(self.context["request"]))

    def get_changes(self, source: Import) -> list[dict[str, Any]]:
        viewer = signed_in(self.context["request"])
        lines = {change: line_of(change) for change in changes_by(source, viewer)}
        record_references_seen(viewer, lines.values())
        return [line.as_json() | {"undone": change.undone} for change, line in lines.items()]


class OfImports(Resource):
    queryset = Import.objects.exclude(at=None).order_by("-pk")
    serializer_class: type[serializers.BaseSerializer] = PastImportSerializer
    lookup_url_kwarg = "import_id"
    writers = CURATE


class PastImports(OfImports, ListAPIView):
    """The imports that wrote something, newest first."""


class PastImport(OfImports, RetrieveAPIView):
    """What an import added, and each value that it changed."""

    serializer_class = PastChangesSerializer


class Undo(OfImports):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, import_id: int) -> Response:
        """What undoing would remove and put back, and what would stay because something has built on it."""
        reversal = plan_undo(self.get_object())
        record_references_seen(self.actor, reversal.changes)
        return Response(reversal_as_json(reversal))

    @extend_schema(request=None)
    def post(self, request: Request, import_id: int) -> Response:
        """Undo the import, in the job `undoing`."""
        source = self.get_object()
        start_undo(source=source, actor=self.actor)
        return self.show(source)
