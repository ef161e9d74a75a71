"""An experiment's stored results, worked out again from its stored predictions."""

from dataclasses import replace
from typing import Any

from django.db import transaction

from classifier.metrics import Folds, Performance
from classifier.metrics.between_fits import with_variance_between_fits
from classifier.models import Experiment
from classifier.plans.results import RESULTS_VERSION, Comparison, Results
from classifier.plans.splitting.protocols import BySite
from classifier.services.evaluation.held_out import fold_fits
from classifier.services.evaluation.performance import HeldOutCohort, score_experiment, tested_on_locked


@transaction.atomic
def rescore(experiment: Experiment) -> None:
    if experiment.stored_results and experiment.stored_results["version"] < RESULTS_VERSION:
        move_threshold(experiment)
    _store(experiment, score_experiment(experiment, locked=tested_on_locked(experiment)))
    if (tests := experiment.evaluations.exclude(results=None)).exists():
        units = HeldOutCohort(experiment, locked=True).by_unit()
        tests.update(results={unit: comparison.as_json() for unit, comparison in units.items()})


def upgrade_results(experiment: Experiment) -> None:
    """An erased patient's predictions are gone, so results that include one are widened as they stand."""
    calls_stay = experiment.threshold == Experiment.threshold_of(experiment.plan, experiment.dataset)
    if experiment.dataset.erased_patients and calls_stay:
        _store(experiment, _widened(experiment))
    else:
        rescore(experiment)


def move_threshold(experiment: Experiment) -> None:
    """The first release calibrated the scores to the prevalence, and left the threshold behind."""
    experiment.threshold = Experiment.threshold_of(experiment.plan, experiment.dataset)
    experiment.save(update_fields=["threshold"])


def _store(experiment: Experiment, results: Results) -> None:
    experiment.stored_results = results.as_json()
    experiment.save(update_fields=["stored_results"])


def _widened(experiment: Experiment) -> Results:
    old, fits = experiment.results, fold_fits(experiment)
    tested = {
        patient: fold for patient, fold in experiment.split.places.values_list("patient", "fold") if fold
    }
    whole = Folds.of(fits[fold] for fold in tested.values()).variance_factor(list(tested))

    def part(one: Comparison) -> Comparison:
        return _wider(one, 1 + (whole - 1) * one.model.counts.n / max(experiment.headline.model.counts.n, 1))

    units = {unit: _wider(one, whole) for unit, one in old.units.items()}
    if isinstance(experiment.plan.protocol, BySite):
        # A pooled AUC cannot be mended. That of the remaining patients replaces it.
        for unit, new in HeldOutCohort(experiment, locked=False).by_unit().items():
            mended: dict[str, Any] = {
                name: replace(getattr(units[unit], name), auc=getattr(new, name).auc)
                for name in ("model", "colour")
            }
            units[unit] = replace(units[unit], **mended)
    folds, sites = [part(one) for one in old.folds], [(name, part(one)) for name, one in old.sites]
    return replace(old, units=units, folds=folds, sites=sites)


def _wider(old: Comparison, factor: float) -> Comparison:
    def figures(one: Performance) -> Performance:
        return one.with_variance_between_fits(factor)

    return Comparison(
        figures(old.model),
        old.colour and figures(old.colour),
        old.site and figures(old.site),
        advantage=old.advantage and with_variance_between_fits(old.advantage, factor, (-1, 1)),
    )
