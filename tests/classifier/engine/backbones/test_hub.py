"""Downloads through the hub's real client, from a stand-in on this machine; and weights that are pickled."""

import hashlib
import os
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import torch
from django.core.management import call_command
from huggingface_hub import constants

from classifier.engine.errors import EngineError
from tests.classifier.engine.backbones.published import publish, shrink_registry
from tests.classifier.engine.backbones.test_foundation_models import assert_gives, loaded

TOKEN = "hf_for_tests"


@pytest.fixture(autouse=True)
def hub_caches(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "downloads"))
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    shrink_registry(monkeypatch, "uni")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Its folder, in which the publisher MahmoodLab is gated."""
    root = tmp_path / "hub"

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = root / self.path[1:].replace("/resolve/main", "")
            content = path.read_bytes() if path.is_file() else b""
            shut = "MahmoodLab" in self.path and self.headers["Authorization"] != f"Bearer {TOKEN}"
            self.send_response(401 if shut else 200 if content else 404)
            if shut or not content:
                self.send_header("X-Error-Code", "GatedRepo" if shut else "EntryNotFound")
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setenv("HF_TOKEN", "hf_of_another_account")
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield root
        server.shutdown()


def test_a_gated_model_says_how_to_get_access_and_then_downloads_with_the_token(hub, monkeypatch):
    published = publish("uni", hub / "MahmoodLab/UNI", pickled=True)
    with pytest.raises(EngineError, match=r"Ask for access at huggingface\.co/MahmoodLab/UNI\..*HF_TOKEN"):
        loaded("uni", None)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert_gives(loaded("uni", None), published)

    (hub / "MahmoodLab/UNI/pytorch_model.bin").unlink()
    assert_gives(loaded("uni", None), published)


def test_an_open_model_comes_with_its_config(hub):
    published = publish("phikon-v2", hub / "owkin/phikon-v2")
    assert_gives(loaded("phikon-v2", None), published)


def test_downloaded_files_are_all_that_a_computer_without_internet_needs(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    published = {
        "uni": publish("uni", hub / "MahmoodLab/UNI", pickled=True),
        "midnight": publish("midnight", hub / "kaiko-ai/midnight"),
    }
    folder = tmp_path / "stick/weights"
    call_command("download_weights", "UNI", "midnight", "--to", folder)
    assert {path.name for path in folder.iterdir()} == {"uni.bin", "midnight.safetensors", "midnight.json"}
    shutil.rmtree(hub)
    shutil.rmtree(constants.HF_HUB_CACHE)
    for name, features in published.items():
        assert_gives(loaded(name, folder), features)


def test_a_pickle_is_opened_once_and_its_folder_is_not_written_to(tmp_path, monkeypatch):
    folder = tmp_path / "weights"
    published = publish("uni", folder / "uni", pickled=True)
    first = loaded("uni", folder)
    monkeypatch.delattr(torch, "load")
    assert_gives(loaded("uni", folder), published)
    assert [path.name for path in folder.rglob("*.*")] == ["pytorch_model.bin"]
    assert first.weights_sha256 == hashlib.sha256((folder / "uni/pytorch_model.bin").read_bytes()).hexdigest()


def test_a_pickle_that_would_run_code_is_refused(tmp_path):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"cls_token": Marker()}, tmp_path / "uni.bin")
    with pytest.raises(EngineError, match="holds more than plain weights"):
        loaded("uni", tmp_path)
    assert not (tmp_path / "ran").exists()
