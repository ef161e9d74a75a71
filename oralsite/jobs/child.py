"""The process that does one job's work: `python -m oralsite.jobs.child JOB ATTEMPT`."""

import logging
import os
import sys
import threading

import django
from django.conf import settings

from oralsite.faults import is_database_away
from oralsite.garbage_collection import collect_less

TRY_AGAIN = 75


def exit_with_supervisor() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(job_id: int, attempt: int) -> None:
    threading.Thread(target=exit_with_supervisor, daemon=True).start()
    collect_less()
    django.setup()
    from oralsite.jobs.models import Job
    from oralsite.jobs.perform import perform

    if hasattr(os, "nice"):
        os.nice(settings.JOB_NICENESS)
    try:
        perform(Job.objects.get(pk=job_id, attempt=attempt))
    except Exception as error:
        logging.getLogger("oralsite.jobs").exception("job lost", extra={"facts": {"job": job_id}})
        sys.exit(TRY_AGAIN if is_database_away(error) else 1)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
