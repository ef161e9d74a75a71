import socket

import numpy as np
import pytest

from classifier.engine.backbones import weights
from classifier.engine.backbones.networks import load_network
from classifier.engine.backbones.weights import weights_path
from classifier.engine.errors import EngineError
from classifier.plans.backbones import BACKBONES
from tests.classifier.engine.networks import extract_features, noise, pretrained

RESNET = BACKBONES["resnet18"]


def unplugged(*args, **kwargs):
    raise ConnectionError("the cable is out")


def test_weights_on_disk_need_no_network(monkeypatch):
    path = weights_path(RESNET)
    monkeypatch.setattr(socket.socket, "connect", unplugged)
    monkeypatch.setattr(weights, "hf_hub_download", unplugged)
    assert weights_path(RESNET) == path


def test_a_failed_download_names_its_cause(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(weights, "hf_hub_download", unplugged)
    with pytest.raises(EngineError, match=r"ResNet-18 could not be downloaded.*the cable is out"):
        load_network(RESNET)


def test_weights_are_read_from_a_folder(tmp_path):
    (tmp_path / "resnet18.safetensors").symlink_to(weights_path(RESNET))
    expected = pretrained("resnet18")
    network = load_network(RESNET, weights_folder=tmp_path, device=expected.device)
    np.testing.assert_allclose(extract_features(network, [noise(0)]), extract_features(expected, [noise(0)]))


def test_a_folder_without_the_weights_says_what_to_put_there(tmp_path):
    with pytest.raises(EngineError, match=r"timm/resnet18\.a1_in1k as .*resnet18\.safetensors"):
        load_network(RESNET, weights_folder=tmp_path)


def test_a_damaged_file_is_refused(tmp_path):
    (tmp_path / "resnet18.safetensors").write_bytes(b"<html>Sign in to the guest network</html>")
    with pytest.raises(EngineError, match="damaged"):
        load_network(RESNET, weights_folder=tmp_path)


@pytest.mark.parametrize(("name", "other"), [("resnet18", "dinov2-small"), ("dinov2-small", "resnet18")])
def test_the_weights_of_another_network_never_give_a_random_start(name, other, tmp_path):
    (tmp_path / f"{name}.safetensors").symlink_to(weights_path(BACKBONES[other]))
    with pytest.raises(EngineError, match="does not hold the weights"):
        load_network(BACKBONES[name], weights_folder=tmp_path)
