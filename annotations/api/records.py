"""Lists of a project's patients, cases and images."""

from collections.abc import Callable
from functools import cache
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.functional import cached_property
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request

from annotations.models import Case, Image, Patient
from annotations.services.records.facts import Fact, defined_facts
from annotations.services.records.filters import CaseFilter, ImageFilter, PatientFilter, RecordFilter
from annotations.services.records.paging import RecordPaginator
from annotations.services.records.sightings import record_sightings
from oralsite.api.base import Pagination
from oralsite.projects.models import Project
from oralsite.projects.roles import SEE_CASES


class RecordSerializer(serializers.ModelSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        """The schema states the limits, and the writer applies them, to the values that change."""
        fields = super().get_fields()
        for field in fields.values():
            if isinstance(field, serializers.FloatField | serializers.IntegerField):
                field.validators = []
        return fields


class WithExtra(RecordSerializer):
    extra = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="Fields that are not named stay, and an empty text removes one.",
    )
    own_fields = serializers.DictField(
        child=serializers.JSONField(allow_null=True),
        required=False,
        help_text="The project's own fields, typed: null where blank or unfit. `extra` has the text.",
    )

    @cached_property
    def _facts(self) -> Callable[[int], list[Fact]]:
        return cache(lambda project_id: defined_facts(Project(pk=project_id)))

    def to_representation(self, record: Patient | Case) -> dict[str, Any]:
        facts = self._facts(record.project_id)
        if isinstance(record, Patient):
            own = {fact.name: fact.value_in(record) for fact in facts if fact.of_patient}
            return super().to_representation(record) | {"own_fields": own}
        # A key stays where a script found it, though its column has become a field of the patient.
        extra = (
            record.patient.extra | record.extra if any(fact.of_patient for fact in facts) else record.extra
        )
        own = {fact.name: fact.value_of(record) for fact in facts}
        return super().to_representation(record) | {"extra": extra, "own_fields": own}

    def validate_extra(self, extra: dict[str, str]) -> dict[str, str]:
        name = serializers.CharField()
        return {name.run_validation(key): text for key, text in extra.items()}

    def validate_own_fields(self, values: dict[str, Any]) -> dict[str, Any]:
        text = serializers.CharField(allow_blank=True)
        return {
            name: value if isinstance(value, bool | float | None) else text.run_validation(value)
            for name, value in values.items()
        }


class PatientSerializer(WithExtra):
    site_name = serializers.CharField(source="site.name", read_only=True)

    class Meta:
        model = Patient
        fields = [
            *("id", "pseudonym", "site", "site_name", "age", "sex", "tobacco", "alcohol"),
            *("extra", "own_fields"),
        ]
        read_only_fields = ["site"]


class CaseSerializer(WithExtra):
    class Meta:
        model = Case
        fields = [
            *("id", "patient", "code", "oral_site", "size_mm", "colour", "appearance"),
            *(
                "reference",
                "reference_source",
                "reference_version",
                "exclusion_reason",
                "extra",
                "own_fields",
            ),
        ]
        read_only_fields = ["patient", "reference_version"]


class ImageSerializer(RecordSerializer):
    class Meta:
        model = Image
        fields = [
            *("id", "case", "name", "kind", "sha256", "width", "height"),
            *("microns_per_pixel", "magnification", "device", "created_at"),
        ]
        read_only_fields = ["case", "name", "sha256", "width", "height"]


class CasesOfPatient(CaseFilter):
    patient = django_filters.NumberFilter(min_value=0, max_value=2**31)


class ImagesOfCase(ImageFilter):
    case = django_filters.NumberFilter(min_value=0, max_value=2**31)


class RecordPagination(Pagination):
    django_paginator_class = RecordPaginator


class ProjectFilters(DjangoFilterBackend):
    def get_filterset_kwargs(self, request: Request, queryset: QuerySet[Any], view: Any) -> dict[str, Any]:
        return {**super().get_filterset_kwargs(request, queryset, view), "project": view.project}


class RecordList(ListAPIView):
    pagination_class = RecordPagination
    filter_backends = [ProjectFilters]
    filterset_class: type[RecordFilter]

    @cached_property
    def project(self) -> Project:
        projects = Project.objects.visible_to(self.request.user, SEE_CASES)
        return get_object_or_404(projects, pk=self.kwargs["project_id"])

    def get_queryset(self) -> QuerySet[Any]:
        rows: Any = super().get_queryset()
        return rows.visible_to(self.request.user).filter(project=self.project)

    def paginate_queryset(self, queryset: Any) -> Any:
        """Paging refuses a filter that it does not know, and the project's own fields bring theirs."""
        fixed = self.filterset_class
        self.filterset_class = type(
            fixed.__name__, (fixed,), {"shared": fixed.shared | fixed.own_filters(self.project)}
        )
        return super().paginate_queryset(queryset)


class PatientList(RecordList):
    queryset = Patient.objects.select_related("site")
    serializer_class = PatientSerializer
    filterset_class = PatientFilter


class CaseList(RecordList):
    queryset = Case.objects.select_related("patient")
    serializer_class = CaseSerializer
    filterset_class = CasesOfPatient

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset)
        record_sightings(self.request.user, page or [])
        return page


class ImageList(RecordList):
    queryset = Image.objects.all()
    serializer_class: type[serializers.ModelSerializer] = ImageSerializer
    filterset_class = ImagesOfCase

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset)
        # The rows hold no reference, but filtering or sorting by it gives it away.
        if "reference" in self.request.query_params.urlencode():
            record_sightings(self.request.user, Case.objects.filter(images__in=page or []))
        return page
