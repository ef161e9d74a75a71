"""Glass stays out of training, validation and prediction, by the same rule."""

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image as Pillow
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from annotations.imaging.picture import Pyramid
from annotations.imaging.tissue.mask import TissueMask
from annotations.models import Tissue
from annotations.services.tissue.pending import tissue_job
from annotations.storage import forget_local_copy, local_copy
from classifier.engine.texture.patterns import coded
from classifier.engine.texture.recipe import histograms
from classifier.models import Experiment
from classifier.plans.errors import PlanError
from classifier.plans.votes import unit_scores
from classifier.services.datasets import sampling, tissue_samples
from classifier.services.datasets.tissue_samples import TissueGrid
from classifier.services.validation.choosing import Wanted, choose_cohort
from tests.annotations.imaging.tissue.scenes import TILE, fields, mask_of, on_glass, pixels_of
from tests.classifier.cohort import SIDE, add_cohort, queue, train
from tests.classifier.services.inference.running import findings
from tests.factories import add_image, noise, run_jobs
from tests.frontend.pages.experiments.test_training_form import SMALL, untouched
from tests.releases.installation import command


def add_half_glass(project, **options):
    """Two tiles of tissue, and two of glass."""
    pixels = noise(4 * SIDE, SIDE)
    pixels[:, 2 * SIDE - 4 :] = 200
    return add_image(project, diagnosis="severe", pixels=pixels, **options)


def test_mouse_fields_on_noisy_unevenly_lit_glass_are_told_apart():
    """A small version of the measurement in docs/tissue.md, by texture. With all its glass it fails."""
    rows, owners, features = fields("epithelium")[::2], [], []
    for number, row in enumerate(rows):
        pixels = on_glass(pixels_of(row), seed=number, rows=3, columns=4).pixels
        for one in TissueGrid.of(mask_of(pixels), TILE).windows():
            owners.append(number)
            features.append(histograms(coded(pixels[one.y : one.y + TILE, one.x : one.x + TILE])))
    severe = np.array([row["diagnosis"] == "severe" for row in rows])
    animals = np.unique([row["group"] for row in rows], return_inverse=True)[1]
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced"))
    folds = PredefinedSplit(animals[owners] % 5)
    scores = cross_val_predict(model, features, severe[owners], cv=folds, method="decision_function")
    by_field = unit_scores(owners, scores)
    assert roc_auc_score(severe, [by_field[number] for number in range(len(rows))]) > 0.8


def test_training_validation_a_run_and_a_file_take_the_same_tiles(project, tmp_path):
    add_cohort(project)
    learnt = add_half_glass(project, patient="Learnt")
    model = train(project, recipe="texture")
    assert sorted(model.dataset.samples.filter(image=learnt).values_list("x", flat=True)) == [0, SIDE]
    new = add_half_glass(project, patient="New")
    assert [one.x for one in choose_cohort(model, Wanted()).selection.samples] == [0, SIDE]
    assert [(one.image, one.samples) for one in findings(model)] == [(new, 2)]
    Pillow.open(local_copy(new)).save(tmp_path / "new.png")
    assert command("predict", project.name, model.pk, tmp_path)["predictions"][0]["samples"] == 2


def test_a_run_looks_again_at_an_image_that_was_unreadable(project):
    add_cohort(project)
    model, new = train(project, recipe="texture"), add_half_glass(project, patient="New")
    empty = TissueMask.filled(new.width, new.height, tissue=False)
    Tissue.objects.filter(image=new).update(unreadable=True, area=0, mask=empty.to_bytes())
    assert [one.samples for one in findings(model)] == [2]


def test_the_limit_counts_only_tissue(project, monkeypatch):
    add_cohort(project)
    add_half_glass(project)
    monkeypatch.setattr(sampling, "MAX_SAMPLES", 6)
    dataset = queue(project).dataset
    assert (dataset.samples.count(), dataset.left_out) == (6, {"blank": 2})
    monkeypatch.setattr(sampling, "MAX_SAMPLES", 5)
    with pytest.raises(PlanError, match="more than 5 samples of tissue"):
        queue(project)


def test_the_form_reads_no_pixel_and_waits_for_a_job_where_tissue_is_missing(
    project, lead, as_user, monkeypatch
):
    add_cohort(project)
    add_half_glass(project)
    Tissue.objects.all().delete()
    monkeypatch.setattr(tissue_samples, "FIELD_PIXELS", SIDE**2)
    browser, address = as_user(lead), reverse("experiment-new", args=[project.pk])

    def send():
        with monkeypatch.context() as patch:
            patch.setattr(Pyramid, "__init__", lambda *_: pytest.fail("a picture was opened"))
            return browser.post(address, untouched(browser.get(address)) | SMALL)

    refused = send()
    assert "The tissue of 5 images is still being found." in refused.text
    assert reverse("job-progress", args=[tissue_job(project).pk]) in refused.text
    assert "<form" not in refused.text.partition('id="plan"')[2].partition("</form>")[0]
    run_jobs()
    send()
    assert Experiment.objects.get().dataset.left_out == {"blank": 2}


def test_an_unreadable_image_is_named_rather_than_taken_for_glass(project):
    add_cohort(project)
    image = add_half_glass(project, name="lost.png")
    local_copy(image).unlink()
    forget_local_copy(image)
    Tissue.objects.filter(image=image).delete()
    with pytest.raises(PlanError, match=r"lost\.png could not be read"):
        queue(project)
