"""A slide's tissue and its corrections, and the list of slides with their flags."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.pixels import THUMBNAIL_SIZE
from annotations.api.records import ImageList
from annotations.imaging.tissue.drawing import overlay_png
from annotations.models import Image, ImageKind, TissueAction
from annotations.services.regions.labels import label_names
from annotations.services.tissue import corrections, limiting
from annotations.services.tissue.pending import queue_tissue
from annotations.services.tissue.quality_list import SlideFilter, flags_on, in_mm2, listed
from annotations.services.tissue.showing import ShownTissue
from oralsite.api.base import Resource
from oralsite.projects.access import signed_in
from oralsite.refusal import Refusal

SLIDES = Image.objects.filter(kind=ImageKind.HISTOLOGY)
NEEDED = {"add": ["geometry"], "remove": ["geometry"], "restore": ["version", "base_version"]}


class TissueOutlinesSerializer(serializers.Serializer):
    tissue = serializers.JSONField(allow_null=True, help_text="What counts, as a GeoJSON MultiPolygon.")
    added = serializers.JSONField(allow_null=True)
    removed = serializers.JSONField(allow_null=True)
    outside = serializers.JSONField(allow_null=True, help_text="Tissue outside the limit.")


class TissueLimitSerializer(serializers.Serializer):
    labels = serializers.ListField(child=serializers.CharField())
    outdated = serializers.BooleanField(help_text="The regions have changed since.")


class TissueVersionSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    description = serializers.CharField()
    author = serializers.CharField(allow_null=True)
    at = serializers.DateTimeField()


class TissueSerializer(serializers.Serializer):
    version = serializers.IntegerField(help_text="0 until it is first corrected.")
    area_px = serializers.IntegerField(allow_null=True, help_text="Null until tissue is found.")
    area_mm2 = serializers.FloatField(allow_null=True)
    cell = serializers.IntegerField(allow_null=True, help_text="How fine the mask is, in pixels.")
    outlines = TissueOutlinesSerializer()
    corrected = serializers.BooleanField()
    unblinded = serializers.BooleanField()
    limit = TissueLimitSerializer(allow_null=True)
    flags = serializers.ListField(child=serializers.CharField())
    versions = TissueVersionSerializer(many=True)


class TissueChangeSerializer(serializers.Serializer):
    action = serializers.ChoiceField([one for one in TissueAction.values if one != TissueAction.RESET])
    geometry = serializers.JSONField(required=False, help_text="To add or remove.")
    labels = serializers.ListField(child=serializers.IntegerField(), default=list, help_text="To limit.")
    version = serializers.IntegerField(required=False, min_value=0, help_text="To restore. 0 resets.")
    base_version = serializers.IntegerField(required=False, help_text="The newest that you have seen.")

    def validate(self, sent: dict[str, Any]) -> dict[str, Any]:
        if missing := [name for name in NEEDED.get(sent["action"], []) if name not in sent]:
            raise serializers.ValidationError({name: [_("This field is required.")] for name in missing})
        return sent


class SlideSerializer(serializers.ModelSerializer):
    area_px = serializers.IntegerField(allow_null=True)
    area_mm2 = serializers.SerializerMethodField()
    corrected = serializers.BooleanField()
    limited = serializers.BooleanField()
    flags = serializers.SerializerMethodField()

    class Meta:
        model = Image
        fields = ["id", "name", "case", "area_px", "area_mm2", "corrected", "limited", "flags"]

    def get_area_mm2(self, slide: Any) -> float | None:
        return in_mm2(slide.area_px, slide)

    def get_flags(self, slide: Image) -> list[str]:
        return flags_on(slide)


class LimitManySerializer(serializers.Serializer):
    images = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        max_length=10_000,
        help_text="Without it, all slides.",
    )
    labels = serializers.ListField(child=serializers.IntegerField(), default=list)
    lift = serializers.BooleanField(default=False, help_text="Remove their limits instead.")


class TissueJobSerializer(serializers.Serializer):
    job = serializers.IntegerField(allow_null=True)


class TissueDetail(Resource):
    queryset = SLIDES
    serializer_class = TissueSerializer
    lookup_url_kwarg = "image_id"
    writers = corrections.CORRECT

    def get(self, request: Request, image_id: int) -> Response:
        return Response(ShownTissue(self.get_object(), self.actor).as_json())

    @extend_schema(request=TissueChangeSerializer, responses={200: TissueSerializer, 409: TissueSerializer})
    def post(self, request: Request, image_id: int) -> Response:
        """Correct it. 409 refuses to restore over a newer version, and returns that."""
        image, status = self.get_object(), 200
        try:
            self._change(image, self.sent(TissueChangeSerializer))
        except corrections.Overtaken:
            status = 409
        return Response(ShownTissue(image, self.actor).as_json(), status)

    def _change(self, image: Image, sent: dict[str, Any]) -> None:
        action, author = sent["action"], self.actor
        if action == TissueAction.LIMIT:
            corrections.limit_tissue(
                image=image, labels=label_names(image.project, sent["labels"]), author=author
            )
        elif action == TissueAction.UNLIMIT:
            corrections.remove_limit(image=image, author=author)
        elif action == TissueAction.RESTORE:
            versions = {name: sent[name] for name in NEEDED[action]}
            corrections.restore_tissue(image=image, author=author, **versions)
        else:
            add = action == TissueAction.ADD
            corrections.draw_tissue(image=image, geometry=sent["geometry"], add=add, author=author)


class Slides(ImageList):
    queryset = SLIDES
    serializer_class = SlideSerializer
    filterset_class = SlideFilter

    def get_queryset(self) -> QuerySet[Image]:
        return listed(super().get_queryset())


class FindTissue(Resource):
    queryset = SLIDES
    serializer_class = TissueJobSerializer
    writers = corrections.CORRECT

    @extend_schema(request=None)
    def post(self, request: Request, project_id: int) -> Response:
        """Find tissue wherever it is missing. `job` is null if it is missing nowhere."""
        job = queue_tissue(self.project, self.actor)
        return Response({"job": job and job.pk})


class LimitMany(Resource):
    queryset = SLIDES
    serializer_class = TissueJobSerializer
    writers = limiting.LIMIT_MANY

    @extend_schema(request=LimitManySerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Limit slides to their drawn regions, of these labels or of all. Slides with none stay whole."""
        slides, project, sent = self.get_queryset(), self.project, self.sent(LimitManySerializer)
        if "images" in sent:
            if set(sent["images"]) - set(slides.values_list("pk", flat=True)):
                raise Refusal(_("One of these images is not a slide of this project."))
            slides = slides.filter(pk__in=sent["images"])
        if sent["lift"]:
            job = limiting.start_lifting(project=project, slides=slides, actor=self.actor)
        else:
            labels = label_names(project, sent["labels"])
            job = limiting.start_limiting(project=project, slides=slides, labels=labels, actor=self.actor)
        return Response({"job": job.pk})


@require_safe
def overlay(request: HttpRequest, image_id: int) -> HttpResponse:
    """To lay over the thumbnail."""
    image = get_object_or_404(SLIDES.visible_to(request.user), pk=image_id)
    if not (mask := ShownTissue(image, signed_in(request)).mask):
        raise Http404
    return HttpResponse(overlay_png(mask, THUMBNAIL_SIZE), "image/png", headers={"Cache-Control": "no-cache"})
