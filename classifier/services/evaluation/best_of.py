"""A model's results as the best of all the models that were tried on its patients.

Nothing of this is stored, since each later model changes it.
"""

from dataclasses import dataclass
from typing import Any

from classifier.plans.results import LEADS, PICKED_BY, Comparison
from classifier.services.evaluation.cohorts import ScoredCohort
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


def best_of(cohort: ScoredCohort, comparison: Comparison | None = None) -> BestOf:
    """`comparison` holds the cohort's figures at another threshold than its own."""
    model = cohort.predictor
    tried = max(models_tried(model.project, cohort.patients, with_risks=model.predicts_risk), 1)
    return BestOf(tried, (comparison or cohort.headline).as_best_of(tried))
