"""Two pseudonyms turn out to be one person. Frozen patients merge too, or results would count them as two."""

from contextlib import suppress
from itertools import count

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from annotations.models import Change, Patient
from annotations.models.history import MERGED
from annotations.models.records import PATIENT_FIELDS
from annotations.services.records.facts import defined_facts
from annotations.services.records.history import former_pseudonyms
from annotations.services.records.validation import EXTRA
from annotations.services.records.writing import change_records, remove_record, value_of
from annotations.sheets.text import folded
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal

MERGED_FROM = "merged from"


@transaction.atomic
def merge_patients(*, kept: Patient, other: Patient, actor: User | None) -> None:
    """Move `other`'s cases to `kept`. Its pseudonym, and any fact that differs, stay on those cases."""
    if kept == other:
        raise Refusal(_("These two images already belong to one patient."))
    for patient in sorted((kept, other), key=lambda one: one.pk):
        patient.refresh_from_db(from_queryset=Patient.objects.select_for_update())
    facts, notes = {}, {MERGED_FROM: f"{other.pseudonym} ({other.site})"}
    own = {EXTRA + fact.name: fact for fact in defined_facts(kept.project)}
    for name in (*PATIENT_FIELDS, *(EXTRA + name for name in other.extra)):
        ours, theirs = value_of(kept, name), value_of(other, name)
        if ours in (None, ""):
            facts[name] = theirs
        elif theirs not in (None, "", ours) and not (name in own and own[name].is_same(ours, theirs)):
            notes[f"{name.removeprefix(EXTRA)} before merging"] = str(theirs)
    change_records([kept], facts, actor=actor)
    _move_cases(kept, other, notes, actor)
    _keep_names(kept, other, actor)
    _move_links(kept, other)
    audit.record("patient.merged", project=kept.project, actor=actor, target=kept, other=other.pk)
    remove_record(other)


def _move_cases(kept: Patient, other: Patient, notes: dict[str, str], actor: User | None) -> None:
    taken = set(map(folded, kept.cases.values_list("code", flat=True)))
    for case in other.cases.select_for_update():
        code = case.code
        if folded(code) in taken:
            code = next(free for n in count(2) if folded(free := f"{case.code[:240]} ({n})") not in taken)
        taken.add(folded(code))
        extra = {EXTRA + name: text for name, text in notes.items() if name not in case.extra}
        change_records([case], {"patient_id": kept.pk, "code": code, **extra}, actor=actor)


def _keep_names(kept: Patient, other: Patient, actor: User | None) -> None:
    """An old sheet still has `other`'s pseudonyms. The rest of their history is not the kept patient's."""
    names = former_pseudonyms(other) | {(other.site_id, other.pseudonym)}
    other.changes.all().delete()
    Change.objects.bulk_create(
        Change(project=kept.project, patient=kept, field=MERGED, old=name, former_site_id=site, author=actor)
        for site, name in names
    )


def _move_links(kept: Patient, other: Patient) -> None:
    """What the floors above know of a person holds under either pseudonym: fits, locks and folds."""
    for relation in Patient._meta.related_objects:
        if relation.many_to_many and (accessor := relation.get_accessor_name()):
            getattr(kept, accessor).add(*getattr(other, accessor).all())
            getattr(other, accessor).clear()
            continue
        name = relation.field.name
        rows = relation.field.model._default_manager.filter(**{name: other})
        for pk in list(rows.values_list("pk", flat=True)):
            # Where only one is allowed, such as a fold in one split, that of the kept patient stands.
            with suppress(IntegrityError), transaction.atomic():
                rows.filter(pk=pk).update(**{name: kept})
        rows.delete()
