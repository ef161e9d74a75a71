"""The outline assist. It stores no region: the workspace saves what the user confirms."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.api.assists import Coordinate
from annotations.geometry.repair import to_geojson
from annotations.imaging.clicks import Click
from annotations.models import Image
from classifier.services.assist.outlines import Method, assisted_outline, prepare_view
from classifier.services.assist.preparing import State
from oralsite.api.base import valid
from oralsite.projects.access import signed_in
from oralsite.projects.roles import DRAW


def corners(meaning: str) -> serializers.ListField:
    return serializers.ListField(
        child=Coordinate(),
        min_length=4,
        max_length=4,
        allow_null=True,
        default=None,
        write_only=True,
        help_text=f"{meaning}, as x and y of two opposite corners.",
    )


class PreparationSerializer(serializers.Serializer):
    view = corners("The part of the image that is in view")
    preparation = serializers.ChoiceField(list(State), read_only=True)
    reason = serializers.CharField(read_only=True, help_text="Why it is unavailable, or waits. Often empty.")


class ClickSerializer(serializers.Serializer):
    x = Coordinate()
    y = Coordinate()
    inside = serializers.BooleanField()


class OutlineSerializer(PreparationSerializer):
    box = corners("A box around the area")
    clicks = serializers.ListField(child=ClickSerializer(), default=list, write_only=True)
    geometry = serializers.JSONField(read_only=True)
    method = serializers.ChoiceField(list(Method), read_only=True)


class Prepare(APIView):
    @extend_schema(request=PreparationSerializer, responses=PreparationSerializer)
    def post(self, request: Request, image_id: int) -> Response:
        """Have a view, or else the whole image, prepared for the outline assist. Ask again to follow it."""
        image = get_object_or_404(Image.objects.visible_to(request.user, DRAW), pk=image_id)
        sent = valid(PreparationSerializer(data=request.data))
        preparation = prepare_view(image=image, view=sent["view"], actor=signed_in(request))
        return Response({"preparation": preparation.state, "reason": preparation.reason})


class AssistedOutline(APIView):
    @extend_schema(request=OutlineSerializer, responses=OutlineSerializer)
    def post(self, request: Request, image_id: int) -> Response:
        """The outline of what was clicked, or lies in a box: by SAM once prepared, until then by GrabCut."""
        image = get_object_or_404(Image.objects.visible_to(request.user, DRAW), pk=image_id)
        sent = valid(OutlineSerializer(data=request.data))
        clicks = [Click(**one) for one in sent.pop("clicks")]
        found = assisted_outline(image=image, clicks=clicks, actor=signed_in(request), **sent)
        return Response(
            {
                "geometry": to_geojson(found.outline),
                "method": found.method,
                "preparation": found.preparation.state,
                "reason": found.preparation.reason,
            }
        )
