"""Delete a validation, unless something rests on it."""

from django.db import transaction
from django.utils.translation import gettext as _

from classifier.models import Validation
from classifier.services.evaluation.tried import remember_validated
from oralsite.jobs.models import Job
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from oralsite.steps import steps_for


def why_kept(validation: Validation) -> str:
    """Empty where it may be deleted."""
    if validation.is_active:
        return _("This validation is still running. Cancel it first.")
    if validation.locked_patients:
        return _("This validation is a look at locked patients. It stays, so that their log is complete.")
    if validation.acceptances.exists():
        return _("A site was accepted on this validation. It stays, as the evidence for that decision.")
    return next(filter(None, (step(validation) for step in steps_for("validation kept"))), "")


@transaction.atomic
def delete_validation(*, validation: Validation, actor: User | None) -> None:
    """The model still counts among those that were tried on its patients."""
    # Locked, so that it cannot be resumed meanwhile.
    job = Job.objects.select_for_update().filter(validation=validation).first()
    validation.refresh_from_db()
    if reason := why_kept(validation):
        raise Refusal(reason)
    audit.record("validation.deleted", project=validation.predictor.project, actor=actor, target=validation)
    remember_validated(validation)
    dataset = validation.dataset
    validation.delete()
    dataset.delete()
    if job:
        job.delete()
