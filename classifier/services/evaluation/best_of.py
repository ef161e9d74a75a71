"""An experiment's results as the best of all the models that were tried on its patients.

Nothing of this is stored, since each later model changes it.
"""

from dataclasses import dataclass
from typing import Any

from classifier.models import Experiment
from classifier.plans.results import LEADS, PICKED_BY, Comparison
from classifier.services.evaluation.tried import models_tried


@dataclass(frozen=True)
class BestOf:
    tried: int
    comparison: Comparison  # with simultaneous limits. Every verdict rests on these.

    def as_json(self) -> dict[str, Any]:
        found = self.comparison
        figures = {name: getattr(found.model, name) for name in PICKED_BY}
        figures |= {name: lead for name in LEADS if (lead := getattr(found, name))}
        return {
            "models_tried": self.tried,
            "simultaneous": {name: one.as_json() for name, one in figures.items()},
        }


def best_of(experiment: Experiment, comparison: Comparison, *, locked: bool) -> BestOf:
    """`comparison` holds its figures on the locked patients, or else on those of its folds."""
    patients = (
        experiment.dataset.samples.filter(locked=True).values_list("case__patient", flat=True)
        if locked
        else experiment.split.places.exclude(fold=None).values_list("patient", flat=True)
    )
    tried = max(models_tried(experiment.project, set(patients)), 1)
    return BestOf(tried, comparison.as_best_of(tried))
