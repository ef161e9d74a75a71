from dataclasses import replace

import numpy as np
import pytest
import torch

from classifier.engine.batching import Batching
from classifier.engine.errors import EngineError
from classifier.engine.finetune import head_inputs
from classifier.engine.finetune.batches import Draw, epoch
from classifier.engine.finetune.head_inputs import FromCache, ThroughTrunk
from classifier.engine.finetune.model import FineTuned, pretrained_for
from classifier.engine.finetune.network import Classifier
from classifier.engine.linear.regression import best_penalty
from classifier.engine.recipes import trainer_for
from classifier.engine.training import Examples, Folders, Watcher
from classifier.plans.presets import PRESETS
from tests.classifier.engine.finetune.test_finetune import FOLD, LABELS, SOURCES, sample
from tests.classifier.engine.networks import noise, pretrained

PLAN = PRESETS["photograph-inception-v3"].plan.with_options(
    backbone="resnet18", size=64, epochs=20, per_class=12, batch=8, rate=0.01, jitter="stain"
)


@pytest.fixture
def train(tmp_path, small_resnet):
    def run(tasks, plan=PLAN):
        examples = Examples(SOURCES, LABELS, np.arange(len(LABELS)))
        return list(trainer_for(plan, examples, Folders(tmp_path)).train(tasks, Watcher()))

    return run


def test_a_frozen_trunk_runs_once_for_each_copy_and_its_map_peaks_on_the_planted_square(train, monkeypatch):
    passes, through = [], Classifier.embeddings
    monkeypatch.setattr(
        Classifier, "embeddings", lambda n, b, **o: passes.append(len(b)) or through(n, b, **o)
    )
    first, _ = train([FOLD, replace(FOLD, seed=2)])
    assert sum(passes) == 12 + 2 * 8  # every sample, and two more copies of each that trains
    assert first.test.argmax(axis=1).tolist() == [0, 1]
    assert first.evidence[1].argmax() == 1  # top right, of two by two

    assert train([FOLD])[0].weights == first.weights
    assert sum(passes) == 28


def test_the_cache_holds_what_the_trunk_would_give(tmp_path, small_resnet, monkeypatch):
    monkeypatch.setattr(head_inputs, "has_bfloat16", lambda device: False)
    model = FineTuned.untrained(PLAN, pretrained_for(PLAN, None))
    parts = PLAN, model, np.stack([sample(row) for row in range(3)]), "abc"
    cached, draw = FromCache(*parts, tmp_path), Draw(np.array([2, 2, 0, 2]), np.array([0, 1, 1, 2]))
    cached.fill([np.arange(3)] * 3, lambda done, of: None)
    found = cached.embeddings(draw, ())
    torch.testing.assert_close(found, ThroughTrunk(*parts).embeddings(draw, ()), atol=1e-3, rtol=0)
    assert len(found.unique(dim=0)) == 4
    assert cached.probabilities(np.array([2])) == pytest.approx(model.probabilities([sample(2)]), abs=1e-5)


def test_an_epoch_fills_each_class_with_copies():
    labels = np.array([0] * 20 + [1] * 5)
    draws = epoch(PLAN, np.arange(25), labels, np.random.default_rng(0))
    rows, copies = np.concatenate(draws, axis=1)
    assert np.bincount(labels[rows]).tolist() == [12, 12]
    assert (set(copies[labels[rows] == 0]), set(copies[labels[rows] == 1])) == ({0}, {0, 1, 2})
    assert len(set(zip(rows, copies, strict=True))) == 24


def test_too_little_memory_halves_the_batch_and_keeps_its_gradient(train, monkeypatch):
    expected, sizes, whole = train([FOLD])[0], [], FromCache.embeddings

    def cramped(inputs, draw, salt):
        sizes.append(len(draw.rows))
        # The second piece, so that a half-summed gradient has to be thrown away.
        if len(draw.rows) > 4 or len(sizes) == 3:
            raise torch.OutOfMemoryError
        return whole(inputs, draw, salt)

    monkeypatch.setattr(FromCache, "embeddings", cramped)
    assert train([FOLD])[0].test == pytest.approx(expected.test, abs=1e-4)
    assert sizes[:8] == [8, 4, 4, 2, 2, 2, 2, 2]


def test_memory_for_no_sample_at_all_is_an_error():
    def never(batch):
        raise torch.OutOfMemoryError

    with pytest.raises(EngineError, match="even one sample"):
        list(Batching(8).map(never, range(5)))


def test_the_map_of_averaged_views_mirrors_with_its_sample():
    network, picture = replace(pretrained("resnet18"), views=4), noise(0)
    plain, mirrored = network.feature_maps([picture, picture[:, ::-1]])
    np.testing.assert_allclose(mirrored, plain[:, ::-1], atol=1e-4)


def test_the_chosen_penalty_is_strong_for_noise_that_only_tells_patients_apart():
    random, patients = np.random.default_rng(0), np.repeat(np.arange(30), 4)
    labels, looks = patients % 2, random.normal(size=(30, 40))[patients].astype(np.float32)
    assert best_penalty(looks, labels, patients) <= 0.01
    assert best_penalty(looks + 3 * labels[:, None], labels, patients) == 1
