"""The job that the tests of the supervisor queue."""

import os
import signal
import time
from pathlib import Path

from oralsite.refusal import Refusal


def rehearse(job, progress):
    progress(0.5, str(os.getpid()))
    match job.payload["ending"]:
        case "refuse":
            raise Refusal("Too few patients.")
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang" if job.attempt == 1:
            time.sleep(120)
        case "priorities":
            threads = Path("/proc/self/task").iterdir()
            return [os.getpriority(os.PRIO_PROCESS, int(thread.name)) for thread in threads]
        case "linger":
            for _ in range(20):
                time.sleep(0.2)
                progress(0.5, str(os.getpid()))
    return {"pid": os.getpid()}
