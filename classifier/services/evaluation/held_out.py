"""An experiment's score and call for each unit, from fits that never saw the patient."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count

from classifier.metrics import FoldFit
from classifier.models import Dataset, Experiment, Learner, Prediction, Sample, Unit
from classifier.plans.protocols import BySite
from classifier.plans.votes import Aggregation, is_positive, unit_scores, with_odds_times

UnitId = int | UUID | None


class _SampleIds(NamedTuple):
    pk: int
    case_id: int
    image_id: int
    region_id: UUID | None


@dataclass(frozen=True)
class HeldOutCall:
    """One unit's call beside its reference as the dataset pinned it. A case may have none."""

    first_sample: Sample
    fit: FoldFit | None  # None for a locked patient, whom the final refit scored
    score: float
    called: bool
    reference: str
    truth: bool | None

    @property
    def fold(self) -> int | None:
        return self.fit.number if self.fit else None

    @property
    def wrong(self) -> bool:
        return self.truth is not None and self.called != self.truth


class HeldOutScores:
    """`locked` takes only the locked patients, or only the others; None takes both."""

    def __init__(
        self, experiment: Experiment, learner: Learner = Learner.MODEL, *, locked: bool | None
    ) -> None:
        self.plan, self.dataset, self.threshold = experiment.plan, experiment.dataset, experiment.threshold
        self.fits, self.shift = fold_fits(experiment), _shift_of(experiment, learner)
        samples = self.dataset.samples.all() if locked is None else self.dataset.samples.filter(locked=locked)
        self.samples = {sample.pk: sample for sample in samples.select_related("case__patient__site")}
        self.folds: dict[int, int | None] = {}
        self.realisations: dict[int, dict[int, float]] = defaultdict(dict)
        rows = Prediction.objects.held_out().filter(fit__experiment=experiment, fit__learner=learner)
        for sample, fold, realisation, score in rows.values_list(
            "sample", "fit__fold", "fit__realisation", "score"
        ):
            if sample in self.samples:
                self.folds[sample], self.realisations[realisation][sample] = fold, score

    def calls(
        self, unit: str, *, realisation: int | None = None, threshold: float | None = None
    ) -> list[HeldOutCall]:
        """Without `realisation`, each unit has the mean of its scores in all of them."""
        chosen = sorted(self.realisations) if realisation is None else [realisation]
        each = [self._unit_scores(self.realisations[number], unit) for number in chosen]
        threshold = self.threshold if threshold is None else threshold
        found = {}
        for pk, sample in self.samples.items():
            if pk in self.folds and (key := unit_of(sample, unit)) not in found:
                score = with_odds_times(fmean(scores[key] for scores in each if key in scores), self.shift)
                reference = reference_of(sample, unit)
                truth = reference in self.dataset.positive if reference else None
                found[key] = HeldOutCall(
                    sample,
                    self.fits.get(self.folds[pk] or 0),
                    score,
                    is_positive(score, threshold),
                    reference,
                    truth,
                )
        return list(found.values())

    def _unit_scores(self, scores: Mapping[int, float], unit: str) -> dict[UnitId, float]:
        samples = [self.samples[pk] for pk in scores]
        return scores_by_unit(self.dataset, self.plan.aggregation, samples, list(scores.values()), unit)


def scores_by_unit(
    dataset: Dataset, aggregation: Aggregation, samples: Sequence[Sample], scores: Sequence[float], unit: str
) -> dict[UnitId, float]:
    keys = [unit_of(sample, unit) for sample in samples]
    if not (dataset.graded_regions and unit in (Unit.CASE, Unit.IMAGE)):
        return unit_scores(keys, scores, aggregation)
    # Normal mucosa beside a lesion must not outvote it, so the worst region speaks.
    regions = scores_by_unit(dataset, aggregation, samples, scores, Unit.REGION)
    return unit_scores(keys, (regions[sample.region_id] for sample in samples), Aggregation.MAX)


def reference_of(sample: Sample, unit: str) -> str:
    return sample.reference if unit in (Unit.CASE, Unit.IMAGE) else sample.label


def held_out_calls(experiment: Experiment, unit: str) -> list[HeldOutCall]:
    """Of the folds' test patients, and of the locked ones once they have been evaluated."""
    return HeldOutScores(experiment, locked=None).calls(unit)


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


def unit_of(sample: Sample, unit: str) -> UnitId:
    return sample.pk if unit == Unit.SAMPLE else getattr(sample, f"{unit}_id")
