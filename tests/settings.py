"""Settings for tests, and for the job processes that they start.

Tests never touch the installation that the usual variables name. They use a scratch folder, and
PostgreSQL and Redis only through TEST_DATABASE_URL and TEST_REDIS_URL, which they empty. In parallel,
process N takes the PostgreSQL database NAME_N, and the Redis database N.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

# Tests make and remove folders by the ten thousand, which is far quicker in memory.
if "TMPDIR" not in os.environ and Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 8e9:
    os.environ["TMPDIR"] = tempfile.tempdir = "/dev/shm"
if "ORALSITE_TEST_DATA" not in os.environ:
    os.environ["ORALSITE_TEST_DATA"] = tempfile.mkdtemp(prefix="oralsite-test-")
    atexit.register(shutil.rmtree, os.environ["ORALSITE_TEST_DATA"], ignore_errors=True)
    # Each of pytest's processes has a database of its own in both servers.
    if number := os.environ.get("PYTEST_XDIST_WORKER", "").removeprefix("gw"):
        for name, path in {"TEST_DATABASE_URL": f"{{}}_{number}", "TEST_REDIS_URL": f"/{number}"}.items():
            if (address := urlsplit(os.environ.get(name, ""))).scheme:
                os.environ[name] = address._replace(path=path.format(address.path)).geturl()
os.environ["ORALSITE_DATA"] = os.environ["ORALSITE_TEST_DATA"]
os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parents[1])
# Or each of some hundred processes would compile the project anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = os.environ.get("TEST_REDIS_URL", "")
os.environ.update(
    {
        name: os.environ.get(f"TEST_{name}", "")
        for name in ("ORALSITE_FILES", "ORALSITE_URL", "ORALSITE_OIDC_URL", "EMAIL_URL")
    }
)

from oralsite.jobs.kinds import JobKind, register_job
from oralsite.settings import *  # noqa: F403
from oralsite.settings import DATABASES, RQ_QUEUES

# A job's process must open the same database as the test that queued it.
DATABASES["default"]["TEST"] = {"NAME": str(DATABASES["default"]["NAME"])}
# In place of rq's 180 s, so that any job would show it if that limit applied.
for queue in RQ_QUEUES.values():
    queue["DEFAULT_TIMEOUT"] = 1
# A test waits for its jobs, so they must not give way to the tests that run beside it.
JOB_NICENESS = int(os.environ.get("TEST_JOB_NICENESS", "0"))
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

register_job(JobKind("rehearsal", "Rehearsal", "tests.oralsite.jobs.work.rehearse", "training"))
