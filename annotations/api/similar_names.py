"""Stored sites, patients and cases whose names differ only in letter case or spacing."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Patient
from annotations.services.records.similar_names import KINDS, merge_similar, similar_names
from oralsite.api.base import Resource
from oralsite.projects.roles import CURATE


class NamedRecordSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")


class SimilarNamesSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text=f"One of {', '.join(KINDS)}.")
    records = NamedRecordSerializer(many=True)


class MergeSimilarSerializer(serializers.Serializer):
    kind = serializers.RegexField("^(patient|case)$")
    kept = serializers.IntegerField()
    other = serializers.IntegerField()


class SimilarNamesList(Resource):
    queryset = Patient.objects.all()
    serializer_class = SimilarNamesSerializer
    readers = writers = CURATE
    pagination_class = None

    @extend_schema(responses=SimilarNamesSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return Response(self.get_serializer(similar_names(self.project, self.actor), many=True).data)

    @extend_schema(request=MergeSimilarSerializer, responses=SimilarNamesSerializer(many=True))
    def post(self, request: Request, project_id: int) -> Response:
        """Merge two of these patients or cases, and list what is left."""
        merge_similar(project=self.project, actor=self.actor, **self.sent(MergeSimilarSerializer))
        return self.get(request, project_id)
