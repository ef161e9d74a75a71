"""Which cases an address asks for: `who`, `show` (an outcome of theirs), `versus` and `feature`.

By follow-up: `course`, with `grader`, `beside` (a second one), `group` and `treated`.
"""

from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from frontend.reporting.results.dashboard import Dashboard
from raters.analysis.accuracy import GroupCall
from raters.analysis.cases import Caller, CaseFilter, Outcome
from raters.analysis.labels import labelled
from raters.analysis.outcome.cases import COURSES, CourseFilter
from raters.analysis.outcome.findings import name_of
from raters.analysis.outcome.followed import LEFT_OUT, TREATMENTS, followed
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
        course=_course(analysis, query),
    )


def _course(analysis: Analysis, query: QueryDict) -> CourseFilter | None:
    if (course := query.get("course", "")) not in COURSES or not (found := followed(analysis)):
        return None
    if course in LEFT_OUT:
        return CourseFilter(course)
    known = {str(who): one for who, one in found.cohort.graders.items()}
    graders = [known[key] for name in ("grader", "beside") if (key := query.get(name, "")) in known]
    groups = {str(at): at for at in range(len(graders[0].names))} if len(graders) == 1 else {}
    treatment = query.get("treated") if query.get("treated") in TREATMENTS else None
    return CourseFilter(
        course, tuple(one.who for one in graders), groups.get(query.get("group", "")), treatment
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
    if (course := wanted.course) and (found := followed(dashboard.analysis)):
        labels.append(str(COURSES[course.course]))
        for who in course.graders:
            name, groups = name_of(dashboard.analysis, who), found.cohort.graders[who].names
            labels.append(name if course.group is None else labelled(name, groups[course.group]))
        if course.treatment is not None:
            labels.append(labelled(_("Treatment"), TREATMENTS[course.treatment]))
    return labels
