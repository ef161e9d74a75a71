"""What has happened to an image's regions: for keeping a page current, and for restoring."""

from django.db.models import Max
from django.shortcuts import get_object_or_404
from django.utils.decorators import method_decorator
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.api.regions import RegionSerializer
from annotations.models import Image, Region, RegionRevision
from oralsite.api.base import valid

REVISIONS_PER_PAGE = 30
MAX_ID = 2**63 - 1


class ChangesQuery(serializers.Serializer):
    after = serializers.IntegerField(min_value=0, max_value=MAX_ID, default=0, help_text="The last cursor.")


class ChangesSerializer(serializers.Serializer):
    cursor = serializers.IntegerField()
    regions = RegionSerializer(many=True)


@method_decorator(gzip_page, name="dispatch")
class Changes(APIView):
    @extend_schema(parameters=[ChangesQuery], responses=ChangesSerializer)
    def get(self, request: Request, image_id: int) -> Response:
        """The regions that changed after a cursor, deleted ones too. Without one, all that are present."""
        image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
        query = valid(ChangesQuery(data=request.query_params))
        after = query["after"]
        regions = Region.objects.visible_to(request.user).filter(image=image)
        later = RegionRevision.objects.filter(region__in=regions, pk__gt=after)
        # The cursor is read first: a save that slips in between is sent twice, never missed.
        cursor = later.aggregate(last=Max("pk", default=after))["last"]
        changed = regions.filter(pk__in=later.values("region")) if after else regions.present()
        return Response(ChangesSerializer({"cursor": cursor, "regions": changed}).data)


class RevisionsQuery(serializers.Serializer):
    region = serializers.UUIDField(required=False)
    before = serializers.IntegerField(
        min_value=0, max_value=MAX_ID, default=MAX_ID, help_text="A revision's id."
    )


class RevisionSerializer(serializers.ModelSerializer):
    author = serializers.StringRelatedField()  # type: ignore[var-annotated]
    kind = serializers.CharField(source="region.kind")
    origin = serializers.CharField(source="region.origin")
    current_version = serializers.IntegerField(source="region.version")

    class Meta:
        model = RegionRevision
        fields = [
            "id",
            "region",
            "kind",
            "origin",
            "version",
            "current_version",
            "geometry",
            "label",
            "deleted",
            "author",
            "at",
        ]


class RevisionPageSerializer(serializers.Serializer):
    revisions = RevisionSerializer(many=True)
    more = serializers.BooleanField()


@method_decorator(gzip_page, name="dispatch")
class Revisions(APIView):
    @extend_schema(parameters=[RevisionsQuery], responses=RevisionPageSerializer)
    def get(self, request: Request, image_id: int) -> Response:
        """The revisions of one region or of the whole image, newest first. Restore one by saving it again."""
        image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
        query = valid(RevisionsQuery(data=request.query_params))
        regions = Region.objects.visible_to(request.user).filter(image=image)
        if region_id := query.get("region"):
            regions = regions.filter(pk=region_id)
        revisions = RegionRevision.objects.filter(region__in=regions, pk__lt=query["before"])
        found = list(revisions.select_related("region", "author").order_by("-pk")[: REVISIONS_PER_PAGE + 1])
        page = {"revisions": found[:REVISIONS_PER_PAGE], "more": len(found) > REVISIONS_PER_PAGE}
        return Response(RevisionPageSerializer(page).data)
