"""Erase a patient who has withdrawn consent: the one write that leaves no earlier version."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotations import storage
from annotations.models import Image, Patient
from oralsite.deleting import empty_journal
from oralsite.jobs.models import Job
from oralsite.jobs.services import stop
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from oralsite.steps import steps_for

SECONDS_TO_STOP = 5


class StillRunning(Refusal):
    """Raised by a step whose jobs are at work on the patient, and would write their data again."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        super().__init__(
            _("A job that uses this patient is still stopping, so nothing was erased. Try again in a minute.")
        )
        self.jobs = jobs


def erase_patient(*, patient: Patient, typed: str, actor: User | None) -> None:
    """`typed` is the pseudonym, typed as confirmation."""
    if typed.split() != patient.pseudonym.split():
        raise Refusal(_("Type the pseudonym exactly as it is shown: %(name)s") % {"name": patient})
    try:
        _erase(patient, actor)
    except StillRunning as obstacle:
        stop(obstacle.jobs, SECONDS_TO_STOP)
        _erase(patient, actor)


@transaction.atomic
def _erase(patient: Patient, actor: User | None) -> None:
    if not Patient.objects.select_for_update().filter(pk=patient.pk).exists():
        raise Refusal(_("This patient has already been erased."))
    if patient.project.jobs.transfers().exists():
        raise Refusal(
            _(
                "An import or export is under way and may hold this patient, so nothing was erased. "
                "Try again when it has finished."
            )
        )
    for step in reversed(steps_for("erase")):
        step(patient)
    images = list(Image.objects.filter(case__patient=patient))
    counts = {"cases": patient.cases.count(), "images": len(images)}
    audit.record("patient.erased", project=patient.project, actor=actor, target=patient, **counts)
    # Files before rows: if this is cut short, the patient is still there to be erased again.
    storage.delete_files(images)
    patient.delete()
    transaction.on_commit(empty_journal)
