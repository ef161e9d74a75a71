"""Projects, their people, and their jobs."""

from django.http import Http404
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from oralsite.api.base import Resource
from oralsite.api.fields import names
from oralsite.deleting import delete_project
from oralsite.jobs.models import Job
from oralsite.jobs.services import cancel
from oralsite.projects.models import Invitation, Membership, Project
from oralsite.projects.roles import SEE_CASES, Role
from oralsite.projects.scales import Scale
from oralsite.projects.services import invitations, members
from oralsite.projects.services.projects import create_project, rename_project


class ProjectSerializer(serializers.ModelSerializer):
    scale, positive = names(), names()

    class Meta:
        model = Project
        fields = ["id", "name", "scale", "positive", "synthetic", "require_totp", "created_at"]
        read_only_fields = ["synthetic", "require_totp"]


class Projects(Resource, ListAPIView):
    queryset = Project.objects.all()
    serializer_class = ProjectSerializer
    readers = SEE_CASES
    filterset_fields = ["name"]

    @extend_schema(responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        if not self.actor.can_create_projects:
            raise Http404
        sent = self.sent()
        scale = Scale.parse(",".join(sent["scale"]), ",".join(sent["positive"]))
        return self.show(create_project(name=sent["name"], scale=scale, lead=self.actor), 201)


class ProjectNameSerializer(serializers.Serializer):
    name = serializers.CharField()


class ProjectDetail(Resource, RetrieveAPIView):
    queryset = Project.objects.all()
    serializer_class = ProjectSerializer
    lookup_url_kwarg = "project_id"
    readers = SEE_CASES

    @extend_schema(request=ProjectNameSerializer)
    def patch(self, request: Request, project_id: int) -> Response:
        """Rename it."""
        project = self.get_object()
        rename_project(project=project, name=self.sent(ProjectNameSerializer)["name"], actor=self.actor)
        return self.show(project)

    @extend_schema(parameters=[OpenApiParameter("name", str, required=True)])
    def delete(self, request: Request, project_id: int) -> Response:
        """Delete it for good. Its name confirms it."""
        delete_project(project=self.get_object(), typed=request.GET.get("name", ""), actor=self.actor)
        return Response(status=204)


class GrantSerializer(serializers.Serializer):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.choices))
    site = serializers.IntegerField(source="site_id", allow_null=True, default=None)


class MemberSerializer(GrantSerializer):
    site = serializers.IntegerField(source="site_id", allow_null=True, help_text="Null for all sites.")
    id = serializers.IntegerField(read_only=True)
    user = serializers.IntegerField(source="user_id", read_only=True)
    name = serializers.CharField(source="user.name", read_only=True)


class InvitationSerializer(GrantSerializer):
    id = serializers.IntegerField(read_only=True)
    note = serializers.CharField(max_length=150, allow_blank=True, default="")
    expires_at = serializers.DateTimeField(read_only=True)


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.CharField(read_only=True, help_text="Shown only this once.")


class Members(Resource, ListAPIView):
    queryset = Membership.objects.select_related("user").order_by("pk")
    serializer_class = MemberSerializer


class Member(Resource):
    queryset = Membership.objects.all()
    serializer_class = MemberSerializer
    lookup_url_kwarg = "membership_id"

    def put(self, request: Request, membership_id: int) -> Response:
        member, sent = self.get_object(), self.sent()
        site = self.site_in(member.project, sent["site_id"])
        return self.show(
            members.set_member(
                project=member.project, user=member.user, roles=sent["roles"], site=site, actor=self.actor
            )
        )

    def delete(self, request: Request, membership_id: int) -> Response:
        members.remove_member(membership=self.get_object(), actor=self.actor)
        return Response(status=204)


class Invitations(Resource, ListAPIView):
    queryset = Invitation.objects.order_by("pk")
    serializer_class = InvitationSerializer

    @extend_schema(responses={201: NewInvitationSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project, sent = self.project, self.sent()
        token = invitations.invite(
            project=project,
            roles=sent["roles"],
            site=self.site_in(project, sent["site_id"]),
            note=sent["note"],
            actor=self.actor,
        )
        link = request.build_absolute_uri(reverse("join", args=[token]))
        made = self.get_serializer(invitations.open_invitation(token)).data
        return Response(made | {"link": link}, status=201)


class InvitationDetail(Resource):
    queryset = Invitation.objects.all()
    serializer_class = InvitationSerializer
    lookup_url_kwarg = "invitation_id"

    def delete(self, request: Request, invitation_id: int) -> Response:
        invitations.withdraw(invitation=self.get_object(), actor=self.actor)
        return Response(status=204)


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "kind", "parent", "status", "progress", "error", "created_at", "finished_at"]


class Jobs(Resource, ListAPIView):
    queryset = Job.objects.order_by("-pk")
    serializer_class = JobSerializer
    filterset_fields = ["status", "kind"]


class JobDetail(Resource, RetrieveAPIView):
    queryset = Job.objects.all()
    serializer_class = JobSerializer
    lookup_url_kwarg = "job_id"

    @extend_schema(responses={200: JobSerializer})
    def delete(self, request: Request, job_id: int) -> Response:
        """Cancel it."""
        cancel(job := self.get_object())
        return self.show(job)
