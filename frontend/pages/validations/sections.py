"""What validations add to a model's page."""

from typing import Any

from classifier.models import Predictor, accepted_sites
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.predictors.validated import ValidatedCohort
from classifier.services.validation.accepting import why_not_acceptable
from classifier.services.validation.choosing import omissions_in_words
from classifier.services.validation.deletion import why_kept
from classifier.services.validation.summary import Summary, left_out_of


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
