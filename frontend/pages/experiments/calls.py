"""An experiment's held-out calls as its pages list them: errors first, narrowed by the query string."""

from collections.abc import Iterable
from typing import Any

from django.core.paginator import Paginator
from django.db.models import F, Max, Min
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext_lazy as _

from annotations.services.records.sightings import record_sightings
from classifier.models import Sample, Unit
from classifier.plans.windows import Window, covering
from classifier.services.evaluation.held_out import HeldOutCall
from frontend.pages.experiments.results_at_cost import ResultsAtCost

PAGE_SIZE = 24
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
    locked = at_cost.on_locked or bool(request.GET.get("locked"))
    calls = at_cost.calls(locked=locked)
    chosen = in_group(calls, request.GET)
    listed = narrowed(calls, request.GET, at_cost.threshold_on(locked=locked))
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    record_sightings(request.user, [call.first_sample.case for call in page])
    return {
        "calls_title": TITLES[at_cost.unit],
        "unreferenced": sum(call.truth is None for call in chosen),
        "call_count": len(chosen),
        "outcomes": [(key, title, len(with_outcome(chosen, key))) for key, (title, _) in OUTCOMES.items()],
        "borderline": len(borderline(chosen, at_cost.threshold_on(locked=locked))),
        "page": page,
        "shown": [(call, _box(call.first_sample, at_cost.unit)) for call in page],
    }


def _box(sample: Sample, unit: Unit) -> Window | None:
    """The part of the image that a call is about, or None for all of it."""
    if unit != Unit.REGION:
        return sample.window if unit == Unit.SAMPLE else None
    parts = Sample.objects.filter(dataset=sample.dataset_id, region=sample.region_id)
    left, top, right, bottom = Min("x"), Min("y"), Max(F("x") + F("width")), Max(F("y") + F("height"))
    return covering(**parts.aggregate(left=left, top=top, right=right, bottom=bottom))


def errors_first(calls: Iterable[HeldOutCall], threshold: float) -> list[HeldOutCall]:
    """The most confident errors lead; after the errors come the closest calls."""

    def rank(call: HeldOutCall) -> tuple[bool, float]:
        confidence = abs(call.score - threshold)
        return not call.wrong, -confidence if call.wrong else confidence

    return sorted(calls, key=rank)


def borderline(calls: Iterable[HeldOutCall], threshold: float) -> list[HeldOutCall]:
    close = [call for call in calls if abs(call.score - threshold) <= BORDERLINE]
    return sorted(close, key=lambda call: abs(call.score - threshold))


def with_outcome(calls: Iterable[HeldOutCall], outcome: str) -> list[HeldOutCall]:
    return [v for v in calls if outcome not in OUTCOMES or (v.truth, v.called) == OUTCOMES[outcome][1]]


def in_group(calls: Iterable[HeldOutCall], query: QueryDict) -> list[HeldOutCall]:
    """Of a fold, a site, or one side of the reference."""
    fold, site, truth = query.get("fold"), query.get("site"), query.get("truth")
    return [
        call
        for call in calls
        if (not fold or str(call.fold) == fold)
        and (not site or call.first_sample.site.name == site)
        and (not truth or call.truth is (truth == "positive"))
    ]


def narrowed(calls: Iterable[HeldOutCall], query: QueryDict, threshold: float) -> list[HeldOutCall]:
    if query.get("show") == "borderline":
        return borderline(in_group(calls, query), threshold)
    return errors_first(with_outcome(in_group(calls, query), query.get("show", "")), threshold)
