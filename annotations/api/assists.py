"""Proposals for the assisted tools. They store nothing: the workspace saves what the user confirms."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.geometry.border_cutouts import Row, Side, border_cutouts
from annotations.geometry.cutouts import MIN_CUTOUT, require_fit
from annotations.geometry.patches import MAX_PLACES, PatchRule, patch_corners
from annotations.geometry.repair import MAX_COORDINATE, from_geojson, repair, to_geojson
from annotations.imaging.epithelial_side import propose_side
from annotations.models import Image
from annotations.storage import picture_of
from oralsite.api.base import valid
from oralsite.projects.roles import DRAW
from oralsite.refusal import Refusal

MAX_LINE_POINTS = 10_000
MAX_OUTLINES = 200


class Coordinate(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not abs(value) < MAX_COORDINATE:
            self.fail("invalid")
        return value


def coordinates(count: int) -> serializers.ListField:
    return serializers.ListField(child=Coordinate(), min_length=count, max_length=count)


class BorderSerializer(serializers.Serializer):
    line = serializers.ListField(child=coordinates(2), max_length=MAX_LINE_POINTS, write_only=True)
    size = serializers.IntegerField(min_value=MIN_CUTOUT, write_only=True)
    spacing = serializers.IntegerField(min_value=25, max_value=400, default=Row.spacing, write_only=True)
    depth = serializers.IntegerField(min_value=55, max_value=95, default=Row.depth, write_only=True)
    side = serializers.ChoiceField(list(Side), allow_null=True, default=None, help_text="Null: by the stain.")
    cutouts = serializers.ListField(child=serializers.JSONField(), read_only=True)


class PatchesSerializer(serializers.Serializer):
    outlines = serializers.ListField(child=serializers.JSONField(), max_length=MAX_OUTLINES, write_only=True)
    size = serializers.IntegerField(min_value=1, max_value=int(MAX_COORDINATE), write_only=True)
    stride = serializers.IntegerField(min_value=1, max_value=1000, write_only=True)
    share = serializers.IntegerField(min_value=1, max_value=100, write_only=True)
    corners = serializers.JSONField(read_only=True, help_text="For each outline, its patches' top lefts.")


class BorderCutouts(APIView):
    @extend_schema(request=BorderSerializer, responses=BorderSerializer)
    def post(self, request: Request, image_id: int) -> Response:
        """Cutouts along a traced basal border."""
        image = get_object_or_404(Image.objects.visible_to(request.user, DRAW), pk=image_id)
        sent = valid(BorderSerializer(data=request.data))
        line, side, row = sent.pop("line"), sent.pop("side"), Row(**sent)
        require_fit(row.size, image.width, image.height)
        side = Side(side) if side else propose_side(picture_of(image), line, row.size)
        cutouts = border_cutouts(line, side, row, image.width, image.height)
        return Response({"side": side, "cutouts": [to_geojson(cutout) for cutout in cutouts]})


class Patches(APIView):
    @extend_schema(request=PatchesSerializer, responses=PatchesSerializer)
    def post(self, request: Request, image_id: int) -> Response:
        """The patches that training would take from these polygons, repaired as saving repairs them."""
        image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
        sent = valid(PatchesSerializer(data=request.data))
        outlines, rule, frame = sent.pop("outlines"), PatchRule(**sent), (image.width, image.height)
        corners = []
        for outline in outlines:
            corners.append(patch_corners(repair(from_geojson(outline), *frame), rule, *frame))
            if sum(map(len, corners)) > MAX_PLACES:
                raise Refusal(_("There are too many patches to show. Choose a larger patch size or stride."))
        return Response({"corners": corners})
