"""A project's own fields, and the extra columns that could become fields."""

from collections.abc import Mapping
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.editing import OfRecords
from annotations.models import Case, FieldKind, ProjectField
from annotations.services.fields import catalogue
from annotations.services.fields.defining import add_field, change_field, holders_of
from annotations.services.fields.unfit import count_unfit, record_seen, unfit_values
from annotations.services.records.facts import Fact
from oralsite.projects.roles import CURATE


class ChoiceSerializer(serializers.Serializer):
    key = serializers.CharField(required=False, help_text="What is stored. A new choice takes its label.")
    label = serializers.CharField()  # type: ignore[assignment]

    def to_representation(self, choice: Any) -> dict[str, str]:
        return dict(zip(("key", "label"), choice, strict=True))


class FieldSerializer(serializers.ModelSerializer):
    choices = serializers.ListField(child=ChoiceSerializer(), required=False)
    bands = serializers.ListField(
        child=serializers.FloatField(), required=False, help_text="The numbers at which a new group starts."
    )

    class Meta:
        model = ProjectField
        fields = [
            "id",
            "name",
            "label",
            "kind",
            "of_patient",
            "unit",
            "choices",
            "bands",
            "day_first",
            "retired",
        ]
        read_only_fields = ["name"]

    def validate_choices(self, choices: list[Mapping[str, str]]) -> list[tuple[str, str]]:
        if not all("label" in one for one in choices):  # a partial update requires nothing by itself
            self.fields["label"].fail("required")
        return [(one.get("key", ""), one["label"]) for one in choices]


class NewFieldSerializer(FieldSerializer):
    name = serializers.CharField(
        required=False, help_text="The key in `extra`, or else the label is. What is not sent is as proposed."
    )

    class Meta(FieldSerializer.Meta):
        read_only_fields: list[str] = []
        extra_kwargs = {"label": {"required": False}, "kind": {"required": False}}


class ExtraColumnSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.ChoiceField(FieldKind.choices)
    unit = serializers.CharField()
    choices = serializers.ListField(child=ChoiceSerializer())
    day_first = serializers.BooleanField(allow_null=True)
    cases = serializers.IntegerField(help_text="How many hold a value.")
    unfit = serializers.IntegerField(help_text="How many of those would not fit.")


class UnfitSerializer(serializers.Serializer):
    record = serializers.IntegerField(help_text="The id of the patient or the case.")
    name = serializers.CharField(help_text="Its pseudonym or code.")
    text = serializers.CharField()


class OfFields(OfRecords):
    queryset = ProjectField.objects.all()
    serializer_class: type[serializers.BaseSerializer] = FieldSerializer
    lookup_url_kwarg = "field_id"

    def require_all_sites(self, project_id: int) -> None:
        """A field holds for every site, and its type is proposed from all their values."""
        get_object_or_404(self.actor.memberships, project=project_id, site=None)


class Fields(OfFields, ListAPIView):
    @extend_schema(request=NewFieldSerializer, responses={201: FieldSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Add a field, or make one of an extra column."""
        self.require_all_sites(self.project.pk)
        return self.show(
            add_field(project=self.project, values=self.sent(NewFieldSerializer), actor=self.actor), 201
        )


class FieldDetail(OfFields, RetrieveAPIView):
    def patch(self, request: Request, field_id: int) -> Response:
        field = self.get_object()
        self.require_all_sites(field.project_id)
        change_field(field=field, values=self.sent(partial=True), actor=self.actor)
        return self.show(field)


class UnfitValues(OfFields):
    serializer_class = UnfitSerializer

    @extend_schema(responses=UnfitSerializer(many=True))
    def get(self, request: Request, field_id: int) -> Response:
        """The stored values that do not fit the field."""
        field = self.get_object()
        page = self.paginate_queryset(
            [*unfit_values(Fact.of(field), holders_of(field).visible_to(self.actor))]
        )
        record_seen(self.actor, Fact.of(field), page or [])
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class ExtraColumns(OfFields):
    serializer_class = ExtraColumnSerializer
    readers = CURATE
    pagination_class = None

    @extend_schema(responses=ExtraColumnSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Those that no field defines yet, each with the type that is proposed."""
        self.require_all_sites(self.project.pk)
        cells = catalogue.stored_columns(Case.objects.filter(project=self.project))
        columns = [
            fact.as_json() | {"cases": own.total(), "unfit": count_unfit(fact, own)}
            for fact in catalogue.proposed_facts(self.project)
            if (own := cells.get(fact.name))
        ]
        return Response(self.get_serializer(columns, many=True).data)
