from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.geometry.repair import to_geojson
from annotations.models import Image
from annotations.services.regions.agreement import (
    LabelAgreement,
    Pair,
    adopt_majority,
    agreement_on,
    regardless_of_label,
)
from oralsite.projects.access import signed_in
from oralsite.projects.roles import REVIEW


class OverlapSerializer(serializers.Serializer):
    dice = serializers.FloatField(source="overlap.dice", allow_null=True)
    iou = serializers.FloatField(source="overlap.iou", allow_null=True)


class AnyLabelSerializer(OverlapSerializer):
    differently_labelled = serializers.FloatField(allow_null=True, help_text="A share of what both outlined.")


class PairSerializer(OverlapSerializer):
    first = serializers.IntegerField(source="first.pk")
    second = serializers.IntegerField(source="second.pk")
    any_label = serializers.SerializerMethodField(help_text="All their polygons, whatever the label.")

    @extend_schema_field(AnyLabelSerializer)
    def get_any_label(self, pair: Pair) -> dict[str, Any]:
        return AnyLabelSerializer(self.context["any_label"][pair.first, pair.second]).data


class LabelAgreementSerializer(serializers.Serializer):
    label_name = serializers.CharField(source="label.name", allow_null=True)
    outlines = serializers.SerializerMethodField()
    pairs = PairSerializer(many=True)
    majority = serializers.SerializerMethodField()

    def get_outlines(self, agreement: LabelAgreement) -> list[dict[str, Any]]:
        return [
            {"author": person.pk, "name": str(person), "geometry": to_geojson(outline) if outline else None}
            for person, outline in agreement.outlines.items()
        ]

    def get_majority(self, agreement: LabelAgreement) -> list[dict[str, Any]]:
        return [to_geojson(part) for part in agreement.majority]


class Agreement(APIView):
    @extend_schema(responses=LabelAgreementSerializer(many=True))
    def get(self, request: Request, image_id: int) -> Response:
        """For each label: everyone's outline, Dice and IoU for each pair, and the majority outline."""
        image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
        labels = agreement_on(image, signed_in(request))
        context = {"any_label": regardless_of_label(labels)}
        return Response(LabelAgreementSerializer(labels, many=True, context=context).data)

    @extend_schema(request=None, responses=LabelAgreementSerializer(many=True))
    def post(self, request: Request, image_id: int) -> Response:
        """Adopt the majority outlines."""
        image = get_object_or_404(Image.objects.visible_to(request.user, REVIEW), pk=image_id)
        adopt_majority(image=image, reviewer=signed_in(request))
        return self.get(request, image_id)
