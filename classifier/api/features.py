from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.exports import ExportSerializer
from annotations.models import Part
from annotations.models.exports import FEATURE_PARTS
from classifier.models import FeatureSet, SlideFeatures
from classifier.services.features.deletion import start_deletion
from classifier.services.features.exporting import open_slide_file, start_export
from classifier.services.features.listing import latest_of_each_image, stored_sets
from oralsite.api.base import Resource
from oralsite.files.downloads import refusals_as_400
from oralsite.projects.access import signed_in
from oralsite.projects.roles import CURATE


class StoredSetSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    backbone = serializers.CharField()
    pooling = serializers.CharField()
    views = serializers.IntegerField()
    width = serializers.IntegerField(help_text="Features of a tile.")
    size = serializers.IntegerField(help_text="Of a tile, in pixels.")
    microns = serializers.FloatField(help_text="0 where it is not known.")
    slides = serializers.IntegerField()
    tiles = serializers.IntegerField()
    damaged_tiles = serializers.IntegerField()
    bytes = serializers.IntegerField()


class SlideFeaturesSerializer(serializers.ModelSerializer):
    class Meta:
        model = SlideFeatures
        fields = ["image", "side", "tiles", "damaged_tiles"]


class DeletionSerializer(serializers.Serializer):
    job = serializers.IntegerField()


class FeatureExportSerializer(serializers.Serializer):
    layout = serializers.ChoiceField([one.value for one in FEATURE_PARTS], default=Part.TRIDENT.value)
    site = serializers.IntegerField(min_value=1, max_value=2**31, allow_null=True, default=None)


class FeatureSets(Resource, ListAPIView):
    queryset = SlideFeatures.objects.all()
    serializer_class = StoredSetSerializer

    def filter_queryset(self, queryset: Any) -> Any:
        return [one.as_json() for one in stored_sets(queryset)]


class FeatureSetDetail(Resource):
    queryset = FeatureSet.objects.all()
    lookup_url_kwarg = "feature_set_id"
    serializer_class = DeletionSerializer

    @extend_schema(responses={202: DeletionSerializer})
    def delete(self, request: Request, feature_set_id: int) -> Response:
        """A job removes the features. Models stay, and embed their slides again when they need to."""
        return Response({"job": start_deletion(feature_set=self.get_object(), actor=self.actor).pk}, 202)


class Slides(Resource, ListAPIView):
    """Fetch one from /api/features/ID/images/IMAGE.h5."""

    queryset = SlideFeatures.objects.all()
    serializer_class = SlideFeaturesSerializer

    def filter_queryset(self, queryset: Any) -> Any:
        feature_set = get_object_or_404(
            FeatureSet.objects.visible_to(self.actor), pk=self.kwargs["feature_set_id"]
        )
        return latest_of_each_image(queryset.filter(feature_set=feature_set))


class FeatureExports(Resource):
    queryset = FeatureSet.objects.all()
    lookup_url_kwarg = "feature_set_id"
    serializer_class = FeatureExportSerializer
    writers = CURATE

    @extend_schema(responses={201: ExportSerializer})
    def post(self, request: Request, feature_set_id: int) -> Response:
        """When its job is done, fetch it from /api/exports/ID.zip."""
        feature_set, sent = self.get_object(), self.sent()
        site = self.site_in(feature_set.encoder.project, sent["site"])
        export = start_export(
            feature_set=feature_set, layout=Part(sent["layout"]), site=site, actor=self.actor
        )
        return Response(ExportSerializer(export).data, 201)


@require_safe
@never_cache
@refusals_as_400
def slide_file(request: HttpRequest, feature_set_id: int, image_id: int) -> HttpResponseBase:
    slides = SlideFeatures.objects.visible_to(request.user, CURATE)
    slide = get_object_or_404(latest_of_each_image(slides.filter(feature_set=feature_set_id, image=image_id)))
    content, name = open_slide_file(slide=slide, actor=signed_in(request))
    return FileResponse(content, as_attachment=True, filename=name, content_type="application/x-hdf5")
