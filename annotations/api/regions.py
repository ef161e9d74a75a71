from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.models import Image, Label, Region, RegionKind
from annotations.services.regions.review import RegionClosed
from annotations.services.regions.saving import Conflict, RegionChange, save_region
from annotations.services.regions.stale_changes import Seen, StaleChange
from oralsite.api.base import valid
from oralsite.projects.access import signed_in
from oralsite.projects.roles import DRAW


class RegionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Region
        fields = ["id", "kind", "geometry", "label", "deleted", "version", "author", "vote", "origin"]


class ReviewSeenSerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    tasks = serializers.DictField(child=serializers.CharField(), help_text="Each task's state, by its id.")


class StaleSerializer(serializers.Serializer):
    detail = serializers.CharField()
    image = serializers.IntegerField()
    seen = ReviewSeenSerializer(help_text="To save all the same, send the change again with this.")


class RegionChangeSerializer(serializers.Serializer):
    change_id = serializers.UUIDField()
    base_version = serializers.IntegerField(min_value=0)
    kind = serializers.ChoiceField(RegionKind.choices)
    geometry = serializers.JSONField()
    label = serializers.PrimaryKeyRelatedField(  # type: ignore[assignment]
        queryset=Label.objects.all(), allow_null=True, default=None
    )
    deleted = serializers.BooleanField(default=False)
    made_by = serializers.IntegerField(required=False, help_text="Refuse a draft that is another user's.")
    seen = ReviewSeenSerializer(required=False, help_text="Refuse the change if review has moved on since.")


class RegionList(APIView):
    @extend_schema(responses=RegionSerializer(many=True))
    def get(self, request: Request, image_id: int) -> Response:
        image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
        regions = Region.objects.visible_to(request.user).filter(image=image).present()
        return Response(RegionSerializer(regions, many=True).data)


class RegionDetail(APIView):
    @extend_schema(
        request=RegionChangeSerializer,
        responses={200: RegionSerializer, 409: RegionSerializer, 412: StaleSerializer},
    )
    def put(self, request: Request, image_id: int, region_id: UUID) -> Response:
        """Create, change or delete a region. 409 returns the newer version that someone else saved."""
        image = get_object_or_404(
            Image.objects.visible_to(request.user, DRAW).select_related("project"), pk=image_id
        )
        sent = valid(RegionChangeSerializer(data=request.data))
        if sent.pop("made_by", request.user.pk) != request.user.pk:
            raise PermissionDenied
        seen = sent.pop("seen", None)
        change = RegionChange(**sent, seen=seen and Seen(**seen))
        try:
            region = save_region(image=image, region_id=region_id, change=change, author=signed_in(request))
        except RegionClosed as refusal:
            return Response({"detail": str(refusal)}, status=423)
        except StaleChange as refusal:
            question = {
                "detail": str(refusal),
                "image": image.pk,
                "seen": Seen.now(image, signed_in(request)),
            }
            return Response(StaleSerializer(question).data, status=412)
        except Conflict as conflict:
            return Response(RegionSerializer(conflict.region).data, status=409)
        return Response(RegionSerializer(region).data)
