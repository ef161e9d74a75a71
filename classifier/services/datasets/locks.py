"""Lock test patients away from training. Patients who share a picture are locked and unlocked together."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Patient
from annotations.services.records.shared_pictures import linked_patients
from classifier.models import Lock
from classifier.plans.splitting.splits import Cohort, LabelledSample
from oralsite.linking import with_linked
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User
from oralsite.refusal import Refusal

LEAST_PERCENT, MOST_PERCENT = 5, 80


def locked_patients(project: Project) -> frozenset[int]:
    """With those who turned out to share a picture with one of them after the locking."""
    named = Lock.objects.filter(patient__project=project).values_list("patient", flat=True)
    return with_linked(named, linked_patients(project))


def link_numbers(project: Project) -> dict[int, int]:
    """By the id of each patient who shares a picture, a number from 1 for their group."""
    groups = sorted(linked_patients(project), key=min)
    return {one: link for link, group in enumerate(groups, start=1) for one in group}


def lock_share(*, project: Project, percent: int, seed: int = 0, actor: User | None) -> int:
    """A share of the unlocked patients that have a diagnosis, stratified by it and by site."""
    if not LEAST_PERCENT <= percent <= MOST_PERCENT:
        raise Refusal(
            _("Lock from %(least)d to %(most)d percent of the patients.")
            % {"least": LEAST_PERCENT, "most": MOST_PERCENT}
        )
    cases = project.cases.included().filter(images__isnull=False).exclude(reference="")
    locked, links = locked_patients(project), link_numbers(project)
    chosen = Cohort(
        LabelledSample(patient, reference in project.positive, site, link=links.get(patient))
        for patient, reference, site in cases.values_list("patient", "reference", "patient__site__name")
        if patient not in locked
    ).to_lock(percent / 100, seed)
    if not chosen:
        raise Refusal(_("Too few unlocked patients have an image and a diagnosis. Add some first."))
    return _lock(project, chosen, actor, percent=percent, seed=seed)


def lock_site(*, site: Site, actor: User | None) -> int:
    return _lock(site.project, site.patients.values_list("pk", flat=True), actor, site=site.name)


def lock_patients(*, project: Project, patients: Iterable[Patient], actor: User | None) -> int:
    return _lock(project, [patient.pk for patient in patients], actor)


@transaction.atomic
def unlock_patients(*, project: Project, patients: Iterable[Patient], actor: User | None) -> int:
    """Datasets that are frozen already keep them locked."""
    together = with_linked((patient.pk for patient in patients), linked_patients(project))
    locks = Lock.objects.filter(patient__project=project, patient__in=together)
    freed = sorted(together & locked_patients(project))
    if freed:
        locks.delete()
        audit.record("patients.unlocked", project=project, actor=actor, target=project, patients=freed)
    return len(freed)


def patients_named(project: Project, pseudonyms: Iterable[str]) -> list[Patient]:
    """A pseudonym that several sites use names the patient at each."""
    wanted = set(pseudonyms)
    found = list(project.patients.filter(pseudonym__in=wanted))
    if unknown := sorted(wanted - {patient.pseudonym for patient in found}):
        raise Refusal(_("This project has no patient “%(name)s”. Check the spelling.") % {"name": unknown[0]})
    return found


@transaction.atomic
def _lock(project: Project, patients: Iterable[int], actor: User | None, **how: object) -> int:
    together = with_linked(patients, linked_patients(project))
    new = list(project.patients.filter(pk__in=together, lock=None).values_list("pk", flat=True))
    if not new:
        raise Refusal(_("None of these patients is left to lock. Choose others."))
    Lock.objects.bulk_create([Lock(patient_id=pk, created_by=actor) for pk in new], ignore_conflicts=True)
    audit.record("patients.locked", project=project, actor=actor, target=project, patients=new, **how)
    return len(new)
