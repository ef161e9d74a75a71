"""The outline assist on a 12-megapixel photograph: `python -m tests.benchmarks.assist [--quick]`.

Times whole requests, from the stored picture to the polygon's JSON, for boxes of every size.
"""

import argparse
import json
import os
import time

import django
import numpy as np
from PIL import Image as Pillow

from tests.shared_data import DATA

WIDTH, HEIGHT = 4000, 3000


def largest_photograph():
    def pixels(path):
        with Pillow.open(path) as photograph:
            return photograph.width * photograph.height

    files = [path for path in (DATA / "photographs/images").rglob("*") if path.is_file()]
    with Pillow.open(max(files, key=pixels)) as photograph:
        return np.array(photograph.convert("RGB").resize((WIDTH, HEIGHT)))


def gestures(count):
    """Boxes from a tenth of the picture's side to all of it, with none to four clicks."""
    random, frame = np.random.default_rng(0), np.array([WIDTH, HEIGHT])
    for index, share in enumerate(np.linspace(1, 0.1, count)):
        span = frame * share
        low = random.uniform(0, frame - span)
        spots = random.uniform(low, low + span, (index % 5, 2))
        clicks = [{"x": x, "y": y, "inside": turn % 2 == 0} for turn, (x, y) in enumerate(spots)]
        yield {"box": [*low, *low + span], "clicks": clicks}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="10 requests, not 50")
    count = 10 if parser.parse_args().quick else 50
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.core.management import call_command
    from django.test import Client
    from django.urls import reverse

    from oralsite.projects.scales import TEMPLATES
    from oralsite.projects.services.projects import create_project
    from tests.factories import add_image, add_user

    call_command("migrate", verbosity=0)
    lead, client = add_user("lead"), Client(SERVER_NAME="localhost")
    client.force_login(lead)
    project = create_project(name="Mouths", scale=TEMPLATES["suspicious"], lead=lead)
    url = reverse("api-assist", args=[add_image(project, name="mouth.jpg", pixels=largest_photograph()).pk])

    seconds, cpu_seconds, outlines = [], [], 0
    for gesture in gestures(count):
        start, cpu_start = time.perf_counter(), time.process_time()
        answer = client.post(url, gesture, content_type="application/json").json()
        seconds.append(time.perf_counter() - start)
        cpu_seconds.append(time.process_time() - cpu_start)
        outlines += "geometry" in answer
    figures = {"median": np.median(seconds), "slowest": max(seconds), "slowest_cpu": max(cpu_seconds)}
    milliseconds = {f"{name}_ms": round(1000 * value) for name, value in figures.items()}
    print(json.dumps({"requests": count, "outlines": outlines, **milliseconds}))


if __name__ == "__main__":
    main()
