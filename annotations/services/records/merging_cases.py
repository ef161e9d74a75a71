"""Two cases of one patient turn out to be one lesion."""

from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Case, FollowUp
from annotations.models.follow_up import take_turn
from annotations.models.records import CASE_FIELDS
from annotations.services.records.frozen import is_frozen
from annotations.services.records.validation import EXTRA
from annotations.services.records.writing import change_records, remove_record, value_of
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


@transaction.atomic
def merge_cases(*, kept: Case, other: Case, actor: User | None) -> None:
    """Move `other`'s images to `kept`. Its references, and any fact that differs, stay as extra fields."""
    now = take_turn(kept.project)
    for case in sorted((kept, other), key=lambda one: one.pk):
        case.refresh_from_db(from_queryset=Case.objects.select_for_update())
    _require_mergeable(kept, other)
    _move_follow_up(kept, other, now, actor)
    _move_sightings(kept, other)
    values = {}
    for name in ("reference", *CASE_FIELDS, *(EXTRA + name for name in other.extra)):
        ours, theirs = value_of(kept, name), value_of(other, name)
        if theirs in (None, "", ours):
            continue
        if ours in (None, ""):
            values[name] = theirs
        else:
            values[f"{EXTRA}{name.removeprefix(EXTRA)} before merging"] = str(theirs)
    history = other.reference_revisions.exclude(reference="").order_by("version")
    if len(history) > 1 or (history and not other.reference):
        earlier = "; ".join(f"{one.reference} ({one.at:%Y-%m-%d})" for one in history)
        values[f"{EXTRA}references before merging"] = earlier
    change_records([kept], values, actor=actor)
    if images := list(other.images.select_for_update()):
        change_records(images, {"case_id": kept.pk}, actor=actor)
    audit.record("case.merged", project=kept.project, actor=actor, target=kept, other=other.pk)
    remove_record(other)


def _require_mergeable(kept: Case, other: Case) -> None:
    if is_frozen(other) or any(map(is_frozen, other.images.all())):
        raise Refusal(
            _("A model or a study rests on case %(case)s, so it stays. Keep that one, or rename one.")
            % {"case": other}
        )
    if kept.reference and other.reference not in ("", kept.reference):
        raise Refusal(_("These cases have different reference diagnoses. Correct one first, or rename one."))
    if bool(kept.exclusion_reason) != bool(other.exclusion_reason):
        raise Refusal(_("Only one of these cases is excluded. Change that first, or rename one."))


def _move_follow_up(kept: Case, other: Case, now: datetime, actor: User | None) -> None:
    """As new revisions, since under their old times they would change what `kept` had in a version."""
    ours, theirs = (list(case.follow_ups.order_by("revision")) for case in (kept, other))
    if not theirs:
        return
    for version in other.project.follow_up_versions.all():
        if FollowUp.objects.filter(case=other).as_of(version.at).exists():
            text = _(
                "The follow-up of case %(case)s is in version “%(version)s”, so it stays. "
                "Keep that one, or rename one."
            )
            raise Refusal(text % {"case": other, "version": version})
    own = ours[-1].course if ours else None
    if own and theirs[-1].course not in (None, own):
        raise Refusal(
            _("These cases have different follow-up. Correct or withdraw one first, or rename one.")
        )
    if own and theirs[-1].course is None:
        theirs.append(FollowUp(author=actor, **vars(own)))
    for number, revision in enumerate(theirs, start=ours[-1].revision + 1 if ours else 1):
        revision.case, revision.revision, revision.at = kept, number, now
        revision.save()


def _move_sightings(kept: Case, other: Case) -> None:
    """Whoever saw either reference has seen it, from the earlier of the two times."""
    ours = {one.user_id: one for one in kept.sightings.all()}
    for theirs in other.sightings.all():
        if theirs.user_id not in ours:
            other.sightings.filter(pk=theirs.pk).update(case=kept)
        elif theirs.at < ours[theirs.user_id].at:
            kept.sightings.filter(user=theirs.user_id).update(at=theirs.at)
