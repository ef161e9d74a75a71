"""A study before it opens, when everything about it can change."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.projects.scales import Scale
from oralsite.refusal import Refusal
from raters.models import Aid, Comparison, Study
from raters.services.design.enrolment import enrol
from raters.services.design.locking import lock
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
    """Refuse a design that contradicts itself, and fill in the model's own threshold."""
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
        study.threshold = None
    elif study.model.project_id != study.project_id or not study.model.is_finished:
        raise Refusal(_("Choose one of this project's finished models."))
    elif study.threshold is None:
        study.threshold = study.model.threshold
    if study.comparison == Comparison.AID and study.aid == Aid.NONE:
        raise Refusal(_("To compare with and without help, choose when the raters get the model's help."))
    if study.comparison == Comparison.NONE:
        study.margin = None
