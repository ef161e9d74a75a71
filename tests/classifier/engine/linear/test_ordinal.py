import numpy as np
import pytest

from classifier.engine.errors import EngineError
from classifier.engine.linear.head import LinearHead
from classifier.engine.linear.ordinal import fit_ordinal
from classifier.engine.linear.regression import fit_probe
from classifier.metrics import weighted_kappa

POSITIVE = np.array([False, True, True, True, True])


def graded(count, seed):
    """Eight of 60 features rise with the grade."""
    random = np.random.default_rng(seed)
    grades = np.arange(count) % 5
    features = random.normal(size=(count, 60))
    features[:, :8] += 0.4 * grades[:, None]
    return (3 * features + 10).astype(np.float32), grades


def test_with_two_grades_it_is_the_probe():
    features, grades = graded(100, 0)
    sides = POSITIVE[grades]
    ours = fit_ordinal(features, sides, 0.1, positive=[False, True]).probabilities(features)
    assert ours == pytest.approx(fit_probe(features, sides, 0.1).probabilities(features), abs=2e-3)


def test_the_order_helps_it_grade_and_four_positive_grades_do_not_outweigh_one_negative():
    known, (features, grades) = graded(75, 1), graded(1000, 2)
    ordinal = fit_ordinal(*known, 0.03, positive=POSITIVE).probabilities(features)
    softmax = fit_probe(*known, 0.03).probabilities(features)

    def kappa(found):
        given = np.where(found @ POSITIVE >= 0.5, 1 + found[:, 1:].argmax(axis=1), 0)
        return weighted_kappa(grades, given, 5, np.arange(1000)).value

    def specificity(found):
        return (found @ POSITIVE < 0.5)[grades == 0].mean()

    assert kappa(ordinal) > kappa(softmax) + 0.03
    assert specificity(softmax) < 0.5 < specificity(ordinal)


@pytest.mark.parametrize("missing", [1, 3, 4])
def test_a_grade_that_it_never_saw_keeps_its_place_and_is_never_given(missing):
    features, grades = graded(100, 3)
    kept = grades != missing
    head = LinearHead.from_bytes(fit_ordinal(features[kept], grades[kept], 1, positive=POSITIVE).to_bytes())
    found = head.probabilities(features)
    assert np.isfinite(head.logits(features)).all()
    assert found[:, missing].max() < 1e-9
    assert (found.argmax(axis=1) == grades)[kept].mean() > 0.7


def test_one_side_alone_is_refused():
    features, grades = graded(20, 4)
    with pytest.raises(EngineError, match="both positive and negative"):
        fit_ordinal(features[grades > 0], grades[grades > 0], 0.1, positive=POSITIVE)
