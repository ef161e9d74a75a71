"""What is stored of a model's check, and how it is put in words."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from django.db.models import F
from django.utils.translation import gettext as _

from classifier.models import (
    Experiment,
    FamiliarityCheck,
    Finding,
    Learner,
    Origin,
    Prediction,
    Predictor,
    Unchecked,
    Unit,
)
from classifier.plans.familiarity import deciding_distance, is_familiar


def why_unchecked(predictor: Predictor) -> Unchecked | None:
    """None for a model that has the check."""
    stored = FamiliarityCheck.objects.filter(predictor=predictor.pk).values_list("unchecked", flat=True)
    if (reason := stored.first()) is None:
        by_origin = {Origin.TRAINED: Unchecked.PENDING, Origin.LOADED: Unchecked.NO_SUMMARY}
        return by_origin.get(Origin(predictor.origin), Unchecked.IMPORTED)
    return Unchecked(reason) if reason else None


def unchecked_in_words(reason: str) -> str:
    stands = _("Images were not checked for being unfamiliar, so every call stands.")
    return f"{stands} {Unchecked(reason).label}"


def warnings_of(found: Finding) -> list[str]:
    """Its own, and why it was not checked."""
    unchecked = found.run.unchecked and found.score is not None and found.familiar is None
    return [*found.warnings, unchecked_in_words(found.run.unchecked)] if unchecked else found.warnings


def held_out_verdicts(experiment: Experiment, unit: str) -> dict[Any, tuple[bool | None, int]]:
    """Whether each unit was familiar to the fit that scored it, and the id of its case."""
    scored = Prediction.objects.held_out().filter(
        fit__experiment=experiment, fit__learner=Learner.MODEL, fit__realisation=1
    )
    column, units = "sample" if unit == Unit.SAMPLE else f"sample__{unit}", defaultdict(list)
    for key, case, score, distance in scored.values_list(column, "sample__case_id", "score", "distance"):
        if key is not None:
            units[key, case].append((score, distance))
    plan = experiment.plan
    return {key: (is_familiar(deciding_distance(plan, each)), case) for (key, case), each in units.items()}


def unfamiliar_held_out(experiment: Experiment, unit: str, at: datetime | None = None) -> set[Any]:
    """As that stood `at` a time, or else now: a stored model got its check later than its scores."""
    made = FamiliarityCheck.objects.filter(predictor=experiment.pk).exclude(made_at=None)
    if not (made.filter(made_at__lte=at) if at else made).exists():
        return set()
    # A lead accepted the cases that a validation saw, and not a stray among the site's earlier ones.
    evidence = experiment.acceptances.in_force(at).filter(validation__dataset__cohort__site=F("site"))
    accepted = set(evidence.values_list("validation__dataset__cohort__case", flat=True))
    return {
        key
        for key, (familiar, case) in held_out_verdicts(experiment, unit).items()
        if familiar is False and case not in accepted
    }
