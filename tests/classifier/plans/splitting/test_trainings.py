import numpy as np
import pytest

from classifier.plans.count_baseline import scores_from_counts
from classifier.plans.recipes import Plan
from classifier.plans.splitting.splits import Cohort, LabelledSample
from classifier.plans.splitting.trainings import Training, train_and_tune

COHORT = Cohort(LabelledSample(one, one < 8, site="AB"[one % 2]) for one in range(20))


def learners(cohort, **options):
    plan = Plan(**options)
    for fold in cohort.split(plan.protocol, plan.seed):
        train, tune = train_and_tune(plan, cohort, fold.test, Training(fold.number, 1))
        yield fold.test, train | tune


@pytest.mark.parametrize("recipe", ["probe", "texture", "mlp", "finetune"])
@pytest.mark.parametrize("protocol", ["leave-one-out", "kfold:20"])
def test_with_one_patient_to_a_fold_every_fit_has_the_same_classes_whoever_is_tested(recipe, protocol):
    for [tested], known in learners(COHORT, recipe=recipe, protocol=protocol, calibrated=True):
        [partner] = COHORT.patients - known - {tested}
        assert (partner < 8, partner % 2) == (tested >= 8, tested % 2)


@pytest.mark.parametrize("protocol", ["kfold:5", "holdout", "site"])
def test_nobody_sits_out_of_a_fold_that_tests_both_classes(protocol):
    assert all(known == COHORT.patients - tested for tested, known in learners(COHORT, protocol=protocol))


def test_nobody_sits_out_where_each_patient_has_a_lesion_and_normal_mucosa():
    both = Cohort(LabelledSample(one, positive) for one in range(6) for positive in (False, True))
    assert {len(known) for _tested, known in learners(both, protocol="leave-one-out")} == {5}


def test_the_count_calls_positive_between_the_classes_and_never_learns_from_its_own_fold():
    counts, truth = np.array([1, 4, 1, 4, 2, 9, 30]), np.array([0, 1, 0, 1, 0, 1, 0]) == 1
    folds, learns = np.array([1, 1, 2, 2, 3, 3, 0]), np.arange(7) < 6
    scores = scores_from_counts(counts, truth, folds, learns)
    assert ((scores >= 0.5) == (counts > 2)).all()
    larger = np.where(folds == 1, 50 * counts, counts)
    assert scores_from_counts(larger, truth, folds, learns)[:2] == pytest.approx([50 / 52.5, 200 / 202.5])
    assert scores_from_counts(np.full(7, 3), truth, folds, learns) is None
    assert scores_from_counts(counts, np.ones(7, bool), folds, learns) is None
