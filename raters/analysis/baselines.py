"""Each model beside what its baselines would score alone, on the study's cases."""

from dataclasses import dataclass

import numpy as np

from classifier.metrics import Estimate, Performance, paired_difference, performance
from classifier.metrics.simultaneous import simultaneous
from classifier.models import Learner
from classifier.plans.results import CHANCE
from classifier.services.predictors.origins import provider_of
from raters.analysis.study import Analysis, once_per_analysis
from raters.stats.scoreboard import score


@dataclass(frozen=True)
class Baseline:
    """On the cases that both called. `advantage` is the model's balanced accuracy less the baseline's."""

    model: Performance
    alone: Performance
    advantage: Estimate

    @property
    def is_beaten(self) -> bool:
        return (self.advantage.low or 0) > 0

    @property
    def is_short_cut(self) -> bool:
        """It clearly tells something and is not clearly beaten, or it beats both chance and the model."""
        value, low, _high = self.alone.balanced_accuracy.numbers
        return not self.is_beaten if low > CHANCE else value > CHANCE and self.advantage.numbers[0] <= 0


@once_per_analysis
def baselines(analysis: Analysis) -> dict[int, dict[Learner, Baseline]]:
    """By the model's row. A baseline is called at equal costs, whatever its model's threshold."""
    unit = analysis.study.unit
    return {
        row: {
            learner: _baseline(analysis, row, [scores.get(entry.unit_id) for entry in analysis.entries])
            for learner, scores in own.provider.baselines(unit).items()
        }
        for row in analysis.models
        for own in [analysis.ratings.in_study[analysis.panel.names[row]]]
        # A baseline was fitted to the sides that its model was made for.
        if not own.is_regrouped
    }


def _baseline(analysis: Analysis, row: int, held_out: list[float | None]) -> Baseline:
    panel, scores = analysis.panel, np.array(held_out, dtype=float)
    units = (panel.truth(row) >= 0) & (panel.calls[row] >= 0) & np.isfinite(scores)
    truth, patients, folds = panel.truth(row)[units], panel.patients[units], panel.folds[row].among(units)
    ours, theirs = (
        panel.calls[row][units],
        scores[units] >= provider_of(analysis.model_in(row)).threshold_at(1),
    )
    advantage = paired_difference(truth, ours, theirs, patients, folds)
    return Baseline(
        score(panel.only(units), row).performance,
        performance(truth, theirs, patients, scores[units], folds),
        simultaneous(advantage, panel.tried[row], (-1, 1)),
    )
