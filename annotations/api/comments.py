"""Comments pinned to an image's regions. Every route answers with all of the image's comments."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.models import Comment, Image, Region
from annotations.services.regions.comments import add_comment, set_resolved
from oralsite.api.base import valid
from oralsite.projects.access import signed_in
from oralsite.projects.roles import DRAW


class CommentSerializer(serializers.ModelSerializer):
    author = serializers.StringRelatedField()  # type: ignore[var-annotated]

    class Meta:
        model = Comment
        fields = ["id", "region", "author", "text", "resolved", "at"]


class TextSerializer(serializers.Serializer):
    text = serializers.CharField(allow_blank=True)


class ResolvedSerializer(serializers.Serializer):
    resolved = serializers.BooleanField()


class CommentList(APIView):
    @extend_schema(operation_id="image_comments", responses=CommentSerializer(many=True))
    def get(self, request: Request, image_id: int) -> Response:
        get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
        return _comments(request, image_id)


class Thread(APIView):
    @extend_schema(request=TextSerializer, responses=CommentSerializer(many=True))
    def post(self, request: Request, image_id: int, region_id: UUID) -> Response:
        """Pin a comment to a region."""
        region, sent = _region(request, image_id, region_id), valid(TextSerializer(data=request.data))
        add_comment(region=region, text=sent["text"], author=signed_in(request))
        return _comments(request, image_id)

    @extend_schema(request=ResolvedSerializer, responses=CommentSerializer(many=True))
    def put(self, request: Request, image_id: int, region_id: UUID) -> Response:
        """Resolve or reopen a region's comments."""
        region, sent = _region(request, image_id, region_id), valid(ResolvedSerializer(data=request.data))
        set_resolved(region=region, resolved=sent["resolved"], actor=signed_in(request))
        return _comments(request, image_id)


def _region(request: Request, image_id: int, region_id: UUID) -> Region:
    return get_object_or_404(Region.objects.visible_to(request.user, DRAW), image=image_id, pk=region_id)


def _comments(request: Request, image_id: int) -> Response:
    comments = Comment.objects.visible_to(request.user).filter(region__image=image_id)
    return Response(CommentSerializer(comments.select_related("author"), many=True).data)
