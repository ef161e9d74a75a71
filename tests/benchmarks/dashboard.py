"""How soon each page of the dashboard is drawn: `python -m tests.benchmarks.dashboard [--quick]`.

Each is timed in a new browser profile, from the request until its text and tables are painted, and until
every chart is on the page. The server keeps no results, so every visit is cold;
it is started afresh for each study.
"""

import argparse
import json
import time

import numpy as np

from tests.benchmarks.site import browser, scratch_project, server, signed_in_page

SECTIONS = ("summary", "accuracy", "variability", "comparisons", "cases")
DRAWN = "() => [...document.querySelectorAll('[data-chart]')].every((one) => one.querySelector('svg'))"
PAINTED = """() => new Promise((done) =>
  new PerformanceObserver((found) => done(found.getEntries().at(-1).startTime))
  .observe({ type: "paint", buffered: true }))"""


def simulated_study(project, cases, raters, models):
    from django.utils import timezone

    from classifier.models import Prediction, Sample
    from raters.models import Assignment, Read
    from raters.services.closing.close import close_study
    from tests.raters.studies import add_model, add_study

    random = np.random.default_rng(0)
    study = add_study(project, *raters, selection={"size": cases, "references": project.scale})
    assigned = Assignment.objects.filter(rater__study=study).values_list("pk", "study_case__reference")
    Read.objects.bulk_create(
        Read(
            assignment_id=pk,
            grade=reference if random.random() < 0.8 else random.choice(project.scale),
            seconds=random.lognormal(3),
            submitted_at=timezone.now(),
        )
        for pk, reference in assigned
    )
    assigned.update(done=True)
    close_study(study=study, actor=None)
    views = list(study.cases.values_list("case", "views__image", "reference"))
    experiments = [add_model(project, {}, name=f"Model {number + 1}") for number in range(models)]
    for model in experiments:
        fit, box = model.fits.get(), {"x": 0, "y": 0, "width": 9, "height": 9, "reference_version": 1}
        samples = Sample.objects.bulk_create(
            Sample(dataset=model.dataset, case_id=case, image_id=image, **box) for case, image, _ in views
        )
        scores = 1 / (
            1 + np.exp([random.normal(1.5 if reference == "healthy" else -1.5) for *_, reference in views])
        )
        Prediction.objects.bulk_create(
            Prediction(fit=fit, sample=one, score=score) for one, score in zip(samples, scores, strict=True)
        )
    return study, "&".join(f"model={one.pk}" for one in experiments)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the small study only")
    sizes = [(100, 5, 3), (5000, 30, 10)][: 1 if parser.parse_args().quick else 2]
    project, lead = scratch_project()
    from oralsite.projects.services.projects import site_named
    from tests.factories import add_member
    from tests.many_records import add_records

    add_records(project, [site_named(project, name) for name in ("North", "South")], range(2 * sizes[-1][0]))
    raters, seconds = [add_member(project, f"rater-{number + 1}", "rater") for number in range(30)], {}
    for cases, readers, models in sizes:
        study, query = simulated_study(project, cases, raters[:readers], models)
        found = seconds[f"{cases} cases, {readers} raters, {models} models"] = {}
        with server() as origin, browser() as chromium:
            for section in SECTIONS:
                page = signed_in_page(chromium, origin, lead)
                page.goto("/healthz")
                time.sleep(2)  # the browser's own start is no part of the page's
                start = time.perf_counter()
                assert page.goto(f"/studies/{study.pk}/results/{section}/?{query}").ok
                page.wait_for_function(DRAWN)
                drawn = time.perf_counter() - start
                found[section] = {"text": round(page.evaluate(PAINTED) / 1000, 2), "charts": round(drawn, 2)}
                page.context.close()
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
