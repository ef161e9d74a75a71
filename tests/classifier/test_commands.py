import json
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command
from PIL import Image

from classifier.services.predictors.operating_points import adopt_point
from oralsite.refusal import Refusal
from tests.classifier.cohort import add_cohort, queue, tissue, train
from tests.classifier.services.familiarity.strangers import stripes
from tests.factories import noise
from tests.processes import job_taker
from tests.shared_data import shared


def command(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), "--json", stdout=output)
    return json.loads(output.getvalue())


@pytest.mark.django_db(transaction=True)
def test_a_probe_learns_real_epithelium_and_scores_a_folder(tmp_path):
    data = shared("epithelium")
    command("create_project", "Tongue", "--scale", "healthy,severe", "--positive", "severe")
    sheet = ["--sheet", data / "labels.csv", "--column", "patient=group"]
    command("import_images", "Tongue", data, "--kind", "histology", *sheet)
    options = "--recipe probe --backbone resnet18 --samples grid --size 224 --protocol kfold:5"
    # Without Redis, the command runs its jobs itself.
    with job_taker() if os.environ["REDIS_URL"] else nullcontext():
        trained = command("train", "Tongue", *options.split())

    model, colour = trained["case"]["balanced_accuracy"], trained["colour_baseline"]["balanced_accuracy"]
    assert model["value"] >= 0.93
    assert model["n"] == colour["n"] == 180
    assert 0.7 < colour["value"] < 0.9
    assert trained["case"]["auc"]["ci95"][0] > 0.85

    for name in ("healthy-01-roi1.jpg", "severe-02-roi3.jpg"):
        shutil.copy(data / "images" / name, tmp_path)
    scored = command("predict", "Tongue", trained["experiment"], tmp_path)
    assert [(one["file"], one["call"], one["samples"]) for one in scored["predictions"]] == [
        ("healthy-01-roi1.jpg", "healthy", 2),
        ("severe-02-roi3.jpg", "severe", 2),
    ]


def test_predict_turns_files_upright_and_refuses_only_the_bad_ones(project, tmp_path):
    add_cohort(project)
    experiment = train(project)
    upright = Image.fromarray(tissue(False))
    upright.save(tmp_path / "upright.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "turned.png", exif=exif)
    Image.fromarray(noise(20, 20)).save(tmp_path / "tiny.png")
    (tmp_path / "notes.jpg").write_text("not a picture")
    (tmp_path / "cut.png").write_bytes((tmp_path / "upright.png").read_bytes()[:-30])

    scored = command("predict", "Tongue", experiment.pk, tmp_path)
    scores = {one["file"]: one["score"] for one in scored["predictions"]}
    assert scores.keys() == {"turned.png", "upright.png"}
    assert scores["turned.png"] == scores["upright.png"] < 0.5
    reasons = {one["file"]: one["reason"] for one in scored["refused"]}
    assert reasons.keys() == {"cut.png", "notes.jpg", "tiny.png"}
    assert "tile of 32 px" in reasons["tiny.png"]
    assert "tiles of 32 px" in scored["sampling"]


def test_predict_withholds_an_unfamiliar_file_and_calls_at_the_adopted_point(project, lead, tmp_path):
    add_cohort(project, 6)
    model = train(project, recipe="texture")
    adopt_point(predictor=model, name="Screening", miss_cost=3, actor=lead)
    Image.fromarray(tissue(True, 9)).save(tmp_path / "known.png")
    Image.fromarray(stripes()).save(tmp_path / "strange.png")
    scored = command("predict", "Tongue", model.pk, tmp_path, "--site", "north")
    assert (scored["threshold"], scored["operating_point"], scored["unfamiliar"]) == (0.25, "Screening", 1)
    known, strange = scored["predictions"]
    assert (known["familiar"], known["call"], known["positive"]) == (True, "severe", True)
    assert (strange["familiar"], strange["call"], strange["positive"]) == (False, None, None)
    assert (0 < strange["score"] < 1, len(strange["nearest"])) == (True, 4)
    call_command("predict", "Tongue", str(model.pk), str(tmp_path), stdout=(said := StringIO()))
    assert "unfamiliar  strange.png  No call: it is unlike" in said.getvalue()
    with pytest.raises(Refusal, match="Choose from: North"):
        command("predict", "Tongue", model.pk, tmp_path, "--site", "Nowhere")


def test_predict_needs_a_finished_experiment_of_that_project(project, outsider, tmp_path):
    add_cohort(project)
    waiting = queue(project)
    (tmp_path / "any.png").touch()
    with pytest.raises(Refusal, match="has no finished model"):
        command("predict", "Tongue", waiting.pk, tmp_path)
    with pytest.raises(Refusal, match="does not name one experiment of Elsewhere"):
        command("predict", "Elsewhere", waiting.pk, tmp_path)


def test_neither_the_web_process_nor_the_list_of_commands_imports_torch():
    script = (
        "import sys\n"
        "from django.core.wsgi import get_wsgi_application\n"
        "from django.urls import reverse\n"
        "from oralsite.cli import overview\n"
        "get_wsgi_application(), reverse('api-heat', args=[1, 1]), overview()\n"
        "print(sorted({'timm', 'torch'} & sys.modules.keys()))"
    )
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == "[]"
