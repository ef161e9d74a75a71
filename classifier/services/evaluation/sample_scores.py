"""From the scores of a frozen dataset's samples to the calls on its regions, images and cases."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from classifier.metrics import FoldFit
from classifier.models import Dataset, Predictor, Sample, Unit
from classifier.plans.votes import Aggregation, is_positive, unit_scores, with_odds_times
from classifier.services.evaluation.calls import UnitCall, UnitId


class ScoredSample(NamedTuple):
    pk: int
    case_id: int
    image_id: int
    region_id: UUID | None
    score: float
    probabilities: list[float] | None
    proposed_region: int | None = None


@dataclass
class SampleScores:
    """Each mapping is by the sample's id. The samples come with their cases and patients."""

    predictor: Predictor
    dataset: Dataset
    aggregation: Aggregation
    samples: Mapping[int, Sample]
    realisations: Mapping[int, Mapping[int, float]]  # by their number, from 1
    probabilities: Mapping[int, Sequence[Sequence[float]]] = field(
        default_factory=dict
    )  # in each realisation
    fits: Mapping[int, FoldFit] = field(default_factory=dict)
    shift: float = 1  # a factor on the odds

    def calls(self, unit: str, threshold: float, *, realisation: int | None = None) -> list[UnitCall]:
        """Without `realisation`, each unit has the mean of its scores in all of them."""
        chosen = sorted(self.realisations) if realisation is None else [realisation]
        each = [self._scores(self.realisations.get(number, {}), unit) for number in chosen]
        scored = {pk for number in chosen for pk in self.realisations.get(number, {})}
        grades, found = self.probabilities_by(unit), {}
        for pk, sample in self._leading_first():
            if pk in scored and (key := unit_of(sample, unit)) not in found:
                score = with_odds_times(fmean(scores[key] for scores in each if key in scores), self.shift)
                reference, called = reference_of(sample, unit), is_positive(score, threshold)
                found[key] = UnitCall(
                    key=key,
                    case=sample.case,
                    person=sample.person,
                    site=sample.site.name,
                    score=score,
                    called=called,
                    reference=reference,
                    truth=reference in self.dataset.positive if reference else None,
                    reference_version=sample.reference_version,
                    image_id=sample.image_id,
                    sample=sample,
                    fit=self.fits.get(pk),
                    grade=self.predictor.grade(called, grades.get(key)),
                )
        return list(found.values())

    def _leading_first(self) -> list[tuple[int, Sample]]:
        """A call is shown by its unit's first sample. Of a case's slides, that is the highest scored."""
        if not self.dataset.of_slides:
            return list(self.samples.items())
        scores, order = next(iter(self.realisations.values()), {}), dict[int, int]()
        return sorted(
            self.samples.items(),
            key=lambda one: (order.setdefault(one[1].case_id, len(order)), -scores.get(one[0], 0)),
        )

    def probabilities_by(self, unit: str) -> dict[UnitId, list[float]]:
        """Of each grade, over all realisations. Empty for a model of two sides."""
        rows = []
        for pk, each in self.probabilities.items():
            one, mean = self.samples[pk], np.mean(each, axis=0).tolist()
            score = fmean(scores[pk] for scores in self.realisations.values() if pk in scores)
            rows.append(
                ScoredSample(pk, one.case_id, one.image_id, one.region_id, score, mean, one.proposed_region)
            )
        return probabilities_by_unit(self.dataset, self.aggregation, rows, unit)

    def _scores(self, scores: Mapping[int, float], unit: str) -> dict[UnitId, float]:
        samples = [self.samples[pk] for pk in scores]
        return scores_by_unit(self.dataset, self.aggregation, samples, list(scores.values()), unit)


def scores_by_unit(
    dataset: Dataset, aggregation: Aggregation, samples: Sequence[Sample], scores: Sequence[float], unit: str
) -> dict[UnitId, float]:
    keys = [unit_of(sample, unit) for sample in samples]
    if not _by_worst_region(dataset, unit):
        return unit_scores(keys, scores, aggregation)
    regions = unit_scores(list(map(_region_of, samples)), scores, aggregation)
    return unit_scores(keys, (regions[_region_of(sample)] for sample in samples), Aggregation.MAX)


def probabilities_by_unit(
    dataset: Dataset, aggregation: Aggregation, samples: Sequence[Any], unit: str
) -> dict[Any, list[float]]:
    """The mean over its samples. Where its highest region or slide gives its score, over that alone."""
    units = defaultdict(list)
    for one in samples:
        if one.probabilities and (key := unit_of(one, unit)) is not None:
            units[key].append(one)
    if units and _by_worst_region(dataset, unit):
        regions = unit_scores(list(map(_region_of, samples)), [one.score for one in samples], aggregation)
        for key, each in units.items():
            highest = max(map(_region_of, each), key=regions.__getitem__)
            units[key] = [one for one in each if _region_of(one) == highest]
    if dataset.of_slides and aggregation is Aggregation.MAX:
        units.update({key: [max(each, key=lambda one: one.score)] for key, each in units.items()})
    return {key: np.mean([one.probabilities for one in each], axis=0).tolist() for key, each in units.items()}


def _region_of(sample: Any) -> Any:
    """What an outliner placed for a validation was never made a region."""
    return sample.region_id or (sample.image_id, sample.proposed_region)


def _by_worst_region(dataset: Dataset, unit: str) -> bool:
    """Normal mucosa beside a lesion must not outvote it."""
    return dataset.graded_regions and unit in (Unit.CASE, Unit.IMAGE)


def units_of(dataset: Dataset) -> list[str]:
    if dataset.of_slides:
        return [unit for unit in Unit.values if unit in (Unit.CASE, Unit.IMAGE)]
    drawn = dataset.samples.exclude(region=None).exists() and not dataset.samples.filter(region=None).exists()
    return [unit for unit in Unit.values if drawn or unit != Unit.REGION]


def reference_of(sample: Sample, unit: str) -> str:
    return sample.reference if unit in (Unit.CASE, Unit.IMAGE) else sample.label


def unit_of(sample: Sample, unit: str) -> UnitId:
    return sample.pk if unit == Unit.SAMPLE else getattr(sample, f"{unit}_id")
