import numpy as np
import pytest

from classifier.models import Prediction
from classifier.plans.errors import PlanError
from classifier.plans.heat import unpack
from tests.classifier.cohort import graded_project, queue, train

TEXTURE = {"recipe": "texture", "grades": True}


@pytest.fixture
def rare(lead):
    return graded_project(lead, none=4, mild=4, moderate=1, severe=4)


@pytest.mark.parametrize("recipe", ["probe", "texture"])
def test_a_grade_of_one_patient_is_learnt_where_a_fit_has_it_and_the_maps_are_exact(rare, recipe):
    model = train(rare, recipe=recipe, grades=True, tuned_penalty=True)
    assert model.grades == ["none", "mild", "moderate", "severe"]
    for one in Prediction.objects.filter(fit__experiment=model, fit__learner="model"):
        odds = np.exp(unpack(one.evidence).mean(axis=(0, 1), dtype=float))
        assert odds / odds.sum() == pytest.approx(one.probabilities, abs=1e-3)
        learnt = one.fit.training_patients.filter(cases__reference="moderate").exists()
        assert (one.probabilities[2] > 1e-9) == learnt
        assert (one.score >= 0.5) == (one.sample.label != "none")


def test_a_softmax_still_needs_every_grade_in_every_fit(rare):
    with pytest.raises(PlanError, match="Only one patient has moderate"):
        queue(rare, **TEXTURE, unordered=True)


def test_each_side_is_still_needed(lead):
    with pytest.raises(PlanError, match="Only one patient has negative"):
        queue(graded_project(lead, none=1, mild=3, severe=3), **TEXTURE)


def test_calibration_moves_the_threshold_to_the_prevalence(rare):
    assert queue(rare, **TEXTURE, calibrated=True).threshold == pytest.approx(9 / 13)
