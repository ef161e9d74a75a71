"""A rater's routes. Each is keyed by one of their own assignments."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from oralsite.api.base import valid
from raters.models import Assignment, Confidence, StudyRater
from raters.services.design.assigning import assign_next_round
from raters.services.design.checklists import MOST_FEATURES
from raters.services.reading.queue import queue_of
from raters.services.reading.reads import Answers, save_draft, submit_read

Queue = inline_serializer(
    "ReadingQueue",
    {
        "queue": serializers.ListField(child=serializers.DictField()),
        "reference": serializers.CharField(required=False, help_text="Only after a practice case."),
    },
)


class AnswersSerializer(serializers.Serializer):
    grade = serializers.CharField(allow_null=True, help_text="Null for “cannot assess”.")
    confidence = serializers.ChoiceField(Confidence.choices, allow_null=True, default=None)
    comment = serializers.CharField(allow_blank=True, max_length=2000, default="")
    features = serializers.ListField(child=serializers.IntegerField(), max_length=MOST_FEATURES, default=list)
    seconds = serializers.FloatField(min_value=0, max_value=10**6, allow_null=True, default=None)
    aided = serializers.BooleanField(default=False)
    threshold = serializers.FloatField(
        allow_null=True,
        required=False,
        help_text="Of the model's call that was shown. Else the last one sent.",
    )


class DraftSerializer(AnswersSerializer):
    answered = serializers.BooleanField()


@method_decorator(never_cache, name="dispatch")
class OwnAssignment(APIView):
    def assignment(self, pk: UUID) -> Assignment:
        own = Assignment.objects.visible_to(self.request.user)
        return get_object_or_404(
            own.select_related("rater__study", "rater__user", "round", "study_case"), pk=pk
        )


class NextSerializer(serializers.Serializer):
    study = serializers.CharField()
    assignment = serializers.UUIDField()


class NextView(OwnAssignment):
    @extend_schema(responses=NextSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your next assignment in each study that has one open to you."""
        own, found = Assignment.objects.visible_to(request.user), []
        for rater in StudyRater.objects.filter(pk__in=own.values("rater")).select_related("study"):
            assign_next_round(rater)
            if first := own.filter(rater=rater).readable().first():
                found.append({"study": rater.study.name, "assignment": first.pk})
        return Response(found)


class QueueView(OwnAssignment):
    @extend_schema(responses=Queue)
    def get(self, request: Request, assignment_id: UUID) -> Response:
        """What to read next in this assignment's study."""
        return Response({"queue": queue_of(self.assignment(assignment_id).rater)})


class DraftView(OwnAssignment):
    @extend_schema(request=DraftSerializer, responses=DraftSerializer)
    def put(self, request: Request, assignment_id: UUID) -> Response:
        assignment, sent = self.assignment(assignment_id), valid(DraftSerializer(data=request.data))
        answers = Answers(**{name: value for name, value in sent.items() if name != "answered"})
        save_draft(assignment=assignment, answers=answers, answered=sent["answered"])
        return Response(sent)


class ReadView(OwnAssignment):
    @extend_schema(request=AnswersSerializer, responses=Queue)
    def post(self, request: Request, assignment_id: UUID) -> Response:
        """Submit an answer. Sending the same one again is harmless."""
        assignment = self.assignment(assignment_id)
        submit_read(assignment=assignment, answers=Answers(**valid(AnswersSerializer(data=request.data))))
        feedback = {"reference": assignment.study_case.reference} if assignment.study_case.practice else {}
        return Response({"queue": queue_of(assignment.rater)} | feedback)
