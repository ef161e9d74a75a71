"""The model's call as an aided rater is shown it. An amendment can move the threshold between two reads."""

from django.utils.translation import gettext as _

from classifier.plans.votes import is_positive
from oralsite.refusal import Refusal
from raters.models import Assignment


def note_call_sent(assignment: Assignment) -> float | None:
    """Before its call goes to the rater. Returns the threshold that the call is made at."""
    threshold = assignment.study_case.study.threshold
    if assignment.aid_threshold != threshold:
        Assignment.objects.filter(pk=assignment.pk).update(aid_threshold=threshold)
    return threshold


def call_shown(assignment: Assignment, threshold: float | None = None) -> dict[str, float | bool]:
    """An aided read's fields. A page loads cases ahead, so it says itself which `threshold` it showed."""
    study = assignment.rater.study
    if threshold is None:
        sent = Assignment.objects.values_list("aid_threshold", flat=True).get(pk=assignment.pk)
        threshold = study.threshold if sent is None else sent
    elif threshold != study.threshold and not any(
        one.before and one.before["threshold"] == threshold for one in study.amendments.all()
    ):
        raise Refusal(_("The study never had that threshold. Reload the page."))
    return {
        "aid_threshold": threshold or 0,
        "aid_positive": is_positive(assignment.study_case.aid_score or 0, threshold or 0),
    }
