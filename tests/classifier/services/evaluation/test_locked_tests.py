import pytest

from classifier.models import Evaluation, Learner, Prediction
from classifier.services.datasets import locks
from classifier.services.evaluation.held_out import held_out_scores
from classifier.services.evaluation.locked_tests import evaluate_locked
from oralsite.refusal import Refusal
from tests.classifier.cohort import add_cohort, tissue, train
from tests.factories import add_image, run_jobs


def test_a_locked_site_is_scored_by_a_refit_that_never_saw_it_and_each_look_is_logged(project, lead, south):
    add_cohort(project)
    for number, site in enumerate(["East", "East", "South", "South"]):
        pixels = tissue(number % 2, mark=10 + number)
        add_image(
            project, patient=f"S{number}", site=site, diagnosis=project.scale[number % 2], pixels=pixels
        )
    locks.lock_site(site=south, actor=lead)
    experiment = train(project)
    before = experiment.stored_results
    assert len(held_out_scores(experiment, "case")) == 6

    for _ in range(2):
        evaluate_locked(experiment, lead)
        run_jobs()
    second, first = Evaluation.objects.all()
    assert (first.created_by, first.patients, first.job.error) == (lead, 2, "")
    assert first.results == second.results
    assert (first.headline.model.counts.tp, first.headline.model.counts.tn) == (1, 1)
    assert first.headline.site.balanced_accuracy.value == 0.5
    scored = Prediction.objects.held_out().filter(sample__locked=True, fit__learner=Learner.MODEL)
    assert [(one.fit.fold, bool(one.evidence)) for one in scored] == [(None, True)] * 2
    experiment.refresh_from_db()
    assert (experiment.stored_results, len(held_out_scores(experiment, "case"))) == (before, 8)


def test_patients_locked_after_training_cannot_test_that_model(project, lead):
    add_cohort(project)
    experiment = train(project)
    locks.lock_patients(project=project, patients=locks.patients_named(project, ["P0"]), actor=lead)
    with pytest.raises(Refusal, match="then train again"):
        evaluate_locked(experiment, lead)
    assert not Evaluation.objects.exists()
