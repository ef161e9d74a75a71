"""A site without internet access, which has only the network that the first release used by default."""

import pytest
from django.core.management import call_command

from classifier import doctor
from classifier.engine.backbones.weights import weights_path
from classifier.plans.backbones import BACKBONES
from oralsite.doctor import CheckFailed
from oralsite.refusal import Refusal
from tests.classifier.cohort import add_cohort, queue, train
from tests.factories import run_jobs


@pytest.fixture
def folder(tmp_path, settings):
    settings.WEIGHTS_DIR = str(tmp_path)
    (tmp_path / "resnet18.safetensors").symlink_to(weights_path(BACKBONES["resnet18"]))
    return tmp_path


def test_the_missing_default_is_named_and_trains_once_it_is_downloaded(project, folder, small_resnet):
    add_cohort(project)
    with pytest.raises(CheckFailed, match=r"not in ORALSITE_WEIGHTS: DINOv2-small\.$") as warning:
        doctor.weights()
    assert ("download-weights" in warning.value.mend, warning.value.serious) == (True, False)
    job = queue(project, backbone=None).job
    run_jobs()
    job.refresh_from_db()
    assert f"{folder}/dinov2-small.safetensors" in job.error

    call_command("download_weights")
    assert (folder / "resnet18.safetensors").is_symlink()
    assert doctor.weights() == "At hand: DINOv2-small, ResNet-18."
    assert train(project, backbone=None).environment["initial_weights"]["source"] == "facebook/dinov2-small"


def test_doctor_says_that_a_download_is_still_to_come(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(CheckFailed, match="to download: DINOv2-small, ResNet-18"):
        doctor.weights()


def test_a_wrong_name_and_a_folder_that_cannot_be_made_are_refused(folder):
    with pytest.raises(Refusal, match=r"'dino' is not a built-in network.*dinov2-base"):
        call_command("download_weights", "dino")
    with pytest.raises(Refusal, match="could not be written"):
        call_command("download_weights", "--to", folder / "resnet18.safetensors/below")
