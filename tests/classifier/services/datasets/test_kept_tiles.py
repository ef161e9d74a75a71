"""A slide's tiles are kept, so that neither a form nor a page works through every slide."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from shapely.geometry import box, mapping

from annotations.imaging.tissue.mask import TissueMask
from annotations.models import Image, TissueTiles
from annotations.services.tissue.finding import find_missing
from annotations.services.tissue.masks import tissue_of
from annotations.services.tissue.pending import tissue_job
from annotations.services.tissue.tiles import keep_tiles
from classifier.models import Experiment
from classifier.plans.tiling import Tiling
from classifier.services.datasets import slide_samples
from classifier.services.datasets.planning import make_plan
from classifier.services.datasets.sampling import select_samples
from classifier.services.predictors.origins import provider_of
from frontend.pages.experiments.model_page import VIEWS
from oralsite.progress import no_progress
from raters.services.closing.close import close_study
from tests.classifier.cohort import SIDE
from tests.classifier.slides import GRID, TISSUE, add_slide, add_slides, train_slides
from tests.factories import run_jobs, with_token
from tests.frontend.pages.experiments.test_training_form import untouched
from tests.frontend.reporting.reports import Report
from tests.raters.studies import add_study


def calls_of(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(args) or original(*args))
    return calls


def frozen(project, **options):
    samples = select_samples(project, make_plan(project, recipe="slide", **options)).samples
    return [(one.window, one.tiles, one.stored_tiling) for one in samples]


def afresh(image, side):
    tiling = Tiling(side, tissue_of(image).tiles(side))
    return tiling.window, tiling.count, tiling.to_bytes()


def test_the_proposed_tiles_are_kept_when_tissue_is_found(project, monkeypatch):
    images = [add_slide(project, f"P{mark}", False, mark, microns=one) for mark, one in enumerate([0.5, 0.7])]
    Image.objects.update(pyramid="", width=3000, height=2600)
    mask = TissueMask.filled(3000, 2600).removed(box(100, 100, 1300, 900))
    monkeypatch.setattr("annotations.services.tissue.masks.picture_of", lambda image: None)
    monkeypatch.setattr("annotations.services.tissue.masks.find_tissue", lambda *_: mask)
    monkeypatch.setattr("annotations.services.tissue.masks.sharpness_of", lambda *_: None)
    find_missing(project.images.all(), no_progress)
    expected = [
        afresh(Image.objects.get(pk=one.pk), side) for one, side in zip(images, [224, 160], strict=True)
    ]
    decoded = calls_of(monkeypatch, TissueMask, "from_bytes")
    assert (frozen(project), decoded) == (expected, [])


def test_a_correction_or_a_new_scale_replaces_the_kept_tiles(project, lead):
    (image,) = add_slides(project, 1)
    tissue_of(image)
    keep_tiles(image.pk, SIDE)
    assert frozen(project, size=SIDE) == [afresh(image, SIDE)]

    removal = {"action": "remove", "geometry": mapping(box(0, 0, GRID * SIDE, 2 * SIDE))}
    with_token(lead).post(reverse("api-tissue", args=[image.pk]), removal, format="json")
    assert frozen(project, size=SIDE)[0][1] == len(TISSUE) - 3

    keep_tiles(image.pk, SIDE)
    assert TissueTiles.objects.get(side=SIDE).count == len(TISSUE) - 3
    Image.objects.update(microns_per_pixel=1)
    assert frozen(project, size=SIDE, microns=0) == [afresh(Image.objects.get(), SIDE)]
    assert not TissueTiles.objects.filter(side=SIDE).exists()


@pytest.mark.usefixtures("small_resnet")
def test_forms_leave_many_slides_to_a_job_and_a_script_need_not_wait(
    project, lead, south, as_user, monkeypatch
):
    monkeypatch.setattr(slide_samples, "TILED_AT_ONCE", 1)
    add_slides(project, 4)
    model, browser = train_slides(project), as_user(lead)
    add_slides(project, 2, site="South", first=4)
    find_missing(project.images.all(), no_progress)
    training = reverse("experiment-new", args=[project.pk], query={"copy": model.pk})
    plan = untouched(browser.get(training))
    decoded = calls_of(monkeypatch, TissueMask, "from_bytes")

    for address, form, count in [
        (reverse("validation-new", args=[model.pk]), {"sites": [south.pk]}, 2),
        (training, plan, 4),
    ]:
        refused = browser.post(address, form).text
        assert f"{count} slides are being divided into tiles." in refused
        assert reverse("job-progress", args=[tissue_job(project).pk]) in refused
        assert not decoded
        run_jobs()
        assert len(decoded) == count
        decoded.clear()
        assert (browser.post(address, form).status_code, decoded) == (302, [])

    before, after = (
        list(one.dataset.samples.values_list("image", "width", "height", "tiles", "stored_tiling"))
        for one in Experiment.objects.order_by("pk")
    )
    assert before == after[:4]


@pytest.mark.usefixtures("small_resnet")
def test_a_models_page_its_card_and_a_report_load_no_tiling(project, lead, rater, as_user):
    add_slides(project, 4)
    model, browser = train_slides(project), as_user(lead)
    close_study(study=(study := add_study(project, rater, model=model)), actor=None)
    page = reverse("experiment", args=[model.pk])
    with CaptureQueriesContext(connection) as queries:
        for view in VIEWS:
            assert browser.get(page, {"view": view}).status_code == 200
        provider_of(model).card()
        assert "4 slides" in Report(study).methods
    assert [one["sql"] for one in queries if "stored_tiling" in one["sql"]] == []
