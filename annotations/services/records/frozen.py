"""The one rule for what is frozen.

A record is frozen while a result rests on it: a model's dataset, or a study that has opened. The floors above
say which those are. A frozen record is not removed, and a frozen image stays in its case: under another
patient, it could test a model that learnt from it. Its fields can be corrected, and its patient can be merged
or erased. A run of a model freezes nothing, nor does a draft, whose cases are chosen again when it opens.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Case, Image, Patient, Record
from oralsite.refusal import Refusal
from oralsite.steps import steps_for


def frozen_among(records: QuerySet[Any]) -> set[int]:
    return {pk for step in steps_for("frozen") for pk in step(records)}


def is_frozen(record: Record) -> bool:
    return bool(_frozen([record]))


def unmovable(case: object, patient: object) -> Refusal:
    message = _(
        "A model or a study rests on this image, so it cannot move from case %(case)s "
        "of patient %(patient)s. Edit or exclude that case instead."
    )
    return Refusal(message % {"case": case, "patient": patient})


def why_unmovable(image: Image) -> str:
    """An empty text for an image that can move."""
    return str(unmovable(image.case, image.case.patient)) if is_frozen(image) else ""


def require_movable(images: Sequence[Image]) -> None:
    for image in _frozen(images):
        raise unmovable(image.case, image.case.patient)


def require_removable(records: Sequence[Record]) -> None:
    for record in _frozen(records):
        reasons = {
            Patient: _("A model or a study rests on this patient, so they stay."),
            Case: _("A model or a study rests on this case, so it stays. Exclude it instead."),
            Image: _("A model or a study rests on this image, so it stays. Exclude its case instead."),
        }
        raise Refusal(reasons[type(record)])


def _frozen(records: Sequence[Any]) -> list[Any]:
    if not records:
        return []
    frozen = frozen_among(type(records[0]).objects.filter(pk__in=[record.pk for record in records]))
    return [record for record in records if record.pk in frozen]
