"""Look-alike images under two patients or two diagnoses."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.records import ProjectFilters
from annotations.models import DuplicatePair
from annotations.services.records.duplicates import CHOICES, open_pairs, resolve_pair
from annotations.services.records.sightings import record_sightings
from oralsite.api.base import Resource
from oralsite.projects.models import Project
from oralsite.projects.roles import CURATE


class DuplicateSerializer(serializers.ModelSerializer):
    identical = serializers.BooleanField(source="is_identical")

    class Meta:
        model = DuplicatePair
        fields = ["id", "first", "second", "similarity", "identical", "is_copy", "dismissed"]


class ResolutionSerializer(serializers.Serializer):
    choice = serializers.ChoiceField(
        CHOICES,
        write_only=True,
        help_text="merge-1 keeps the first image's patient, and exclude-1 excludes the first image's case.",
    )
    detail = serializers.CharField(read_only=True)


class PairFilter(django_filters.FilterSet):
    dismissed = django_filters.BooleanFilter()

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.form.cleaned_data["dismissed"]:
            return queryset.filter(dismissed=True)
        return queryset.filter(pk__in=open_pairs(self.project, self.request.user))


class Pairs(Resource, ListAPIView):
    """The open pairs, or the dismissed ones, most alike first."""

    queryset = DuplicatePair.objects.select_related("first__case", "second__case").order_by(
        "-similarity", "pk"
    )
    serializer_class = DuplicateSerializer
    filter_backends = [ProjectFilters]
    filterset_class = PairFilter

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset)
        # That a pair of one patient is open tells that its references differ.
        record_sightings(self.actor, [image.case for pair in page or [] for image in pair.images])
        return page


class Resolve(Resource):
    queryset = DuplicatePair.objects.all()
    serializer_class = ResolutionSerializer
    lookup_url_kwarg = "pair_id"
    writers = CURATE

    def post(self, request: Request, pair_id: int) -> Response:
        pair = self.get_object()
        return Response({"detail": resolve_pair(pair=pair, choice=self.sent()["choice"], actor=self.actor)})
