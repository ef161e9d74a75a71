"""The texture and finetune recipes, from a queued experiment to a call on a new sample."""

import pytest

from classifier.models import Prediction
from classifier.services.evaluation.held_out import held_out_scores
from classifier.services.training.final_fit import final_fit_of
from classifier.services.training.loading import load_final_fit
from tests.classifier.cohort import add_cohort, tissue, train


def test_texture_needs_no_weights_and_records_its_cost(project, settings, tmp_path):
    settings.WEIGHTS_DIR = str(tmp_path)
    add_cohort(project)
    experiment = train(project, recipe="texture")

    assert experiment.headline.model.balanced_accuracy.value == 1
    assert not Prediction.objects.filter(fit__learner="model", evidence=None).exists()
    model, cost = load_final_fit(final_fit_of(experiment), project.pk), experiment.environment["cost"]
    assert model.probabilities([tissue(False), tissue(True)]).argmax(axis=1).tolist() == [0, 1]
    assert (cost["flops"], cost["parameters"]) == (model.flops(tissue(True)), 4 * (10 + 18 + 8) + 1)
    assert cost["seconds"] > 0


@pytest.mark.usefixtures("small_resnet")
def test_finetuning_tunes_on_other_patients_and_leaves_curves_and_a_final_model(project):
    add_cohort(project, patients=8)
    experiment = train(project, preset="histology-resnet18", epochs=3, rate=1e-3, tuning_share=30)

    for fit in experiment.fits.filter(learner="model"):
        tested = fit.predictions.values_list("sample__case__patient", flat=True)
        trained, tuned = (
            [one.pk for one in side.all()] for side in (fit.training_patients, fit.tuning_patients)
        )
        assert tuned
        assert len({*trained, *tuned, *tested}) == len(trained) + len(tuned) + len(tested)
    assert len(held_out_scores(experiment, "case")) == 8
    assert [len(curve.points) for curve in experiment.curves.all()] == [3, 3, 3]
    healthy, severe = load_final_fit(final_fit_of(experiment), project.pk).probabilities(
        [tissue(False), tissue(True)]
    )[:, 1]
    assert healthy < severe
    assert experiment.environment["cost"]["flops"] == pytest.approx(3.63e9 * (64 / 224) ** 2, rel=0.01)
