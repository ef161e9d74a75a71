"""What a model says about a study's cases, on the study's sides and at its threshold."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext_noop

from annotations.sheets.text import folded
from classifier.models import Learnt, Predictor
from classifier.plans.outputs import Output
from classifier.plans.votes import is_positive
from classifier.services.predictors.origins import provider_of
from classifier.services.predictors.provider import Basis
from raters.models import Study
from raters.services.design.providers import provider_in

TWO_SIDES = gettext_noop("This model only tells positive from negative, and gives no grades.")
OTHER_GRADES = gettext_noop("This model has grades that are not on the study's form.")
OTHER_SIDES = gettext_noop("This model counts other grades as positive than the study does.")


@dataclass(frozen=True)
class ModelCall:
    """It has a `grade`, a `score` and `probabilities` only where the model gave them."""

    positive: bool
    grade: str | None
    score: float | None
    probabilities: dict[str, float] | None


def threshold_in(study: Study, model: Predictor) -> float:
    """A point that is adopted once the study has opened does not reach it."""
    is_fixed = model.pk == study.model_id and not (study.is_draft and study.follows_operating_point)
    if is_fixed and study.threshold is not None:
        return study.threshold
    return model.operating_point(at=study.opened_at).threshold


class ModelInStudy:
    """`positive` replaces the study's positive grades. `later` takes in what came after its closing too.

    `target` is the model with the study's spelling of its grades, and with the study's sides where its
    grades allow that. It is never saved.
    """

    def __init__(
        self, study: Study, model: Predictor, positive: Sequence[str] = (), *, later: bool = False
    ) -> None:
        self.study, self.model, self.positive = study, model, positive or study.positive
        self.provider = provider_of(model) if later else provider_in(study, model)
        self.target = _on_the_scale_of(study, model, positive)

    @property
    def is_regrouped(self) -> bool:
        """Other grades count as positive than it was made for, so its scores come from its probabilities."""
        return self.target.positive_classes != self.model.positive_classes

    @cached_property
    def why_ungraded(self) -> str:
        """Why only its calls stand beside the raters' grades, or else an empty text."""
        grades = self.target.grades
        if not grades:
            return TWO_SIDES
        if not set(grades) <= set(self.study.scale):
            return OTHER_GRADES
        # A rating's grade also says its side, so the two must agree on every grade.
        return "" if self.target.positive_classes == [one in self.positive for one in grades] else OTHER_SIDES

    def call(self, score: float, probabilities: Sequence[float] | None, threshold: float) -> ModelCall:
        target, gives_scores = self.target, self.provider.output is not Output.CALL
        each = dict(zip(target.grades, probabilities, strict=True)) if probabilities else {}
        if each and self.is_regrouped:
            score = min(sum(share for grade, share in each.items() if grade in target.positive), 1)
        positive = is_positive(score, threshold)
        return ModelCall(
            positive,
            target.grade(positive, probabilities or None),
            score if gives_scores else None,
            each if each and gives_scores else None,
        )

    @cached_property
    def unfamiliar(self) -> set[Any]:
        """No rater is shown a call on these."""
        return self.provider.unfamiliar(self.study.unit, at=self.provider.at)

    @cached_property
    def withheld(self) -> set[Any]:
        """Its “cannot assess” in the results. Folds and locked tests measure the cohort that it came from."""
        if not (self.model.validations.exists() and self.unfamiliar):
            return set()
        sources = self.provider.sources(self.study.unit)
        return {one for one in self.unfamiliar & sources.keys() if sources[one].basis is Basis.VALIDATION}

    @cached_property
    def declared_since(self) -> int:
        """How many of the patients that it scored were declared too late as those that it learnt from."""
        later = self.model.validations.filter(created_at__gt=self.provider.at) if self.provider.at else None
        if later is None or not later.filter(learnt_from=Learnt.SOME).exists():
            return 0
        scores = self.provider.scores(self.study.unit)
        declared = self.study.cases.scored().filter(case__patient__in=later.values("learnt_patients"))
        return len({entry.patient_number for entry in declared if entry.unit_id in scores})

    @property
    def has_changed_since(self) -> bool:
        """Whether a validation or an acceptance bears on these cases, and came too late to count."""
        if not (at := self.provider.at):
            return False
        on_these = self.model.validations.filter(dataset__samples__case__in=self.study.cases.values("case"))
        accepted = Q(acceptances__created_at__gt=at) | Q(acceptances__revoked_at__gt=at)
        return bool(self.declared_since) or on_these.filter(Q(finished_at__gt=at) | accepted).exists()


def _on_the_scale_of(study: Study, model: Predictor, positive: Sequence[str]) -> Predictor:
    """The form's, or else the references', if it has all the model's grades in any letter case."""
    scales = (study.scale, positive or study.positive), (study.reference_scale, study.reference_positive)
    for scale, wanted in scales if model.grades else ():
        spelt = {folded(grade): grade for grade in scale}
        if all(folded(grade) in spelt for grade in model.grades):
            target = copy(model)
            target.scale, target.grades = scale, [spelt[folded(grade)] for grade in model.grades]
            target.positive = [grade for grade in scale if grade in wanted]
            kept = study.keeps_model_sides and not positive
            return model if kept and target.positive_classes != model.positive_classes else target
    return model


@dataclass(frozen=True)
class Coverage:
    """Of a study's `cases`. The `unfamiliar` are among the `scored`."""

    cases: int
    scored: int
    unfamiliar: int


def coverage_of(study: Study, model: Predictor) -> Coverage:
    own, units = ModelInStudy(study, model), {entry.unit_id for entry in study.cases.scored()}
    scored = units & own.provider.scores(study.unit).keys()
    return Coverage(len(units), len(scored), len(scored & own.unfamiliar))
