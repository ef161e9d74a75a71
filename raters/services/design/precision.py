"""How wide a study's intervals will be, before anyone reads."""

from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext_noop

from classifier.metrics import Estimate
from classifier.metrics.wilson import wilson
from raters.models import Study

ASSUMED = 0.85
NO_CASES = gettext_noop("No case has such a reference.")


@dataclass(frozen=True)
class Precision:
    cases: int
    patients: int
    without_reference: int
    intervals: dict[str, Estimate]


def expected_intervals(study: Study) -> Precision:
    """For one rater who scores ASSUMED. A patient's cases count as copies, which errs on the wide side."""
    rows = list(study.cases.scored().values_list("case__patient", "reference"))
    positive = study.positive if study.references_are_grades else study.reference_positive
    share = min(1, study.raters_per_case / max(1, study.raters.count())) if study.raters_per_case else 1
    known = [(patient, reference in positive) for patient, reference in rows if reference]

    def interval(*sides: bool) -> Estimate:
        sizes = np.unique([patient for patient, side in known if side in sides], return_counts=True)[1]
        if not len(sizes):
            return Estimate.undefined(NO_CASES)
        limits = wilson(ASSUMED, share * sizes.sum() ** 2 / np.sum(sizes**2))
        return Estimate.around(ASSUMED, *limits, n=round(share * sizes.sum()), method="Wilson")

    intervals = {
        "sensitivity": interval(True),
        "specificity": interval(False),
        "accuracy": interval(True, False),
    }
    return Precision(len(rows), len({patient for patient, _ in rows}), len(rows) - len(known), intervals)
