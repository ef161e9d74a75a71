import subprocess
import sys

from django.utils.translation import gettext as _

from oralsite.doctor import CheckFailed
from oralsite.jobs.workers import gpu_name

PROBE = "from classifier.engine.devices import *; print(describe_device(choose_device()))"


def training() -> str:
    """In a process of its own, as a job would find it."""
    found = subprocess.run(
        [sys.executable, "-c", PROBE], capture_output=True, text=True, timeout=120, check=False
    )
    if found.returncode:
        raise CheckFailed(
            _("PyTorch does not load: %(error)s") % {"error": found.stderr.strip().splitlines()[-1]}
        )
    if gpu_name() and found.stdout.startswith("CPU"):
        raise CheckFailed(
            _("There is a GPU, but PyTorch cannot use it."),
            _("Install the PyTorch build for this host's CUDA driver."),
        )
    return found.stdout.strip()
