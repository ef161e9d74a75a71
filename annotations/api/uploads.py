from io import BytesIO
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.api.imports import OfBatches
from annotations.models import Batch, ImageKind, Upload
from annotations.services.importing.contents import MAX_NAME_LENGTH
from annotations.services.importing.uploads import CHUNK_BYTES, MAX_FILES, open_batch, receive_chunk
from oralsite.api.base import valid
from oralsite.refusal import Refusal

MAX_LISTING_BYTES = MAX_FILES * 600


class UploadSerializer(serializers.ModelSerializer):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH, trim_whitespace=False)
    modified = serializers.IntegerField(
        write_only=True, required=False, help_text="The file's date. With it, announcing again resumes."
    )

    class Meta:
        model = Upload
        fields = ["id", "name", "size", "modified", "received"]
        read_only_fields = ["received"]


class BatchSerializer(serializers.ModelSerializer):
    kind = serializers.ChoiceField(ImageKind.choices)
    site = serializers.IntegerField(source="site_id", required=False, allow_null=True)
    uploads = UploadSerializer(many=True)
    chunk_bytes = serializers.IntegerField(default=CHUNK_BYTES, read_only=True)

    class Meta:
        model = Batch
        fields = ["id", "kind", "site", "uploads", "chunk_bytes"]


class BatchList(OfBatches, ListAPIView):
    queryset = Batch.objects.select_related("job").defer("contents").order_by("-pk")

    @extend_schema(request=BatchSerializer, responses={201: BatchSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Announce the files that are about to be sent."""
        project, sent = self.project, valid(BatchSerializer(data=_listing(request)))
        announced = sent["uploads"]
        batch = open_batch(
            project=project,
            kind=sent["kind"],
            site=self.site_in(project, sent.get("site_id") or None),
            sizes={upload["name"]: upload["size"] for upload in announced},
            modified={upload["name"]: upload["modified"] for upload in announced if "modified" in upload},
            actor=self.actor,
        )
        return Response(BatchSerializer(batch).data, status=201)


class UploadChunk(APIView):
    @extend_schema(request={"application/octet-stream": OpenApiTypes.BINARY}, responses=UploadSerializer)
    def put(self, request: Request, upload_id: int, offset: int) -> Response:
        """Send the next chunk. `received` says where to go on from."""
        upload = get_object_or_404(Upload.objects.visible_to(request.user), pk=upload_id)
        receive_chunk(upload=upload, offset=offset, chunk=request.read(CHUNK_BYTES))
        return Response(UploadSerializer(upload).data)


def _listing(request: Request) -> Any:
    """Thousands of names exceed Django's limit on a request, which stays as it is for other routes."""
    body = request.read(MAX_LISTING_BYTES + 1)
    if len(body) > MAX_LISTING_BYTES:
        raise Refusal(_("Choose between 1 and %(most)d files.") % {"most": MAX_FILES})
    return JSONParser().parse(BytesIO(body))
