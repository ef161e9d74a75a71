"""A study's design, its life, and its raters."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import ImageKind
from oralsite.api.base import Resource
from oralsite.api.fields import names
from oralsite.projects.models import Project, User
from raters.models import Study
from raters.services.closing.close import close_study
from raters.services.design import drafts, enrolment
from raters.services.design.checklists import parse_checklist
from raters.services.design.opening import open_study
from raters.services.reading.progress import progress_of


class SelectionSerializer(serializers.Serializer):
    sites = serializers.ListField(child=serializers.IntegerField(), required=False)
    references = names(required=False)
    kind = serializers.ChoiceField(ImageKind.choices, allow_blank=True, required=False)
    locked_by = serializers.IntegerField(allow_null=True, required=False, min_value=1, max_value=2**31)
    size = serializers.IntegerField(min_value=1, allow_null=True, required=False)
    seed = serializers.IntegerField(min_value=0, required=False)


class StudySerializer(serializers.ModelSerializer):
    selection = SelectionSerializer(required=False)
    scale, positive, checklist = names(required=False), names(required=False), names(required=False)
    reference_positive = names(
        required=False, help_text="The positive reference grades, for a form with grades of its own."
    )
    clinical = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="The names of built-in fields, or of the project's own.",
    )
    model = serializers.IntegerField(source="model_id", allow_null=True, required=False)
    raters = serializers.ListField(
        child=serializers.IntegerField(), write_only=True, required=False, help_text="User ids."
    )

    class Meta:
        model = Study
        exclude = ["reference_scale", "follows_operating_point", "keeps_model_sides"]
        read_only_fields = [
            *("project", "state", "flow", "models_tried", "traits_frozen_at", "erased_patients"),
            *("opened_at", "closed_at"),
        ]


class RoundProgressSerializer(serializers.Serializer):
    round = serializers.IntegerField(source="round.number")
    done, total = serializers.IntegerField(), serializers.IntegerField()
    due, made, missing = (serializers.IntegerField(help_text="In reads.") for _each in range(3))
    waits_until = serializers.DateTimeField(allow_null=True)


class RaterSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="rater.pk", read_only=True)
    user = serializers.IntegerField(source="rater.user_id", allow_null=True)
    name = serializers.CharField(source="rater", read_only=True)
    withdrawn_at = serializers.DateTimeField(source="rater.withdrawn_at", read_only=True, allow_null=True)
    unblinded = serializers.BooleanField(read_only=True)
    missing = serializers.IntegerField(read_only=True, help_text="Reads due, less reads made.")
    rounds = RoundProgressSerializer(many=True, read_only=True)


def _member(project: Project, pk: int | None) -> User:
    return get_object_or_404(User, memberships__project=project, pk=pk)


def design_in(project: Project, sent: dict[str, Any]) -> dict[str, Any]:
    if "model_id" in sent:
        pk = sent.pop("model_id")
        sent["model"] = None if pk is None else get_object_or_404(project.predictors, pk=pk)
    if "raters" in sent:
        sent["raters"] = [_member(project, pk) for pk in dict.fromkeys(sent["raters"])]
    if "checklist" in sent:
        sent["checklist"] = parse_checklist("\n".join(sent["checklist"]))
    return sent


class OfStudies(Resource):
    queryset = Study.objects.all()
    serializer_class: type[serializers.BaseSerializer] = StudySerializer
    lookup_url_kwarg = "study_id"


class Studies(OfStudies, ListAPIView):
    filterset_fields = ["state"]

    @extend_schema(responses={201: StudySerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Draft a study."""
        project = self.project
        return self.show(
            drafts.draft_study(project=project, actor=self.actor, **design_in(project, self.sent())), 201
        )


class StudyDetail(OfStudies, RetrieveAPIView):
    def patch(self, request: Request, study_id: int) -> Response:
        """Revise a draft. What is not named stays, inside `selection` too."""
        study = self.get_object()
        design = design_in(study.project, self.sent(partial=True))
        design["selection"] = study.selection | design.get("selection", {})
        drafts.revise_draft(study=study, **design)
        return self.show(study)

    def delete(self, request: Request, study_id: int) -> Response:
        drafts.delete_draft(study=self.get_object(), actor=self.actor)
        return Response(status=204)


class Open(OfStudies):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: int) -> Response:
        open_study(study=(study := self.get_object()), actor=self.actor)
        return self.show(study)


class Close(OfStudies):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: int) -> Response:
        close_study(study=(study := self.get_object()), actor=self.actor)
        return self.show(study)


class Raters(OfStudies):
    pagination_class = None

    @extend_schema(responses=RaterSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """Each rater's progress, without their answers."""
        return Response(RaterSerializer(progress_of(self.get_object()), many=True).data)

    @extend_schema(request=RaterSerializer, responses=RaterSerializer(many=True))
    def post(self, request: Request, study_id: int) -> Response:
        """Add a rater to an open study."""
        study = self.get_object()
        user = _member(study.project, self.sent(RaterSerializer)["rater"]["user_id"])
        enrolment.add_rater(study=study, user=user, actor=self.actor)
        return self.get(request, study_id)


class Withdraw(OfStudies):
    def delete(self, request: Request, study_id: int, rater_id: int) -> Response:
        """Withdraw a rater. Their reads stay."""
        enrolment.withdraw_rater(
            rater=get_object_or_404(self.get_object().raters, pk=rater_id), actor=self.actor
        )
        return Response(status=204)
