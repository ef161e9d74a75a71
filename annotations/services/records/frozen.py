"""The one rule for what is frozen.

A record is frozen while a result rests on it: a model's dataset, or a study that has opened. The floors above
say which those are. A frozen record is not removed, and a frozen image stays in its case: under another
patient, it could test a model that learnt from it. Its fields can be corrected, and its patient can be merged
or erased. A run of a model freezes nothing, nor does a draft, whose cases are chosen again when it opens.
"""

from django.utils.translation import gettext as _

from annotations.models import Case, Image, Patient, Record
from oralsite.refusal import Refusal
from oralsite.steps import steps_for


def is_frozen(record: Record) -> bool:
    return any(step(record) for step in steps_for("frozen"))


def why_unmovable(image: Image) -> str:
    """An empty text for an image that can move."""
    if not is_frozen(image):
        return ""
    return _(
        "A model or a study rests on this image, so it cannot move from case %(case)s "
        "of patient %(patient)s. Edit or exclude that case instead."
    ) % {"case": image.case, "patient": image.case.patient}


def require_movable(image: Image) -> None:
    if reason := why_unmovable(image):
        raise Refusal(reason)


def require_removable(record: Record) -> None:
    if is_frozen(record):
        reasons = {
            Patient: _("A model or a study rests on this patient, so they stay."),
            Case: _("A model or a study rests on this case, so it stays. Exclude it instead."),
            Image: _("A model or a study rests on this image, so it stays. Exclude its case instead."),
        }
        raise Refusal(reasons[type(record)])
