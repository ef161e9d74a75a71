"""Search, filters and sorting of patients, cases and images: the same for pages and for the API."""

import json
from collections.abc import Iterable
from copy import deepcopy
from typing import Any, ClassVar

import django_filters as filters
from django import forms
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import IContains
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_field

from annotations.models import Case, Image, ImageKind, Patient, Region
from annotations.models.records import Habit, OralSite, Sex
from annotations.services.records.facts import defined_facts
from annotations.services.records.field_filters import BLANK, filters_of
from oralsite.projects.models import Project, Site

Rows = QuerySet[Any]


class ChoiceOrBlank(filters.ChoiceFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, empty_label=_("Any"), null_label=_("Not recorded"), **kwargs)
        self.null_value = self.extra["null_value"] = BLANK

    def filter(self, rows: Rows, value: str) -> Rows:
        return rows.filter(**{self.field_name: "" if value == BLANK else value}) if value else rows


@extend_schema_field({"type": "string", "enum": ["yes", "no"]})
class YesOrNo(filters.TypedChoiceFilter):
    def __init__(self, *args: Any, yes: Any, no: Any, **kwargs: Any) -> None:
        choices = [("", _("Any")), ("yes", yes), ("no", no)]
        super().__init__(*args, choices=choices, coerce="yes".__eq__, **kwargs)


class Years(filters.NumberFilter):
    field_class = forms.IntegerField


def _spellings(text: str) -> set[str]:
    """SQLite ignores the case of unaccented letters only."""
    return {text} if text.isascii() else {text, text.lower(), text.upper(), text.title()}


def _holding(text: str, *fields: str) -> Q:
    terms = [(f"{field}__icontains", spelling) for field in fields for spelling in _spellings(text)]
    return Q(*terms, _connector=Q.OR)


def _through(path: str, inner: dict[str, filters.Filter]) -> dict[str, filters.Filter]:
    """Another model's filters, reached through a foreign key."""
    copies = deepcopy(inner)
    for name, copy in copies.items():
        copy.field_name = f"{path}__{copy.field_name or name}"
    return copies


OF_PATIENT: dict[str, filters.Filter] = {
    "site": filters.ModelChoiceFilter(label=_("Site"), queryset=Site.objects.none(), empty_label=_("Any")),
    "sex": ChoiceOrBlank(label=_("Sex"), choices=Sex.choices),
    "tobacco": ChoiceOrBlank(label=_("Tobacco"), choices=Habit.choices),
    "alcohol": ChoiceOrBlank(label=_("Alcohol"), choices=Habit.choices),
    "age_min": Years("age", "gte", label=_("Age from"), min_value=0),
    "age_max": Years("age", "lte", label=_("Age to"), min_value=0),
    "age_unknown": YesOrNo("age", "isnull", label=_("Age"), yes=_("Not recorded"), no=_("Recorded")),
}
OF_CASE: dict[str, filters.Filter] = {
    "reference": ChoiceOrBlank(label=_("Reference diagnosis")),
    **_through("patient", OF_PATIENT),
    "oral_site": ChoiceOrBlank(label=_("Oral site"), choices=OralSite.choices),
    "excluded": YesOrNo(
        "exclusion_reason", method="by_exclusion", label=_("Exclusion"), yes=_("Excluded"), no=_("Included")
    ),
    "details": filters.CharFilter("pk", method="by_details", label=_("Other fields hold"), max_length=100),
}


class RecordFilter(filters.FilterSet):
    """`sort` names a key of `sorts`, with a minus for descending."""

    searched: ClassVar[tuple[str, ...]]
    sorts: ClassVar[dict[str, str]]
    shared: ClassVar[dict[str, filters.Filter]]
    # The way from a row to its patient's and to its case's own fields.
    extras: ClassVar[dict[type[Patient | Case], str]]

    q = filters.CharFilter(method="search", label=_("Search"), max_length=100)

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.filters |= self.own_filters(project)
        self.project = project
        self.filters["site"].queryset = Site.objects.visible_to(self.request.user).filter(project=project)
        if "reference" in self.filters:
            self.filters["reference"].extra["choices"] = [(grade, grade) for grade in project.scale]

    @classmethod
    def own_filters(cls, project: Project) -> dict[str, filters.Filter]:
        found: dict[str, filters.Filter] = {}
        for fact in defined_facts(project):
            model = Patient if fact.of_patient else Case
            if model in cls.extras and not fact.retired:
                found |= filters_of(fact, model.objects.filter(project=project), cls.extras[model])
        return found

    @classmethod
    def get_filters(cls) -> dict[str, filters.Filter]:
        if not hasattr(cls, "sorts"):
            return {}
        sort = filters.OrderingFilter(fields=[(field, key) for key, field in cls.sorts.items()])
        found = {"q": cls.declared_filters["q"], **deepcopy(cls.shared), **cls.declared_filters, "sort": sort}
        for name, one in found.items():
            one.field_name = one.field_name or name
        return found

    def filter_queryset(self, queryset: Rows) -> Rows:
        rows = super().filter_queryset(queryset)
        # Ties go by id, so that no row is on two pages; in the same direction, so that an index serves.
        order = [str(field) for field in rows.query.order_by]
        return rows.order_by(*order, "-pk" if order and order[0].startswith("-") else "pk")

    def search(self, rows: Rows, name: str, value: str) -> Rows:
        return rows.filter(_holding(value, *self.searched))

    def by_exclusion(self, rows: Rows, name: str, value: bool) -> Rows:
        return rows.exclude(**{name: ""}) if value else rows.filter(**{name: ""})

    def by_details(self, rows: Rows, name: str, value: str) -> Rows:
        path = name.removesuffix("pk")
        fields = ("colour", "appearance", "reference_source", "exclusion_reason")
        found = _holding(value, *(path + field for field in fields))
        for spelling in _as_stored(_spellings(value)):
            for extra in self.extras.values():
                found |= Q(IContains(Cast(extra, TextField()), spelling))
        return rows.filter(found)


def _as_stored(texts: Iterable[str]) -> set[str]:
    """Inside JSON, SQLite holds accents escaped and PostgreSQL as they are."""
    return {json.dumps(text, ensure_ascii=escaped)[1:-1] for text in texts for escaped in (True, False)}


class PatientFilter(RecordFilter):
    searched = ("pseudonym",)
    sorts = {"patient": "pseudonym", "site": "site__name", "age": "age"} | {
        name: name for name in ("sex", "tobacco", "alcohol")
    }
    shared = OF_PATIENT
    extras = {Patient: "extra"}

    class Meta:
        model = Patient
        fields: list[str] = []


class CaseFilter(RecordFilter):
    searched = ("code", "patient__pseudonym")
    sorts = {
        "case": "code",
        "patient": "patient__pseudonym",
        "site": "patient__site__name",
        "age": "patient__age",
        "oral_site": "oral_site",
        "size": "size_mm",
        "reference": "reference",
    }
    shared = OF_CASE
    extras = {Patient: "patient__extra", Case: "extra"}

    class Meta:
        model = Case
        fields: list[str] = []


class ImageFilter(RecordFilter):
    searched = ("name", "case__code", "case__patient__pseudonym")
    sorts = {"file": "name", "added": "id"}
    shared = _through("case", OF_CASE)
    extras = {Patient: "case__patient__extra", Case: "case__extra"}

    kind = filters.ChoiceFilter(label=_("Kind"), choices=ImageKind.choices, empty_label=_("Any"))
    outlined = YesOrNo(
        method="by_regions", label=_("Regions"), yes=_("With regions"), no=_("Without regions")
    )

    class Meta:
        model = Image
        fields: list[str] = []

    def by_regions(self, rows: Rows, name: str, value: bool) -> Rows:
        outlined = Q(pk__in=Region.objects.present().order_by().values("image"))
        return rows.filter(outlined if value else ~outlined)
