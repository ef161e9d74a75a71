"""What the Outcome page has beside its blocks: the headline, and the form with what is in use filled in."""

from typing import Any, cast

from django.http import QueryDict

from annotations.services.follow_up.at_risk import Endpoint
from frontend.reporting.results.dashboard import Dashboard
from raters.analysis.outcome.findings import first_drawn, name_of, outcome_caveats, outcome_headline
from raters.analysis.outcome.followed import TREATMENTS, followed, has_follow_up
from raters.filter_queries import as_query
from raters.result_queries import OutcomeForm


def outcome_context(dashboard: Dashboard, form: OutcomeForm) -> dict[str, Any]:
    analysis = dashboard.analysis
    if not (found := followed(analysis)):
        return {"has_unnamed_follow_up": has_follow_up(analysis.study, None)}
    first = first_drawn(analysis, found.cohort)
    if found.had_none:
        form.offer("follow_up", form.versions)
    data = cast(QueryDict, form.data)
    data["follow_up"] = str(found.version.number) if found.version else ""
    data["horizon"] = data.get("horizon") or f"{found.horizon_years:g}"
    in_use = found.version.number if found.version else 0
    return {
        "followed": found,
        "headline": outcome_headline(analysis, found),
        "caveats": list(outcome_caveats(analysis, found)),
        "outcome_form": form,
        "curve_choices": [(str(who), name_of(analysis, who), who == first) for who in found.cohort.graders],
        "filter_query": as_query(analysis.filters),
        "endpoint": Endpoint(found.rule.endpoint).label,
        "treatment": analysis.outcome.treatment and TREATMENTS[analysis.outcome.treatment],
        "newer_version": next((one for one in form.versions[-1:] if one[0] > in_use), None),
    }
