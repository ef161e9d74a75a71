"""The outline assist with SAM's real weights. The encoder runs once, since a picture takes it seconds."""

import subprocess
import sys
from functools import cache

import cv2
import numpy as np
import pytest
import shapely
from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import Image as Pillow

from annotations.geometry.repair import from_geojson
from annotations.services.records.erasure import erase_patient
from classifier.engine.assist.decoder import Decoder, Mark
from classifier.engine.assist.encoder import Encoder
from classifier.engine.assist.network import SAM
from classifier.engine.backbones.weights import weights_path
from classifier.services.assist import prepared
from oralsite.deleting import delete_project
from oralsite.files.models import DERIVED, StoredFile
from oralsite.files.verifying import find_faults
from oralsite.jobs.models import Job, Status
from tests.annotations.tissue import LESION, add_mouth, overlap
from tests.factories import add_image, run_jobs
from tests.shared_data import shared

SATELLITE = shapely.Point(650, 120).buffer(40)
EMBED, SEEN = Encoder.embed, {}


@pytest.fixture(autouse=True)
def _each_picture_encoded_once(monkeypatch):
    def embed(encoder, pixels):
        if (key := pixels.tobytes()) not in SEEN:
            SEEN[key] = pixels, EMBED(encoder, pixels)
        return SEEN[key][1]

    monkeypatch.setattr(Encoder, "embed", embed)
    prepared._opened.cache_clear()
    prepared._decoder.cache_clear()


@pytest.fixture
def ask(as_user, annotator):
    client = as_user(annotator)

    def post(image, *clicks, route="api-assist", **body):
        body["clicks"] = [{"x": x, "y": y, "inside": inside} for x, y, inside in clicks]
        return client.post(reverse(route, args=[image.pk]), body, content_type="application/json").json()

    return post


@pytest.fixture
def mouth(project, ask):
    image = add_mouth(project, LESION | SATELLITE)
    assert ask(image, route="api-assist-prepare")["preparation"] == "preparing"
    run_jobs()
    return image


@cache
def decoder():
    return Decoder.from_checkpoint(weights_path(SAM))


def derived():
    return sorted(StoredFile.objects.filter(DERIVED).values_list("name", flat=True))


def test_a_click_or_a_box_outlines_the_lesion_and_a_second_click_adds_another(mouth, ask):
    def outline(*clicks, **body):
        answer = ask(mouth, *clicks, **body)
        assert (answer["method"], answer["preparation"]) == ("sam", "ready")
        return from_geojson(answer["geometry"])

    assert overlap(one := outline((260, 200, True)), LESION) > 0.95
    assert shapely.count_coordinates(one) <= 40
    assert overlap(outline(box=[510, 390, 170, 120]), LESION) > 0.95
    assert overlap(outline((260, 200, True), (650, 120, True)), LESION | SATELLITE) > 0.95
    trimmed = outline((260, 200, True), (450, 310, False))
    assert [trimmed.contains(shapely.Point(at)) for at in ((260, 200), (450, 310))] == [True, False]
    assert Job.objects.count() == 1


@pytest.mark.slow
def test_the_encoder_and_the_decoder_agree_with_those_of_transformers(mouth):
    import torch
    from transformers import Sam2Model

    pixels, embedding = next(iter(SEEN.values()))
    model = Sam2Model.from_pretrained(SAM.hub_id).eval()
    scaled = torch.tensor((pixels / 255 - SAM.mean) / SAM.std, dtype=torch.float32).permute(2, 0, 1)[None]
    # transformers moves a point to the middle of its pixel.
    asked = {
        "input_points": torch.tensor([[[[383.5, 511.5], [895.5, 127.5]]]]),
        "input_labels": torch.tensor([[[1, 0]]]),
    }
    prompts = [(0.375, 0.5, Mark.INSIDE), (0.875, 0.125, Mark.OUTSIDE)]
    with torch.inference_mode():
        asked["image_embeddings"] = model.get_image_embeddings(scaled)
        first = model(**asked)
        earlier = first.pred_masks[0, 0, 0]
        second = model(**asked, input_masks=earlier[None, None])
    for theirs, hint in ((first, None), (second, earlier.numpy())):
        logits, scores = decoder().masks(embedding, prompts, hint)
        np.testing.assert_allclose(logits[1:], theirs.pred_masks[0, 0], atol=0.05)
        np.testing.assert_allclose(scores[1:], theirs.iou_scores[0, 0], atol=0.005)


@pytest.mark.slow
def test_a_click_is_answered_without_torch_and_without_the_weights(mouth):
    decoder_file, window_file = map(default_storage.path, derived())
    script = (
        "import sys, django\n"
        "django.setup()\n"
        "from classifier.api.assist import Click\n"
        "from classifier.services.assist.prepared import _opened\n"
        "found = _opened(*sys.argv[1:], (0, 0, 800, 600), False).outline(None, [Click(260, 200, True)])\n"
        "print(round(found.area), 'torch' in sys.modules)"
    )
    command = [sys.executable, "-c", script, window_file, decoder_file]
    area, loaded = subprocess.check_output(command, text=True).split()
    assert (int(area), loaded) == (pytest.approx(LESION.area, rel=0.05), "False")


def test_the_part_in_view_is_prepared_and_in_histology_a_click_means_more_than_a_cell(project, ask):
    pixels = np.full((3000, 4000, 3), 240, np.uint8)
    field = next(shared("carcinoma-full").rglob("Normal_400x_47.jpg"))
    pixels[2100:, 2800:] = Pillow.open(field).resize((1200, 900))
    lightness = cv2.blur(pixels[2400:2700, 3500:3900, 1], (7, 7))
    row, column = np.unravel_index(lightness.argmin(), lightness.shape)
    image, nucleus = (
        add_image(project, name="large.jpg", pixels=pixels),
        (3500 + int(column), 2400 + int(row), True),
    )
    assert ask(image, nucleus, view=[3400, 2300, 4000, 2900])["method"] == "grabcut"
    run_jobs()
    assert Job.objects.get().payload["window"] == [3100, 2100, 900, 900]

    def area():
        answer = ask(image, nucleus, view=[3450, 2350, 3950, 2750])
        found = from_geojson(answer["geometry"])
        assert (answer["method"], shapely.box(3100, 2100, 4000, 3000).covers(found)) == ("sam", True)
        return found.area / 900**2

    assert area() > 0.1
    project.images.update(kind="photograph")
    assert area() < 0.01
    assert ask(image, route="api-assist-prepare", view=[0, 0, 600, 400])["preparation"] == "preparing"


@pytest.mark.parametrize("which", [0, 1], ids=["decoder", "window"])
def test_a_damaged_file_is_no_fault_and_is_prepared_again(mouth, ask, which):
    with default_storage.open(derived()[which], "wb") as file:
        file.write(b"cut off")
    assert list(find_faults(lambda *_: None)) == []
    assert ask(mouth, (260, 200, True))["method"] == "grabcut"
    run_jobs()
    assert ask(mouth, (260, 200, True))["method"] == "sam"


def test_only_the_latest_windows_are_kept(mouth, monkeypatch):
    monkeypatch.setattr(prepared, "KEPT_WINDOWS", 2)
    embedding = next(iter(SEEN.values()))[1]
    for left in (100, 200):
        prepared.store_window(mouth, (left, 0, 600, 600), embedding, decoder())
    assert prepared.window_serving(mouth, (0, 0, 800, 600)) is None
    assert prepared.window_serving(mouth, (250, 0, 100, 100)) == (100, 0, 600, 600)
    assert len(derived()) == 3


@pytest.mark.parametrize("in_ledger", [True, False], ids=["as stored", "after a restore"])
def test_erasing_a_patient_removes_their_windows(mouth, lead, in_ledger):
    window = derived()[1]
    if not in_ledger:
        StoredFile.objects.filter(DERIVED).delete()
    erase_patient(patient=mouth.case.patient, typed="P1", actor=lead)
    assert (default_storage.exists(window), window in derived()) == (False, False)


def test_an_image_that_leaves_while_it_is_prepared_leaves_no_window(project, ask, monkeypatch):
    image, embed = add_mouth(project, LESION | SATELLITE), Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda *given: project.images.all().delete() and embed(*given))
    ask(image, route="api-assist-prepare")
    run_jobs()
    assert Job.objects.get().status == Status.DONE
    assert [name for name in derived() if "windows" in name] == []


def test_deleting_the_project_removes_all_that_was_prepared(mouth, project, lead):
    names = derived()
    delete_project(project=project, typed=project.name, actor=lead)
    assert [default_storage.exists(name) for name in names] == [False, False]
