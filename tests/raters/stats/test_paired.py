from itertools import product

import numpy as np
import pytest

from classifier.metrics import performance
from classifier.metrics.clusters import Clusters
from raters.stats.jackknife import MEASURES, jackknife
from raters.stats.mcnemar import mcnemar
from raters.stats.multi_reader import Verdict, model_against_panel
from raters.stats.pairs import compare_pairs, holm
from raters.stats.scoreboard import LeftOut, score
from tests.raters.stats.tables import panel


def test_a_pair_meets_on_the_cases_that_both_rated():
    [pair] = compare_pairs(panel("sssnn?n", ana="s?snnn.", model="++-.+--"), [(0, 1)])
    assert pair.left_out == LeftOut(no_reference=1, not_read=1, no_prediction=1, cannot_assess=1)
    accuracy = pair.differences["accuracy"].estimate
    assert (accuracy.n, accuracy.value) == (3, pytest.approx(2 / 3))


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_mcnemar_flips_whole_patients():
    gains, patients = np.array([1.0, 1, 1, 1, 1, -1, 1, 0, 1, -1, 1]), list("aaabbcddeef")
    nets = Clusters.of(patients).sums(gains)
    flipped = [abs(np.dot(signs, nets)) >= abs(nets.sum()) for signs in product((-1, 1), repeat=len(nets))]
    assert mcnemar(gains, Clusters.of(patients)) == pytest.approx(np.mean(flipped))


@pytest.mark.parametrize("measure", MEASURES)
def test_the_jackknife_equals_leaving_out_each_patient(measure):
    random = np.random.default_rng(1)
    truth, patients, ranks = random.random(40) < 0.5, np.arange(40) // 4, random.integers(0, 5, 40) * 1.0
    found = jackknife(measure, truth, ranks if measure == "auc" else ranks > 2, Clusters.of(patients))
    without = [
        performance(truth[kept], ranks[kept] > 2, patients[kept], ranks[kept])
        for kept in patients != np.arange(10)[:, None]
    ]
    assert found.without == pytest.approx([getattr(one, measure).value for one in without])


def test_raters_who_read_different_cases_each_meet_the_model_on_their_own():
    found = panel("snsnsnsn", ana="snss....", ben="....snsn", model="+-+--++-")
    contrast = model_against_panel(found, 2, "accuracy")
    assert (contrast.first.value, contrast.second.value, contrast.readers) == (0.75, 0.875, 2)


@pytest.mark.parametrize("raters", [{"ana": "sn" * 5}, {"ana": "sn" * 5, "ben": "sn" * 5}])
def test_no_disagreement_at_all_is_not_certainty(raters):
    contrast = model_against_panel(panel("sn" * 5, model="+-" * 5, **raters), 0, "accuracy")
    assert contrast.difference.low < -0.2 < 0.2 < contrast.difference.high
    assert (contrast.verdict, contrast.generalises) == (Verdict.CANNOT_TELL, False)
    assert not contrast.is_non_inferior(0.1)


def test_a_model_has_one_interval_alone_and_against_the_panel():
    found = panel("sn" * 5, model="+-" * 5, a="snsnsnssnn", b="snsnnnsnss")
    for measure in ("sensitivity", "accuracy", "balanced_accuracy"):
        assert model_against_panel(found, 0, measure).first == getattr(score(found, 0).performance, measure)
