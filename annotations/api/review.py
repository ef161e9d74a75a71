"""Submitting work on an image, and the reviewer's answer."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.models import Image, Task
from annotations.models.review import MAX_COMMENT_LENGTH, SHOWN_STATES, Pause
from annotations.services.regions import review
from oralsite.api.base import valid
from oralsite.projects.access import signed_in
from oralsite.projects.roles import DRAW, REVIEW


class TaskSerializer(serializers.ModelSerializer):
    """Of a task that was read `with_pause`."""

    state = serializers.ChoiceField(SHOWN_STATES, source="shown_state", read_only=True)
    pause = serializers.ChoiceField(Pause.choices, allow_blank=True, read_only=True)

    class Meta:
        model = Task
        fields = ["id", "image", "annotator", "number", "state", "pause", "note"]


class SeenRegionSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    version = serializers.IntegerField(min_value=0)


class SeenSerializer(serializers.Serializer):
    seen = SeenRegionSerializer(many=True, help_text="The regions that the reviewer has before them.")


class NoteSerializer(serializers.Serializer):
    note = serializers.CharField(allow_blank=True, default="", max_length=MAX_COMMENT_LENGTH)


class ImageTasks(APIView):
    @extend_schema(responses=TaskSerializer(many=True))
    def get(self, request: Request, image_id: int) -> Response:
        image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
        tasks = Task.objects.visible_to(request.user).filter(image=image).with_pause()
        return Response(TaskSerializer(tasks, many=True).data)


class Submit(APIView):
    @extend_schema(request=None, responses=TaskSerializer)
    def post(self, request: Request, image_id: int) -> Response:
        """Hand in your work on this image."""
        image = get_object_or_404(Image.objects.visible_to(request.user, DRAW), pk=image_id)
        return _shown(review.submit(image=image, annotator=signed_in(request)))


class TakeBack(APIView):
    @extend_schema(request=None, responses=TaskSerializer)
    def post(self, request: Request, task_id: int) -> Response:
        """Reopen your own submitted work."""
        user = signed_in(request)
        task = get_object_or_404(Task.objects.visible_to(user, DRAW), pk=task_id, annotator=user)
        review.take_back(task=task)
        return _shown(task)


class SendBack(APIView):
    @extend_schema(request=NoteSerializer, responses=TaskSerializer)
    def post(self, request: Request, task_id: int) -> Response:
        """Return submitted work. It needs a note or an open comment."""
        task = get_object_or_404(Task.objects.visible_to(request.user, REVIEW), pk=task_id)
        sent = valid(NoteSerializer(data=request.data))
        review.send_back(task=task, note=sent["note"], reviewer=signed_in(request))
        return _shown(task)


class Approve(APIView):
    @extend_schema(request=SeenSerializer, responses=TaskSerializer)
    def post(self, request: Request, task_id: int) -> Response:
        """Approve submitted work, with your corrections to it."""
        task = get_object_or_404(Task.objects.visible_to(request.user, REVIEW), pk=task_id)
        review.approve(task=task, seen=_seen(request), reviewer=signed_in(request))
        return _shown(task)


class ApproveUnqueued(APIView):
    @extend_schema(request=SeenSerializer, responses=SeenSerializer)
    def post(self, request: Request, image_id: int) -> Response:
        """Approve the image's regions that are in nobody's queue."""
        image = get_object_or_404(Image.objects.visible_to(request.user, REVIEW), pk=image_id)
        review.approve_unqueued(image=image, seen=_seen(request), reviewer=signed_in(request))
        return Response(SeenSerializer({"seen": image.regions.present().approved()}).data)


def _shown(task: Task) -> Response:
    return Response(TaskSerializer(Task.objects.with_pause().get(pk=task.pk)).data)


def _seen(request: Request) -> dict[UUID, int]:
    sent = valid(SeenSerializer(data=request.data))
    return {region["id"]: region["version"] for region in sent["seen"]}
