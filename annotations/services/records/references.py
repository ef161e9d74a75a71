from django.db import transaction

from annotations.models import Case
from annotations.services.records.writing import change_records
from oralsite.projects import audit
from oralsite.projects.models import User


@transaction.atomic
def set_reference(*, case: Case, reference: str, source: str, actor: User | None) -> None:
    """Give the case a new version of its reference. Results that pinned an older one keep it."""
    case.refresh_from_db(from_queryset=Case.objects.select_for_update())
    if change_records([case], {"reference": reference, "reference_source": source}, actor=actor):
        audit.record("reference.set", project=case.project, actor=actor, target=case)
