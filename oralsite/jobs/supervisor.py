"""Run one job in a fresh process, keep its heartbeat, and stop it when it is cancelled.

The supervisor never imports torch, so each job gets CUDA and a database connection of its own, and a
crash in a decoder or a network ends only that job.
"""

import subprocess
import sys

from django.db import close_old_connections
from django.utils.translation import gettext as _

from oralsite.jobs import services
from oralsite.jobs.child import TRY_AGAIN
from oralsite.jobs.models import Job

HEARTBEAT_SECONDS = 1


def supervise(job_id: int) -> None:
    close_old_connections()
    job = services.claim(job_id)
    if job is None:
        return
    # The child exits when this pipe closes, so it cannot outlive even a killed supervisor. Its own
    # session keeps Ctrl+C from reaching it as a failure; standard output stays free for `--json`.
    command = [sys.executable, "-P", "-m", "oralsite.jobs.child", str(job.pk), str(job.attempt)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
    ) as child:
        _watch(job, child)


def _watch(job: Job, child: "subprocess.Popen[bytes]") -> None:
    while True:
        try:
            code = child.wait(HEARTBEAT_SECONDS)
        except subprocess.TimeoutExpired:
            if not services.beat(job):
                child.kill()
                child.wait()
                services.confirm_cancelled(job)
                return
        else:
            if code == TRY_AGAIN:
                return  # its row falls silent, and is queued again
            # No effect on a job that recorded its own ending.
            reason = _(
                "The job stopped unexpectedly (exit code %(code)d). The computer may be out of memory."
            )
            services.fail(job, reason % {"code": code}, f"exit code {code}")
            return
