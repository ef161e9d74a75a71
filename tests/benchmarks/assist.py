"""The outline assist: `python -m tests.benchmarks.assist [--quick]`.

Whole requests, by SAM and by GrabCut, which is the baseline and answers until the image is prepared. They
give different outlines, so both are scored against the wounds' masks. Settings were chosen on the first,
third, fifth … photograph; only the others are scored. Times are from a 12-megapixel photograph.
"""

import argparse
import json
import os
import time
from collections import defaultdict

import cv2
import django
import numpy as np
import shapely
from PIL import Image as Pillow

from tests.shared_data import DATA

WIDTH, HEIGHT = 4000, 3000
METHODS = ("grabcut", "sam")


def largest_photograph():
    def pixels(path):
        with Pillow.open(path) as photograph:
            return photograph.width * photograph.height

    files = [path for path in (DATA / "photographs/images").rglob("*") if path.is_file()]
    with Pillow.open(max(files, key=pixels)) as photograph:
        return np.array(photograph.convert("RGB").resize((WIDTH, HEIGHT)))


def largest_wound(path):
    mask = np.array(Pillow.open(DATA / f"wounds/masks/{path.stem}.png").convert("L")) > 127
    _, wounds, facts, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return wounds == 1 + facts[1:, cv2.CC_STAT_AREA].argmax()


def depth(mask):
    return cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]


def click_at(row, column, inside=True):
    return {"x": column + 0.5, "y": row + 0.5, "inside": inside}


def correction(wound, found):
    """A click in the middle of the largest error. With nothing found, that is the middle of the wound."""
    missed, too_much = depth(wound & ~found), depth(found & ~wound)
    worst = max(missed, too_much, key=np.max)
    return click_at(*np.unravel_index(worst.argmax(), wound.shape), worst is missed)


def scores(ask, wound, random):
    y, x = np.indices(wound.shape) + 0.5

    def outlined(**gesture):
        if not (geometry := ask(gesture).get("geometry")):
            return np.zeros_like(wound)
        return shapely.contains_xy(shapely.geometry.shape(geometry), x, y)

    clicks = [correction(wound, np.zeros_like(wound))]
    found = {"middle": (latest := outlined(clicks=clicks))}
    for _ in range(2):
        clicks.append(correction(wound, latest))
        found["three_clicks"] = latest = outlined(clicks=clicks)
    share = depth(wound) / depth(wound).max()
    found["near_edge"] = outlined(clicks=[click_at(*random.choice(np.argwhere(abs(share - 0.325) <= 0.175)))])
    left, top, width, height = cv2.boundingRect(wound.astype(np.uint8))
    slack = random.uniform(0, 0.2, 4) * (-width, -height, width, height)
    found["box"] = outlined(box=(slack + np.array([left, top, left + width, top + height])).tolist())
    return {name: 2 * (one & wound).sum() / (one.sum() + wound.sum()) for name, one in found.items()}


def timings(ask, count):
    """Of first clicks, and of the corrections that follow them."""
    random, seconds = np.random.default_rng(0), []
    for spot in random.uniform(0.2, 0.8, (count, 2)) * (HEIGHT, WIDTH):
        clicks = [click_at(*spot), click_at(*spot + 150, inside=False), click_at(*spot - 150)]
        for used in (1, 2, 3):
            start = time.perf_counter(), time.process_time()
            ask({"clicks": clicks[:used]})
            seconds.append(np.subtract((time.perf_counter(), time.process_time()), start))
    wall, cpu = np.transpose(seconds)
    figures = {"median": np.median(wall), "slowest": max(wall), "median_cpu": np.median(cpu)}
    return {f"{name}_ms": round(1000 * value) for name, value in figures.items()}


def mean_with_interval(values):
    means = np.random.default_rng(0).choice(values, (2000, len(values))).mean(axis=1)
    return np.round([np.mean(values), *np.percentile(means, [2.5, 97.5])], 3).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="3 wounds and 15 timed clicks, not 30 and 60")
    wounds, first_clicks = (3, 5) if parser.parse_args().quick else (30, 20)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.core.management import call_command
    from django.test import Client
    from django.urls import reverse

    from oralsite.jobs.supervisor import supervise
    from oralsite.projects.scales import TEMPLATES
    from oralsite.projects.services.projects import create_project
    from tests.factories import add_image, add_user, run_jobs

    call_command("migrate", verbosity=0)
    lead, client = add_user("lead"), Client(SERVER_NAME="localhost")
    client.force_login(lead)
    project = create_project(name="Mouths", scale=TEMPLATES["suspicious"], lead=lead)

    def asker(image, method, route="api-assist"):
        def ask(gesture):
            answer = client.post(reverse(route, args=[image.pk]), gesture, content_type="application/json")
            assert answer.status_code == 400 or answer.json().get("method") == method, answer.json()
            return answer.json()

        return ask

    def add_photograph(pixels, name=None):
        image = add_image(project, name=name, pixels=pixels)
        project.images.update(kind="photograph")
        return image

    mouth = add_photograph(largest_photograph(), "mouth.jpg")
    prepare = asker(mouth, None, "api-assist-prepare")
    prepare({})
    times = {"grabcut": timings(asker(mouth, "grabcut"), first_clicks)}
    start = time.perf_counter()
    supervise(project.jobs.get().pk)
    assert prepare({})["preparation"] == "ready", project.jobs.get().error
    preparing = round(time.perf_counter() - start, 1)
    times["sam"] = timings(asker(mouth, "sam"), first_clicks)

    dice = {method: defaultdict(list) for method in METHODS}
    for path in sorted((DATA / "wounds/images").iterdir())[1::2][:wounds]:
        image = add_photograph(np.array(Pillow.open(path).convert("RGB")))
        for method in METHODS:
            random = np.random.default_rng(int(path.stem))
            for gesture, score in scores(asker(image, method), largest_wound(path), random).items():
                dice[method][gesture].append(score)
            run_jobs()
    result = {"wounds": wounds, "preparing_s": preparing}
    for method in METHODS:
        result[method] = times[method] | {
            "dice": {name: mean_with_interval(values) for name, values in dice[method].items()}
        }
    print(json.dumps(result | {"ratio": round(times["grabcut"]["median_ms"] / times["sam"]["median_ms"], 2)}))


if __name__ == "__main__":
    main()
