import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from classifier.engine.errors import EngineError
from classifier.engine.outliner.weights import FEATURES, FORMAT, pack, unpack
from classifier.plans.errors import PlanError
from classifier.plans.outlining import Settings

SETTINGS = Settings(labels=2, histology=True, background=False, shrink=4.4, backbone_sha256="a" * 64)
SHAPES = {"whole.weights": (FEATURES, 4), "whole.bias": (4,), "least_area": (1,)}
ARRAYS = {name: np.ones(shape, np.float32) for name, shape in SHAPES.items()}
UNUSABLE = {
    "empty": b"",
    "pickle": pickle.dumps(ARRAYS),
    "cut short": pack(ARRAYS)[:-1],
    "no format": safetensors.numpy.save(ARRAYS),
    "later format": safetensors.numpy.save(ARRAYS, {"format": "outliner/2"}),
    "integers": safetensors.numpy.save(ARRAYS | {"least_area": np.ones(1, int)}, {"format": FORMAT}),
    "surplus": pack(ARRAYS | {"more": np.ones(1)}),
    "not a number": pack(ARRAYS | {"whole.bias": np.full(4, np.nan)}),
    "would overflow": pack(ARRAYS | {"whole.bias": np.full(4, 1e38)}),
}


def test_weights_and_settings_come_back_as_stored():
    np.testing.assert_equal(unpack(pack(ARRAYS), SETTINGS), ARRAYS)
    assert Settings.from_json(SETTINGS.as_json()) == SETTINGS


@pytest.mark.parametrize("name", UNUSABLE)
def test_unusable_weights_are_refused(name):
    with pytest.raises(EngineError, match="Download the model again"):
        unpack(UNUSABLE[name], SETTINGS)


@pytest.mark.parametrize("change", [{"labels": 1}, {"histology": False}])
def test_another_outliners_weights_are_refused(change):
    with pytest.raises(EngineError, match="not those of this outliner"):
        unpack(pack(ARRAYS), replace(SETTINGS, **change))


@pytest.mark.parametrize(
    "change",
    [
        {"labels": 0},
        {"labels": True},
        {"shrink": 0},
        {"microns_per_pixel": float("nan")},
        {"more": 1},
        {"version": 2},
    ],
)
def test_unsound_settings_are_refused(change):
    with pytest.raises(PlanError):
        Settings.from_json(SETTINGS.as_json() | change)


def test_the_web_process_can_check_weights_without_torch():
    script = "import sys, classifier.engine.outliner.weights; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
