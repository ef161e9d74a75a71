import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy.special import expit, logit

from classifier.engine.calibration import Calibration, read_calibration


def two_classes(scores):
    return np.column_stack([1 - scores, scores])


def test_it_undoes_overconfidence_and_finds_the_prevalence():
    random = np.random.default_rng(0)
    evidence = random.normal(0, 1.5, 8000)
    truth = expit(evidence + logit(0.2))
    raw = two_classes(expit(3 * evidence))
    labels = (random.random(8000) < truth).astype(int)
    calibration = Calibration.fit(raw, labels, [False, True], cut=0.5, threshold=0.2)
    assert np.abs(calibration(raw)[:, 1] - truth).mean() < 0.015


@pytest.mark.parametrize("positive", [[False, True], [False, True, True], [False, False, True, True, True]])
@pytest.mark.parametrize("cut", [1 / 2, 1 / 3])
@pytest.mark.parametrize("tuning", [2, 200])
def test_it_changes_no_call_and_no_order_whatever_the_tuning_patients_say(positive, cut, tuning):
    random = np.random.default_rng(tuning)
    raw, labels = random.dirichlet([1] * len(positive), 500), random.integers(len(positive), size=tuning)
    fitted = Calibration.fit(raw[:tuning], labels, positive, cut=cut, threshold=0.1)
    found = read_calibration(json.loads(json.dumps(asdict(fitted))))(raw)
    assert found.sum(axis=1) == pytest.approx(1)
    assert ((found @ positive >= 0.1) == (raw @ positive >= cut)).all()
    assert (np.argsort(found @ positive) == np.argsort(raw @ positive)).all()
    assert (found[:, positive].argmax(axis=1) == raw[:, positive].argmax(axis=1)).all()
    assert fitted(raw[0]) == pytest.approx(found[0])


def test_a_calibration_of_the_first_release_gives_the_scores_that_it_gave():
    scores = np.array([0.1, 0.5, 0.9])
    found = read_calibration({"slope": 0.5, "offsets": [0, -1.2]})(two_classes(scores))
    assert found[:, 1] == pytest.approx(expit(0.5 * logit(scores) - 1.2))
