"""Real oralsite processes. They inherit tests.settings, and so open the test's database and files."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@contextmanager
def oralsite(*arguments):
    command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def job_taker():
    """Whatever runs jobs in this set-up: a django-rq worker with Redis, else the embedded server."""
    with oralsite(*(["worker"] if os.environ["REDIS_URL"] else ["start", "--port", free_port()])) as process:
        yield process


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        # Asking often for long would take the processor from the work that is waited for.
        time.sleep(pause := min(1.3 * pause, 0.25))
    return result
