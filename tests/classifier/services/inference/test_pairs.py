"""A model that is paired with an outliner: its runs, its pages and its file."""

import json

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image as Pillow
from shapely import box

from classifier import storage
from classifier.models import Outliner, Predictor
from classifier.plans.heat import unpack
from classifier.services.inference.model_files import FACTS, OUTLINER
from classifier.services.inference.runs import start_run
from classifier.services.outlining.drafts import Draft
from classifier.services.predictors.pairing import fitting_outliners, pair_with
from oralsite.refusal import Refusal
from tests.annotations.services.exporting.exporting import empty_project
from tests.classifier.cohort import SIDE, add_cohort, tissue, train
from tests.classifier.services.datasets.proposed import WHOLE, accept_on, label, outliner_of
from tests.classifier.services.inference.running import findings
from tests.classifier.services.inference.test_model_files import load, members_of
from tests.classifier.test_commands import command
from tests.factories import add_image, add_region, run_jobs, with_token

BORDER = ("Epithelium", "Stroma")
HAND_DRAWN = "held-out results were on hand-drawn regions"


def drawn_model(project, samples, graded=False):
    add_cohort(project, 4)
    for image in project.images.all():
        kind = "cutout" if samples == "cutouts" else "polygon"
        add_region(
            image, WHOLE, kind=kind, label=label(project, image.case.reference if graded else "Lesion")
        )
    return train(project, recipe="texture", samples=samples)


def field(severe_rows=1):
    """Six rows of four squares. Only the first rows are dysplastic."""
    return np.vstack([np.hstack([tissue(row < severe_rows)] * 4) for row in range(6)])


def test_cutouts_are_scored_along_the_proposed_border(project, lead, as_user, proposed):
    model = drawn_model(project, "cutouts")
    outliner = outliner_of(project, labels=BORDER, neutral=True)
    add_image(project, patient="New", pixels=field(2))
    [tiled] = findings(model)
    assert (tiled.samples, tiled.score < 0.5, tiled.cautions) == (24, True, ["undrawn"])

    pair_with(predictor=model, outliner=outliner, actor=lead)
    proposed[:] = [[(0, 0, 4 * SIDE, 1.5 * SIDE)], [(0, 1.5 * SIDE, 4 * SIDE, 6 * SIDE)]]
    run = start_run(predictor=model, scope="new", actor=None)
    pair_with(predictor=model, outliner=None, actor=lead)
    run_jobs()
    found = run.findings.get()
    assert (found.run.outliner, found.cautions, found.score > 0.5) == (outliner, [], True)
    assert 2 <= found.samples <= 4
    assert found.window.y + found.window.height <= 2 * SIDE
    assert np.isfinite(unpack(found.evidence)).any()
    assert HAND_DRAWN in as_user(lead).get(reverse("run", args=[run.pk])).text

    pair_with(predictor=model, outliner=outliner, actor=lead)
    proposed[1] = []
    [nothing] = findings(model)
    assert (nothing.score, nothing.cautions) == (None, ["no_border"])
    assert "found no basal border" in as_user(lead).get(reverse("finding", args=[nothing.pk])).text


def test_samples_smaller_than_their_cutouts_keep_their_distance_from_the_border(project, lead, proposed):
    add_cohort(project, 4)
    for image in project.images.all():
        add_region(image, WHOLE, kind="cutout")
    model = train(project, recipe="texture", samples="cutouts", size=SIDE // 2)
    pair_with(predictor=model, outliner=outliner_of(project, labels=BORDER, neutral=True), actor=lead)
    proposed[:] = [[(0, 0, 4 * SIDE, 2 * SIDE)], [(0, 2 * SIDE, 4 * SIDE, 6 * SIDE)]]
    halves = Draft([[box(*some[0])] for some in proposed])
    cutout, elsewhere = halves.with_border(SIDE, 4 * SIDE, 6 * SIDE).cutouts[0], empty_project(lead)
    for one in (model, load(elsewhere, members_of(model))):
        add_image(one.project, patient="New", pixels=field())
        window = findings(one)[0].window
        assert window.y + window.height / 2 == pytest.approx(cutout.centroid.y, abs=1)


@pytest.mark.parametrize("samples", ["patches", "regions"])
def test_only_the_labels_that_it_learnt_from_are_sampled(project, lead, proposed, samples, tmp_path):
    model = drawn_model(project, samples)
    outliner = outliner_of(project, labels=("Stroma", "Lesion"))
    pair_with(predictor=model, outliner=outliner, actor=lead)
    Pillow.fromarray(field()).save(tmp_path / "new.png")
    proposed[:] = [[(0, SIDE, 4 * SIDE, 4 * SIDE)], [WHOLE]]
    scored = command("predict", "Tongue", model.pk, tmp_path)
    [one] = scored["predictions"]
    assert (one["samples"], one["score"] > 0.5, scored["outliner"]) == (1, True, outliner.pk)
    assert "(Lesion)" in scored["sampling"]
    assert "do not apply" not in scored["sampling"]
    proposed[1] = [(0, 0, 3, 3)]
    [refused] = command("predict", "Tongue", model.pk, tmp_path)["refused"]
    assert "found no region" in refused["reason"]


def test_the_worst_region_decides_and_a_teacher_of_a_later_outliner_is_marked(project, lead, proposed):
    model = drawn_model(project, "regions", graded=True)
    for name, rows in (("Teacher", 1), ("Other", 2), ("Photographed", 3)):
        add_image(project, patient=name, pixels=field(rows))
    project.images.filter(case__patient__pseudonym="Photographed").update(kind="photograph")
    outliner = outliner_of(project, "Teacher", labels=("healthy", "severe"))
    pair_with(predictor=model, outliner=outliner, actor=lead)
    proposed[:] = [[(0, 3 * SIDE, SIDE, 4 * SIDE), (SIDE, 3 * SIDE, 2 * SIDE, 4 * SIDE)], [WHOLE]]
    teacher, other, photographed = findings(model)
    assert (other.samples, other.score > 0.5, other.cautions) == (3, True, [])
    assert (teacher.cautions, photographed.cautions) == (["outliner_seen"], ["not_outlined"])


def test_a_lead_pairs_it_with_an_outliner_that_fits(project, lead, as_user):
    model = drawn_model(project, "cutouts")
    fitting, lesion = outliner_of(project, labels=BORDER), outliner_of(project)
    outliner_of(project, labels=BORDER, histology=False)
    foreign = outliner_of(empty_project(lead), labels=BORDER)
    assert fitting_outliners(model) == [fitting]

    def patch(outliner):
        return with_token(lead).patch(
            reverse("api-experiment", args=[model.pk]), {"outliner": outliner}, format="json"
        )

    assert (patch(lesion.pk).status_code, patch(foreign.pk).status_code) == (400, 404)
    browser, use = as_user(lead), reverse("model-use", args=[model.pk])
    assert browser.post(use, {"step": "pair", "outliner": lesion.pk}).status_code == 200
    assert HAND_DRAWN in browser.post(use, {"step": "pair", "outliner": fitting.pk}, follow=True).text
    assert not model.runs.exists()
    assert (patch(None).json()["outliner"], Predictor.objects.get().outliner) == (None, None)


@pytest.fixture
def pair(project):
    """Trained on the proposals of two outliners, the later of which is also its own."""
    add_cohort(project, 6)
    first, later = (outliner_of(project, "P0", labels=("Lesion", "Stroma")) for _ in range(2))
    for number, image in enumerate(project.images.order_by("pk")):
        accept_on(image, later if number % 3 else first, origin="accepted")
    outliner_of(project)
    model = train(project, recipe="texture", samples="regions")
    assert (model.outliner, model.outliner_labels) == (later, [0])
    return model


def test_a_pair_travels_as_one_file(project, lead, pair, proposed):
    members, elsewhere = members_of(pair), empty_project(lead)
    assert "People drew or checked 6 of the 6 regions" in members["README.md"].decode()
    label(elsewhere, "LESION")
    loaded = load(elsewhere, members)
    assert (loaded.outliner.loaded, loaded.outliner.job, loaded.outliner.patients_seen()) == (
        True,
        None,
        set(),
    )
    assert [one.name for one in loaded.outliner.labels] == ["LESION", "Stroma"]
    assert members_of(loaded)[OUTLINER] == storage.read_weights(pair.outliner.weights)
    proposed[:] = [[WHOLE], [(0, SIDE, SIDE, 2 * SIDE)]]
    for one in (project, elsewhere):
        add_image(one, patient="New", pixels=field())
    assert findings(loaded)[0].score == findings(pair)[0].score > 0.5

    copy = load(project, members).outliner
    assert (copy.name, copy.patients_seen()) == ("Outliner 2 (2)", pair.outliner.patients_seen())
    pair_with(predictor=pair, outliner=None, actor=lead)
    alone = members_of(pair)
    assert ["outliner" in json.loads(one[FACTS]) for one in (members, alone)] == [True, False]
    assert OUTLINER not in alone


def test_a_damaged_pair_is_refused_and_leaves_nothing(lead, pair):
    members, elsewhere = members_of(pair), empty_project(lead)
    facts, labels = json.loads(members[FACTS]), elsewhere.labels.count()

    def stating(**changes):
        return members | {FACTS: json.dumps(facts | {"outliner": facts["outliner"] | changes})}

    settings, data = facts["outliner"]["settings"], facts["dataset"]
    of_photographs = data | {"domain": data["domain"] | {"kinds": ["photograph"]}}
    for damaged, why in (
        (members | {OUTLINER: members[OUTLINER][:-1] + b"\x01"}, "“Outliner 2” in this file has changed"),
        ({name: members[name] for name in members.keys() - {OUTLINER}}, "not a whole model file"),
        (stating(labels=["Lesion", "lesion"]), "labels of the outliner “Outliner 2”"),
        (stating(sampled=[2]), "labels of the outliner"),
        (stating(sampled=[]), "labels of the outliner"),
        (stating(settings=settings | {"labels": 1}), "not those of this outliner"),
        (stating(settings=settings | {"version": 99}), "later version"),
        (stating(settings=settings | {"histology": False}), "not those of this outliner"),
        (members | {FACTS: json.dumps(facts | {"dataset": of_photographs})}, "another kind of image"),
    ):
        with pytest.raises(Refusal, match=why):
            load(elsewhere, damaged)
    assert not elsewhere.predictors.exists()
    assert not Outliner.objects.filter(loaded=True).exists()
    assert elsewhere.labels.count() == labels
