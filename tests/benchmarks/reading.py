"""How soon the next case shows, and how soon a large study opens: `python -m tests.benchmarks.reading`."""

import json
import statistics
import time

from tests.benchmarks.site import browser, scratch_project, server, signed_in_page

CASES = 12
# From the submit until the viewer has drawn every tile of the next case.
SUBMIT = """() => new Promise((done) => {
  const viewer = document.querySelector("#viewer"), start = performance.now();
  const stop = () => done(performance.now() - start);
  new MutationObserver(() => "drawn" in viewer.dataset && requestAnimationFrame(stop))
    .observe(viewer, { attributeFilter: ["data-drawn"] });
  document.querySelector("#read").requestSubmit();
})"""


def next_case_ms(project, rater):
    from annotations.imaging.synthetic.epithelium import draw_epithelium
    from tests.factories import add_image
    from tests.raters.studies import add_study

    pixels = draw_epithelium(0, 1, width=2048, height=1536).pixels
    for number in range(CASES):
        pixels[0, 0] = number
        add_image(project, patient=f"R{number}", pixels=pixels)
    add_study(project, rater).raters.update(training="other")
    with server() as origin, browser() as chromium:
        page = signed_in_page(chromium, origin, rater)
        page.goto("/reading/")
        page.get_by_role("link", name="Start reading").click()
        for _ in range(CASES - 1):
            page.locator("#viewer[data-drawn]").wait_for()
            page.wait_for_timeout(1000)  # a very quick pathologist
            page.keyboard.press("1")
            yield page.evaluate(SUBMIT)


def opening_seconds(project, raters):
    from raters.models import Assignment
    from raters.services.design.drafts import draft_study
    from raters.services.design.opening import open_study
    from tests.many_records import add_records

    add_records(project, list(project.sites.all()), range(2200))
    study = draft_study(project=project, name="Large", raters=raters, selection={"size": 2000}, actor=None)
    start = time.perf_counter()
    open_study(study=study, actor=None)
    seconds = time.perf_counter() - start
    assert Assignment.objects.filter(rater__study=study).count() == 2000 * 30
    return seconds


def main():
    project, _ = scratch_project()
    from tests.factories import add_member

    raters = [add_member(project, f"rater-{number}", "rater") for number in range(30)]
    times = list(next_case_ms(project, raters[0]))
    figures = {"next_case_ms": statistics.median(times), "slowest_next_case_ms": max(times)}
    figures["open_2000_by_30_s"] = opening_seconds(project, raters)
    print(json.dumps({name: round(value, 1) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
