"""Outliners: teaching them, proposing with them, and accepting in bulk."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import ImageKind
from classifier.models import Outliner
from classifier.models.outliners import MAX_NAME_LENGTH
from classifier.services.outlining import bulk, teaching
from classifier.services.outlining.deletion import delete_outliner
from classifier.services.outlining.descriptions import outliner_as_json
from classifier.services.outlining.proposing import start_proposing
from oralsite.api.base import Resource
from oralsite.projects.roles import CURATE

MOST_IMAGES = 10_000


class OutlinerSerializer(serializers.Serializer):
    outliner = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=MAX_NAME_LENGTH, required=False)
    round = serializers.IntegerField(read_only=True)
    job = serializers.IntegerField(read_only=True, allow_null=True)
    taught = serializers.BooleanField(read_only=True)
    labels = serializers.ListField(
        child=serializers.CharField(), help_text="The border runs between the first and the second."
    )
    kind = serializers.ChoiceField(ImageKind.choices, required=False)
    background = serializers.BooleanField(required=False, allow_null=True, help_text="Undrawn parts teach.")
    neutral = serializers.BooleanField(
        required=False, allow_null=True, write_only=True, help_text="The labels say nothing of the diagnosis."
    )
    microns_per_pixel = serializers.FloatField(required=False, allow_null=True)
    carries_diagnosis = serializers.BooleanField(read_only=True)
    left_out = serializers.DictField(read_only=True)
    images = serializers.IntegerField(read_only=True)
    patients = serializers.IntegerField(read_only=True)
    dice = serializers.JSONField(read_only=True)
    corrected_dice = serializers.JSONField(read_only=True)
    dice_by_label = serializers.JSONField(read_only=True)
    annotators_dice = serializers.JSONField(read_only=True)
    curve = serializers.JSONField(read_only=True)

    def to_representation(self, instance: Outliner) -> dict[str, Any]:
        return outliner_as_json(instance)


class ProposingSerializer(serializers.Serializer):
    images = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**31),
        max_length=MOST_IMAGES,
        required=False,
        write_only=True,
        help_text="Without it, all of the project's.",
    )
    mucosa = serializers.CharField(required=False, write_only=True, help_text="A label for nearby mucosa.")
    job = serializers.IntegerField(read_only=True)


class AcceptingSerializer(serializers.Serializer):
    most = serializers.IntegerField(
        min_value=1, max_value=2**31, required=False, write_only=True, help_text="Only the most certain."
    )
    job = serializers.IntegerField(read_only=True)


class OutlinerResource(Resource):
    queryset = Outliner.objects.all()
    lookup_url_kwarg = "outliner_id"
    serializer_class: type[serializers.Serializer] = OutlinerSerializer


class Outliners(OutlinerResource, ListAPIView):
    writers = CURATE

    @extend_schema(responses={202: OutlinerSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """A job teaches it from the polygons that exist."""
        project, sent = self.project, self.sent()
        labels = teaching.labels_named(project, sent.pop("labels"))
        wanted = teaching.Request(labels, microns=sent.pop("microns_per_pixel", None), **sent)
        return self.show(teaching.start_teaching(project=project, request=wanted, actor=self.actor), 202)


class OutlinerDetail(OutlinerResource, RetrieveAPIView):
    def delete(self, request: Request, outliner_id: int) -> Response:
        """With all its rounds, unless a region or a model rests on one."""
        delete_outliner(outliner=self.get_object(), actor=self.actor)
        return Response(status=204)


class Rounds(OutlinerResource):
    writers = CURATE

    @extend_schema(request=None, responses={202: OutlinerSerializer})
    def post(self, request: Request, outliner_id: int) -> Response:
        """Teach it again, with the corrections."""
        return self.show(teaching.teach_again(outliner=self.get_object(), actor=self.actor), 202)


class Proposing(OutlinerResource):
    serializer_class = ProposingSerializer
    writers = CURATE

    @extend_schema(responses={202: ProposingSerializer})
    def post(self, request: Request, outliner_id: int) -> Response:
        outliner, sent = self.get_object(), self.sent()
        project = outliner.project
        images = project.images.filter(pk__in=sent["images"]) if "images" in sent else project.images.all()
        mucosa = teaching.labels_named(project, [sent["mucosa"]])[0] if "mucosa" in sent else None
        job = start_proposing(outliner=outliner, images=images, mucosa=mucosa, actor=self.actor)
        return Response({"job": job.pk}, 202)


class AcceptedUnseen(OutlinerResource):
    serializer_class = AcceptingSerializer

    @extend_schema(responses={202: AcceptingSerializer})
    def post(self, request: Request, outliner_id: int) -> Response:
        """A job accepts the waiting proposals. Their regions are marked as accepted unseen."""
        job = bulk.start_accepting(outliner=self.get_object(), **self.sent(), actor=self.actor)
        return Response({"job": job.pk}, 202)

    @extend_schema(responses={202: AcceptingSerializer})
    def delete(self, request: Request, outliner_id: int) -> Response:
        """A job takes that back, where nobody has corrected or approved the regions since."""
        return Response({"job": bulk.start_taking_back(outliner=self.get_object(), actor=self.actor).pk}, 202)
