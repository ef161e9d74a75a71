"""A study before it opens, when everything about it can change."""

import math
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from classifier.models import Predictor
from classifier.plans.outputs import Output
from classifier.services.predictors.origins import provider_of
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.projects.scales import Scale
from oralsite.refusal import Refusal
from raters.models import Aid, Comparison, Measure, Study
from raters.services.design.enrolment import enrol
from raters.services.design.locking import lock
from raters.services.design.model_calls import ModelInStudy
from raters.services.design.snapshot import take_snapshot


@transaction.atomic
def draft_study(
    *, project: Project, name: str, actor: User | None, raters: Sequence[User] = (), **design: Any
) -> Study:
    """`design` sets any of the study's fields. The form starts as the project's scale."""
    study = Study.objects.create(project=project, name=name, scale=project.scale, positive=project.positive)
    revise_draft(study=study, raters=raters, **design)
    audit.record("study.drafted", project=project, actor=actor, target=study)
    return study


@transaction.atomic
def revise_draft(*, study: Study, raters: Sequence[User] | None = None, **design: Any) -> None:
    require_draft(study)
    for name, value in design.items():
        setattr(study, name, value)
    if "threshold" in design:
        study.follows_operating_point = design["threshold"] is None
    validate_design(study)
    take_snapshot(study)
    study.save()
    if raters is not None:
        study.raters.all().delete()
        for user in raters:
            enrol(study, user)


@transaction.atomic
def delete_draft(*, study: Study, actor: User | None) -> None:
    require_draft(study)
    audit.record("study.deleted", project=study.project, actor=actor, target=study)
    study.delete()


def require_draft(study: Study) -> None:
    lock(study)
    if not study.is_draft:
        raise Refusal(_("This study has already been opened. Only an amendment can change it now."))


def validate_design(study: Study) -> None:
    """Refuse a design that contradicts itself, and fill in the threshold that the model has in force."""
    scale = Scale.parse(",".join(study.scale), ",".join(study.positive))
    study.scale, study.positive = list(scale.grades), list(scale.positive)
    try:
        study.clean_fields()
    except ValidationError as error:
        faults = (
            _("%(label)s: %(value)s") % {"label": name, "value": " ".join(why)}
            for name, why in error.message_dict.items()
        )
        raise Refusal(" ".join(faults)) from error
    if study.model is None:
        if study.aid != Aid.NONE or study.comparison != Comparison.NONE:
            raise Refusal(_("Choose the model."))
        study.threshold, study.follows_operating_point = None, True
    elif study.model.project_id != study.project_id or not study.model.is_finished:
        raise Refusal(_("Choose one of this project's finished models."))
    elif study.model.predicts_risk:
        message = _(
            "“%(name)s” predicts a risk, so it cannot be the study's model. "
            "The study's Outcome page shows it anyway."
        )
        raise Refusal(message % {"name": study.model})
    elif study.threshold is None or (study.is_draft and study.follows_operating_point):
        study.threshold = study.model.operating_point().threshold
    else:
        _check_threshold(study.model, study.threshold)
    if study.is_draft:
        _check_positive_references(study)
    if study.measure == Measure.WEIGHTED_KAPPA:
        _require_grades(study)
    if study.comparison == Comparison.AID and study.aid == Aid.NONE:
        raise Refusal(_("To compare with and without help, choose when the raters get the model's help."))
    if study.comparison == Comparison.NONE:
        study.margin = None


def _check_threshold(model: Predictor, threshold: float) -> None:
    output = provider_of(model).output
    if output is Output.CALL and threshold != model.threshold:
        raise Refusal(_("“%(name)s” gives calls and no scores. Leave the threshold empty.") % {"name": model})
    if not math.isfinite(threshold):
        raise Refusal(_("The threshold must be a number."))
    if output is Output.PROBABILITY and not 0 <= threshold <= 1:
        raise Refusal(
            _("The scores of “%(name)s” are probabilities, so the threshold must lie between 0 and 1.")
            % {"name": model}
        )


def _check_positive_references(study: Study) -> None:
    """Those that were chosen on a scale that the project no longer has are dropped."""
    scale = study.project.scale
    if study.reference_scale not in ([], scale):
        study.reference_positive = []
    if study.reference_positive:
        chosen = Scale.parse(",".join(scale), ",".join(study.reference_positive))
        study.reference_positive = list(chosen.positive)


def _require_grades(study: Study) -> None:
    """With and without help, only the raters are scored, so any model may help."""
    references = study.project.scale if study.is_draft else study.reference_scale
    if len(references) < 3:
        why = _("Weighted kappa needs three reference grades or more, and the project has: %(grades)s.")
    elif not set(references) <= set(study.scale):
        why = _("Weighted kappa needs a form with all the reference grades, spelt alike: %(grades)s.")
    elif study.model and study.comparison != Comparison.AID:
        why = _(reason) if (reason := ModelInStudy(study, study.model).why_ungraded) else ""
    else:
        why = ""
    if why:
        advice = _("Choose another measure than weighted kappa for the comparison.")
        raise Refusal(" ".join([why % {"grades": ", ".join(references)}, advice]))
