"""A model's calls as its pages list them: errors first, narrowed by the query string."""

from collections.abc import Iterable
from typing import Any

from django.core.paginator import Paginator
from django.db.models import F, Max, Min
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext_lazy as _

from annotations.services.records.sightings import record_sightings
from classifier.models import Sample, Unit
from classifier.plans.windows import Window, covering
from classifier.services.evaluation.calls import UnitCall
from frontend.pages.experiments.results_at_cost import ResultsAtCost

PAGE_SIZE = 24
SUREST = 6  # of each outcome
BORDERLINE = 0.15  # the greatest distance of a score from the threshold
# By (reference is positive, call is positive).
OUTCOMES = {
    "fn": (_("Missed"), (True, False)),
    "fp": (_("False alarms"), (False, True)),
    "tp": (_("Rightly positive"), (True, True)),
    "tn": (_("Rightly negative"), (False, False)),
}
TITLES = {
    Unit.CASE: _("Cases, errors first"),
    Unit.IMAGE: _("Images, errors first"),
    Unit.REGION: _("Regions, errors first"),
    Unit.SAMPLE: _("Samples, errors first"),
}


def section(request: HttpRequest, at_cost: ResultsAtCost) -> dict[str, Any]:
    calls = at_cost.calls
    chosen = in_group(calls, request.GET)
    listed = narrowed(calls, request.GET, at_cost.threshold)
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    record_sightings(request.user, [call.case for call in page])
    return {
        "calls_title": TITLES[at_cost.unit],
        "unreferenced": sum(call.truth is None for call in chosen),
        "call_count": len(chosen),
        "outcomes": [(key, title, len(with_outcome(chosen, key))) for key, (title, _) in OUTCOMES.items()],
        "borderline": len(borderline(chosen, at_cost.threshold)),
        "unfamiliar": sum(call.unfamiliar for call in chosen),
        "page": page,
        "shown": [(call, _box(call.sample, at_cost.unit)) for call in page],
    }


def surest(request: HttpRequest, at_cost: ResultsAtCost) -> dict[str, Any]:
    """The most confident calls of each outcome, to show under their heat maps."""
    calls = [one for one in at_cost.calls if not one.withheld]
    calls.sort(key=lambda call: -abs(call.score - at_cost.threshold))
    each = [(key, title, with_outcome(calls, key)) for key, (title, _sides) in OUTCOMES.items()]
    rows = [(key, title, found[:SUREST], len(found)) for key, title, found in each if found]
    record_sightings(request.user, [call.case for _key, _title, shown, _total in rows for call in shown])
    return {"surest": rows, "withheld": len(at_cost.calls) - len(calls)}


def _box(sample: Sample | None, unit: Unit) -> Window | None:
    """The part of the image that a call is about, or None for all of it."""
    if sample is None or unit != Unit.REGION:
        return sample.window if sample and unit == Unit.SAMPLE else None
    parts = Sample.objects.filter(dataset=sample.dataset_id, region=sample.region_id)
    left, top, right, bottom = Min("x"), Min("y"), Max(F("x") + F("width")), Max(F("y") + F("height"))
    return covering(**parts.aggregate(left=left, top=top, right=right, bottom=bottom))


def errors_first(calls: Iterable[UnitCall], threshold: float) -> list[UnitCall]:
    """The most confident errors lead; after the errors come the closest calls."""

    def rank(call: UnitCall) -> tuple[bool, float]:
        confidence = abs(call.score - threshold)
        return not call.wrong, -confidence if call.wrong else confidence

    return sorted(calls, key=rank)


def borderline(calls: Iterable[UnitCall], threshold: float) -> list[UnitCall]:
    close = [call for call in calls if abs(call.score - threshold) <= BORDERLINE]
    return sorted(close, key=lambda call: abs(call.score - threshold))


def with_outcome(calls: Iterable[UnitCall], outcome: str) -> list[UnitCall]:
    return [v for v in calls if outcome not in OUTCOMES or (v.truth, v.called) == OUTCOMES[outcome][1]]


def in_group(calls: Iterable[UnitCall], query: QueryDict) -> list[UnitCall]:
    """Of a fold, a site, one side of the reference, or one cell of the confusion matrix."""
    fold, site, truth = query.get("fold"), query.get("site"), query.get("truth")
    return [
        call
        for call in calls
        if (not fold or str(call.fold) == fold)
        and (not site or call.site == site)
        and (not truth or call.truth is (truth == "positive"))
        and query.get("reference", call.reference) == call.reference
        and query.get("grade", call.grade) == call.grade
    ]


def narrowed(calls: Iterable[UnitCall], query: QueryDict, threshold: float) -> list[UnitCall]:
    if query.get("show") == "borderline":
        return borderline(in_group(calls, query), threshold)
    if query.get("show") in ("familiar", "unfamiliar"):
        calls = [call for call in calls if call.unfamiliar == (query["show"] == "unfamiliar")]
    return errors_first(with_outcome(in_group(calls, query), query.get("show", "")), threshold)
