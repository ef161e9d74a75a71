from django.db import transaction

from annotations.models import Case, Patient, ReferenceRevision
from annotations.services.records.sightings import record_sightings
from oralsite.projects import audit
from oralsite.projects.models import Site, User


def case_named(*, site: Site, pseudonym: str, code: str) -> Case:
    """The case of that code, with its patient, created if new."""
    patient, _ = Patient.objects.get_or_create(project_id=site.project_id, site=site, pseudonym=pseudonym)
    case, _ = Case.objects.get_or_create(project_id=site.project_id, patient=patient, code=code)
    return case


@transaction.atomic
def set_reference(*, case: Case, reference: str, source: str, actor: User | None) -> None:
    """Give the case a new version of its reference. Results that pinned an older one keep it."""
    case.refresh_from_db(from_queryset=Case.objects.select_for_update())
    if (case.reference, case.reference_source) == (reference, source):
        record_sightings(actor, [case])
        return
    case.reference, case.reference_source = reference, source
    case.reference_version += 1
    case.save(update_fields=["reference", "reference_source", "reference_version"])
    ReferenceRevision.objects.create(
        case=case, version=case.reference_version, reference=reference, source=source, author=actor
    )
    record_sightings(actor, [case])
    audit.record("reference.set", project=case.project, actor=actor, target=case)
