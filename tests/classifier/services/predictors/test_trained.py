from classifier.metrics import FoldFit
from classifier.models import Learner, Lock
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.predictors.origins import provider_of
from tests.classifier.cohort import add_cohort, train
from tests.factories import run_jobs


def test_it_gives_the_fit_behind_each_score_and_the_baselines_scores(project):
    add_cohort(project, patients=8)
    for patient in project.patients.all()[:2]:
        Lock.objects.create(patient=patient)
    experiment = train(project, recipe="texture", protocol="kfold:3")
    evaluate_locked(experiment, None)
    run_jobs()

    provider = provider_of(experiment)
    places = experiment.split.places.values_list("patient__cases", "fold")
    assert provider.folds("case") == {case: FoldFit(fold, trained_on=4) for case, fold in places}
    assert (len(provider.folds("case")), len(provider.scores("case"))) == (6, 8)
    baselines = provider.baselines("case")
    assert baselines.keys() == {Learner.COLOUR}
    assert baselines[Learner.COLOUR].keys() == provider.scores("case").keys()
    assert baselines[Learner.COLOUR] != provider.scores("case")
