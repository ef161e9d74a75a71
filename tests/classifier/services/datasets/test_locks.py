from classifier.models import Lock
from classifier.services.datasets import locks
from oralsite.projects.models import AuditEntry
from tests.classifier.cohort import add_cohort


def test_a_share_is_stratified_and_locking_and_unlocking_are_audited(project, lead):
    add_cohort(project, patients=8)
    assert locks.lock_share(project=project, percent=50, actor=lead) == 4
    locked = project.cases.exclude(patient__lock=None)
    assert sorted(case.reference for case in locked) == ["healthy", "healthy", "severe", "severe"]

    assert locks.unlock_patients(project=project, patients=project.patients.all(), actor=lead) == 4
    assert not Lock.objects.exists()
    entries = AuditEntry.objects.filter(action__in=["patients.locked", "patients.unlocked"], actor=lead)
    assert [len(entry.detail["patients"]) for entry in entries] == [4, 4]
