"""Erase a patient who has withdrawn consent: the one write that leaves no earlier version."""

import re
import time
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from django.db import connection, transaction
from django.utils.translation import gettext as _

from annotations import storage
from annotations.models import Image, ImageFile, Patient
from oralsite.jobs.models import Job, Queue
from oralsite.jobs.services import cancel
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
        _stop(obstacle.jobs)
        _erase(patient, actor)


@transaction.atomic
def _erase(patient: Patient, actor: User | None) -> None:
    if not Patient.objects.select_for_update().filter(pk=patient.pk).exists():
        raise Refusal(_("This patient has already been erased."))
    if patient.project.jobs.active().filter(queue=Queue.FILES).exists():
        raise Refusal(
            _(
                "An import or export is under way and may hold this patient, so nothing was erased. "
                "Try again when it has finished."
            )
        )
    for step in reversed(steps_for("erase")):
        step(patient)
    images = list(Image.objects.filter(case__patient=patient))
    _redact_reports(patient, images)
    counts = {"cases": patient.cases.count(), "images": len(images)}
    audit.record("patient.erased", project=patient.project, actor=actor, target=patient, **counts)
    # Files before rows: if this is cut short, the patient is still there to be erased again.
    storage.delete_files(images)
    patient.delete()
    transaction.on_commit(_empty_journal)


def _stop(jobs: Sequence[Job]) -> None:
    for job in jobs:
        cancel(job)
    stopping = Job.objects.active().filter(pk__in=[job.pk for job in jobs])
    deadline = time.monotonic() + SECONDS_TO_STOP
    while stopping.exists() and time.monotonic() < deadline:
        time.sleep(0.1)


def _redact_reports(patient: Patient, images: Sequence[Image]) -> None:
    files = [image.name for image in images]
    files += ImageFile.objects.filter(image__case__patient=patient).values_list("name", flat=True)
    names = {patient.pseudonym, *patient.cases.values_list("code", flat=True)}
    # Without the ending, since an outline's file is named after its image.
    names |= {PurePosixPath(file).stem for file in files}
    # Whole names only: P1 is in "P1_left.jpg", and not in "P10.jpg".
    mention = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, names))})(?![^\W_])", re.IGNORECASE)
    for job in patient.project.jobs.filter(queue=Queue.FILES):
        texts = {"payload": job.payload, "result": job.result, "error": job.error}
        if changed := {name: new for name, old in texts.items() if (new := _redacted(old, mention)) != old}:
            Job.objects.filter(pk=job.pk).update(**changed)


def _redacted(value: Any, mention: re.Pattern[str]) -> Any:
    match value:
        case str() if mention.search(value):
            return _("(erased)")
        case list():
            return [_redacted(item, mention) for item in value]
        case dict():
            # A key with a dot is a file's name; the others are the report's own.
            kept = (key for key in value if not ("." in key and mention.search(key)))
            return {key: _redacted(value[key], mention) for key in kept}
    return value


def _empty_journal() -> None:
    """SQLite overwrites deleted rows in its main file, but keeps old pages in the write-ahead log."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
