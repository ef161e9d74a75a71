"""Find pictures that a project holds twice, and settle those that would leak or contradict in training."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from annotations.imaging.copy_search import FEW, CopySearch, Match
from annotations.imaging.fingerprint import fingerprint
from annotations.models import Case, DuplicatePair, Fingerprint, Image
from annotations.services.records.merging import merge_patients
from annotations.services.records.shared_pictures import copies_changed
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
    stored = Fingerprint.objects.filter(image__project=project).order_by("pk")
    old = list(stored.values_list("pk", "image__sha256", "waves", "tissue"))
    ids, hashes, waves, tissues = zip(
        *old, *((one.pk, one.image.sha256, one.waves, None) for one in new), strict=True
    )
    known = {place: tissue for place, tissue in enumerate(tissues) if tissue}
    search = CopySearch(lambda place: picture_of(Image.objects.get(pk=ids[place])), dict(known))
    found = chain(search.matches(waves, len(old)), _identical(hashes, len(old)))
    pairs = [
        DuplicatePair(
            project=project,
            first_id=ids[match.earlier],
            second_id=ids[match.later],
            similarity=match.similarity,
            is_copy=match.is_copy,
        )
        for match in {(one.earlier, one.later): one for one in found}.values()
    ]
    made = [
        Fingerprint(pk=ids[at], tissue=tissue) for at, tissue in search.tissues.items() if at not in known
    ]
    with transaction.atomic():
        Fingerprint.objects.bulk_create(new, batch_size=1000)
        Fingerprint.objects.bulk_update(made, ["tissue"], batch_size=200)
        DuplicatePair.objects.bulk_create(pairs, batch_size=1000)
        # A dataset may have been frozen while the import ran.
        if any(pair.is_copy for pair in pairs):
            copies_changed(project)


def _identical(hashes: Sequence[str], first_new: int) -> Iterator[Match]:
    """A blank picture has no fingerprint to match, but its copies are copies all the same."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, sha256 in enumerate(hashes):
        if place >= first_new:
            yield from (Match(earlier, place, 1.0, is_copy=True) for earlier in places[sha256][:FEW])
        places[sha256].append(place)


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
