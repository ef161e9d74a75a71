"""A GPU whose memory really runs out."""

import gc
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
import torch

from classifier.engine.backbones.networks import load_network
from classifier.engine.errors import EngineError
from classifier.engine.recipes import trainer_for
from classifier.engine.training import Examples, Folders, Keep, Source, Task, Watcher
from classifier.plans.backbones import BACKBONES
from classifier.plans.recipes import Plan
from tests.classifier.engine.cuda.gpu import needs_cuda, on, require_close, require_close_features
from tests.classifier.engine.finetune.test_finetune import sample
from tests.classifier.engine.networks import extract_features, noise

pytestmark = [needs_cuda, pytest.mark.slow]

COUNT = 136
TASK = Task(np.arange(128), np.arange(0), np.arange(128, COUNT), seed=0, keep=Keep.NOTHING)
PLAN = Plan().with_options(
    recipe="finetune", backbone="resnet18", trains="all", augmentation="none", size=64, epochs=2, batch=128
)


def tidied():
    """The bytes that earlier work still holds."""
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    return torch.cuda.memory_reserved()


def with_peak(work):
    tidied()
    before = torch.cuda.memory_allocated()
    with on("cuda"):
        return work(), torch.cuda.max_memory_allocated() - before


@contextmanager
def room_for(size):
    """It fails unless memory runs out."""
    torch.cuda.set_per_process_memory_fraction((tidied() + size) / torch.cuda.mem_get_info()[1])
    before = torch.cuda.memory_stats()["num_ooms"]
    try:
        with on("cuda"):
            yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > before


def train(plan, folder):
    sources = [Source(str(row), sample(row).copy) for row in range(COUNT)]
    examples = Examples(sources, np.arange(COUNT) % 2, np.arange(COUNT))
    return next(trainer_for(plan, examples, Folders(folder)).train([TASK], Watcher()))


@pytest.mark.parametrize("name", ["resnet18", "dinov2-small"])
def test_scoring_goes_on_in_smaller_batches(name):
    with on("cuda"):
        network, samples = load_network(BACKBONES[name]), [noise(seed) for seed in range(150)]
        extract_features(network, samples[:1])
    expected, peak = with_peak(lambda: extract_features(network, samples))
    with room_for(peak / 3):
        found = extract_features(network, samples)
    require_close_features("Features", found, expected, 1e-4)


@pytest.mark.parametrize("backbone", ["resnet18", "dinov2-small"])
def test_fine_tuning_goes_on_by_recomputing_or_in_pieces(tmp_path, backbone):
    plan = replace(PLAN, backbone=backbone, rate=1e-5 if backbone == "dinov2-small" else 1e-3)
    expected, peak = with_peak(lambda: train(plan, tmp_path))
    with room_for(0.9 * peak):
        found = train(plan, tmp_path)
    require_close("Scores", found.test, expected.test, 0.01)


def test_a_batch_that_cannot_stay_whole_is_refused(tmp_path):
    _, peak = with_peak(lambda: train(PLAN, tmp_path))
    with room_for(peak / 4), pytest.raises(EngineError, match="batches of 128"):
        train(PLAN, tmp_path)
