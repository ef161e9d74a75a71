"""Settle the pictures that a project holds under two patients or two diagnoses."""

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from annotations.models import Case, DuplicatePair, Image
from annotations.services.records.finding_copies import copies_changed
from annotations.services.records.merging import merge_patients
from annotations.services.records.writing import change_records
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

CHOICES = ("merge-1", "merge-2", "exclude-1", "exclude-2", "dismiss", "reopen")


def open_pairs(project: Project, user: User | None) -> QuerySet[DuplicatePair]:
    """Look-alikes under two patients or two diagnoses. The command line, which has no user, sees all."""
    pairs = DuplicatePair.objects.all() if user is None else DuplicatePair.objects.visible_to(user)
    one_patient = Q(first__case__patient=F("second__case__patient"))
    no_conflict = (
        Q(first__case__reference=F("second__case__reference"))
        | Q(first__case__reference="")
        | Q(second__case__reference="")
    )
    return pairs.filter(
        ~(one_patient & no_conflict),
        project=project,
        dismissed=False,
        first__case__exclusion_reason="",
        second__case__exclusion_reason="",
    )


def resolve_pair(*, pair: DuplicatePair, choice: str, actor: User) -> str:
    """Carry out one of CHOICES, and say what was done."""
    if choice == "reopen":
        set_dismissed(pair=pair, dismissed=False, actor=actor)
        return _("The pair is no longer dismissed.")
    # Or else two curators could each exclude the copy that the other kept.
    if not open_pairs(pair.project, actor).filter(pk=pair.pk).exists():
        raise Refusal(_("That pair has already been resolved."))
    action, _dash, side = choice.partition("-")
    chosen, other = (pair.second, pair.first) if side == "2" else pair.images
    if action == "merge":
        names = {"kept": chosen.case.patient.pseudonym, "other": other.case.patient.pseudonym}
        merge_patients(kept=chosen.case.patient, other=other.case.patient, actor=actor)
        return _("The cases of %(other)s now belong to %(kept)s. Earlier results do not change.") % names
    if action == "exclude":
        exclude_as_duplicate(image=chosen, actor=actor)
        return _("Case %(case)s is excluded from new models and studies.") % {"case": chosen.case}
    if action == "dismiss":
        set_dismissed(pair=pair, dismissed=True, actor=actor)
        return _("Marked as not duplicates.")
    raise Refusal(_("Choose what to do with the pair."))


@transaction.atomic
def set_dismissed(*, pair: DuplicatePair, dismissed: bool, actor: User) -> None:
    if dismissed and pair.is_identical:
        raise Refusal(_("These two files are identical. Merge their patients, or exclude one case."))
    pair.dismissed = dismissed
    pair.save(update_fields=["dismissed"])
    action = "duplicate.dismissed" if dismissed else "duplicate.reopened"
    audit.record(action, project=pair.project, actor=actor, target=pair)
    if pair.is_copy:
        copies_changed(pair.project)


@transaction.atomic
def exclude_as_duplicate(*, image: Image, actor: User) -> None:
    """The reason names no other case, which may be of a site that this one's readers cannot see."""
    case = Case.objects.select_for_update().get(pk=image.case_id)
    change_records([case], {"exclusion_reason": _("Duplicate of another case")}, actor=actor)
    audit.record("case.excluded", project=image.project, actor=actor, target=case)
