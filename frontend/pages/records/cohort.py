"""The cohort as a paper's first table: included cases by diagnosis, site and demographics."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from annotations.models import Case, FieldKind
from annotations.models.records import AGE_BANDS
from annotations.services.fields.catalogue import facts_of
from annotations.services.records.facts import Fact
from annotations.services.records.field_filters import (
    BLANK,
    FILLED,
    UNFIT,
    filter_name,
    group_in,
    stored_text,
)
from frontend.pages.records.pages import cases_tab
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import SEE_CASES

FACTS_AT_ONCE = 3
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
    def __init__(self, cases: QuerySet[Case], scale: list[str], scope: Query, facts: list[Fact]) -> None:
        self.cases, self.scope = cases, scope
        self.counts: dict[tuple[str, Column], Counter[Any]] = defaultdict(Counter)
        for fields in ({"site": "patient__site"}, *_in_batches(facts)):
            counted = cases.order_by().values_list("reference", *fields.values()).annotate(Count("pk"))
            for reference, *values, count in counted:
                for name, value in zip(fields, values, strict=True):
                    self.counts[name, reference][value] += count
                    self.counts[name, ALL][value] += count
        self.columns: list[Column] = [*scale, *([""] if self.total("") else []), ALL]

    def total(self, column: Column) -> int:
        return self.counts["site", column].total()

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
        return [
            self._row(str(label), field, [value], {field: value or BLANK})
            for value, label in [*choices, ("", _("Not recorded"))]
            if self.counts[field, ALL][value]
        ]

    def by_fact(self, fact: Fact) -> list[Row]:
        if not fact.built_in:
            return self._by_own(fact)
        return self._by_age() if fact.name == "age" else self.by_choice(fact.name, fact.choices)

    def _by_age(self) -> list[Row]:
        ages = {age: age for age in self.counts["age", ALL]}
        rows = [self._medians("age", ages, {"age_unknown": "no"}, _("no ages"))]
        for low, high in AGE_BANDS:
            rows.append(
                self._row(f"{low}–{high}", "age", range(low, high + 1), {"age_min": low, "age_max": high})
            )
        rows.append(self._row(_("Not recorded"), "age", [None], {"age_unknown": "yes"}))
        return [row for row in rows if row.cells[-1].query]

    def _by_own(self, fact: Fact) -> list[Row]:
        stored, name, rows = self.counts[fact.name, ALL], filter_name(fact), []
        if fact.kind == FieldKind.NUMBER:
            numbers = {text: fact.read(text) for text in stored}
            rows.append(self._medians(fact.name, numbers, {name: FILLED}, _("no values")))
        texts = defaultdict(list)
        for text in stored:
            texts[group_in(fact, text)].append(text)
        groups = fact.groups or [(FILLED, _("Recorded"))]
        for key, label in (*groups, (UNFIT, _("Does not fit")), (BLANK, _("Not recorded"))):
            rows.append(self._row(label, fact.name, texts[key], {name: key}))
        return [row for row in rows if row.cells[-1].query]

    def _medians(self, field: str, numbers: Mapping[Any, Any], query: Query, if_none: str) -> Row:
        """`numbers` gives the number for each stored value, or None."""
        cells = []
        for column in self.columns:
            found = [
                numbers[one] for one in self.counts[field, column].elements() if numbers[one] is not None
            ]
            if found:
                low, median, high = (float(f"{one:.4g}") for one in np.percentile(found, [25, 50, 75]))
                cells.append(Cell(f"{median:g}", f"({low:g}–{high:g})", self._query(column, query)))
            else:
                cells.append(Cell(if_none))
        return Row(_("Median (quartiles)"), cells)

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


def _in_batches(facts: list[Fact]) -> Iterator[dict[str, Any]]:
    """What to count for each fact, a few to a query, so that the database returns few combinations."""
    for start in range(0, len(facts), FACTS_AT_ONCE):
        yield {fact.name: _stored(fact) for fact in facts[start : start + FACTS_AT_ONCE]}


def _stored(fact: Fact) -> Any:
    path = "patient__" if fact.of_patient else ""
    return path + fact.name if fact.built_in else stored_text(f"{path}extra", fact.name)


def cohort(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, SEE_CASES), pk=project_id)
    sites = {str(site.pk): site for site in Site.objects.visible_to(request.user).filter(project=project)}
    cases = Case.objects.visible_to(request.user).filter(project=project)
    if chosen := request.GET.get("site", ""):
        if chosen not in sites:
            raise Http404
        cases = cases.filter(patient__site=sites[chosen])
    facts = [
        one for one in facts_of(project) if one.groups or (one.kind == FieldKind.NUMBER and not one.built_in)
    ]
    summary = Summary(cases.included(), project.scale, {"site": chosen} if chosen else {}, facts)
    context = {
        "sites": sites.values(),
        "site": sites.get(chosen),
        "total": summary.total(ALL),
        "excluded": cases.exclude(exclusion_reason="").count(),
        "grades": summary.columns[:-1],
        "groups": [
            ("", summary.totals()),
            (_("Site"), summary.by_choice("site", [(one.pk, one.name) for one in sites.values()])),
            *((fact.heading, summary.by_fact(fact)) for fact in facts),
        ],
    }
    return render(request, "records/cohort.html", cases_tab(request, project) | context)
