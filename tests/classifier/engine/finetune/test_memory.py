"""Running out of memory changes nothing in a network that normalises by its batch."""

from dataclasses import replace

import pytest
import safetensors.torch
import timm
import torch

from classifier.engine.errors import EngineError
from classifier.engine.finetune.head_inputs import ThroughTrunk
from classifier.engine.training import Keep
from tests.classifier.engine.finetune.test_finetune import FOLD, QUICK, train  # noqa: F401

FINAL = replace(FOLD, keep=Keep.FINAL)
BRIEF = replace(QUICK, epochs=1, batch=16)


def limit_memory(monkeypatch, most):
    """Raises once a pass has kept this many numbers for its backward pass: part of the way through."""
    through, passes = ThroughTrunk.embeddings, []

    def cramped(inputs, draw, salt):
        passes.append([len(draw.rows), 0])

        def keep(tensor):
            # Weights take their room whatever the batch is.
            passes[-1][1] += tensor.numel() if len(tensor) == len(draw.rows) else 0
            if passes[-1][1] > most:
                raise torch.OutOfMemoryError
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(lambda t: keep(t) if t.ndim else t, lambda t: t):
            return through(inputs, draw, salt)

    monkeypatch.setattr(ThroughTrunk, "embeddings", cramped)
    return passes


@pytest.mark.parametrize("trains", ["all", "late"])
def test_too_little_memory_gives_the_same_weights_and_running_statistics(train, monkeypatch, trains):  # noqa: F811
    plan = BRIEF.with_options(trains=trains)
    with monkeypatch.context() as patch:
        roomy = limit_memory(patch, float("inf"))
        expected = safetensors.torch.load(train(FINAL, plan).weights)
    passes = limit_memory(monkeypatch, 0.9 * roomy[0][1])
    found = safetensors.torch.load(train(FINAL, plan).weights)

    assert [size for size, _ in passes] == [16] * (len(roomy) + 1)
    assert any("running_var" in name for name in found)
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


@pytest.mark.parametrize("can_recompute", [True, False])
def test_a_batch_that_cannot_stay_whole_is_refused(train, monkeypatch, can_recompute):  # noqa: F811
    if not can_recompute:
        unable = timm.models.InceptionV3.set_grad_checkpointing
        monkeypatch.setattr(timm.models.ResNet, "set_grad_checkpointing", unable)
    limit_memory(monkeypatch, 1000)
    with pytest.raises(EngineError, match=r"batches of 16\..*Choose a smaller batch size"):
        train(FINAL, BRIEF)
