"""How soon an image shows, how fast tiles are served, and how smoothly 3,000 polygons pan.

    python -m tests.benchmarks.workspace [--quick]

It runs `oralsite start` on a scratch database with a synthetic 2048 × 1536 px field, and headless Chromium.
"""

import argparse
import http.client
import json
import math
import os
import shutil
import statistics
import time

import django
from playwright.sync_api import sync_playwright

from tests.processes import free_port, oralsite

WIDTH, HEIGHT = 2048, 1536
OPENING = ("cold_first_tiles_ms", "cold_viewer_ms", "first_tiles_ms", "viewer_ms")
TARGETS = {"first_tiles_ms": 500, "tile_ms": 15, "pan_fps": 20}

# Milliseconds from the start of navigation until the coarsest tile is on screen, and until the viewer, which
# can then be moved, has painted a tile of its own.
WATCH_TILES = """{
  const first = new Promise((done) => new PerformanceObserver((paints) => {
    for (const { url, startTime } of paints.getEntries()) if (url.endsWith(".jpg")) done(startTime);
  }).observe({ type: "largest-contentful-paint", buffered: true }));
  const drawImage = CanvasRenderingContext2D.prototype.drawImage;
  const live = new Promise((done) => {
    CanvasRenderingContext2D.prototype.drawImage = function (...parameters) {
      if (this.canvas.closest?.(".image-layer")) requestAnimationFrame(() => done(performance.now()));
      return drawImage.call(this, ...parameters);
    };
  });
  const never = new Promise((_, fail) => setTimeout(() => fail(new Error("No tile was painted.")), 20000));
  window.tileTimes = Promise.race([Promise.all([first, live]), never]);
}"""
# One pointer move a frame, so that every frame has a new view to draw. The redraw on release counts too.
PAN = """async (frames) => {
  const viewport = document.querySelector(".ol-viewport");
  const nextFrame = () => new Promise(requestAnimationFrame);
  const point = (type, step) => viewport.dispatchEvent(new PointerEvent(type, {
    bubbles: true, isPrimary: true, pointerId: 1, pointerType: "mouse", button: 0,
    clientX: 560 + 200 * Math.sin(step / 15), clientY: 460 + 150 * Math.sin(step / 10),
  }));
  const start = performance.now();
  point("pointerdown", 0);
  for (let step = 1; step <= frames; step++) {
    point("pointermove", step);
    await nextFrame();
  }
  point("pointerup", frames);
  await nextFrame();
  await nextFrame();
  return (1000 * frames) / (performance.now() - start);
}"""


def prepare():
    from django.db import connection
    from django.test import Client

    from annotations.imaging.synthetic.epithelium import draw_epithelium
    from oralsite.projects.scales import Scale
    from oralsite.projects.services.projects import create_project
    from tests.crowded_image import crowd
    from tests.factories import add_image, add_user

    connection.creation.create_test_db(verbosity=0, autoclobber=True)
    lead = add_user("lead")
    project = create_project(name="Workspace", scale=Scale(("healthy", "severe"), ("severe",)), lead=lead)
    pixels = draw_epithelium(0, 1, width=WIDTH, height=HEIGHT).pixels
    images = [
        add_image(project, pixels=field) for field in (pixels, pixels[::-1].copy(), pixels[:, ::-1].copy())
    ]
    crowd(images[-1])
    client = Client()
    client.force_login(lead)
    return images, client.cookies["sessionid"].value


def tile_times(port, session, image, rounds):
    from django.urls import reverse

    from annotations.imaging.picture import TILE_SIZE, count_levels

    urls = [
        reverse("api-tile", args=[image.pk, level, column, row])
        for level in range(count_levels(WIDTH, HEIGHT))
        for column in range(math.ceil(WIDTH / (TILE_SIZE << level)))
        for row in range(math.ceil(HEIGHT / (TILE_SIZE << level)))
    ]
    connection = http.client.HTTPConnection("localhost", port)
    for url in urls * rounds:
        start = time.perf_counter()
        connection.request("GET", url, headers={"Cookie": f"sessionid={session}"})
        response = connection.getresponse()
        response.read()
        assert response.status == 200
        yield (time.perf_counter() - start) * 1000


def new_page(browser, session):
    """In a new profile, so that nothing is cached."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.add_cookies([{"name": "sessionid", "value": session, "domain": "localhost", "path": "/"}])
    context.add_init_script(WATCH_TILES)
    return context.new_page()


def opening_times(page, *urls):
    """For images opened one after the other: the first with an empty cache, the next with only new tiles."""
    with page.context:
        times = []
        for url in urls:
            page.goto(url, wait_until="commit")
            times += page.evaluate("window.tileTimes")
            page.wait_for_load_state("networkidle")
        return times


def pan_rates(page, url, repeats):
    page.goto(url)
    page.locator("#counts", has_text="3001").wait_for()
    page.wait_for_load_state("networkidle")
    for _ in range(repeats):
        page.keyboard.press("f")
        yield page.evaluate(PAN, 70)
        assert page.locator(".overview").is_visible(), "The image did not move."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="3 timings of each, not 9")
    repeats = 3 if parser.parse_args().quick else 9
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.urls import reverse

    images, session = prepare()
    port = free_port()
    *plain, crowded = (f"http://localhost:{port}{reverse('image', args=[image.pk])}" for image in images)
    with oralsite("start", "--port", port) as server, sync_playwright() as playwright:
        server.stdout.readline()
        timings = {"tile_ms": list(tile_times(port, session, images[0], repeats))}
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium")
        )
        openings = [opening_times(new_page(browser, session), *plain) for _ in range(repeats)]
        timings |= zip(OPENING, zip(*openings, strict=True), strict=True)
        timings["pan_fps"] = list(pan_rates(new_page(browser, session), crowded, repeats))
    medians = {name: round(statistics.median(values), 1) for name, values in timings.items()}
    print(
        json.dumps(
            {**medians, "n": {name: len(values) for name, values in timings.items()}, "targets": TARGETS}
        )
    )


if __name__ == "__main__":
    main()
