from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Export, Part
from annotations.services.exporting.exports import delete_export, open_export, start_export
from oralsite.api.base import Resource
from oralsite.projects.access import signed_in
from oralsite.projects.roles import CURATE


class ExportSerializer(serializers.ModelSerializer):
    parts = serializers.ListField(child=serializers.ChoiceField(Part.choices))
    site = serializers.IntegerField(source="site_id", allow_null=True, default=None)

    class Meta:
        model = Export
        fields = ["id", "parts", "site", "job", "size"]
        read_only_fields = ["job", "size"]


class OfExports(Resource):
    queryset = Export.objects.all()
    serializer_class = ExportSerializer
    lookup_url_kwarg = "export_id"
    writers = CURATE


class Exports(OfExports, ListAPIView):
    @extend_schema(responses={201: ExportSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """When its job is done, fetch it from /api/exports/ID.zip."""
        project, sent = self.project, self.sent()
        site = self.site_in(project, sent["site_id"])
        return self.show(
            start_export(project=project, parts=set(sent["parts"]), site=site, actor=self.actor), 201
        )


class ExportDetail(OfExports, RetrieveAPIView):
    def delete(self, request: Request, export_id: int) -> Response:
        delete_export(export=self.get_object(), actor=self.actor)
        return Response(status=204)


@require_safe
@never_cache
def export_file(request: HttpRequest, export_id: int) -> FileResponse:
    export = get_object_or_404(Export.objects.visible_to(request.user), pk=export_id, size__isnull=False)
    try:
        content = open_export(export=export, actor=signed_in(request))
    except FileNotFoundError as error:
        raise Http404 from error
    return FileResponse(content, as_attachment=True, filename=export.download_name)
