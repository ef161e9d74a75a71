"""Saving polygons, beside Label Studio: `python -m tests.benchmarks.web [--quick] [--label-studio PROGRAM]`.

Both run in their embedded default on loopback, one after the other, with 10,000 images, and are sent the
same 50-point polygon over new connections with a token. Without the option, Label Studio is installed once
into a virtual environment in the user's cache folder, which takes some minutes more. Either way, the version
that answered is printed.
"""

import argparse
import json
import math
import os
import signal
import statistics
import subprocess
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from tempfile import TemporaryDirectory
from uuid import uuid4

import requests
from platformdirs import user_cache_path

from tests.benchmarks.site import scratch_project, server
from tests.processes import eventually, free_port

LABEL_STUDIO_VERSION = "1.23.2"
IMAGES, WRITERS = 10_000, 20
POINTS = [[50 + 20 * math.cos(step / 8), 50 + 20 * math.sin(step / 8)] for step in range(50)]
OFFLINE = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "FEATURE_FLAGS_OFFLINE": "true"}
OFFLINE |= {"SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true"}


def timed(save):
    start = time.perf_counter()
    return save().ok, 1000 * (time.perf_counter() - start)


def p95(answers):
    return statistics.quantiles([ms for _, ms in answers], n=20)[-1]


def measure(save, stored, saves):
    alone = [timed(save) for _ in range(30)]
    start = time.perf_counter()
    with ThreadPoolExecutor(WRITERS) as pool:
        crowd = list(pool.map(timed, [save] * saves))
    seconds, acknowledged = time.perf_counter() - start, sum(ok for ok, _ in alone + crowd)
    return {
        "save_ms": statistics.median(ms for _, ms in alone),
        "saves_a_second": sum(ok for ok, _ in crowd) / seconds,
        "crowd_p95_ms": p95(crowd),
        "refused": len(alone + crowd) - acknowledged,
        "lost": acknowledged - stored(),
    }


def ours(saves):
    project, lead = scratch_project()
    from annotations.models import Image, Region
    from oralsite.jobs.models import Job
    from oralsite.projects.services.tokens import issue_token
    from tests.classifier.cohort import add_cohort, queue
    from tests.many_records import add_records

    add_cohort(project, patients=8)
    queue(project, recipe="finetune", epochs=500, patience=500)
    Job.objects.filter(status="queued").update(status="failed")  # until the second part
    add_records(project, list(project.sites.all()), range(IMAGES))
    Image.objects.filter(width=9).update(width=100, height=100)
    images = count(Image.objects.filter(width=100).earliest("pk").pk)
    headers = {"Authorization": f"Bearer {issue_token(user=lead, name='Benchmark', days=1)}"}
    polygon = {
        "base_version": 0,
        "kind": "polygon",
        "geometry": {"type": "Polygon", "coordinates": [[*POINTS, POINTS[0]]]},
    }

    with server() as origin:

        def save():
            url = f"{origin}/api/images/{next(images)}/regions/{uuid4()}/"
            return requests.put(url, json=polygon | {"change_id": str(uuid4())}, headers=headers)

        found = measure(save, Region.objects.count, saves)
        Job.objects.update(cancel_requested=False, error="", finished_at=None)
        Job.objects.filter(parent=None).update(status="delegated")
        Job.objects.exclude(parent=None).update(status="queued")
        training = Job.objects.filter(status="running", message__startswith="Epoch")
        eventually(training.exists, seconds=120)
        found["p95_while_training_ms"] = p95([timed(save) for _ in range(200)])
        assert training.exists()
    return found


@contextmanager
def label_studio(program):
    port, token = free_port(), uuid4().hex
    options = ["-b", "--internal-host", "127.0.0.1", "-p", str(port), "--username", "lead@example.org"]
    options += ["--password", uuid4().hex, "--user-token", token, "--enable-legacy-api-token"]
    with TemporaryDirectory() as folder:
        own = {
            name: value
            for name, value in os.environ.items()
            if name not in ("DJANGO_SETTINGS_MODULE", "PYTHONPATH")
        }
        quiet = {
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
            "start_new_session": True,
            "cwd": folder,
        }
        process = subprocess.Popen(
            [program, "start", *options], env=own | OFFLINE | {"LABEL_STUDIO_BASE_DATA_DIR": folder}, **quiet
        )

        def answers():
            with suppress(requests.ConnectionError):
                return requests.get(f"http://127.0.0.1:{port}/health").ok

        try:
            eventually(answers, seconds=300)
            yield f"http://127.0.0.1:{port}/api", {"Authorization": f"Token {token}"}
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def theirs(program, saves):
    form = '<View><Image name="i" value="$image"/>'
    form += '<PolygonLabels name="l" toName="i"><Label value="a"/></PolygonLabels></View>'
    shape = {
        "from_name": "l",
        "to_name": "i",
        "type": "polygonlabels",
        "value": {"points": POINTS, "polygonlabels": ["a"]},
    }
    with label_studio(program) as (api, headers):
        made = requests.post(
            f"{api}/projects/", json={"title": "Benchmark", "label_config": form}, headers=headers
        )
        project, tasks = f"{api}/projects/{made.json()['id']}", count(1)
        requests.post(
            f"{project}/import", json=[{"image": f"/{n}.jpg"} for n in range(IMAGES)], headers=headers
        ).raise_for_status()
        version = requests.get(f"{api}/version/", headers=headers).json()["release"]
        return version, measure(
            lambda: requests.post(
                f"{api}/tasks/{next(tasks)}/annotations", json={"result": [shape]}, headers=headers
            ),
            lambda: requests.get(project, headers=headers).json()["total_annotations_number"],
            saves,
        )


def installed():
    folder = user_cache_path("oralsite") / f"label-studio-{LABEL_STUDIO_VERSION}"
    if not (folder / "bin/label-studio").exists():
        venv.create(folder, with_pip=True)
        subprocess.run(
            [folder / "bin/pip", "install", "--quiet", f"label-studio=={LABEL_STUDIO_VERSION}"], check=True
        )
    return folder / "bin/label-studio"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="100 saves by the 20 writers, not 400")
    parser.add_argument("--label-studio", metavar="PROGRAM")
    options = parser.parse_args()
    saves = 100 if options.quick else 400
    version, baseline = theirs(options.label_studio or installed(), saves)
    found = ours(saves)
    assert (found["lost"], found["refused"]) == (0, 0), found
    sides = {
        name: {key: round(value, 1) for key, value in side.items()}
        for name, side in (("ours", found), ("label_studio", baseline))
    }
    ratios = {
        "single_save_share": found["save_ms"] / baseline["save_ms"],
        "ratio": found["saves_a_second"] / baseline["saves_a_second"],
    }
    print(
        json.dumps(
            {"label_studio_version": version}
            | sides
            | {name: round(value, 2) for name, value in ratios.items()}
        )
    )


if __name__ == "__main__":
    main()
