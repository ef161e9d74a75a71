"""Every change of a job's state. Each is one conditional UPDATE, so racing workers cannot both win."""

import logging
import time
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Sum, TextField, Value
from django.db.models.functions import Coalesce, Concat
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from oralsite.jobs import rq_bridge
from oralsite.jobs.kinds import KINDS
from oralsite.jobs.models import LOST_AFTER, Job, Jobs, Status
from oralsite.jobs.workers import own_name
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3


class Delegated(Exception):
    """Raised by a job's function after it has queued parts. It is called again when they are done."""


def enqueue(kind: str, *, project: Project, actor: User | None, **payload: Any) -> Job:
    return _create(kind, project=project, created_by=actor, payload=payload)


def enqueue_whole(
    kind: str, *, project: Project, actor: User | None, parent: Job | None = None, share: float = 1
) -> Job:
    """A job that first runs when its parts are done. Add them in the same transaction."""
    return _create(
        kind, project=project, created_by=actor, parent=parent, share=share, status=Status.DELEGATED
    )


def enqueue_part(kind: str, *, parent: Job, share: float, **payload: Any) -> Job:
    by = parent.created_by
    return _create(kind, project=parent.project, created_by=by, parent=parent, share=share, payload=payload)


def start_when_ready(whole: Job) -> None:
    """For a whole that may have got no parts. It is then queued at once."""
    _settle(whole)


@transaction.atomic
def claim(job_id: int) -> Job | None:
    now, row = timezone.now(), Job.objects.filter(pk=job_id)
    claimed = row.filter(status=Status.QUEUED).update(
        status=Status.RUNNING,
        attempt=F("attempt") + 1,
        worker=own_name(),
        log=_logged(f"started on {own_name()}"),
        heartbeat_at=now,
    )
    if not claimed:
        return None
    # A job with parts goes on from where they brought it.
    row.filter(~Exists(_parts())).update(progress=0, started_at=now)
    return row.get()


def parts_after(job: Job) -> Jobs:
    """The waiting parts that this attempt's process may go on to: those like it, if it ended well."""
    done = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Status.DONE, parent__isnull=False)
    return Job.objects.filter(Exists(done), parent=job.parent_id, kind=job.kind, status=Status.QUEUED)


def beat(job: Job) -> bool:
    """Show that the job is alive. False means that it must stop."""
    return bool(job.while_running().filter(cancel_requested=False).update(heartbeat_at=timezone.now()))


def require_running(job: Job) -> None:
    """Inside the transaction that saves a job's work, so that an attempt given up for lost saves nothing."""
    if not job.while_running().select_for_update().exists():
        raise Refusal(_("Another worker has taken this job over."))


def report_progress(job: Job, share: float, message: str) -> None:
    done = _done_by_parts(job)
    if job.while_running().update(progress=done + share * (1 - done), message=message[:200]):
        _pass_progress_up(job, message[:200])


def finish(job: Job, result: Any) -> None:
    _end(job, Status.DONE, result=result, progress=1)


def fail(job: Job, reason: str, note: str = "") -> None:
    """`reason` is for the project's members, and `note` for the log."""
    _end(job, Status.FAILED, note, error=reason)


def confirm_cancelled(job: Job) -> None:
    _end(job, Status.CANCELLED)


def await_parts(job: Job) -> None:
    job.while_running().update(status=Status.DELEGATED, progress=_done_by_parts(job))
    _settle(job)


def cancel(job: Job) -> None:
    """A waiting job ends at once; a running one at its supervisor's next heartbeat."""
    Job.objects.filter(pk=job.pk).active().update(cancel_requested=True)
    Job.objects.filter(pk=job.pk, status=Status.QUEUED).update(
        status=Status.CANCELLED, finished_at=timezone.now()
    )
    _settle(job)
    if job.parent:
        _settle(job.parent)


def stop(jobs: Sequence[Job], seconds: float) -> None:
    """Cancel them, and wait for them to end, but no longer than that."""
    for job in jobs:
        cancel(job)
    stopping = Job.objects.active().filter(pk__in=[job.pk for job in jobs])
    deadline = time.monotonic() + seconds
    while stopping.exists() and time.monotonic() < deadline:
        time.sleep(0.1)


@transaction.atomic
def resume(job: Job) -> None:
    """Queue what a failed or cancelled job left undone. Its finished parts stay finished."""
    if not Job.objects.filter(pk=job.pk, status__in=Job.UNSUCCESSFUL).select_for_update().exists():
        raise Refusal(_("Only work that failed or was cancelled can be resumed."))
    undone = Job.objects.family_of(job).filter(status__in=Job.UNSUCCESSFUL)
    undone = Job.objects.filter(pk__in=list(undone.values_list("pk", flat=True)))
    undone.update(cancel_requested=False, error="", interruptions=0, started_at=None, finished_at=None)
    undone.update(status=Status.QUEUED, progress_at_start=0)
    waiting = undone.filter(Exists(_parts().exclude(status=Status.DONE)))
    waiting.update(status=Status.DELEGATED, progress_at_start=F("progress"))
    for one in undone.filter(status=Status.QUEUED):
        _announce(one)


def reconcile() -> None:
    """Requeue the jobs whose supervisor fell silent, and those that Redis lost."""
    for job in Job.objects.filter(status=Status.RUNNING, heartbeat_at__lt=timezone.now() - LOST_AFTER):
        if job.cancel_requested:
            confirm_cancelled(job)
        elif job.interruptions + 1 >= MAX_ATTEMPTS:
            reason = ngettext(
                "The job was interrupted %(count)d time.",
                "The job was interrupted %(count)d times.",
                MAX_ATTEMPTS,
            )
            fail(job, reason % {"count": MAX_ATTEMPTS})
        else:
            silent = job.while_running().filter(heartbeat_at=job.heartbeat_at)
            silent.update(
                status=Status.QUEUED,
                log=_logged("fell silent, and was queued again"),
                message="",
                interruptions=F("interruptions") + 1,
            )
    # A worker may have died between ending a part and telling its parent.
    for job in Job.objects.filter(status=Status.DELEGATED):
        _settle(job)
    if settings.REDIS_URL:
        rq_bridge.announce_missing(Job.objects.filter(status=Status.QUEUED))


def _create(kind: str, **fields: Any) -> Job:
    job = Job.objects.create(kind=kind, queue=KINDS[kind].queue, **fields)
    if job.status == Status.QUEUED:
        _announce(job)
    return job


def _announce(job: Job) -> None:
    if settings.REDIS_URL:
        # If Redis is down, the row stays queued and `reconcile` announces it later.
        transaction.on_commit(lambda: rq_bridge.announce(job), robust=True)


def _logged(line: str) -> Concat:
    return Concat("log", Value(f"{timezone.now():%Y-%m-%d %H:%M:%S} {line}\n"), output_field=TextField())


def _end(job: Job, status: Status, note: str = "", **fields: Any) -> None:
    ending = {
        "status": status,
        "message": "",
        "finished_at": timezone.now(),
        "log": _logged(note or status.value),
    }
    if job.while_running().update(**ending, **fields):
        logger.info("job ended", extra={"facts": {"job": job.pk, "kind": job.kind, "status": status.value}})
        _pass_progress_up(job, "")
        _settle(job)
        if job.parent:
            _settle(job.parent)


def _settle(job: Job) -> None:
    """Act on how a job's parts stand: go on when all are done, and stop the rest when one is not."""
    job = Job.objects.get(pk=job.pk)
    stopped = job.parts.filter(status__in=Job.UNSUCCESSFUL)
    stopping = job.cancel_requested or job.status in Job.UNSUCCESSFUL or stopped.exists()
    if stopping:
        parts = job.parts.active()
        parts.update(cancel_requested=True)
        parts.filter(status=Status.QUEUED).update(status=Status.CANCELLED, finished_at=timezone.now())
        for part in job.parts.filter(status=Status.DELEGATED):
            _settle(part)
    idle = Job.objects.filter(~Exists(_parts().active()), pk=job.pk, status=Status.DELEGATED)
    if not stopping:
        if idle.filter(~Exists(_parts().exclude(status=Status.DONE))).update(status=Status.QUEUED):
            _announce(job)
        return
    error = stopped.exclude(error="").values_list("error", flat=True).first() or ""
    status = Status.FAILED if error else Status.CANCELLED
    if idle.update(status=status, error=error, message="", finished_at=timezone.now()) and job.parent:
        _settle(job.parent)


def _parts() -> Jobs:
    return Job.objects.filter(parent=OuterRef("pk"))


def _done_by_parts(job: Job) -> float:
    return job.parts.aggregate(done=Sum(F("share") * F("progress"), default=0.0))["done"]


def _pass_progress_up(part: Job, message: str) -> None:
    if parent := part.parent:
        Job.objects.filter(pk=parent.pk, status=Status.DELEGATED).update(
            progress=_done_by_parts(parent),
            message=message,
            started_at=Coalesce("started_at", Value(part.started_at or timezone.now())),
        )
        _pass_progress_up(parent, message)
