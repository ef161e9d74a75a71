"""Who annotates what, across a project."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.review import TaskSerializer
from annotations.models import Image, Region, Task
from annotations.models.review import SHOWN_STATES
from annotations.services.regions.review import approve_imported
from annotations.services.regions.tasks import assign, reassign, withdraw
from oralsite.api.base import Resource
from oralsite.api.fields import each_or_404, ids
from oralsite.projects.models import User
from oralsite.projects.roles import REVIEW


class TaskFilter(django_filters.FilterSet):
    annotator = django_filters.NumberFilter(min_value=0, max_value=2**31)
    site = django_filters.NumberFilter("image__case__patient__site", min_value=0, max_value=2**31)
    state = django_filters.ChoiceFilter("shown_state", choices=SHOWN_STATES)


class AssignSerializer(serializers.Serializer):
    annotators = ids(help_text="User ids.")
    images = ids(required=False, help_text="Left out, all. Excluded cases get no tasks.")
    each_to = serializers.IntegerField(min_value=1, default=1, help_text="People for each image.")


class TasksSerializer(serializers.Serializer):
    tasks = ids()


class MoveSerializer(TasksSerializer):
    annotators = ids(help_text="User ids.")


class SharedSerializer(serializers.Serializer):
    assigned = serializers.IntegerField()
    short = serializers.IntegerField(help_text="Left over, since too few of the people could take them.")


class CountSerializer(serializers.Serializer):
    count = serializers.IntegerField()


class OfTasks(Resource):
    queryset = Task.objects.order_by("annotator", "number")
    serializer_class = TaskSerializer

    def people(self, sent: dict[str, Any]) -> list[User]:
        return list(each_or_404(User.objects.filter(memberships__project=self.project), sent["annotators"]))


class Tasks(OfTasks, ListAPIView):
    queryset = OfTasks.queryset.with_pause()
    filterset_class = TaskFilter

    @extend_schema(request=AssignSerializer, responses=SharedSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Share images out. Those who already have an image count, so a repeat adds nothing."""
        project, sent = self.project, self.sent(AssignSerializer)
        images: QuerySet[Image] = project.images.all()
        if "images" in sent:
            images = each_or_404(images, sent["images"])
        shared = assign(
            project=project,
            images=images,
            annotators=self.people(sent),
            each_to=sent["each_to"],
            actor=self.actor,
        )
        return Response(SharedSerializer(shared).data)


class Move(OfTasks):
    @extend_schema(request=MoveSerializer, responses=SharedSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Give unfinished tasks to other people."""
        project, sent = self.project, self.sent(MoveSerializer)
        tasks: Any = each_or_404(self.get_queryset(), sent["tasks"])
        shared = reassign(project=project, tasks=tasks, annotators=self.people(sent), actor=self.actor)
        return Response(SharedSerializer(shared).data)


class Withdraw(OfTasks):
    @extend_schema(request=TasksSerializer, responses=CountSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Take unfinished tasks out of their queues. What was drawn stays."""
        tasks: Any = each_or_404(self.get_queryset(), self.sent(TasksSerializer)["tasks"])
        return Response({"count": withdraw(project=self.project, tasks=tasks, actor=self.actor)})


class ApproveImported(Resource):
    queryset = Region.objects.all()
    writers = REVIEW

    @extend_schema(request=None, responses=CountSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Approve every imported region that has no author here."""
        return Response({"count": approve_imported(project=self.project, reviewer=self.actor)})
