"""Each process that takes jobs keeps a row fresh, so that a page and `doctor` can tell who is there."""

import os
import shutil
import socket
import subprocess
from collections.abc import Sequence
from datetime import timedelta
from functools import cache

from django.utils import timezone

from oralsite.jobs.models import Worker

FORGOTTEN_AFTER = timedelta(days=1)


def own_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


@cache
def gpu_name() -> str:
    """From the driver, since this process must not load torch. Empty without a GPU to use."""
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    if not chosen or os.environ.get("ORALSITE_DEVICE", "").lower() == "cpu" or not shutil.which("nvidia-smi"):
        return ""
    query = ["nvidia-smi", f"--id={chosen}", "--query-gpu=name,memory.total", "--format=csv,noheader"]
    found = subprocess.run(query, capture_output=True, text=True, check=False)
    return "" if found.returncode else f"GPU {chosen}: {found.stdout.strip()}"[:200]


def report_in(queues: Sequence[str]) -> None:
    now = timezone.now()
    facts = {"queues": list(queues), "device": gpu_name() or f"CPU, {os.cpu_count()} cores", "seen_at": now}
    if Worker.objects.update_or_create(name=own_name(), defaults=facts)[1]:
        Worker.objects.filter(seen_at__lt=now - FORGOTTEN_AFTER).delete()
