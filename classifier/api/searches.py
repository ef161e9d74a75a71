from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.api.plan_requests import SettingsSerializer
from classifier.api.predictors import DatasetSerializer
from classifier.models import Search
from classifier.models.searches import LONGEST_NAME
from classifier.plans.search.design import DEFAULT_DESIGN, DESIGNS, OPTIONS
from classifier.services.search.report import Report
from classifier.services.search.starting import Draft, draft_search, make_design, resume_search, start_search
from oralsite.api.base import Resource


class SearchSerializer(serializers.ModelSerializer):
    status = serializers.CharField(source="job.status")
    progress = serializers.FloatField(source="job.progress")
    error = serializers.CharField(source="job.error")
    design = serializers.JSONField(source="stored_design")
    dataset = DatasetSerializer()

    class Meta:
        model = Search
        fields = [
            *("id", "project", "name", "created_at", "job", "status", "progress", "error"),
            *("estimated_seconds", "design", "dataset", "finalists"),
        ]


class SearchReportSerializer(SearchSerializer):
    report = serializers.SerializerMethodField()

    class Meta(SearchSerializer.Meta):
        fields = [*SearchSerializer.Meta.fields, "report"]

    def get_report(self, search: Search) -> dict[str, Any]:
        return Report(search).as_json()


class DesignSerializer(SettingsSerializer):
    settings = OPTIONS


class SearchRequestSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=LONGEST_NAME, allow_blank=True, default="")
    preset = serializers.ChoiceField(list(DESIGNS), default=DEFAULT_DESIGN)
    settings = DesignSerializer(required=False)


class SearchDraftSerializer(serializers.Serializer):
    design = serializers.JSONField(source="design.as_json")
    patients = serializers.IntegerField()
    locked_patients = serializers.IntegerField()
    estimated_seconds = serializers.FloatField(source="workload.seconds")


class OfSearches(Resource):
    queryset = Search.objects.select_related("job", "dataset")
    serializer_class = SearchSerializer
    lookup_url_kwarg = "search_id"

    def requested(self) -> tuple[Draft, str]:
        project, sent = self.project, self.sent(SearchRequestSerializer)
        design = make_design(project, sent["preset"], **sent.get("settings", {}))
        return draft_search(project, design), sent["name"]


class SearchList(OfSearches, ListAPIView):
    @extend_schema(request=SearchRequestSerializer, responses={201: SearchSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Freeze the data and queue the search. It locks test patients, if none is locked yet."""
        draft, name = self.requested()
        return self.show(start_search(project=self.project, draft=draft, name=name, actor=self.actor), 201)


class SearchDraft(OfSearches):
    @extend_schema(request=SearchRequestSerializer, responses=SearchDraftSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """The design and the time that this request would take. Nothing is saved."""
        return Response(SearchDraftSerializer(self.requested()[0]).data)


class SearchDetail(OfSearches, RetrieveAPIView):
    """With the tables of the stages that have finished."""

    serializer_class = SearchReportSerializer


class ResumeSearch(OfSearches):
    @extend_schema(request=None)
    def post(self, request: Request, search_id: int) -> Response:
        """Go on from the trials that had finished."""
        resume_search(search=(search := self.get_object()), actor=self.actor)
        return self.show(search)
