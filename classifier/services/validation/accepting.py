"""Let a model call a site's images although they look new to it, once it is validated there."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.models import AcceptedSite, Predictor, Validation, accepted_sites
from classifier.services.predictors.validated import ValidatedCohort
from classifier.services.validation.choosing import runnable
from oralsite.projects import audit
from oralsite.projects.models import Site, User
from oralsite.refusal import Refusal


def why_not_acceptable(cohort: ValidatedCohort, site: Site) -> str:
    """Empty where the validation can show how the model does there."""
    if site.retired:
        return _("The site %(site)s has already been merged or removed.") % {"site": site}
    truths = {one.truth for one in cohort.by_unit(cohort.unit).values() if cohort.site_id(one) == site.pk}
    if not truths:
        return _("This validation has no case of %(site)s.") % {"site": site}
    if not truths >= {True, False}:
        return _(
            "This validation cannot show how the model does at %(site)s. That takes both positive and "
            "negative references from the site."
        ) % {"site": site}
    return ""


@transaction.atomic
def accept_site(*, validation: Validation, site: Site, reason: str, actor: User | None) -> AcceptedSite:
    predictor = Predictor.objects.select_for_update().get(pk=validation.predictor_id)
    if not validation.is_finished:
        raise Refusal(_("This validation has not finished."))
    if why := why_not_acceptable(runnable(predictor).cohort_of(validation), site):
        raise Refusal(why)
    if not reason.strip():
        raise Refusal(_("Say why the model may be trusted at this site."))
    if site.pk in accepted_sites(predictor):
        raise Refusal(_("%(site)s is accepted for this model already.") % {"site": site})
    accepted = predictor.acceptances.create(
        site=site, validation=validation, reason=reason.strip(), created_by=actor
    )
    _record("site.accepted", accepted, actor)
    return accepted


@transaction.atomic
def revoke_acceptance(*, accepted: AcceptedSite, actor: User | None) -> None:
    """Calls that were made meanwhile stay."""
    in_force = AcceptedSite.objects.filter(pk=accepted.pk).in_force()
    if in_force.update(revoked_at=timezone.now(), revoked_by=actor):
        _record("site.acceptance_revoked", accepted, actor)
    accepted.refresh_from_db()


def _record(action: str, accepted: AcceptedSite, actor: User | None) -> None:
    facts = {"site": accepted.site.name, "validation": accepted.validation_id}
    audit.record(action, project=accepted.site.project, actor=actor, target=accepted.predictor, **facts)
