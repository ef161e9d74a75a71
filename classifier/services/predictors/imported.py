"""A model that is known by a sheet of its predictions. Whom it has seen is only declared."""

from functools import cache, partial
from typing import Any

from django.utils.translation import gettext as _

from classifier.models import Learnt, Predictor
from classifier.plans.outputs import Output
from classifier.plans.votes import threshold_for
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.predictors.imported_cohort import imported_cohorts
from classifier.services.predictors.imported_scores import imported_scores, learnt_from
from classifier.services.predictors.provider import Basis, Provider, Seen, Source


class Imported(Provider):
    def __init__(self, predictor: Predictor) -> None:
        super().__init__(predictor)
        self.imported = predictor.importedmodel
        self._by_unit = cache(partial(imported_scores, self.imported))

    @property
    def output(self) -> Output:
        return Output(self.imported.output)

    def seen(self) -> Seen | None:
        if self.imported.learnt_from == Learnt.UNKNOWN:
            return None
        return Seen(learnt_from(self.imported), frozenset())

    def scores(self, unit: str) -> dict[Any, float]:
        return {key: one.score for key, one in self._by_unit(unit).items()}

    def sources(self, unit: str) -> dict[Any, Source]:
        return dict.fromkeys(self.scores(unit), Source(Basis.SHEET))

    def cohorts(self) -> list[ScoredCohort]:
        return [*imported_cohorts(self.imported)]

    def probabilities(self, unit: str) -> dict[Any, list[float]]:
        found = self._by_unit(unit) if self.imported.grades else {}
        return {key: one.probabilities for key, one in found.items() if one.probabilities}

    def threshold_at(self, miss_cost: float) -> float:
        """A cost says nothing about a score that is no probability."""
        return threshold_for(miss_cost) if self.output is Output.PROBABILITY else self.imported.threshold

    @property
    def is_tested(self) -> bool:
        return self.imported.rows.exists()

    def why_kept(self) -> str:
        if self.imported.locked_patients:
            return _(
                "This model has predictions of locked patients. It stays, so that their log is complete."
            )
        return ""
