"""The cohort as a paper's first table: included cases by diagnosis, site and demographics."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from annotations.models import Case
from annotations.models.records import AGE_BANDS, Habit, OralSite, Sex
from annotations.services.records.filters import BLANK
from frontend.pages.records.pages import cases_tab
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import SEE_CASES

TRAITS = ("patient__site", "patient__sex", "patient__tobacco", "patient__alcohol")
# A column's key is a reference, "" for the cases without one, or ALL.
ALL = None
Column = str | None
Query = Mapping[str, Any]


@dataclass(frozen=True)
class Cell:
    """`query` filters the list of cases to those behind the figure."""

    figure: str
    aside: str = ""
    query: str = ""


@dataclass(frozen=True)
class Row:
    label: str
    cells: list[Cell]


class Summary:
    def __init__(self, cases: QuerySet[Case], scale: list[str], scope: Query) -> None:
        self.cases, self.scope = cases, scope
        self.counts: dict[tuple[str, Column], Counter[Any]] = defaultdict(Counter)
        for fields in (TRAITS, ("patient__age", "oral_site")):
            for reference, *values, count in cases.values_list("reference", *fields).annotate(Count("pk")):
                for field, value in zip(fields, values, strict=True):
                    self.counts[field, reference][value] += count
                    self.counts[field, ALL][value] += count
        self.columns: list[Column] = [*scale, *([""] if self.total("") else []), ALL]

    def total(self, column: Column) -> int:
        return self.counts["oral_site", column].total()

    def totals(self) -> list[Row]:
        patients: dict[Column, int] = dict(
            self.cases.values_list("reference").annotate(Count("patient", distinct=True))
        )
        patients[ALL] = self.cases.values("patient").distinct().count()
        return [
            Row(_("Cases"), [self._count(column, self.total(column)) for column in self.columns]),
            Row(
                _("From patients"), [self._count(column, patients.get(column, 0)) for column in self.columns]
            ),
        ]

    def by_choice(self, field: str, choices: Iterable[tuple[Any, Any]]) -> list[Row]:
        """A row for each value that some case has."""
        name = field.removeprefix("patient__")
        return [
            self._row(str(label), field, [value], {name: value or BLANK})
            for value, label in [*choices, ("", _("Not recorded"))]
            if self.counts[field, ALL][value]
        ]

    def by_age(self) -> list[Row]:
        rows = [Row(_("Median (quartiles)"), [self._median_age(column) for column in self.columns])]
        for low, high in AGE_BANDS:
            bounds = {"age_min": low, "age_max": high}
            rows.append(self._row(f"{low}–{high}", "patient__age", range(low, high + 1), bounds))
        rows.append(self._row(_("Not recorded"), "patient__age", [None], {"age_unknown": "yes"}))
        return [row for row in rows if row.cells[-1].query]

    def _median_age(self, column: Column) -> Cell:
        ages = [age for age in self.counts["patient__age", column].elements() if age is not None]
        if not ages:
            return Cell(_("no ages"))
        low, median, high = np.percentile(ages, [25, 50, 75])
        return Cell(f"{median:g}", f"({low:g}–{high:g})", self._query(column, {"age_unknown": "no"}))

    def _row(self, label: str, field: str, values: Iterable[Any], query: Query) -> Row:
        cells = []
        for column in self.columns:
            count = sum(self.counts[field, column][value] for value in values)
            share = f"({count / self.total(column):.0%})" if count else ""
            cells.append(Cell(f"{count:,}", share, self._query(column, query) if count else ""))
        return Row(label, cells)

    def _count(self, column: Column, count: int) -> Cell:
        return Cell(f"{count:,}", "", self._query(column, {}) if count else "")

    def _query(self, column: Column, query: Query) -> str:
        reference = {} if column is ALL else {"reference": column or BLANK}
        return urlencode({**self.scope, **reference, **query, "excluded": "no"})


def cohort(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, SEE_CASES), pk=project_id)
    sites = {str(site.pk): site for site in Site.objects.visible_to(request.user).filter(project=project)}
    cases = Case.objects.visible_to(request.user).filter(project=project)
    if chosen := request.GET.get("site", ""):
        if chosen not in sites:
            raise Http404
        cases = cases.filter(patient__site=sites[chosen])
    summary = Summary(cases.included(), project.scale, {"site": chosen} if chosen else {})
    context = {
        "sites": sites.values(),
        "site": sites.get(chosen),
        "total": summary.total(ALL),
        "excluded": cases.exclude(exclusion_reason="").count(),
        "grades": summary.columns[:-1],
        "groups": [
            ("", summary.totals()),
            (_("Site"), summary.by_choice("patient__site", [(one.pk, one.name) for one in sites.values()])),
            (_("Age"), summary.by_age()),
            (_("Sex"), summary.by_choice("patient__sex", Sex.choices)),
            (_("Tobacco"), summary.by_choice("patient__tobacco", Habit.choices)),
            (_("Alcohol"), summary.by_choice("patient__alcohol", Habit.choices)),
            (_("Oral site"), summary.by_choice("oral_site", OralSite.choices)),
        ],
    }
    return render(request, "records/cohort.html", cases_tab(request, project) | context)
