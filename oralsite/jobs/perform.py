import logging
import time

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from oralsite import faults
from oralsite.jobs import services
from oralsite.jobs.kinds import KINDS
from oralsite.jobs.models import Job
from oralsite.logs import trace_of
from oralsite.progress import Progress
from oralsite.refusal import Refusal

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 0.25


def perform(job: Job) -> None:
    """Do a claimed job's work in this process, and record how it ended, unless the database is away."""
    try:
        faults.require_room(settings.DATA_DIR)
        result = import_string(KINDS[job.kind].function)(job, _throttled_progress(job))
    except services.Delegated:
        services.await_parts(job)
    except Exception as error:
        if faults.is_disk_full(error):
            services.fail(job, str(faults.DISK_FULL), "the disk is full")
        elif faults.is_database_away(error):
            raise
        elif isinstance(error, Refusal):
            services.fail(job, str(error), "refused")
        else:
            logger.exception("job failed", extra={"facts": {"job": job.pk}})
            reason = _("Unexpected error: %(error)s") % {"error": f"{type(error).__name__}: {error}"}
            services.fail(job, reason, "\n  ".join(["failed", *trace_of(error)]))
    else:
        services.finish(job, result)


def _throttled_progress(job: Job) -> Progress:
    reported_at = -SECONDS_BETWEEN_REPORTS

    def progress(share: float, message: str) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at >= SECONDS_BETWEEN_REPORTS:
            services.report_progress(job, share, message)
            reported_at = time.monotonic()

    return progress
