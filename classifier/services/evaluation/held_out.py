"""An experiment's score and call for each unit, from fits that never saw the patient."""

from collections import defaultdict
from statistics import fmean
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count

from classifier.metrics import FoldFit
from classifier.models import Experiment, Learner, Prediction, Unit
from classifier.plans.splitting.protocols import BySite
from classifier.plans.votes import with_odds_times
from classifier.services.evaluation.calls import UnitCall
from classifier.services.evaluation.looks import point_on_locked
from classifier.services.evaluation.sample_scores import (
    SampleScores,
    ScoredSample,
    probabilities_by_unit,
    scores_by_unit,
)


class _SampleIds(NamedTuple):
    pk: int
    case_id: int
    image_id: int
    region_id: UUID | None


def held_out_samples(
    experiment: Experiment, learner: Learner = Learner.MODEL, *, locked: bool | None
) -> SampleScores:
    """`locked` takes only the locked patients, or only the others; None takes both."""
    dataset, by_number = experiment.dataset, fold_fits(experiment)
    chosen = dataset.samples.all() if locked is None else dataset.samples.filter(locked=locked)
    samples = {sample.pk: sample for sample in chosen.without_tilings().select_related("case__patient__site")}
    realisations: dict[int, dict[int, float]] = defaultdict(dict)
    grades, fits = defaultdict(list), {}
    rows = Prediction.objects.held_out().filter(fit__experiment=experiment, fit__learner=learner)
    columns = ("sample", "fit__fold", "fit__realisation", "score", "probabilities")
    for sample, fold, realisation, score, probabilities in rows.values_list(*columns):
        if sample in samples:
            realisations[realisation][sample] = score
            if probabilities:
                grades[sample].append(probabilities)
            if fold in by_number:
                fits[sample] = by_number[fold]
    aggregation, shift = experiment.plan.aggregation, _shift_of(experiment, learner)
    return SampleScores(experiment, dataset, aggregation, samples, realisations, grades, fits, shift)


def held_out_calls(experiment: Experiment, unit: str) -> list[UnitCall]:
    """Of the folds' test patients, and of the locked ones once they have been evaluated."""
    on_folds = held_out_samples(experiment, locked=False).calls(unit, experiment.threshold)
    locked = held_out_samples(experiment, locked=True).calls(unit, point_on_locked(experiment).threshold)
    return on_folds + locked


def held_out_scores(experiment: Experiment, unit: str, learner: Learner = Learner.MODEL) -> dict[Any, float]:
    """The scores of `held_out_calls` by the unit's id, without loading the samples. Some have none."""
    predictions = Prediction.objects.held_out().filter(fit__experiment=experiment, fit__learner=learner)
    columns = ("fit__realisation", "score", "sample", "sample__case", "sample__image", "sample__region")
    realisations: dict[int, dict[Any, float]] = defaultdict(dict)
    for realisation, score, *ids in predictions.values_list(*columns):
        realisations[realisation][_SampleIds(*ids)] = score
    scores = defaultdict(list)
    for each in realisations.values():
        found = scores_by_unit(
            experiment.dataset, experiment.plan.aggregation, list(each), list(each.values()), unit
        )
        for key, score in found.items():
            scores[key].append(score)
    shift = _shift_of(experiment, learner)
    return {key: with_odds_times(fmean(each), shift) for key, each in scores.items() if key is not None}


def held_out_probabilities(experiment: Experiment, unit: str) -> dict[Any, list[float]]:
    """Of each grade, for the units of `held_out_scores`. Empty for a model of two sides."""
    if not experiment.grades:
        return {}
    predictions = Prediction.objects.held_out().filter(fit__experiment=experiment, fit__learner=Learner.MODEL)
    columns = ("score", "probabilities", "sample", "sample__case", "sample__image", "sample__region")
    realisations = defaultdict(list)
    for score, probabilities, *ids in predictions.values_list(*columns):
        if probabilities:
            realisations[_SampleIds(*ids)].append((score, *probabilities))
    means = {ids: [*map(fmean, zip(*each, strict=True))] for ids, each in realisations.items()}
    samples = [ScoredSample(*ids, mean[0], mean[1:]) for ids, mean in means.items()]
    return probabilities_by_unit(experiment.dataset, experiment.plan.aggregation, samples, unit)


def _shift_of(experiment: Experiment, learner: Learner) -> float:
    """A baseline is never calibrated. Its odds move as far as the model's threshold, which then fits both."""
    return 1 if learner == Learner.MODEL else experiment.prior_odds


def fold_fits(experiment: Experiment) -> dict[int, FoldFit]:
    """By the fold's number. Tuning patients count as trained on, so the baselines' fits are the same."""
    tested = dict(experiment.split.places.order_by().values_list("fold").annotate(Count("pk")))
    patients, comparable = sum(tested.values()), not isinstance(experiment.plan.protocol, BySite)
    return {
        fold: FoldFit(fold, max(patients - count, 1), comparable) for fold, count in tested.items() if fold
    }


def held_out_folds(experiment: Experiment, unit: str) -> dict[Any, FoldFit]:
    """The fit behind each of `held_out_scores`, but for the units that the final refit scored."""
    fits = fold_fits(experiment)
    predictions = Prediction.objects.held_out().filter(
        fit__experiment=experiment, fit__learner=Learner.MODEL, fit__realisation=1
    )
    rows = predictions.values_list("sample" if unit == Unit.SAMPLE else f"sample__{unit}", "fit__fold")
    return {key: fits[fold] for key, fold in rows if key is not None and fold in fits}
