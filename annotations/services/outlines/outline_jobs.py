"""Import the outline files of an uploaded batch, in a job."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.models import Batch, Image
from annotations.services.importing import batches, uploads
from annotations.services.outlines.importer import OutlineImporter
from annotations.services.outlines.plan import OutlinePlan, plan_outlines
from annotations.services.outlines.report import OutlineChoices
from oralsite.jobs.models import Job, Status
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress
from oralsite.projects.models import User
from oralsite.projects.roles import CURATE
from oralsite.refusal import Refusal

KIND = "import-outlines"


def plan_of(batch: Batch, user: User, chosen: Mapping[str, str] | None = None) -> OutlinePlan:
    images = Image.objects.visible_to(user, CURATE).filter(project=batch.project)
    with uploads.staged(batch) as files:
        return plan_outlines(files, images, chosen, among_others=True)


def is_ready(batch: Batch) -> bool:
    """Images and sheets go first: the outlines need them, and their import ends by discarding the batch."""
    if batch.job:
        return batch.job.status == Status.DONE
    if batch.survey is None or batch.survey.status != Status.DONE:
        return False
    contents = batches.contents_of(batch)
    return not (contents.images or contents.sheets or contents.archives)


def jobs_of(batch: Batch) -> QuerySet[Job]:
    return batch.project.jobs.filter(kind=KIND, payload__batch=batch.pk)


def active_or_done_job(batch: Batch) -> Job | None:
    return jobs_of(batch).exclude(status__in=Job.UNSUCCESSFUL).first()


@transaction.atomic
def start_outline_import(*, batch: Batch, choices: OutlineChoices, actor: User) -> None:
    """Once, however often it is asked. After a failed or cancelled job it may start again."""
    batch.refresh_from_db(from_queryset=Batch.objects.select_for_update())
    if not active_or_done_job(batch):
        enqueue(KIND, project=batch.project, actor=actor, batch=batch.pk, choices=asdict(choices))
        Batch.objects.filter(pk=batch.pk).update(active_at=timezone.now())


def run_outline_import(job: Job, progress: Progress) -> dict[str, Any]:
    actor, choices = job.created_by, OutlineChoices(**job.payload["choices"])
    batch = Batch.objects.visible_to(actor).filter(pk=job.payload["batch"]).first() if actor else None
    if actor is None or batch is None:
        raise Refusal(_("The upload is gone, or you may no longer import into this project."))
    progress(0, _("Reading the files"))
    plan = plan_of(batch, actor, choices.images)
    report = OutlineImporter(job.project, choices, actor, batch).run(plan, progress)
    uploads.discard(batch)
    return report.as_json()
