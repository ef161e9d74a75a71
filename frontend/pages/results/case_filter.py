"""Which cases an address asks for: `who`, `show` (an outcome of theirs), `versus` and `feature`."""

from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from frontend.reporting.results.dashboard import Dashboard
from raters.analysis.accuracy import GroupCall
from raters.analysis.cases import Caller, CaseFilter, Outcome
from raters.analysis.study import Analysis

OUTCOMES = {
    Outcome.TRUE_POSITIVE: _("True positives"),
    Outcome.MISSED: _("Missed positives"),
    Outcome.TRUE_NEGATIVE: _("True negatives"),
    Outcome.FALSE_ALARM: _("False alarms"),
    Outcome.POSITIVE: _("Positive cases"),
    Outcome.NEGATIVE: _("Negative cases"),
    Outcome.CALLED_POSITIVE: _("Cases called positive"),
    Outcome.CALLED_NEGATIVE: _("Cases called negative"),
    Outcome.SCORED: _("Scored cases"),
    Outcome.LEFT_OUT: _("Cases left out"),
}


def case_filter(analysis: Analysis, query: QueryDict) -> CaseFilter:
    """What it does not know is ignored: the list's heading says what was heeded."""
    callers: dict[str, Caller] = {str(row): row for row in analysis.rows}
    callers |= {group.value: group for group in GroupCall}
    features = {str(place): place for place in range(len(analysis.study.checklist))}
    return CaseFilter(
        who=callers.get(query.get("who", "")),
        outcome=next((one for one in Outcome if one == query.get("show")), None),
        versus=callers.get(query.get("versus", "")),
        feature=features.get(query.get("feature", "")),
    )


def filter_labels(dashboard: Dashboard, wanted: CaseFilter) -> list[str]:
    labels = []
    if wanted.who is not None:
        labels.append(dashboard.who(wanted.who).text)
        if wanted.outcome:
            labels.append(str(OUTCOMES[wanted.outcome]))
        if wanted.versus is not None:
            labels.append(_("Called otherwise by %(name)s") % {"name": dashboard.who(wanted.versus).text})
    if wanted.feature is not None:
        labels.append(dashboard.analysis.study.checklist[wanted.feature])
    return labels
