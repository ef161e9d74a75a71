import numpy as np
import pytest
import safetensors.numpy
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from classifier.engine.colour import colour_features
from classifier.engine.errors import EngineError
from classifier.engine.linear.head import LinearHead
from classifier.engine.linear.regression import fit_probe

HEAD = LinearHead(np.array([0.1, -2.0]), 0.3)


def test_the_folded_head_scores_like_the_pipeline_that_it_replaces():
    positive = np.arange(80) % 5 == 0
    signal = np.random.default_rng(0).normal(size=(80, 4)) + positive[:, None]
    features = (signal * [1, 100, 0.01, 0] + 5).astype(np.float32)  # the last is constant
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, class_weight="balanced"))
    pipeline.fit(features[:60].astype(float), positive[:60])
    scores = fit_probe(features[:60], positive[:60]).scores(features[60:])
    np.testing.assert_allclose(scores, pipeline.predict_proba(features[60:].astype(float))[:, 1], atol=1e-8)


@pytest.mark.parametrize("label", [False, True])
def test_one_class_is_refused(label):
    with pytest.raises(EngineError, match="both positive and negative"):
        fit_probe(np.eye(3, dtype=np.float32), [label] * 3)


def test_a_head_survives_storage_exactly():
    restored = LinearHead.from_bytes(HEAD.to_bytes())
    assert (restored.weights.tolist(), restored.bias) == ([0.1, -2.0], 0.3)


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        (HEAD.to_bytes()[:-3], "damaged"),
        (HEAD.to_bytes().replace(b"linear-head/1", b"linear-head/2"), "Update oralsite"),
        (safetensors.numpy.save({"weights": np.ones(2), "bias": np.ones(1)}), "Update oralsite"),
    ],
    ids=["truncated", "newer", "unversioned"],
)
def test_a_damaged_or_foreign_head_is_refused(data, advice):
    with pytest.raises(EngineError, match=advice):
        LinearHead.from_bytes(data)


def test_features_of_another_backbone_are_refused():
    with pytest.raises(EngineError, match="takes 2 features and was given 5"):
        HEAD.scores(np.zeros((1, 5), dtype=np.float32))


@pytest.mark.filterwarnings("error")
def test_extreme_features_do_not_overflow():
    assert HEAD.scores(np.array([[0, 1e6], [0, -1e6]], dtype=np.float32)).tolist() == [0, 1]


def test_colour_features_are_the_mean_and_spread_of_each_channel():
    sample = np.array([[[0, 10, 200], [254, 10, 100]]], dtype=np.uint8)
    assert colour_features([sample]).tolist() == [[127, 10, 150, 127, 0, 50]]
