"""Find pictures that a project holds twice, and settle those that would leak or contradict in training."""

from collections import defaultdict
from collections.abc import Mapping

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from annotations.imaging.fingerprint import MOST_MATCHES, find_matches, fingerprint
from annotations.models import Case, DuplicatePair, Fingerprint, Image
from annotations.services.records.merging import merge_patients
from annotations.services.records.writing import change_records
from annotations.storage import picture_of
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


def find_pairs(project: Project, at_hand: Mapping[int, bytes]) -> None:
    """Compare each image that has not been compared yet. `at_hand` has fingerprints by image id."""
    new = [
        Fingerprint(image=image, waves=at_hand.get(image.pk) or fingerprint(picture_of(image)))
        for image in project.images.filter(fingerprint=None)
    ]
    if not new:
        return
    old = list(Fingerprint.objects.filter(image__project=project).values_list("pk", "image__sha256", "waves"))
    ids, hashes, waves = zip(*old, *((one.pk, one.image.sha256, one.waves) for one in new), strict=True)
    alike = {(match.earlier, match.later): match.similarity for match in find_matches(waves, len(old))}
    # A blank picture has no fingerprint to match, but its copies are copies all the same.
    copies: dict[str, list[int]] = defaultdict(list)
    for index, sha256 in enumerate(hashes):
        if index >= len(old):
            alike |= {(earlier, index): 1.0 for earlier in copies[sha256][:MOST_MATCHES]}
        copies[sha256].append(index)
    pairs = [
        DuplicatePair(project=project, first_id=ids[earlier], second_id=ids[later], similarity=similarity)
        for (earlier, later), similarity in alike.items()
    ]
    with transaction.atomic():
        Fingerprint.objects.bulk_create(new, batch_size=1000)
        DuplicatePair.objects.bulk_create(pairs, batch_size=1000)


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


@transaction.atomic
def exclude_as_duplicate(*, image: Image, actor: User) -> None:
    """The reason names no other case, which may be of a site that this one's readers cannot see."""
    case = Case.objects.select_for_update().get(pk=image.case_id)
    change_records([case], {"exclusion_reason": _("Duplicate of another case")}, actor=actor)
    audit.record("case.excluded", project=image.project, actor=actor, target=case)
