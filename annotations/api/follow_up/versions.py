"""List and name the versions of a project's follow-up."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import FollowUp, FollowUpVersion
from annotations.services.follow_up.summary import held_at
from annotations.services.follow_up.versions import name_version, versioned_by
from oralsite.api.base import Resource
from oralsite.projects.roles import CURATE


class FollowUpVersionSerializer(serializers.ModelSerializer):
    holds = serializers.SerializerMethodField(help_text="Cases and events, among those that you may see.")

    class Meta:
        model = FollowUpVersion
        fields = ["id", "number", "name", "at", "holds"]
        read_only_fields = ["number", "at"]

    def get_holds(self, version: FollowUpVersion) -> dict[str, int]:
        visible = FollowUp.objects.visible_to(self.context["request"].user)
        return held_at(visible.filter(case__project=version.project_id), version.at)


class Versions(Resource, ListAPIView):
    queryset = FollowUpVersion.objects.all()
    serializer_class = FollowUpVersionSerializer
    writers = CURATE

    @extend_schema(responses={201: FollowUpVersionSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Name the follow-up of all sites as it stands now."""
        project = get_object_or_404(versioned_by(self.actor), pk=project_id)
        return self.show(name_version(project=project, name=self.sent()["name"], actor=self.actor), 201)
