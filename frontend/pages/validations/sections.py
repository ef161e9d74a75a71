"""What validations add to a model's page."""

from typing import Any

from django.http import HttpRequest

from annotations.services.records.sightings import record_sightings
from classifier.models import Predictor, Sample, accepted_sites
from classifier.models.runs import verdict_in_words
from classifier.plans.familiarity import Verdict
from classifier.services.evaluation.calls import UnitCall
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.predictors.validated import ValidatedCohort
from classifier.services.validation.accepting import why_not_acceptable
from classifier.services.validation.deletion import why_kept
from classifier.services.validation.omissions import left_out_of, omissions_in_words
from classifier.services.validation.summary import Summary


def on_verdict(cohort: ScoredCohort) -> dict[str, Any]:
    if not isinstance(cohort, ValidatedCohort):
        return {}
    summary, accepted = Summary(cohort), accepted_sites(cohort.predictor)
    return {
        "validation": cohort.validation,
        "summary": summary,
        "validation_cautions": list(summary.cautions()),
        "left_out": omissions_in_words(left_out_of(cohort.validation)),
        "validated_sites": [
            (site, group, site.pk in accepted, why_not_acceptable(cohort, site))
            for site, group in summary.sites
        ],
    }


def on_cohorts(predictor: Predictor) -> dict[str, Any]:
    validations = predictor.validations.select_related("job", "created_by", "dataset")
    return {
        "validations": [(one, why_kept(one)) for one in validations],
        "acceptances": predictor.acceptances.select_related("site", "validation", "created_by", "revoked_by"),
    }


def on_sample(
    request: HttpRequest, cohort: ScoredCohort, call: UnitCall, unit: str, sample: Sample
) -> dict[str, Any]:
    """Why a unit has no call, or has one only because its site was accepted."""
    if not isinstance(cohort, ValidatedCohort) or not cohort.by_unit(unit)[call.key].withheld:
        return {}
    scores = cohort.validation.scores.filter(sample__image=sample.image_id)
    like_it = Sample.objects.visible_to(request.user).filter(pk__in=scores.values("nearest"))
    nearest = list(like_it.select_related("case", "dataset"))
    record_sightings(request.user, [one.case for one in nearest])
    verdict = Verdict(cohort.distance_of(call, unit), accepted=not call.withheld)
    # Another image of the case may be the unfamiliar one.
    return {
        "why_withheld": verdict_in_words(verdict),
        "nearest": nearest,
        "has_nearest": scores.filter(distance__gt=1).exists(),
    }
