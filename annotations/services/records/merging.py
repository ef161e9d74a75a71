"""Two pseudonyms turn out to be one person."""

from itertools import count

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Patient
from annotations.services.importing.entry import PATIENT_FIELDS
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


@transaction.atomic
def merge_patients(*, kept: Patient, other: Patient, actor: User | None) -> None:
    """Move `other`'s cases to `kept`. Its pseudonym, and any fact that differs, stay on those cases."""
    if kept == other:
        raise Refusal(_("These two images already belong to one patient."))
    notes = {"merged from": f"{other.pseudonym} ({other.site})"}
    for fact in PATIENT_FIELDS:
        ours, theirs = getattr(kept, fact), getattr(other, fact)
        if ours in (None, ""):
            setattr(kept, fact, theirs)
        elif theirs not in (None, "", ours):
            notes[f"{fact} before merging"] = str(theirs)
    kept.save()
    taken = set(kept.cases.values_list("code", flat=True))
    for case in other.cases.all():
        if case.code in taken:
            case.code = next(code for n in count(2) if (code := f"{case.code[:240]} ({n})") not in taken)
        taken.add(case.code)
        case.patient, case.extra = kept, notes | case.extra
        case.save(update_fields=["patient", "code", "extra"])
    # The floors above list whom each fit has seen. It has seen the person, under either pseudonym.
    for relation in Patient._meta.related_objects:
        if relation.many_to_many and (accessor := relation.get_accessor_name()):
            getattr(kept, accessor).add(*getattr(other, accessor).all())
        # And someone who was locked away for testing under either stays locked.
        elif relation.one_to_one:
            rows, name = relation.field.model._default_manager, relation.field.name
            if not rows.filter(**{name: kept}).exists():
                rows.filter(**{name: other}).update(**{name: kept})
    audit.record("patient.merged", project=kept.project, actor=actor, target=kept, other=other.pk)
    other.delete()
