"""Run a job in a fresh process, keep its heartbeat, and stop it when it is cancelled.

The supervisor never imports torch, so each job gets CUDA and a database connection of its own, and a
crash in a decoder or a network ends only that job. Loading torch takes seconds, so a part that ends well
leaves its process to the next waiting part of the same job.
"""

import subprocess
import sys
from contextlib import suppress

from django.db import close_old_connections
from django.utils.translation import gettext as _

from oralsite.jobs import services
from oralsite.jobs.child import TRY_AGAIN
from oralsite.jobs.models import Job

HEARTBEAT_SECONDS = 1


def supervise(job_id: int) -> None:
    close_old_connections()
    job = services.claim(job_id)
    while job:
        # The child exits when this pipe closes, so it cannot outlive even a killed supervisor. Its own
        # session keeps Ctrl+C from reaching it as a failure; standard output stays free for `--json`.
        command = [sys.executable, "-P", "-m", "oralsite.jobs.child", str(job.pk), str(job.attempt)]
        with subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
        ) as child:
            job = _watch(job, child)


def _watch(first: Job, child: "subprocess.Popen[bytes]") -> Job | None:
    """Until the child has ended. Returns a part that was handed to it as it left."""
    job = first
    while True:
        try:
            code = child.wait(HEARTBEAT_SECONDS)
        except subprocess.TimeoutExpired:
            if services.beat(job):
                continue
            if following := _hand_over(job, child):
                job = following
                continue
            child.kill()
            child.wait()
            services.confirm_cancelled(job)
            return None
        if code == TRY_AGAIN:
            return None  # its row falls silent, and is queued again
        if code == 0 and job is not first and job.while_running().exists():
            return job
        # No effect on a job that recorded its own ending.
        reason = _("The job stopped unexpectedly (exit code %(code)d). The computer may be out of memory.")
        services.fail(job, reason % {"code": code}, f"exit code {code}")
        return None


def _hand_over(job: Job, child: "subprocess.Popen[bytes]") -> Job | None:
    assert child.stdin
    while waiting := services.parts_after(job).first():
        if following := services.claim(waiting.pk):
            with suppress(OSError):  # the child has just ended, and its exit code tells how
                child.stdin.write(f"{following.pk} {following.attempt}\n".encode())
            return following
    return None
